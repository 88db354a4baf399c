// Takes the request off the AXI stream, and judges each word as whatever it may turn out to be,
// since control has no time for that.
#pragma once

#include "frodo_kernel.h"
#include "messages.h"

inline bool is_header(word w) {
#pragma HLS INLINE
    return fz_get(w, FZ_HEADER_MAGIC) == FZ_WIRE_MAGIC &&
           fz_get(w, FZ_HEADER_VERSION) == FZ_WIRE_VERSION;
}

inline bool is_small(uint8_t byte) {
#pragma HLS INLINE
    // A table in a word takes fewer LUTs than two comparisons.
    constexpr uint32_t SMALL = ((2U << FZ_SECRET_LIMIT) - 1) | ~0U << (32 - FZ_SECRET_LIMIT);
    return (byte >> 4 == 0 || byte >> 4 == 0xF) && (SMALL >> byte % 32 & 1) != 0;
}

inline bool is_secret_in_range(word entries, bool packed) {
#pragma HLS INLINE
    bool in_range = true;
check_entries:
    for (int i = 0; i < WORD_ENTRIES; i++) {
        const auto low = static_cast<uint8_t>(entry_of(entries, i));
        const auto high = static_cast<uint8_t>(entry_of(entries, i) >> 8);
        const bool low_fits = is_small(low);
        const bool high_fits = packed ? is_small(high) : high == (low >> 7 != 0 ? 0xFF : 0);
        in_range &= low_fits && high_fits;
    }
    return in_range;
}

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
    next.is_header = is_header(next.data);
    next.suits_secret = is_secret_in_range(next.data, false);
    next.suits_packed_secret = is_secret_in_range(next.data, true);
    received.write(next);
}
