// The kernel and its job gate as Verilog, in Verilator.
#include "Vfrodo_accelerator.h"
#include "kernel.h"
#include "verilated_top.h"
#include "watch.h"

namespace frodo_sim {
namespace {

constexpr unsigned RESET_CYCLES = 16;
// After each so many cycles without a beat, the kernel's own streams are watched until one moves.
constexpr uint64_t LOOK_EVERY = 4096;
// Several times the longest wipe, which is the only work that moves no stream.
constexpr uint64_t STUCK_CYCLES = 1 << 16;

class RtlKernel final : public Kernel {
  public:
    explicit RtlKernel(const Options &options) : top_(options) {}

    void reset() override {
        top_->ap_rst_n = 0;
        for (unsigned cycle = 0; cycle < RESET_CYCLES; cycle++) {
            Stream request;
            Stream reply;
            clock(request, reply);
        }
        top_->ap_rst_n = 1;
        note_progress();
    }

    void clock(Stream &request, Stream &reply) override {
        top_->request_TVALID = request.valid;
        top_->request_TDATA = request.beat.data;
        top_->request_TKEEP = request.beat.keep;
        top_->request_TSTRB = request.beat.strb;
        top_->request_TLAST = request.beat.last;
        top_->reply_TREADY = reply.ready;
        set_clock(0);
        request.ready = top_->request_TREADY != 0;
        reply.valid = top_->reply_TVALID != 0;
        reply.beat = {top_->reply_TDATA, top_->reply_TKEEP, top_->reply_TSTRB,
                      top_->reply_TLAST != 0};
        if (request.moves() || reply.moves())
            note_progress();
        if (++quiet_ < LOOK_EVERY)
            set_clock(1);
        else
            watched_edge();
    }

    const std::string &obstacle() const override { return obstacle_; }

  private:
    void note_progress() {
        quiet_ = 0;
        obstacle_.clear();
    }

    void watched_edge() {
        Watch watch;
        set_clock(1);
        if (watch.moved)
            note_progress();
        else if (quiet_ == LOOK_EVERY + STUCK_CYCLES)
            obstacle_ = watch.findings;
    }

    void set_clock(uint8_t level) {
        top_->ap_clk = level;
        top_.settle();
    }

    VerilatedTop<Vfrodo_accelerator> top_;
    uint64_t quiet_ = 0;
    std::string obstacle_;
};

} // namespace

std::unique_ptr<Kernel> make_kernel(const Options &options) {
    return std::make_unique<RtlKernel>(options);
}

bool cycle_accurate() {
    return true;
}

} // namespace frodo_sim
