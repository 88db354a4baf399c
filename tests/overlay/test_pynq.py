"""FrodoOverlay and the real pynq package on the simulated board. Also run with PYNQ 3.0.1."""

import ctypes
import gc
import hashlib
import os
import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pynq
import pytest

from frodo_zynq import (
    DeviceError,
    DeviceTimeoutError,
    FrodoKEM,
    FrodoOverlay,
    InputError,
    boards,
    fabrics,
    kat,
    shipped,
)
from frodo_zynq.overlay import metadata, ownership, port
from frodo_zynq.paths import ROOT
from frodo_zynq_setup import tools
from frodo_zynq_sim import rtl, stand_ins
from frodo_zynq_sim.dma import Counter
from frodo_zynq_sim.pynq_board import SimulatedBoard
from tests import model
from tests.kernel import wire
from tests.overlay.mapped_board import MappedBoard

ALGORITHM = "FrodoKEM-640-SHAKE"
CLOCK_MHZ = boards.clock_mhz("z7010")
# Its fabric simulates three times as fast as the default's.
SmallBoard = partial(SimulatedBoard, model="zybo-z7-10")


@pytest.fixture(autouse=True)
def board(tmp_path):
    yield SmallBoard(system_root=tmp_path / "board")
    if ownership.Claim.current:
        ownership.Claim.current.release("the test is over")


@pytest.fixture
def overlay():
    return FrodoOverlay()


@pytest.fixture
def bitfile(tmp_path):
    return shutil.copytree(stand_ins.bitfile().parent, tmp_path / "my overlay") / "frodo.bit"


def is_official(kem):
    return kat.judge([kat.exchange(kem)]).passed


def works(overlay):
    return overlay.kernels.shake128(b"abc", 200) == hashlib.shake_128(b"abc").digest(200)


def in_another_process(board, code):
    script = f"""
import pathlib, sys, pynq
from frodo_zynq import FrodoOverlay
from frodo_zynq_sim import pynq_board, stand_ins
pynq_board.SimulatedBoard(model="zybo-z7-10", system_root=pathlib.Path(sys.argv[1]))
{code}"""
    return tools.attempt([sys.executable, "-c", script, board.system_root])


def test_the_pynq_version_is_the_intended_one():
    assert pynq.__version__ == os.environ.get("EXPECTED_PYNQ", "3.1.2")


def test_it_is_a_pynq_overlay_that_says_it_is_simulated(capsys):
    overlay = FrodoOverlay()
    assert isinstance(overlay, pynq.Overlay)
    assert isinstance(overlay.axi_dma_0, pynq.lib.dma.DMA)
    assert overlay.axi_dma_0.buffer_max_size == (1 << 26) - 1
    assert (overlay.info.fabric, overlay.clock_mhz) == ("z7010", CLOCK_MHZ)
    assert overlay.simulated
    assert overlay.info.simulated
    assert "SIMULATED" in repr(overlay)
    assert "SIMULATED" in capsys.readouterr().err


def test_the_default_board_is_a_pynq_z2():
    assert SimulatedBoard().bitfile_for(None) == stand_ins.bitfile(boards.find("pynq-z2").fabric)


@pytest.mark.parametrize(
    ("algorithm", "offload"),
    [
        (ALGORITHM, "all"),
        (ALGORITHM, "shake,as,sa"),
        ("FrodoKEM-640-AES", "all"),
        ("eFrodoKEM-1344-SHAKE", "all"),
    ],
)
def test_official_answers(overlay, algorithm, offload):
    kem = overlay.kem(algorithm, offload)
    assert kem.backend == "pynq"
    assert is_official(kem)
    assert kem.profile.fabric_cycles > 0


def test_the_cycles_are_those_of_the_rtl_backend(overlay):
    ours = kat.exchange(overlay.kem(ALGORITHM)).profiles
    direct = kat.exchange(FrodoKEM(ALGORITHM, "rtl")).profiles
    assert [p.fabric_cycles for p in ours.values()] == [p.fabric_cycles for p in direct.values()]


def test_random_stalls():
    assert is_official(FrodoOverlay(device=SmallBoard("stall=40,seed=3")).kem(ALGORITHM))


def test_pynqs_dma_class_drives_our_own_dma():
    overlay = FrodoOverlay(device=SmallBoard("stall=30", own_dma=True))
    assert is_official(overlay.kem(ALGORITHM))
    job = wire.job(wire.shake(b"abc", 4))
    request, reply = pynq.allocate(len(job), "u1"), pynq.allocate(256, "u1")
    request[:] = np.frombuffer(job, "u1")
    dma = overlay.axi_dma_0
    dma.recvchannel.transfer(reply)
    dma.sendchannel.transfer(request)
    dma.sendchannel.wait()
    dma.recvchannel.wait()
    assert reply[:32].tobytes() == hashlib.shake_128(b"abc").digest(32)


def test_the_boards_own_crystal_counts_and_not_the_designs(board):
    crystal = board.system_root / metadata.CRYSTAL.replace("*", "axi")
    crystal.parent.mkdir(parents=True)
    crystal.write_bytes((50_000_000).to_bytes(4, "big"))
    assert FrodoOverlay(fabric="z7010").clock_mhz == CLOCK_MHZ
    assert pynq.Clocks.fclk0_mhz == pytest.approx(CLOCK_MHZ, abs=0.01)


@pytest.mark.parametrize(("code", "cause"), [("0xc", "device code 0xc"), ("", "which Zynq")])
def test_no_bitstream_is_guessed_for_another_part(board, monkeypatch, code, cause):
    monkeypatch.setattr(board, "bitfile_for", lambda _: None)
    (board.system_root / shipped.SOC_ID).write_text(code)
    with pytest.raises(InputError, match=cause):
        FrodoOverlay()


def test_the_kernels(overlay):
    rng = np.random.default_rng(1)
    a = rng.integers(0, 1 << 16, (16, 640), np.uint16)
    s = rng.integers(-12, 13, (8, 640), np.int16)
    assert works(overlay)
    assert (overlay.kernels.a_times_s(a, s) == model.a_times_s(a, s)).all()
    assert (overlay.kernels.s_times_a(s[:, :16], a) == model.s_times_a(s[:, :16], a)).all()


def test_the_backend_by_name():
    with pytest.raises(DeviceError, match="no board"):
        FrodoKEM(backend="pynq")
    with FrodoOverlay():
        assert is_official(FrodoKEM(ALGORITHM, "pynq"))
    assert FrodoKEM().backend == "cpu"


def test_pynqs_own_dma_driver_reaches_the_kernel(overlay):
    request, reply = pynq.allocate(3, "u8"), pynq.allocate(16, "u8")
    request[:] = [0x01_5A46, 2, 1]  # a header, IDENTIFY and END
    dma = overlay.axi_dma_0
    dma.recvchannel.transfer(reply)
    dma.sendchannel.transfer(request)
    dma.recvchannel.wait()
    assert reply[1:3].tobytes().rstrip(b"\0") == b"z7010"
    assert works(overlay)


@pytest.mark.parametrize("cacheable", [False, True])
def test_on_mapped_registers_python_runs_only_to_flush_cached_buffers(cacheable):
    board = MappedBoard()
    assert is_official(FrodoOverlay(device=board, cacheable=cacheable).kem(ALGORITHM))
    assert bool(board.syncs) == cacheable


@pytest.mark.parametrize("sync", ["flush", "invalidate"])
def test_the_memory_shows_a_missing_sync(overlay, board, monkeypatch, sync):
    monkeypatch.setattr(board, sync, lambda *_: None)
    with pytest.raises(DeviceError):
        works(overlay)


def test_buffers_are_allocated_once_and_wiped(overlay, board, monkeypatch):
    monkeypatch.setattr(board, "allocate", None)
    assert is_official(overlay.kem(ALGORITHM))
    assert all(works(overlay) for _ in range(1000))
    blocks = list(board.memory.allocations.values())
    assert sum(block.ddr.size for block in blocks) == 256 << 10
    assert not any(block.ddr.any() or block.cached.any() for block in blocks)


def test_buffers_go_with_their_overlay(board):
    FrodoOverlay().close()
    gc.collect()  # closes the device,
    gc.collect()  # which leaves the port to be collected
    assert not board.memory.allocations


def test_no_contiguous_memory(board):
    hog = pynq.allocate((128 << 20) - 8192, "u1")
    with pytest.raises(DeviceError, match="no contiguous memory"):
        FrodoOverlay()
    del hog
    assert works(FrodoOverlay())


@pytest.mark.parametrize(
    ("fault", "error", "message"),
    [
        ("mm2s_decode_error", DeviceError, "MM2S decode error"),
        ("s2mm_slave_error", DeviceError, "S2MM slave error"),
        ("s2mm_internal_error", DeviceError, "S2MM internal error"),
        ("s2mm_no_tlast", DeviceError, "TLAST"),
        ("mm2s_stuck", DeviceTimeoutError, "timed out"),
    ],
)
def test_the_call_after_a_dma_fault_works(overlay, board, fault, error, message):
    kem = overlay.kem(ALGORITHM)
    board.dma.inject(fault)
    with pytest.raises(error, match=message):
        kem.keygen()
    assert is_official(kem)
    assert not any(block.ddr.any() for block in board.memory.allocations.values())


def test_a_fabric_that_never_finishes_meets_the_deadline(board, monkeypatch):
    overlay = FrodoOverlay(timeout=5)
    board.dma.inject("s2mm_stuck")
    monkeypatch.setattr(board, "advance", lambda: time.sleep(0.1) or True)
    with pytest.raises(DeviceTimeoutError, match="5000 ms"):
        works(overlay)


@pytest.mark.parametrize("during", ["advance", "flush", "read_registers"])
def test_the_call_after_an_interrupted_cell_works(overlay, board, monkeypatch, during):
    kem, original = overlay.kem(ALGORITHM), getattr(board, during)

    def interrupted(*arguments):
        monkeypatch.undo()
        signal.raise_signal(signal.SIGINT)
        return original(*arguments)

    resets = board.dma.count(Counter.RESETS)
    monkeypatch.setattr(board, during, interrupted)
    with pytest.raises(KeyboardInterrupt):
        kem.keygen()
    assert board.dma.count(Counter.RESETS) == resets + 1
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert is_official(kem)


def broken_flush(*_):
    raise RuntimeError("Buffer Flush Failed")


def test_an_error_inside_pynq_reaches_the_caller(overlay, board, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(board, "flush", broken_flush)
        with pytest.raises(RuntimeError, match="Flush Failed"):
            works(overlay)
    assert works(overlay)


def test_software_stands_in_after_an_error_inside_pynq(overlay, board, monkeypatch):
    kem = overlay.kem(ALGORITHM, fall_back=True)
    monkeypatch.setattr(board, "flush", broken_flush)
    kem.keygen()
    assert "Flush Failed" in kem.profile.fallback_cause
    assert is_official(kem)


def test_threads_share_the_overlay(overlay):
    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(lambda _: is_official(overlay.kem(ALGORITHM)), range(3)))


def test_a_second_notebook_must_wait_its_turn(overlay, board):
    refused = in_another_process(board, "FrodoOverlay()")
    assert f"in use by process {os.getpid()}" in refused.stderr
    assert works(overlay)
    overlay.close()
    with pytest.raises(DeviceError, match="closed"):
        works(overlay)
    assert in_another_process(board, "FrodoOverlay()").returncode == 0


def test_a_forked_child_neither_uses_nor_takes_the_overlay(overlay):
    if not (child := os.fork()):
        refusals = 0
        for attempt in (lambda: works(overlay), FrodoOverlay):
            try:
                attempt()
            except DeviceError:
                refusals += 1
        os._exit(refusals)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 2
    assert works(overlay)


@pytest.mark.parametrize("by", ["FrodoOverlay", "download", "pynq", "another process"])
def test_after_a_reload_old_objects_touch_nothing(overlay, board, monkeypatch, by):
    kem = overlay.kem(ALGORITHM)
    {
        "FrodoOverlay": FrodoOverlay,
        "download": overlay.download,
        "pynq": lambda: pynq.Overlay(overlay.bitfile_name),
        "another process": lambda: in_another_process(
            board, "pynq.Overlay(str(stand_ins.bitfile()))"
        ),
    }[by]()
    with monkeypatch.context() as patch:
        patch.setattr(board, "dma", None)
        with pytest.raises(DeviceError, match="reloaded"):
            kem.keygen()
    overlay.download()
    assert works(overlay)


def test_a_bound_kernel_driver_keeps_the_fabric(board):
    device = board.system_root / ownership.PLATFORM_DEVICES / "40400000.dma-controller"
    (board.system_root / "xilinx-vdma").mkdir()
    device.mkdir(parents=True)
    (device / "driver").symlink_to(board.system_root / "xilinx-vdma")
    with pytest.raises(DeviceError, match="xilinx-vdma owns the DMA"):
        FrodoOverlay()
    assert board.dma is None


def test_a_kernel_driver_that_binds_later(overlay, board):
    (board.system_root / "dev").mkdir()
    (board.system_root / ownership.DRIVER_NODE).touch()
    with pytest.raises(DeviceError, match="kernel driver has taken"):
        works(overlay)


def test_without_download_nothing_is_touched(board):
    overlay = FrodoOverlay(download=False)
    with pytest.raises(DeviceError, match="not loaded"):
        overlay.kem()
    assert board.dma is None
    overlay.download()
    assert works(overlay)


def test_the_clock_is_corrected_for_the_boards_pll(bitfile):
    board = SmallBoard(io_pll_mhz=2000)
    pynq.Overlay(str(bitfile))
    too_fast = 2 * CLOCK_MHZ * 1.5  # PYNQ also takes the crystal for 50 MHz.
    assert pynq.Clocks.fclk0_mhz == pytest.approx(too_fast, abs=0.01)
    assert FrodoOverlay(bitfile, device=board).clock_mhz == CLOCK_MHZ


@pytest.mark.filterwarnings("ignore:Setting frequency")
def test_a_clock_that_would_be_too_fast_is_refused():
    with pytest.raises(DeviceError, match=f"meets timing at {CLOCK_MHZ:g} MHz"):
        FrodoOverlay(device=SmallBoard(io_pll_mhz=1033.33))


@pytest.mark.parametrize("fabric", ["z7020", "lanes=1,dsp=no"])
def test_the_bitstream_decides_what_is_simulated(monkeypatch, fabric):
    built, module = [], rtl.module("z7010")
    monkeypatch.setattr(rtl, "module", lambda chosen, **_: built.append(chosen) or module)
    pynq.Overlay(str(stand_ins.bitfile(fabric)))
    assert built == [fabrics.resolve(fabric)]


def test_a_bitstream_that_the_fpga_manager_refuses(board):
    (board.system_root / ownership.FIRMWARE).mkdir()
    with pytest.raises(DeviceError, match="was it built for this board"):
        FrodoOverlay()


def test_another_fabric_than_was_asked_for(bitfile):
    with pytest.raises(DeviceError, match=r"z7010.*z7020|z7020.*z7010"):
        FrodoOverlay(bitfile, fabric="z7020")


def test_a_kernel_that_gives_a_wrong_answer_does_not_load():
    with pytest.raises(DeviceError, match="self-test"):
        FrodoOverlay(device=SmallBoard("fault=s2mm_flip:3@3"))
    assert ownership.Claim.current is None


def replace_in(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda bit, hwh: bit.unlink(), r"cannot find .*frodo\.bit"),
        (lambda bit, hwh: hwh.unlink(), r"frodo\.hwh is missing"),
        (lambda bit, hwh: bit.write_bytes(b""), r"not a complete \.bit"),
        (lambda bit, hwh: bit.write_bytes(bit.read_bytes()[:-4]), r"not a complete \.bit"),
        (lambda bit, hwh: hwh.write_bytes(hwh.read_bytes()[:999]), r"not a complete \.hwh"),
        (
            lambda bit, hwh: replace_in(bit, b"stand-in\n", b"\xff" * 9),
            "not a bitstream for an XC7Z",
        ),
        (lambda bit, hwh: replace_in(hwh, b'"26"', b'"14"'), "c_sg_length_width = 14"),
        (lambda bit, hwh: replace_in(hwh, b"frodo_kernel", b"sobel"), "not a frodo-zynq overlay"),
        (lambda bit, hwh: bit.with_suffix(".xsa").touch(), r"rename .*frodo\.xsa"),
        (lambda bit, hwh: bit.with_suffix(".dtbo").touch(), r"rename .*frodo\.dtbo"),
    ],
)
def test_bad_files_are_refused_before_programming(board, bitfile, damage, message):
    damage(bitfile, bitfile.with_suffix(".hwh"))
    with pytest.raises(InputError, match=message):
        FrodoOverlay(bitfile)
    assert board.dma is None


@pytest.mark.parametrize("name", ["sobel.hwh", "dma_axis_ip_example.hwh"])
def test_other_peoples_overlays_are_refused(bitfile, vectors, name):
    shutil.copyfile(vectors / "hwh" / name, bitfile.with_suffix(".hwh"))
    with pytest.raises(InputError, match=r"c_m_axis_mm2s_tdata_width = (8|32), and needs 64"):
        FrodoOverlay(bitfile)


def test_a_board_is_never_given_a_stand_in_bitstream(board, bitfile):
    board.capabilities["SIMULATED"] = False
    with pytest.raises(InputError, match="is for the simulated board"):
        FrodoOverlay(bitfile)


@pytest.mark.filterwarnings("ignore:No devices found")
def test_a_board_without_a_pynq_device_is_not_simulated(monkeypatch):
    monkeypatch.setattr(ownership, "on_a_board", lambda: True)
    monkeypatch.delattr(pynq.Device, "_active_device")
    with pytest.raises(DeviceError, match=r"xrt_setup\.sh"):
        FrodoOverlay()


def test_a_board_needs_nothing_of_the_simulators():
    script = "import sys; from frodo_zynq import FrodoOverlay; print(*sys.modules)"
    imported = tools.run([sys.executable, "-c", script]).split()
    assert "pynq" in imported
    assert "frodo_zynq_sim" not in imported


def test_on_a_board_the_backend_loads_the_bitfile_that_is_named(board, bitfile, monkeypatch):
    monkeypatch.setattr(ownership, "on_a_board", lambda: True)
    monkeypatch.setattr(board, "bitfile_for", lambda _: None)
    monkeypatch.chdir(bitfile.parent)
    monkeypatch.setenv("FRODO_ZYNQ_BITFILE", "other.bit")
    with pytest.raises(InputError, match=r"cannot find other\.bit"):
        FrodoKEM(ALGORITHM, "pynq")
    monkeypatch.delenv("FRODO_ZYNQ_BITFILE")
    assert is_official(FrodoKEM(ALGORITHM, "pynq"))
    assert board.bitfile_name == str(bitfile)


def test_pynq_4_is_refused(monkeypatch):
    monkeypatch.setattr(pynq, "__version__", "4.0.0")
    with pytest.raises(DeviceError, match=r"not 4\.0\.0"):
        FrodoOverlay()


def test_the_port_has_the_layout_of_the_header(tmp_path):
    facts = {
        "sizeof(fz_port)": ctypes.sizeof(port.NativePort),
        "sizeof(fz_buffer)": ctypes.sizeof(port.NativeBuffer),
        "FZ_PORT_REQUEST_BYTES": port.BUFFER_BYTES[0],
        "FZ_PORT_REPLY_BYTES": port.BUFFER_BYTES[1],
        "FZ_PORT_COUNTS_CYCLES": port.COUNTS_CYCLES,
        "FZ_PORT_SIMULATED": port.SIMULATED,
        "FZ_ERROR_DEVICE": port.ERROR_DEVICE,
        "FZ_ERROR_INTERRUPTED": port.ERROR_INTERRUPTED,
    }
    for kind, mirror in {"fz_port": port.NativePort, "fz_buffer": port.NativeBuffer}.items():
        facts |= {f"offsetof({kind}, {n})": getattr(mirror, n).offset for n, _ in mirror._fields_}
    source = "".join(f'static_assert({fact} == {value}, "");\n' for fact, value in facts.items())
    command = [tools.cxx(), "-fsyntax-only", "-xc++", "-I", ROOT / "host" / "include", "-"]
    tools.run(command, input=f"#include <frodozynq_port.h>\n{source}")
