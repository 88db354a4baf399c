// S'A: all lanes add into one 8 x n matrix in block RAM. The first pass ignores what is there and
// the last sends the sums on, so the memory is not read out in cycles of its own. A wipe is a first
// pass that adds nothing. The whole KEM needs the sums row by row, so it has them emitted
// afterwards.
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

inline void accumulate_sa(const walk &at, const dots &products, hls::stream<sa_words> &finished,
                          kem_stream<word> &emitted) {
#pragma HLS INLINE
    static word sums[STEP_ROWS][MAX_ROW_WORDS * ROW_PARTS];
#pragma HLS ARRAY_PARTITION variable = sums complete dim = 1
#pragma HLS BIND_STORAGE variable = sums type = ram_s2p impl = bram latency = 2
    // An address recurs in the next pass or, with under four multipliers, after the eight rows.
#pragma HLS DEPENDENCE variable = sums inter true distance = 8

    const bool multiplies = at.is(multiplier_order::SA);
    if (!multiplies && !at.is(multiplier_order::WIPE) && !at.emits()) {
        return;
    }
    const bool fresh = at.first_pass && at.column_part() == 0;
    const bool complete = at.last_pass() && at.column_part() == COLUMN_PARTS - 1;
    const int column_word =
        static_cast<int>(at.word_index.to_uint() | at.narrow_part() * NARROW_WORDS);
    const int address = column_word * ROW_PARTS + at.row_part();

    sa_words result = {{}, STEP_ROWS, false};
#pragma HLS ARRAY_PARTITION variable = result.data complete
    word chosen = 0;
sa_rows:
    for (int row = 0; row < STEP_ROWS; row++) {
        const word stored = sums[row][address];
        const word so_far = fresh ? 0 : stored;
        for (int i = 0; i < WORD_ENTRIES; i++) {
            const entry sum = entry_of(so_far, i) + column_sum(at, products, row, i);
            result.data[row] |= as_entry(sum, i);
        }
        if (!at.emits()) {
            sums[row][address] = result.data[row];
        }
        chosen = at.secret_row() % STEP_ROWS == static_cast<unsigned>(row) ? stored : chosen;
    }
    if (multiplies && complete && !at.for_kem()) {
        finished.write(result);
    }
    if (at.emits()) {
        emitted.write(chosen);
    }
}
