"""Work on a mapped netlist, in Yosys's JSON."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

Module = dict[str, Any]
Cell = dict[str, Any]
Wire = int | str  # a net's number, or a constant

# The attribute of two LUTs that share a site. Its value is theirs alone.
PAIR = "PAIR"
FLIP_FLOPS = ("FDRE", "FDSE")

_LUT = re.compile(r"LUT[2-6]")
_LUT_OR_INVERTER = re.compile(r"LUT[1-6]|INV")
# Rough delays, in LUTs.
_THROUGH = {"CARRY4": 0.4, "MUXF7": 0.5, "MUXF8": 0.5, "INV": 0.5}
_THROUGH |= {f"LUT{size}": 1 for size in range(1, 7)}
_FROM_CLOCK = {"RAMB18E1": 6.0, "RAMB36E1": 6.0, "RAM32M": 3.0, "RAM64M": 3.0}
_TO_CLOCK = {"RAMB18E1": 1, "RAMB36E1": 1, "RAM32M": 1, "RAM64M": 1, "DSP48E1": 1}
# What another module may add to a path, and what a net with many users does.
_FROM_PORT, _TO_PORT, _WIDE_NET = 1, 2, 1
# A pair loses the fastest input, and O5 leaves through a multiplexer.
_LONGEST_PAIRED_PATH = 4
_PAIR_INPUTS = 5
# LUTs that share only wider nets than this need not belong near each other.
_LOCAL_FAN_OUT = 16


class Graph:
    """Who drives and who uses each net of a module."""

    def __init__(self, module: Module) -> None:
        self.cells: list[Cell] = list(module["cells"].values())
        self.drivers = {wire: cell for cell in self.cells for wire in _wires(cell, "output")}
        self.users: dict[Wire, list[tuple[Cell, str]]] = defaultdict(list)
        for cell in self.cells:
            for port, wires in cell["connections"].items():
                for wire in wires if cell["port_directions"][port] == "input" else ():
                    self.users[wire].append((cell, port))
        ports = module.get("ports", {}).values()
        self._outputs = {w for port in ports if port["direction"] == "output" for w in port["bits"]}
        self.before, self.after = cache(self._before), cache(self._after)

    def is_from_lut(self, wire: Wire) -> bool:
        return wire in self.drivers and bool(_LUT_OR_INVERTER.fullmatch(self.drivers[wire]["type"]))

    def is_in_carry(self, wire: Wire) -> bool:
        """Whether its LUT takes one of the sites that a carry chain has anyway."""
        uses = [(cell["type"], port) for cell, port in self.users[wire]]
        return uses in ([("CARRY4", "S")], [("CARRY4", "DI")])

    def _before(self, wire: Wire) -> float:
        if not (cell := self.drivers.get(wire)):
            return 0 if isinstance(wire, str) else _FROM_PORT
        if cell["type"] not in _THROUGH:
            return _FROM_CLOCK.get(cell["type"], 0) + self._along(wire)
        latest = max(map(self.before, _wires(cell, "input")))
        return latest + _THROUGH[cell["type"]] + self._along(wire)

    def _after(self, wire: Wire) -> float:
        onward: list[float] = [_TO_PORT if wire in self._outputs else 0]
        for cell, _ in self.users[wire]:
            onward.append(_TO_CLOCK.get(cell["type"], 0))
            for output in _wires(cell, "output") if cell["type"] in _THROUGH else ():
                onward.append(_THROUGH[cell["type"]] + self._along(output) + self.after(output))
        return max(onward)

    def _along(self, wire: Wire) -> float:
        return _WIDE_NET if len(self.users[wire]) > _LOCAL_FAN_OUT else 0


def pair_luts(module: Module, name: str) -> None:
    """Marks the LUTs that are to share a site. Those with the most inputs in common go first."""
    graph = Graph(module)
    inputs = {
        wire: set(_wires(cell, "input"))
        for wire, cell in graph.drivers.items()
        if graph.is_from_lut(wire)
        and not graph.is_in_carry(wire)
        and graph.before(wire) + graph.after(wire) <= _LONGEST_PAIRED_PATH
    }
    neighbours = [
        (a, b)
        for a, b in dict.fromkeys(_on_one_net(graph))
        if a in inputs and b in inputs and len(inputs[a] | inputs[b]) <= _PAIR_INPUTS
    ]
    for a, b in sorted(neighbours, key=lambda pair: -len(inputs[pair[0]] & inputs[pair[1]])):
        first, second = graph.drivers[a]["attributes"], graph.drivers[b]["attributes"]
        in_series = a in inputs[b] or b in inputs[a]
        if PAIR not in first | second and not in_series and _keep_their_flip_flops(graph, a, b):
            first[PAIR] = second[PAIR] = f"{name}.{a}"


def _on_one_net(graph: Graph) -> Iterator[tuple[Wire, Wire]]:
    """The outputs of each two LUTs that have a local input in common."""
    for users in graph.users.values():
        if len(users) <= _LOCAL_FAN_OUT:
            luts = (cell for cell, _ in users if _LUT_OR_INVERTER.fullmatch(cell["type"]))
            yield from itertools.combinations((lut["connections"]["O"][0] for lut in luts), 2)


def _keep_their_flip_flops(graph: Graph, *outputs: Wire) -> bool:
    """Two flip-flops at a site share their controls, and the second takes O5's only way out."""
    fed = [
        [cell["connections"] for cell, port in graph.users[wire] if _is_stored(cell, port)]
        for wire in outputs
    ]
    if not all(fed):
        return True
    controls = [(pins["CE"], pins.get("R") or pins["S"]) for pins, *_ in fed]
    return controls[0] == controls[1] and any(len(graph.users[wire]) == 1 for wire in outputs)


def _is_stored(cell: Cell, port: str) -> bool:
    return cell["type"] in FLIP_FLOPS and port == "D"


def give_late_signals_fast_pins(module: Module) -> None:
    """A LUT's highest input is five times as fast as its lowest, and ABC takes no note of that."""
    graph = Graph(module)
    for cell in graph.cells:
        if _LUT.fullmatch(cell["type"]):
            wires = [cell["connections"][f"I{pin}"][0] for pin in range(int(cell["type"][-1]))]
            order = sorted(range(len(wires)), key=lambda pin: graph.before(wires[pin]))
            cell["connections"] |= {f"I{new}": [wires[old]] for new, old in enumerate(order)}
            cell["parameters"]["INIT"] = _permuted(cell["parameters"]["INIT"], tuple(order))


def give_each_net_one_pin(module: Module) -> None:
    """nextpnr writes a wrong table for a LUT that has one net, or a constant, on two pins."""
    for cell in module["cells"].values():
        if not _LUT.fullmatch(cell["type"]):
            continue
        wires = [cell["connections"][f"I{pin}"][0] for pin in range(int(cell["type"][-1]))]
        nets = list(dict.fromkeys(wire for wire in wires if isinstance(wire, int)))
        if nets == wires:
            continue
        rows = (
            sum(
                (row >> nets.index(wire) & 1 if wire in nets else wire == "1") << pin
                for pin, wire in enumerate(wires)
            )
            for row in reversed(range(1 << max(1, len(nets))))
        )
        table = cell["parameters"]["INIT"]
        cell["parameters"]["INIT"] = "".join(table[-1 - row] for row in rows)
        inputs = {f"I{pin}": [net] for pin, net in enumerate(nets or ["0"])}
        cell["type"] = f"LUT{len(inputs)}"
        cell["connections"] = inputs | {"O": cell["connections"]["O"]}
        cell["port_directions"] = dict.fromkeys(inputs, "input") | {"O": "output"}


def _wires(cell: Cell, direction: str) -> list[Wire]:
    ports = [port for port, way in cell["port_directions"].items() if way == direction]
    return [wire for port in ports for wire in cell["connections"].get(port, [])]


@cache
def _permuted(table: str, order: tuple[int, ...]) -> str:
    """A truth table, highest row first, after input order[i] has moved to pin i."""
    rows = (
        sum((row >> new & 1) << old for new, old in enumerate(order))
        for row in reversed(range(1 << len(order)))
    )
    return "".join(table[-1 - row] for row in rows)
