// S'A: all lanes add into one 8 x n matrix in block RAM, which is emitted afterwards. The first
// pass ignores what is there. A wipe is a first pass that adds nothing.
#pragma once

#include "multiply/dot_products.h"

// What all lanes add to one entry of the current word.
inline entry column_sum(const walk &at, const dots &products, int row, int index) {
#pragma HLS INLINE
    const int column = index % STEP_COLUMNS;
    entry sum = 0;
sum_groups:
    for (int group = 0; group < LANE_GROUPS; group++) {
        sum += products.at[group * CHAIN + column % CHAIN][column / CHAIN][row];
    }
    return index / STEP_COLUMNS == at.column_part() ? sum : 0;
}

// Returns the word that an EMIT has reached.
inline word accumulate_sa(const walk &at, const dots &products) {
#pragma HLS INLINE
    constexpr int COLUMN_WORDS = SQUARE_COLUMN + (WHOLE_KEM ? NARROW_WORDS : 0);
    static word sums[STEP_ROWS][COLUMN_WORDS * ROW_PARTS];
#pragma HLS ARRAY_PARTITION variable = sums complete dim = 1
#pragma HLS BIND_STORAGE variable = sums type = ram_s2p impl = bram latency = 2
    // An address recurs in the next pass or, with under four multipliers, after the eight rows.
#pragma HLS DEPENDENCE variable = sums inter true distance = 8

    const bool emits = at.is(multiplier_order::EMIT);
    const bool adds = at.is(multiplier_order::SA) || at.is(multiplier_order::WIPE);
    const bool fresh = !emits && at.first_pass() && at.column_part() == 0;
    const int address = at.word_index.to_int() * ROW_PARTS + at.row_part();

    word stored[STEP_ROWS];
#pragma HLS ARRAY_PARTITION variable = stored complete
sa_rows:
    for (int row = 0; row < STEP_ROWS; row++) {
        stored[row] = fresh || !(adds || emits) ? 0 : sums[row][address];
        word next = 0;
        for (int i = 0; i < WORD_ENTRIES; i++) {
            const entry sum = entry_of(stored[row], i) + column_sum(at, products, row, i);
            next |= as_entry(sum, i);
        }
        if (adds) {
            sums[row][address] = next;
        }
    }
    return stored[at.secret_row() % STEP_ROWS];
}
