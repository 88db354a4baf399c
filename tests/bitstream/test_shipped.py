"""The bitstreams in overlay/bitstreams, and the command that builds and checks them."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from frodo_zynq import FrodoOverlay, bit_file, boards, build_record, device_tree, shipped
from frodo_zynq.errors import FrodoError
from frodo_zynq.paths import HLS
from frodo_zynq_flow import bitstream, builds, hwh, readback, synth
from frodo_zynq_sim import answers
from frodo_zynq_sim.pynq_board import SimulatedBoard

SMALL, LARGE = (shipped.for_part(part) for part in ("xc7z010", "xc7z020"))
SMALL_KEM = shipped.for_part("xc7z010", "z7010-kem")
ALGORITHM = "FrodoKEM-640-SHAKE"


def record(bitfile):
    return json.loads(bitfile.with_suffix(".json").read_text())


@pytest.fixture(scope="module")
def small():
    return readback.read(SMALL)


@pytest.fixture
def routed_already(monkeypatch, small):
    """Routing and decoding give the shipped result, so that what surrounds them runs quickly."""

    def write(kernel, name, part, path, seed):
        path.write_bytes(SMALL.read_bytes())
        return synth.Area(1, 2, 3, 4)

    monkeypatch.setattr(bitstream, "write", write)
    monkeypatch.setattr(readback, "read", lambda _: small)
    monkeypatch.setattr(builds, "THOROUGH", ())


def test_they_are_current_and_each_boards_default(cli):
    listed = {
        (entry["part"], entry["fabric"]): entry for entry in cli("bitstream --list --json").json
    }
    for board in boards.load():
        assert record(shipped.for_part(board.part))["fabric"] == board.fabric
        for fabric in board.fabrics:
            entry = listed[board.part, fabric]
            assert entry["current"], "the Verilog has changed: run `make save-bitstreams`"
            assert (entry["clock_mhz"], entry["seed"]) == (board.clock_mhz, board.seed)
            assert entry["routed_mhz"] >= 1.05 * entry["clock_mhz"]
            assert entry["hold_slack_ns"] >= 0.03


def test_the_large_one_gave_the_answers_with_shake_and_with_aes():
    run = {f"FrodoKEM-{n}-{generator}" for n in (640, 1344) for generator in ("SHAKE", "AES")}
    assert record(LARGE)["cycles"].keys() == record(LARGE)["back_to_back_cycles"].keys() == run


@pytest.mark.parametrize("bitfile", [SMALL, SMALL_KEM, LARGE], ids=lambda path: path.parent.name)
def test_the_files_beside_one_agree_with_it(bitfile):
    build = build_record.read(bitfile)
    assert bitfile.with_suffix(".bin").read_bytes() == bit_file.for_linux(bitfile)
    assert bitfile.with_suffix(".hwh").read_text() == hwh.text(build)
    assert bitfile.with_suffix(".dtso").read_text() == device_tree.overlay(build.clock_mhz)


def test_the_check_of_the_small_one_gives_its_record(cli, monkeypatch, small):
    monkeypatch.setattr(readback, "read", lambda _: small)
    found, recorded = cli(f"bitstream --check {SMALL} --json").json, record(SMALL)
    assert found["cycles"] == {ALGORITHM: recorded["cycles"][ALGORITHM]}
    for operation, cycles in found["cycles"][ALGORITHM].items():
        at_the_pins = found["back_to_back_cycles"][ALGORITHM][operation]
        assert cycles < at_the_pins < 1.02 * cycles
    for name in ("fabric", "routed_mhz", "hold_slack_ns"):
        assert found[name] == recorded[name]


def test_the_timing_of_the_small_one_gives_its_record_and_its_paths(cli):
    found, recorded = cli(f"bitstream --timing {SMALL} --json").json, record(SMALL)
    assert 1000 / found["period_ns"] == pytest.approx(recorded["routed_mhz"] + 0.05, abs=0.06)
    assert found["hold_slack_ns"] == recorded["hold_slack_ns"]
    for paths, figure in (("setup_paths", "period_ns"), ("hold_paths", "hold_slack_ns")):
        assert found[paths][0][figure] == found[figure]
        times = [step["ns"] for step in found[paths][0]["steps"]]
        assert len(times) > 1
        assert times == sorted(times)


def test_too_little_hold_slack_fails_the_check(cli, monkeypatch, small):
    tight = replace(small.timing, shortest=[small.timing.shortest[0]._replace(ns=0.029)])
    monkeypatch.setattr(readback, "read", lambda _: replace(small, timing=tight))
    result = cli(f"bitstream --check {SMALL}")
    assert result.status == 1
    assert "0.029 ns of hold slack" in result.err


def test_pynq_finds_each_and_loads_the_small_one(monkeypatch, small):
    """The large one takes five minutes, so `bitstream --check` runs it when it is built."""
    monkeypatch.setattr(readback, "read", lambda _: small)
    monkeypatch.setattr(SimulatedBoard, "bitfile_for", lambda *_: None)
    assert FrodoOverlay(device=SimulatedBoard(), download=False).bitfile_name == str(LARGE)
    zybo = SimulatedBoard(model="zybo-z7-10")
    whole = FrodoOverlay(device=zybo, fabric="z7010-kem", download=False)
    assert whole.bitfile_name == str(SMALL_KEM) != str(SMALL)
    with FrodoOverlay(device=SimulatedBoard(model="zybo-z7-10"), timeout=600) as overlay:
        assert overlay.bitfile_name == str(SMALL)
        assert (overlay.info.fabric, overlay.clock_mhz) == ("z7010", record(SMALL)["clock_mhz"])


def test_one_wrong_table_fails_the_check(small):
    gates = list(small.circuit.gates)
    parity = next(at for at, gate in enumerate(gates) if gate.table in (0x96696996, 0x69969669))
    gates[parity] = gates[parity]._replace(table=gates[parity].table ^ 1)
    with pytest.raises(FrodoError, match=r"self-test|wrong answer|failed its check"):
        answers.official(replace(small.circuit, gates=gates), [ALGORITHM])


def test_a_build_writes_every_file_and_overwrites_none(cli, routed_already, tmp_path):
    assert cli("bitstream --board microzed-7010 --output 'a b/c' --json").json["lut"] == 1
    for suffix in (".bit", ".bin", ".hwh", ".dtso"):
        written = tmp_path / f"a b/c/frodo{suffix}"
        assert written.read_bytes() == SMALL.with_suffix(suffix).read_bytes()
    assert "exists" in cli("bitstream --board microzed-7010 --output 'a b/c'").refusal


def test_a_missed_clock_writes_nothing_and_names_one_that_passes(cli, routed_already, tmp_path):
    result = cli("bitstream --board zybo-z7-10 --clock 200")
    advised = float(re.search(r"--clock ([\d.]+);", result.err)[1])
    assert advised == pytest.approx(record(SMALL)["clock_mhz"], abs=0.1)
    assert (result.status, list(tmp_path.iterdir())) == (1, [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--board pynq-z3", "unknown board"),
        ("--board pynq-z2 --clock 80", "76.92 or 83.33"),
        ("--board pynq-z2 --seed -1", "the seed must be"),
        ("--board pynq-z2 --output /dev/null/x", "/dev/null"),
        ("--list --clock 100", "needs --board"),
        ("--check absent.bit", "absent.bit"),
        ("--timing absent.bit", "absent.bit"),
        (f"--check {SMALL.with_suffix('.bin')}", "not a complete .bit"),
    ],
)
def test_a_mistake_is_refused_at_once(cli, line, cause):
    result = cli(f"bitstream {line}")
    assert (result.status, result.out) == (1, "")
    assert cause in result.err


def test_a_kernel_of_ones_own_is_built_in_the_accelerators_place(cli, routed_already, monkeypatch):
    given, write = [], bitstream.write
    monkeypatch.setattr(bitstream, "write", lambda *args: given.append(args[0]) or write(*args))
    source = HLS / "textbook" / "shake128.cpp"
    result = cli(f"bitstream --board zybo-z7-10 --kernel {source} --output mine")
    assert "was not run" in result.out
    assert " shake128_process (" in given[0].read_text()
    assert build_record.read(Path("mine")).fabric == "kernel:shake128"
    with pytest.raises(FrodoError, match="not a frodo-zynq overlay"):
        FrodoOverlay("mine/frodo.bit", device=SimulatedBoard(model="zybo-z7-10"))
