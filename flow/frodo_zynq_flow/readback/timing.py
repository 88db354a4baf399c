"""Static timing: every path from the clock's source, through a cell, to where it must arrive."""

import graphlib
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from frodo_zynq.errors import InputError
from frodo_zynq_flow.circuit import CLOCK
from frodo_zynq_flow.readback.delays import NO_DELAY, Delay, Window


class Signal(NamedTuple):
    """A net, as it reaches a pin."""

    net: int
    delay: Delay = NO_DELAY

    def after(self, delay: Delay) -> "Signal":
        return Signal(self.net, self.delay.then(delay))


class Check(NamedTuple):
    name: str
    data: Signal
    clock: Delay
    window: Window


class Path(NamedTuple):
    period_ns: float
    steps: list[tuple[str, float]]  # each place, and when the signal is there


@dataclass(frozen=True)
class Timing:
    longest: list[Path]  # the worst first
    hold_slack_ns: float
    tightest_hold: str
    checks: int

    @property
    def mhz(self) -> float:
        return 1000 / self.longest[0].period_ns


class Paths:
    KEPT = 2000

    def __init__(self) -> None:
        self.names = {CLOCK: "the clock's source"}
        self._arcs: dict[int, list[Signal]] = defaultdict(list)
        self._checks: list[Check] = []

    def arc(self, source: Signal, delay: Delay, net: int) -> None:
        self._arcs[net].append(source.after(delay))

    def drives(self, net: int) -> bool:
        return net in self._arcs

    def check(self, name: str, data: Signal, clock: Signal, window: Window) -> None:
        self._checks.append(Check(name, data, clock.delay, window))

    def analyse(self) -> Timing:
        """A net with no arrival is a constant, or comes from a pin that has no clock."""
        arrivals, came_from = {CLOCK: NO_DELAY}, {}
        for net in self._in_order():
            ways = [
                (arrivals[s.net].then(s.delay), s.net) for s in self._arcs[net] if s.net in arrivals
            ]
            if ways:
                latest, came_from[net] = max(ways, key=lambda way: way[0].late)
                arrivals[net] = Delay(min(way.early for way, _ in ways), latest.late)

        timed = [
            (arrivals[c.data.net].then(c.data.delay), c)
            for c in self._checks
            if c.data.net in arrivals
        ]
        if not timed:
            raise InputError("the bitstream has no path from one register to another")
        longest = []
        periods = ((at.late + c.window.setup - c.clock.late, at, c) for at, c in timed)
        for period, at, check in sorted(periods, reverse=True)[: self.KEPT]:
            steps, net = [(check.name, at.late)], check.data.net
            while net != CLOCK:
                steps.append((self.names.get(net, "a cell"), arrivals[net].late))
                net = came_from[net]
            longest.append(Path(period, steps[::-1]))
        hold = min((at.early - c.window.hold - c.clock.early, c.name) for at, c in timed)
        return Timing(longest, *hold, len(timed))

    def _in_order(self) -> list[int]:
        sources = {net: [signal.net for signal in arcs] for net, arcs in self._arcs.items()}
        try:
            return list(graphlib.TopologicalSorter(sources).static_order())
        except graphlib.CycleError as error:
            place = self.names.get(error.args[1][0], "a cell")
            raise InputError(f"the bitstream has a loop with no register, at {place}") from None
