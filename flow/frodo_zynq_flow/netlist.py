"""Work on a mapped netlist, in Yosys's JSON."""

import re
from functools import cache
from typing import Any

Module = dict[str, Any]

_LUT = re.compile(r"LUT[2-6]")
# Rough delays, in LUTs. They only rank one LUT's inputs among themselves.
_THROUGH = {"CARRY4": 0.4, "MUXF7": 0.5, "MUXF8": 0.5, "INV": 0.5}
_FROM_CLOCK = {"RAMB18E1": 6.0, "RAMB36E1": 6.0, "RAM32M": 3.0, "RAM64M": 3.0}


def give_late_signals_fast_pins(module: Module) -> None:
    """A LUT's highest input is five times as fast as its lowest, and ABC takes no note of that."""
    cells = list(module["cells"].values())
    drivers = {wire: at for at, cell in enumerate(cells) for wire in _wires(cell, "output")}

    @cache
    def arrival(wire: int | str) -> float:
        if wire not in drivers:
            return 0
        cell = cells[drivers[wire]]
        if not (_LUT.fullmatch(cell["type"]) or cell["type"] in _THROUGH):
            return _FROM_CLOCK.get(cell["type"], 0)
        return _THROUGH.get(cell["type"], 1) + max(map(arrival, _wires(cell, "input")))

    for cell in cells:
        if _LUT.fullmatch(cell["type"]):
            wires = [cell["connections"][f"I{pin}"][0] for pin in range(int(cell["type"][-1]))]
            order = sorted(range(len(wires)), key=lambda pin: arrival(wires[pin]))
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


def _wires(cell: dict[str, Any], direction: str) -> list[int | str]:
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
