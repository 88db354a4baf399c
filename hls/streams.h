// The kinds of stream that join the processes.
#pragma once

#include <hls_stream.h>
#include <type_traits>

#include "config.h"

// A stream with its depth. C simulation has no depths, and AMD's older headers for it take none.
#ifdef __SYNTHESIS__
template <class T, int DEPTH>
using fifo = hls::stream<T, DEPTH>;
#else
template <class T, int DEPTH>
using fifo = hls::stream<T>;
#endif

// Where a fabric lacks one of a stream's ends, the stream is nothing at all, since a dataflow
// region may hold no loose end.
template <class T>
struct no_stream {
    bool empty() const { return true; }
    bool full() const { return false; }
    T read() { return {}; }
    bool read_nb(T & /*item*/) { return false; }
    bool write_nb(const T & /*item*/) { return true; }
    void write(const T & /*item*/) {}
};

template <bool EXISTS, class T, int DEPTH = 0>
using stream_if = std::conditional_t<EXISTS, fifo<T, DEPTH>, no_stream<T>>;

// Joins the whole KEM to a shared process.
template <class T, int DEPTH = 0>
using kem_stream = stream_if<WHOLE_KEM, T, DEPTH>;

// Exists where the SHAKE unit is also lane 0.
template <class T, int DEPTH = 0>
using shared_lane_stream = stream_if<SHARED_LANE, T, DEPTH>;
template <class T, int DEPTH = 0>
using shared_lane_kem_stream = stream_if<SHARED_LANE && WHOLE_KEM, T, DEPTH>;
