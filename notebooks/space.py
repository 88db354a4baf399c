"""The tables and the plot of the design-space notebook."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import labels
import matplotlib.pyplot as plt
from IPython.display import Markdown
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from frodo_zynq import InputError, boards

PUBLISHED = json.loads(Path(__file__).with_name("published.json").read_text(encoding="utf-8"))

_OURS, _THEIRS = "#0072B2", "#D55E00"
# What a time covers: its marker, and its line in the legend.
_KINDS = {
    "whole": ("o", "all in hardware"),
    "shared": ("D", "the CPU does a part (ours: the high estimate)"),
    "fabric": ("v", "without the CPU's part, which sweep --host a9 adds"),
    "trivium": ("^", "Trivium, not FrodoKEM"),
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
    kind: str = "fabric"  # a key of _KINDS
    routed: bool = False  # or else its clock is assumed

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
    ms = cycles / point.get("clock_mhz", boards.clock_mhz(None)) / 1000
    kind = "whole" if point["offload"] == "kem" else "fabric"
    if all("estimated_latency_ms" in operation for operation in point["operations"].values()):
        ms = max(operation["estimated_latency_ms"][1] for operation in point["operations"].values())
        kind = "shared"
    rest = {name: point[name] for name in copied}
    routed = point.get("routed", False)
    return Design(cycles=cycles, generator=generator, ms=ms, kind=kind, routed=routed, **rest)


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
    figure, axes = plt.subplots(figsize=(9, 6.2), layout="constrained")
    ours, front = [d for d in designs if d.is_frodokem], pareto_front(designs)
    axes.step([d.lut for d in front], [d.ms for d in front], where="post", color=_OURS, lw=1)

    names = []
    for d in sorted(ours, key=lambda design: design.routed):  # The routed ones lie on top.
        axes.plot(d.lut, d.ms, **_marker(_KINDS[d.kind][0], _OURS, filled=d.routed))
        names.append(labels.Label(d.fabric, (d.lut, d.ms), _OURS))
    for paper in PUBLISHED:
        axes.plot(paper["lut"], paper["ms"], **_marker(_KINDS[paper["kind"]][0], _THEIRS))
        names.append(labels.Label(paper["name"], (paper["lut"], paper["ms"]), _THEIRS))

    budgets = {d.budget_lut: f"room in an {d.part[:7].upper()}" for d in ours if d.budget_lut}
    for lut in budgets:
        axes.axvline(lut, color="grey", linestyle=":", linewidth=1)

    axes.set(xscale="log", yscale="log", xlabel="LUTs", ylabel="slowest operation, ms")
    axes.set_title("FrodoKEM-640: latency against area")
    axes.margins(0.12, 0.08)
    top = axes.secondary_xaxis("top")
    top.set_xticks(list(budgets), list(budgets.values()), fontsize=8, color="grey")
    top.minorticks_off()
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_minor_formatter(NullFormatter())
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    _add_legend(axes, {d.kind for d in ours} | {paper["kind"] for paper in PUBLISHED})
    labels.place(axes, names)
    return figure


def _marker(shape: str, colour: str, filled: bool = True) -> dict[str, object]:
    fill = colour if filled else "white"
    return {"marker": shape, "color": colour, "markerfacecolor": fill, "linestyle": "none"}


def _add_legend(axes: Axes, kinds: set[str]) -> None:
    """Below the plot, where it can hide no design."""
    entries = {
        "ours, routed: simulated cycles, Yosys's LUTs": _marker("s", _OURS),
        "ours, not routed: at an assumed clock": _marker("s", _OURS, filled=False),
        "published: the authors' figures, the vendor's LUTs": _marker("s", _THEIRS),
    }
    for kind, (shape, meaning) in _KINDS.items():
        if kind in kinds:
            entries[meaning] = _marker(shape, "dimgrey")
    handles = [Line2D([], [], label=label, **style) for label, style in entries.items()]
    axes.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, -0.1), ncol=2, fontsize=8)
