"""The partition study: one exchange for each choice of what the fabric does, side by side."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from frodo_zynq import measurement
from frodo_zynq.algorithm import Algorithm
from frodo_zynq.device import Device
from frodo_zynq.errors import InputError
from frodo_zynq.kem import OPERATIONS, FrodoKEM
from frodo_zynq.measurement import Measurement, Operation

# In the order of Table 3 in Costa, Lopez and Ribeiro (2022).
COSTA = ("none", "as", "sa", "as,sa", "shake", "shake,as", "shake,sa", "shake,as,sa")
FUSED = ("as,sa,gen", "shake,as,sa,gen", "shake,as,sa,gen,sample")

_WORD_BYTES = 8


def available(device: Device, algorithm: Algorithm | str) -> list[str]:
    """A fabric that cannot make this algorithm's A has no fused partition."""
    with FrodoKEM(algorithm, device=device) as kem:
        fused = FUSED if kem.algorithm.generator in device.info.generators else ()
        return [*COSTA, *(offload for offload in fused if offload != kem.offload), "all"]


def measure(
    device: Device, algorithm: Algorithm | str, offload: str, runs: int = measurement.RUNS
) -> Measurement:
    with FrodoKEM(algorithm, offload=offload, device=device) as kem:
        return replace(measurement.measure(kem, runs), partition=offload)


class Times(NamedTuple):
    """Milliseconds. Transfer is the host's copying, the driver, and cycles with no computing."""

    cpu: float
    transfer: float
    fabric: float

    @property
    def total(self) -> float:
        return self.cpu + self.transfer + self.fabric

    @property
    def costa_share(self) -> float | None:
        """Costa's measure: the part of the offloaded time in which the fabric does not compute."""
        return self.transfer / (self.transfer + self.fabric) if self.fabric else None


@dataclass(frozen=True)
class Row:
    """One partition, over some operations. `times` has the median, an estimate's ends, or none."""

    name: str
    kind: str  # "measured", "estimated" or "simulated"
    jobs: int
    bytes_moved: int
    fabric_cycles: int
    transfer_cycles: int
    times: tuple[Times, ...]
    spread: tuple[float, ...]  # of a measured time: the fastest and the slowest
    speed_ups: tuple[float, ...]  # over the partition none, for each of `times`

    @property
    def idle_share(self) -> float | None:
        return self.transfer_cycles / self.fabric_cycles if self.fabric_cycles else None

    @property
    def bus_share(self) -> float | None:
        """Words moved for each cycle, whether or not a kernel computes meanwhile."""
        return self.bytes_moved / _WORD_BYTES / self.fabric_cycles if self.fabric_cycles else None


def rows(study: Sequence[Measurement], operations: Sequence[str] = OPERATIONS) -> list[Row]:
    """By default each row is a whole exchange."""
    alone = {m.algorithm: _times(m, operations) for m in study if m.offload == "none"}
    return [_row(m, operations, alone.get(m.algorithm, ())) for m in study]


def load(path: str | Path) -> list[Measurement]:
    """Reads the JSON of `profile` or `partitions`, from this package or from the C tool."""
    try:
        found = json.loads(Path(path).read_bytes())
        study = [Measurement.from_json(m) for m in (found if isinstance(found, list) else [found])]
        if not rows(study):
            raise ValueError("it is empty")
    except (AttributeError, KeyError, TypeError, ValueError, ZeroDivisionError) as error:
        raise InputError(f"{path} is not a profile: {error!r}") from None
    return study


def caption(study: Sequence[Measurement]) -> str:
    first = study[0]
    place = f"{first.fabric} at {first.clock_mhz:.4g} MHz" if first.fabric else "the CPU"
    return f"{first.algorithm} on {place}, {first.kind}"


def span(values: Sequence[float], unit: str = "") -> str:
    """A figure, or a range of them, to three digits."""
    ends = dict.fromkeys(f"{float(f'{value:.3g}'):g}" for value in sorted(values))
    return "-".join(ends) + unit if ends else "-"


def cycle_table(table: Sequence[Row]) -> list[list[object]]:
    """The header, and then the rows."""
    lines: list[list[object]] = [
        ["offload", "jobs", "bytes", "cycles", "transfer", "bus busy", "Costa's measure"]
    ]
    for row in table:
        shares = [row.idle_share], [row.bus_share], [times.costa_share for times in row.times]
        lines.append(
            [row.name, row.jobs, row.bytes_moved, row.fabric_cycles, *map(_percent, shares)]
        )
    return lines


def time_table(table: Sequence[Row]) -> list[list[object]]:
    """The header, and then the rows. Only measured times have a spread."""
    lines: list[list[object]] = [["offload", "CPU", "transfer", "fabric", "in all", "speed-up"]]
    for row in table:
        parts = [[getattr(t, part) for t in row.times] for part in (*Times._fields, "total")]
        lines.append([row.name, *map(span, parts), span(row.speed_ups)])
    if any(row.spread for row in table):
        for line, cell in zip(lines, ["spread", *(span(r.spread) for r in table)], strict=True):
            line.insert(-1, cell)
    return lines


def _percent(shares: Sequence[float | None]) -> str:
    return span([round(100 * share) for share in shares if share is not None], "%")


def _row(measured: Measurement, operations: Sequence[str], alone: tuple[Times, ...]) -> Row:
    chosen = [measured.operations[name] for name in operations]
    profiles = [each.profile for each in chosen]
    times = _times(measured, operations)
    extremes = [(each.timing.min_ms, each.timing.max_ms) for each in chosen if each.timing]
    return Row(
        name=measured.partition or measured.offload,
        kind=measured.kind,
        jobs=sum(p.jobs for p in profiles),
        bytes_moved=sum(p.bytes_moved for p in profiles),
        fabric_cycles=sum(p.fabric_cycles for p in profiles),
        transfer_cycles=sum(p.transfer_cycles for p in profiles),
        times=times,
        spread=tuple(map(sum, zip(*extremes, strict=True))),
        speed_ups=tuple(cpu.total / ours.total for cpu, ours in zip(alone, times, strict=False)),
    )


def _times(measured: Measurement, operations: Sequence[str]) -> tuple[Times, ...]:
    ends = zip(*(_ends(measured, measured.operations[name]) for name in operations), strict=True)
    return tuple(Times(*map(sum, zip(*end, strict=True))) for end in ends)


def _ends(measured: Measurement, operation: Operation) -> Iterator[Times]:
    """This machine's time says nothing of a board's, so a bare simulation has none."""
    profile = operation.profile
    fabric = profile.compute_cycles / measured.clock_mhz / 1000
    if a9 := operation.a9:
        ends = zip(a9.latency_ms, a9.ms_by_part["cpu"], a9.copying_ms, strict=True)
        for total, host, copying in ends:
            yield Times(host - copying, total - host + copying - fabric, fabric)
    elif measured.kind == "measured":
        copying = operation.timing.copying_ns if operation.timing else 0
        cpu, offloaded = profile.host_ns - copying, profile.device_ns + copying
        yield Times(cpu / 1e6, offloaded / 1e6 - fabric, fabric)
