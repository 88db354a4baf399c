// The byte strings of the specification, and their lengths in words.
#pragma once

#include "messages.h"

enum kem_part : uint8_t {
    // Those that may wait in the mover's memory, where only the last two need much room.
    SEED_A,
    SEED_SE,
    PKH,
    MU,
    SALT,
    K,
    C2,
    B,
    C1,
    // Those that only pass.
    A,
    Z,
    S_TRANSPOSED,
    SS,
    // What a hash takes or gives.
    PK,
    PKH_MU_SALT,
    SEED_SE_K,
    CT_K,
    KEYGEN_NOISE,
    ENCAPS_NOISE,
    // What the adder takes, four entries to a word.
    MATRIX,
    SQUARE,
    // A command's payload and output.
    KEYGEN_IN,
    KEYGEN_OUT,
    ENCAPS_IN,
    ENCAPS_OUT,
    DECAPS_IN,
    // All of a memory, to erase it after a reset.
    EVERYTHING
};

constexpr int SQUARE_WORDS = FZ_SECRET_ROWS * NARROW_WORDS;
constexpr int MAX_MATRIX_WORDS = FZ_SECRET_ROWS * MAX_ROW_WORDS;
constexpr int SMALL_PART_WORDS = SQUARE_WORDS;
constexpr int KEM_MEMORY_WORDS = B * SMALL_PART_WORDS + MAX_MATRIX_WORDS;

constexpr int words_at(kem_part part, int n, bool ephemeral) {
    const int secret = FZ_KEY_BITS(n) * FZ_SECRET_ROWS * FZ_SECRET_ROWS / 64;
    const int salt = ephemeral ? 0 : 2 * secret;
    const int seed_se = ephemeral ? secret : 2 * secret;
    const int matrix = n * NARROW_WORDS;
    const int c1 = matrix * FZ_LOG_Q(n) / 16;
    const int c2 = SQUARE_WORDS * FZ_LOG_Q(n) / 16;
    const int pk = FZ_SEED_WORDS + c1;
    const int ct = c1 + c2 + salt;
    // clang-format off
    switch (part) {
    case SEED_A: case Z:                    return FZ_SEED_WORDS;
    case SEED_SE:                           return seed_se;
    case PKH: case MU: case K: case SS:     return secret;
    case SALT:                              return salt;
    case C2:                                return c2;
    case B: case C1:                        return c1;
    case S_TRANSPOSED: case MATRIX:         return matrix;
    case PK:                                return pk;
    case PKH_MU_SALT:                       return 2 * secret + salt;
    case SEED_SE_K:                         return seed_se + secret;
    case CT_K: case ENCAPS_OUT:             return ct + secret;
    case KEYGEN_NOISE:                      return 2 * matrix;
    case ENCAPS_NOISE:                      return 2 * matrix + SQUARE_WORDS;
    case SQUARE:                            return SQUARE_WORDS;
    case KEYGEN_IN:                         return seed_se + FZ_SEED_WORDS;
    case KEYGEN_OUT:                        return pk + matrix + secret;
    case ENCAPS_IN:                         return pk + secret + salt;
    case DECAPS_IN:                         return ct + secret + pk + secret;
    default:                                return KEM_MEMORY_WORDS;
    }
    // clang-format on
}

// A choice between constants, with no arithmetic left in it.
inline reply_length words_of(kem_part part, set_id set, bool ephemeral) {
#pragma HLS INLINE
    int words = 0;
choose_set:
    for (int each = 0; each < FZ_SETS; each++) {
        const int salted = words_at(part, FZ_SET_N[each], false);
        const int unsalted = words_at(part, FZ_SET_N[each], true);
        if (set == each) {
            words = ephemeral ? unsalted : salted;
        }
    }
    return words;
}
