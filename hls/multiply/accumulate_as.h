// A S: each lane keeps the eight sums of its row in registers, and gives them up as the row ends.
#pragma once

#include "multiply/dot_products.h"

inline void accumulate_as(const walk &at, const dots &products, hls::stream<as_words> &finished) {
#pragma HLS INLINE
    constexpr int LANE_WORDS = FZ_SECRET_ROWS / WORD_ENTRIES;
    static entry sums[LANES][FZ_SECRET_ROWS];
#pragma HLS ARRAY_PARTITION variable = sums complete dim = 0

    const bool multiplies = at.is(multiplier_order::AS);
    as_words result = {{}, at.active_lanes() * LANE_WORDS, at.for_kem()};
#pragma HLS ARRAY_PARTITION variable = result.data complete
as_lanes:
    for (int lane = 0; lane < LANES; lane++) {
        // The sums rotate past the adders, so a narrow multiplier needs no multiplexer here.
        entry next[FZ_SECRET_ROWS];
#pragma HLS ARRAY_PARTITION variable = next complete
        for (int row = 0; row < FZ_SECRET_ROWS; row++) {
            next[row] = sums[lane][(row + STEP_ROWS) % FZ_SECRET_ROWS];
        }
        for (int row = 0; row < STEP_ROWS; row++) {
            entry added = 0;
            for (int chain = 0; chain < LANE_CHAINS; chain++) {
                added += products.at[lane][chain][row];
            }
            next[FZ_SECRET_ROWS - STEP_ROWS + row] += added;
        }
        for (int row = 0; row < FZ_SECRET_ROWS; row++) {
            sums[lane][row] = multiplies && !at.ends_pass() ? next[row] : 0;
            result.data[lane * LANE_WORDS + row / WORD_ENTRIES] |=
                as_entry(next[row], row % WORD_ENTRIES);
        }
    }
    if (multiplies && at.ends_pass()) {
        finished.write(result);
    }
}
