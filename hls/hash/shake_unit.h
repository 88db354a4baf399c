// SHAKE128 and SHAKE256 on padded messages. The next block fills while the last is permuted.
#pragma once

#include "hash/sponge.h"
#include "roll_call.h"

// Whether this step erases the state, the block or the output while it is still needed.
inline bool erases_too_soon(const sponge_control &control, block_index filled, bool block_ready) {
#pragma HLS INLINE
    const sponge_action &action = control.action;
    return (action.restart && control.round != 0) ||
           (action.absorb && (filled != 0 || (block_ready && !action.permute))) ||
           (action.wipe_output && (control.buffered != 0 || action.capture));
}

static void shake_unit(hls::stream<padded_word> &message, hls::stream<routed_word> &squeezed,
                       hls::stream<activity_id> &rounds, hls::stream<token> &called,
                       hls::stream<token> &next_called) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
    static sponge_control control;
    static block_index filled = 0;
    static bool block_ready = false;
    static bool faulty = false;
#pragma HLS reset variable = faulty
#pragma HLS reset variable = control
#pragma HLS reset variable = filled
#pragma HLS reset variable = block_ready
    static sponge_data data;
    static word block[SHAKE128_RATE];
#pragma HLS ARRAY_PARTITION variable = data.state complete
#pragma HLS ARRAY_PARTITION variable = data.output complete
#pragma HLS ARRAY_PARTITION variable = block complete
    static bool block_is_last;
    // Only the rows of one product overlap in here, and they all have the same order.
    static squeeze_order order;

    const sponge_action action = control.action;
    const bool at_rest = control.idle() && filled == 0 && !block_ready && message.empty();
    answer_roll_call(called, next_called, at_rest, faulty);
    faulty = faulty || erases_too_soon(control, filled, block_ready);

    sponge_input input = {};
#pragma HLS ARRAY_PARTITION variable = input.block complete
    input.ready = block_ready;
    input.last = block_is_last;
    input.shake256 = order.shake256;
    input.output_words = order.words;
offer_block:
    for (int i = 0; i < SHAKE128_RATE; i++) {
        input.block[i] = block[i];
    }
    const sponge_output output = sponge_step(input, control, data);
    if (output.valid) {
        squeezed.write({output.data, order.path, output.last});
    }
    if (action.permute) {
        rounds.write_nb(order.activity);
    }

    padded_word next = {};
    const bool fills = !block_ready && message.read_nb(next);
fill_and_wipe:
    for (int i = 0; i < SHAKE128_RATE; i++) {
        if (action.absorb) {
            block[i] = 0;
        } else if (fills && filled == i) {
            block[i] = next.data;
        }
        if (action.wipe_output) {
            data.output[i] = 0;
        }
    }
    if (action.absorb) {
        block_ready = false;
    } else if (fills) {
        order = next.squeeze;
        block_is_last = next.last;
        block_ready = next.last || filled == (order.shake256 ? SHAKE256_RATE : SHAKE128_RATE) - 1;
        filled = block_ready ? block_index(0) : block_index(filled + 1);
    }
}
