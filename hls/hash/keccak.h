// One round of Keccak-f[1600] (FIPS 202).
#pragma once

#include <stdint.h>

constexpr int KECCAK_WORDS = 25;
constexpr int KECCAK_ROUNDS = 24;
constexpr int SHAKE128_RATE = 21; // in words
constexpr int SHAKE256_RATE = 17;
constexpr uint64_t SHAKE_SUFFIX = 0x1F;
constexpr uint64_t SHAKE_FINAL_BIT = 1ULL << 63;

// Rounds count from 1. Round 0 is blank: it leaves the empty state empty.
static const uint64_t KECCAK_CONSTANTS[KECCAK_ROUNDS + 1] = {
    0x0000000000000000, 0x0000000000000001, 0x0000000000008082, 0x800000000000808A,
    0x8000000080008000, 0x000000000000808B, 0x0000000080000001, 0x8000000080008081,
    0x8000000000008009, 0x000000000000008A, 0x0000000000000088, 0x0000000080008009,
    0x000000008000000A, 0x000000008000808B, 0x800000000000008B, 0x8000000000008089,
    0x8000000000008003, 0x8000000000008002, 0x8000000000000080, 0x000000000000800A,
    0x800000008000000A, 0x8000000080008081, 0x8000000000008080, 0x0000000080000001,
    0x8000000080008008};

static const int KECCAK_ROTATIONS[5][5] = {{0, 1, 62, 28, 27},
                                           {36, 44, 6, 55, 20},
                                           {3, 10, 43, 25, 39},
                                           {41, 45, 15, 21, 8},
                                           {18, 2, 61, 56, 14}};

inline uint64_t rotate_left(uint64_t value, int places) {
#pragma HLS INLINE
    return value << places | value >> (64 - places) % 64;
}

inline void keccak_round(const uint64_t in[KECCAK_WORDS], uint64_t constant,
                         uint64_t out[KECCAK_WORDS]) {
#pragma HLS INLINE
    uint64_t parity[5];
    uint64_t moved[5][5];
#pragma HLS ARRAY_PARTITION variable = parity complete
#pragma HLS ARRAY_PARTITION variable = moved complete dim = 0

column_parity:
    for (int x = 0; x < 5; x++) {
        parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20];
    }
theta_rho_pi:
    for (int x = 0; x < 5; x++) {
        const uint64_t effect = parity[(x + 4) % 5] ^ rotate_left(parity[(x + 1) % 5], 1);
        for (int y = 0; y < 5; y++) {
            moved[(2 * x + 3 * y) % 5][y] =
                rotate_left(in[5 * y + x] ^ effect, KECCAK_ROTATIONS[y][x]);
        }
    }
chi:
    for (int y = 0; y < 5; y++) {
        for (int x = 0; x < 5; x++) {
            out[5 * y + x] = moved[y][x] ^ (~moved[y][(x + 1) % 5] & moved[y][(x + 2) % 5]);
        }
    }
    out[0] ^= constant;
}
