"""Runs inside nextpnr, after its packer: has placer.cpp choose a place for every cell.

nextpnr's own placers meet the flip-flops' control sets only when they legalise, which on a part
as full as the XC7Z010 is slow and scatters the cells. nextpnr still checks each place.
"""

import itertools
import json
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from frodo_zynq_flow import clock_tree
from frodo_zynq_flow.route import cells as packed
from frodo_zynq_flow.route.cells import CARRY, FLIP_FLOP, LUT, NONE, PIN, RAM18, Cell, Connection
from frodo_zynq_flow.route.packing import (
    BLOCK_RAM,
    FIXED,
    HALVES,
    KINDS,
    MEMORY_SLICE,
    Packing,
    seat,
)

# In ns: leaving a slice by its multiplexer, and entering a pair of LUTs, which lacks the best pin.
_MULTIPLEXER_NS, _PAIR_NS = 0.2, 0.06
# Of the grid's columns, this many go to one of switch boxes. Few wires end in a wide gap.
_COLUMNS_PER_BOX, _WIDEST_GAP = 2.5, 3


@dataclass
class Site:
    name: str
    x: int
    y: int
    z: int
    kind: int
    clock: clock_tree.Clock
    bels: dict[str, str] = field(default_factory=dict)  # a block's


def find_sites(ctx: Any, device: str) -> list[Site]:
    sites, halves = [], defaultdict(list)
    for bel in ctx.getBels():
        if (kind := ctx.getBelType(bel)) not in KINDS:
            continue
        at, name = ctx.getBelLocation(bel), bel.rpartition(".")[0]
        if kind == RAM18:
            halves[at.x, at.y].append(bel)
            continue
        has_memory = kind == CARRY and ctx.getBelPinWire(f"{name}.A6LUT", "WA1")
        site_kind = MEMORY_SLICE if has_memory else KINDS[kind]
        clock = clock_tree.at(device, at.x, at.y, block=kind != CARRY)
        # A block's tile is the lowest of the five that it spans.
        y = at.y if kind == CARRY else at.y - 2
        bels = {} if kind == CARRY else {kind: bel}
        sites.append(Site(name, at.x, y, at.z, site_kind, clock, bels))
    for site in sites:
        if site.kind == BLOCK_RAM:
            site.bels |= zip(HALVES, sorted(halves[site.x, site.y + 2]), strict=True)
    return sites


def pin_site(ctx: Any, bel: str, pin: Cell, device: str) -> Site:
    """Where the wire of one of the processor's pins reaches the general routing."""
    wire, drives = ctx.getBelPinWire(bel, pin.name), bool(pin.outputs)
    while len(pips := list((ctx.getPipsDownhill if drives else ctx.getPipsUphill)(wire))) == 1:
        wire = (ctx.getPipDstWire if drives else ctx.getPipSrcWire)(pips[0])
    at = ctx.getPipLocation(pips[0])
    return Site(pin.name, at.x, at.y, NONE, FIXED, clock_tree.at_processor(device))


def _site_rows(sites: list[Site]) -> Iterator[tuple[float, ...]]:
    """The placer counts switch boxes, where the grid has other tiles between them."""
    xs = sorted({site.x for site in sites if site.kind != FIXED})
    columns = {xs[0]: 0}
    for left, x in itertools.pairwise(xs):
        boxes = round((x - left - 1) / _COLUMNS_PER_BOX)
        columns[x] = columns[left] + min(max(boxes, 1), _WIDEST_GAP)
    rows = {y: row for row, y in enumerate(sorted({site.y for site in sites}))}
    numbers = {(site.x, site.y, site.z): number for number, site in enumerate(sites)}
    first = min(site.clock.arrival.late for site in sites)
    yield (len(sites),)
    for site in sites:
        x = site.x if site.x in columns else min(xs, key=lambda x: abs(x - site.x))
        above = numbers.get((site.x, site.y - 1, site.z), NONE)
        skew = site.clock.arrival.late - first
        yield columns[x], rows[site.y], site.kind, above, site.clock.region, skew


def problem(sites: list[Site], packing: Packing) -> Iterator[tuple[float, ...]]:
    """The rows that design.h reads."""
    yield from _site_rows(sites)
    units = {unit: number for number, unit in enumerate(packing.units)}
    control_sets: dict[object, int] = {None: NONE}
    yield (len(units),)
    for unit in units:
        control_set = control_sets.setdefault(unit.control_set, len(control_sets))
        flip_flops = sum("FF" in position.cells for position in unit.positions) + bool(unit.guest)
        above = units[unit.above] if unit.above else NONE
        yield unit.kind, unit.lut_sites, unit.bypasses, flip_flops, control_set, above
    connections = list(packed.connections(list(packing.unit_of)))
    # The placer adds the clock's delays, as it moves the cells.
    yield from packed.paths(dict.fromkeys(packing.unit_of, sites[0].clock), connections)
    bels = {cell: bel for unit in units for cell, bel in seat([unit]).items()}
    nets: dict[str, int] = {}
    for c in connections:
        driver, user = packing.unit_of[c.driver], packing.unit_of[c.user]
        stored = (c.user.type, c.port) == (FLIP_FLOP, "D")
        inside = c.port == "CIN" or (driver is user and (stored or c.user.type == CARRY))
        net = NONE if inside else nets.setdefault(c.driver.outputs[c.output], len(nets))
        yield units[driver], units[user], net, _in_slices_ns(c, bels[c.driver], inside)


def _in_slices_ns(c: Connection, bel: str, inside: bool) -> float:
    if inside:
        return 0.1 if c.port == "D" else 0
    by_multiplexer = bel[1:] in ("5LUT", "5FF") or c.driver.type == CARRY
    return _MULTIPLEXER_NS * by_multiplexer + _PAIR_NS * bool(c.user.pair)


def choose_bels(sites: list[Site], cells: list[Cell], program: str, seed: int) -> dict[Cell, str]:
    packing = Packing(cells, sum(site.kind == BLOCK_RAM for site in sites))
    lines = packed.solve([program], [(seed,), *problem(sites, packing)])
    held = defaultdict(list)
    placed = zip(packing.units, map(str.split, lines), strict=True)
    for unit, (site, _) in sorted(placed, key=lambda each: -float(each[1][1])):
        held[int(site)].append(unit)
    return {
        cell: sites[number].bels.get(bel, f"{sites[number].name}.{bel}")
        for number, units in held.items()
        for cell, bel in seat(units).items()
    }


def ignore_high_pins(ctx: Any, cells: list[Cell]) -> None:
    """nextpnr's own LUTs take constants from high pins, which look like missing routes."""
    for cell in cells:
        pins = [port for port, net in cell.inputs.items() if net == packed.HIGH]
        if cell.type == LUT and pins and not cell.is_lut_ram:
            lut, high = ctx.cells[cell.name], sum(1 << int(pin[1]) - 1 for pin in pins)
            table = str(lut.params["INIT"])[::-1]
            rows = reversed(range(1 << len(cell.inputs)))
            lut.setParam("INIT", "".join(table[row | high] for row in rows))


def place(ctx: Any, strength: Any) -> None:
    device, processor = os.environ["DEVICE"], packed.processor_bel(ctx)
    everything = list(packed.read_cells(ctx))
    ignore_high_pins(ctx, everything)
    cells = [cell for cell in everything if cell.type != PIN]
    nets = {net for cell in cells for net in (*cell.inputs.values(), *cell.outputs.values())}
    nets -= {packed.LOW, packed.HIGH}
    pins = [
        cell
        for cell in everything
        if cell.type == PIN
        and not cell.name.endswith("CLK")
        and nets & {*cell.inputs.values(), cell.output}
    ]
    sites = [*find_sites(ctx, device), *(pin_site(ctx, processor, pin, device) for pin in pins)]
    bels = choose_bels(sites, [*cells, *pins], os.environ["PLACER"], int(os.environ["SEED"]))
    # Bound now, they are checked together. A slice that is only half bound may look illegal.
    for cell in cells:
        ctx.bindBel(bels[cell], ctx.cells[cell.name], strength)
    # Which signal each place holds, for whoever wants to know what a long path is made of.
    with open("names.json", "w", encoding="utf-8") as file:
        json.dump({bels[cell]: cell.output for cell in cells}, file)


if __name__ == "__main__":
    place(globals()["ctx"], globals()["STRENGTH_USER"])
