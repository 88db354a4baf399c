"""Check, simulate and synthesise a set of fabrics.

Each fabric must give the official answer as RTL. Results are cached, so a sweep that was
interrupted resumes. A large fabric takes several minutes.
"""

from __future__ import annotations

import argparse
import csv
import json
import sys
from typing import TYPE_CHECKING

from frodo_zynq import fabrics
from frodo_zynq.algorithm import find
from frodo_zynq.commands import _options
from frodo_zynq.console import say, table

if TYPE_CHECKING:
    from frodo_zynq_sim.sweep import Point

ALGORITHM = "FrodoKEM-640-SHAKE"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fabric",
        action="extend",
        nargs="+",
        help="names, paths of a fabric.h, or settings such as lanes=4,dsp=no "
        "(default: the named fabrics and a few points between them)",
    )
    _options.add_algorithm(parser, ALGORITHM)
    parser.add_argument(
        "--host",
        choices=("native", "a9"),
        default="native",
        help="a9 adds the estimated latency to the JSON, where the CPU does a part",
    )
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="print only JSON on standard output")
    formats.add_argument("--csv", action="store_true", help="print only CSV on standard output")


def run(args: argparse.Namespace) -> int:
    from frodo_zynq_flow import slow_logic
    from frodo_zynq_sim import sweep

    algorithm = find(args.alg or ALGORITHM)
    points = sweep.sweep(
        args.fabric or [*fabrics.names(), *sweep.OTHER_POINTS], algorithm, args.host
    )
    rows = [_row(point) for point in points]
    if args.json:
        print(json.dumps([point.as_json() for point in points], indent=2))
    elif args.csv:
        rows = [row | _context(point) for row, point in zip(rows, points, strict=True)]
        writer = csv.DictWriter(sys.stdout, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    else:
        print(f"{algorithm}. Area and delay: Yosys. Cycles: simulated, by Verilator.\n")
        header = [name.removesuffix("_cycles") for name in rows[0]]
        print(table(header, [list(row.values()) for row in rows]))
        print("\nproduct is A S alone, from the fabric's own generator.")
    for point in points:
        if point.fits is False:
            say(f"{point.name} does not fit an {point.fabric.part} beside AMD's DMA")
        slow_logic.warn(point.name, point.synthesis, point.measured.clock_mhz)
    return 0


def _row(point: Point) -> dict[str, object]:
    area, operations = point.synthesis.total, point.measured.operations
    return {
        "fabric": point.name,
        "lanes": point.fabric.lanes,
        "multipliers": point.fabric.multipliers,
        "generator": point.fabric.generator,
        "lut": area.lut,
        "ff": area.ff,
        "dsp": area.dsp,
        "bram36": area.bram36,
        "logic_ns": point.synthesis.logic_ns,
        **{f"{name}_cycles": each.profile.fabric_cycles for name, each in operations.items()},
        "product_cycles": point.product_cycles,
    }


def _context(point: Point) -> dict[str, object]:
    return {"part": point.fabric.part, "fits": point.fits, "algorithm": point.measured.algorithm}
