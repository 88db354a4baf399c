// Loads a secret, multiplies it by A and wipes it: one step of the walk a cycle.
//
//   rows -----> tile ------+                 +-> accumulate_as -+
//                ^         +-> dot_products -+                  +-> products
//   operands ----+-> secret_store            +-> accumulate_sa -+
#pragma once

#include "multiply/accumulate_as.h"
#include "multiply/accumulate_sa.h"
#include "multiply/tile.h"
#include "roll_call.h"

constexpr int MULTIPLIER_LATENCY = 8 + CHAIN + bits_for(LANE_GROUPS) / 2;

static void multiplier(hls::stream<multiplier_order> &orders, hls::stream<word> &operands,
                       row_stream rows[LANES], hls::stream<word> &products,
                       hls::stream<token> &multiplying, kem_stream<multiplier_order> &kem_orders,
                       unpacked_stream unpacked[LANES], kem_stream<word> &kem_products,
                       shared_lane_kem_stream<token> &a_done, hls::stream<token> &called,
                       hls::stream<token> &next_called) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS LATENCY min = MULTIPLIER_LATENCY max = MULTIPLIER_LATENCY
    static bool ordered = false;
    static bool busy = false;
    static bool faulty = false;
#pragma HLS reset variable = ordered
#pragma HLS reset variable = busy
#pragma HLS reset variable = faulty
    static walk position;
    static word unfinished; // a narrow multiplier spends several steps on its one lane's word

    const walk at = position;
    const tile_streams has = streams_with_words(operands, rows, unpacked);
    const tile_streams needed = streams_needed(at);
    const bool idle = !ordered && !busy && orders.empty() && kem_orders.empty();
    answer_roll_call(called, next_called, idle && !has.any(), faulty);

    const bool steps = busy && has.covers(needed);
    // The wait for A counts too, since the lanes report nothing.
    if (busy && (at.plan.from_lanes || (steps && at.multiplies()))) {
        notify(multiplying);
    }

    if (steps) {
        position.advance();
        busy = !at.ends_order();
    } else if (ordered) {
        position.start();
        ordered = false;
        busy = true;
    } else if (!busy) {
        ordered = orders.read_nb(position.order) || kem_orders.read_nb(position.order);
    }
    if (!steps) {
        return;
    }

    word tile[LANES] = {WORD_STEPS > 1 ? unfinished : 0};
#pragma HLS ARRAY_PARTITION variable = tile complete
    take_tile(needed, operands, rows, unpacked, tile);
    unfinished = WORD_STEPS > 1 ? tile[0] : 0;

    const weights secret = secret_store(at, tile[0]);
    const dots sums = dot_products(at, tile, secret);
    const word as_word = accumulate_as(at, sums);
    const word sa_word = accumulate_sa(at, sums);
    faulty = faulty || (at.multiplies() && !secret.loaded);

    const bool gives = at.gives_sums || at.is(multiplier_order::EMIT);
    const word given = at.gives_sums ? as_word : sa_word;
    if (gives && at.for_kem()) {
        kem_products.write(given);
    } else if (gives) {
        products.write(given);
    }
    if (at.for_kem() && at.plan.from_lanes && at.ends_order()) {
        notify(a_done);
    }
}
