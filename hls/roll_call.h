// Before a job's trailer, a token goes from process to process and back to control. Each hands it
// on only once it is at rest, and never if it has seen a fault.
//
// A flipped bit that adds, loses or misroutes a word leaves some process busy or some stream with a
// word in it. Such a job gets no trailer, and the host's deadline ends it.
#pragma once

#include "messages.h"

// The streams between the stops, each named after its reader. The multiplier is last because its
// wipe takes longest.
enum roll_call_stop {
    CALL_PAD,
    CALL_SHAKE_UNIT,
    CALL_SAMPLER,
    CALL_SEQUENCER,
    CALL_ENCODE,
    CALL_UNPACK,
    CALL_ADDER,
    CALL_PACK,
    CALL_DECODE,
    CALL_MOVER,
    CALL_MULTIPLIER = WHOLE_KEM ? CALL_MOVER + 1 : CALL_SAMPLER + 1,
    CALL_CONTROL,
    ROLL_CALL_STOPS
};

inline void answer_roll_call(hls::stream<token> &called, hls::stream<token> &next, bool at_rest,
                             bool faulty = false) {
#pragma HLS INLINE
    if (at_rest && arrives(called) && !faulty) {
        notify(next);
    }
}
