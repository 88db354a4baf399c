// Holds one matrix of 8n entries and one of 8 x 8, and adds to them whatever the operation needs:
// errors, products and the message. A sum that leaves is erased, so each starts from zero.
#pragma once

#include "kem/orders.h"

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
                      hls::stream<word> &as_product, hls::stream<word> &sa_product,
                      hls::stream<word> &encoded, hls::stream<word> &not_c,
                      hls::stream<set_word> &to_pack, hls::stream<set_word> &to_decode) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS LATENCY min = 3 max = 3
    static bool busy = false;
#pragma HLS reset variable = busy
    static add_order order;
    static kem_address index;
    static word sums[KEM_MEMORY_WORDS];
#pragma HLS BIND_STORAGE variable = sums type = ram_s2p impl = bram latency = 2
    // No order has fewer words than the square.
#pragma HLS DEPENDENCE variable = sums inter true distance = SQUARE_WORDS

    if (!busy) {
        busy = orders.read_nb(order);
        index = 0;
        return;
    }
    const add_order now = order;
    word addend = 0;
    const bool adds = now.has(ADD_NOISE)     ? errors.read_nb(addend)
                      : now.has(ADD_AS)      ? as_product.read_nb(addend)
                      : now.has(ADD_SA)      ? sa_product.read_nb(addend)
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

    const word sum = add_entries(sums[address], addend);
    sums[address] = now.has(THEN_PACK | THEN_DECODE | THEN_ERASE) ? 0 : sum;
    if (now.has(THEN_PACK)) {
        to_pack.write({sum, now.set});
    }
    if (now.has(THEN_DECODE)) {
        to_decode.write({~sum, now.set});
    }
}
