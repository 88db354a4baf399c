// The calls that stand for HLS pragmas while a kernel is lowered. elaborate.py acts on them.
#pragma once

#include <ap_axi_sdata.h>
#include <stdint.h>

namespace hls {
template <typename T, int DEPTH = 0>
class stream;
}

enum __hls_ram_style { __hls_bram, __hls_lutram };
enum __hls_partition_kind { __hls_complete, __hls_cyclic, __hls_block };

// A loop's pragmas are read before it is run, so they must be numbers in the IR.
template <int N>
struct __hls_count {
    static_assert(N > 0, "an interval or a factor is at least 1");
    enum { value = N };
};

extern "C" {
void __hls_dataflow();
void __hls_pipeline(int interval);
void __hls_flushable(int interval);
void __hls_unroll(int factor);
void __hls_latency(int cycles);
void __hls_fabric_multiply();
void __hls_port(const void *stream);
void __hls_depth(const void *streams, int count, int depth);
void __hls_reset(const void *variable, int size);
void __hls_ram(const void *array, int size, int style, int latency);
void __hls_rom(const void *table, int size, int latency);
void __hls_partition(const void *array, int dimension, int kind, int factor);
void __hls_distance(const void *array, int iterations);
}

template <typename T>
constexpr bool __hls_is_word = std::is_same<T, ap_uint<64>>() || std::is_same<T, ap_int<64>>() ||
                               (std::is_integral<T>() && sizeof(T) == 8);

template <typename T>
constexpr bool __hls_is_port = false;
template <typename T, size_t... SIDE_BITS>
constexpr bool __hls_is_port<hls::stream<hls::axis<T, SIDE_BITS...>> &> = __hls_is_word<T>;

template <typename T, int WORDS>
void __hls_bind(T (&array)[WORDS], __hls_ram_style style, int latency) {
    __hls_ram(&array, sizeof array, style, latency);
}
