#include "s2mm.h"

#include <algorithm>

namespace frodo_sim {
namespace {

// Counted in AMD's core: see docs/verification.md.
constexpr size_t FIFO_BEATS = 138;
constexpr size_t UNARMED_BEATS = 4;
constexpr unsigned COMPLETION_CYCLES = 17 + MEMORY_CYCLES;

} // namespace

void S2mm::reset() {
    Channel::reset();
    fifo_.clear();
}

void S2mm::start() {
    delay_ = 0;
    ended_ = false;
}

bool S2mm::has_room() const {
    return fifo_.size() < (transfer_.active ? FIFO_BEATS : UNARMED_BEATS);
}

void S2mm::drive(Stream &reply) {
    reply.ready = !stalls_.next() && has_room();
}

void S2mm::clock(const Stream &reply) {
    if (busy()) {
        if (delay_ != 0)
            --delay_;
        else if (ended_)
            report();
        else
            store_beat();
    }
    if (reply.moves())
        fifo_.push_back(reply.beat);
}

void S2mm::report() {
    if (transfer_.bus_errors == 0)
        length_ = transfer_.in_memory;
    finish();
}

// Bytes without TKEEP are no part of the packet. The real core has no TSTRB pin.
void S2mm::store_beat() {
    const Beat beat = tampered(fifo_.front());
    fifo_.pop_front();
    for (uint32_t i = 0; i < BEAT_BYTES && moving(); i++) {
        if ((beat.keep >> i & 1) == 0)
            continue;
        if (transfer_.on_stream == transfer_.length)
            return fail(INTERNAL_ERROR);
        burst_[transfer_.on_stream++ - transfer_.in_memory] =
            static_cast<uint8_t>(beat.data >> 8 * i);
        if (transfer_.on_stream - transfer_.in_memory == next_burst_bytes())
            write_burst();
    }
    if (beat.last && moving()) {
        if (transfer_.on_stream != transfer_.in_memory)
            write_burst();
        ended_ = true;
        // AMD's core holds a burst back until it has all of it, so one more has still to leave.
        const uint32_t held = std::min(transfer_.on_stream, BURST_BYTES);
        delay_ = COMPLETION_CYCLES + (held + BEAT_BYTES - 1) / BEAT_BYTES;
    }
}

void S2mm::write_burst() {
    if (break_down())
        return;
    if (!refused() && memory_.write(memory_.context, transfer_.address + transfer_.in_memory,
                                    burst_.data(), transfer_.on_stream - transfer_.in_memory) != 0)
        transfer_.bus_errors |= DECODE_ERROR;
    transfer_.in_memory = transfer_.on_stream;
    delay_ = gap_;
}

} // namespace frodo_sim
