// Decode: the four entries of a word give 2, 3 or 4 nibbles of the message, one a cycle.
#pragma once

#include "kem/orders.h"
#include "roll_call.h"

// Rounds to the nearest digit, and a half upwards.
template <int N>
uint16_t decode_entries(word entries) {
#pragma HLS INLINE
    constexpr int BITS = FZ_KEY_BITS(N);
    unsigned digits = 0;
decode_each:
    for (int i = 0; i < WORD_ENTRIES; i++) {
        const unsigned halves = entry_of(entries, i) >> (FZ_LOG_Q(N) - BITS - 1);
        digits |= ((halves + 1) >> 1 & ((1U << BITS) - 1)) << BITS * i;
    }
    return static_cast<uint16_t>(digits);
}

inline void kem_decode(hls::stream<set_word> &entries, hls::stream<word> &message,
                       hls::stream<token> &called, hls::stream<token> &next_called) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
    static ap_uint<3> waiting = 0;
    static ap_uint<4> gathered = 0;
    static word mu = 0;
#pragma HLS reset variable = waiting
#pragma HLS reset variable = gathered
#pragma HLS reset variable = mu
    static uint16_t nibbles;

    answer_roll_call(called, next_called, waiting == 0 && gathered == 0 && entries.empty());
    if (waiting != 0) {
        const word next = mu >> 4 | word{nibbles} << 60;
        const bool complete = gathered == 15;
        if (complete) {
            message.write(next);
        }
        mu = complete ? 0 : next;
        gathered++;
    }
    if (waiting > 1) {
        nibbles >>= 4;
        waiting--;
        return;
    }
    set_word in = {};
    waiting = entries.read_nb(in) ? key_bits(in.set) : 0;
    nibbles = in.set == FZ_SET_640   ? decode_entries<640>(in.data)
              : in.set == FZ_SET_976 ? decode_entries<976>(in.data)
                                     : decode_entries<1344>(in.data);
}
