// Counts a job's cycles and writes its trailer. It never blocks, so it misses no cycle. The other
// processes report each cycle of work with a token.
#pragma once

#include "messages.h"

struct cycle_counts {
    uint32_t of[FZ_ACTIVITIES];
    uint32_t total;
};

inline word trailer_at(ap_uint<2> index, const job_outcome &outcome, const cycle_counts &cycles) {
#pragma HLS INLINE
    static_assert(FZ_ACTIVITIES == 2 * FZ_TRAILER_WORDS - 3, "the counts must fill the trailer");
    const word opening = fz_put(FZ_TRAILER_STATUS, outcome.status.to_uint()) |
                         fz_put(FZ_TRAILER_VERSION, FZ_WIRE_VERSION) |
                         fz_put(FZ_TRAILER_TAG, outcome.tag);
    const word closing = fz_put(FZ_TRAILER_CYCLES, cycles.total) |
                         fz_put(FZ_TRAILER_LENGTH, outcome.words.to_uint()) |
                         fz_put(FZ_TRAILER_MAGIC, FZ_WIRE_MAGIC);
    return index == 0   ? opening | word{cycles.of[0]} << 32
           : index == 1 ? cycles.of[1] | word{cycles.of[2]} << 32
           : index == 2 ? cycles.of[3] | word{cycles.of[4]} << 32
                        : closing;
}

static void count_cycles(hls::stream<token> &receiving, hls::stream<activity_id> &rounds,
                         hls::stream<token> &sampling, hls::stream<token> &multiplying,
                         hls::stream<token> &sending, hls::stream<job_outcome> &outcomes,
                         hls::stream<word> &request_sums, hls::stream<trailer_word> &trailer,
                         hls::stream<token> &closed) {
#pragma HLS INLINE off
#pragma HLS PIPELINE II = 1 style = flp
    static bool running = false;
    static bool closing = false;
#pragma HLS reset variable = running
#pragma HLS reset variable = closing
    static job_outcome outcome;
    static ap_uint<2> index;
    static cycle_counts cycles;
#pragma HLS ARRAY_PARTITION variable = cycles.of complete

    activity_id hashed = 0;
    const bool receives = arrives(receiving);
    const bool hashes = rounds.read_nb(hashed);
    const bool samples = arrives(sampling);
    const bool multiplies = arrives(multiplying);
    const bool sends = arrives(sending);
    const activity_id activity = multiplies ? activity_id(FZ_ACTIVITY_MATRIX)
                                 : hashes   ? hashed
                                 : samples  ? activity_id(FZ_ACTIVITY_NOISE)
                                 : sends    ? activity_id(FZ_ACTIVITY_SEND)
                                 : receives ? activity_id(FZ_ACTIVITY_RECEIVE)
                                            : activity_id(FZ_ACTIVITIES);

    const bool counts = running;
    const bool last = index == FZ_TRAILER_WORDS - 1;
    const bool is_check = outcome.checked && (!outcome.crowded || index == FZ_CROWDED_CHECK_WORD);
    const word counted = trailer_at(index, outcome, cycles);
    if (!closing) {
        running = running || receives;
        closing = outcomes.read_nb(outcome);
        index = 0;
    } else if (!trailer.full() && (!is_check || !request_sums.empty())) {
        trailer.write({is_check ? request_sums.read() : counted, is_check});
        index += is_check && !outcome.crowded ? 0 : 1;
        outcome.checked = outcome.checked && !is_check;
        running = closing = !last;
        if (last) {
            notify(closed);
        }
    }

    // Between jobs the counts stand as they will after a job's first cycle, which is a receive.
    cycles.total = counts ? cycles.total + 1 : 1;
count_activities:
    for (int i = 0; i < FZ_ACTIVITIES; i++) {
        if (!counts) {
            cycles.of[i] = i == FZ_ACTIVITY_RECEIVE ? 1 : 0;
        } else if (activity == i) {
            cycles.of[i]++;
        }
    }
}
