// Generates rows of A with AES-128 (FIPS 197). A block is two words, so one unrolled cipher
// serves two lanes in turn, and all ciphers share the round keys. A is public: tables are safe.
#pragma once

#include "messages.h"

struct aes_block {
    uint8_t bytes[16];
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

constexpr int AES_ROUNDS = 10;
static constexpr aes_table AES_SBOX = make_sbox();

inline aes_block aes_next_key(const aes_block &key, uint8_t constant) {
#pragma HLS INLINE
    aes_block next = key;
    next.bytes[0] ^= constant;
expand_key:
    for (int i = 0; i < 16; i++) {
        next.bytes[i] ^= i < 4 ? AES_SBOX.of[key.bytes[12 + (i + 1) % 4]] : next.bytes[i - 4];
    }
    return next;
}

inline aes_block aes_round(const aes_block &in, const aes_block &key, bool mixes) {
#pragma HLS INLINE
    aes_block out = key;
aes_columns:
    for (int column = 0; column < 4; column++) {
        uint8_t cell[4];
#pragma HLS ARRAY_PARTITION variable = cell complete
        for (int row = 0; row < 4; row++) {
            cell[row] = AES_SBOX.of[in.bytes[4 * ((column + row) % 4) + row]];
        }
        const uint8_t all = cell[0] ^ cell[1] ^ cell[2] ^ cell[3];
        for (int row = 0; row < 4; row++) {
            const uint8_t mixed = all ^ times_x(cell[row] ^ cell[(row + 1) % 4]);
            out.bytes[4 * column + row] ^= mixes ? cell[row] ^ mixed : cell[row];
        }
    }
    return out;
}

inline aes_block aes_bytes(word low, word high) {
#pragma HLS INLINE
    aes_block block = {};
split_words:
    for (int i = 0; i < 16; i++) {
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

constexpr int AES_CIPHERS = (LANES + 1) / 2;

// Worked out once for a matrix, a round a cycle, since a pipeline for them costs 2,000 LUTs.
struct aes_schedule {
    aes_block keys[AES_ROUNDS + 1];
    uint8_t constant;
    ap_uint<bits_for(AES_ROUNDS)> rounds_left;

    void start(const row_request &request) {
#pragma HLS INLINE
        keys[AES_ROUNDS] = aes_bytes(request.seed[0], request.seed[1]);
        constant = 1;
        rounds_left = AES_ROUNDS;
    }

    void advance() {
#pragma HLS INLINE
    shift_keys:
        for (int round = 0; round < AES_ROUNDS; round++) {
            keys[round] = keys[round + 1];
        }
        keys[AES_ROUNDS] = aes_next_key(keys[AES_ROUNDS], constant);
        constant = times_x(constant);
        rounds_left--;
    }
};

// Cipher c encrypts the block that starts at `column` of row `first_row + 2c`.
inline void aes_encrypt(const aes_schedule &schedule, entry first_row, entry column,
                        aes_block blocks[AES_CIPHERS]) {
#pragma HLS INLINE
aes_ciphers:
    for (int c = 0; c < AES_CIPHERS; c++) {
        const word plain = as_entry(static_cast<entry>(first_row + 2 * c), 0) | as_entry(column, 1);
        blocks[c] = aes_bytes(aes_word(schedule.keys[0], 0) ^ plain, aes_word(schedule.keys[0], 1));
        for (int round = 1; round <= AES_ROUNDS; round++) {
            blocks[c] = aes_round(blocks[c], schedule.keys[round], round != AES_ROUNDS);
        }
    }
}

template <int FIRST_STREAM>
void aes_lanes(hls::stream<row_request> &requests, hls::stream<word> rows[ROW_STREAMS]) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS LATENCY min = AES_ROUNDS + 1 max = AES_ROUNDS + 1
    static bool busy = false;
#pragma HLS reset variable = busy
    static row_request request;
#pragma HLS ARRAY_PARTITION variable = request.seed complete
    static aes_schedule schedule;
#pragma HLS ARRAY_PARTITION variable = schedule.keys complete dim = 0
    static row_length index; // even lanes take a block at even words, and odd lanes at odd ones
    static word second_half[AES_CIPHERS];
#pragma HLS ARRAY_PARTITION variable = second_half complete

    if (!busy) {
        busy = requests.read_nb(request);
        index = 0;
        if (busy && request.row == 0) {
            schedule.start(request);
        }
        return;
    }
    if (schedule.rounds_left != 0) {
        schedule.advance();
        return;
    }
    const unsigned at = index.to_uint();
    const bool starts_blocks = index != request.words; // one more step finishes the odd lanes
    index++;
    busy = starts_blocks;

    aes_block blocks[AES_CIPHERS];
#pragma HLS ARRAY_PARTITION variable = blocks complete dim = 0
    aes_encrypt(schedule, static_cast<entry>(request.row.to_uint() + at % 2),
                static_cast<entry>(at / 2 * 2 * WORD_ENTRIES), blocks);
deliver_words:
    for (unsigned lane = 0; lane < LANES; lane++) {
        const bool starts = lane % 2 == at % 2;
        if (starts ? starts_blocks : at != 0) {
            rows[FIRST_STREAM + lane].write(starts ? aes_word(blocks[lane / 2], 0)
                                                   : second_half[lane / 2]);
        }
    }
keep_halves:
    for (int c = 0; c < AES_CIPHERS; c++) {
        second_half[c] = aes_word(blocks[c], 1);
    }
}
