// The sponge inside the SHAKE unit and every Keccak lane: a round a cycle, 24 cycles a block.
//
// A block is XORed in after a permutation's last round, and output is copied to a buffer during the
// next one's first, so neither takes a cycle or a multiplexer. The state is emptied through the
// flip-flops' reset, and a message starts with one blank round on the empty state. The buffer gives
// a word in every step, so it is empty again before the next permutation ends.
#pragma once

#include "hash/keccak.h"
#include "messages.h"

using block_index = ap_uint<bits_for(SHAKE128_RATE)>;

// What the datapath does in a cycle. It is decided a cycle earlier, so that these signals, which
// each reach over a thousand flip-flops, come straight from registers.
struct sponge_action {
    bool permute;
    bool absorb;
    bool capture;
    bool restart;
    bool wipe_output;
    word constant;
};

// All zeros after a reset, like every reset static: Vitis may not restore other values in a class.
struct sponge_control {
    bool emptied;
    sponge_action action;
    ap_uint<bits_for(KECCAK_ROUNDS)> round; // the next one
    bool squeezing;
    reply_length uncaptured;
    bool output_ends; // with the next capture
    bool capture_is_due;
    block_index capture_words;
    block_index buffered;
    block_index next_word;
    bool buffer_is_last;

    bool idle() const {
#pragma HLS INLINE
        return round == 0 && buffered == 0 && !capture_is_due && !action.capture;
    }
};

struct sponge_data {
    word state[KECCAK_WORDS];
    word output[SHAKE128_RATE];
};

// The block on offer. All but `ready` must hold in the cycle whose action is `absorb`.
struct sponge_input {
    bool ready;
    bool last;
    bool shake256;
    reply_length output_words;
    word block[SHAKE128_RATE];
};

inline void sponge_execute(const sponge_action &action, const sponge_input &input,
                           sponge_data &data) {
#pragma HLS INLINE
    if (action.capture) {
    capture_output:
        for (int i = 0; i < SHAKE128_RATE; i++) {
            data.output[i] = data.state[i];
        }
    }
    if (action.permute) {
        word next[KECCAK_WORDS];
#pragma HLS ARRAY_PARTITION variable = next complete
        keccak_round(data.state, action.constant, next);
    exchange_block:
        for (int i = 0; i < SHAKE128_RATE; i++) {
            const bool ends_block = i + 1 == (input.shake256 ? SHAKE256_RATE : SHAKE128_RATE);
            const word padding = input.last && ends_block ? SHAKE_FINAL_BIT : 0;
            next[i] ^= action.absorb ? input.block[i] ^ padding : 0;
        }
    keep_state:
        for (int i = 0; i < KECCAK_WORDS; i++) {
            data.state[i] = next[i];
        }
    }
    if (action.restart) {
    empty_state:
        for (int i = 0; i < KECCAK_WORDS; i++) {
            data.state[i] = 0;
        }
    }
}

// A permutation that absorbs waits before its last round until there is a block to take.
inline void sponge_decide(const sponge_input &input, sponge_control &control) {
#pragma HLS INLINE
#pragma HLS ARRAY_PARTITION variable = KECCAK_CONSTANTS complete
    const sponge_action done = control.action;
    const block_index rate = input.shake256 ? SHAKE256_RATE : SHAKE128_RATE;
    const bool output_ends = control.output_ends;
    control.output_ends = control.uncaptured <= rate;
    sponge_action next = {};
    next.constant = KECCAK_CONSTANTS[control.round];
    next.wipe_output = control.idle();
    next.capture = control.capture_is_due;
    control.capture_is_due = false;

    if (!control.emptied) {
        control.emptied = next.restart = next.absorb = true; // absorbing clears the caller's block
    } else if (next.capture && !control.squeezing) {
        next.restart = true;
    } else if (control.round != 0 && control.round != KECCAK_ROUNDS) {
        next.permute = true;
        control.round++;
    } else if (!control.squeezing && input.ready) {
        next.permute = next.absorb = true;
        control.round = 1;
    } else if (control.squeezing) {
        next.permute = control.capture_is_due = true;
        control.round = output_ends ? 0 : 1;
        control.squeezing = !output_ends;
        control.capture_words = output_ends ? block_index(control.uncaptured) : rate;
        control.uncaptured -= rate;
    }
    control.action = next;

    if (done.permute && done.absorb) {
        control.squeezing = input.last;
        control.uncaptured = input.output_words;
    }
}

struct sponge_output {
    bool valid;
    bool last;
    word data;
};

inline sponge_output sponge_step(const sponge_input &input, sponge_control &control,
                                 sponge_data &data) {
#pragma HLS INLINE
    const sponge_control before = control;
    sponge_output output = {};
    output.valid = before.buffered != 0;
    output.last = before.buffer_is_last && before.buffered == 1;
    output.data = data.output[before.next_word];
    sponge_execute(before.action, input, data);
    sponge_decide(input, control);
    if (before.action.capture) {
        control.buffered = before.capture_words;
        control.buffer_is_last = before.action.restart;
        control.next_word = 0;
    } else if (output.valid) {
        control.buffered--;
        control.next_word += before.next_word == SHAKE128_RATE - 1 ? 0 : 1;
    }
    return output;
}
