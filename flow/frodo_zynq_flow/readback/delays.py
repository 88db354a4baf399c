"""The cells' delays in the device's database, in ns, on a slow chip of speed grade 1."""

import re
from functools import cache
from typing import NamedTuple

from frodo_zynq.errors import ToolError
from frodo_zynq_flow import database


class Delay(NamedTuple):
    early: float
    late: float

    def then(self, other: "Delay") -> "Delay":
        return Delay(self.early + other.early, self.late + other.late)


class Window(NamedTuple):
    """How long before and after a clock edge an input must be steady."""

    setup: float
    hold: float


NO_DELAY = Delay(0, 0)

_ENTRY = re.compile(r"\((\w+) (\S+) (?:\(posedge )?(\w+)\)? .*\(([-.\d]+)::([-.\d]+)\)\)")


@cache
def _entries(file: str) -> list[tuple[str, tuple[float, float]]]:
    """Each as "cell instance kind pin pin", with its last pair of figures, the slow one."""
    entries = []
    for cell in (database.folder() / "timings" / f"{file}.sdf").read_text().split("(CELL\n")[1:]:
        kind, instance = re.findall(r'(?:CELLTYPE "|INSTANCE )([^")]*)', cell)
        for *words, low, high in _ENTRY.findall(cell):
            entries.append((" ".join([kind, instance, *words]), (float(low), float(high))))
    return entries


def _figures(file: str, cell: str, rest: str) -> list[float]:
    pattern = re.compile(rf"(?:{cell}) \S+ {rest}")
    found = [figure for key, pair in _entries(file) if pattern.fullmatch(key) for figure in pair]
    if not found:
        raise ToolError(f"the device's database has no timing for {cell}: {rest}")
    return found


@cache
def through(file: str, cell: str, start: str, end: str) -> Delay:
    """The extremes of all the entries that match these patterns."""
    figures = _figures(file, cell, f"(?:IOPATH|INTERCONNECT) (?:{start}) (?:{end})")
    return Delay(min(figures), max(figures))


@cache
def window(file: str, cell: str, pin: str) -> Window:
    setup, hold = (
        max(_figures(file, cell, rf"(?:{kinds}) (?:{pin}) \S+"))
        for kinds in ("SETUP|RECOVERY", "HOLD|REMOVAL")
    )
    return Window(setup, hold)
