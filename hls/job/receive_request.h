// Takes the request off the AXI stream, and sums it as it arrives.
#pragma once

#include "frodo_kernel.h"
#include "messages.h"

static void receive_request(hls::stream<axis_beat> &request, hls::stream<request_word> &received,
                            hls::stream<word> &request_sums) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
    static word sum = 0;
#pragma HLS reset variable = sum

    // Before 2023.1, Vitis allows only a blocking read of an AXI stream. C simulation cannot block.
#ifndef __SYNTHESIS__
    if (request.empty()) {
        return;
    }
#endif
    const axis_beat beat = request.read();
    const word data = beat.data.to_uint64();
    const bool last = beat.last != 0;
    const word so_far = fz_check_step(sum, data);
    received.write({data, beat.keep == 0xFF, last});
    if (last) {
        request_sums.write(so_far);
    }
    sum = last ? 0 : so_far;
}
