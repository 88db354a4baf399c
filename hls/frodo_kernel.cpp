// The accelerator: free-running processes joined by streams.
//
//  request -> receive_request
//                    |
//          +---------+
//          | +-> pad -> shake_unit -+           +--------------------------------+
//          v |    ^                 v           |                                v
//         control ------------> sampler --------+-> multiplier -> serialise -> send_reply -> reply
//            |    |                       lane 0        ^                        ^
//            +-> deal_rows -> keccak_lane x (N - 1) ----+                   count_cycles
//                       +---> aes_lanes or trivium_lanes +
//
// Back to control lead a SHAKE's first words, and a token when a command, wipe or job is done.
#include "frodo_kernel.h"

#include "aes_lanes.h"
#include "control.h"
#include "count_cycles.h"
#include "deal_rows.h"
#include "keccak_lane.h"
#include "multiplier.h"
#include "pad.h"
#include "receive_request.h"
#include "sampler.h"
#include "send_reply.h"
#include "serialise.h"
#include "shake_unit.h"
#include "trivium_lanes.h"

namespace {

// Lanes 1 to LAST. Each is an instance of its own, because instances share no statics.
template <int LAST>
void keccak_lanes(hls::stream<row_request> requests[REQUEST_STREAMS],
                  hls::stream<word> rows[ROW_STREAMS]) {
#pragma HLS INLINE
    keccak_lanes<LAST - 1>(requests, rows);
    keccak_lane<LAST>(requests[LAST], rows[LAST]);
}

template <>
inline void keccak_lanes<0>(hls::stream<row_request> /*requests*/[REQUEST_STREAMS],
                            hls::stream<word> /*rows*/[ROW_STREAMS]) {
#pragma HLS INLINE
}

template <fz_source SOURCE, int FIRST_STREAM = KECCAK_LANES>
struct other_lanes {
    static void wire(hls::stream<row_request> /*requests*/[REQUEST_STREAMS],
                     hls::stream<word> /*rows*/[ROW_STREAMS]) {
#pragma HLS INLINE
    }
};

template <int FIRST_STREAM>
struct other_lanes<FZ_SOURCE_AES, FIRST_STREAM> {
    static void wire(hls::stream<row_request> requests[REQUEST_STREAMS],
                     hls::stream<word> rows[ROW_STREAMS]) {
#pragma HLS INLINE
        aes_lanes<FIRST_STREAM>(requests[FIRST_STREAM], rows);
    }
};

template <int FIRST_STREAM>
struct other_lanes<FZ_SOURCE_TRIVIUM, FIRST_STREAM> {
    static void wire(hls::stream<row_request> requests[REQUEST_STREAMS],
                     hls::stream<word> rows[ROW_STREAMS]) {
#pragma HLS INLINE
        trivium_lanes<FIRST_STREAM>(requests[FIRST_STREAM], rows);
    }
};

} // namespace

void frodo_kernel(hls::stream<axis_beat> &request, hls::stream<axis_beat> &reply) {
#pragma HLS INTERFACE axis port = request
#pragma HLS INTERFACE axis port = reply
#pragma HLS INTERFACE ap_ctrl_none port = return
#pragma HLS DATAFLOW disable_start_propagation

    // Wide and rare: a plain register each.
    static hls::stream<hash_order> hash_orders;
    static hls::stream<matrix_order> matrix_orders;
    static hls::stream<multiplier_order> multiplier_orders;
    static hls::stream<row_request> requests[REQUEST_STREAMS];
    static hls::stream<word> seed;
    static hls::stream<as_words> as_finished;
    static hls::stream<sa_words> sa_finished;
    static hls::stream<job_outcome> outcomes;
    static hls::stream<word> request_sums;
    static hls::stream<trailer_word> trailer;
    static hls::stream<token> queued;
    static hls::stream<token> wiped;
    static hls::stream<token> sent;
    static hls::stream<token> closed;
#pragma HLS STREAM variable = hash_orders depth = 1
#pragma HLS STREAM variable = matrix_orders depth = 1
#pragma HLS STREAM variable = multiplier_orders depth = 1
#pragma HLS STREAM variable = requests depth = 1
#pragma HLS STREAM variable = seed depth = 1
#pragma HLS STREAM variable = as_finished depth = 1
#pragma HLS STREAM variable = sa_finished depth = 1
#pragma HLS STREAM variable = outcomes depth = 1
#pragma HLS STREAM variable = request_sums depth = 1
#pragma HLS STREAM variable = trailer depth = 1
#pragma HLS STREAM variable = queued depth = 1
#pragma HLS STREAM variable = wiped depth = 1
#pragma HLS STREAM variable = sent depth = 1
#pragma HLS STREAM variable = closed depth = 1

    // A word a cycle.
    static hls::stream<request_word> received;
    static hls::stream<padded_word> padded;
    static hls::stream<routed_word> payload;
    static hls::stream<routed_word> squeezed;
    static hls::stream<digest_word> digest;
    static hls::stream<word> as_product;
    static hls::stream<word> sa_product;
#pragma HLS STREAM variable = received depth = 2
#pragma HLS STREAM variable = padded depth = 2
#pragma HLS STREAM variable = payload depth = 2
#pragma HLS STREAM variable = squeezed depth = 2
#pragma HLS STREAM variable = digest depth = 2
#pragma HLS STREAM variable = as_product depth = 2
#pragma HLS STREAM variable = sa_product depth = 2

    // Deep enough to bridge the gaps between DMA bursts and between Keccak blocks. Up to 32 words,
    // depth costs no more LUTs.
    static hls::stream<word> message;
    static hls::stream<word> rows[ROW_STREAMS];
#pragma HLS STREAM variable = message depth = 32
#pragma HLS STREAM variable = rows depth = 32

    // SHAKE128 squeezes faster than the DMA writes. The surplus leaves while A is generated.
    static hls::stream<word> sampled;
    static hls::stream<reply_order> reply_orders;
#pragma HLS STREAM variable = sampled depth = 512
#pragma HLS STREAM variable = reply_orders depth = 8

    // A token for each cycle of work.
    static hls::stream<token> receiving;
    static hls::stream<activity_id> rounds;
    static hls::stream<token> sampling;
    static hls::stream<token> multiplying;
    static hls::stream<token> sending;
#pragma HLS STREAM variable = receiving depth = 2
#pragma HLS STREAM variable = rounds depth = 2
#pragma HLS STREAM variable = sampling depth = 2
#pragma HLS STREAM variable = multiplying depth = 2
#pragma HLS STREAM variable = sending depth = 2

    receive_request(request, received, request_sums);
    control(received, hash_orders, message, payload, matrix_orders, seed, multiplier_orders,
            reply_orders, outcomes, receiving, digest, queued, wiped, sent, closed);
    deal_rows(matrix_orders, seed, requests);
    pad(hash_orders, message, requests[0], padded);
    shake_unit(padded, squeezed, rounds);
    sampler(payload, squeezed, sampled, digest, rows[0], queued, sampling);
    keccak_lanes<KECCAK_LANES - 1>(requests, rows);
    other_lanes<GENERATOR>::wire(requests, rows);
    multiplier(multiplier_orders, rows, as_finished, sa_finished, wiped, multiplying);
    serialise<multiplier_order::AS>(as_finished, as_product);
    serialise<multiplier_order::SA>(sa_finished, sa_product);
    send_reply(reply_orders, sampled, as_product, sa_product, trailer, reply, sending, sent);
    count_cycles(receiving, rounds, sampling, multiplying, sending, outcomes, request_sums, trailer,
                 closed);
}
