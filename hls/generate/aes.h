// AES-128 (FIPS 197). Its key and its output are public here, so tables are safe.
#pragma once

#include "messages.h"

constexpr int AES_ROUNDS = 10;
constexpr int AES_BYTES = 16;

struct aes_block {
    uint8_t bytes[AES_BYTES];
};

struct aes_table {
    uint8_t of[256];
};

constexpr uint8_t times_x(uint8_t value) {
    return static_cast<uint8_t>(value << 1 ^ (value >> 7 != 0 ? 0x1B : 0));
}

// The inverse in GF(2^8), through the powers of the generator x + 1, then the affine map.
constexpr aes_table make_sbox() {
    uint8_t powers[255] = {1};
    for (int i = 1; i < 255; i++) {
        powers[i] = powers[i - 1] ^ times_x(powers[i - 1]);
    }
    aes_table sbox = {{0x63}};
    for (int i = 0; i < 255; i++) {
        const unsigned inverse = powers[(255 - i) % 255];
        const unsigned spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
        sbox.of[powers[i]] = static_cast<uint8_t>(spread ^ spread >> 8 ^ 0x63);
    }
    return sbox;
}

// The key schedule, a byte a step, since a wider one would have to be carried to every round.
struct aes_schedule {
    aes_block window; // the next sixteen bytes of the expanded key
    uint8_t constant;

    void start(const aes_block &key) {
#pragma HLS INLINE
        window = key;
        constant = 1;
    }

    // Gives the byte at `index` in a round key, and works out the same byte of the next.
    uint8_t step(ap_uint<4> index) {
#pragma HLS INLINE
        static constexpr aes_table SBOX = make_sbox();
        const aes_block last = window;
        const uint8_t rotated = index == 3 ? last.bytes[9] : last.bytes[13];
        const uint8_t substituted = SBOX.of[rotated] ^ (index == 0 ? constant : 0);
    shift_window:
        for (int i = 0; i < AES_BYTES - 1; i++) {
            window.bytes[i] = last.bytes[i + 1];
        }
        window.bytes[AES_BYTES - 1] = last.bytes[0] ^ (index < 4 ? substituted : last.bytes[12]);
        constant = index == AES_BYTES - 1 ? times_x(constant) : constant;
        return last.bytes[0];
    }
};

// Doubling a byte shifts it, and changes these bits if its top one was set.
constexpr unsigned AES_REDUCED_BITS = 0x1A;

// Above each byte of the S-box lie those bits of its double. A round is then one LUT a bit.
struct aes_round_table {
    uint16_t of[256];
};

constexpr aes_round_table make_round_table() {
    const aes_table sbox = make_sbox();
    aes_round_table table = {};
    for (int i = 0; i < 256; i++) {
        table.of[i] =
            static_cast<uint16_t>(sbox.of[i] | (times_x(sbox.of[i]) & AES_REDUCED_BITS) << 8);
    }
    return table;
}

constexpr int AES_ROUND_STAGES = 2;

inline aes_block aes_round(const aes_block &in, const aes_block &key, bool mixes) {
#pragma HLS INLINE
    static constexpr aes_round_table TABLE = make_round_table();
#pragma HLS BIND_STORAGE variable = TABLE.of type = rom_np impl = bram latency = AES_ROUND_STAGES
    aes_block out = key;
aes_columns:
    for (int column = 0; column < 4; column++) {
        uint8_t once[4];
        uint8_t twice[4];
#pragma HLS ARRAY_PARTITION variable = once complete
#pragma HLS ARRAY_PARTITION variable = twice complete
        for (int row = 0; row < 4; row++) {
            const unsigned found = TABLE.of[in.bytes[4 * ((column + row) % 4) + row]];
            once[row] = static_cast<uint8_t>(found);
            const unsigned rotated = once[row] << 1 | once[row] >> 7;
            twice[row] = static_cast<uint8_t>((rotated & ~AES_REDUCED_BITS) |
                                              (found >> 8 & AES_REDUCED_BITS));
        }
        for (int row = 0; row < 4; row++) {
            const int next = (row + 1) % 4;
            const uint8_t mixed =
                twice[row] ^ twice[next] ^ once[next] ^ once[(row + 2) % 4] ^ once[(row + 3) % 4];
            out.bytes[4 * column + row] ^= mixes ? mixed : once[row];
        }
    }
    return out;
}

inline aes_block aes_bytes(word low, word high) {
#pragma HLS INLINE
    aes_block block = {};
split_words:
    for (int i = 0; i < AES_BYTES; i++) {
        block.bytes[i] = static_cast<uint8_t>((i < 8 ? low : high) >> 8 * (i % 8));
    }
    return block;
}

inline word aes_word(const aes_block &block, int half) {
#pragma HLS INLINE
    word joined = 0;
join_bytes:
    for (int i = 0; i < 8; i++) {
        joined |= word{block.bytes[8 * half + i]} << 8 * i;
    }
    return joined;
}

// Only the first four bytes of the block are not zero.
inline aes_block aes_encrypt(const aes_block keys[AES_ROUNDS + 1], entry row, entry column) {
#pragma HLS INLINE
    aes_block block = keys[0];
    block.bytes[0] ^= static_cast<uint8_t>(row);
    block.bytes[1] ^= static_cast<uint8_t>(row >> 8);
    block.bytes[2] ^= static_cast<uint8_t>(column);
    block.bytes[3] ^= static_cast<uint8_t>(column >> 8);
aes_rounds:
    for (int round = 1; round <= AES_ROUNDS; round++) {
        block = aes_round(block, keys[round], round != AES_ROUNDS);
    }
    return block;
}
