"""Each step of `frodo-zynq doctor`, with a fault planted just before it."""

import dataclasses
import shlex

import pynq
import pytest

from frodo_zynq import FrodoKEM, boards, doctor, kat, shipped
from frodo_zynq.algorithm import find
from frodo_zynq.overlay import ownership
from frodo_zynq_sim import stand_ins
from frodo_zynq_sim.pynq_board import SimulatedBoard

STEPS = [step.name for step in doctor.Examination().steps()]
CLOCK_MHZ = boards.clock_mhz("z7010")
CYCLES = 69_612


@pytest.fixture(autouse=True)
def board(tmp_path):
    yield SimulatedBoard(model="zybo-z7-10", system_root=tmp_path / "board")
    assert ownership.Claim.current is None


def test_a_sound_board_passes_and_its_report_holds_no_secret(cli):
    report = cli("doctor")
    assert report.status == 0, report.out
    lines = report.out.splitlines()[1:-2]
    assert [line[:20].split("  ")[0] for line in lines] == STEPS
    assert all(line[18:].startswith("ok") for line in lines)
    assert "xc7z010, on a SIMULATED board" in report.out
    assert f"{CYCLES:,} cycles" in report.out
    secret = kat.exchange(FrodoKEM(find(doctor.SMALLEST), "cpu")).ss
    assert secret.hex() not in report.out.lower()


def test_another_backend_starts_at_the_identity(cli):
    report = cli("doctor --backend csim --fabric z7020 --alg FrodoKEM-976-AES --json").json
    assert [step["step"] for step in report["steps"]] == STEPS[STEPS.index("identity") :]
    assert "the whole KEM" in report["steps"][0]["found"]
    assert "has no accelerator" in cli("doctor --backend cpu").out


def test_it_opens_a_closed_gate_before_it_touches_the_dma(cli, board, monkeypatch):
    board.processor[0xF8000178] = 1
    sound = doctor.Examination.steps
    monkeypatch.setattr(doctor.Examination, "steps", lambda e: sound(e)[: STEPS.index("kernels")])
    assert cli("doctor").status == 0


def test_the_dma_is_not_blamed_for_an_absent_driver_or_a_misspelt_fabric(cli):
    assert "is not loaded" in cli("doctor --backend linux").out.splitlines()[-1]
    assert "typo" in cli("doctor --backend csim --fabric typo").refusal


def test_a_bitstream_for_another_part_is_not_loaded(cli, board):
    report = cli(f"doctor --bitfile {shlex.quote(str(stand_ins.bitfile('z7020')))}")
    assert report.status == 1
    assert "and this is an xc7z010" in report.out
    assert board.dma is None


def another_part(board, *_):
    (board.system_root / shipped.SOC_ID).write_text("0xc")


def newer_pynq(_, patch, *__):
    patch.setattr(pynq, "__version__", "4.0.0")


def refusing_manager(board, *_):
    (board.system_root / ownership.FIRMWARE).mkdir()


def unusual_pll(board, *_):
    board.processor[0xF8000108] = 31 << 12


def locked_with_a_closed_gate(board, patch, *_):
    board.processor[0xF8000178] = 1
    patch.setattr(board, "write_registers", lambda *_: None)


def narrow_port(board, *_):
    board.processor[doctor.HP0 + doctor.HP0_CHANNELS["writes"]] = 1


def stuck_bit(bit):
    def plant(board, patch, *_):
        read = board.dma.read
        patch.setattr(board.dma, "read", lambda offset: read(offset) | bit)

    return plant


def dma_fault(fault):
    return lambda board, *_: board.dma.inject(fault)


def wrong_rejection(_, patch, *__):
    decaps = FrodoKEM.decaps
    patch.setattr(
        FrodoKEM, "decaps", lambda kem, *a: decaps(kem, *a) if kem.backend == "cpu" else bytes(16)
    )


def slow_clock(_, patch, examination):
    """A simulator that passes for hardware is a fabric with a very slow clock."""
    device = examination._device
    device.info = dataclasses.replace(device.info, simulated=False)
    patch.setattr(doctor.partitions.measure, "__defaults__", (1,))


@pytest.mark.filterwarnings("ignore:Setting frequency")
@pytest.mark.parametrize(
    ("before", "plant", "failing", "found"),
    [
        ("part", another_part, "part", "device code 0xc"),
        ("image", newer_pynq, "image", "not 4.0.0"),
        ("bitstream", refusing_manager, "bitstream", "cannot program"),
        ("clock", unusual_pll, "clock", f"meets timing at {CLOCK_MHZ:g} MHz"),
        ("GP0", locked_with_a_closed_gate, "GP0", "gate is closed"),
        ("HP width", narrow_port, "HP width", "HP0 writes 32 bits"),
        ("DMA registers", stuck_bit(4), "DMA registers", "does not come out of reset"),
        ("DMA registers", stuck_bit(1 << 31), "DMA registers", "reads 0xd5555550"),
        ("identity", dma_fault("mm2s_decode_error"), "identity", "decode error"),
        ("identity", dma_fault("s2mm_flip:3@3"), "kernels", "self-test"),
        ("official answers", wrong_rejection, "official answers", "the official answer"),
        ("soak", dma_fault("s2mm_flip:70@9"), "soak", "failed its check"),
        ("soak", wrong_rejection, "soak", "exchange 1 of 2 differs"),
        ("times", slow_clock, "times", f"{CYCLES / CLOCK_MHZ / 1000:.3f} ms of the fabric's"),
    ],
)
def test_it_stops_at_a_planted_fault(cli, board, monkeypatch, before, plant, failing, found):
    sound = doctor.Examination.steps

    def steps(examination):
        for step in sound(examination):
            if step.name == before:
                plant(board, monkeypatch, examination)
            yield step

    monkeypatch.setattr(doctor.Examination, "steps", steps)
    report = cli("doctor")
    *passed, failure, _, cause = report.out.splitlines()[1:]
    assert report.status == 1
    assert len(passed) == STEPS.index(failing)
    assert failure.startswith(f"{failing:18}FAIL")
    assert found in failure
    assert cause.startswith("Likely cause: ")
