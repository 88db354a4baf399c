// A design in Verilator, with a context and a state of its own, and its waveform if one is wanted.
#pragma once

#include <mutex>
#include <stdexcept>

#include "simulation.h"
#include "verilated.h"
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif

namespace frodo_sim {

template <typename Top>
class VerilatedTop {
  public:
    explicit VerilatedTop(const Options &options) {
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
        if (trace_.isOpen())
            trace_.dump(context_->time());
        context_->timeInc(FZ_SIM_NS_PER_CYCLE / 2);
#endif
    }

  private:
    static constexpr int ZERO_BITS = 0;
    static constexpr int RANDOM_BITS = 2;

    void open_trace(const std::string &path) {
#if VM_TRACE
        top_->trace(&trace_, INT32_MAX);
        trace_.open(path.c_str());
        if (!trace_.isOpen())
            throw std::invalid_argument("cannot write the waveform to " + path);
#else
        throw std::invalid_argument("cannot trace to " + path +
                                    ": this module was built without tracing");
#endif
    }

    std::unique_ptr<VerilatedContext> context_;
    std::unique_ptr<Top> top_;
#if VM_TRACE
    VerilatedVcdC trace_;
#endif
};

} // namespace frodo_sim
