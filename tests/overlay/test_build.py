"""build.tcl, run against the stand-ins for AMD's tools."""

import numpy as np
import pytest

from frodo_zynq import bit_file, block_design, boards, build_record, fabrics
from frodo_zynq.overlay import metadata
from frodo_zynq.paths import ROOT
from frodo_zynq_flow.lower import kernel_verilog
from frodo_zynq_setup import tools
from frodo_zynq_sim import stand_ins
from tests.overlay import hwh
from tests.overlay.conftest import Checkout

BOARDS = {
    "pynq-z1": ("7z020", "z7020", 50, 512),
    "pynq-z2": ("7z020", "z7020", 50, 512),
    "zybo-z7-10": ("7z010", "z7010", 33.333333, 1024),
    "microzed-7010": ("7z010", "z7010", 33.333333, 1024),
}
OUTPUTS = {"frodo.bit", "frodo.bin", "frodo.hwh", "frodo.json", "frodo_platform.xsa", "reports"}
USERS_FABRIC = fabrics.resolve("z7010").header.read_text().replace('"z7010"', '"mine"')


def built_fabric(checkout):
    payload = bit_file.payload(checkout.output / "frodo.bit")
    return payload.removeprefix(metadata.STAND_IN_MARK).decode().strip()


@pytest.mark.parametrize("conditions", [[], ["no_board_files"]])
@pytest.mark.parametrize("board", BOARDS)
def test_every_board_builds_with_or_without_its_board_file(checkout, board, conditions):
    device, fabric, crystal, memory = BOARDS[board]
    system = checkout.build(board=board, conditions=conditions)
    ps = hwh.parameters(hwh.module(system, "processing_system7"))
    record = build_record.read(checkout.output)

    assert {path.name for path in checkout.output.iterdir()} - {"frodo-work"} == OUTPUTS
    assert system.find("SYSTEMINFO").get("DEVICE") == device
    assert built_fabric(checkout) == fabrics.resolve(fabric).header.read_text().strip()
    assert float(ps["PCW_CRYSTAL_PERIPHERAL_FREQMHZ"]) == crystal
    assert float(ps["PCW_IO_IO_PLL_FREQMHZ"]) == 1000
    assert float(ps["PCW_ACT_FPGA0_PERIPHERAL_FREQMHZ"]) == pytest.approx(record.clock_mhz, 1e-4)
    assert record == build_record.plan(board, clock_mhz=100)
    assert hwh.ranges(hwh.module(system, "axi_dma")) == [(0, (memory << 20) - 1)] * 2


def test_the_design_is_the_one_that_software_expects(checkout):
    design, system = block_design.load(), checkout.build()
    ps, dma = hwh.module(system, "processing_system7"), hwh.module(system, "axi_dma")
    concat = hwh.module(system, "xlconcat")

    assert hwh.ranges(ps) == [(design.dma_base, design.dma_base + design.dma_range - 1)]
    assert hwh.parameters(ps)["PCW_S_AXI_HP0_DATA_WIDTH"] == "64"
    assert hwh.parameters(dma)["c_sg_length_width"] == "26"
    assert hwh.driver(ps, "IRQ_F2P") == f"{concat.get('INSTANCE')}/dout"
    assert hwh.driver(concat, "In0") == "low/dout"
    assert hwh.driver(concat, f"In{design.mm2s_spi - 29}") == "axi_dma_0/mm2s_introut"
    assert hwh.driver(concat, f"In{design.s2mm_spi - 29}") == "axi_dma_0/s2mm_introut"
    assert "smartconnect" not in {m.get("MODTYPE") for m in system.iter("MODULE")}


def test_a_soft_reset_of_the_dma_resets_the_kernel_through_the_gate(checkout):
    system = checkout.build()
    gate, kernel = hwh.module(system, "frodo_gate"), hwh.module(system, "frodo_kernel")
    assert hwh.driver(gate, "resetn") == "axi_dma_0/mm2s_prmry_reset_out_n"
    assert hwh.driver(kernel, "ap_rst_n") == "gate/kernel_resetn"
    buses = {bus.get("BUSNAME") for bus in kernel.iter("BUSINTERFACE")}
    assert "gate_m_request" in buses
    assert buses < {bus.get("BUSNAME") for bus in gate.iter("BUSINTERFACE")}


def test_the_bin_is_the_payload_with_its_words_swapped(checkout):
    checkout.build()
    payload = bit_file.payload(checkout.output / "frodo.bit")
    swapped = np.frombuffer(payload, "u4").byteswap().tobytes()
    assert (checkout.output / "frodo.bin").read_bytes() == swapped != payload


def test_bit_to_bin_keeps_every_byte_value(tmp_path):
    payload = bytes(range(256))
    header = bytes.fromhex("00090ff00ff00ff00ff0000001") + b"a\0\2x\0e\0\0\1\0"
    (tmp_path / "x.bit").write_bytes(header + payload)
    (tmp_path / "cut.bit").write_bytes(header + payload[:-4])
    script = f"""source {{{ROOT}/overlay/files.tcl}}
        write_file x.bin [bit_to_bin [read_file x.bit]]
        catch {{bit_to_bin [read_file cut.bit]}} message; puts $message"""
    assert "incomplete" in tools.run([tools.program("tclsh", "tcl")], cwd=tmp_path, input=script)
    assert (tmp_path / "x.bin").read_bytes() == np.frombuffer(payload, "u4").byteswap().tobytes()


@pytest.mark.parametrize(
    ("release", "launchers", "conditions", "used"),
    [
        ("2022.1", ["vitis_hls"], [], "vitis_hls"),
        ("2024.1", ["vitis_hls", "vitis-run"], [], "vitis-run"),
        ("2025.1", ["vitis-run"], [], "vitis-run"),
        ("2025.2", ["vitis-run"], ["retired_cores"], "vitis-run"),
    ],
)
def test_releases_and_launchers(checkout, release, launchers, conditions, used):
    system = checkout.build(
        release=release, launchers=["vivado", *launchers], conditions=conditions
    )
    assert f"stand-in for {used} " in (checkout.output / "reports" / "hls.log").read_text()
    assert ("smartconnect" in {m.get("MODTYPE") for m in system.iter("MODULE")}) == bool(conditions)


@pytest.mark.parametrize("name", ["with spaces", '[exit 9] $x {é" |<'])
def test_paths_stay_text(tmp_path, monkeypatch, name):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    checkout = Checkout(tmp_path / name)
    header = checkout.root / f"{name}.h"
    header.write_text(f'// [exit 9] $x {{ \\ "\n{USERS_FABRIC}')
    checkout.build("--fabric", header)
    assert built_fabric(checkout) == header.read_text().strip()


def test_relative_paths_start_at_the_current_folder(checkout, tmp_path):
    (tmp_path / "fabric.h").write_text(USERS_FABRIC)
    arguments = ["--board=zybo-z7-10", "--fabric=.", "--output=here"]
    result = stand_ins.run_build(arguments, root=checkout.root, cwd=tmp_path)
    assert f"fabric mine at {boards.find('zybo-z7-10').untuned_clock_mhz:g} MHz" in result.stdout
    assert (tmp_path / "here" / "frodo.bit").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_fabric_from_another_editor(checkout, tmp_path, encoding):
    text = f'// \xb5s\n/*\n#define FZ_PART "xc7z100"\n*/\n{USERS_FABRIC}'.replace("\n", "\r\n")
    (tmp_path / "fabric.h").write_bytes(text.encode(encoding))
    checkout.build("--fabric", tmp_path / "fabric.h")
    assert built_fabric(checkout).endswith(USERS_FABRIC.strip())


def test_a_fabric_from_settings(checkout):
    checkout.install_python()
    checkout.build("--fabric", "tiny,multipliers=16")
    lines = built_fabric(checkout).splitlines()
    assert {"#define FZ_LANES 1", "#define FZ_MULTIPLIERS 16"} <= set(lines)


@pytest.mark.parametrize(
    ("fabric", "message"),
    [
        ("lanes=17", "is impossible: a fabric has 1 to 16 lanes"),
        ("z7010,multipliers=4", "add multipliers before lanes"),
        ("z7020,lanes=4", "does not fit"),
        (">lanes=1", "unknown fabric setting '>lanes'"),
    ],
)
def test_impossible_settings_get_their_reason(checkout, fabric, message):
    checkout.install_python()
    assert message in checkout.refusal("--fabric", fabric, board="zybo-z7-10")


def test_an_impossible_header_gets_its_reason(checkout, tmp_path):
    checkout.install_python()
    (tmp_path / "fabric.h").write_text(USERS_FABRIC.replace("MULTIPLIERS 32", "MULTIPLIERS 3"))
    assert "a lane has 1, 2, 4, 8, 16 or 32" in checkout.refusal("--fabric", tmp_path)


@pytest.mark.parametrize(("asked", "made"), [("125", 125), ("83.3", 83.333333), ("50", 50)])
def test_the_clock(checkout, asked, made):
    checkout.build("--clock", asked)
    assert metadata.read_hwh(checkout.output / "frodo.hwh").clock_mhz == made


def test_a_missed_clock_names_one_that_can_be_built(checkout):
    message = checkout.refusal("--clock", "83.3", conditions=["negative_setup"])
    assert "negative setup slack at 83.333 MHz: -0.25 ns" in message
    assert "would pass with --clock 76.92." in message
    checkout.build("--clock", "76.92")
    assert build_record.read(checkout.output) == build_record.plan("pynq-z2", clock_mhz=76.9)


def test_another_pll_is_reported(checkout):
    result = checkout.run(board="zybo-z7-10", conditions=["other_pll"])
    assert "assumes an IO PLL of 1600" in result.stdout


def test_the_open_flow_needs_no_hls_and_builds_what_is_simulated(tmp_path):
    arguments = ["--board", "zybo-z7-10", "--open-flow", "--output", tmp_path]
    result = stand_ins.run_build(arguments, launchers=["vivado"])
    assert result.returncode == 0, result.stderr
    work = tmp_path / "frodo-work"
    assert (work / "kernel.sv").read_bytes() == kernel_verilog("z7010").read_bytes()
    assert metadata.read_hwh(tmp_path / "frodo.hwh").dma_base == block_design.load().dma_base

    lint = ["--lint-only", "-Wno-fatal", "-Wno-lint", "-Wno-style", "-Werror-PINMISSING"]
    sources = ["--top-module", "frodo_kernel_wrapper", "kernel_wrapper.v", "kernel.sv"]
    tools.run([tools.program("verilator"), *lint, *sources], cwd=work)


@pytest.mark.parametrize("open_flow", [False, True])
def test_a_kernel_of_ones_own(checkout, tmp_path, open_flow):
    (folder := tmp_path / "my [kernels]").mkdir()
    text = (ROOT / "hls" / "textbook" / "shake128.cpp").read_text().replace("request", "in")
    (folder / "size.h").write_text("// void other(int) {\n")
    source = folder / "$x y.cpp"
    source.write_text(f'\ufeff#include "size.h"\n{text}', encoding="utf-8", newline="\r\n")
    checkout.install_python()
    system = checkout.build("--kernel", source, *["--open-flow"] * open_flow)

    kernel = hwh.module(system, "frodo_kernel_wrapper" if open_flow else "shake128")
    assert hwh.driver(kernel, "ap_rst_n") == "axi_dma_0/mm2s_prmry_reset_out_n"
    assert build_record.read(checkout.output).fabric == "kernel:shake128"
    if open_flow:
        assert " shake128_process (" in (checkout.output / "frodo-work" / "kernel.sv").read_text()


@pytest.mark.parametrize(
    ("old", "new", "arguments", "message"),
    [
        ("ap_ctrl_none", "ap_ctrl_hs", [], "nothing would start shake128"),
        ("#pragma HLS INTERFACE axis", "//", [], "found 0: name it with --top"),
        ("", "", ["--top", "[exit]"], "--top is a function's name"),
        ("", "", ["--fabric", "tiny"], "without --fabric"),
    ],
)
def test_what_is_no_kernel(checkout, old, new, arguments, message):
    source = checkout.root / "hls" / "textbook" / "shake128.cpp"
    source.write_text(source.read_text().replace(old, new))
    assert message in checkout.refusal("--kernel", source, *arguments)


def test_verilog_from_elsewhere(checkout, tmp_path):
    checkout.build()
    (tmp_path / "k.sv").write_text("module frodo_kernel;\nendmodule\n")
    system = checkout.build("--verilog", tmp_path / "k.sv", launchers=["vivado"])
    assert hwh.driver(hwh.module(system, "frodo_kernel_wrapper"), "ap_clk") == "ps/FCLK_CLK0"
    assert not (checkout.output / "reports" / "csynth.xml").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--board", "arty"], 'unknown board "arty": choose from pynq-z1, pynq-z2, zybo'),
        (["--fabric", "z9"], 'unknown fabric "z9": give one of'),
        (["--fabric", "lanes=4"], "fabric settings need Python"),
        (["--fabric", ROOT / "LICENSE"], "does not define FZ_PART"),
        (["--board", "zybo-z7-10", "--fabric", "z7020"], "fabric z7020 does not fit"),
        (["--clock", "80"], "cannot be 80: take 76.92 or 83.33"),
        (["--clock", "[exit]"], "1000 MHz divided by"),
        (["--clock"], "--clock needs a value"),
        (["--jobs", "0"], "--jobs is a number"),
        (["--verilog", "absent.sv"], "absent.sv is not a file"),
        (["--open-flow"], "the open flow is not installed"),
        (["--bord", "x"], 'unknown option "--bord"'),
    ],
)
def test_bad_arguments(checkout, arguments, message):
    assert message in checkout.refusal(*arguments)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"launchers": ["vitis_hls"]}, "vivado is not on PATH"),
        ({"launchers": ["vivado"]}, "vitis-run or vitis_hls is not on PATH"),
        ({"release": "2021.2"}, "Vivado 2021.2 is too old"),
    ],
)
def test_missing_tools(checkout, options, message):
    assert message in checkout.refusal(**options)


@pytest.mark.parametrize("release", ["2022.1", "2025.1"])
@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("failed_csim", "the C simulation failed"),
        (
            "missed_interval",
            "missed an initiation interval:\n  function 'lane<1, 2>': II = 2, not 1",
        ),
        ("dropped_pipeline", "pipeline directive for function 'sponge'"),
        ("no_pipelines", "reported no pipeline"),
        ("crash_vitis_hls", "vitis_hls stopped early"),
        ("crash_vivado", "vivado stopped early"),
        ("overruled_property", "c_sg_length_width to 14, not 26"),
        ("failed_synth_1", "synthesis failed"),
        (
            "too_large",
            "does not fit the part. After synthesis it has\n  Slice LUTs: 99999 of 53200",
        ),
        ("failed_impl_1", "implementation failed"),
        ("negative_setup", "negative setup slack at "),
        ("negative_hold", "negative hold slack"),
        ("unconstrained", "the clock is not constrained"),
    ],
)
def test_a_failing_tool_stops_the_build(checkout, release, condition, message):
    assert message in checkout.refusal(conditions=[condition], release=release)


def test_a_failed_build_leaves_the_last_good_one(checkout):
    checkout.build()
    before = {path: path.read_bytes() for path in checkout.output.glob("frodo.*")}
    assert checkout.run("--fabric", "z7010", conditions=["negative_setup"]).returncode == 1
    assert {path: path.read_bytes() for path in checkout.output.glob("frodo.*")} == before


def test_a_folder_of_the_users_is_not_deleted(checkout):
    notes = checkout.output / "frodo-work" / "notes.txt"
    notes.parent.mkdir(parents=True)
    notes.write_text("mine")
    assert "is in the way" in checkout.refusal()
    assert notes.read_text() == "mine"


def test_help_needs_no_tool_and_lists_every_board_and_fabric():
    result = stand_ins.run_build(["--help"], launchers=[])
    assert result.returncode == 0
    assert all(name in result.stdout for name in [*BOARDS, *fabrics.names()])
