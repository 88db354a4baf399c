// SHAKE128 (FIPS 202), with a round of Keccak in each cycle, as in Costa, Lopez and Ribeiro (2022).
//
// Request: the message's length in bytes, the output's in words, and the message, filled up to a
// whole word. Reply: the output.
#include <ap_axi_sdata.h>
#include <hls_stream.h>
#include <stdint.h>

#include "hash/keccak.h"

using beat = ap_axiu<64, 0, 0, 0>;

void shake128(hls::stream<beat> &request, hls::stream<beat> &reply) {
#pragma HLS INTERFACE axis port = request
#pragma HLS INTERFACE axis port = reply
#pragma HLS INTERFACE ap_ctrl_none port = return
    uint64_t state[KECCAK_WORDS] = {};
#pragma HLS ARRAY_PARTITION variable = state complete

    int bytes_left = request.read().data; // below zero once the padding is in
    int words_left = request.read().data;
    // Each call would be hardware of its own, so one loop both absorbs and squeezes.
    while (words_left > 0) {
    absorb:
        for (int i = 0; i < SHAKE128_RATE && bytes_left >= 0; i++) {
#pragma HLS PIPELINE II = 1
            uint64_t word = bytes_left > 0 ? uint64_t(request.read().data) : 0;
            if (bytes_left < 8) {
                const int bits = 8 * (bytes_left & 7);
                word = (word & ~(~0ULL << bits)) | SHAKE_SUFFIX << bits;
                state[SHAKE128_RATE - 1] ^= SHAKE_FINAL_BIT;
            }
            state[i] ^= word;
            bytes_left -= 8;
        }
    permute:
        for (int round = 1; round <= KECCAK_ROUNDS; round++) {
#pragma HLS PIPELINE II = 1
            keccak_round(state, KECCAK_CONSTANTS[round], state);
        }
    squeeze:
        for (int i = 0; i < SHAKE128_RATE && bytes_left < 0 && words_left > 0; i++) {
#pragma HLS PIPELINE II = 1
            beat out;
            out.data = state[i];
            out.keep = out.strb = 0xFF;
            out.last = --words_left == 0;
            reply.write(out);
        }
    }
}
