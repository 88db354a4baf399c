// A S: each lane keeps the eight sums of its row in registers, and gives them up as the row ends.
#pragma once

#include "multiply/dot_products.h"

// Returns the word of the sums that is due, if any is.
inline word accumulate_as(const walk &at, const dots &products) {
#pragma HLS INLINE
    static entry sums[LANES][FZ_SECRET_ROWS];
#pragma HLS ARRAY_PARTITION variable = sums complete dim = 0

    word words[LANES * NARROW_WORDS] = {};
#pragma HLS ARRAY_PARTITION variable = words complete
as_lanes:
    for (int lane = 0; lane < LANES; lane++) {
        // The sums rotate past the adders, so a narrow multiplier needs no multiplexer here.
        entry next[FZ_SECRET_ROWS];
#pragma HLS ARRAY_PARTITION variable = next complete
        for (int row = 0; row < FZ_SECRET_ROWS; row++) {
            next[row] = sums[lane][(row + STEP_ROWS) % FZ_SECRET_ROWS];
            words[lane * NARROW_WORDS + row / WORD_ENTRIES] |=
                as_entry(sums[lane][row], row % WORD_ENTRIES);
        }
        for (int row = 0; row < STEP_ROWS; row++) {
            entry added = 0;
            for (int chain = 0; chain < LANE_CHAINS; chain++) {
                added += products.at[lane][chain][row];
            }
            next[FZ_SECRET_ROWS - STEP_ROWS + row] += added;
        }
        for (int row = 0; row < FZ_SECRET_ROWS; row++) {
            if (!at.is(multiplier_order::AS) || at.ends_pass()) {
                sums[lane][row] = 0;
            } else if (!at.gives_sums) {
                sums[lane][row] = next[row];
            }
        }
    }
    return words[at.sum_index];
}
