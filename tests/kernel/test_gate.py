"""The job gate, around a kernel that keeps state and never stops sending."""

import struct
from pathlib import Path

import pytest

from frodo_zynq_flow.lower import kernel_verilog
from frodo_zynq_sim import rtl
from frodo_zynq_sim.dma import Counter
from tests.kernel import wire
from tests.kernel.bench import DONE, MM2S, Bench

UNRULY = Path(__file__).with_name("unruly.v")


def last_beat(reply):
    """The beats that the kernel has taken since its reset, and its cycles in reset."""
    assert len(reply) == 8 * 8
    return struct.unpack("<2I", reply[-8:])


@pytest.mark.parametrize("system", [False, True])
@pytest.mark.parametrize("options", ["", "stall=60,random_state=1"])
def test_a_reset_follows_each_reply_and_precedes_each_request(system, options):
    bench = Bench(rtl.verilate([UNRULY], "unruly", system=system), options)
    replies = [last_beat(bench.exchange(bytes(8 * beats))) for beats in (3, 1, 40)]
    resets = replies[0][1]
    assert replies == [(3, resets), (1, resets + 2), (40, resets + 4)]
    assert bench.dma.count(Counter.REPLY_BEATS) == 3 * 8


def test_a_request_waits_for_the_reply_before_it():
    bench = Bench(rtl.verilate([UNRULY], "unruly"))
    for beats in (3, 5):
        bench.send(bytes(8 * beats))
        bench.dma.run(500)
    assert (bench.dma.count(Counter.REQUEST_BEATS), bench.status(MM2S)) == (3, 0)
    for beats in (3, 5):
        bench.receive()
        bench.dma.run()
        assert last_beat(bench.received())[0] == beats
    assert bench.dma.count(Counter.VIOLATIONS) == 0


def test_a_reply_cannot_end_before_its_request():
    bench = Bench(rtl.verilate([UNRULY], "unruly"))
    bench.submit(b"\1" + bytes(8 * 100 - 1))
    bench.dma.run(1000)
    assert bench.status(MM2S) == DONE
    assert last_beat(bench.received()[-8 * 8 :])[0] == 100


@pytest.mark.parametrize("system", [False, True])
def test_without_the_gate_a_kernel_keeps_its_state(system):
    bench = Bench(rtl.verilate([UNRULY], "unruly", system=system, gated=False))
    for beats in (3, 5):
        bench.send(bytes(8 * beats))
        bench.dma.run(500)
    for _ in range(2):
        bench.receive()
        bench.dma.run(500)
    assert last_beat(bench.received())[0] == 3 + 5


def test_a_beat_that_outlasts_the_reset_by_a_cycle_stays_in(tmp_path):
    """Our kernels reset their FIFOs a cycle late, and a flip may have left a word in one."""
    late = tmp_path / "late.v"
    stale = "  reg was_reset = 0;\n  always @(posedge ap_clk) was_reset <= !ap_rst_n;\n"
    text = UNRULY.read_text().replace("  reg [2:0] sent;\n", f"  reg [2:0] sent;\n{stale}")
    text = text.replace("output reg reply_TVALID", "output reply_TVALID")
    head, _, body = text.partition("  assign {request_TREADY")
    head += "  reg sending;\n  assign reply_TVALID = sending || was_reset;\n"
    late.write_text(head + "  assign {request_TREADY" + body.replace("reply_TVALID", "sending"))
    bench = Bench(rtl.verilate([late], "late"))
    assert [last_beat(bench.exchange(bytes(8 * beats)))[0] for beats in (3, 5)] == [3, 5]


@pytest.mark.slow
def test_without_the_gate_a_stalled_trailer_does_not_wait_for_the_next_jobs_output():
    module = rtl.verilate([kernel_verilog("tiny")], "tiny", gated=False)
    for words in range(1, 80):
        bench = Bench(module)
        for _ in range(2):
            bench.send(wire.job(wire.shake(b"abc", words)))
            bench.dma.run(4000)
        for _ in range(2):
            bench.receive()
            bench.dma.run(4000)
            assert wire.parse_reply(bench.received()).status == "OK"
