// Walks through an operation's steps, and turns each into an order for the algorithm at hand.
#pragma once

#include "kem/program.h"
#include "roll_call.h"

inline hash_order kem_hash_order(const kem_step &step, const kem_order &job, reply_length words) {
#pragma HLS INLINE
    const bool sampled = step.kind == kem_step::SAMPLE;
    const bool keygen = job.operation == kem_order::KEYGEN;
    hash_order order = {};
    order.bytes = words.to_uint() * 8 | (sampled ? 1 : 0);
    order.has_domain = sampled;
    order.domain = keygen ? FZ_DOMAIN_KEYGEN : FZ_DOMAIN_ENCAPS;
    order.squeeze.shake256 = job.set != FZ_SET_640;
    order.squeeze.words = words_of(step.output, job.set, job.ephemeral);
    order.squeeze.path.sampled = sampled;
    order.squeeze.path.to_reply = !sampled || keygen;
    order.squeeze.path.to_multiplier = sampled;
    order.squeeze.path.for_kem = true;
    order.squeeze.path.set = job.set;
    order.squeeze.activity = sampled ? FZ_ACTIVITY_NOISE : FZ_ACTIVITY_HASH;
    return order;
}

inline matrix_order kem_shape(const kem_step &step, const kem_order &job) {
#pragma HLS INLINE
    const int words = row_words(job.set).to_int();
    const bool is_a = step.part == A;
    matrix_order shape = {};
    shape.source = is_a ? job.source : source_id(FZ_SOURCE_HOST);
    shape.rows = is_a                                  ? words * WORD_ENTRIES
                 : step.path == multiplier_order::WIPE ? 1
                                                       : FZ_SECRET_ROWS;
    shape.words = is_a || step.part == MATRIX ? words : NARROW_WORDS;
    return shape;
}

inline multiplier_order kem_multiplier_order(const kem_step &step, const kem_order &job) {
#pragma HLS INLINE
    multiplier_order order = {};
    order.task = step.path;
    order.matrix = kem_shape(step, job);
    order.for_kem = true;
    return order;
}

inline kem_address address_of(kem_part part) {
#pragma HLS INLINE
    return (part == EVERYTHING ? 0 : part < B ? int{part} : int{B}) * SMALL_PART_WORDS;
}

inline move_order move_order_of(const kem_step &step, set_id set, reply_length words) {
#pragma HLS INLINE
    move_order order = {};
    order.path = step.path;
    order.part = int{step.part};
    order.address = address_of(step.part);
    order.words = words;
    order.set = set;
    return order;
}

inline add_order add_order_of(const kem_step &step, set_id set, reply_length words) {
#pragma HLS INLINE
    add_order order = {};
    order.path = step.path;
    order.words = words;
    order.set = set;
    order.square = step.part == SQUARE;
    return order;
}

inline void kem_sequencer(hls::stream<kem_order> &orders, hls::stream<token> &noise_done,
                          shared_lane_kem_stream<token> &a_done,
                          hls::stream<hash_order> &hash_orders,
                          hls::stream<matrix_order> &matrix_orders,
                          hls::stream<multiplier_order> &multiplier_orders,
                          hls::stream<move_order> &moves, hls::stream<add_order> &additions,
                          hls::stream<token> &called, hls::stream<token> &next_called) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS LATENCY min = 3 max = 3
    static ap_uint<bits_for(KEM_STEPS - 1)> counter = 0;
    static bool fetched = false;
    static kem_order operation;
#pragma HLS reset variable = counter
#pragma HLS reset variable = fetched
#pragma HLS reset variable = operation
    static kem_step instruction;

    const kem_step step = instruction;
    const kem_order job = operation;
    const bool done = fetched && step.kind == kem_step::DONE;
    answer_roll_call(called, next_called,
                     done && orders.empty() && noise_done.empty() && a_done.empty());
    if (!fetched) {
        instruction = KEM_PROGRAM.steps[counter];
        counter++;
        fetched = true;
        return;
    }

    if (step.kind == kem_step::DONE) {
        fetched = !orders.read_nb(operation);
        counter = operation.operation == kem_order::KEYGEN   ? KEYGEN
                  : operation.operation == kem_order::ENCAPS ? ENCAPS
                  : operation.operation == kem_order::DECAPS ? DECAPS
                                                             : ERASE;
    } else if (step.kind == kem_step::AWAIT_NOISE) {
        fetched = !arrives(noise_done);
    } else if (step.kind == kem_step::AWAIT_A) {
        fetched = !arrives(a_done);
    } else {
        fetched = false;
    }

    if (step.only == (job.seed_first ? kem_step::UNLESS_SEED_FIRST : kem_step::IF_SEED_FIRST)) {
        return;
    }
    const reply_length words = words_of(step.part, job.set, job.ephemeral);
    if (step.kind == kem_step::MOVE && words != 0) {
        moves.write(move_order_of(step, job.set, words));
    }
    if (step.kind == kem_step::ADD) {
        additions.write(add_order_of(step, job.set, words));
    }
    if (step.kind == kem_step::HASH || step.kind == kem_step::SAMPLE) {
        hash_orders.write(kem_hash_order(step, job, words));
    }
    if (step.kind == kem_step::GENERATE) {
        matrix_orders.write(kem_shape(step, job));
    }
    if (step.kind == kem_step::MULTIPLY) {
        multiplier_orders.write(kem_multiplier_order(step, job));
    }
}
