"""Show where an exchange spends its cycles and bytes.

Runs the first official case, and checks the result. Cycles are counted by the fabric itself, so
they need the rtl backend or a board.
"""

import argparse
import json
import mmap
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from frodo_zynq import files, measurement, partitions, plugins
from frodo_zynq.algorithm import find
from frodo_zynq.commands import _measuring, _options, _views
from frodo_zynq.console import say, table
from frodo_zynq.device import Device, DeviceInfo
from frodo_zynq.errors import FrodoError, InputError
from frodo_zynq.estimate import HostProfile
from frodo_zynq.kem import FrodoKEM
from frodo_zynq.measurement import Measurement, Operation, Timing

Rows = Iterator[list[object]]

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
    _options.add_algorithms(parser)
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
    chosen = [find(name) for name in args.alg or [None]]
    _settle(args)
    results = []
    with _tracing(args) if args.trace else _options.open_device(args, args.dma) as device:
        for algorithm in chosen:
            with FrodoKEM(algorithm, offload=args.offload, device=device) as kem:
                results.append(_measuring.finish(measurement.measure(kem, args.runs), args))
    if args.json:
        documents = [each.as_json() for each in results]
        print(json.dumps(documents if len(documents) > 1 else documents[0], indent=2))
    else:
        texts = [_text(each, device.info) for each in results]
        print(*texts, *_notes(results[0], device.info), sep="\n\n")
    return 0


def _cycles(text: str) -> range:
    ends = re.fullmatch(r"([0-9]{0,18}):([0-9]{0,18})", text)
    cycles = range(int(ends[1] or 0), int(ends[2] or sys.maxsize)) if ends else None
    if not cycles:
        raise argparse.ArgumentTypeError(f"{text!r} is not a range such as 1000:5000")
    return cycles


def _settle(args: argparse.Namespace) -> None:
    if args.backend == "auto" and (args.trace or args.dma or args.host == "a9"):
        args.backend = "rtl"
    if args.backend == "auto" and args.host == "m4":
        args.backend = "cpu"
    _measuring.check(args)
    if (args.trace_all or args.trace_cycles) and not args.trace:
        raise InputError("--trace-all and --trace-cycles need --trace FILE")
    if args.trace == files.STANDARD_STREAM:
        raise InputError("--trace needs a file, since the profile goes to standard output")


@contextmanager
def _tracing(args: argparse.Namespace) -> Iterator[Device]:
    """The simulator writes a draft, which takes the file's place only if all has gone well."""
    files.check([args.trace], force=args.force)
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "draft.fst" if args.trace.lower().endswith(".fst") else "draft.vcd")
        detail = {"trace_all": args.trace_all, "trace_cycles": args.trace_cycles}
        with Device(args.backend, args.fabric, options=args.dma, trace=draft, **detail) as device:
            yield device
        if not draft.exists():
            raise FrodoError(f"{args.trace} was not written: set TMPDIR to a folder with room")
        with draft.open("rb") as file:
            waveform = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        files.write([files.Output(args.trace, memoryview(waveform))], args.force)
    say(f"Wrote the waveform to {args.trace}")


def _text(measured: Measurement, device: DeviceInfo) -> str:
    operations = measured.operations.values()
    cycles = list(_cycle_rows(measured))
    body = [*cycles, *_traffic_rows(measured)]
    if timings := [each.timing for each in operations if each.timing]:
        body += _timing_rows(timings)
    if on_a9 := [each.a9 for each in operations if each.a9]:
        body += _a9_rows(on_a9)
    if on_m4 := [each.m4 for each in operations if each.m4]:
        body += _m4_rows(on_m4)
    names = list(measured.operations)
    header = ["fabric cycles", *names, "share"] if cycles else ["", *names]
    origin = _views.origin_of_a(find(measured.algorithm), measured.offload, device)
    title = f"{measured.algorithm}, offload {measured.offload}\non {_views.describe(device)}"
    return f"{title}\n{origin}\n\n{table(header, body)}"


def _notes(measured: Measurement, device: DeviceInfo) -> Iterator[str]:
    if not device.counts_cycles and not measured.operations["keygen"].m4:
        yield f"{device.backend} counts no cycles: --backend rtl does."
    if measured.assumptions:
        yield measured.assumptions


def _cycle_rows(measured: Measurement) -> Rows:
    operations, clock_mhz = measured.operations.values(), measured.clock_mhz
    totals = [each.profile.fabric_cycles for each in operations]
    if not any(totals):
        return
    for label, field in _CYCLES.items():
        counts = [getattr(each.profile, field) for each in operations]
        yield [label, *counts, _views.percent(sum(counts), sum(totals))]
    yield [_views.time_heading(clock_mhz), *(_views.milliseconds(t, clock_mhz) for t in totals)]
    if _views.keeps_a_on_chip(measured.offload):
        yield ["  a second, fabric alone", *(_rate([t / clock_mhz / 1000]) for t in totals)]
    shares = (partitions.rows([measured], [name])[0].bus_share for name in measured.operations)
    yield ["bus busy", *(f"{share or 0:.1%}" for share in shares)]
    if any(bounds := [each.keccak_bound_cycles for each in operations]):
        yield ["Keccak-round bound", *bounds]
        yield ["  distance from it", *map(_excess, operations)]
    yield []


def _traffic_rows(measured: Measurement) -> Rows:
    profiles = [each.profile for each in measured.operations.values()]
    for label, field in _TRAFFIC.items():
        yield [label, *(getattr(p, field) for p in profiles)]
    yield ["host ms, this machine", *(f"{p.host_ns / 1e6:.2f}" for p in profiles)]
    if not measured.fabric:
        yield ["  a second, from one run", *(_rate([p.wall_ms]) for p in profiles)]


def _timing_rows(timings: Sequence[Timing]) -> Rows:
    yield [f"ms, median of {timings[0].runs}", *(f"{t.median_ms:.2f}" for t in timings)]
    yield ["  spread", *(_range((t.min_ms, t.max_ms)) for t in timings)]
    yield ["  a second", *(_rate([t.median_ms]) for t in timings)]


def _a9_rows(columns: Sequence[HostProfile]) -> Rows:
    yield []
    yield ["Cortex-A9 instructions", *(c.instructions for c in columns)]
    totals = sum((Counter(c.steps) for c in columns), Counter[str]())
    for step, _ in totals.most_common():
        yield [f"  {step}", *(c.steps.get(step, "-") for c in columns)]
    yield ["board ms, estimated", *(_range(c.latency_ms) for c in columns)]
    for part in columns[0].ms_by_part:
        yield [f"  {part}", *(_range(c.ms_by_part[part]) for c in columns)]
    yield ["a second, estimated", *(_rate(c.latency_ms) for c in columns)]


def _m4_rows(columns: Sequence[plugins.M4Operation]) -> Rows:
    yield []
    yield ["Cortex-M4 instructions", *(c.instructions for c in columns)]
    yield ["  cycles, estimated", *(c.estimated_cycles for c in columns)]
    yield ["  stack, bytes", *(len(c.stack) for c in columns)]


def _excess(operation: Operation) -> str:
    bound = operation.keccak_bound_cycles
    return f"{operation.profile.fabric_cycles / bound - 1:+.1%}" if bound else "-"


def _range(ends: tuple[float, float]) -> str:
    low, high = (f"{end:.2f}" for end in ends)
    return low if low == high else f"{low}-{high}"


def _rate(times_ms: Iterable[float]) -> str:
    rates = sorted(1000 / ms for ms in times_ms)
    return "-".join(f"{rate:,.0f}" if rate >= 100 else f"{rate:.1f}" for rate in rates)
