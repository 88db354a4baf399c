"""Synthesise the kernel with Yosys, and show its area and logic delay.

The figures are Yosys's for the 7-series, not Vivado's, and the delay leaves out routing.
"""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from frodo_zynq import boards, fabrics
from frodo_zynq.commands import _options
from frodo_zynq.console import table

_RESOURCES = ("lut", "ff", "slices", "dsp", "bram36")
_HEADINGS = ("LUT sites", "FF", "least slices", "DSP", "BRAM36")


def configure(parser: argparse.ArgumentParser) -> None:
    _options.add_fabric(parser)
    parser.add_argument(
        "--vendor",
        type=Path,
        metavar="PATH",
        help="also show AMD's figures, from build.tcl's output folder or one of its reports",
    )
    _options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from frodo_zynq_flow import slow_logic, synth, vendor_reports

    fabric = fabrics.resolve(args.fabric)
    vendor = vendor_reports.read(args.vendor) if args.vendor else []
    report = synth.report(fabric) | {"vendor": [asdict(figures) for figures in vendor]}
    print(json.dumps(report, indent=2) if args.json else _text(report))
    slow_logic.warn(fabric.name, synth.synthesise(fabric), boards.clock_mhz(fabric.name))
    return 0


def _text(report: dict[str, Any]) -> str:
    def row(label: str, area: dict[str, float]) -> list[str]:
        return [label, *(f"{area[each]:,g}" if each in area else "-" for each in _RESOURCES)]

    by_size = sorted(report["processes"].items(), key=lambda item: -item[1]["lut"])
    rows = [*(row(name, area) for name, area in by_size), row("whole kernel", report)]
    for limit, label in (("part", report["part"]), ("budget", "its budget")):
        if shares := report[f"share_of_{limit}"]:
            rows.append([f"share of {label}", *(f"{shares[r]:.0%}" for r in _RESOURCES)])
    notes = [f"Logic delay: {report['logic_ns']:.2f} ns, without routing."]
    for figures in report["vendor"]:
        source = f"{figures['tool']}, {figures['scope']}, {figures['stage']}"
        rows.append(row(source, figures))
        if figures["period_ns"]:
            notes.append(f"Clock period: {figures['period_ns']:.2f} ns ({source}).")
    title = f"Fabric {report['fabric']}, synthesised by {report['tool']}"
    return "\n".join([title, "", table(["process", *_HEADINGS], rows), "", *notes])
