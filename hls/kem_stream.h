// A stream that joins the whole KEM to a shared process. On a fabric without that setting it is
// nothing at all, since a dataflow region may hold no stream with a loose end.
#pragma once

#include <hls_stream.h>
#include <type_traits>

#include "config.h"

template <class T>
struct no_stream {
    bool full() const { return false; }
    bool read_nb(T & /*item*/) { return false; }
    void write(const T & /*item*/) {}
};

template <class T>
using kem_stream = std::conditional_t<WHOLE_KEM, hls::stream<T>, no_stream<T>>;
