// Turns random words into noise, four entries a cycle, and sends every word on its way.
#pragma once

#include "roll_call.h"

inline entry sample_entry(entry random, set_id set) {
#pragma HLS INLINE
    const ap_uint<15> uniform = random >> 1;
    ap_uint<4> magnitude = 0;
count_steps_below:
    for (int i = 0; i < FZ_NOISE_STEPS; i++) {
        const ap_uint<15> step = set == FZ_SET_640   ? FZ_SET_NOISE[FZ_SET_640][i]
                                 : set == FZ_SET_976 ? FZ_SET_NOISE[FZ_SET_976][i]
                                                     : FZ_SET_NOISE[FZ_SET_1344][i];
        // The steps rise, so the last one below is their count.
        magnitude = step < uniform ? ap_uint<4>(i + 1) : magnitude;
    }
    const ap_int<5> noise = (random & 1) != 0 ? -magnitude.to_int() : magnitude.to_int();
    return static_cast<entry>(noise.to_int());
}

inline word sample_word(word random, set_id set) {
#pragma HLS INLINE
    word noise = 0;
sample_entries:
    for (int i = 0; i < WORD_ENTRIES; i++) {
        noise |= as_entry(sample_entry(entry_of(random, i), set), i);
    }
    return noise;
}

static void sampler(hls::stream<routed_word> &payload, hls::stream<routed_word> &squeezed,
                    hls::stream<word> &replies, hls::stream<digest_word> &digest,
                    hls::stream<word> &operands, hls::stream<token> &queued,
                    hls::stream<token> &sampling, kem_stream<word> &kem_digest,
                    kem_stream<word> &kem_errors, kem_stream<token> &kem_noise_done,
                    hls::stream<token> &called, hls::stream<token> &next_called) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS LATENCY min = 4 max = 4
    static ap_uint<bits_for(FZ_SECRET_ROWS * MAX_ROW_WORDS)> kept = 0;
#pragma HLS reset variable = kept

    answer_roll_call(called, next_called, payload.empty() && squeezed.empty());

    // The payload goes first: a secret from the host must reach the multiplier before any row.
    routed_word in = {};
    if (!payload.read_nb(in) && !squeezed.read_nb(in)) {
        return;
    }
    const route path = in.path;
    const bool past_secret = path.sampled && kept == row_words(path.set) * FZ_SECRET_ROWS;
    if (in.last) {
        kept = 0;
    } else if (path.sampled && !past_secret) {
        kept++;
    }

    const word data = path.sampled ? sample_word(in.data, path.set) : in.data;
    if (path.to_multiplier && !past_secret) {
        operands.write(data);
    }
    if (path.sampled) {
        notify(sampling);
    }
    if (WHOLE_KEM && path.for_kem) {
        if (past_secret) {
            kem_errors.write(data);
        } else if (path.to_reply) {
            kem_digest.write(data);
        }
        if (path.sampled && in.last) {
            notify(kem_noise_done);
        }
    } else if (path.to_reply) {
        replies.write(data);
        if (!path.sampled) {
            digest.write({data, in.last});
        } else if (in.last) {
            notify(queued);
        }
    }
}
