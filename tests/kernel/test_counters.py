"""The kernel's cycle counters against the simulator's own clock."""

import pytest

from frodo_zynq_sim.dma import Counter
from tests.kernel import wire
from tests.kernel.kernel import Kernel, encryption, keygen, random_product

ROUNDS = 24


def warm(kernel):
    """The pins would also time what is left of a small fabric's wipe after its reset."""
    kernel.check()
    return kernel


def jobs(fabric, rng):
    return [
        [],
        [wire.IDENTIFY],
        [wire.shake(rng.randbytes(3000), 2)],
        [wire.shake(b"", 900, 256)],
        [wire.sample(640, rng.randbytes(4000))],
        random_product(rng, "AS", 640, 9, "host"),
        keygen(fabric, 640, rng.randbytes(48), 30),
        encryption(fabric, 976, rng.randbytes(48), 30),
    ]


def test_the_total_matches_the_clock_at_the_pins(rtl, rng):
    """The kernel cannot count the cycles that its own trailer takes to leave."""
    warm(rtl)
    differences = set()
    for commands in jobs(rtl.fabric, rng):
        cycles = rtl.check(*commands).cycles
        differences.add(rtl.dma.count(Counter.JOB_CYCLES) - cycles)
    assert len(differences) == 1
    assert 0 <= differences.pop() <= 16


def test_stalls_are_counted(fabric, rng):
    smooth, stalled = warm(Kernel(fabric, "rtl")), warm(Kernel(fabric, "rtl-stalled"))
    commands = [wire.sample(640, rng.randbytes(32000))]
    quick, slow = smooth.check(*commands), stalled.check(*commands)
    assert slow.cycles > 1.3 * quick.cycles
    assert slow.cycles == pytest.approx(stalled.dma.count(Counter.JOB_CYCLES), rel=0.05)
    assert slow.cycles <= stalled.dma.count(Counter.JOB_CYCLES)


@pytest.mark.parametrize("simulation", ["rtl", "rtl-stalled"])
def test_no_cycle_is_counted_twice_and_no_beat_is_invented(fabric, rng, simulation):
    kernel = Kernel(fabric, simulation)
    for commands in jobs(fabric, rng):
        reply = kernel.check(*commands)
        assert sum(reply.activities.values()) <= reply.cycles
        assert reply.activities["receive"] <= len(wire.job(*commands)) // 8
        assert reply.activities["send"] <= len(kernel.received()) // 8


def test_each_kind_of_work_has_its_counter(rtl, rng):
    def computing(*commands):
        counts = rtl.check(*commands).activities
        return counts["matrix"], counts["noise"], counts["hash"]

    assert computing(wire.IDENTIFY) == (0, 0, 0)
    assert computing(wire.shake(bytes(168 * 9), 1)) == (0, 0, pytest.approx(10 * ROUNDS, abs=10))
    row = computing(wire.shake(bytes(18), 160, matrix_row=1))
    assert row == (pytest.approx(8 * ROUNDS, abs=2), 0, 0)
    matrix, noise, hashing = computing(wire.sample(640, bytes(800)))
    assert (matrix, noise, hashing) == (0, pytest.approx(100, abs=2), 0)
    matrix, noise, hashing = computing(*random_product(rng, "AS", 640, 16, rtl.fabric.generator))
    assert (noise, hashing) == (0, 0)
    assert matrix >= 16 * 640 * 8 / (rtl.fabric.lanes * rtl.fabric.multipliers)
