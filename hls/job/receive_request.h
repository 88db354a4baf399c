// Takes the request off the AXI stream.
#pragma once

#include "frodo_kernel.h"
#include "messages.h"

static void receive_request(hls::stream<axis_beat> &request, hls::stream<request_word> &received) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
    // Before 2023.1, Vitis allows only a blocking read of an AXI stream. C simulation cannot block.
#ifndef __SYNTHESIS__
    if (request.empty()) {
        return;
    }
#endif
    const axis_beat beat = request.read();
    request_word next = {};
    next.data = beat.data.to_uint64();
    next.whole = beat.keep == 0xFF;
    next.last = beat.last != 0;
    received.write(next);
}
