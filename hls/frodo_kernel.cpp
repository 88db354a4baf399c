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
// The whole KEM, where a fabric has it, is a second master of the same units, drawn below.
// Back to control lead a SHAKE's first words, and a token when a command, wipe or job is done.
#include "frodo_kernel.h"

#include "generate/aes_lanes.h"
#include "generate/deal_rows.h"
#include "generate/keccak_lane.h"
#include "generate/trivium_lanes.h"
#include "hash/pad.h"
#include "hash/sampler.h"
#include "hash/shake_unit.h"
#include "job/control.h"
#include "job/count_cycles.h"
#include "job/receive_request.h"
#include "job/send_reply.h"
#include "kem/adder.h"
#include "kem/decode.h"
#include "kem/encode.h"
#include "kem/mover.h"
#include "kem/pack.h"
#include "kem/sequencer.h"
#include "kem/unpack.h"
#include "multiply/multiplier.h"
#include "multiply/serialise.h"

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
    static hls::stream<word> as_product;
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
#pragma HLS STREAM variable = as_product depth = 1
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
    static hls::stream<word> sa_product;
#pragma HLS STREAM variable = received depth = 2
#pragma HLS STREAM variable = padded depth = 2
#pragma HLS STREAM variable = payload depth = 2
#pragma HLS STREAM variable = squeezed depth = 2
#pragma HLS STREAM variable = digest depth = 2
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

    // Between the whole KEM and the rest.
    static no_stream<word> nowhere;
    static kem_stream<kem_order> kem_orders;
    static kem_stream<hash_order> kem_hash_orders;
    static kem_stream<matrix_order> kem_matrix_orders;
    static kem_stream<multiplier_order> kem_multiplier_orders;
    static kem_stream<word> kem_seed;
    static kem_stream<token> noise_done;
    static kem_stream<token> a_done;
    static kem_stream<word> kem_as_product;
    static kem_stream<word> kem_input;
    static kem_stream<word> kem_message;
    static kem_stream<word> kem_digest;
    static kem_stream<word> errors;
    static kem_stream<word> unpacked;
    static kem_stream<word> kem_sa_product;
    static kem_stream<word> kem_output;
#if FZ_KEM
#pragma HLS STREAM variable = kem_orders depth = 1
#pragma HLS STREAM variable = kem_hash_orders depth = 1
#pragma HLS STREAM variable = kem_matrix_orders depth = 1
#pragma HLS STREAM variable = kem_multiplier_orders depth = 1
#pragma HLS STREAM variable = kem_seed depth = 1
#pragma HLS STREAM variable = noise_done depth = 1
#pragma HLS STREAM variable = a_done depth = 1
#pragma HLS STREAM variable = kem_as_product depth = 1
#pragma HLS STREAM variable = kem_input depth = 2
#pragma HLS STREAM variable = kem_message depth = 2
#pragma HLS STREAM variable = kem_digest depth = 1
#pragma HLS STREAM variable = errors depth = 2
#pragma HLS STREAM variable = unpacked depth = 2
#pragma HLS STREAM variable = kem_sa_product depth = 2
#pragma HLS STREAM variable = kem_output depth = 2

    // Within it.
    static hls::stream<move_order> moves;
    static hls::stream<add_order> additions;
    static hls::stream<set_word> to_pack;
    static hls::stream<word> packed;
    static hls::stream<packed_word> to_unpack;
    static hls::stream<word> not_c;
    static hls::stream<set_word> to_encode;
    static hls::stream<word> encoded;
    static hls::stream<set_word> to_decode;
    static hls::stream<word> decoded;
#pragma HLS STREAM variable = moves depth = 2
#pragma HLS STREAM variable = additions depth = 4
#pragma HLS STREAM variable = to_pack depth = 2
#pragma HLS STREAM variable = packed depth = 2
#pragma HLS STREAM variable = to_unpack depth = 2
#pragma HLS STREAM variable = not_c depth = 1
#pragma HLS STREAM variable = to_encode depth = 1
#pragma HLS STREAM variable = encoded depth = 1
#pragma HLS STREAM variable = to_decode depth = 1
    // All of mu is decoded before the mover is free to take any.
#pragma HLS STREAM variable = decoded depth = 4
#endif

    receive_request(request, received, request_sums);
    control(received, hash_orders, message, payload, matrix_orders, seed, multiplier_orders,
            reply_orders, outcomes, receiving, digest, queued, wiped, sent, closed, kem_orders,
            kem_input);
#if FZ_KEM
    //  kem_input -> kem_mover <-> the SHAKE unit, deal_rows and send_reply
    //                ^  ^  |  +-> kem_unpack -> multiplier
    //                |  |  |          | C          | products
    //                |  |  |          v            v
    //                |  |  +-> kem_encode -> kem_adder <- errors
    //                |  +------- kem_pack <----+ |
    //                +-------- kem_decode <------+
    kem_sequencer(kem_orders, noise_done, a_done, kem_hash_orders, kem_matrix_orders,
                  kem_multiplier_orders, moves, additions);
    kem_mover(moves, kem_input, kem_digest, packed, decoded, kem_message, kem_output, kem_seed,
              to_unpack, to_encode);
    kem_unpack(to_unpack, unpacked, not_c);
    kem_encode(to_encode, encoded);
    kem_adder(additions, errors, kem_as_product, kem_sa_product, encoded, not_c, to_pack,
              to_decode);
    kem_pack(to_pack, packed);
    kem_decode(to_decode, decoded);
#endif
    deal_rows(matrix_orders, seed, kem_matrix_orders, kem_seed, requests);
    pad(hash_orders, message, kem_hash_orders, kem_message, requests[0], padded);
    shake_unit(padded, squeezed, rounds);
    sampler(payload, squeezed, sampled, digest, rows[0], queued, sampling, kem_digest, errors,
            noise_done);
    keccak_lanes<KECCAK_LANES - 1>(requests, rows);
    other_lanes<GENERATOR>::wire(requests, rows);
    multiplier(multiplier_orders, rows, as_finished, sa_finished, wiped, multiplying,
               kem_multiplier_orders, unpacked, kem_sa_product, a_done);
    serialise<multiplier_order::AS>(as_finished, as_product, kem_as_product);
    serialise<multiplier_order::SA>(sa_finished, sa_product, nowhere);
    send_reply(reply_orders, sampled, as_product, sa_product, kem_output, trailer, reply, sending,
               sent);
    count_cycles(receiving, rounds, sampling, multiplying, sending, outcomes, request_sums, trailer,
                 closed);
}
