"""Follows a wire back, through the switches that the bits have closed, to what drives it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from frodo_zynq_flow import database
from frodo_zynq_flow.circuit import HIGH, LOW
from frodo_zynq_flow.corners import NO_DELAY, Delay
from frodo_zynq_flow.frames import Features
from frodo_zynq_flow.readback.metal import Metal, Wire

_NS_PER_OHM_FEMTOFARAD = 1e-6
_LEVELS = {"GND_WIRE": LOW, "VCC_WIRE": HIGH}
_LEVELS |= {
    f"DSP_{name}_{side}": _LEVELS[f"{name}_WIRE"] for name in ("GND", "VCC") for side in "LR"
}
# The two halves of a block RAM have the same pins as the whole, on the same wires.
_WHOLE_RAM = "RAMBFIFO36E1"
_OUT_OF_BUFG = re.compile(r"CLK_BUFG_BUFGCTRL\d+_O")
_INTO_ROW_BUFFER = re.compile(r"CLK_HROW_CK_MUX_OUT_([LR])(\d+)")


class Pin(NamedTuple):
    tile: str
    site: int  # among its tile's
    name: str


class Switch(NamedTuple):
    source: str
    delay: Delay
    ohms: float
    femtofarads: float  # its load on the source
    buffered: bool


class Trace(NamedTuple):
    driver: Pin | int | None  # a pin, a level, or nothing
    delay: Delay = NO_DELAY
    ohms: float = 0  # since the last buffer


class _TileType:
    def __init__(self, name: str) -> None:
        described = database.load(f"tile_type_{name}.json")
        self.sites: list[dict[str, Any]] = described["sites"]
        self.switches: dict[str, tuple[str, Switch]] = {}
        for pip in described["pips"].values():
            ways = [("src_wire", "dst_wire", "src_to_dst"), ("dst_wire", "src_wire", "dst_to_src")]
            for start, end, way in ways[: 1 if pip["is_directional"] == "1" else 2]:
                figures = pip[way]
                load = float(figures["in_cap"] or 0)
                buffered = not pip["is_pass_transistor"]
                switch = Switch(pip[start], _delay(figures), _ohms(figures), load, buffered)
                self.switches[f"{pip[end]}.{pip[start]}"] = pip[end], switch

        self.outputs = {
            pin["wire"]: (index, name)
            for index, site in enumerate(self.sites)
            for name, pin in site["site_pins"].items()
            if pin and "res" in pin and site["type"] != _WHOLE_RAM
        }
        self.always: dict[str, list[Switch]] = defaultdict(list)
        self.defaults: dict[str, Switch] = {}
        for feature, how in database.pseudo_pips(name).items():
            if feature not in self.switches:
                continue
            wire, switch = self.switches[feature]
            # The database has a wire through each BUFG, which only passes the clock if it is on.
            if how == "always" and "FIFO36" not in switch.source and not _OUT_OF_BUFG.match(wire):
                self.always[wire].append(switch)
            elif how == "default":
                self.defaults[wire] = switch
        levels = _LEVELS.keys() & described["wires"].keys()
        self.fed = sorted({*levels, *self.outputs, *self.always, *self.defaults})


def _delay(figures: dict[str, Any]) -> Delay:
    fast_first = [float(ns) for ns in figures["delay"] or NO_DELAY]
    return Delay(*fast_first[2:], *fast_first[:2])


def _ohms(figures: dict[str, Any]) -> float:
    return float(figures["res"] or 0)


tile_type = cache(_TileType)


@cache
def _metal(part: str) -> tuple[Metal, Callable[[int], list[Wire]]]:
    """With what finds the wires of a node that need no bit to be driven."""
    metal = Metal(part)
    return metal, metal.index(lambda kind: tile_type(kind).fed)


class Routing:
    """Delays follow Elmore: each driver's resistance times the capacitance that it charges."""

    def __init__(self, features: Features, part: str) -> None:
        (self._metal, self._fed_wires), self._features = _metal(part), features
        self._types = {name: tile["type"] for name, tile in database.tiles(part).items()}
        self._closed: dict[int, list[tuple[str, Switch]]] = defaultdict(list)
        self._loads: dict[int, float] = defaultdict(float)
        self.doubts: list[str] = []
        self._traces: dict[int, Trace] = {}
        for tile, names in features.items():
            switches = self.kind(tile).switches
            for wire, switch in (switches[name] for name in names if name in switches):
                self._closed[self._metal.node(tile, wire)].append((tile, switch))
                self._loads[self._metal.node(tile, switch.source)] += switch.femtofarads

    def kind(self, tile: str) -> _TileType:
        return tile_type(self._types[tile])

    def drivers(self) -> list[Pin]:
        """The pins that feed any switch. Two drivers do harm even where nothing listens."""
        traces = map(self._trace, self._closed)
        return sorted({trace.driver for trace in traces if isinstance(trace.driver, Pin)})

    def _trace(self, node: int) -> Trace:
        if node not in self._traces:
            self._traces[node] = Trace(None)  # A ring of switches is driven by nothing.
            self._traces[node] = self._charge(node, self._source(node))
        return self._traces[node]

    def _source(self, node: int) -> Trace:
        closed, fed = self._closed.get(node, []), self._fed_wires(node)
        sources = [*(self._through(*each) for each in closed), *self._fixed_sources(fed)]
        if len(sources) > 1:
            tile, name = (closed[0][0], closed[0][1].source) if closed else fed[0]
            self.doubts.append(f"a wire has {len(sources)} drivers, of which one is {tile}.{name}")
        for tile, name in () if sources else fed:
            if default := self.kind(tile).defaults.get(name):
                return self._through(tile, default)
        return sources[0] if sources else Trace(None)

    def _fixed_sources(self, wires: list[Wire]) -> Iterator[Trace]:
        for tile, name in wires:
            kind = self.kind(tile)
            if name in _LEVELS:
                yield Trace(_LEVELS[name])
            elif name in kind.always:
                yield from (self._through(tile, switch) for switch in kind.always[name])
            elif name in kind.outputs:
                site, pin = kind.outputs[name]
                figures = kind.sites[site]["site_pins"][pin]
                yield Trace(Pin(tile, site, pin), _delay(figures), _ohms(figures))

    def _through(self, tile: str, switch: Switch) -> Trace:
        if not self._is_powered(tile, switch.source):
            return Trace(None)
        before = self._trace(self._metal.node(tile, switch.source))
        ohms = switch.ohms + (0 if switch.buffered else before.ohms)
        return Trace(before.driver, before.delay.then(switch.delay), ohms)

    def _is_powered(self, tile: str, wire: str) -> bool:
        """The clock tree's buffers each have a bit of their own."""
        if "CK_" not in wire:
            return True
        gates = {f"ENABLE_BUFFER.{wire}", f"{wire}_ACTIVE"}
        gates |= {f"{wire.split('_')[-2]}_ENABLE_{end}" for end in ("ABOVE", "BELOW")}
        if row := _INTO_ROW_BUFFER.fullmatch(wire):
            buffer = f"BUFHCE.BUFHCE_X{'LR'.index(row[1])}Y{row[2]}"
            gates |= {f"{buffer}.IN_USE", f"{buffer}.ZINV_CE"}
        known = database.features(self._types[tile])
        return gates & known.keys() <= self._features.get(tile, set())

    def _charge(self, node: int, source: Trace) -> Trace:
        ohms = source.ohms + float(self._metal.ohms[node]) / 2
        load = self._loads.get(node, 0) + float(self._metal.femtofarads[node])
        ns = ohms * load * _NS_PER_OHM_FEMTOFARAD
        return Trace(source.driver, source.delay.then(Delay(ns, ns, ns, ns)), ohms)

    def reach(self, pin: Pin) -> Trace:
        figures = self.kind(pin.tile).sites[pin.site]["site_pins"][pin.name]
        trace = self._trace(self._metal.node(pin.tile, figures["wire"]))
        return Trace(trace.driver, trace.delay.then(_delay(figures)))
