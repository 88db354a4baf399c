// Loads a secret, multiplies it by A and wipes it: one step of the walk a cycle.
//
//   rows -> tile ----------+                 +-> accumulate_as
//      |                   +-> dot_products -+
//      +--> secret_store --+                 +-> accumulate_sa
#pragma once

#include "multiply/accumulate_as.h"
#include "multiply/accumulate_sa.h"

constexpr int MULTIPLIER_LATENCY = 6 + CHAIN + bits_for(LANE_GROUPS) / 2;

// Takes a word from every lane in use, or from none. Stream 0 also brings what the host sends.
inline bool take_tile(const walk &at, hls::stream<word> rows[ROW_STREAMS],
                      kem_stream<word> &unpacked, word tile[LANES]) {
#pragma HLS INLINE
    if (at.from_unpacker()) {
        return unpacked.read_nb(tile[0]);
    }
    const bool other = OTHER_LANES > 0 && at.order.matrix.source == GENERATOR;
    bool used[ROW_STREAMS];
#pragma HLS ARRAY_PARTITION variable = used complete
    bool complete = true;
check_lanes:
    for (int i = 0; i < ROW_STREAMS; i++) {
        used[i] = i >= KECCAK_LANES ? other : !other && (i == 0 || !at.from_host());
        const bool missing = rows[i].empty();
        complete = complete && !(used[i] && missing);
    }
read_lanes:
    for (int i = 0; i < ROW_STREAMS; i++) {
        if (complete && used[i]) {
            tile[i >= KECCAK_LANES ? i - KECCAK_LANES : i] = rows[i].read();
        }
    }
    return complete;
}

static void multiplier(hls::stream<multiplier_order> &orders, hls::stream<word> rows[ROW_STREAMS],
                       hls::stream<as_words> &as_finished, hls::stream<sa_words> &sa_finished,
                       hls::stream<token> &wiped, hls::stream<token> &multiplying,
                       kem_stream<multiplier_order> &kem_orders, kem_stream<word> &unpacked,
                       kem_stream<word> &emitted, kem_stream<token> &a_done) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS LATENCY min = MULTIPLIER_LATENCY max = MULTIPLIER_LATENCY
    static bool busy = false;
#pragma HLS reset variable = busy
    static walk position;
    static word unfinished; // a narrow multiplier spends several steps on its one lane's word

    if (!busy) {
        multiplier_order order = {};
        busy = orders.read_nb(order) || kem_orders.read_nb(order);
        position.start(order);
        return;
    }
    const walk at = position;
    const bool wipes = at.is(multiplier_order::WIPE);
    word tile[LANES] = {WORD_STEPS > 1 ? unfinished : 0};
#pragma HLS ARRAY_PARTITION variable = tile complete
    if (!wipes && !at.emits() && at.first_step() && !take_tile(at, rows, unpacked, tile)) {
        return;
    }
    unfinished = WORD_STEPS > 1 ? tile[0] : 0;
    position.advance();
    busy = !at.ends_order();

    const dots products = dot_products(at, tile, secret_store(at, tile[0]));
    accumulate_as(at, products, as_finished);
    accumulate_sa(at, products, sa_finished, emitted);

    if (at.is(multiplier_order::AS) || at.is(multiplier_order::SA)) {
        multiplying.write(true);
    }
    if (wipes && at.ends_order()) {
        wiped.write(true);
    }
    if (at.for_kem() && !at.from_host() && at.ends_order()) {
        a_done.write(true);
    }
}
