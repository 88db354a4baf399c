// Holds S^T or S' in block RAM, and gives each multiplier its entry for the current step.
#pragma once

#include "multiply/walk.h"

constexpr int SMALL_BITS = 5;
static_assert(FZ_SECRET_LIMIT < 1 << (SMALL_BITS - 1), "a secret's entry must fit");
using small = ap_int<SMALL_BITS>;
// Four entries, and above them a flag that tells a loaded word from a wiped one.
constexpr int LOADED_BIT = SMALL_BITS * WORD_ENTRIES;
using small_word = ap_uint<LOADED_BIT + 1>;

// The lanes of a group share their weights; see dot_products.h for the order.
struct weights {
    small at[LANE_GROUPS][STEP_COLUMNS][STEP_ROWS];
    bool loaded;
};

inline small_word narrow(word entries) {
#pragma HLS INLINE
    uint32_t bits = 1U << LOADED_BIT;
narrow_entries:
    for (int i = 0; i < WORD_ENTRIES; i++) {
        bits |= (entry_of(entries, i) & ((1U << SMALL_BITS) - 1)) << SMALL_BITS * i;
    }
    return bits;
}

// Entry `first + offset` of a line, where the offset is known to be a multiple of STRIDE.
template <int STRIDE>
small pick(const small line[LINE_COLUMNS], int offset, int first) {
#pragma HLS INLINE
    small picked = line[first];
pick_offset:
    for (int at = STRIDE; at < LINE_COLUMNS; at += STRIDE) {
        picked = offset == at ? line[first + at] : picked;
    }
    return picked;
}

inline small weight_of(const walk &at, const small line[LINE_COLUMNS], int group, int column) {
#pragma HLS INLINE
    if (at.is(multiplier_order::AS)) {
        const int offset = at.column.offset.to_int() + at.column_part() * STEP_COLUMNS;
        return pick<STEP_COLUMNS>(line, offset, column);
    }
    const int lane = group * CHAIN + column % CHAIN;
    if (lane == 0) {
        return pick<1>(line, at.row.offset.to_int(), 0);
    }
    return lane < at.active_lanes() ? pick<LANES>(line, at.row.offset.to_int(), lane) : small(0);
}

// Multiplying reads a line; loading writes one word of it, and wiping all of it.
inline weights secret_store(const walk &at, word loaded) {
#pragma HLS INLINE
    constexpr int LINES = (MAX_ROW_WORDS + LINE_WORDS - 1) / LINE_WORDS;
    static small_word banks[STEP_ROWS * LINE_WORDS][LINES * ROW_PARTS];
#pragma HLS ARRAY_PARTITION variable = banks complete dim = 1
    // A block RAM takes a quarter of a cycle to answer, and the weights are still to be picked.
#pragma HLS BIND_STORAGE variable = banks type = ram_s2p impl = bram latency = 2
    // Taking an order costs a cycle, and no order both reads and writes.
#pragma HLS DEPENDENCE variable = banks inter true distance = 2

    const bool loads = at.is(multiplier_order::LOAD);
    const bool wipes = at.is(multiplier_order::WIPE);
    const secret_cursor cursor = at.is(multiplier_order::SA) ? at.row : at.column;
    const int address = cursor.line.to_int() * ROW_PARTS + at.row_part();

    weights result;
#pragma HLS ARRAY_PARTITION variable = result.at complete dim = 0
    result.loaded = true;
secret_rows:
    for (unsigned row = 0; row < STEP_ROWS; row++) {
        small line[LINE_COLUMNS];
#pragma HLS ARRAY_PARTITION variable = line complete
        const bool is_high = at.order.packed && (STEP_ROWS == 1 ? at.step != 0 : row % 2 != 0);
        const small_word written = loads ? narrow(is_high ? loaded >> 8 : loaded) : small_word(0);
        const unsigned first_of_word = is_high ? row - row % 2 : row;
        for (int slot = 0; slot < LINE_WORDS; slot++) {
            const unsigned bank = row * LINE_WORDS + slot;
            const uint32_t stored = !at.multiplies() ? 0 : banks[bank][address].to_uint();
            for (int i = 0; i < WORD_ENTRIES; i++) {
                line[slot * WORD_ENTRIES + i] = stored >> SMALL_BITS * i;
            }
            const bool in_slot = cursor.offset / WORD_ENTRIES == slot;
            result.loaded &= !in_slot || (stored >> LOADED_BIT & 1) != 0;
            const bool chosen = in_slot && at.secret_row() % STEP_ROWS == first_of_word;
            if (wipes || (loads && chosen)) {
                banks[bank][address] = written;
            }
        }
        for (int group = 0; group < LANE_GROUPS; group++) {
            for (int column = 0; column < STEP_COLUMNS; column++) {
                result.at[group][column][row] = weight_of(at, line, group, column);
            }
        }
    }
    return result;
}
