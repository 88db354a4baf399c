"""Runs inside nextpnr, after its packer: has anneal.cpp choose a place for every cell.

nextpnr's own placers meet the flip-flops' control sets only when they legalise, which on a part
as full as the XC7Z010 is slow and scatters the cells. nextpnr still checks each place, and does the
routing and the timing.
"""

import graphlib
import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

SLICE, MEMORY_SLICE, BLOCK_RAM, DSP = range(4)
LUT, FLIP_FLOP, CARRY = "SLICE_LUTX", "SLICE_FFX", "CARRY4"
RAM18, RAM36, DSP48 = "RAMB18E1_RAMB18E1", "RAMB36E1_RAMB36E1", "DSP48E1_DSP48E1"
KINDS = {CARRY: SLICE, RAM36: BLOCK_RAM, RAM18: BLOCK_RAM, DSP48: DSP}
DELAYS_NS = {LUT: 0.15, CARRY: 0.25, FLIP_FLOP: 0.35, RAM18: 2.4, RAM36: 2.4, DSP48: 0.5}
LETTERS = "ABCD"
# A step in the grid's x is shorter than one in y.
X_SCALE = 0.65
NONE = -1


@dataclass(eq=False)
class Cell:
    name: str
    type: str
    inputs: dict[str, str]
    outputs: dict[str, str]
    unit: int = NONE
    bel: str = ""  # within its site; "{}" stands for the letter of its position

    @property
    def control_set(self) -> tuple[str | None, ...]:
        return self.inputs.get("CE"), self.inputs.get("SR")

    def passes(self, port: str) -> bool:
        return self.type == CARRY or (self.type == LUT and bool(re.fullmatch(r"A\d", port)))


@dataclass
class Unit:
    whole: bool = False
    kind: int = SLICE
    cells: list[Cell] = field(default_factory=list)
    flip_flop_mask: int = 0
    below: int = NONE
    above: int = NONE

    @property
    def control_set(self) -> tuple[str | None, ...] | None:
        return next((cell.control_set for cell in self.cells if cell.type == FLIP_FLOP), None)


class Packing:
    """Groups the cells into the units that move as one."""

    def __init__(self, cells: list[Cell]) -> None:
        self.cells = cells
        self.units: list[Unit] = []
        self.drivers = {net: cell for cell in cells for net in cell.outputs.values()}
        self._lut_rams()
        self._carries()
        for cell in cells:
            if cell.unit == NONE and cell.type == LUT:
                self._add(self._new(Unit()), cell, "{}6LUT")
            elif cell.unit == NONE and cell.type != FLIP_FLOP:
                self._add(self._new(Unit(True, KINDS[cell.type])), cell, "")
        for cell in cells:
            if cell.type == FLIP_FLOP:
                self._flip_flop(cell)

    def _new(self, unit: Unit) -> int:
        self.units.append(unit)
        return len(self.units) - 1

    def _add(self, unit: int, cell: Cell, bel: str) -> None:
        self.units[unit].cells.append(cell)
        cell.unit, cell.bel = unit, bel

    def _lut_rams(self) -> None:
        rams: dict[str, int] = {}
        for cell in self.cells:
            if cell.type == LUT and "WE" in cell.inputs:
                if not (part := re.fullmatch(r"(.*)/DPR(\d)(?:_(\d))?", cell.name)):
                    raise ValueError(f"cannot place this kind of LUT RAM: {cell.name}")
                if part[1] not in rams:
                    # Its data inputs take the pins by which flip-flops would be fed.
                    rams[part[1]] = self._new(Unit(True, MEMORY_SLICE, flip_flop_mask=0b1111))
                size = 5 if part[3] == "0" else 6
                self._add(rams[part[1]], cell, f"{LETTERS[int(part[2])]}{size}LUT")

    def _carries(self) -> None:
        carries = [cell for cell in self.cells if cell.type == CARRY]
        for carry in carries:
            # A chain's carry in takes the first flip-flop's pin.
            unit = self._new(Unit(True, flip_flop_mask=int("CIN" not in carry.inputs)))
            self._add(unit, carry, "CARRY4")
            for port, net in carry.inputs.items():
                if feed := re.fullmatch(r"(S|DI)(\d)", port):
                    size = 6 if feed[1] == "S" else 5
                    self._add(unit, self.drivers[net], f"{LETTERS[int(feed[2])]}{size}LUT")
        for carry in carries:
            if "CIN" in carry.inputs:
                below = self.drivers[carry.inputs["CIN"]].unit
                self.units[below].above, self.units[carry.unit].below = carry.unit, below

    def _flip_flop(self, cell: Cell) -> None:
        """Beside the LUT or the adder's bit that feeds it, if that place is still free."""
        driver = self.drivers.get(cell.inputs["D"])
        unit, bel, mask = NONE, "{}FF", 1
        if driver and driver.bel == "{}6LUT" and not self.units[driver.unit].flip_flop_mask:
            unit = driver.unit
        elif driver and driver.type == CARRY:
            port = next(port for port, net in driver.outputs.items() if net == cell.inputs["D"])
            beside, name = self.units[driver.unit], f"{LETTERS[int(port[-1])]}FF"
            free = port[0] == "O" and all(other.bel != name for other in beside.cells)
            if free and beside.control_set in (None, cell.control_set):
                unit, bel, mask = driver.unit, name, 1 << int(port[-1])
        self._add(self._new(Unit()) if unit == NONE else unit, cell, bel)
        self.units[cell.unit].flip_flop_mask |= mask

    def wires(self) -> Iterator[tuple[Cell, Cell, bool, bool, float]]:
        """Driver, user, whether a path ends there, whether it needs no routing, and weight."""
        users = defaultdict(list)
        before: dict[Cell, list[Cell]] = {cell: [] for cell in self.cells}
        for cell in self.cells:
            for net, port in {net: port for port, net in cell.inputs.items()}.items():
                if net in self.drivers:
                    users[net].append((cell, port))
                    before[cell] += [self.drivers[net]] if cell.passes(port) else []
        for driver in graphlib.TopologicalSorter(before).static_order():
            for net in driver.outputs.values():
                for user, port in users[net]:
                    inside = driver.unit == user.unit and user.type != LUT
                    # The branches of a net share wires, and more so the more of them there are.
                    weight = len(users[net]) ** -0.5
                    yield driver, user, not user.passes(port), inside or port == "CIN", weight


@dataclass
class Site:
    name: str
    x: int
    y: int
    z: int
    kind: int
    bels: dict[str, str]  # a block's, by cell type


def find_sites(ctx: Any) -> list[Site]:
    sites, small_rams = [], {}
    for bel in ctx.getBels():
        if (kind := ctx.getBelType(bel)) not in KINDS:
            continue
        at, name = ctx.getBelLocation(bel), bel.rpartition(".")[0]
        if kind == RAM18:
            small_rams[at.x, at.y] = bel
            continue
        has_memory = kind == CARRY and ctx.getBelPinWire(f"{name}.A6LUT", "WA1")
        site_kind = MEMORY_SLICE if has_memory else KINDS[kind]
        sites.append(Site(name, at.x, at.y, at.z, site_kind, {kind: bel}))
    for site in sites:
        if site.kind == BLOCK_RAM:
            site.bels[RAM18] = small_rams[site.x, site.y]
    return sites


def problem(sites: list[Site], packing: Packing) -> Iterator[tuple[float, ...]]:
    site_at = {(site.x, site.y, site.z): number for number, site in enumerate(sites)}
    yield (len(sites),)
    for site in sites:
        above = site_at.get((site.x, site.y - 1, site.z), NONE)
        yield round(site.x * X_SCALE), site.y, site.kind, above
    control_sets: dict[object, int] = {None: NONE}
    yield (len(packing.units),)
    for unit in packing.units:
        control_set = control_sets.setdefault(unit.control_set, len(control_sets))
        shape = int(unit.whole), int(unit.cells[0].type != FLIP_FLOP), unit.kind
        yield *shape, unit.flip_flop_mask, control_set, unit.below, unit.above
    yield (len(packing.cells),)
    yield from ((cell.unit, DELAYS_NS[cell.type]) for cell in packing.cells)
    numbers = {cell: number for number, cell in enumerate(packing.cells)}
    wires = list(packing.wires())
    yield (len(wires),)
    for driver, user, ends_path, dedicated, weight in wires:
        yield numbers[driver], numbers[user], int(ends_path), int(dedicated), weight


def read_cells(ctx: Any) -> Iterator[Cell]:
    for name, cell in ctx.cells:
        if cell.type in DELAYS_NS:
            ports = [(port, info.net.name, info.type.name) for port, info in cell.ports if info.net]
            inputs = {port: net for port, net, way in ports if way == "PORT_IN"}
            outputs = {port: net for port, net, way in ports if way == "PORT_OUT"}
            yield Cell(name, cell.type, inputs, outputs)


def anneal(sites: list[Site], cells: list[Cell], program: str, settings: str) -> dict[str, str]:
    """Each cell's place. The settings are the seed, and the moves for a unit and a temperature."""
    packing = Packing(cells)
    text = "\n".join([settings, *(" ".join(map(str, row)) for row in problem(sites, packing))])
    result = subprocess.run([program], input=text, stdout=subprocess.PIPE, text=True, check=True)
    bels = {}
    for unit, line in zip(packing.units, result.stdout.splitlines(), strict=True):
        number, position = map(int, line.split())
        for cell in unit.cells:
            in_slice = f"{sites[number].name}.{cell.bel.format(LETTERS[position])}"
            bels[cell.name] = sites[number].bels.get(cell.type, in_slice)
    return bels


def place(ctx: Any) -> None:
    program, settings = os.environ["ANNEAL"], os.environ["ANNEAL_SETTINGS"]
    for name, bel in anneal(find_sites(ctx), list(read_cells(ctx)), program, settings).items():
        ctx.cells[name].setAttr("BEL", bel)


if __name__ == "__main__":
    place(globals()["ctx"])
