// Joins a fabric's generators to the streams that carry the rows of A.
#pragma once

#include "generate/aes_lanes.h"
#include "generate/keccak_lane.h"
#include "generate/trivium_lanes.h"

// The Keccak lanes below END that are not the SHAKE unit. Each is an instance of its own, because
// instances share no statics.
template <int END>
void keccak_lanes(request_stream requests[REQUEST_STREAMS], aes_stream from_aes[LANES],
                  row_stream rows[LANES]) {
#pragma HLS INLINE
    keccak_lanes<END - 1>(requests, from_aes, rows);
    keccak_lane<END - 1>(requests[END - 1], from_aes[END - 1], rows[END - 1]);
}

template <>
inline void keccak_lanes<SHARED_LANE ? 1 : 0>(request_stream /*requests*/[REQUEST_STREAMS],
                                              aes_stream /*from_aes*/[LANES],
                                              row_stream /*rows*/[LANES]) {
#pragma HLS INLINE
}

template <fz_source SOURCE>
struct other_lanes {
    static void wire(hls::stream<row_request> & /*requests*/, aes_stream /*from_aes*/[LANES],
                     row_stream /*rows*/[LANES]) {
#pragma HLS INLINE
    }
};

template <>
struct other_lanes<FZ_SOURCE_AES> {
    template <class STREAM>
    static void wire(hls::stream<row_request> &requests, STREAM from_aes[LANES],
                     row_stream /*rows*/[LANES]) {
#pragma HLS INLINE
        aes_lanes(requests, from_aes);
    }
};

template <>
struct other_lanes<FZ_SOURCE_TRIVIUM> {
    template <class STREAM>
    static void wire(hls::stream<row_request> &requests, aes_stream /*from_aes*/[LANES],
                     STREAM rows[LANES]) {
#pragma HLS INLINE
        trivium_lanes(requests, rows);
    }
};
