"""The bare-metal example on QEMU's Zynq, against the kernel's RTL."""

from contextlib import closing

import pytest

from frodo_zynq import FrodoKEM, boards, kat, partitions
from frodo_zynq_setup import tools
from frodo_zynq_sim import bare
from frodo_zynq_sim.qemu import Machine

CLOCK_KHZ = int(1000 * boards.slowest_clock_mhz())


def test_every_partition_is_official_and_a_timeout_is_recovered_from():
    # The 13th reply, which is past the self-test, never arrives.
    title, _, *lines, last = bare.run_zynq(Machine(model_options="fault=s2mm_stuck@12"))
    assert "FrodoKEM-640-SHAKE on fabric z7010" in title
    assert last == "Done: every row gave the official answer."
    (retry,) = (line for line in lines if line.endswith("trying again"))
    assert "the job timed out (limit 2000 ms)" in retry
    rows = {
        name: list(map(int, cells)) for name, *cells in map(str.split, filter(retry.__ne__, lines))
    }
    assert list(rows) == [*partitions.COSTA, "all"]
    profiles = kat.exchange(FrodoKEM("FrodoKEM-640-SHAKE", "rtl")).profiles.values()
    totals = [
        sum(getattr(p, f) for p in profiles) for f in ("jobs", "bytes_moved", "fabric_cycles")
    ]
    assert rows["all"][3:] == totals


def test_a_fabric_that_does_not_answer_is_reported():
    message, last = bare.run_zynq(Machine(model_options="fault=mm2s_decode_error"))
    assert "MM2S decode error" in message
    assert last == "Done, with a failure."


@pytest.mark.parametrize(
    "left_by_the_boot_loader",
    [
        pytest.param({0x178: 1}, id="a closed gate"),
        pytest.param({0x240: 0xF}, id="the reset"),
        pytest.param({0x900: 0xA}, id="no level shifters"),
        pytest.param({0x170: 0x0010_0420}, id="a fast clock from the ARM PLL"),
        pytest.param({0x108: 40 << 12}, id="an IO PLL at twice its usual rate"),
    ],
)
def test_it_starts_the_fabric_at_its_clock(left_by_the_boot_loader):
    """The emulated Zynq stops at an access that would hang a board, or that finds it too fast."""
    with closing(bare.run_zynq(Machine(slcr=left_by_the_boot_loader))) as lines:
        assert f"on fabric z7010 at {CLOCK_KHZ} kHz" in next(lines)


def test_an_empty_fabric_is_not_touched():
    message, _ = bare.run_zynq(Machine(programmed=False))
    assert "the fabric is empty" in message


def test_it_has_neon_and_not_the_portable_loops():
    example = bare.install("cortex-a9") / "bin" / "frodo-zynq-bare.elf"
    symbols = tools.run([bare.program("nm"), "--just-symbols", example]).split()
    assert "fz_cpu_neon" in symbols
    assert "fz_cpu_portable" not in symbols
