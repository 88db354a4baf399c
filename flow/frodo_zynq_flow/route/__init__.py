"""Places and routes a chip's netlist: placer.cpp places it, and router.cpp routes it.

nextpnr packs the cells, checks both results, and says which features to set.
"""

import os
from pathlib import Path

from frodo_zynq.paths import PACKAGE
from frodo_zynq_flow import clock_tree, database, unstable
from frodo_zynq_setup import cache, tools

DEADLINE_S = 4 * 3600

_FOLDER = Path(__file__).parent
_PACKAGES = (PACKAGE, Path(tools.__file__).parent, _FOLDER.parent)
# nextpnr's router is left only the way into the BUFG, and checks the rest. Its timing is unused.
_OPTIONS = ["--router", "router1", "--freq", "100", "--timing-allow-fail", "--no-tmdriv"]
# Its placer has nothing to move, but with control sets it fails on a tile full of flip-flops.
_OPTIONS += ["--placer-heap-no-ctrl-set"]


def route(netlist: Path, part: str, seed: int = 1) -> str:
    """Returns the FASM, as nextpnr wrote it."""
    program = unstable.nextpnr(database.device_of(part))
    options = ["--device", database.part_folder(part).name, "--seed", str(seed), *_OPTIONS]
    inputs: list[cache.Input] = [
        netlist,
        _FOLDER,
        Path(clock_tree.__file__),
        *options,
        *unstable.versions().values(),
    ]
    # Outside the cached folder, so that it can be followed, and read after a failure.
    log = cache.entry("route", inputs).with_suffix(".log")

    def make(folder: Path) -> None:
        files: tools.Command = ["--json", netlist, "--vopt", "fasm=chip.fasm", "--log", log]
        scripts: tools.Command = [
            "--pre-place",
            _FOLDER / "slices.py",
            "--pre-route",
            _FOLDER / "nets.py",
        ]
        command = [*program, *options, *files, *scripts, "--quiet"]
        settings = {
            "PLACER": str(compiled("placer")),
            "SEED": str(seed),
            "ROUTER": str(compiled("router")),
            "DEVICE": database.device_of(part),
            "CHIP": str(program[-1]),
            "PYTHONPATH": os.pathsep.join(str(package.parent) for package in _PACKAGES),
        }
        tools.run(command, cwd=folder, env=settings, timeout=DEADLINE_S, follow=True)

    notice = f"Placing and routing, which takes some minutes. nextpnr's log is {log}"
    return (cache.build("route", inputs, make, notice) / "chip.fasm").read_text()


def compiled(name: str) -> Path:
    source = _FOLDER / f"{name}.cpp"

    def make(folder: Path) -> None:
        tools.run([tools.cxx(), "-std=c++17", "-O3", source, "-o", folder / name])

    return cache.build(name, [source, *sorted(_FOLDER.glob("*.h"))], make) / name
