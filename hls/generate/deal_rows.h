// Hands out the rows of A, one to each lane at a time, so that the lanes stay in step.
// Rows past the last are generated all the same; the multiplier ignores them.
#pragma once

#include "messages.h"

static void deal_rows(hls::stream<matrix_order> &orders, hls::stream<word> &seed,
                      kem_stream<matrix_order> &kem_orders, kem_stream<word> &kem_seed,
                      hls::stream<row_request> requests[REQUEST_STREAMS]) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
    static bool busy = false;
#pragma HLS reset variable = busy
    static matrix_order order;
    static ap_uint<bits_for(FZ_SEED_WORDS)> seed_words;
    static row_request request;
#pragma HLS ARRAY_PARTITION variable = request.seed complete

    if (!busy) {
        busy = orders.read_nb(order) || kem_orders.read_nb(order);
        seed_words = 0;
        request.row = 0;
    } else if (seed_words != FZ_SEED_WORDS) {
        word next = 0;
        if (seed.read_nb(next) || kem_seed.read_nb(next)) {
            request.seed[0] = request.seed[1];
            request.seed[1] = next;
            request.words = order.words;
            seed_words++;
        }
    } else {
        if (OTHER_LANES == 0 || order.source == FZ_SOURCE_SHAKE) {
        ask_keccak_lanes:
            for (int lane = 0; lane < KECCAK_LANES; lane++) {
                row_request own = request;
                own.row += lane;
                requests[lane].write(own);
            }
        } else {
            requests[REQUEST_STREAMS - 1].write(request); // one process has all the other lanes
        }
        request.row += LANES;
        busy = request.row < order.rows;
    }
}
