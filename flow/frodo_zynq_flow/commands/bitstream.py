"""Build a bitstream with open tools, check or time one, or list those that are shipped.

A check decodes the .bit file, times it, and runs the circuit that it describes in simulation.
A build takes 3 to 12 minutes, and writes nothing unless its timing and its check pass.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from frodo_zynq import boards, build_record, fabrics
from frodo_zynq.algorithm import find
from frodo_zynq.commands import _options
from frodo_zynq.console import table
from frodo_zynq.errors import InputError

_FOR_BUILDS = ("fabric", "kernel", "clock", "seed", "output", "force")
_LISTED = ("part", "fabric", "clock_mhz", "routed_mhz", "lut", "current", "path")


def configure(parser: argparse.ArgumentParser) -> None:
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("--board", help=f"build for {', '.join(b.name for b in boards.load())}")
    task.add_argument("--check", type=Path, metavar="FILE.bit", help="decode and run this one")
    task.add_argument("--timing", type=Path, metavar="FILE.bit", help="time this one, or Vivado's")
    task.add_argument("--list", action="store_true", help="list the shipped ones")
    holds = parser.add_mutually_exclusive_group()
    holds.add_argument("--fabric", help="a name, a fabric.h or settings (default: the board's)")
    holds.add_argument("--kernel", metavar="FILE.cpp", help="your own, in place of the accelerator")
    parser.add_argument("--top", metavar="NAME", help="its function, if several have axis ports")
    parser.add_argument(
        "--clock",
        type=float,
        metavar="MHZ",
        help="(default: the board's for a shipped fabric, or else 100)",
    )
    parser.add_argument("--seed", type=int, help="of the placement (default: the board's)")
    parser.add_argument("--output", type=Path, metavar="DIR", help="(default: build/BOARD)")
    parser.add_argument(
        "--alg",
        action="append",
        help="what --check runs; may be repeated (default: 640-SHAKE, and 640-AES if it has AES)",
    )
    _options.add_force(parser)
    _options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from frodo_zynq_flow import builds
    from frodo_zynq_flow.user_kernel import UserKernel

    if args.board is None and (given := [n for n in _FOR_BUILDS if getattr(args, n)]):
        raise InputError(f"--{given[0]} is for a build: it needs --board")
    if args.alg and not args.check:
        raise InputError("--alg is for --check")
    if args.top and args.kernel is None:
        raise InputError("--top is for --kernel")
    result: Any
    if args.list:
        result = list(builds.list_shipped())
        text = table(list(_LISTED), [[_shown(entry[key]) for key in _LISTED] for entry in result])
    elif args.check:
        result = builds.check(args.check, [find(a).name for a in args.alg or ()])
        text = _describe(result)
    elif args.timing:
        result = builds.worst_paths(args.timing)
        text = _describe_timing(result)
    else:
        board = boards.find(args.board)
        fabric = fabrics.resolve(args.fabric or board.fabric)
        plan = build_record.plan(board.name, fabric, args.clock)
        kernel = None if args.kernel is None else UserKernel(args.kernel, args.top)
        if kernel:
            clock_mhz = board.untuned_clock_mhz if args.clock is None else plan.clock_mhz
            plan = replace(plan, fabric=f"kernel:{kernel.top}", clock_mhz=clock_mhz)
        output = args.output or Path("build", board.name)
        seed = board.seed if args.seed is None else args.seed
        if not 0 <= seed < 1 << 31:
            raise InputError(f"the seed must be 0 to {(1 << 31) - 1}, not {seed}")
        result = builds.build(plan, kernel or fabric, output, seed, args.force)
        text = f"{_describe(result)}\nWritten to {output}, for {plan.clock_mhz:.4g} MHz."
    print(json.dumps(result, indent=2) if args.json else text)
    return 0


def _shown(value: object) -> object:
    return ("no", "yes")[value] if isinstance(value, bool) else value


def _describe_timing(result: dict[str, Any]) -> str:
    parts = [
        f"Estimated with Project X-Ray's delays, for speed grade 1: the period is "
        f"{result['period_ns']} ns ({1000 / result['period_ns']:.1f} MHz), "
        f"and the hold slack {result['hold_slack_ns']} ns."
    ]
    for paths, figure in (("setup_paths", "period_ns"), ("hold_paths", "hold_slack_ns")):
        rows = [[p["steps"][0]["at"], p["steps"][-1]["at"], p[figure]] for p in result[paths]]
        parts.append(table(["from", "to", figure], rows))
    return "\n\n".join(parts)


def _describe(result: dict[str, Any]) -> str:
    rows = [
        [algorithm, operation, cycles, result["back_to_back_cycles"][algorithm][operation]]
        for algorithm, operations in result["cycles"].items()
        for operation, cycles in operations.items()
    ]
    answers = "The decoded circuit was not run: load it on the simulated board for that."
    if rows:
        answers = "The decoded circuit gives the official answers in simulation.\n\n"
        answers += table(["algorithm", "operation", "cycles in the fabric", "back to back"], rows)
    return (
        f"Fabric {result['fabric']} on the {result['part']}: every bit is explained. {answers}\n\n"
        f"With Project X-Ray's delays it routes at {result['routed_mhz']} MHz, "
        f"and has {result['hold_slack_ns']} ns to spare for hold."
    )
