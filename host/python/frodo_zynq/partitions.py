"""The partition study: one exchange for each choice of what the fabric does, side by side."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from frodo_zynq import boards, measurement
from frodo_zynq.algorithm import Algorithm
from frodo_zynq.device import Device
from frodo_zynq.errors import InputError
from frodo_zynq.kem import OPERATIONS, FrodoKEM
from frodo_zynq.measurement import Document

# In the order of Table 3 in Costa, Lopez and Ribeiro (2022).
COSTA = ("none", "as", "sa", "as,sa", "shake", "shake,as", "shake,sa", "shake,as,sa")
FUSED = ("as,sa,gen", "shake,as,sa,gen", "shake,as,sa,gen,sample")

_WORD_BYTES = 8


def available(device: Device, algorithm: Algorithm | str) -> list[str]:
    """A fabric that cannot make this algorithm's A has no fused partition."""
    with FrodoKEM(algorithm, device=device) as kem:
        most = kem.offload
    fused = FUSED if most == "kem" or "gen" in most.split(",") else ()
    return [*COSTA, *(offload for offload in fused if offload != most), "all"]


def measure(
    device: Device, algorithm: Algorithm | str, offload: str, runs: int = measurement.RUNS
) -> Document:
    with FrodoKEM(algorithm, offload=offload, device=device) as kem:
        return measurement.measure(kem, runs) | {"partition": offload}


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


def rows(documents: Sequence[Document], operations: Sequence[str] = OPERATIONS) -> list[Row]:
    """By default each row is a whole exchange."""
    alone = {d["algorithm"]: _times(d, operations) for d in documents if d["offload"] == "none"}
    return [_row(d, operations, alone.get(d["algorithm"], ())) for d in documents]


def load(path: str | Path) -> list[Document]:
    """Reads the JSON of `profile` or `partitions`, from this package or from the C tool."""
    try:
        found = json.loads(Path(path).read_bytes())
        documents: list[Document] = found if isinstance(found, list) else [found]
        if not rows(documents):
            raise ValueError("it is empty")
    except (AttributeError, KeyError, TypeError, ValueError, ZeroDivisionError) as error:
        raise InputError(f"{path} is not a profile: {error!r}") from None
    return documents


def caption(documents: Sequence[Document]) -> str:
    first = documents[0]
    place = f"{first['fabric']} at {_clock_mhz(first):.4g} MHz" if first["fabric"] else "the CPU"
    return f"{first['algorithm']} on {place}, {_kind(first)}"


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
    repeated = any(row.spread for row in table)
    lines: list[list[object]] = [
        ["offload", "CPU", "transfer", "fabric", "in all", *["spread"] * repeated, "speed-up"]
    ]
    for row in table:
        parts = [[getattr(t, part) for t in row.times] for part in (*Times._fields, "total")]
        lines.append([row.name, *map(span, [*parts, *[row.spread] * repeated, row.speed_ups])])
    return lines


def _percent(shares: Sequence[float | None]) -> str:
    return span([round(100 * share) for share in shares if share is not None], "%")


def _row(document: Document, operations: Sequence[str], alone: tuple[Times, ...]) -> Row:
    counts = [document["operations"][name] for name in operations]
    times = _times(document, operations)
    runs = [each["measured_latency_ms"] for each in counts if "measured_latency_ms" in each]

    def total(*fields: str) -> int:
        return sum(each[field] for each in counts for field in fields)

    return Row(
        name=document.get("partition") or document["offload"],
        kind=_kind(document),
        jobs=total("jobs"),
        bytes_moved=total("bytes_to_fabric", "bytes_from_fabric"),
        fabric_cycles=total("fabric_cycles"),
        transfer_cycles=total("transfer_cycles"),
        times=times,
        spread=tuple(sum(run[end] for run in runs) for end in ("min", "max") if runs),
        speed_ups=tuple(cpu.total / ours.total for cpu, ours in zip(alone, times, strict=False)),
    )


def _kind(document: Document) -> str:
    if "assumptions" in document:
        return "estimated"
    return "simulated" if document["simulated"] else "measured"


def _clock_mhz(document: Document) -> float:
    """Release 1.0.0 wrote none."""
    return float(document.get("clock_mhz") or boards.clock_mhz(None))


def _times(document: Document, operations: Sequence[str]) -> tuple[Times, ...]:
    ends = zip(*(_ends(document, document["operations"][name]) for name in operations), strict=True)
    return tuple(Times(*map(sum, zip(*end, strict=True))) for end in ends)


def _ends(document: Document, counts: dict[str, Any]) -> Iterator[Times]:
    """This machine's time says nothing of a board's, so a bare simulation has none."""
    fabric = counts["compute_cycles"] / _clock_mhz(document) / 1000
    if "estimated_copying_ms" in counts:
        for total, host, copying in zip(
            counts["estimated_latency_ms"],
            counts["estimated_ms_by_part"]["cpu"],
            counts["estimated_copying_ms"],
            strict=True,
        ):
            yield Times(host - copying, total - host + copying - fabric, fabric)
    elif _kind(document) == "measured":
        copying = counts.get("copying_ns", 0)
        cpu, offloaded = counts["host_ns"] - copying, counts["device_ns"] + copying
        yield Times(cpu / 1e6, offloaded / 1e6 - fabric, fabric)
