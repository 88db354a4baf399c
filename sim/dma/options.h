// The model's options and faults, read from the text that docs/architecture.md describes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "frodo_sim.h"

namespace frodo_sim {

enum class Direction { MM2S, S2MM };

struct Fault {
    enum Kind {
        NONE,
        INTERNAL_ERROR,
        SLAVE_ERROR,
        DECODE_ERROR,
        LOST_INTERRUPT,
        NO_TLAST,
        STUCK,
        FLIP
    };

    Kind kind = NONE;
    Direction direction = Direction::MM2S;
    uint64_t bit = 0;
    uint64_t skip = 0;
};

struct Options {
    unsigned stall_percent = 0;
    uint64_t seed = 0;
    unsigned length_bits = 26;
    bool random_state = false;
    // Idle cycles after each burst, for a memory that cannot keep up. AMD's core needs none.
    unsigned read_gap = 0;
    unsigned write_gap = 0;
    std::string trace;
    uint64_t trace_from = 0;
    uint64_t trace_to = UINT64_MAX;
    uint64_t trace_khz = 1000000 / FZ_SIM_NS_PER_CYCLE;
    std::vector<Fault> faults;
};

// Both throw std::invalid_argument, with a message for the user.
Fault parse_fault(std::string_view text);
Options parse_options(std::string_view text);

} // namespace frodo_sim
