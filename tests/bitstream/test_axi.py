"""Our DMA against an AXI model that we did not write. axi_cases.py has the cases."""

import re
from dataclasses import asdict

from cocotb_tools.runner import get_results, get_runner

from frodo_zynq import block_design
from frodo_zynq.paths import ROOT
from frodo_zynq_flow import system

CASES = ROOT / "tests" / "bitstream" / "axi_cases.py"
PREFIXES = {"MAXIGP0": "gp_", "SAXIHP0": "hp_"}
# cocotbext-axi knows AXI4's widths, and insists on some pins that our DMA has no use for.
AXI4_BITS = {"len": 8, "lock": 1, "size": 3}
UNUSED = {"gp_arsize": 3, "gp_awsize": 3, "gp_awlen": 8, "hp_rid": 6, "hp_bid": 6}


def bench():
    ports = [f"input wire [{bits - 1}:0] {name}" for name, bits in UNUSED.items()]
    links, text = [], (system.RTL / "system.v").read_text()
    for way, top, pin in re.findall(r"^  (input|output) wire (?:\[(\d+):0\] )?(\w+)", text, re.M):
        name = PREFIXES[pin[:7]] + pin[7:].lower() if pin[:7] in PREFIXES else pin
        bits = AXI4_BITS.get(name[len("gp_ar") :], int(top or 0) + 1)
        ports.append(f"{way} wire [{bits - 1}:0] {name}".replace("[0:0]", ""))
        links.append(f".{pin}({name})")
    instance = f"{system.SYSTEM} #({block_design.load().dma_base}) system ({', '.join(links)});"
    return f"module bench ({', '.join(ports)});\n{instance}\nendmodule\n"


def test_the_dma_between_cocotbs_models(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    (tmp_path / "bench.v").write_text(bench())
    sources = [tmp_path / "bench.v", *system.dma_sources(), ROOT / "tests/kernel/loopback.v"]
    runner, common = get_runner("icarus"), {"hdl_toplevel": "bench", "build_dir": tmp_path}
    runner.build(sources=sources, timescale=("1ns", "1ps"), **common)
    results = runner.test(test_module="tests.bitstream.axi_cases", seed=1, **common)
    assert get_results(results) == (CASES.read_text().count("\n@case\n"), 0)


def test_the_dma_is_small():
    area = asdict(system.dma_area())
    assert 0 < area["lut"] <= 680  # With the job gate. The target is 1,200.
    assert area["dsp"] == area["bram36"] == 0
