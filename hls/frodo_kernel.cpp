// The accelerator: free-running processes joined by streams. Each folder holds one part.
//
//   request -> receive_request -> control ----------------------------------> count_cycles
//                                  | | |                                           |
//            hash/     pad <-------+ | +--------+                                  v
//                       v            |          v          sampled             send_reply -> reply
//                  shake_unit -------|-----> sampler ------------------------->    ^
//                                    v          | operands                         | products
//        generate/               deal_rows      +-------------> multiplier --------+
//                                    +-> keccak_lane x N --rows---^    multiply/
//                                    +-> aes_lanes or trivium_lanes
//
// The whole KEM, where a fabric has it, is a second master of the same units, drawn below.
//
// A stream's depth is in its type. Those with 16 words carry a word a cycle, and keep their reader
// busy while a writer that had to wait starts again. Up to 32 words, depth costs no more LUTs.
#include "frodo_kernel.h"

#include "generate/deal_rows.h"
#include "generate/lanes.h"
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

void frodo_kernel(hls::stream<axis_beat> &request, hls::stream<axis_beat> &reply) {
#pragma HLS INTERFACE axis port = request
#pragma HLS INTERFACE axis port = reply
#pragma HLS INTERFACE ap_ctrl_none port = return
#pragma HLS DATAFLOW disable_start_propagation

    // Control's orders: what each unit is to do for a command.
    static fifo<hash_order, 1> hash_orders;
    static fifo<matrix_order, 1> matrix_orders;
    static fifo<multiplier_order, 2> multiplier_orders;
    static fifo<reply_order, 8> reply_orders;

    // A command's input.
    static fifo<request_word, 16> received; // the request's beats
    static fifo<word, 24> message;          // to be hashed
    static fifo<word, 2> seed;              // of A
    static fifo<routed_word, 16> payload;   // all else, which the sampler sends on its way

    // Hashing and sampling.
    static fifo<padded_word, 16> padded;   // a message with SHAKE's suffix
    static fifo<routed_word, 16> squeezed; // SHAKE's output
    static fifo<digest_word, 16> digest;   // a copy of plain output, for control's chain
    static fifo<word, 24> operands;        // a secret, or one lane's rows of a matrix
    // Noise and digests for the reply. SHAKE128 outruns the DMA, and the surplus waits here.
    static fifo<word, 500> sampled;

    // Making and multiplying A.
    static request_stream requests[REQUEST_STREAMS]; // the next row for each lane
    static shared_lane_stream<row_request, 1>
        shake_unit_requests;           // for lane 0, where that is the SHAKE unit
    static aes_stream from_aes[LANES]; // AES's words, on their way to `rows`
    static row_stream rows[LANES];     // each lane's words of A
    static fifo<word, 15> products;    // A S or S'A, for the reply

    // The end of a command, and of a job.
    static fifo<token, 1> noise_queued;               // all of it is in `sampled`
    static fifo<token, 1> output_sent;                // a product or an operation has left
    static fifo<token, 1> roll_call[ROLL_CALL_STOPS]; // see roll_call.h
    static fifo<job_outcome, 1> outcomes;             // what the trailer is to say
    static fifo<word, 1> request_sums;                // the request's share of the check
    static fifo<trailer_word, 1> trailer;             // the check and the trailer
    static fifo<token, 1> trailer_written;            // so the next job may start

    // A token for each cycle of work, which count_cycles takes at once.
    static fifo<token, 2> receiving;
    static fifo<activity_id, 2> rounds;
    static fifo<token, 2> sampling;
    static fifo<token, 2> multiplying;
    static fifo<token, 2> sending;

    // The whole KEM's orders to the shared units, and what they tell it.
    static kem_stream<kem_order, 1> kem_orders; // from control: an operation
    static kem_stream<hash_order, 1> kem_hash_orders;
    static kem_stream<matrix_order, 1> kem_matrix_orders;
    static kem_stream<multiplier_order, 4> kem_multiplier_orders;
    static kem_stream<token, 1> noise_done;         // the SHAKE unit has finished the noise
    static shared_lane_kem_stream<token, 1> a_done; // or, as lane 0, the rows of A

    // Its data.
    static kem_stream<word, 16> kem_input;    // the command's payload
    static kem_stream<word, 16> kem_output;   // the command's output
    static kem_stream<word, 16> kem_message;  // to be hashed
    static kem_stream<word, 16> kem_digest;   // digests, and keygen's S^T
    static kem_stream<word, 2> kem_seed;      // seedA
    static kem_stream<word, 16> errors;       // E, or E' and E''
    static unpacked_stream unpacked[LANES];   // B or B', to be multiplied
    static kem_stream<word, 15> kem_products; // every product, row by row

    receive_request(request, received);
    control(received, hash_orders, message, payload, matrix_orders, seed, multiplier_orders,
            reply_orders, outcomes, request_sums, receiving, digest, noise_queued, output_sent,
            trailer_written, kem_orders, kem_input, roll_call[CALL_CONTROL], roll_call[CALL_PAD]);
#if FZ_KEM
    //  kem_input -> kem_mover <-> the SHAKE unit, deal_rows and send_reply
    //                ^  ^  |  +-> kem_unpack -> multiplier
    //                |  |  |          | C          | products
    //                |  |  |          v            v
    //                |  |  +-> kem_encode -> kem_adder <- errors
    //                |  +------- kem_pack <----+ |
    //                +-------- kem_decode <------+
    static fifo<move_order, 8> moves;
    static fifo<add_order, 8> additions;
    static fifo<packed_word, 16> to_unpack; // b, c1 or c2
    static fifo<word, 16> not_c;            // the complement of C
    static fifo<set_word, 4> to_encode;     // mu
    static fifo<word, 4> encoded;           // Encode(mu)
    static fifo<set_word, 16> to_pack;      // B, B' or C
    static fifo<word, 16> packed;           // b, c1 or c2
    static fifo<set_word, 16> to_decode;    // C - B'S
    static fifo<word, 4> decoded;           // all of mu', before the mover takes any

    kem_sequencer(kem_orders, noise_done, a_done, kem_hash_orders, kem_matrix_orders,
                  kem_multiplier_orders, moves, additions, roll_call[CALL_SEQUENCER],
                  roll_call[CALL_SEQUENCER + 1]);
    kem_mover(moves, kem_input, kem_digest, packed, decoded, kem_message, kem_output, kem_seed,
              to_unpack, to_encode, roll_call[CALL_MOVER], roll_call[CALL_MOVER + 1]);
    kem_unpack(to_unpack, unpacked, not_c, roll_call[CALL_UNPACK], roll_call[CALL_UNPACK + 1]);
    kem_encode(to_encode, encoded, roll_call[CALL_ENCODE], roll_call[CALL_ENCODE + 1]);
    kem_adder(additions, errors, kem_products, encoded, not_c, to_pack, to_decode,
              roll_call[CALL_ADDER], roll_call[CALL_ADDER + 1]);
    kem_pack(to_pack, packed, roll_call[CALL_PACK], roll_call[CALL_PACK + 1]);
    kem_decode(to_decode, decoded, roll_call[CALL_DECODE], roll_call[CALL_DECODE + 1]);
#endif
    deal_rows(matrix_orders, seed, kem_matrix_orders, kem_seed, shake_unit_requests, requests);
    pad(hash_orders, message, kem_hash_orders, kem_message, shake_unit_requests, padded,
        roll_call[CALL_PAD], roll_call[CALL_PAD + 1]);
    shake_unit(padded, squeezed, rounds, roll_call[CALL_SHAKE_UNIT],
               roll_call[CALL_SHAKE_UNIT + 1]);
    sampler(payload, squeezed, sampled, digest, operands, noise_queued, sampling, kem_digest,
            errors, noise_done, roll_call[CALL_SAMPLER], roll_call[CALL_SAMPLER + 1]);
    other_lanes<GENERATOR>::wire(requests[REQUEST_STREAMS - 1], from_aes, rows);
    keccak_lanes<KECCAK_LANES>(requests, from_aes, rows);
    multiplier(multiplier_orders, operands, rows, products, multiplying, kem_multiplier_orders,
               unpacked, kem_products, a_done, roll_call[CALL_MULTIPLIER],
               roll_call[CALL_MULTIPLIER + 1]);
    send_reply(reply_orders, sampled, products, kem_output, trailer, reply, sending, output_sent);
    count_cycles(receiving, rounds, sampling, multiplying, sending, outcomes, request_sums, trailer,
                 trailer_written);
}
