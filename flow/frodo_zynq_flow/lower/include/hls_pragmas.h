// The calls that stand for HLS pragmas while a kernel is lowered. elaborate.py acts on them.
#pragma once

template <int DATA_BITS, int USER_BITS, int ID_BITS, int DEST_BITS>
struct ap_axiu;

namespace hls {
template <typename T>
class stream;
}

enum __hls_ram_style { __hls_bram, __hls_lutram };

extern "C" {
void __hls_dataflow();
void __hls_pipeline(int interval);
void __hls_latency(int cycles);
void __hls_fabric_multiply();
void __hls_port(const void *stream);
void __hls_depth(const void *streams, int count, int depth);
void __hls_reset(const void *variable, int size);
void __hls_ram(const void *array, int size, int style, int latency);
void __hls_partition(const void *array, int dimension);
void __hls_distance(const void *array, int iterations);
}

inline void __hls_axis(hls::stream<ap_axiu<64, 0, 0, 0>> &port) {
    __hls_port(&port);
}

template <typename T, int WORDS>
void __hls_bind(T (&array)[WORDS], __hls_ram_style style, int latency) {
    __hls_ram(&array, sizeof array, style, latency);
}
