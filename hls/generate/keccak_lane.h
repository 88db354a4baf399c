// Generates rows of A with a Keccak core that does nothing else.
#pragma once

#include "hash/sponge.h"

constexpr int ROW_MESSAGE_WORDS = 3;

// A word of u16(row) || seedA, padded.
inline word row_message(const row_request &request, int index) {
#pragma HLS INLINE
    return index == 0   ? request.seed[0] << 16 | request.row.to_uint()
           : index == 1 ? request.seed[1] << 16 | request.seed[0] >> 48
                        : SHAKE_SUFFIX << 16 | request.seed[1] >> 48;
}

// What AES makes for this lane passes through, so that one deep stream holds A from either source.
template <int LANE>
void keccak_lane(hls::stream<row_request> &requests, aes_stream &from_aes, hls::stream<word> &row) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
    static sponge_control control;
#pragma HLS reset variable = control
    static sponge_data data;
#pragma HLS ARRAY_PARTITION variable = data.state complete
#pragma HLS ARRAY_PARTITION variable = data.output complete

    // A request waits in its FIFO until it is absorbed, which saves a copy of the seed.
    const bool requested = !requests.empty();
    row_request request = {};
    if (requested && control.action.absorb) {
        request = requests.read();
    }
    sponge_input input = {};
#pragma HLS ARRAY_PARTITION variable = input.block complete
    input.ready = requested;
    input.last = true;
    input.output_words = request.words;
offer_seed:
    for (int i = 0; i < ROW_MESSAGE_WORDS; i++) {
        input.block[i] = row_message(request, i);
    }
    sponge_output output = sponge_step(input, control, data);
    if (output.valid || from_aes.read_nb(output.data)) {
        row.write(output.data);
    }
}
