// SHAKE128 and SHAKE256 on padded messages. The next block fills while the last is permuted.
#pragma once

#include "hash/sponge.h"

static void shake_unit(hls::stream<padded_word> &message, hls::stream<routed_word> &squeezed,
                       hls::stream<activity_id> &rounds) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
    static sponge_control control;
    static block_index filled = 0;
    static bool block_ready = false;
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
    const bool idle = control.idle();

    sponge_input input = {block_ready, block_is_last, order.shake256, order.words, {}};
#pragma HLS ARRAY_PARTITION variable = input.block complete
offer_block:
    for (int i = 0; i < SHAKE128_RATE; i++) {
        input.block[i] = block[i];
    }
    const sponge_output output = sponge_step(input, !squeezed.full(), control, data);
    if (output.valid) {
        squeezed.write({output.data, order.path, output.last});
    }
    if (action.permute) {
        rounds.write(order.activity);
    }

    padded_word next = {};
    const bool arrives = !block_ready && message.read_nb(next);
fill_and_wipe:
    for (int i = 0; i < SHAKE128_RATE; i++) {
        if (action.absorb) {
            block[i] = 0;
        } else if (arrives && filled == i) {
            block[i] = next.data;
        }
        if (idle) {
            data.output[i] = 0;
        }
    }
    if (action.absorb) {
        block_ready = false;
    } else if (arrives) {
        order = next.squeeze;
        block_is_last = next.last;
        block_ready = next.last || filled == (order.shake256 ? SHAKE256_RATE : SHAKE128_RATE) - 1;
        filled = block_ready ? block_index(0) : block_index(filled + 1);
    }
}
