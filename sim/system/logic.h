// The programmable logic, as the processor's pins see it. A module links one implementation: the
// Verilog of overlay/rtl, or a circuit recovered from a bitstream.
#pragma once

#include <cstdint>
#include <memory>

#include "simulation.h"

// clang-format off
#define FZ_PINS_TO_LOGIC(X)                                                                        \
    X(FCLKRESETN)                                                                                  \
    X(MAXIGP0ARVALID) X(MAXIGP0ARADDR) X(MAXIGP0ARLEN) X(MAXIGP0ARBURST) X(MAXIGP0ARID)            \
    X(MAXIGP0AWVALID) X(MAXIGP0AWADDR) X(MAXIGP0AWBURST) X(MAXIGP0AWID)                            \
    X(MAXIGP0WVALID) X(MAXIGP0WDATA) X(MAXIGP0WSTRB) X(MAXIGP0WLAST)                               \
    X(MAXIGP0RREADY) X(MAXIGP0BREADY)                                                              \
    X(SAXIHP0ARREADY) X(SAXIHP0RVALID) X(SAXIHP0RDATA) X(SAXIHP0RRESP) X(SAXIHP0RLAST)             \
    X(SAXIHP0AWREADY) X(SAXIHP0WREADY) X(SAXIHP0BVALID) X(SAXIHP0BRESP)

#define FZ_PINS_FROM_LOGIC(X)                                                                      \
    X(MAXIGP0ARREADY) X(MAXIGP0RVALID) X(MAXIGP0RDATA) X(MAXIGP0RRESP) X(MAXIGP0RLAST)             \
    X(MAXIGP0RID) X(MAXIGP0AWREADY) X(MAXIGP0WREADY) X(MAXIGP0BVALID) X(MAXIGP0BRESP)              \
    X(MAXIGP0BID)                                                                                  \
    X(SAXIHP0ARVALID) X(SAXIHP0ARADDR) X(SAXIHP0ARLEN) X(SAXIHP0ARSIZE) X(SAXIHP0ARBURST)          \
    X(SAXIHP0ARLOCK) X(SAXIHP0RREADY)                                                              \
    X(SAXIHP0AWVALID) X(SAXIHP0AWADDR) X(SAXIHP0AWLEN) X(SAXIHP0AWSIZE) X(SAXIHP0AWBURST)          \
    X(SAXIHP0AWLOCK) X(SAXIHP0AWID)                                                                \
    X(SAXIHP0WVALID) X(SAXIHP0WDATA) X(SAXIHP0WSTRB) X(SAXIHP0WLAST) X(SAXIHP0WID)                 \
    X(SAXIHP0BREADY)
// clang-format on

namespace frodo_sim {

// Just before a clock edge.
struct Pins {
#define FZ_DECLARE(name) uint64_t name = 0;
    FZ_PINS_TO_LOGIC(FZ_DECLARE)
    FZ_PINS_FROM_LOGIC(FZ_DECLARE)
#undef FZ_DECLARE
    uint64_t IRQF2P = 0;
};

class Logic {
  public:
    virtual ~Logic() = default;
    // Drives the logic's side of the pins, then takes one clock edge.
    virtual void clock(Pins &pins) = 0;
};

std::unique_ptr<Logic> make_logic(const Options &options);

} // namespace frodo_sim
