// The phases of a job, and which follows which.
#pragma once

#include "job/command.h"

enum class phase : uint8_t {
    RESET,
    HEADER,
    // A command passes through these, a cycle each until FEED.
    COMMAND,
    DECODE,
    MEASURE,
    COMPARE,
    CHECK,
    JUDGE,
    ORDER,
    FEED,
    FED,
    AWAIT_OUTPUT,
    // The end of a job.
    DISCARD,
    WIPE,
    AWAIT_ROLL_CALL,
    CLOSE,
    AWAIT_TRAILER
};

// What control knows in this cycle.
struct events {
    bool must_sweep; // the memories, after a reset
    bool has_beat;
    bool request_had_ended;
    bool in_job;
    bool has_failed;
    bool fed_last;
    bool output_done;
    bool roll_call_done;
    bool trailer_done;
};

inline phase next_phase(phase now, const events &heard, const command &c) {
#pragma HLS INLINE
    switch (now) {
    case phase::RESET:
        return heard.must_sweep ? phase::WIPE : phase::HEADER;
    case phase::HEADER:
        return heard.has_beat ? phase::COMMAND : now;
    case phase::COMMAND:
        return heard.request_had_ended ? phase::WIPE : heard.has_beat ? phase::DECODE : now;
    case phase::DECODE:
        return phase::MEASURE;
    case phase::MEASURE:
        return c.ends ? phase::DISCARD : phase::COMPARE;
    case phase::COMPARE:
        return phase::CHECK;
    case phase::CHECK:
        return phase::JUDGE;
    case phase::JUDGE:
        return phase::ORDER;
    case phase::ORDER:
        return heard.has_failed ? phase::DISCARD : heard.fed_last ? phase::FED : phase::FEED;
    case phase::FEED:
        return !heard.fed_last ? now : c.loads ? phase::COMMAND : phase::FED;
    case phase::FED:
        return phase::AWAIT_OUTPUT;
    case phase::AWAIT_OUTPUT:
        return heard.output_done ? phase::COMMAND : now;
    case phase::DISCARD:
        return heard.request_had_ended ? phase::WIPE : now;
    case phase::WIPE:
        return phase::AWAIT_ROLL_CALL;
    case phase::AWAIT_ROLL_CALL:
        return heard.roll_call_done ? phase::CLOSE : now;
    case phase::CLOSE:
        return heard.in_job ? phase::AWAIT_TRAILER : phase::HEADER;
    default:
        return heard.trailer_done ? phase::HEADER : now;
    }
}
