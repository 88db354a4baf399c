"""Check against the official known answers.

Regenerates each algorithm's file of 100 cases, and compares its SHA-256 with the published one.
"""

import argparse
import json
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path

from frodo_zynq import kat, plugins
from frodo_zynq.algorithm import algorithms, find
from frodo_zynq.commands import _options, _views
from frodo_zynq.console import progress, styled
from frodo_zynq.device import Device
from frodo_zynq.errors import InputError
from frodo_zynq.kem import FrodoKEM


def configure(parser: argparse.ArgumentParser) -> None:
    _options.add_algorithms(parser, "all twelve")
    parser.add_argument("--quick", action="store_true", help="run only each file's first case")
    _options.add_backend(parser)
    parser.add_argument(
        "--verilog",
        type=Path,
        metavar="DIR",
        help="simulate this Verilog of the accelerator, such as Vitis HLS's, as the rtl backend",
    )
    _options.add_offload(parser)
    _options.add_json(parser)


def _open(args: argparse.Namespace) -> AbstractContextManager[Device]:
    if not args.verilog:
        return _options.open_device(args)
    if args.backend not in ("auto", "rtl"):
        raise InputError(f"--verilog needs the rtl backend, not {args.backend}")
    return Device("rtl", args.fabric, module=plugins.load("verilog")(args.verilog))


def run(args: argparse.Namespace) -> int:
    chosen = [find(name) for name in args.alg or algorithms()]
    cases = range(1 if args.quick else kat.CASES)
    results = []
    with _open(args) as device:
        kems = [FrodoKEM(algorithm, offload=args.offload, device=device) for algorithm in chosen]
        if not args.json:
            print(f"Known answers on {_views.describe(device.info)}", flush=True)
        for kem in kems:
            with kem:
                counts = progress(kem.algorithm.name, cases)
                verdict = kat.judge(kat.exchange(kem, count) for count in counts)
            results.append({**asdict(verdict), **kem.setup, "passed": verdict.passed})
            if not args.json:
                mark = styled("ok  ", "green") if verdict.passed else styled("FAIL", "red")
                line = f"{mark}  {verdict.algorithm:20}  {verdict.cases:3} of {kat.CASES} cases"
                note = "" if verdict.secrets_agree else "  decaps gave another secret"
                if kem.fabric and not _views.keeps_a_on_chip(kem.offload):
                    note += f"  {_views.origin_of_a(kem.algorithm, kem.offload, device.info)}"
                print(f"{line}  SHA-256 {verdict.sha256[:16]}...{note}", flush=True)
    passed = sum(bool(result["passed"]) for result in results)
    summary = f"{passed} of {len(results)} match the official digests"
    print(json.dumps(results, indent=2) if args.json else summary)
    return 0 if passed == len(results) else 1
