"""The tables and the plot of the design-space notebook."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from IPython.display import Markdown
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from frodo_zynq import InputError, boards

PUBLISHED = json.loads(Path(__file__).with_name("published.json").read_text(encoding="utf-8"))

_OURS, _THEIRS = "#0072B2", "#D55E00"
_MEASURES = {
    "whole": ("the whole KEM in the fabric: simulated, Yosys's LUTs", _OURS),
    "estimated": ("with the CPU's share: the high estimate", "white"),
    "fabric": ("without the CPU's share, which sweep --host a9 adds", "grey"),
}


@dataclass(frozen=True)
class Design:
    fabric: str
    generator: str
    lut: int
    dsp: int
    bram36: float
    cycles: int  # of the slowest operation
    product_cycles: int
    part: str
    budget_lut: int | None  # what the accelerator may use of that part
    ms: float = 0  # of the slowest operation
    measure: str = "fabric"  # a key of _MEASURES

    @property
    def is_frodokem(self) -> bool:
        return self.generator != "trivium"


def load(path: str | Path) -> list[Design]:
    """Reads what `frodo-zynq sweep --json` printed."""
    try:
        return [_design(point) for point in json.loads(Path(path).read_bytes())]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is not the output of frodo-zynq sweep --json") from None


def _design(point: dict[str, Any]) -> Design:
    cycles = max(operation["fabric_cycles"] for operation in point["operations"].values())
    copied = ("fabric", "lut", "dsp", "bram36", "product_cycles", "part", "budget_lut")
    generator = point["settings"]["generator"]
    # A sweep that was saved by release 1.0.0 has no clock.
    ms = cycles / point.get("clock_mhz", boards.clock_mhz(None)) / 1000
    measure = "whole" if point["offload"] == "kem" else "fabric"
    if all("estimated_latency_ms" in operation for operation in point["operations"].values()):
        ms = max(operation["estimated_latency_ms"][1] for operation in point["operations"].values())
        measure = "estimated"
    rest = {name: point[name] for name in copied}
    return Design(cycles=cycles, generator=generator, ms=ms, measure=measure, **rest)


def fastest(designs: Sequence[Design], lut: int, dsp: int | None = None) -> Design | None:
    """The fastest design within these resources, and the smallest of equals."""
    fitting = [
        d for d in designs if d.is_frodokem and d.lut <= lut and (dsp is None or d.dsp <= dsp)
    ]
    return min(fitting, key=lambda design: (design.ms, design.cycles, design.lut), default=None)


def pareto_front(designs: Sequence[Design]) -> list[Design]:
    front = [design for design in designs if fastest(designs, design.lut) == design]
    return sorted(front, key=lambda design: design.lut)


def table(designs: Sequence[Design]) -> Markdown:
    lines = ["| fabric | LUT | DSP | BRAM36 | A S alone, cycles | slowest operation, cycles |"]
    lines.append("|:--|--:|--:|--:|--:|--:|")
    for d in sorted(designs, key=lambda design: design.lut):
        cycles = f"{d.cycles:,}" if d.is_frodokem else "not FrodoKEM"
        cells = [
            f"`{d.fabric}`",
            f"{d.lut:,}",
            d.dsp,
            f"{d.bram36:g}",
            f"{d.product_cycles:,}",
            cycles,
        ]
        lines.append(f"| {' | '.join(map(str, cells))} |")
    return Markdown("\n".join(lines))


def plot(designs: Sequence[Design]) -> Figure:
    figure, axes = plt.subplots(figsize=(9, 5.5), layout="constrained")
    ours, front = [d for d in designs if d.is_frodokem], pareto_front(designs)

    def label(text: str, lut: float, ms: float, colour: str) -> None:
        side = {"xytext": (6, 4)} if colour == _OURS else {"xytext": (-6, 2), "ha": "right"}
        axes.annotate(text, (lut, ms), textcoords="offset points", fontsize=8, color=colour, **side)

    axes.step([d.lut for d in front], [d.ms for d in front], where="post", color=_OURS, lw=1)
    for measure, (legend, fill) in _MEASURES.items():
        if points := [(d.lut, d.ms) for d in ours if d.measure == measure]:
            style = {"color": fill, "edgecolors": _OURS, "label": f"frodo-zynq, {legend}"}
            axes.scatter(*zip(*points, strict=True), zorder=3, **style)
    for design in ours:
        label(design.fabric, design.lut, design.ms, _OURS)

    kinds = {True: "published: whole KEM, vendor's LUTs", False: "published: Trivium, not FrodoKEM"}
    for standard, legend in kinds.items():
        group = [design for design in PUBLISHED if design["standard"] == standard]
        luts, times = [design["lut"] for design in group], [design["ms"] for design in group]
        fill = _THEIRS if standard else "white"
        axes.scatter(luts, times, marker="s", color=fill, edgecolors=_THEIRS, label=legend)
        for design in group:
            label(design["name"], design["lut"], design["ms"], _THEIRS)

    for part, lut in sorted({(d.part[:7].upper(), d.budget_lut) for d in ours if d.budget_lut}):
        axes.axvline(lut, color="grey", linestyle=":", linewidth=1)
        place = {"transform": axes.get_xaxis_transform(), "ha": "right", "va": "top"}
        axes.text(lut, 0.52, f"room in an {part}", rotation=90, fontsize=8, color="grey", **place)

    axes.set(xscale="log", yscale="log", xlabel="LUTs", ylabel="slowest operation, ms")
    axes.set(title="FrodoKEM-640: latency against area", xlim=(3200, 60000))
    axes.set_xticks([5000, 10000, 20000, 40000])
    axes.xaxis.set_minor_formatter(NullFormatter())
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    axes.legend(loc="upper right", fontsize=8, framealpha=1)
    return figure
