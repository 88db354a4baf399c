"""nextpnr's packed cells, the connections between them, and rough delays to steer by.

The delays that count are those of frodo_zynq_flow.readback, which times the finished bitstream.
"""

import graphlib
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from frodo_zynq_flow.clock_tree import WITHIN_REGION, Clock
from frodo_zynq_flow.netlist import PAIR

LUT, FLIP_FLOP, CARRY = "SLICE_LUTX", "SLICE_FFX", "CARRY4"
RAM18, RAM36, DSP48 = "RAMB18E1_RAMB18E1", "RAMB36E1_RAMB36E1", "DSP48E1_DSP48E1"
BLOCKS = (RAM18, RAM36, DSP48)
PIN = "PS7_PIN"  # one of the processor's, as a cell of its own
LOW, HIGH = "$PACKER_GND_NET", "$PACKER_VCC_NET"
NONE = -1

# In ns: from the clock or the latest input to an output, and before that from an input.
_OUTPUT_NS = {
    LUT: 0.13,
    CARRY: 0.32,
    FLIP_FLOP: 0.46,
    RAM18: 2.45,
    RAM36: 2.45,
    DSP48: 0.43,
    PIN: 1.5,
}
_CARRY_NS, _LUT_RAM_NS = {"O0": 0.22, "O2": 0.24, "CO3": 0.114}, 1.19
_RAM_INPUT_NS = {"DI.*": 0.25, "EN.*": 0.45, ".*": 0.56}
_INPUT_NS = {
    LUT: {r"A\d": 0, "WE": 0.65, "WA.": 0.22, ".*": 0.4},
    CARRY: {"CIN": 0, "S[23]": 0.24, "DI[23]": 0.17, "DI.": 0.3, ".*": 0.38},
    FLIP_FLOP: {"D": -0.16, "CE": 0.08, ".*": 0.3},
    RAM18: _RAM_INPUT_NS,
    RAM36: _RAM_INPUT_NS,
    DSP48: {r"C\d+": 1.7, ".*": 0.5},
    PIN: {".*": 0.9},
}


@dataclass(eq=False)
class Cell:
    name: str
    type: str
    inputs: dict[str, str]
    outputs: dict[str, str]
    pair: str = ""  # the same for two LUTs that are to share a site

    @property
    def output(self) -> str:
        """The net that it drives, or the first of them."""
        return next(iter(self.outputs.values()), "")

    @property
    def control_set(self) -> tuple[str | None, ...]:
        return self.inputs.get("CE"), self.inputs.get("SR")

    @property
    def is_lut_ram(self) -> bool:
        return self.type == LUT and "WE" in self.inputs

    @property
    def earliest_ns(self) -> float:
        """As if an input came then: a LUT RAM's output changes after a write too."""
        return _LUT_RAM_NS - _OUTPUT_NS[LUT] if self.is_lut_ram else 0

    def passes(self, port: str) -> bool:
        return self.type == CARRY or (self.type == LUT and port[0] == "A")


class Connection(NamedTuple):
    driver: Cell
    output: str
    user: Cell
    port: str

    @property
    def cells_ns(self) -> float:
        """The cells' share of the time from the driver's inputs to the user's."""
        by_output = _CARRY_NS if self.driver.type == CARRY else {}
        leaving = by_output.get(self.output, _OUTPUT_NS[self.driver.type])
        return leaving + _input_ns(self.user.type, self.port)


@cache
def _input_ns(kind: str, port: str) -> float:
    return next(ns for ports, ns in _INPUT_NS[kind].items() if re.fullmatch(ports, port))


def connections(cells: list[Cell]) -> Iterator[Connection]:
    """In the order in which signals travel."""
    drivers = {net: cell for cell in cells for net in cell.outputs.values()}
    users = defaultdict(list)
    before: dict[Cell, list[Cell]] = {cell: [] for cell in cells}
    for cell in cells:
        for port, net in cell.inputs.items():
            if net in drivers:
                users[net].append((cell, port))
                before[cell] += [drivers[net]] if cell.passes(port) else []
    for driver in graphlib.TopologicalSorter(before).static_order():
        for output, net in driver.outputs.items():
            for user, port in users[net]:
                yield Connection(driver, output, user, port)


def paths(clocks: Mapping[Cell, Clock], links: list[Connection]) -> Iterator[tuple[float, ...]]:
    """The rows that paths.h reads. `clocks` has every cell."""
    numbers = {cell: number for number, cell in enumerate(clocks)}
    first = min(clock.arrival.late for clock in clocks.values())
    skews = {cell: clock.arrival.late - first for cell, clock in clocks.items()}
    yield len(skews), *(cell.earliest_ns + ns for cell, ns in skews.items()), len(links)
    for c in links:
        ends = not c.user.passes(c.port)
        ns = c.cells_ns - (skews[c.user] if ends else 0)
        if clocks[c.driver].region != clocks[c.user].region:
            ns += WITHIN_REGION.slow
        yield numbers[c.driver], numbers[c.user], int(ends), round(ns, 3)


def solve(command: list[str], rows: Iterable[tuple[object, ...]]) -> list[str]:
    """Runs the placer or the router on a problem."""
    text = "\n".join(" ".join(map(str, row)) for row in rows)
    result = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True)
    return result.stdout.splitlines()


def processor_bel(ctx: Any) -> str:
    return next(str(bel) for bel in ctx.getBels() if ctx.getBelType(bel).startswith("PS7"))


def read_cells(ctx: Any) -> Iterator[Cell]:
    for name, cell in ctx.cells:
        ports = [(port, info.net.name, info.type.name) for port, info in cell.ports if info.net]
        inputs = {port: net for port, net, way in ports if way == "PORT_IN"}
        outputs = {port: net for port, net, way in ports if way == "PORT_OUT"}
        if cell.type in _OUTPUT_NS:
            pair = str(cell.attrs[PAIR]) if PAIR in cell.attrs else ""
            yield Cell(name, cell.type, inputs, outputs, pair)
        elif cell.type.startswith("PS7"):
            yield from (Cell(port, PIN, {port: net}, {}) for port, net in inputs.items())
            yield from (Cell(port, PIN, {}, {port: net}) for port, net in outputs.items())
