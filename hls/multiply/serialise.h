// Feeds a product's finished words to the reply or to the whole KEM, one a cycle.
#pragma once

#include "messages.h"

// ID tells apart the statics of two instances that have the same width.
template <int ID, int WORDS, class KEM_STREAM>
void serialise(hls::stream<product_words<WORDS>> &finished, hls::stream<word> &replies,
               KEM_STREAM &kem) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
    static bool busy = false;
#pragma HLS reset variable = busy
    static product_words<WORDS> held;
#pragma HLS ARRAY_PARTITION variable = held.data complete
    static ap_uint<bits_for(WORDS - 1)> next;

    const bool ends = next + 1 == held.count;
    const word data = held.data[WORDS > 1 ? next.to_int() : 0];
    if (busy && held.for_kem) {
        kem.write(data);
    } else if (busy) {
        replies.write(data);
    }
    if (busy && !ends) {
        next++;
    } else {
        busy = finished.read_nb(held);
        next = 0;
    }
}
