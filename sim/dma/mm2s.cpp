#include "mm2s.h"

#include <algorithm>

namespace frodo_sim {
namespace {

// Counted in AMD's core: see docs/verification.md.
constexpr unsigned START_CYCLES = 10 + MEMORY_CYCLES;

} // namespace

void Mm2s::start() {
    delay_ = START_CYCLES;
    offering_ = false;
}

void Mm2s::drive(Stream &request) {
    if (busy()) {
        if (delay_ != 0)
            --delay_;
        else if (!stalls_.next())
            offer_beat();
    }
    request.valid = offering();
    request.beat = beat_;
    if (!request.valid)
        request.beat.data ^= stalls_.junk();
}

void Mm2s::clock(const Stream &request) {
    if (!request.moves())
        return;
    offering_ = false;
    transfer_.on_stream += BEAT_BYTES;
    if (transfer_.on_stream >= transfer_.length)
        finish();
    else if (transfer_.on_stream == transfer_.in_memory)
        delay_ = gap_;
}

void Mm2s::offer_beat() {
    const uint32_t remaining = transfer_.length - transfer_.on_stream;
    const bool last = remaining <= BEAT_BYTES;
    if ((last || remaining <= transfer_.length / 2) && break_down())
        return;
    if (transfer_.on_stream == transfer_.in_memory)
        read_burst();

    Beat beat;
    const uint32_t bytes = std::min(remaining, BEAT_BYTES);
    for (uint32_t i = 0; i < bytes; i++)
        beat.data |= uint64_t{burst_[transfer_.on_stream - burst_start_ + i]} << 8 * i;
    beat.keep = beat.strb = static_cast<uint8_t>(ALL_BYTES >> (BEAT_BYTES - bytes));
    beat.last = last;
    beat_ = tampered(beat);
    offering_ = true;
}

void Mm2s::read_burst() {
    const uint32_t bytes = next_burst_bytes();
    burst_start_ = transfer_.in_memory;
    burst_.fill(0);
    if (!refused() &&
        memory_.read(memory_.context, transfer_.address + burst_start_, burst_.data(), bytes) != 0)
        transfer_.bus_errors |= DECODE_ERROR;
    transfer_.in_memory += bytes;
}

} // namespace frodo_sim
