// Prepares the SHAKE unit's messages: a command's bytes, or lane 0's rows of A.
#pragma once

#include "generate/keccak_lane.h"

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
                hls::stream<row_request> &requests, hls::stream<padded_word> &padded) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS LATENCY min = 1 max = 1
    static bool hashing = false;
    static ap_uint<bits_for(ROW_MESSAGE_WORDS)> row_words_left = 0;
#pragma HLS reset variable = hashing
#pragma HLS reset variable = row_words_left
    static squeeze_order squeeze;
    static ap_uint<14> whole_words; // still to send, before the one with the suffix
    static ap_uint<3> last_bytes;
    static bool shifted; // by a domain byte
    static uint8_t carry;
    static row_request request;
#pragma HLS ARRAY_PARTITION variable = request.seed complete

    hash_order order = {};
    const bool has_request = !requests.empty();
    padded_word out = {0, false, squeeze};
    bool sends = false;
    if (hashing) {
        const bool last = whole_words == 0;
        const bool needs_word = !last || last_bytes > (shifted ? 1 : 0);
        word data = 0;
        sends = !needs_word || message.read_nb(data) || kem_message.read_nb(data);
        const word aligned = shifted ? data << 8 | carry : data;
        out.data = last ? end_message(aligned, last_bytes) : aligned;
        out.last = last;
        if (sends) {
            carry = last ? 0 : static_cast<uint8_t>(data >> 56);
            whole_words--;
            hashing = !last;
        }
    } else if (row_words_left != 0) {
        sends = true;
        out.data = row_message(request, ROW_MESSAGE_WORDS - row_words_left.to_int());
        out.last = row_words_left == 1;
        row_words_left--;
    } else if (orders.read_nb(order) || kem_orders.read_nb(order)) {
        const ap_uint<17> bytes = order.bytes + (order.has_domain ? 1 : 0);
        hashing = true;
        squeeze = order.squeeze;
        whole_words = bytes >> 3;
        last_bytes = bytes;
        shifted = order.has_domain;
        carry = order.domain;
    } else if (has_request) {
        request = requests.read();
        row_words_left = ROW_MESSAGE_WORDS;
        squeeze = {false, request.words, {false, false, true, false, 0}, FZ_ACTIVITY_MATRIX};
    }
    if (sends) {
        padded.write(out);
    }
}
