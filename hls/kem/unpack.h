// Unpack, the reverse of kem_pack. The rows of B go to the multiplier's lanes in turn, B' to its
// lane 0, and C to the adder.
#pragma once

#include "kem/orders.h"
#include "roll_call.h"

template <int BITS>
word split_entries(word joined) {
#pragma HLS INLINE
    word entries = 0;
split_each:
    for (int i = 0; i < WORD_ENTRIES; i++) {
        const word value = joined >> BITS * (WORD_ENTRIES - 1 - i) & ((1U << BITS) - 1);
        entries |= as_entry(static_cast<entry>(value), i);
    }
    return entries;
}

inline void kem_unpack(hls::stream<packed_word> &packed, unpacked_stream lanes[LANES],
                       hls::stream<word> &not_c, hls::stream<token> &called,
                       hls::stream<token> &next_called) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS LATENCY min = 1 max = 1
    static ap_uint<4> phase = 0;
    static word before = 0;
#pragma HLS reset variable = phase
#pragma HLS reset variable = before
    static part_id part;
    static ap_uint<bits_for(NARROW_WORDS * LANES - 1)> place; // in a pass over B

    answer_roll_call(called, next_called, phase == 0 && packed.empty());
    const bool has_enough = phase == 15; // the last word held the whole of the sixteenth
    packed_word in = {};
    if (!has_enough && !packed.read_nb(in)) {
        return;
    }
    const bool shifts = has_enough || has_15_bits(in.set);
    const word bits = reverse_bytes(in.data);
    const ap_uint<120> both = ap_uint<120>(before) << 60 | bits >> 4;
    const word shifted = ap_uint<60>(both >> 4 * phase.to_int()).to_uint64();
    const word entries = shifts ? split_entries<15>(shifted) : split_entries<16>(bits);
    part = has_enough ? part : in.part;
    const int at = in.first || part != int{B} ? 0 : place.to_int();
    place = at == NARROW_WORDS * LANES - 1 ? 0 : at + 1;
    if (part == int{C2}) {
        not_c.write(~entries);
    }
deal_words:
    for (int lane = 0; lane < LANES; lane++) {
        if (part != int{C2} && at / NARROW_WORDS == lane) {
            lanes[lane].write(entries);
        }
    }
    if (shifts) {
        before = has_enough ? 0 : bits;
        phase++;
    }
}
