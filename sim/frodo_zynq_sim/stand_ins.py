"""Runs build.tcl against the stand-ins for AMD's tools in sim/vendor."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from frodo_zynq import boards, fabrics
from frodo_zynq.errors import InputError, ToolError
from frodo_zynq.paths import HLS, ROOT
from frodo_zynq_setup import cache, tools

VENDOR = Path("sim", "vendor")
_DEADLINE_S = 1800


def run_build(
    arguments: tools.Command,
    *,
    launchers: Sequence[str] = ("vivado", "vitis_hls"),
    release: str = "2022.1",
    conditions: Sequence[str] = (),
    root: Path = ROOT,
    cwd: Path | None = None,
) -> subprocess.CompletedProcess[str]:
    """Only the named `launchers` are on PATH, so that a real Vivado is never started."""
    tclsh = tools.program("tclsh", "tcl")
    with tempfile.TemporaryDirectory() as folder:
        for name in launchers:
            command = shlex.join([str(tclsh), str(root / VENDOR / "stand_in.tcl"), name])
            Path(folder, name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            Path(folder, name).chmod(0o755)
        environment = {
            "PATH": folder + os.pathsep + _path_without_vendor_tools(),
            "STAND_IN_RELEASE": release,
            "STAND_IN_CONDITIONS": " ".join(conditions),
        }
        script = root / "build.tcl"
        return tools.attempt(
            [tclsh, script, *arguments], cwd=cwd, env=environment, timeout=_DEADLINE_S
        )


def _path_without_vendor_tools() -> str:
    return os.pathsep.join(
        folder
        for folder in os.get_exec_path()
        if not any(Path(folder, name).exists() for name in ("vivado", "vitis_hls", "vitis-run"))
    )


def bitfile(fabric: fabrics.FabricLike | None = None) -> Path:
    """A frodo.bit and frodo.hwh for the simulated board, on a part that suits the fabric."""
    chosen = fabrics.resolve(fabric)
    fitting = [board.name for board in boards.load() if board.part == chosen.part]
    if not fitting:
        raise InputError(f"no board in overlay/boards.ini has an {chosen.part}")

    def make(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as output:
            clock = ["--clock", f"{boards.clock_mhz(chosen.name):g}"]
            result = run_build(
                ["--board", fitting[0], "--fabric", chosen.header, *clock, "--output", output]
            )
            if result.returncode:
                raise ToolError(result.stderr.strip())
            for name in ("frodo.bit", "frodo.hwh"):
                (folder / name).write_bytes(Path(output, name).read_bytes())

    sources = [ROOT / "build.tcl", ROOT / VENDOR, HLS, chosen.header]
    sources += sorted((ROOT / "overlay").glob("*.*"))
    return cache.build("stand-in", sources, make) / "frodo.bit"
