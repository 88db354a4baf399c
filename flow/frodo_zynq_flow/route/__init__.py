"""Places and routes the netlist that `frodo-zynq synth` reports.

nextpnr packs, routes and times it, and anneal.cpp places it. The clock is nextpnr's estimate for
the accelerator alone on the part, and leaves out the paths to and from DSPs and RAMB36s.
"""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from frodo_zynq import fabrics
from frodo_zynq.errors import InputError
from frodo_zynq_flow import cache, synth, tools, unstable

TARGET_MHZ = 100
DEADLINE_S = 4 * 3600

_FOLDER = Path(__file__).parent
_MOVES_PER_UNIT = 24
# Any three pins would do, if the first can carry a clock. These are on the CLG400 package.
_PACKAGE = "clg400"
_PADS = {"clock": "K17", "serial_in": "G15", "serial_out": "M14"}
_OPTIONS = ("--router", "router2", "--freq", str(TARGET_MHZ), "--timing-allow-fail")
_WRAP = """
read_verilog -lib +/xilinx/cells_sim.v
read_json kernel.json
read_verilog pins.v
hierarchy -top pins
flatten -noscopeinfo
json -o design.json pins
"""


@dataclass(frozen=True)
class Routed:
    mhz: float
    log: Path


def route(fabric: fabrics.FabricLike | None = None, seed: int = 1) -> Routed:
    resolved = fabrics.resolve(fabric)
    if _PACKAGE not in resolved.part.lower():
        raise InputError(f"routing knows the pins of the {_PACKAGE} only, not {resolved.part}")
    program = unstable.nextpnr(synth.device_of(resolved))
    netlist = synth.synthesise(resolved).netlist
    options = ["--device", resolved.part.lower(), "--seed", str(seed), *_OPTIONS]
    inputs: list[cache.Input] = [netlist, _FOLDER, *options]
    # Outside the cached folder, so that it can be followed, and read after a failure.
    log = cache.entry("route", inputs).with_suffix(".log")

    def make(folder: Path) -> None:
        _prepare(netlist, folder)
        files = ["--json", "design.json", "--vopt", "xdc=pins.xdc", "--report", "report.json"]
        files += ["--pre-place", str(_FOLDER / "slices.py")]
        settings = {"ANNEAL": str(annealer()), "ANNEAL_SETTINGS": f"{seed} {_MOVES_PER_UNIT}"}
        command = [*program, *options, *files, "--quiet", "--log", log]
        tools.run(command, cwd=folder, env=settings, timeout=DEADLINE_S)
        for name in ("kernel.json", "design.json"):
            (folder / name).unlink()

    notice = f"Placing and routing {resolved.name}, which takes many minutes. The log is {log}"
    report = json.loads((cache.build("route", inputs, make, notice) / "report.json").read_text())
    return Routed(min(clock["achieved"] for clock in report["fmax"].values()), log)


def annealer() -> Path:
    source = _FOLDER / "anneal.cpp"

    def make(folder: Path) -> None:
        tools.run([tools.cxx(), "-std=c++17", "-O2", source, "-o", folder / "anneal"])

    return cache.build("anneal", [source], make) / "anneal"


def _prepare(netlist: Path, folder: Path) -> None:
    """Writes design.json and pins.xdc."""
    shutil.copyfile(netlist, folder / "kernel.json")
    shutil.copyfile(_FOLDER / "pins.v", folder / "pins.v")
    synth.yosys(_WRAP, folder)
    (folder / "pins.xdc").write_text(
        "".join(
            f"set_property {setting} [get_ports {port}]\n"
            for port, pad in _PADS.items()
            for setting in (f"PACKAGE_PIN {pad}", "IOSTANDARD LVCMOS33")
        )
    )
