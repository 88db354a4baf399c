// Hands out the rows of A, one to each lane in turn, so that the lanes stay in step.
// Rows past the last are generated all the same; the multiplier ignores them.
#pragma once

#include "messages.h"

static void deal_rows(hls::stream<matrix_order> &orders, hls::stream<word> &seed,
                      kem_stream<matrix_order> &kem_orders, kem_stream<word> &kem_seed,
                      shared_lane_stream<row_request> &shake_unit_requests,
                      request_stream requests[REQUEST_STREAMS]) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
    static bool busy = false;
    static bool has_seed = false;
#pragma HLS reset variable = busy
#pragma HLS reset variable = has_seed
    static matrix_order order;
    static bool has_half_seed;
    static ap_uint<bits_for(LANES - 1)> lane;
    static bool last_pass, has_room;
    static row_request request;
#pragma HLS ARRAY_PARTITION variable = request.seed complete

    if (!has_seed && !busy) {
        busy = orders.read_nb(order) || kem_orders.read_nb(order);
        has_half_seed = false;
        lane = 0;
        has_room = false;
        request.row = 0;
        return;
    }
    if (!has_seed) {
        word next = 0;
        if (seed.read_nb(next) || kem_seed.read_nb(next)) {
            request.seed[0] = request.seed[1];
            request.seed[1] = next;
            request.words = order.words;
            last_pass = order.rows <= LANES;
            has_seed = has_half_seed;
            has_half_seed = true;
        }
        return;
    }

    // One process has all the lanes of AES or Trivium, and needs only the first row of a pass.
    const bool for_keccak = GENERATOR == FZ_SOURCE_SHAKE || order.source == FZ_SOURCE_SHAKE;
    // The lanes are far apart, so asking one for room and writing to it take a step each.
    const bool deals = has_room;
    has_room = !deals && !for_keccak && lane != 0;
ask_lanes:
    for (int i = 0; i < REQUEST_STREAMS; i++) {
        const bool is_due = i < KECCAK_LANES ? for_keccak && lane == i : !for_keccak && lane == 0;
        const bool is_shake_unit = SHARED_LANE && i == 0;
        if (is_due && deals && is_shake_unit) {
            shake_unit_requests.write_nb(request);
        } else if (is_due && deals) {
            requests[i].write_nb(request);
        } else if (is_due) {
            has_room = is_shake_unit ? !shake_unit_requests.full() : !requests[i].full();
        }
    }
    if (!deals) {
        return;
    }
    request.row++;
    if (lane == LANES - 1) {
        busy = has_seed = !last_pass;
        last_pass = order.rows <= 2 * LANES;
        order.rows -= LANES;
        lane = 0;
    } else {
        lane++;
    }
}
