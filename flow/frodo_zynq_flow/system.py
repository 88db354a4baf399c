"""The whole chip: the processor's ports, the DMA of overlay/rtl, and a kernel."""

import json
import shutil
from dataclasses import astuple, dataclass
from pathlib import Path

from frodo_zynq import block_design
from frodo_zynq.paths import ROOT
from frodo_zynq_flow import block_rams, netlist, synth
from frodo_zynq_flow.lower import TOP, kernel_verilog
from frodo_zynq_setup import cache

RTL = ROOT / "overlay" / "rtl"
SYSTEM = "frodo_system"

_CHIP = RTL / "top.v"
_LINK = """
read_verilog -lib +/xilinx/cells_sim.v +/xilinx/cells_xtra.v
read_json accelerator.json
read_json system.json
read_verilog top.v
chparam -set MM2S_LINE {d.mm2s_line} -set S2MM_LINE {d.s2mm_line} frodo_top
hierarchy -top frodo_top
flatten -noscopeinfo
opt_clean
json -o chip.json frodo_top
"""


@dataclass(frozen=True)
class Chip:
    netlist: Path  # flat, in Yosys's JSON
    area: synth.Area


def dma_sources() -> list[Path]:
    """With a `frodo_kernel`, these make `frodo_system`."""
    return sorted(path for path in RTL.glob("*.v") if path != _CHIP)


def verilog_digest(kernel: Path) -> str:
    """Stands for all the Verilog that a bitstream is made from, and for its settings."""
    return cache.digest([RTL, kernel, repr(block_design.load())])


def dma_area() -> synth.Area:
    return synth.area(_mapped_dma(gated=True))


def link(kernel: Path, name: str) -> Chip:
    """`name` is the build's fabric. A user's kernel, "kernel:TOP", gets no job gate."""
    accelerator = synth.synthesise_verilog(kernel, name).netlist
    dma = json.dumps({SYSTEM: _mapped_dma(gated=not name.startswith("kernel:"))})
    script = _LINK.format(d=block_design.load())

    def make(folder: Path) -> None:
        shutil.copyfile(accelerator, folder / "accelerator.json")
        shutil.copyfile(_CHIP, folder / "top.v")
        (folder / "system.json").write_text(f'{{"modules": {dma}}}')
        synth.yosys(script, folder)
        (chip,) = json.loads((folder / "chip.json").read_text())["modules"].values()
        netlist.give_each_net_one_pin(chip)
        block_rams.fill_in(chip)
        (folder / "chip.json").write_text(json.dumps({"modules": {"frodo_top": chip}}))
        (folder / "area.json").write_text(json.dumps(astuple(synth.area(chip))))
        (folder / "accelerator.json").unlink()

    inputs: list[cache.Input] = [accelerator, dma, _CHIP, script]
    inputs += [Path(netlist.__file__), Path(block_rams.__file__)]
    folder = cache.build("chip", inputs, make)
    return Chip(folder / "chip.json", synth.Area(*json.loads((folder / "area.json").read_text())))


def _mapped_dma(gated: bool) -> netlist.Module:
    ports = kernel_verilog().read_text().partition(f"module {TOP} (")[2].partition(";")[0]
    text = "".join(path.read_text() for path in dma_sources())
    text += f"(* blackbox *) module {TOP} ({ports};\nendmodule\n"
    parameters = f"-chparam BASE {block_design.load().dma_base} -chparam GATED {gated:d}"
    return synth.map_module(SYSTEM, text, parameters)
