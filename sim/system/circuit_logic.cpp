// The circuit that a bitstream holds. Its ports are listed in the order of logic.h, IRQF2P last.
#include <stdexcept>

#include "circuit.h"
#include "logic.h"

extern "C" const uint32_t frodo_circuit[];

namespace frodo_sim {
namespace {

thread_local uint64_t cycles = 0;

class CircuitLogic final : public Logic {
  public:
    void clock(Pins &pins) override {
        auto port = circuit_.ports.begin();
#define FZ_DRIVE(name) circuit_.set(*port++, pins.name);
#define FZ_SAMPLE(name) pins.name = circuit_.get(*port++);
        FZ_PINS_TO_LOGIC(FZ_DRIVE)
        circuit_.settle();
        FZ_PINS_FROM_LOGIC(FZ_SAMPLE)
        FZ_SAMPLE(IRQF2P)
        circuit_.clock();
        ++cycles;
    }

  private:
    Circuit circuit_{frodo_circuit};
};

} // namespace

std::unique_ptr<Logic> make_logic(const Options &options) {
    if (options.random_state || !options.trace.empty())
        throw std::invalid_argument("a bitstream has its own initial state, and no waveform");
    return std::make_unique<CircuitLogic>();
}

} // namespace frodo_sim

// How many cycles this thread has run the circuit, for a caller whose model is inside the library.
extern "C" FZ_SIM_API uint64_t fz_sim_circuit_cycles() {
    return frodo_sim::cycles;
}
