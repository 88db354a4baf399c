// Loads a secret, multiplies it by A and wipes it: one step of the walk a cycle.
//
//   rows -----> tile ------+                 +-> accumulate_as -+
//                ^         +-> dot_products -+                  +-> products
//   operands ----+-> secret_store            +-> accumulate_sa -+
#pragma once

#include "multiply/accumulate_as.h"
#include "multiply/accumulate_sa.h"
#include "roll_call.h"

constexpr int MULTIPLIER_LATENCY = 8 + CHAIN + bits_for(LANE_GROUPS) / 2;

// Where the SHAKE unit is lane 0, that lane's rows come as operands, and only another generator
// needs a stream for it.
constexpr int FIRST_ROW_STREAM = SHARED_LANE && GENERATOR == FZ_SOURCE_SHAKE ? 1 : 0;

// Which of the streams have a word. Each may be asked only once in a step.
struct supply {
    bool operand, unpacked;
    bool rows[LANES];

    bool any() const {
#pragma HLS INLINE
        bool found = operand || unpacked;
    any_lane:
        for (int lane = FIRST_ROW_STREAM; lane < LANES; lane++) {
            found = found || rows[lane];
        }
        return found;
    }
};

inline supply look_at(hls::stream<word> &operands, kem_stream<word> &unpacked,
                      row_stream rows[LANES]) {
#pragma HLS INLINE
    supply has = {};
    has.operand = !operands.empty();
    has.unpacked = !unpacked.empty();
look_at_lanes:
    for (int lane = FIRST_ROW_STREAM; lane < LANES; lane++) {
        has.rows[lane] = !rows[lane].empty();
    }
    return has;
}

inline bool uses_lane(const walk_plan &plan, int lane) {
#pragma HLS INLINE
    return plan.from_lanes && !(SHARED_LANE && lane == 0 && plan.from_operands);
}

inline bool suffices(const supply &has, const walk_plan &plan) {
#pragma HLS INLINE
    bool enough = (has.operand || !plan.from_operands) && (has.unpacked || !plan.from_unpacker);
check_lanes:
    for (int lane = FIRST_ROW_STREAM; lane < LANES; lane++) {
        enough = enough && (has.rows[lane] || !uses_lane(plan, lane));
    }
    return enough;
}

inline void take_tile(const walk_plan &plan, hls::stream<word> &operands,
                      kem_stream<word> &unpacked, row_stream rows[LANES], word tile[LANES]) {
#pragma HLS INLINE
    if (plan.from_operands) {
        tile[0] = operands.read();
    }
    if (plan.from_unpacker) {
        unpacked.read_nb(tile[0]);
    }
read_lanes:
    for (int lane = FIRST_ROW_STREAM; lane < LANES; lane++) {
        if (uses_lane(plan, lane)) {
            tile[lane] = rows[lane].read();
        }
    }
}

static void multiplier(hls::stream<multiplier_order> &orders, hls::stream<word> &operands,
                       row_stream rows[LANES], hls::stream<word> &products,
                       hls::stream<token> &multiplying, kem_stream<multiplier_order> &kem_orders,
                       kem_stream<word> &unpacked, kem_stream<word> &kem_products,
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
    const supply has = look_at(operands, unpacked, rows);
    const bool idle = !ordered && !busy && orders.empty() && kem_orders.empty();
    answer_roll_call(called, next_called, idle && !has.any(), faulty);

    const bool steps = busy && (!at.needs_words() || suffices(has, at.plan));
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
        // The whole KEM goes first, so that no wipe can come between two of its orders.
        ordered = kem_orders.read_nb(position.order) || orders.read_nb(position.order);
    }
    if (!steps) {
        return;
    }

    word tile[LANES] = {WORD_STEPS > 1 ? unfinished : 0};
#pragma HLS ARRAY_PARTITION variable = tile complete
    if (at.needs_words()) {
        take_tile(at.plan, operands, unpacked, rows, tile);
    }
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
