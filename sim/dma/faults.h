// The faults that wait for one channel's transfers.
#pragma once

#include <algorithm>
#include <vector>

#include "options.h"

namespace frodo_sim {

class Faults {
  public:
    void arm(const Fault &fault) { armed_.push_back(fault); }
    void disarm() { armed_.clear(); }
    uint64_t struck() const { return struck_; }

    // Faults that are due together strike successive transfers, in the order of their arming.
    void begin_transfer() {
        current_ = {};
        const auto due =
            std::find_if(armed_.begin(), armed_.end(), [](const Fault &f) { return f.skip == 0; });
        if (due != armed_.end()) {
            current_ = *due;
            armed_.erase(due);
        }
        for (Fault &waiting : armed_)
            waiting.skip -= waiting.skip != 0 ? 1 : 0;
    }

    bool strikes(Fault::Kind kind) {
        if (current_.kind != kind)
            return false;
        current_.kind = Fault::NONE;
        ++struck_;
        return true;
    }

    // What to invert in this word of the transfer.
    uint64_t flip(uint64_t word) {
        return current_.bit / 64 == word && strikes(Fault::FLIP) ? uint64_t{1} << current_.bit % 64
                                                                 : 0;
    }

  private:
    std::vector<Fault> armed_;
    Fault current_;
    uint64_t struck_ = 0;
};

} // namespace frodo_sim
