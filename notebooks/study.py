"""The measurements, tables and plots of the partition notebook."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from IPython.display import Markdown
from matplotlib.ticker import FuncFormatter

from frodo_zynq import Event, InputError, kat
from frodo_zynq.kat import OPERATIONS
from frodo_zynq.overlay import FrodoOverlay

ALGORITHM = "FrodoKEM-640-SHAKE"
COSTA = json.loads(Path(__file__).with_name("costa.json").read_text(encoding="utf-8"))
ROUTINES = {"as": "AS", "sa": "S'A", "shake": "SHAKE"}

COMPUTE, TRANSFER, HOST, PUBLISHED = "#0072B2", "#E69F00", "#009E73", "#555555"
_EVERYTHING = ("shake,as,sa,gen,sample", "kem")
_FIELDS = ("compute_cycles", "transfer_cycles", "bytes_to_fabric", "bytes_from_fabric", "jobs")


@dataclass
class Result:
    """One exchange. `operations` is as in `frodo-zynq profile --json`."""

    algorithm: str
    offload: str
    simulated: bool
    operations: dict[str, dict[str, Any]]
    timelines: dict[str, Sequence[Event]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return "all" if self.offload in _EVERYTHING else self.offload

    def total(self, *fields: str) -> int:
        return sum(counts[name] for counts in self.operations.values() for name in fields)

    def latency_ms(self, operation: str) -> Sequence[float] | None:
        """A range. This machine's time says nothing of a board's, so a simulation has none."""
        counts = self.operations[operation]
        if self.simulated:
            estimate: Sequence[float] | None = counts.get("estimated_latency_ms")
            return estimate
        return [(counts["host_ns"] + counts["device_ns"]) / 1e6] * 2


def measure(overlay: FrodoOverlay, offload: str) -> Result:
    """Runs the first official test case, and checks its answer."""
    with overlay.kem(ALGORITHM, offload, timeline=True) as kem:
        exchange = kat.exchange(kem)
    if not kat.judge([exchange]).passed:
        raise AssertionError(f"offload {offload} did not give the official answer")
    operations = {name: profile.as_dict() for name, profile in exchange.profiles.items()}
    timelines = {name: profile.timeline for name, profile in exchange.profiles.items()}
    return Result(ALGORITHM, kem.offload, overlay.simulated, operations, dict(timelines))


def estimate_latency(results: Sequence[Result], fabric: str | None) -> str:
    """Counts a Cortex-A9's instructions for each result, and returns the estimate's assumptions."""
    from frodo_zynq_sim import a9

    for result in results:
        for name, host in a9.profile(result.algorithm, fabric, result.offload).items():
            result.operations[name]["estimated_latency_ms"] = host.latency_ms
    return a9.ASSUMPTIONS


def load(path: str | Path) -> list[Result]:
    """Reads one profile or a list of them, from `frodo-zynq profile --json` or the C tool."""
    try:
        documents = json.loads(Path(path).read_bytes())
        results = [
            Result(d["algorithm"], d["offload"], d["simulated"], d["operations"])
            for d in (documents if isinstance(documents, list) else [documents])
        ]
        if not results or not all(
            r.operations[name][key] >= 0 for r in results for name in OPERATIONS for key in _FIELDS
        ):
            raise ValueError("it has no counts")
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a profile: {error!r}") from None
    return results


def plot_cycles(results: Sequence[Result]) -> None:
    figure, panels = _panels(results)
    for operation, panel in zip(OPERATIONS, panels, strict=True):
        compute, transfer = (
            [r.operations[operation][name] / 1000 for r in results]
            for name in ("compute_cycles", "transfer_cycles")
        )
        rows = range(len(results))
        panel.barh(rows, compute, color=COMPUTE, label="compute")
        bars = panel.barh(rows, transfer, left=compute, color=TRANSFER, label="transfer")
        totals = [f"{a + b:,.0f}" if a + b else "" for a, b in zip(compute, transfer, strict=True)]
        panel.bar_label(bars, totals, padding=3, fontsize=8)
        panel.set_xlabel("thousand fabric cycles")
    panels[0].set_xlim(0, panels[0].get_xlim()[1] * 1.1)
    _finish(figure, panels[0], f"Cycles in the fabric, without the host's share ({_on(results)})")


def plot_latency(results: Sequence[Result]) -> None:
    figure, panels = _panels(results)
    kind = "estimated" if _is_simulated(results) else "measured"
    label = f"ours, {kind}"
    for operation, panel in zip(OPERATIONS, panels, strict=True):
        for row, result in enumerate(results):
            if ours := result.latency_ms(operation):
                panel.plot(ours, [row, row], "|-", color=HOST, ms=10, mew=2, label=label)
            if theirs := _table_3(result):
                panel.plot(theirs[operation], row, "o", color=PUBLISHED, label="Costa, measured")
        panel.set(xscale="log", xlabel="ms, end to end")
        panel.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        panel.grid(alpha=0.3)
    _finish(figure, panels[0], f"Latency on a Zynq-7000 (ours is {kind})")


def plot_timeline(results: Sequence[Result], operation: str, clock_mhz: float) -> None:
    """A bar for each job. The counters give its share of transfer, but not where that falls."""
    figure, _ = plt.subplots(
        len(results), figsize=(10, 1.2 + 1.4 * len(results)), sharex=True, layout="constrained"
    )
    simulated = _is_simulated(results)
    for result, panel in zip(results, figure.axes, strict=True):
        rows: dict[str, int] = {}
        cycles = 0
        for event in result.timelines[operation]:
            if simulated and not event.is_job:
                continue
            start = cycles / 1000 if simulated else event.start_ns / 1e6
            length = event.fabric_cycles / 1000 if simulated else event.duration_ns / 1e6
            cycles += event.fabric_cycles
            row = rows.setdefault(f"job: {event.name}" if event.is_job else event.name, len(rows))
            if not event.is_job:
                panel.barh(row, length, left=start, color=HOST, label="step on the host")
                continue
            compute = event.compute_cycles / 1000 / (1 if simulated else clock_mhz)
            panel.barh(row, compute, left=start, color=COMPUTE, label="compute")
            panel.barh(
                row, length - compute, left=start + compute, color=TRANSFER, label="transfer"
            )
        panel.set_yticks(range(len(rows)), list(rows))
        panel.set_title(f"{result.name}: {result.operations[operation]['jobs']} jobs", loc="left")
        panel.invert_yaxis()
    panel.set_xlabel("thousand fabric cycles, jobs end to end" if simulated else "ms")
    _finish(figure, panel, f"One {operation} ({_on(results)})")


def partition_table(results: Sequence[Result]) -> Markdown:
    """An exchange in each partition, beside the totals of Costa's Table 3."""
    kind = "estimated" if _is_simulated(results) else "measured"
    header = [
        "offload",
        "jobs",
        "kB moved",
        "fabric cycles",
        "transfer",
        f"ms, {kind}",
        "Costa, ms",
    ]
    rows = []
    for result in results:
        cycles = result.total("compute_cycles", "transfer_cycles")
        ranges = [ms for name in OPERATIONS if (ms := result.latency_ms(name))]
        ends = dict.fromkeys(f"{sum(end):.1f}" for end in zip(*ranges, strict=True))
        theirs = _table_3(result)
        rows.append(
            [
                result.name,
                f"{result.total('jobs'):,}",
                f"{result.total('bytes_to_fabric', 'bytes_from_fabric') / 1000:,.0f}",
                f"{cycles:,}",
                f"{result.total('transfer_cycles') / cycles:.0%}" if cycles else "",
                " to ".join(ends),
                f"{sum(theirs.values()):,.0f}" if theirs else "",
            ]
        )
    return _table(header, rows)


def routine_table(result: Result, clock_mhz: float) -> Markdown:
    """The jobs of Costa's full partition by routine, beside his Tables 4 and 5."""
    jobs = [event for events in result.timelines.values() for event in events if event.is_job]
    header = [
        *("routine", "Costa: software", "with hardware", "of which offloaded", "computing"),
        *("ours: in the fabric", "computing"),
    ]
    rows = []
    for key, name in ROUTINES.items():
        four, five = COSTA["table_4"][key], COSTA["table_5"][key]
        own = [job for job in jobs if key in job.name.split("+")]
        ms = sum(job.fabric_cycles for job in own) / clock_mhz / 1000
        computing = sum(job.compute_cycles for job in own) / clock_mhz / 1000
        theirs = (four["software"], four["hardware"], five["execution"])
        rows.append(
            [
                name,
                *(f"{value:,.1f}" for value in theirs),
                f"{five['processing']:.1f} ({five['processing'] / five['execution']:.0%})",
                f"{ms:.2f}",
                f"{computing:.2f} ({computing / ms:.0%})",
            ]
        )
    return _table(header, rows)


def _table_3(result: Result) -> Mapping[str, float] | None:
    return COSTA["table_3"].get(result.offload) if result.algorithm.endswith("640-SHAKE") else None


def _is_simulated(results: Sequence[Result]) -> bool:
    return any(result.simulated for result in results)


def _on(results: Sequence[Result]) -> str:
    names = ", ".join(dict.fromkeys(result.algorithm for result in results))
    return f"{names}, {'simulated' if _is_simulated(results) else 'measured'}"


def _panels(results: Sequence[Result]) -> tuple[Any, Any]:
    size = (10, 1.7 + 0.28 * len(results))
    figure, panels = plt.subplots(
        1, 3, figsize=size, sharex=True, sharey=True, layout="constrained"
    )
    for operation, panel in zip(OPERATIONS, panels, strict=True):
        panel.set_title(operation)
    panels[0].set_yticks(range(len(results)), [result.name for result in results])
    panels[0].set_ylim(len(results) - 0.4, -0.6)
    return figure, panels


def _finish(figure: Any, panel: Any, title: str) -> None:
    handles, labels = panel.get_legend_handles_labels()
    unique = dict(zip(labels, handles, strict=True))
    # Below the panels, by hand: PYNQ's images have a Matplotlib that cannot make room for it.
    figure.legend(
        unique.values(), unique, loc="upper center", bbox_to_anchor=(0.5, 0), ncol=3, frameon=False
    )
    figure.suptitle(title)
    plt.show()


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Markdown:
    rule = [":--", *["--:"] * (len(header) - 1)]
    lines = (f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return Markdown("\n".join(lines))
