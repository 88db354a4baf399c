// What a job has done so far, and what was first wrong with its request.
#pragma once

#include "job/phases.h"

// All of this is zero between jobs.
struct job_progress {
    bool started;
    bool request_ended;
    status_code status;
    row_length dirty_words; // how much of the multiplier's memory has been used
    job_state built;

    bool failed() const { return status != FZ_WIRE_OK; }

    void fail(fz_wire_status cause) {
#pragma HLS INLINE
        if (!failed()) {
            status = cause;
        }
    }

    // AMD's integers stay unset in `= {}`.
    void clear() {
#pragma HLS INLINE
        started = request_ended = false;
        status = FZ_WIRE_OK;
        dirty_words = 0;
        built = {0, 0, 0};
    }

    void record(const command &c, const extent &e) {
#pragma HLS INLINE
        built.promised += e.output_words;
        if (c.whole_kem()) {
            // It wipes its own columns, while its last hash runs.
            built.secret_words = 0;
            dirty_words = dirty_words > e.matrix_words ? dirty_words.to_int() : 0;
        } else if (c.uses_multiplier()) {
            built.secret_words = c.loads || c.keeps ? e.matrix_words.to_int() : 0;
            if (e.matrix_words > dirty_words) {
                dirty_words = e.matrix_words;
            }
        } else if (c.chains()) {
            built.chain_words = 0;
        }
    }
};

inline void note_errors(phase now, bool has_beat, const request_word &beat, const command &c,
                        status_code verdict, job_progress &job) {
#pragma HLS INLINE
    const bool ended = job.request_ended;
    const bool suits_secret = c.packed ? beat.suits_packed_secret : beat.suits_secret;
    if ((has_beat && !beat.whole) || (now == phase::COMMAND && ended)) {
        job.fail(FZ_WIRE_TRUNCATED);
    } else if (now == phase::HEADER && has_beat && !beat.is_header) {
        job.fail(FZ_WIRE_BAD_HEADER);
    } else if (now == phase::FEED && has_beat && c.loads && !suits_secret) {
        job.fail(FZ_WIRE_OUT_OF_RANGE);
    } else if (now == phase::MEASURE && c.ends != ended) {
        job.fail(c.ends ? FZ_WIRE_OVERLONG : FZ_WIRE_TRUNCATED);
    } else if (now == phase::JUDGE) {
        job.fail(static_cast<fz_wire_status>(verdict.to_uint()));
    }
}

inline job_outcome outcome_of(const job_progress &job, uint16_t tag, bool wants_check) {
#pragma HLS INLINE
    job_outcome outcome = {};
    outcome.status = job.status;
    outcome.tag = tag;
    outcome.checked = wants_check && !job.failed();
    outcome.crowded = job.built.promised == FZ_MAX_REPLY_WORDS - FZ_TRAILER_WORDS;
    outcome.words = job.built.promised + outcome.closing_words();
    return outcome;
}
