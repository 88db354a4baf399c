"""Show where an exchange spends its cycles and bytes.

Runs the first official case, and checks the result. Cycles are counted by the fabric itself, so
they need the rtl backend or a board.
"""

import argparse
import json
from collections import Counter
from contextlib import AbstractContextManager
from typing import Any

from frodo_zynq import fabrics, files, plugins
from frodo_zynq.algorithm import find
from frodo_zynq.commands import _options, _views
from frodo_zynq.console import say, table
from frodo_zynq.device import Device
from frodo_zynq.errors import FrodoError, InputError
from frodo_zynq.kem import FrodoKEM

Operations = dict[str, dict[str, Any]]

_CYCLES = {
    "compute": "compute_cycles",
    "  making and multiplying A": "matrix_cycles",
    "  noise": "noise_cycles",
    "  hashing": "hash_cycles",
    "transfer": "transfer_cycles",
    "  receiving the request": "receive_cycles",
    "  draining the reply": "send_cycles",
    "  stalls": "stall_cycles",
    "in all": "fabric_cycles",
}
_TRAFFIC = {
    "jobs": "jobs",
    "bytes to the fabric": "bytes_to_fabric",
    "bytes from the fabric": "bytes_from_fabric",
    "SHAKE calls": "shake_calls",
}


def configure(parser: argparse.ArgumentParser) -> None:
    _options.add_algorithm(parser)
    _options.add_backend(parser)
    _options.add_offload(parser)
    parser.add_argument(
        "--host",
        choices=("native", "a9"),
        default="native",
        help="a9 also counts a Cortex-A9's instructions in QEMU, and estimates board latency",
    )
    parser.add_argument("--trace", metavar="FILE", help="write a VCD waveform (rtl only)")
    _options.add_force(parser)
    _options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from frodo_zynq import kat

    algorithm = find(args.alg)
    with _open(args) as device, FrodoKEM(algorithm, offload=args.offload, device=device) as kem:
        exchange = kat.exchange(kem)
        operations: Operations = {
            name: {**profile.as_dict(), "keccak_bound_cycles": kem.keccak_bound(name)}
            for name, profile in exchange.profiles.items()
        }
    if not kat.judge([exchange]).passed:
        raise FrodoError(f"{kem.algorithm} on {kem.backend} did not give the official answer")

    assumptions = _add_a9(kem, args, operations) if args.host == "a9" else None
    if args.json:
        document = {**_views.setup(kem), "operations": operations}
        print(
            json.dumps(document | ({"assumptions": assumptions} if assumptions else {}), indent=2)
        )
    else:
        print("\n\n".join(_sections(kem, operations, assumptions)))
    if args.trace:
        say(f"Wrote the waveform to {args.trace}")
    return 0


def _open(args: argparse.Namespace) -> AbstractContextManager[Device]:
    if args.backend == "auto" and (args.trace or args.host == "a9"):
        args.backend = "rtl"
    if args.host == "a9" and args.backend not in ("cpu", "rtl"):
        raise InputError("--host a9 emulates a board, so it needs the cpu or rtl backend")
    if args.trace:
        files.check([args.trace], force=args.force)
        return Device(args.backend, args.fabric, trace=args.trace)
    return _options.open_device(args)


def _add_a9(kem: FrodoKEM, args: argparse.Namespace, operations: Operations) -> str:
    a9 = plugins.load("a9")
    fabric = args.fabric or fabrics.DEFAULT
    for name, host in a9.profile(kem.algorithm.name, fabric, args.offload, kem.backend).items():
        operations[name] |= {
            "host_instructions": host.instructions,
            "host_instructions_by_step": host.steps,
            "estimated_latency_ms": host.latency_ms,
            "estimated_ms_by_part": host.ms_by_part,
        }
    return str(a9.ASSUMPTIONS)


def _sections(kem: FrodoKEM, operations: Operations, assumptions: str | None) -> list[str]:
    device, clock_mhz = kem.device.info, kem.device.clock_mhz
    columns = list(operations.values())

    def rows(fields: dict[str, str]) -> list[list[object]]:
        return [[label, *(c[field] for c in columns)] for label, field in fields.items()]

    body: list[list[object]] = []
    notes = []
    if device.counts_cycles and any(c["jobs"] for c in columns):
        total = sum(c["fabric_cycles"] for c in columns)
        for row, field in zip(rows(_CYCLES), _CYCLES.values(), strict=True):
            body.append([*row, _views.percent(sum(c[field] for c in columns), total)])
        times = (_views.milliseconds(c["fabric_cycles"], clock_mhz) for c in columns)
        body.append([_views.time_heading(clock_mhz), *times])
        if any(c["keccak_bound_cycles"] for c in columns):
            body += rows({"Keccak-round bound": "keccak_bound_cycles"})
            body.append(["  distance from it", *map(_excess, columns)])
        body.append([])
    elif not device.counts_cycles:
        notes.append(f"{kem.backend} counts no cycles: --backend rtl does.")
    counted = bool(body)
    body += rows(_TRAFFIC)
    body.append(["host ms, this machine", *(f"{c['host_ns'] / 1e6:.2f}" for c in columns)])
    if assumptions:
        body += [[], *rows({"Cortex-A9 instructions": "host_instructions"})]
        steps = [c["host_instructions_by_step"] for c in columns]
        for step, _ in sum(map(Counter[str], steps), Counter[str]()).most_common():
            body.append([f"  {step}", *(counts.get(step, "-") for counts in steps)])
        body.append(["board ms, estimated", *(_range(c["estimated_latency_ms"]) for c in columns)])
        for part in columns[0]["estimated_ms_by_part"]:
            body.append([f"  {part}", *(_range(c["estimated_ms_by_part"][part]) for c in columns)])
        notes.append(assumptions)
    header = ["fabric cycles", *operations, "share"] if counted else ["", *operations]
    title = f"{kem.algorithm}, offload {kem.offload}\non {_views.describe(device)}"
    return [title, table(header, body), *notes]


def _excess(column: dict[str, Any]) -> str:
    bound = column["keccak_bound_cycles"]
    return f"{column['fabric_cycles'] / bound - 1:+.1%}" if bound else "-"


def _range(ends: tuple[float, float]) -> str:
    return "-".join(dict.fromkeys(f"{end:.2f}" for end in ends))
