// A constant table in block RAM, read at several indices, at one of them twice, and at a fixed one.
#include "case.h"

struct squares {
    uint8_t of[256];
};

constexpr squares make_squares() {
    squares table = {};
    for (int i = 0; i < 256; i++)
        table.of[i] = uint8_t(i * i >> 3);
    return table;
}

void top(port &in, port &out) {
#pragma HLS INTERFACE axis port = in
#pragma HLS INTERFACE axis port = out
#pragma HLS INTERFACE ap_ctrl_none port = return
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS LATENCY max = 4
    static constexpr squares TABLE = make_squares();
#pragma HLS BIND_STORAGE variable = TABLE.of type = rom_np impl = bram latency = 2
    if (in.empty())
        return;
    const uint64_t word = in.read().data;
    const uint8_t first = TABLE.of[uint8_t(word)];
    const uint8_t second = TABLE.of[uint8_t(word >> 8)];
    const uint8_t nested = TABLE.of[uint8_t(first ^ second)];
    out.write(beat_of(TABLE.of[uint8_t(word)] | nested << 8 | TABLE.of[77] << 16));
}
