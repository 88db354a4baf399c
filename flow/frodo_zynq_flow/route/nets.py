"""Runs inside nextpnr, after placement: routes the clock, and has router.cpp route the rest."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import Any

from frodo_zynq_flow import clock_tree
from frodo_zynq_flow.route import cells as packed
from frodo_zynq_flow.route import clock, hold
from frodo_zynq_flow.route.cells import FLIP_FLOP, LUT, PIN, Cell

CONSTANTS = (packed.LOW, packed.HIGH)


class Wiring:
    def __init__(self, ctx: Any) -> None:
        self.ctx, self.cells = ctx, list(packed.read_cells(ctx))
        processor = packed.processor_bel(ctx)
        self.bels = {c: processor if c.type == PIN else ctx.cells[c.name].bel for c in self.cells}
        self.halves = Counter(self.bels[c][: -len("6LUT")] for c in self.cells if c.type == LUT)
        self.connections = list(packed.connections(self.cells))
        self.nets = [
            *CONSTANTS,
            *dict.fromkeys(c.driver.outputs[c.output] for c in self.connections),
        ]

    def sink(self, cell: Cell, port: str) -> tuple[str, int]:
        """Its wire, and how many of a LUT's pins may trade places. Two in one need the sixth."""
        bel = self.bels[cell]
        shared = bel.endswith("5LUT") or self.halves[bel[: -len("6LUT")]] > 1
        swaps = 0 if cell.type != LUT or cell.is_lut_ram else 5 if shared else 6
        return self.ctx.getBelPinWire(bel, port), swaps

    def arrival(self, cell: Cell) -> clock_tree.Clock:
        device, at = os.environ["DEVICE"], self.ctx.getBelLocation(self.bels[cell])
        if cell.type == PIN:
            return clock_tree.at_processor(device)
        return clock_tree.at(device, at.x, at.y, block=cell.type in packed.BLOCKS)

    def problem(self) -> Iterator[tuple[object, ...]]:
        numbers = {net: number for number, net in enumerate(self.nets)}
        clocks = {cell: self.arrival(cell) for cell in self.cells}
        yield from packed.paths(clocks, self.connections)
        yield from hold.rows(clocks, self.connections)
        for c in self.connections:
            source = self.ctx.getBelPinWire(self.bels[c.driver], c.output)
            yield numbers[c.driver.outputs[c.output]], source, *self.sink(c.user, c.port)
        for cell in self.cells:
            for port, net in cell.inputs.items():
                if net in CONSTANTS:
                    yield numbers[net], "-", *self.sink(cell, port)


def drop_idle_controls(ctx: Any) -> None:
    """A slice has a setting for an enable that is always high, and for a reset that is low."""
    for name, cell in ctx.cells:
        for port, idle in (("CE", packed.HIGH), ("SR", packed.LOW)):
            if cell.type == FLIP_FLOP and cell.ports[port].net.name == idle:
                ctx.disconnectPort(name, port)


def route(ctx: Any, weak: Any) -> None:
    wiring = Wiring(ctx)
    nets = [ctx.nets[name] for name in wiring.nets]
    for line in packed.solve([os.environ["ROUTER"], os.environ["CHIP"]], wiring.problem()):
        number, name = line.split()
        (ctx.bindPip if name.count("/") == 2 else ctx.bindWire)(name, nets[int(number)], weak)


if __name__ == "__main__":
    drop_idle_controls(globals()["ctx"])
    for step in (clock.route, route):
        step(globals()["ctx"], globals()["STRENGTH_WEAK"])
