// Pack: at 16 bits an entry it only swaps bytes, and at 15 it turns sixteen words into fifteen.
#pragma once

#include "kem/orders.h"
#include "roll_call.h"

template <int BITS>
word join_entries(word entries) {
#pragma HLS INLINE
    word joined = 0;
join_each:
    for (int i = 0; i < WORD_ENTRIES; i++) {
        joined = joined << BITS | (entry_of(entries, i) & ((1U << BITS) - 1));
    }
    return joined;
}

inline void kem_pack(hls::stream<set_word> &entries, hls::stream<word> &packed,
                     hls::stream<token> &called, hls::stream<token> &next_called) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS LATENCY min = 1 max = 1
    static ap_uint<4> phase = 0;
    static word before = 0;
#pragma HLS reset variable = phase
#pragma HLS reset variable = before

    answer_roll_call(called, next_called, phase == 0 && entries.empty());
    set_word in = {};
    if (!entries.read_nb(in)) {
        return;
    }
    const bool shifts = has_15_bits(in.set);
    const word bits = join_entries<15>(in.data);
    const ap_uint<120> both = ap_uint<120>(before) << 60 | bits;
    const ap_uint<4> spare = ~phase;
    const word shifted = ap_uint<64>(both >> 4 * spare.to_int()).to_uint64();
    if (!shifts || phase != 0) {
        packed.write(reverse_bytes(shifts ? shifted : join_entries<16>(in.data)));
    }
    if (shifts) {
        before = spare == 0 ? 0 : bits;
        phase++;
    }
}
