// Encode: the four entries of a word take 2, 3 or 4 nibbles of the message, one a cycle.
#pragma once

#include "kem/orders.h"
#include "roll_call.h"

// The nibbles have come in from the top.
template <int N>
word encode_entries(uint16_t nibbles) {
#pragma HLS INLINE
    constexpr int BITS = FZ_KEY_BITS(N);
    word entries = 0;
encode_each:
    for (int i = 0; i < WORD_ENTRIES; i++) {
        const unsigned digit = nibbles >> (16 - BITS * (WORD_ENTRIES - i)) & ((1U << BITS) - 1);
        entries |= as_entry(static_cast<entry>(digit << (FZ_LOG_Q(N) - BITS)), i);
    }
    return entries;
}

inline void kem_encode(hls::stream<set_word> &message, hls::stream<word> &encoded,
                       hls::stream<token> &called, hls::stream<token> &next_called) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
    static bool busy = false;
    static ap_uint<4> index = 0;
    static ap_uint<3> gathered = 0;
    static uint16_t nibbles = 0;
#pragma HLS reset variable = busy
#pragma HLS reset variable = index
#pragma HLS reset variable = gathered
#pragma HLS reset variable = nibbles
    static set_word mu;

    answer_roll_call(called, next_called, !busy && gathered == 0 && message.empty());
    if (!busy) {
        mu = {};
        busy = message.read_nb(mu);
        return;
    }
    const auto next = static_cast<uint16_t>(nibbles >> 4 | mu.data >> 4 * index.to_int() << 12);
    const bool complete = gathered + 1 == key_bits(mu.set);
    if (complete) {
        encoded.write(mu.set == FZ_SET_640   ? encode_entries<640>(next)
                      : mu.set == FZ_SET_976 ? encode_entries<976>(next)
                                             : encode_entries<1344>(next));
    }
    nibbles = complete ? 0 : next;
    gathered = complete ? 0 : gathered.to_int() + 1;
    busy = index != 15;
    index++;
}
