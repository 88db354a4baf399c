// Generates rows of A with unrolled AES ciphers, each of which serves several lanes in turn.
//
// A cipher's S-boxes take 40 block RAMs, so there are two at most. They work on the same column,
// and so share many of the first two rounds' lookups.
#pragma once

#include "generate/aes.h"

constexpr int AES_CIPHERS = LANES > 2 ? 2 : 1;
// Even, because a block is two words, and the lanes of a cipher share two multiplexers.
constexpr int AES_TURNS = 2 * ((LANES - 1) / (2 * AES_CIPHERS) + 1);
constexpr int AES_LATENCY = AES_ROUND_STAGES * AES_ROUNDS;

using aes_turn = ap_uint<bits_for(AES_TURNS - 1)>;

inline void shift_in(aes_block &key, uint8_t byte) {
#pragma HLS INLINE
shift_key:
    for (int i = 0; i < AES_BYTES; i++) {
        key.bytes[i] = i == AES_BYTES - 1 ? byte : key.bytes[i + 1];
    }
}

// A lane gets a block's first word in its turn, and the second in the step after.
template <class STREAM>
void deliver_blocks(const aes_block blocks[AES_CIPHERS], bool are_new, aes_turn turn,
                    STREAM rows[LANES]) {
#pragma HLS INLINE
    static bool half_is_due = false;
#pragma HLS reset variable = half_is_due
    static word second_half[AES_CIPHERS];
#pragma HLS ARRAY_PARTITION variable = second_half complete

deliver_words:
    for (unsigned lane = 0; lane < LANES; lane++) {
        const unsigned cipher = lane / AES_TURNS;
        const bool starts = are_new && turn == lane % AES_TURNS;
        const bool finishes = half_is_due && turn == (lane + 1) % AES_TURNS;
        const bool first_half = turn.to_uint() % 2 == lane % 2;
        if (starts || finishes) {
            rows[lane].write(first_half ? aes_word(blocks[cipher], 0) : second_half[cipher]);
        }
    }
keep_halves:
    for (int cipher = 0; cipher < AES_CIPHERS; cipher++) {
        second_half[cipher] = aes_word(blocks[cipher], 1);
    }
    half_is_due = are_new;
}

template <class STREAM>
void aes_lanes(hls::stream<row_request> &requests, STREAM rows[LANES]) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS LATENCY min = AES_LATENCY max = AES_LATENCY
    static bool expanding = false;
    static bool encrypting = false;
    static aes_turn turn = 0;
#pragma HLS reset variable = expanding
#pragma HLS reset variable = encrypting
#pragma HLS reset variable = turn
    static aes_schedule schedule;
#pragma HLS ARRAY_PARTITION variable = schedule.window.bytes complete
    static aes_block keys[AES_ROUNDS + 1];
#pragma HLS ARRAY_PARTITION variable = keys complete dim = 0
    static uint8_t key_byte; // counts through the expanded key
    static row_count first_row;
    static row_length block, blocks_left;

    aes_block blocks[AES_CIPHERS];
#pragma HLS ARRAY_PARTITION variable = blocks complete dim = 0
aes_ciphers:
    for (int cipher = 0; cipher < AES_CIPHERS; cipher++) {
        const auto row =
            static_cast<entry>(first_row.to_int() + turn.to_int() + cipher * AES_TURNS);
        const auto column = static_cast<entry>(block.to_int() * 2 * WORD_ENTRIES);
        blocks[cipher] = aes_encrypt(keys, row, column);
    }
    deliver_blocks(blocks, encrypting, turn, rows);

    row_request request = {};
    if (expanding) {
        const uint8_t byte = schedule.step(key_byte % AES_BYTES);
    keep_keys:
        for (int round = 0; round <= AES_ROUNDS; round++) {
            if (key_byte / AES_BYTES == round) {
                shift_in(keys[round], byte);
            }
        }
        encrypting = key_byte == (AES_ROUNDS + 1) * AES_BYTES - 1;
        expanding = !encrypting;
        key_byte++;
    } else if (encrypting && turn != AES_TURNS - 1) {
        turn++;
    } else if (encrypting) {
        encrypting = blocks_left != 1;
        turn = 0;
        block++;
        blocks_left--;
    } else {
        const bool requested = requests.read_nb(request);
        expanding = requested && request.row == 0;
        encrypting = requested && request.row != 0;
        schedule.start(aes_bytes(request.seed[0], request.seed[1]));
        key_byte = 0;
        first_row = request.row;
        block = 0;
        blocks_left = request.words / 2;
    }
}
