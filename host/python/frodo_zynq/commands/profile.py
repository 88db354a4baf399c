"""Show where an exchange spends its cycles and bytes.

Runs the first official case, and checks the result. Cycles are counted by the fabric itself, so
they need the rtl backend or a board.
"""

import argparse
import json
import re
import sys
from collections import Counter
from contextlib import AbstractContextManager
from typing import Any

from frodo_zynq import files, measurement, partitions
from frodo_zynq.algorithm import find
from frodo_zynq.commands import _measuring, _options, _views
from frodo_zynq.console import say, table
from frodo_zynq.device import Device
from frodo_zynq.errors import InputError
from frodo_zynq.kem import FrodoKEM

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
_M4 = {
    "Cortex-M4 instructions": "host_instructions",
    "  cycles, estimated": "estimated_cycles",
    "  stack, bytes": "stack_bytes",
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
        choices=("native", "a9", "m4"),
        default="native",
        help="a9 also counts a Cortex-A9's instructions in QEMU, and estimates board latency; "
        "m4 counts a Cortex-M4's instructions and stack, and estimates its cycles",
    )
    _options.add_json(parser)
    group = parser.add_argument_group("a waveform, on the rtl backend")
    group.add_argument(
        "--trace", metavar="FILE", help="the streams and each process's state, as VCD or a .fst"
    )
    group.add_argument("--trace-all", action="store_true", help="every signal, so give a range too")
    group.add_argument("--trace-cycles", type=_cycles, metavar="FROM:TO", help="only these cycles")
    _options.add_force(parser)
    _measuring.configure(parser)


def run(args: argparse.Namespace) -> int:
    algorithm = find(args.alg)
    with _open(args) as device, FrodoKEM(algorithm, offload=args.offload, device=device) as kem:
        document = measurement.measure(kem, args.runs)
    _measuring.finish(document, args)
    print(json.dumps(document, indent=2) if args.json else "\n\n".join(_sections(kem, document)))
    if args.trace:
        say(f"Wrote the waveform to {args.trace}")
    return 0


def _cycles(text: str) -> range:
    ends = re.fullmatch(r"([0-9]{0,18}):([0-9]{0,18})", text)
    cycles = range(int(ends[1] or 0), int(ends[2] or sys.maxsize)) if ends else None
    if not cycles:
        raise argparse.ArgumentTypeError(f"{text!r} is not a range such as 1000:5000")
    return cycles


def _open(args: argparse.Namespace) -> AbstractContextManager[Device]:
    if args.backend == "auto" and (args.trace or args.dma or args.host == "a9"):
        args.backend = "rtl"
    if args.backend == "auto" and args.host == "m4":
        args.backend = "cpu"
    _measuring.check(args)
    if args.trace:
        files.check([args.trace], force=args.force)
        detail = {"trace_all": args.trace_all, "trace_cycles": args.trace_cycles}
        return Device(args.backend, args.fabric, options=args.dma, trace=args.trace, **detail)
    if args.trace_all or args.trace_cycles:
        raise InputError("--trace-all and --trace-cycles need --trace FILE")
    return _options.open_device(args, args.dma)


def _sections(kem: FrodoKEM, document: measurement.Document) -> list[str]:
    device, clock_mhz, operations = kem.device.info, document["clock_mhz"], document["operations"]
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
        shares = (partitions.rows([document], [name])[0].bus_share for name in operations)
        body.append(["bus busy", *(f"{share or 0:.1%}" for share in shares)])
        if any(c["keccak_bound_cycles"] for c in columns):
            body += rows({"Keccak-round bound": "keccak_bound_cycles"})
            body.append(["  distance from it", *map(_excess, columns)])
        body.append([])
    elif not device.counts_cycles:
        notes.append(f"{kem.backend} counts no cycles: --backend rtl does.")
    counted = bool(body)
    body += rows(_TRAFFIC)
    body.append(["host ms, this machine", *(f"{c['host_ns'] / 1e6:.2f}" for c in columns)])
    if runs := [c["measured_latency_ms"] for c in columns if "measured_latency_ms" in c]:
        body.append([f"ms, median of {runs[0]['runs']}", *(f"{r['median']:.2f}" for r in runs)])
        body.append(["  spread", *(_range((r["min"], r["max"])) for r in runs)])
    if "stack_bytes" in columns[0]:
        body += [[], *rows(_M4)]
        notes = [document["assumptions"]]
    elif assumptions := document.get("assumptions"):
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
