// A design in Verilator, with a context and a state of its own, and its waveform if one is wanted.
#pragma once

#include <mutex>
#include <stdexcept>

#include "simulation.h"
#include "verilated.h"
#if VM_TRACE_FST
#include "verilated_fst_c.h"
using Waveform = VerilatedFstC;
#elif VM_TRACE
#include "verilated_vcd_c.h"
using Waveform = VerilatedVcdC;
#endif

namespace frodo_sim {

template <typename Top>
class VerilatedTop {
  public:
    explicit VerilatedTop(const Options &options) : options_(options) {
        // Verilator's seed and its notion of the current context are partly process-wide.
        static std::mutex construction;
        const std::lock_guard<std::mutex> guard(construction);
        context_ = std::make_unique<VerilatedContext>();
        context_->threads(1);
        context_->randReset(options.random_state ? RANDOM_BITS : ZERO_BITS);
        context_->randSeed(static_cast<int>(options.seed % INT32_MAX) + 1); // 0 means "any"
        context_->traceEverOn(!options.trace.empty());
        top_ = std::make_unique<Top>(context_.get());
        if (!options.trace.empty())
            open_trace(options.trace);
    }

    Top *operator->() { return top_.get(); }

    // Half a cycle, after a change of the clock.
    void settle() {
        top_->eval();
#if VM_TRACE
        const uint64_t cycle = edges_ / 2;
        if (trace_.isOpen() && cycle >= options_.trace_from && cycle < options_.trace_to)
            trace_.dump(edges_ * 500000 / options_.trace_khz);
        edges_++;
#endif
    }

  private:
    static constexpr int ZERO_BITS = 0;
    static constexpr int RANDOM_BITS = 2;

    void open_trace(const std::string &path) {
#if VM_TRACE
        top_->trace(&trace_, INT32_MAX);
        trace_.set_time_unit("1ns");
        trace_.set_time_resolution("1ns");
        trace_.open(path.c_str());
        if (!trace_.isOpen())
            throw std::invalid_argument("cannot write the waveform to " + path);
#else
        throw std::invalid_argument("cannot trace to " + path +
                                    ": this module was built without tracing");
#endif
    }

    Options options_;
    std::unique_ptr<VerilatedContext> context_;
    std::unique_ptr<Top> top_;
#if VM_TRACE
    Waveform trace_;
    uint64_t edges_ = 0;
#endif
};

} // namespace frodo_sim
