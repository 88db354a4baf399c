// Walks through an operation's steps, and turns each into an order for the algorithm at hand.
#pragma once

#include "kem/program.h"

inline hash_order kem_hash_order(const kem_step &step, const kem_order &job, reply_length words) {
#pragma HLS INLINE
    const bool sampled = step.kind == kem_step::SAMPLE;
    const bool keygen = job.operation == kem_order::KEYGEN;
    const route path = {sampled, !sampled || keygen, sampled, true, job.set};
    return {words * 8,
            sampled,
            static_cast<uint8_t>(keygen ? FZ_DOMAIN_KEYGEN : FZ_DOMAIN_ENCAPS),
            {job.set != FZ_SET_640, words_of(step.output, job.set, job.ephemeral), path,
             sampled ? FZ_ACTIVITY_NOISE : FZ_ACTIVITY_HASH}};
}

inline matrix_order kem_shape(const kem_step &step, const kem_order &job) {
#pragma HLS INLINE
    const int words = row_words(job.set).to_int();
    if (step.kind == kem_step::MULTIPLY_BY_A) {
        return {job.source, words * WORD_ENTRIES, words};
    }
    const int rows = step.part == B              ? words * WORD_ENTRIES
                     : step.part == SQUARE_PARTS ? NARROW_PARTS * FZ_SECRET_ROWS
                                                 : int{FZ_SECRET_ROWS};
    return {FZ_SOURCE_HOST, rows, step.part == MATRIX ? words : NARROW_WORDS};
}

inline kem_address address_of(kem_part part) {
#pragma HLS INLINE
    return (part == EVERYTHING ? 0 : part < B ? int{part} : int{B}) * SMALL_PART_WORDS;
}

inline void kem_sequencer(hls::stream<kem_order> &orders, hls::stream<token> &noise_done,
                          hls::stream<token> &a_done, hls::stream<hash_order> &hash_orders,
                          hls::stream<matrix_order> &matrix_orders,
                          hls::stream<multiplier_order> &multiplier_orders,
                          hls::stream<move_order> &moves, hls::stream<add_order> &additions) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS LATENCY min = 2 max = 2
    static ap_uint<bits_for(KEM_STEPS - 1)> counter = AFTER_RESET;
    static bool fetched = false;
    static kem_order operation;
#pragma HLS reset variable = counter
#pragma HLS reset variable = fetched
#pragma HLS reset variable = operation
    static kem_step instruction;

    const kem_step step = instruction;
    const kem_order job = operation;
    if (!fetched) {
        instruction = KEM_PROGRAM.steps[counter];
        counter++;
        fetched = true;
        return;
    }

    token arrived = false;
    if (step.kind == kem_step::DONE) {
        fetched = !orders.read_nb(operation);
        counter = operation.operation == kem_order::KEYGEN   ? KEYGEN
                  : operation.operation == kem_order::ENCAPS ? ENCAPS
                                                             : DECAPS;
    } else if (step.kind == kem_step::AWAIT_NOISE) {
        fetched = !noise_done.read_nb(arrived);
    } else if (step.kind == kem_step::AWAIT_A) {
        fetched = !a_done.read_nb(arrived);
    } else {
        fetched = false;
    }

    const reply_length words = words_of(step.part, job.set, job.ephemeral);
    if (step.kind == kem_step::MOVE && words != 0) {
        moves.write({step.path, address_of(step.part), words, job.set, step.part == C2});
    }
    if (step.kind == kem_step::ADD) {
        additions.write(
            {step.path, words, job.set, step.part == SQUARE || step.part == SQUARE_PARTS});
    }
    if (step.kind == kem_step::HASH || step.kind == kem_step::SAMPLE) {
        hash_orders.write(kem_hash_order(step, job, words));
    }
    if (step.kind == kem_step::MULTIPLY_BY_A) {
        matrix_orders.write(kem_shape(step, job));
    }
    if (step.kind == kem_step::MULTIPLY_BY_A || step.kind == kem_step::MULTIPLY) {
        multiplier_orders.write({step.path, kem_shape(step, job), true});
    }
}
