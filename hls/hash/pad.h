// Prepares the SHAKE unit's messages: a command's bytes, or rows of A where it is lane 0.
#pragma once

#include "generate/keccak_lane.h"
#include "roll_call.h"

// Keeps the first `bytes` bytes of a message's last word and appends SHAKE's suffix.
inline word end_message(word data, ap_uint<3> bytes) {
#pragma HLS INLINE
    word padded = 0;
pad_bytes:
    for (int i = 0; i < 8; i++) {
        const word byte = i < bytes ? data >> 8 * i & 0xFF : i == bytes ? SHAKE_SUFFIX : 0;
        padded |= byte << 8 * i;
    }
    return padded;
}

static void pad(hls::stream<hash_order> &orders, hls::stream<word> &message,
                kem_stream<hash_order> &kem_orders, kem_stream<word> &kem_message,
                shared_lane_stream<row_request> &requests, hls::stream<padded_word> &padded,
                hls::stream<token> &called, hls::stream<token> &next_called) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS LATENCY min = 1 max = 1
    static bool hashing = false;
    static ap_uint<bits_for(ROW_MESSAGE_WORDS)> row_words_left = 0;
#pragma HLS reset variable = hashing
#pragma HLS reset variable = row_words_left
    static squeeze_order squeeze;
    static ap_uint<14> whole_words; // still to send, before the one with the suffix
    static bool on_last_word;
    static ap_uint<3> last_bytes;
    static bool shifted; // by a domain byte
    static uint8_t carry;
    static row_request request;
#pragma HLS ARRAY_PARTITION variable = request.seed complete

    const bool idle = !hashing && row_words_left == 0 && orders.empty() && kem_orders.empty();
    answer_roll_call(called, next_called, idle && message.empty() && kem_message.empty());

    hash_order order = {};
    padded_word out = {0, false, squeeze};
    bool sends = false;
    if (hashing) {
        const bool last = on_last_word;
        const bool needs_word = !last || last_bytes > (shifted ? 1 : 0);
        word data = 0;
        sends = !needs_word || message.read_nb(data) || kem_message.read_nb(data);
        const word aligned = shifted ? data << 8 | carry : data;
        out.data = last ? end_message(aligned, last_bytes) : aligned;
        out.last = last;
        if (sends) {
            carry = last ? 0 : static_cast<uint8_t>(data >> 56);
            on_last_word = whole_words == 1;
            whole_words--;
            hashing = !last;
        }
    } else if (SHARED_LANE && row_words_left != 0) {
        sends = true;
        out.data = row_message(request, ROW_MESSAGE_WORDS - row_words_left.to_int());
        out.last = row_words_left == 1;
        row_words_left--;
    } else if (orders.read_nb(order) || kem_orders.read_nb(order)) {
        hashing = true;
        squeeze = order.squeeze;
        whole_words = order.bytes >> 3;
        on_last_word = order.bytes < 8;
        last_bytes = order.bytes;
        shifted = order.has_domain;
        carry = order.domain;
    } else if (requests.read_nb(request)) {
        row_words_left = ROW_MESSAGE_WORDS;
        squeeze = {};
        squeeze.words = request.words;
        squeeze.path.to_multiplier = true;
        squeeze.path.set = FZ_SET_640;
        squeeze.activity = FZ_ACTIVITY_MATRIX;
    }
    if (sends) {
        padded.write(out);
    }
}
