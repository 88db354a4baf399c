// The DMA of overlay/rtl and the kernel behind it, in Verilator.
#include "Vfrodo_system.h"
#include "logic.h"
#include "verilated_top.h"

namespace frodo_sim {
namespace {

class RtlLogic final : public Logic {
  public:
    explicit RtlLogic(const Options &options) : top_(options) {}

    void clock(Pins &pins) override {
#define FZ_DRIVE(name) top_->name = static_cast<std::decay_t<decltype(top_->name)>>(pins.name);
#define FZ_SAMPLE(name) pins.name = top_->name;
        FZ_PINS_TO_LOGIC(FZ_DRIVE)
        top_->clk = 0;
        top_.settle();
        FZ_PINS_FROM_LOGIC(FZ_SAMPLE)
        pins.IRQF2P = uint64_t{top_->mm2s_interrupt} << FZ_MM2S_LINE |
                      uint64_t{top_->s2mm_interrupt} << FZ_S2MM_LINE;
        top_->clk = 1;
        top_.settle();
    }

  private:
    VerilatedTop<Vfrodo_system> top_;
};

} // namespace

std::unique_ptr<Logic> make_logic(const Options &options) {
    return std::make_unique<RtlLogic>(options);
}

} // namespace frodo_sim
