"""Lower and size a kernel of your own: its area, logic delay, and each loop's interval.

The figures are those of our translator and Yosys, not of AMD's tools. docs/kernels.md is the guide.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from frodo_zynq.commands import _options
from frodo_zynq.console import table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.cpp")
    parser.add_argument("--top", metavar="NAME", help="(default: the function with axis ports)")
    _options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from frodo_zynq import boards
    from frodo_zynq_flow import slow_logic, synth
    from frodo_zynq_flow.user_kernel import UserKernel

    kernel = UserKernel(args.file, args.top)
    lowered = kernel.lower()
    result = synth.synthesise_verilog(lowered.verilog, kernel.top)
    report = {
        "top": kernel.top,
        "tool": f"Yosys {synth.version()}",
        **asdict(result.total),
        "logic_ns": result.logic_ns,
        "critical_path": result.critical_path,
        "loops": [asdict(loop) for loop in lowered.loops],
    }
    print(json.dumps(report, indent=2) if args.json else _text(report))
    slow_logic.warn(kernel.top, result, boards.clock_mhz(None))
    return 0


def _text(report: dict[str, Any]) -> str:
    columns = {"position": "loop", "target": "asked II", "interval": "II", "depth": "stages"}
    rows = [[loop[key] or "-" for key in columns] for loop in report["loops"]]
    reasons = [
        f"The loop at {loop['position']} misses its interval:\n  {loop['reason']}"
        for loop in report["loops"]
        if loop["reason"]
    ]
    summary = (
        "{top}, synthesised by {tool}: {lut:,} LUTs, {ff:,} flip-flops, {dsp} DSPs, "
        "{bram36:g} BRAM36.\nLogic delay: {logic_ns:.2f} ns, without routing."
    ).format(**report)
    loops = [table(list(columns.values()), rows)] if rows else []
    return "\n\n".join([summary, *loops, *reasons])
