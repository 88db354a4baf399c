// Takes a step's words from the streams: one from every lane in use, or none.
#pragma once

#include "multiply/walk.h"

// Where the SHAKE unit is lane 0, that lane's rows come as operands, and only another generator
// needs a stream for it.
constexpr int FIRST_ROW_STREAM = SHARED_LANE && GENERATOR == FZ_SOURCE_SHAKE ? 1 : 0;

// A flag for each of the streams.
struct tile_streams {
    bool operand;
    bool rows[LANES];
    bool unpacked[LANES];

    bool any() const {
#pragma HLS INLINE
        bool found = operand;
    any_lane:
        for (int lane = 0; lane < LANES; lane++) {
            found = found || rows[lane] || unpacked[lane];
        }
        return found;
    }

    bool covers(const tile_streams &needed) const {
#pragma HLS INLINE
        bool enough = operand || !needed.operand;
    check_lanes:
        for (int lane = 0; lane < LANES; lane++) {
            enough = enough && (rows[lane] || !needed.rows[lane]) &&
                     (unpacked[lane] || !needed.unpacked[lane]);
        }
        return enough;
    }
};

inline tile_streams streams_with_words(hls::stream<word> &operands, row_stream rows[LANES],
                                       unpacked_stream unpacked[LANES]) {
#pragma HLS INLINE
    tile_streams has = {};
    has.operand = !operands.empty();
look_at_lanes:
    for (int lane = 0; lane < LANES; lane++) {
        has.rows[lane] = lane >= FIRST_ROW_STREAM && !rows[lane].empty();
        has.unpacked[lane] = !unpacked[lane].empty();
    }
    return has;
}

inline tile_streams streams_needed(const walk &at) {
#pragma HLS INLINE
    const bool of_matrix = at.needs_words() && !at.on_square();
    const bool of_b = at.needs_words() && at.on_square() && at.plan.from_lanes;
    tile_streams needed = {};
    needed.operand = of_matrix && at.plan.from_operands;
need_lanes:
    for (int lane = 0; lane < LANES; lane++) {
        const bool is_shake_unit = SHARED_LANE && lane == 0 && at.plan.from_operands;
        needed.rows[lane] =
            lane >= FIRST_ROW_STREAM && of_matrix && at.plan.from_lanes && !is_shake_unit;
        // Every n is a multiple of 16, so most fabrics have all their lanes in every pass over B.
        const bool has_row = 16 % LANES == 0 || lane < at.active_lanes();
        needed.unpacked[lane] =
            (of_b && has_row) || (lane == 0 && of_matrix && at.plan.from_unpacker);
    }
    return needed;
}

inline void take_tile(const tile_streams &needed, hls::stream<word> &operands,
                      row_stream rows[LANES], unpacked_stream unpacked[LANES], word tile[LANES]) {
#pragma HLS INLINE
    if (needed.operand) {
        tile[0] = operands.read();
    }
read_lanes:
    for (int lane = 0; lane < LANES; lane++) {
        if (needed.rows[lane]) {
            tile[lane] = rows[lane].read();
        }
        if (needed.unpacked[lane]) {
            tile[lane] = unpacked[lane].read();
        }
    }
}
