// Holds one matrix of 8n entries and one of 8 x 8, and adds to them whatever the operation needs:
// errors, products and the message. A sum that leaves is erased.
#pragma once

#include "kem/orders.h"
#include "roll_call.h"

// Above each word lie two flags. A sum that lacks its noise or its product would give a secret
// away.
enum { HAS_NOISE = 1, HAS_PRODUCT = 2 };
using flagged_word = ap_uint<66>;

inline word add_entries(word left, word right) {
#pragma HLS INLINE
    word sum = 0;
add_each:
    for (int i = 0; i < WORD_ENTRIES; i++) {
        sum |= as_entry(static_cast<entry>(entry_of(left, i) + entry_of(right, i)), i);
    }
    return sum;
}

inline void kem_adder(hls::stream<add_order> &orders, hls::stream<word> &errors,
                      hls::stream<word> &products, hls::stream<word> &encoded,
                      hls::stream<word> &not_c, hls::stream<set_word> &to_pack,
                      hls::stream<set_word> &to_decode, hls::stream<token> &called,
                      hls::stream<token> &next_called) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS LATENCY min = 3 max = 3
    static bool busy = false;
    static bool faulty = false;
#pragma HLS reset variable = busy
#pragma HLS reset variable = faulty
    static add_order order;
    static kem_address index;
    static flagged_word sums[KEM_MEMORY_WORDS];
#pragma HLS BIND_STORAGE variable = sums type = ram_s2p impl = bram latency = 2
    // No order has fewer words than the square.
#pragma HLS DEPENDENCE variable = sums inter true distance = SQUARE_WORDS

    const bool starved = errors.empty() && products.empty() && encoded.empty() && not_c.empty();
    answer_roll_call(called, next_called, !busy && orders.empty() && starved, faulty);
    if (!busy) {
        busy = orders.read_nb(order);
        index = 0;
        return;
    }
    const add_order now = order;
    word addend = 0;
    const bool adds = now.has(ADD_NOISE)     ? errors.read_nb(addend)
                      : now.has(ADD_PRODUCT) ? products.read_nb(addend)
                      : now.has(ADD_ENCODED) ? encoded.read_nb(addend)
                      : now.has(ADD_NOT_C)   ? not_c.read_nb(addend)
                                             : true;
    if (!adds) {
        return;
    }
    const unsigned address =
        now.square ? MAX_MATRIX_WORDS + index.to_uint() % SQUARE_WORDS : index.to_uint();
    busy = now.words != 1;
    order.words--;
    index++;

    const flagged_word held = now.has(START) ? flagged_word(0) : sums[address];
    const word sum = add_entries(ap_uint<64>(held).to_uint64(), addend);
    const int flags = ap_uint<2>(held >> 64).to_int() | (now.has(ADD_NOISE) ? HAS_NOISE : 0) |
                      (now.has(ADD_PRODUCT) ? HAS_PRODUCT : 0);
    const bool leaves = now.has(THEN_PACK | THEN_DECODE | THEN_ERASE);
    sums[address] = leaves ? flagged_word(0) : flagged_word(flagged_word(flags) << 64 | sum);
    faulty = faulty || (now.has(THEN_PACK) && flags != (HAS_NOISE | HAS_PRODUCT));
    if (now.has(THEN_PACK)) {
        to_pack.write({sum, now.set});
    }
    if (now.has(THEN_DECODE)) {
        to_decode.write({~sum, now.set});
    }
}
