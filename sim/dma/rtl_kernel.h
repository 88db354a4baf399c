// The kernel and its job gate as Verilog, in Verilator. Include it in one file.
#pragma once

#include "Vfrodo_accelerator.h"
#include "kernel.h"
#include "verilated_top.h"
#include "watch.h"

namespace frodo_sim {

constexpr unsigned RESET_CYCLES = 16;

class RtlKernel : public Kernel {
  public:
    // The kernel counts as stuck once none of its streams has moved for `patience` cycles. They are
    // watched after each sixteenth of that without a beat, until one moves.
    RtlKernel(const Options &options, uint64_t patience)
        : top_(options), look_every_(patience / 16), patience_(patience) {}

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
        if (++quiet_ < look_every_)
            set_clock(1);
        else
            watched_edge();
    }

    const std::string &obstacle() const override { return obstacle_; }

  protected:
    VerilatedTop<Vfrodo_accelerator> top_;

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
        else if (quiet_ == look_every_ + patience_)
            obstacle_ = watch.findings;
    }

    void set_clock(uint8_t level) {
        top_->ap_clk = level;
        top_.settle();
    }

    uint64_t look_every_, patience_;
    uint64_t quiet_ = 0;
    std::string obstacle_;
};

} // namespace frodo_sim
