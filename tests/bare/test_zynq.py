"""The bare-metal example on QEMU's Zynq, against the kernel's RTL."""

from frodo_zynq import FrodoKEM, kat, partitions
from frodo_zynq_flow import tools
from frodo_zynq_sim import bare


def test_every_partition_is_official_and_a_timeout_is_recovered_from():
    # The 13th reply, which is past the self-test, never arrives.
    title, _, *lines, last = bare.run_zynq("z7010", "fault=s2mm_stuck@12")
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
    message, last = bare.run_zynq("z7010", "fault=mm2s_decode_error")
    assert "MM2S decode error" in message
    assert last == "Done, with a failure."


def test_it_has_neon_and_not_the_portable_loops():
    example = bare.install("cortex-a9") / "bin" / "frodo-zynq-bare.elf"
    symbols = tools.run([bare.program("nm"), "--just-symbols", example]).split()
    assert "fz_cpu_neon" in symbols
    assert "fz_cpu_portable" not in symbols
