// Runs a request, one command at a time: checks it, gives the orders and feeds in its input.
// Whatever goes wrong, the command in hand is completed and the request is read to its end, so no
// other process ever sees an error.
#pragma once

#include "job/command.h"

enum class phase : uint8_t {
    RESET,
    HEADER,
    COMMAND,
    MEASURE,
    CHECK,
    JUDGE,
    ORDER,
    FEED,
    AWAIT_OUTPUT,
    DISCARD,
    WIPE,
    AWAIT_WIPE,
    CLOSE,
    AWAIT_TRAILER
};

struct control_state {
    phase now;
    bool in_job;
    bool request_ended;
    bool secret_too_big;
    status_code status;
    row_length dirty_words; // how much of the multiplier's memory has been used
    job_state job;

    void fail(fz_wire_status cause) {
#pragma HLS INLINE
        if (status == FZ_WIRE_OK) {
            status = cause;
        }
    }
};

// How far a command's input has been fed.
struct feed_position {
    uint16_t words_left;
    row_count rows_left;
    ap_uint<4> own_left; // words that come from the chain or the identity, not from the request
    ap_uint<bits_for(FZ_CHAIN_WORDS - 1)> own_index;
    bool own; // whether any of those are left; a comparison would take too long
};

inline bool is_header(word w) {
#pragma HLS INLINE
    return fz_get(w, FZ_HEADER_MAGIC) == FZ_WIRE_MAGIC &&
           fz_get(w, FZ_HEADER_VERSION) == FZ_WIRE_VERSION;
}

inline route route_of(const command &c) {
#pragma HLS INLINE
    const bool operand = c.loads || c.multiplies;
    return {c.sampled, !operand, operand || c.keeps, false, c.set};
}

inline hash_order hash_order_of(const command &c) {
#pragma HLS INLINE
    const fz_activity activity = c.sampled      ? FZ_ACTIVITY_NOISE
                                 : c.matrix_row ? FZ_ACTIVITY_MATRIX
                                                : FZ_ACTIVITY_HASH;
    return {c.chained * 8 + c.size,
            c.has_domain,
            c.domain,
            {c.shake256, c.count, route_of(c), activity}};
}

inline reply_order reply_order_of(const command &c, const extent &e) {
#pragma HLS INLINE
    const int from = c.whole_kem()    ? reply_order::KEM
                     : !c.multiplies  ? reply_order::SAMPLER
                     : c.left_product ? reply_order::SA
                                      : reply_order::AS;
    return {from, e.output_words};
}

inline kem_order kem_order_of(const command &c) {
#pragma HLS INLINE
    const int operation = c.keygen   ? kem_order::KEYGEN
                          : c.encaps ? kem_order::ENCAPS
                                     : kem_order::DECAPS;
    return {operation, c.set, c.source, c.ephemeral};
}

inline bool uses_multiplier(const command &c) {
#pragma HLS INLINE
    return c.multiplies || c.loads || c.keeps;
}

inline multiplier_order multiplier_order_of(const command &c, const extent &e) {
#pragma HLS INLINE
    const int task = !c.multiplies    ? multiplier_order::LOAD
                     : c.left_product ? multiplier_order::SA
                                      : multiplier_order::AS;
    return {
        task, {c.source, c.multiplies ? c.count : uint16_t{FZ_SECRET_ROWS}, e.matrix_words}, false};
}

inline void record(const command &c, const extent &e, control_state &s) {
#pragma HLS INLINE
    s.job.promised += e.output_words;
    if (uses_multiplier(c) || c.whole_kem()) {
        s.job.secret_words = c.loads || c.keeps ? e.matrix_words.to_int() : 0;
        if (e.matrix_words > s.dirty_words) {
            s.dirty_words = e.matrix_words;
        }
    } else if (c.hashes && !c.sampled) {
        s.job.chain_words = 0;
    }
}

static void control(hls::stream<request_word> &request, hls::stream<hash_order> &hash_orders,
                    hls::stream<word> &message, hls::stream<routed_word> &payload,
                    hls::stream<matrix_order> &matrix_orders, hls::stream<word> &seed,
                    hls::stream<multiplier_order> &multiplier_orders,
                    hls::stream<reply_order> &reply_orders, hls::stream<job_outcome> &outcomes,
                    hls::stream<token> &receiving, hls::stream<digest_word> &digest,
                    hls::stream<token> &queued, hls::stream<token> &wiped, hls::stream<token> &sent,
                    hls::stream<token> &closed, kem_stream<kem_order> &kem_orders,
                    kem_stream<word> &kem_input) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
    static control_state s;
#pragma HLS reset variable = s
    static uint16_t tag;
    static command c;
    static extent e;
    static status_code verdict;
    static feed_position feed;
    static word chain[FZ_CHAIN_WORDS];
#pragma HLS ARRAY_PARTITION variable = chain complete

    const phase now = s.now;
    const bool feeds_own = feed.own;
    const bool ended = s.request_ended;
    const bool failed = s.status != FZ_WIRE_OK;
    // Testing for room first keeps the FIFOs' flags out of every other register's enable.
    const bool room = c.hashes        ? !message.full()
                      : c.generates   ? !seed.full()
                      : c.whole_kem() ? !kem_input.full()
                                      : !payload.full();
    const bool feeds = now == phase::FEED && room;
    const bool wants_beat = now == phase::HEADER || now == phase::COMMAND ||
                            now == phase::DISCARD || (feeds && !feeds_own);

    // A cycle late, because the comparisons take most of one.
    if (s.secret_too_big) {
        s.fail(FZ_WIRE_OUT_OF_RANGE);
    }
    bool secret_too_big = false;

    request_word beat = {};
    const bool countable = !receiving.full();
    const bool has_beat = wants_beat && !ended && countable && request.read_nb(beat);
    const word data = has_beat ? beat.data : 0;
    if (has_beat) {
        receiving.write(true);
        s.request_ended = beat.last;
        if (!beat.whole) {
            s.fail(FZ_WIRE_TRUNCATED);
        }
        secret_too_big = now == phase::FEED && c.loads && !is_secret_in_range(beat.data);
    }
    s.secret_too_big = secret_too_big;

    digest_word digested = {};
    const bool has_digest = digest.read_nb(digested);
    const bool chains = has_digest && c.hashes && s.job.chain_words < FZ_CHAIN_WORDS;
    const word chained = chain[feed.own_index];
    const word own = c.identifies ? identity_word(feed.own_index) : chained;
keep_chain:
    for (int i = 0; i < FZ_CHAIN_WORDS; i++) {
        if (now == phase::WIPE) {
            chain[i] = 0;
        } else if (chains && s.job.chain_words == i) {
            chain[i] = digested.data;
        }
    }
    const job_state job = s.job;
    s.job.chain_words += chains ? 1 : 0;

    // One of these at most is due at any time, and only while it is awaited.
    token arrived = false;
    const bool noise_done = queued.read_nb(arrived);
    const bool product_done = sent.read_nb(arrived);
    const bool wipe_done = wiped.read_nb(arrived);
    const bool job_done = closed.read_nb(arrived);

    const bool multiplier_task = now == phase::ORDER && !failed && uses_multiplier(c);
    if (multiplier_task || (now == phase::WIPE && s.dirty_words != 0)) {
        const multiplier_order wipe = {
            multiplier_order::WIPE, {FZ_SOURCE_HOST, 1, s.dirty_words}, false};
        multiplier_orders.write(now == phase::WIPE ? wipe : multiplier_order_of(c, e));
    }

    switch (now) {
    case phase::RESET: // which may have cut a job short
        s.dirty_words = MAX_ROW_WORDS;
        s.now = phase::WIPE;
        break;
    case phase::HEADER:
        if (has_beat) {
            tag = static_cast<uint16_t>(fz_get(data, FZ_HEADER_TAG));
            s.in_job = true;
            s.now = phase::COMMAND;
            if (!is_header(data)) {
                s.fail(FZ_WIRE_BAD_HEADER);
                s.now = phase::DISCARD;
            }
        }
        break;
    case phase::COMMAND:
        c = decode(data);
        if (ended) {
            s.fail(FZ_WIRE_TRUNCATED);
            s.now = phase::WIPE;
        } else if (has_beat) {
            s.now = phase::MEASURE;
        }
        break;
    case phase::MEASURE:
        e = measure(c, job);
        s.now = c.ends ? phase::DISCARD : phase::CHECK;
        if (c.ends != ended) {
            s.fail(c.ends ? FZ_WIRE_OVERLONG : FZ_WIRE_TRUNCATED);
        }
        break;
    case phase::CHECK:
        verdict = check(c, e, job);
        s.now = phase::JUDGE;
        break;
    case phase::JUDGE:
        s.fail(static_cast<fz_wire_status>(verdict.to_uint()));
        feed = {e.input_words, e.input_rows,
                c.identifies ? ap_uint<4>(FZ_IDENTITY_WORDS) : c.chained, 0,
                c.identifies || c.chained != 0};
        s.now = phase::ORDER;
        break;
    case phase::ORDER:
        if (failed) {
            s.now = phase::DISCARD;
            break;
        }
        if (c.hashes) {
            hash_orders.write(hash_order_of(c));
        }
        if (c.generates) {
            matrix_orders.write(multiplier_order_of(c, e).matrix);
        }
        if (c.whole_kem()) {
            kem_orders.write(kem_order_of(c));
        }
        if (!c.loads) {
            reply_orders.write(reply_order_of(c, e));
        }
        record(c, e, s);
        s.now = feed.words_left == 0 ? phase::AWAIT_OUTPUT : phase::FEED;
        break;
    case phase::FEED:
        // Zeros stand in for what a truncated request lacks.
        if (feeds && (feeds_own || has_beat || ended)) {
            const word input = feeds_own ? own : data;
            const bool ends_row = feed.words_left == 1;
            const bool last = ends_row && feed.rows_left == 1;
            if (c.hashes) {
                message.write(input);
            } else if (c.generates) {
                seed.write(input);
            } else if (c.whole_kem()) {
                kem_input.write(input);
            } else {
                payload.write({input, route_of(c), last});
            }
            feed.words_left = ends_row ? e.input_words : feed.words_left - 1;
            feed.rows_left -= ends_row ? 1 : 0;
            feed.own = feeds_own && feed.own_left != 1;
            feed.own_left--;
            feed.own_index++;
            s.now = !last ? phase::FEED : c.loads ? phase::COMMAND : phase::AWAIT_OUTPUT;
        }
        break;
    case phase::AWAIT_OUTPUT:
        s.now = (has_digest && digested.last) || noise_done || product_done ? phase::COMMAND : now;
        break;
    case phase::DISCARD:
        s.now = ended ? phase::WIPE : now;
        break;
    case phase::WIPE:
        s.now = s.dirty_words != 0 ? phase::AWAIT_WIPE : phase::CLOSE;
        break;
    case phase::AWAIT_WIPE:
        s.now = wipe_done ? phase::CLOSE : now;
        break;
    case phase::CLOSE:
        if (s.in_job) {
            const bool checked = c.checks && !failed;
            const bool crowded = job.promised == FZ_MAX_REPLY_WORDS - FZ_TRAILER_WORDS;
            const reply_length closing = FZ_TRAILER_WORDS + (checked && !crowded ? 1 : 0);
            reply_orders.write({reply_order::TRAILER, closing});
            outcomes.write({s.status, tag, job.promised + closing, checked, crowded});
        }
        s = {s.in_job ? phase::AWAIT_TRAILER : phase::HEADER,
             false,
             false,
             false,
             FZ_WIRE_OK,
             0,
             {0, 0, 0}};
        break;
    case phase::AWAIT_TRAILER:
        s.now = job_done ? phase::HEADER : now;
        break;
    }
}
