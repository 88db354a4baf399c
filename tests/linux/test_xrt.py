"""The xrt backend on Debian's XRT. Its noop shim stands in for zocl, and xrt_board.cpp gives it
registers and memory."""

import fcntl
import json
import mmap
import struct
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from frodo_zynq import block_design, boards, clocks
from frodo_zynq.overlay import metadata
from frodo_zynq.paths import ROOT
from frodo_zynq_setup import cache, tools
from frodo_zynq_sim import csim, native, rtl
from tests import model
from tests.linux.board_tools import XRT_INCLUDE, frodozynq, installed

SMALL = ("--alg", "FrodoKEM-640-SHAKE")
PUBLIC_HEADERS = ROOT / "host" / "include"
EMBEDDED_METADATA, MEM_TOPOLOGY, IP_LAYOUT = 2, 6, 8
SLOWEST_MHZ = boards.slowest_clock_mhz()
IO_PLL, FCLK0, GATE, RESET, SHIFTERS = (at // 4 for at in (0x108, 0x170, 0x178, 0x240, 0x900))


def make_zynq(root):
    """Gives `root` a Zynq's device tree and a sparse dev/mem. Returns the SLCR's words."""
    crystal = root / metadata.CRYSTAL.replace("*", "axi")
    crystal.parent.mkdir(parents=True)
    crystal.write_bytes((33_333_333).to_bytes(4, "big"))
    (root / "dev").mkdir()
    with (root / "dev" / "mem").open("w+b") as memory:
        memory.truncate(0xF8001000)
        slcr = memoryview(mmap.mmap(memory.fileno(), 0x1000, offset=0xF8000000)).cast("I")
    slcr[IO_PLL], slcr[FCLK0], slcr[SHIFTERS] = 30 << 12, 0x0010_1800, 0xF
    return slcr


@pytest.fixture(scope="module")
def noop(tmp_path_factory):
    """XRT looks for its shims in $XILINX_XRT/lib, which is not where Debian puts them."""
    installed()
    root = tmp_path_factory.mktemp("xrt")
    (root / "lib").symlink_to(next(Path("/usr/lib").glob("*/libxrt_noop.so.2")).parent)
    make_zynq(root)
    return {"XILINX_XRT": str(root), "XCL_EMULATION_MODE": "noop"}


@pytest.fixture(scope="module")
def preloaded(noop):
    source = Path(__file__).with_name("xrt_board.cpp")

    def make(folder):
        flags = ["-std=c++17", "-shared", "-fPIC", f"-isystem{XRT_INCLUDE}", f"-I{PUBLIC_HEADERS}"]
        tools.run([tools.cxx(), *flags, source, "-lxrt_coreutil", "-luuid", "-o", folder / "b.so"])

    folder = cache.build("xrt-board", [*native.toolchain(), source, PUBLIC_HEADERS], make)
    return noop | {"LD_PRELOAD": str(folder / "b.so")}


@pytest.fixture(scope="module")
def board(preloaded):
    return preloaded | {"BOARD_MODULE": str(csim.module("z7010"))}


def private_files(env):
    """Options that keep the backend away from this machine's own lock, FPGA manager and memory."""
    return "lock={XILINX_XRT}/lock,fpga_state={XILINX_XRT}/state,root={XILINX_XRT}".format(**env)


def on_xrt(env, *arguments, option="", **settings):
    env = env | {f"BOARD_{name.upper()}": str(value) for name, value in settings.items()}
    options = f"{private_files(env)},{option}"
    return frodozynq(*arguments, "--backend", "xrt", "--options", options, env=env)


def assert_fails(result, *messages):
    assert result.returncode == 1
    assert all(message in result.stdout + result.stderr for message in messages), result


def test_every_algorithm_gives_its_official_answer(board):
    result = on_xrt(board, "selftest", "--timeout", "600", options="stall=10")
    assert result.returncode == 0, result
    assert result.stdout.startswith("backend xrt, fabric z7010")
    assert result.stdout.count("ok, offload shake,") == len(model.ALGORITHMS)


def test_the_rtl_counts_the_same_cycles_as_behind_its_own_port(preloaded):
    module = rtl.module("z7010")
    results = [
        on_xrt(preloaded, "profile", *SMALL, "--timeout", "600", module=module),
        frodozynq("profile", *SMALL, "--backend", "rtl", "--module", module),
    ]
    through_xrt, direct = (json.loads(result.stdout)["operations"]["decaps"] for result in results)
    assert through_xrt["fabric_cycles"] == direct["fabric_cycles"] > 0


@pytest.mark.parametrize("sync", ["to_device", "from_device"])
def test_nothing_works_without_either_sync(board, sync):
    result = on_xrt(board, "selftest", *SMALL, **{"break": sync})
    assert (result.returncode, result.stdout) == (1, "")


RECOVERY = """
import sys
from frodo_zynq import Device, FrodoError, FrodoKEM

device = Device("xrt", options=sys.argv[1], timeout=1)
kem = FrodoKEM("FrodoKEM-640-SHAKE", device=device, offload="sample")
keys = set()
for attempt in range(40):
    try:
        keys.add(kem.keygen(bytes(64)))
    except FrodoError as error:
        print(error)
assert keys == {FrodoKEM("FrodoKEM-640-SHAKE", "cpu").keygen(bytes(64))}
"""


def test_the_next_operation_succeeds_after_each_fault(board):
    faults = ["mm2s_slave_error", "s2mm_decode_error", "s2mm_internal_error", "s2mm_no_tlast"]
    options = ",".join(f"fault={fault}@{10 + 6 * i}" for i, fault in enumerate(faults))
    library = str(installed() / "lib" / "libfrodozynq.so")
    env = board | {"BOARD_OPTIONS": options, "FRODO_ZYNQ_LIBRARY": library}
    errors = tools.run([sys.executable, "-c", RECOVERY, private_files(env)], env=env).splitlines()
    assert len(errors) == len(faults)
    for error, cause in zip(errors, ["slave", "decode", "internal", "timed out"], strict=True):
        assert cause in error


@pytest.mark.parametrize("base", [None, 0x41E00000])
def test_the_xclbin_describes_the_block_design(board, tmp_path, base):
    """Offsets and codes are those of XRT's xclbin.h. zocl insists on the sections' exact sizes."""
    path, design = tmp_path / "frodo.xclbin", block_design.load()
    option = f"base={base:#x}" if base else ""
    result = on_xrt(board, "selftest", *SMALL, "--offload", "none", option=option, xclbin=path)
    assert result.returncode == 0, result
    data = path.read_bytes()
    assert (data[:8], struct.unpack_from("<Q", data, 304)[0]) == (b"xclbin2\0", len(data))
    table = data[456:][: 40 * struct.unpack_from("<I", data, 448)[0]]
    sections = {kind: data[at:][:size] for kind, at, size in struct.iter_unpack("<I20xQQ", table)}
    assert set(sections) == {EMBEDDED_METADATA, MEM_TOPOLOGY, IP_LAYOUT}

    banks, used, address, tag = struct.unpack("<I4xxB14xQ16s", sections[MEM_TOPOLOGY])
    assert (banks, used, address, tag.rstrip(b"\0")) == (1, 1, 0, b"PSDDR")
    ips, kind, control, address, name = struct.unpack("<I4xIIQ64s", sections[IP_LAYOUT])
    assert (ips, kind, control, address) == (1, 1, 2 << 8, base or design.dma_base)
    assert name.rstrip(b"\0").decode() == f"axi_dma:{design.dma_instance}"
    project = ElementTree.fromstring(sections[EMBEDDED_METADATA])
    assert (project.tag, len(project.findall("platform/device/core"))) == ("project", 1)


def test_unmodified_xrt_takes_the_metadata_and_allocates(noop):
    """The noop shim puts every buffer at 0xdeadbeef, which is the first thing to be refused."""
    assert_fails(on_xrt(noop, "selftest"), "an address that the DMA cannot use")


def test_an_absent_xrt_is_named(noop, tmp_path):
    assert_fails(on_xrt(noop | {"XILINX_XRT": str(tmp_path)}, "selftest"), "XILINX_XRT")


@pytest.mark.parametrize(
    ("what", "message"), [("busy", "load the design's metadata"), ("memory", "allocate a DMA")]
)
def test_an_exception_on_opening_becomes_an_error(board, what, message):
    assert_fails(on_xrt(board, "selftest", **{"break": what}), f"XRT cannot {message}")


def test_an_exception_in_a_job_becomes_an_error(board):
    assert_fails(on_xrt(board, "selftest", **{"break": "registers"}), "XRT: cannot map the CU")


def test_an_empty_fabric_is_not_touched(board, tmp_path):
    state = tmp_path / "state"
    arguments = ("selftest", *SMALL, "--offload", "none")
    state.write_text("unknown\n")
    assert_fails(
        on_xrt(board, *arguments, option=f"fpga_state={state}"),
        "'unknown'",
        "load the frodo bitstream",
    )
    state.write_text("operating\n")
    assert on_xrt(board, *arguments, option=f"fpga_state={state}").returncode == 0


@pytest.mark.parametrize(
    ("found", "option", "mhz"),
    [
        pytest.param(0x0010_0400, "", SLOWEST_MHZ, id="too fast"),
        pytest.param(0x0020_1400, "", 25, id="a slower design's"),
        pytest.param(0x0020_1400, "clock_mhz=142.9", 1000 / 7, id="raised"),
        pytest.param(0x0010_0400, "clock_mhz=120", 1000 / 9, id="rounded down"),
        pytest.param(0x0010_0400, "clock_mhz=10", 10, id="both divisors"),
    ],
)
def test_the_clock_is_started_and_times_use_it(board, tmp_path, found, option, mhz):
    slcr = make_zynq(tmp_path)
    slcr[FCLK0], slcr[GATE] = found, 1
    result = on_xrt(
        board, "profile", *SMALL, "--offload", "none", option=f"root={tmp_path},{option}"
    )
    assert json.loads(result.stdout)["clock_mhz"] == pytest.approx(mhz, abs=0.002)
    divisor = (slcr[FCLK0] >> 8 & 63) * (slcr[FCLK0] >> 20 & 63)
    assert (divisor, slcr[GATE]) == (round(clocks.IO_PLL_MHZ / mhz), 0)


@pytest.mark.parametrize(("word", "value"), [(RESET, 0xF), (SHIFTERS, 0xA)])
def test_a_fabric_that_is_cut_off_is_not_touched(preloaded, tmp_path, word, value):
    """With no module behind the registers, an access would fail in other words."""
    make_zynq(tmp_path)[word] = value
    assert_fails(on_xrt(preloaded, "selftest", option=f"root={tmp_path}"), "level shifters are off")


def test_a_machine_that_cannot_be_checked_is_refused(noop, tmp_path):
    assert_fails(on_xrt(noop, "selftest", option=f"root={tmp_path}"), "not a Zynq-7000")
    make_zynq(tmp_path)
    (tmp_path / "dev" / "mem").unlink()
    assert_fails(on_xrt(noop, "selftest", option=f"root={tmp_path}"), "dev/mem", "needs root")


def test_a_dma_that_an_overlay_holds_is_not_touched(board, tmp_path):
    lock = tmp_path / "lock"
    with lock.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        assert_fails(on_xrt(board, "selftest", option=f"lock={lock}"), "in use", str(lock))
    assert_fails(on_xrt(board, "selftest", option=f"lock={lock}/x"), "cannot open")


@pytest.mark.parametrize("option", ["base=", "base=0x40400004", "base=0x100000000", "bass=1"])
def test_a_bad_option_is_named(noop, option):
    assert_fails(on_xrt(noop, "selftest", option=option), "base")


@pytest.mark.parametrize("mhz", ["", "0", "251", "nan", "100MHz"])
def test_a_bad_clock_is_named(noop, mhz):
    assert_fails(on_xrt(noop, "selftest", option=f"clock_mhz={mhz}"), "must be 1 to 250")


def test_auto_leaves_xrt_alone(board):
    """XRT cannot tell which bitstream is loaded, and another design's registers are not ours."""
    assert frodozynq("selftest", *SMALL, env=board).stdout.startswith("backend cpu")


def test_the_backend_compiles_for_armhf(tmp_path):
    """Debian has no XRT for armhf, so nothing can be linked."""
    installed()
    compiler = tools.program("arm-linux-gnueabihf-g++", "g++-arm-linux-gnueabihf")
    (tmp_path / "uuid").symlink_to("/usr/include/uuid")
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror", "-Wno-psabi", f"-I{PUBLIC_HEADERS}"]
    flags += [f"-isystem{XRT_INCLUDE}", f"-isystem{tmp_path}"]
    flags += ["-DFZ_DMA_BASE=0", '-DFZ_DMA_INSTANCE="dma"', "-DFZ_SLOWEST_MHZ=1"]
    tools.run([compiler, *flags, "-c", *ROOT.glob("host/xrt/*.cpp")], cwd=tmp_path)
    assert {path.read_bytes()[18] for path in tmp_path.glob("*.o")} == {40}  # EM_ARM
