#include "channel.h"

#include <algorithm>

namespace frodo_sim {
namespace {

constexpr uint32_t ERRORS = INTERNAL_ERROR | SLAVE_ERROR | DECODE_ERROR;
constexpr uint32_t IRQS = COMPLETION_IRQ | ERROR_IRQ;
constexpr uint32_t AXI_PAGE_BYTES = 4096; // no burst crosses one

} // namespace

Channel::Channel(const fz_sim_memory &memory, const Options &options, Direction direction)
    : memory_(memory),
      stalls_(options.stall_percent, 2 * options.seed + static_cast<uint64_t>(direction)),
      length_mask_((1U << options.length_bits) - 1), slow_halt_(options.slow_halt) {}

uint32_t Channel::read(uint32_t offset) const {
    switch (offset) {
    case DMACR:
        return control_;
    case DMASR:
        return status_;
    case ADDRESS:
        return address_;
    case LENGTH:
        return length_;
    default:
        return 0;
    }
}

void Channel::write(uint32_t offset, uint32_t value) {
    switch (offset) {
    case DMACR:
        write_control(value);
        break;
    case DMASR:
        status_ &= ~(value & IRQS);
        lost_interrupts_ &= status_;
        break;
    case ADDRESS:
        address_ = value;
        break;
    case LENGTH:
        write_length(value);
        break;
    default:
        break;
    }
}

void Channel::write_control(uint32_t value) {
    const uint32_t writable = (status_ & ERRORS) != 0 ? IRQS : IRQS | RUN;
    control_ = CONTROL_AFTER_RESET | (value & writable);
    if ((control_ & RUN) != 0)
        status_ &= ~HALTED;
    else if (!slow_halt_ || !transfer_.active)
        halt();
}

void Channel::write_length(uint32_t value) {
    if (transfer_.active)
        return;
    length_ = value & length_mask_;
    if (length_ == 0 || (status_ & HALTED) != 0)
        return;
    status_ &= ~IDLE;
    transfer_ = Transfer{};
    transfer_.active = true;
    // Without the realignment engine the low address bits select nothing.
    transfer_.address = address_ - address_ % BEAT_BYTES;
    transfer_.length = length_;
    faults.begin_transfer();
    start();
}

void Channel::reset() {
    control_ = CONTROL_AFTER_RESET;
    status_ = HALTED;
    address_ = length_ = lost_interrupts_ = 0;
    transfer_ = Transfer{};
}

bool Channel::interrupt() const {
    return (status_ & control_ & IRQS & ~lost_interrupts_) != 0;
}

void Channel::complete(uint32_t bytes) {
    transfer_.active = false;
    length_ = bytes;
    status_ |= IDLE | COMPLETION_IRQ;
    if (faults.strikes(Fault::LOST_INTERRUPT))
        lost_interrupts_ = COMPLETION_IRQ;
    if ((control_ & RUN) == 0)
        halt();
}

void Channel::fail(uint32_t error) {
    status_ |= error | ERROR_IRQ;
    control_ &= ~RUN;
    halt();
}

void Channel::halt() {
    transfer_.active = false;
    status_ = (status_ | HALTED) & ~IDLE;
}

uint32_t Channel::next_burst_bytes() const {
    const uint32_t address = transfer_.address + transfer_.in_memory;
    return std::min({BURST_BYTES, transfer_.length - transfer_.in_memory,
                     AXI_PAGE_BYTES - address % AXI_PAGE_BYTES});
}

bool Channel::break_down() {
    if (faults.strikes(Fault::INTERNAL_ERROR))
        fail(INTERNAL_ERROR);
    else if (faults.strikes(Fault::SLAVE_ERROR))
        fail(SLAVE_ERROR);
    else if (faults.strikes(Fault::DECODE_ERROR))
        fail(DECODE_ERROR);
    else if (faults.strikes(Fault::STUCK))
        transfer_.stuck = true;
    return !moving();
}

Beat Channel::tampered(Beat beat) {
    beat.data ^= faults.flip(transfer_.on_stream / BEAT_BYTES);
    if (beat.last && faults.strikes(Fault::NO_TLAST))
        beat.last = false;
    return beat;
}

} // namespace frodo_sim
