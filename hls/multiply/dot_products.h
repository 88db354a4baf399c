// The multiply-adds that AS and S'A share, in chains of CHAIN.
//
// The lanes' words form a tile of A. AS wants sums along its rows and S'A sums down its columns,
// so for S'A each CHAIN x CHAIN square of the tile is transposed on the way in. Chain `c` of lane
// `l` then sums part of row l for AS, and part of column c * CHAIN + l % CHAIN for S'A.
#pragma once

#include "multiply/secret_store.h"

struct dots {
    entry at[LANES][LANE_CHAINS][STEP_ROWS];
};

// Two multiply-adds in one DSP48E1: 16 x 25 bits and a 36-bit addend. The bias keeps the lower
// sum positive and below 2^20, so it neither borrows from the upper one nor carries into it.
inline void multiply_add_pair(entry a, small s_low, small s_high, entry &low, entry &high) {
#pragma HLS INLINE
    constexpr int HIGH = 20;
    constexpr int64_t BIAS = FZ_SECRET_LIMIT << 15;
    static_assert(BIAS % (1 << 16) == 0 && 2 * BIAS + (1 << 16) <= 1 << HIGH, "the sums collide");

    const ap_int<25> pair = s_low.to_int() + s_high.to_int() * (1 << HIGH);
    const int64_t addend = low | BIAS | int64_t{high} << HIGH;
    const auto sums = static_cast<uint64_t>(static_cast<int16_t>(a) * pair.to_int64() + addend);
    low = static_cast<entry>(sums);
    high = static_cast<entry>(sums >> HIGH);
}

inline entry multiply_in_dsp(entry a, small s) {
#pragma HLS INLINE
    const ap_int<16> product = ap_int<16>(a) * s;
    return static_cast<entry>(product.to_int());
}

// Shifts and adds, which no tool moves into a DSP. The top bit of `s` has a negative weight.
inline entry multiply_in_luts(entry a, small s) {
#pragma HLS INLINE
    entry product = 0;
partial_products:
    for (int bit = 0; bit < SMALL_BITS; bit++) {
        const entry term = (s.to_uint() >> bit & 1) != 0 ? static_cast<entry>(a << bit) : 0;
        product = static_cast<entry>(bit == SMALL_BITS - 1 ? product - term : product + term);
    }
    return product;
}

inline void multiply_add(entry a, const small s[STEP_ROWS], entry sums[STEP_ROWS]) {
#pragma HLS INLINE
    constexpr int PAIRS = USE_DSP ? STEP_ROWS / 2 : 0;
paired_rows:
    for (int row = 0; row < 2 * PAIRS; row += 2) {
        multiply_add_pair(a, s[row], s[row + 1], sums[row], sums[row + 1]);
    }
single_rows:
    for (int row = 2 * PAIRS; row < STEP_ROWS; row++) {
        sums[row] += USE_DSP ? multiply_in_dsp(a, s[row]) : multiply_in_luts(a, s[row]);
    }
}

inline dots dot_products(const walk &at, const word tile[LANES], const weights &secret) {
#pragma HLS INLINE
    const bool transposed = at.is(multiplier_order::SA);
    const int first_column = at.column_part() * STEP_COLUMNS;

    dots result = {};
#pragma HLS ARRAY_PARTITION variable = result.at complete dim = 0
lanes:
    for (int lane = 0; lane < LANES; lane++) {
        const int group = lane / CHAIN;
        for (int column = 0; column < STEP_COLUMNS; column++) {
            const int chain = column / CHAIN;
            const entry straight = entry_of(tile[lane], first_column + column);
            const entry mirrored = entry_of(tile[group * CHAIN + column % CHAIN],
                                            first_column + chain * CHAIN + lane % CHAIN);
            multiply_add(transposed ? mirrored : straight, secret.at[group][column],
                         result.at[lane][chain]);
        }
    }
    return result;
}
