// An experiment after Howe et al. (2019): rows of A from Trivium, 64 bits a cycle in each lane.
// This is not FrodoKEM, and the key has only 80 bits. The key is the seed's first ten bytes; the
// IV is its other six, then u16(row), then two zeros.
#pragma once

#include "messages.h"

// The newest 128 bits that entered one of the three shift registers; `recent`'s top bit is s_1.
struct trivium_register {
    word recent, older;

    // The values of s_position in the next 64 steps. No tap is nearer than 66.
    word tap(int position) const {
#pragma HLS INLINE
        return recent << (position - 64) | older >> (128 - position);
    }

    void shift_in(word bits) {
#pragma HLS INLINE
        older = recent;
        recent = bits;
    }
};

struct trivium {
    trivium_register a, b, c;

    // As in the eSTREAM reference, the last byte's top bit is the first of the key or IV.
    void start(const row_request &request, entry row) {
#pragma HLS INLINE
        a = {request.seed[1] << 48 | request.seed[0] >> 16, request.seed[0] << 48};
        b = {word{row} << 32 | request.seed[1] >> 32, request.seed[1] >> 16 << 48};
        c = {0, word{7} << (128 - 111)};
    }

    word step() {
#pragma HLS INLINE
        const word from_a = a.tap(66) ^ a.tap(93);
        const word from_b = b.tap(69) ^ b.tap(84);
        const word from_c = c.tap(66) ^ c.tap(111);
        const word into_b = from_a ^ (a.tap(91) & a.tap(92)) ^ b.tap(78);
        const word into_c = from_b ^ (b.tap(82) & b.tap(83)) ^ c.tap(87);
        const word into_a = from_c ^ (c.tap(109) & c.tap(110)) ^ a.tap(69);
        a.shift_in(into_a);
        b.shift_in(into_b);
        c.shift_in(into_c);
        return from_a ^ from_b ^ from_c;
    }
};

template <class STREAM>
void trivium_lanes(hls::stream<row_request> &requests, STREAM rows[LANES]) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
    constexpr int WARM_UP_STEPS = 4 * 288 / 64;
    static row_length words_left = 0;
#pragma HLS reset variable = words_left
    static ap_uint<bits_for(WARM_UP_STEPS)> warm_up;
    static trivium ciphers[LANES];
#pragma HLS ARRAY_PARTITION variable = ciphers complete

    row_request request = {};
    if (words_left != 0) {
    step_ciphers:
        for (int lane = 0; lane < LANES; lane++) {
            const word stream = ciphers[lane].step();
            if (warm_up == 0) {
                rows[lane].write(stream);
            }
        }
        words_left -= warm_up == 0 ? 1 : 0;
        warm_up -= warm_up == 0 ? 0 : 1;
    } else if (requests.read_nb(request)) {
    start_ciphers:
        for (int lane = 0; lane < LANES; lane++) {
            ciphers[lane].start(request, static_cast<entry>(request.row.to_int() + lane));
        }
        words_left = request.words;
        warm_up = WARM_UP_STEPS;
    }
}
