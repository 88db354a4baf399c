// Runs a request, one command at a time: checks it, gives the orders and feeds in its input.
// Whatever is wrong with it, the command in hand is completed and the request is read to its end,
// so no other process ever sees an error.
#pragma once

#include "job/feed.h"
#include "job/orders.h"
#include "job/progress.h"
#include "roll_call.h"

// Takes what says that a command's output is complete, and keeps a plain SHAKE's first words.
inline bool await_output(const command &c, hls::stream<digest_word> &digest,
                         hls::stream<token> &noise_queued, hls::stream<token> &output_sent,
                         job_state &built, chain &chained) {
#pragma HLS INLINE
    digest_word digested = {};
    const bool has_digest = digest.read_nb(digested);
    if (has_digest && c.hashes && built.chain_words < FZ_CHAIN_WORDS) {
        chained.keep(built.chain_words.to_int(), digested.data);
        built.chain_words++;
    }
    const bool noise_done = arrives(noise_queued);
    return arrives(output_sent) || noise_done || (has_digest && digested.last);
}

inline void start_command(const command &c, const extent &e, hls::stream<hash_order> &hash_orders,
                          hls::stream<matrix_order> &matrix_orders,
                          hls::stream<multiplier_order> &multiplier_orders,
                          hls::stream<reply_order> &reply_orders,
                          kem_stream<kem_order> &kem_orders) {
#pragma HLS INLINE
    if (c.hashes) {
        hash_orders.write(hash_order_of(c));
    }
    if (c.generates) {
        matrix_orders.write(multiplier_order_of(c, e).matrix);
    }
    if (c.uses_multiplier()) {
        multiplier_orders.write(multiplier_order_of(c, e));
    }
    if (c.whole_kem()) {
        kem_orders.write(kem_order_of(c));
    }
    if (!c.loads) {
        reply_orders.write(reply_order_of(c, e));
    }
}

inline void feed_word(const command &c, word input, bool last, hls::stream<word> &message,
                      hls::stream<word> &seed, kem_stream<word> &kem_input,
                      hls::stream<routed_word> &payload) {
#pragma HLS INLINE
    if (c.hashes) {
        message.write(input);
    } else if (c.generates) {
        seed.write(input);
    } else if (c.whole_kem()) {
        kem_input.write(input);
    } else {
        payload.write({input, route_of(c), last});
    }
}

inline void close_job(const job_outcome &outcome, word request_sum,
                      hls::stream<reply_order> &reply_orders, hls::stream<job_outcome> &outcomes,
                      hls::stream<word> &request_sums) {
#pragma HLS INLINE
    reply_order order = {};
    order.from = reply_order::TRAILER;
    order.words = outcome.closing_words();
    reply_orders.write(order);
    outcomes.write_nb(outcome);
    if (outcome.checked) {
        request_sums.write_nb(request_sum);
    }
}

static void control(hls::stream<request_word> &request, hls::stream<hash_order> &hash_orders,
                    hls::stream<word> &message, hls::stream<routed_word> &payload,
                    hls::stream<matrix_order> &matrix_orders, hls::stream<word> &seed,
                    hls::stream<multiplier_order> &multiplier_orders,
                    hls::stream<reply_order> &reply_orders, hls::stream<job_outcome> &outcomes,
                    hls::stream<word> &request_sums, hls::stream<token> &receiving,
                    hls::stream<digest_word> &digest, hls::stream<token> &noise_queued,
                    hls::stream<token> &output_sent, hls::stream<token> &trailer_written,
                    kem_stream<kem_order> &kem_orders, kem_stream<word> &kem_input,
                    hls::stream<token> &called, hls::stream<token> &first_called) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS LATENCY min = 2 max = 2
    static phase state = phase::RESET;
    static job_progress job;
    static word request_sum = 0;
    static bool faulty = false;
#pragma HLS reset variable = state
#pragma HLS reset variable = job
#pragma HLS reset variable = request_sum
#pragma HLS reset variable = faulty
    // This outlasts a reset, which may have cut a job short.
    static bool memories_are_clean = false;
    static uint16_t tag;
    static command decoded;
    static ap_uint<2> parities;
    static extent measured;
    static status_code verdict;
    static feed_position feed;
    static chain chained;
#pragma HLS ARRAY_PARTITION variable = chained.words complete
#pragma HLS ARRAY_PARTITION variable = chained.written complete

    const phase now = state;
    const job_progress before = job;
    const command c = decoded;
    const extent e = measured;

    const bool wants_beat = now == phase::HEADER || now == phase::COMMAND ||
                            now == phase::DISCARD || (now == phase::FEED && !feed.is_own);
    request_word beat = {};
    events heard = {};
    heard.must_sweep = !memories_are_clean;
    heard.has_beat = wants_beat && !before.request_ended && request.read_nb(beat);
    heard.request_had_ended = before.request_ended;
    heard.in_job = before.started;
    heard.has_failed = before.failed();
    note_errors(now, heard.has_beat, beat, c, verdict, job);
    if (heard.has_beat) {
        notify(receiving);
        job.started = true;
        job.request_ended = beat.last;
        request_sum = fz_check_step(request_sum, beat.data);
    }

    switch (now) {
    case phase::RESET:
        if (heard.must_sweep) {
            kem_orders.write(erase_order());
            job.dirty_words = MAX_ROW_WORDS;
        }
        break;
    case phase::HEADER:
        tag = static_cast<uint16_t>(fz_get(beat.data, FZ_HEADER_TAG));
        break;
    case phase::COMMAND:
        decoded = fields_of(beat.data);
        parities = parities_of(decoded);
        break;
    case phase::DECODE:
        decoded = decode(c);
        break;
    case phase::MEASURE:
        measured = measure(c, before.built);
        memories_are_clean = false;
        break;
    case phase::COMPARE:
        measured.in_range = e.in_range && e.output_words <= e.room;
        break;
    case phase::CHECK:
        verdict = check(c, e, before.built);
        break;
    case phase::JUDGE:
        feed.start(c, e);
        break;
    case phase::ORDER:
        faulty = faulty || parities != parities_of(c);
        if (!heard.has_failed) {
            start_command(c, e, hash_orders, matrix_orders, multiplier_orders, reply_orders,
                          kem_orders);
            job.record(c, e);
        }
        heard.fed_last = e.input_words == 0;
        break;
    case phase::FEED:
        // Zeros stand in for what a truncated request lacks.
        if (feed.is_own || heard.has_beat || before.request_ended) {
            const chain_index at = feed.own_index;
            const word own = c.identifies ? identity_word(at) : chained.words[at];
            faulty = faulty || (feed.is_own && !c.identifies && !chained.written[at]);
            heard.fed_last = feed.is_last();
            feed_word(c, feed.is_own ? own : beat.data, heard.fed_last, message, seed, kem_input,
                      payload);
            feed.advance(e);
        }
        break;
    case phase::FED:
        if (c.left_product) {
            multiplier_orders.write(secret_order(multiplier_order::EMIT, e.matrix_words));
        }
        if (c.chains()) {
            chained.forget();
        }
        break;
    case phase::AWAIT_OUTPUT:
        heard.output_done = await_output(c, digest, noise_queued, output_sent, job.built, chained);
        break;
    case phase::DISCARD:
        break;
    case phase::WIPE:
        if (before.dirty_words != 0) {
            multiplier_orders.write(secret_order(multiplier_order::WIPE, before.dirty_words));
        }
        if (!faulty) {
            notify(first_called);
        }
        chained.forget();
        break;
    case phase::AWAIT_ROLL_CALL:
        heard.roll_call_done = arrives(called);
        break;
    case phase::CLOSE:
        if (before.started) {
            close_job(outcome_of(before, tag, c.checks), request_sum, reply_orders, outcomes,
                      request_sums);
        }
        job.clear();
        request_sum = 0;
        memories_are_clean = true;
        break;
    case phase::AWAIT_TRAILER:
        heard.trailer_done = arrives(trailer_written);
        break;
    }
    state = next_phase(now, heard, c);
}
