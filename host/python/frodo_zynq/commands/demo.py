"""Run a key exchange through the accelerator, check it, and show transfer against compute."""

import argparse
import shutil
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from textwrap import indent

from frodo_zynq import _native, kat
from frodo_zynq.algorithm import find
from frodo_zynq.commands import _options, _views
from frodo_zynq.console import say, styled, table
from frodo_zynq.kem import FrodoKEM
from frodo_zynq.paths import IN_CHECKOUT

# Costa, Lopez and Ribeiro's best partition, in which every row of A travels through the CPU.
BASELINE = "shake,as,sa"

_BAR_WIDTH = 40
_RTL_PROGRAMS = ("clang++-19", "verilator", "c++")
_NEXT = {
    "partitions": "how much faster than the CPU",
    "demo --fabric z7020 --alg FrodoKEM-640-SHAKE": "a larger FPGA",
    "kat": "every official case",
}


def configure(parser: argparse.ArgumentParser) -> None:
    _options.add_algorithm(parser)
    _options.add_accelerator(parser, "the best simulator that is installed")
    _options.add_offload(parser)


def run(args: argparse.Namespace) -> int:
    algorithm = find(args.alg)
    args.backend = args.backend or _options.board_backend() or _simulator()
    with _options.open_device(args) as device:
        with FrodoKEM(algorithm, offload=args.offload, device=device) as kem:
            origin = _views.origin_of_a(algorithm, kem.offload, device.info)
            _section(f"{algorithm} key exchange", f"on {_views.describe(device.info)}", origin)
            runs = {kem.offload: kat.exchange(kem)}
        ours = runs[kem.offload]
        verdict = kat.judge([ours])
        _section(None, _story(ours))
        _section(
            None,
            _check(verdict.secrets_agree, "both sides hold the same secret"),
            _check(
                verdict.sha256 == verdict.official_sha256,
                "keys, ciphertext and secret match the official known answer",
            ),
        )
        if not verdict.passed:
            return 1
        fused = _views.keeps_a_on_chip(kem.offload)
        if kem.offload != "none":
            title = f"Transfer against compute, offloading {args.offload}"
            _section(title, _cycles(ours, device.clock_mhz, fused))
        if device.info.counts_cycles and fused:
            with FrodoKEM(algorithm, offload=BASELINE, device=device) as baseline:
                runs[BASELINE] = kat.exchange(baseline)
            if not kat.judge([runs[BASELINE]]).passed:
                _section(None, _check(False, f"offloading {BASELINE} gives the official answer"))
                return 1
            _section("Why A is made on chip", *_comparison(ours, runs[BASELINE]))

    if device.info.simulated:
        _section(None, styled("These figures are simulated, and leave out the CPU's share.", "dim"))
    program = sys.argv[0] if sys.argv[0].startswith(".") else "frodo-zynq"
    width = max(map(len, _NEXT))
    _section(
        "Next", *(f"{program} {a:{width}}  {styled('# ' + b, 'dim')}" for a, b in _NEXT.items())
    )
    return 0


def _simulator() -> str:
    """A checkout installs what rtl needs. A plain wheel has only the kernels as C++."""
    lacking = [name for name in _RTL_PROGRAMS if not shutil.which(name)]
    if not find_spec("xls"):
        lacking.append("xls-python")
    if IN_CHECKOUT or not lacking:
        return "rtl"
    backend = "csim" if any(_native.PACKAGED.glob("libfrodozynq-csim-*")) else "cpu"
    say(
        f"Running on {backend}, which counts no cycles: rtl would need {', '.join(lacking)}.\n"
        'For that, `pip install "frodo-zynq[rtl]"` and `apt-get install clang-19 verilator g++`.'
    )
    return backend


def _section(title: str | None, *lines: str) -> None:
    heading = f"{styled(title, 'bold')}\n" if title else ""
    print(f"\n{heading}" + indent("\n".join(lines), "  "), flush=True)


def _check(passed: bool, claim: str) -> str:
    return f"{styled('ok  ', 'green') if passed else styled('FAIL', 'red')}  {claim}"


def _story(exchange: kat.Exchange) -> str:
    """The secrets are those of a published test case, so showing them gives nothing away."""
    return (
        f"Alice  keygen  sends a public key of {len(exchange.pk):,} bytes\n"
        f"Bob    encaps  sends a ciphertext of {len(exchange.ct):,} bytes\n"
        f"               and keeps {styled(exchange.ss.hex(), 'cyan')}\n"
        f"Alice  decaps  recovers  {styled(exchange.decapsulated.hex(), 'cyan')}"
    )


def _cycles(exchange: kat.Exchange, clock_mhz: float, fused: bool) -> str:
    profiles = exchange.profiles
    if not any(profile.fabric_cycles for profile in profiles.values()):
        rows = [[name, p.jobs, p.bytes_moved] for name, p in profiles.items()]
        return table(["", "jobs", "bytes"], rows) + "\nThis backend counts no cycles."
    header = [
        "",
        "cycles",
        "compute",
        "transfer",
        "share",
        "bytes",
        "jobs",
        _views.time_heading(clock_mhz),
    ]
    rows = [
        [
            name,
            p.fabric_cycles,
            p.compute_cycles,
            p.transfer_cycles,
            _views.percent(p.transfer_cycles, p.fabric_cycles),
            p.bytes_moved,
            p.jobs,
            _views.milliseconds(p.fabric_cycles, clock_mhz),
        ]
        for name, p in profiles.items()
    ]
    if fused:
        return table(header, rows)
    return (
        f"{table(header[:-1], [row[:-1] for row in rows])}\n"
        "The CPU handles A, which takes far longer: `profile --host a9` estimates the whole time."
    )


def _total(exchange: kat.Exchange, field: str) -> int:
    return sum(getattr(profile, field) for profile in exchange.profiles.values())


def _comparison(ours: kat.Exchange, baseline: kat.Exchange) -> Iterator[str]:
    unicode = (sys.stdout.encoding or "").lower().startswith("utf")
    compute, transfer = "█░" if unicode else "#."
    scale = _BAR_WIDTH / max(_total(run, "fabric_cycles") for run in (ours, baseline))
    for label, run in {"A stays on chip": ours, "A visits the CPU": baseline}.items():
        cycles = _total(run, "fabric_cycles")
        width = max(1, round(cycles * scale))
        busy = round(width * _total(run, "compute_cycles") / cycles)
        bar = styled(compute * busy, "green") + styled(transfer * (width - busy), "yellow")
        yield f"{label:16}  {bar}{' ' * (_BAR_WIDTH - width)}  {cycles:>10,} cycles"
    yield f"{'':16}  {styled(compute, 'green')} compute  {styled(transfer, 'yellow')} transfer"
    cycles_ratio, bytes_ratio, jobs_ratio = (
        _total(baseline, field) / _total(ours, field)
        for field in ("fabric_cycles", "bytes_moved", "jobs")
    )
    yield ""
    yield f"With the partition of Costa et al. ({BASELINE}), the same fabric takes"
    yield (
        f"{cycles_ratio:.1f} times the cycles, {bytes_ratio:.0f} times the bytes "
        f"and {jobs_ratio:.0f} times the jobs."
    )
