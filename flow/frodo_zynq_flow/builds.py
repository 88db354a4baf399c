"""Builds a bitstream with open tools, and checks one by running what its bits describe."""

import json
import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from frodo_zynq import bit_file, build_record, clocks, device_tree, fabrics, files, plugins, shipped
from frodo_zynq.console import say
from frodo_zynq.errors import InputError, ToolError
from frodo_zynq_flow import bitstream, database, hwh, readback, synth, system, unstable
from frodo_zynq_flow.lower import TOP, kernel_verilog
from frodo_zynq_flow.readback.timing import Path as TimedPath
from frodo_zynq_flow.user_kernel import UserKernel

# Our timer only approaches Vivado's.
MARGIN, HOLD_SLACK_NS = 1.05, 0.03
QUICK = ("FrodoKEM-640-SHAKE",)
# Only the largest set reaches the top of every memory.
THOROUGH = (*QUICK, "FrodoKEM-1344-SHAKE")
SUFFIXES = (".bit", ".bin", ".hwh", ".dtso", ".json")

_PATHS_SHOWN = 5


def check(path: Path, algorithms: Sequence[str] = ()) -> dict[str, Any]:
    """Raises unless every bit is explained, hold is met, and the answers are the official ones.

    By default it runs the smallest set, with SHAKE and, if the fabric has it, with AES.
    """
    say(f"Decoding {path}")
    design = readback.read(path)
    timing = _timing(design)
    return {"part": design.part, **timing, **_answers(design, algorithms or QUICK, not algorithms)}


def worst_paths(path: Path) -> dict[str, Any]:
    """Of anyone's design, however little of it the check models."""
    say(f"Decoding {path}")
    recovery = readback.read_foreign(path)
    if recovery.unclocked:
        raise InputError(
            f"{path} cannot be timed: FCLK0 must clock all of it, and does not reach "
            f"{recovery.unclocked[0]}"
        )
    found = recovery.paths.analyse()

    def worst(paths: list[TimedPath], figure: str) -> list[dict[str, Any]]:
        return [
            {figure: round(ns, 3), "steps": [{"at": at, "ns": round(t, 3)} for at, t in steps]}
            for ns, steps in paths[:_PATHS_SHOWN]
        ]

    return {
        "part": recovery.device,
        "period_ns": round(found.period_ns, 3),
        "hold_slack_ns": round(found.hold_slack_ns, 3),
        "setup_paths": worst(found.longest, "period_ns"),
        "hold_paths": worst(found.shortest, "hold_slack_ns"),
    }


def build(
    plan: build_record.Build,
    kernel: fabrics.Fabric | UserKernel,
    output: Path,
    seed: int,
    force: bool,
) -> dict[str, Any]:
    """Returns the record. Nothing is written unless the timing and the check pass.

    A user's kernel has no known answers, so its circuit is decoded and timed, but not run.
    """
    part = database.device_of(plan.part)
    paths = [(output / shipped.BITFILE).with_suffix(suffix) for suffix in SUFFIXES]
    _check_output(output, paths, force)
    if isinstance(kernel, UserKernel):
        verilog, top, algorithms = kernel.lower().verilog, kernel.top, None
    else:
        verilog, top, algorithms = kernel_verilog(kernel), TOP, THOROUGH
    with tempfile.TemporaryDirectory() as folder:
        bitfile = Path(folder, shipped.BITFILE)
        written = bitstream.write(verilog, plan.fabric, part, bitfile, seed)
        say("Decoding the bitstream")
        design = readback.read(bitfile)
        timing = _timing(design)
        _demand_clock(design, plan.clock_mhz)
        answers = {} if algorithms is None else _answers(design, algorithms, aes_too=True)
        record = plan.as_json(
            **asdict(written),
            **timing,
            cycles=answers.get("cycles", {}),
            back_to_back_cycles=answers.get("back_to_back_cycles", {}),
            seed=seed,
            verilog=system.verilog_digest(verilog),
            tools={"yosys": synth.version(), **unstable.versions()},
        )
        texts = (hwh.text(plan, top), device_tree.overlay(plan.clock_mhz, plan.design), record)
        contents = [bitfile.read_bytes(), bit_file.for_linux(bitfile), *map(str.encode, texts)]
    output.mkdir(parents=True, exist_ok=True)
    files.write([files.Output(*each) for each in zip(paths, contents, strict=True)], force)
    return dict(json.loads(record))


def list_shipped() -> Iterator[dict[str, Any]]:
    for path in shipped.bitfiles():
        record = json.loads(path.with_suffix(".json").read_text())
        current = record["verilog"] == system.verilog_digest(kernel_verilog(record["fabric"]))
        yield record | {"path": str(path), "current": current}


def _answers(design: readback.Design, algorithms: Iterable[str], aes_too: bool) -> dict[str, Any]:
    return plugins.load("answers")(design.circuit, algorithms, aes_too)


def _check_output(output: Path, paths: list[Path], force: bool) -> None:
    """Now, and not after minutes of routing."""
    nearest = next(folder for folder in (output, *output.absolute().parents) if folder.exists())
    if nearest == output:
        files.check(paths, force=force)
    else:
        files.check([nearest / output.absolute().relative_to(nearest).parts[0]])


def _timing(design: readback.Design) -> dict[str, float]:
    timing = design.timing
    if timing.hold_slack_ns < HOLD_SLACK_NS:
        raise InputError(
            f"the bitstream has {timing.hold_slack_ns:.3f} ns of hold slack at "
            f"{timing.shortest[0].steps[-1][0]}, and needs {HOLD_SLACK_NS}"
        )
    routed_mhz = math.floor(10 * timing.mhz) / 10
    return {"routed_mhz": routed_mhz, "hold_slack_ns": round(timing.hold_slack_ns, 3)}


def _demand_clock(design: readback.Design, clock_mhz: float) -> None:
    routed = design.timing.mhz
    if routed >= MARGIN * clock_mhz:
        return
    steps = design.timing.longest[0].steps
    raise ToolError(
        f"the design routes at {routed:.1f} MHz, and {clock_mhz:.4g} MHz needs "
        f"{MARGIN * clock_mhz:.1f}. Its longest path leads from {steps[0][0]} to {steps[-1][0]}. "
        f"This routing would pass with --clock {clocks.at_most(routed / MARGIN):.4g}; "
        "another --seed may do better"
    )
