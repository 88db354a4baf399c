"""Groups cells into the units that the placer moves, and seats those within their sites.

A slice has four positions. Each has a LUT site (6LUT and 5LUT), two flip-flops (FF and 5FF) and
one bypass pin. 5FF, 5LUT and the carry chain leave by one pin, so only one of them can. A
flip-flop goes with the cell that feeds it if it can, and is otherwise a guest at a bypass pin.
"""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from frodo_zynq_flow.route.cells import CARRY, DSP48, FLIP_FLOP, LUT, PIN, RAM18, RAM36, Cell

SLICE, MEMORY_SLICE, BLOCK_RAM, DSP, FIXED = range(5)
KINDS = {PIN: FIXED, CARRY: SLICE, RAM36: BLOCK_RAM, RAM18: BLOCK_RAM, DSP48: DSP}
LETTERS = "ABCD"
HALVES = ("lower", "upper")  # of a block RAM

# Nets with more users say little about which cells belong together.
_LOCAL_FAN_OUT = 16


@dataclass
class Position:
    cells: dict[str, Cell] = field(default_factory=dict)  # by bel, less the position's letter
    takes_guest: bool = True


@dataclass(eq=False)
class Unit:
    """One position, a guest, or all of a site."""

    kind: int = SLICE
    positions: list[Position] = field(default_factory=list)
    others: dict[str, Cell] = field(default_factory=dict)  # at no position, by bel
    guest: Cell | None = None
    above: "Unit | None" = None  # in a carry chain

    @property
    def cells(self) -> list[Cell]:
        placed = (cell for position in self.positions for cell in position.cells.values())
        return [*placed, *self.others.values(), *filter(None, [self.guest])]

    @property
    def control_set(self) -> tuple[str | None, ...] | None:
        return next((cell.control_set for cell in self.cells if cell.type == FLIP_FLOP), None)

    @property
    def lut_sites(self) -> int:
        return len(LETTERS) if self.others else len(self.positions)

    @property
    def bypasses(self) -> int:
        """How many guests it is, or keeps away."""
        return 1 if self.guest else sum(not position.takes_guest for position in self.positions)


class Packing:
    def __init__(self, cells: list[Cell], ram_sites: int) -> None:
        self.units: list[Unit] = []
        self.unit_of: dict[Cell, Unit] = {}
        self._drivers = {net: cell for cell in cells for net in cell.outputs.values()}
        self._users: dict[str, list[tuple[Cell, str]]] = defaultdict(list)
        for cell in cells:
            for port, net in cell.inputs.items():
                self._users[net].append((cell, port))
        self._lut_rams([cell for cell in cells if cell.is_lut_ram])
        self._carries([cell for cell in cells if cell.type == CARRY])
        self._luts([cell for cell in cells if cell.type == LUT and cell not in self.unit_of])
        free_sites = ram_sites - sum(cell.type == RAM36 for cell in cells)
        self._small_rams([cell for cell in cells if cell.type == RAM18], free_sites)
        for cell in [cell for cell in cells if cell not in self.unit_of]:
            if cell.type == FLIP_FLOP:
                self._add(Unit(guest=cell))
            else:
                self._add(Unit(KINDS[cell.type], others={cell.type: cell}))

    def _add(self, unit: Unit) -> None:
        self.units.append(unit)
        self.unit_of |= dict.fromkeys(unit.cells, unit)

    def _lut_rams(self, cells: list[Cell]) -> None:
        rams: dict[str, Unit] = {}
        for cell in cells:
            if not (part := re.fullmatch(r"(.*)/DPR(\d)(?:_(\d))?", cell.name)):
                raise ValueError(f"cannot place this kind of LUT RAM: {cell.name}")
            # Its data inputs take the bypass pins.
            empty = Unit(MEMORY_SLICE, [Position(takes_guest=False) for _ in LETTERS])
            position = rams.setdefault(part[1], empty).positions[int(part[2])]
            position.cells["5LUT" if part[3] == "0" else "6LUT"] = cell
        for unit in rams.values():
            for position in unit.positions:
                self._store_luts(unit, position)
            self._add(unit)

    def _carries(self, carries: list[Cell]) -> None:
        for carry in carries:
            unit = Unit(SLICE, [Position() for _ in LETTERS], {CARRY: carry})
            # A chain's carry in takes the first bypass pin.
            unit.positions[0].takes_guest = "CIN" in carry.inputs
            for bit, position in enumerate(unit.positions):
                for port, bel in ((f"S{bit}", "6LUT"), (f"DI{bit}", "5LUT")):
                    if port in carry.inputs:
                        position.cells[bel] = self._drivers[carry.inputs[port]]
                self._store(unit, position, "FF", carry.outputs.get(f"O{bit}", ""))
                if "FF" in position.cells and len(self._users[carry.outputs[f"O{bit}"]]) > 1:
                    position.takes_guest = False
            self._add(unit)
        for carry in carries:
            if "CIN" in carry.inputs:
                self.unit_of[self._drivers[carry.inputs["CIN"]]].above = self.unit_of[carry]

    def _luts(self, luts: list[Cell]) -> None:
        sites = defaultdict(list)
        for lut in luts:
            sites[lut.pair or lut].append(lut)
        for together in sites.values():
            # O5 is the slower way out, unless it leads only to a flip-flop.
            together.sort(key=lambda lut: (self._is_only_stored(lut), -len(self._uses(lut))))
            position = Position(dict(zip(("6LUT", "5LUT"), together, strict=False)))
            unit = Unit(SLICE, [position])
            self._store_luts(unit, position)
            self._add(unit)

    def _uses(self, lut: Cell) -> list[tuple[Cell, str]]:
        return self._users[lut.output]

    def _is_only_stored(self, lut: Cell) -> bool:
        return [(cell.type, port) for cell, port in self._uses(lut)] == [(FLIP_FLOP, "D")]

    def _store_luts(self, unit: Unit, position: Position) -> None:
        cells = position.cells
        if six := cells.get("6LUT"):
            self._store(unit, position, "FF", six.output)
        if five := cells.get("5LUT"):
            bel = "5FF" if "FF" in cells else "FF"
            if bel == "FF" or self._is_only_stored(five):
                self._store(unit, position, bel, five.output)
            if "FF" in cells and not (bel == "FF" and self._is_only_stored(five)):
                position.takes_guest = False

    def _store(self, unit: Unit, position: Position, bel: str, net: str) -> None:
        """Adds a flip-flop that the net feeds, if one suits the unit's others."""
        for cell, port in self._users[net]:
            if (cell.type, port) == (FLIP_FLOP, "D") and unit.control_set in (
                None,
                cell.control_set,
            ):
                position.cells[bel] = cell
                return

    def _small_rams(self, rams: list[Cell], free_sites: int) -> None:
        """Two share a site if they have neighbours in common, or if sites are short."""
        near = {ram: set(self._neighbours(ram)) for ram in rams}
        # No file of Vivado's is known that has a ROM beside a RAM of every width.
        roms = {ram for ram in rams if not self._is_written(ram)}
        alike = ((a, b) for a, b in itertools.combinations(rams, 2) if (a in roms) == (b in roms))
        common = Counter({(a, b): len(near[a] & near[b]) for a, b in alike})
        needed = len(rams)
        for pair, count in common.most_common():
            if (count or needed > free_sites) and self.unit_of.keys().isdisjoint(pair):
                self._add(Unit(BLOCK_RAM, others=dict(zip(HALVES, pair, strict=True))))
                needed -= 1
        for ram in rams:
            if ram not in self.unit_of:
                self._add(Unit(BLOCK_RAM, others={HALVES[1]: ram}))

    def _is_written(self, ram: Cell) -> bool:
        return any(net in self._drivers for port, net in ram.inputs.items() if port[:2] == "WE")

    def _neighbours(self, cell: Cell) -> Iterator[Cell]:
        for net in (*cell.inputs.values(), *cell.outputs.values()):
            if net in self._drivers and len(self._users[net]) <= _LOCAL_FAN_OUT:
                yield self._drivers[net]
                yield from (user for user, _ in self._users[net])


def seat(units: list[Unit]) -> dict[Cell, str]:
    """The bel of each cell in a site that holds these units. The most urgent come first."""
    bels = {cell: bel for unit in units for bel, cell in unit.others.items()}
    positions = [position for unit in units for position in unit.positions]
    positions += [Position() for _ in LETTERS[len(positions) :]]
    free = []
    for letter, position in zip(LETTERS, positions, strict=True):
        bels |= {cell: letter + bel for bel, cell in position.cells.items()}
        if position.takes_guest:
            free.append(letter + ("5FF" if "FF" in position.cells else "FF"))
    guests = [unit.guest for unit in units if unit.guest]
    # A first flip-flop has the quicker way out.
    return bels | dict(zip(guests, sorted(free, key=len)[: len(guests)], strict=True))
