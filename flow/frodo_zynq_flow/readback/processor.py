"""The PS7's pins, which are the circuit's ports. It may use GP0, HP0, interrupts and one reset."""

from collections.abc import Iterator

from frodo_zynq_flow import database
from frodo_zynq_flow.circuit import CLOCK, LOW
from frodo_zynq_flow.readback import delays
from frodo_zynq_flow.readback.recovery import Recovery, Site

_FILE, _CELL = "PSS2", "PS7"
_BUSES = ("MAXIGP0", "SAXIHP0")
_WITHOUT_CLOCK = ("IRQF2P", "FCLKRESETN")


def _pins(direction: str) -> Iterator[tuple[str, int, str]]:
    """Each port that faces the programmable logic, a bit of it, and that bit's pin."""
    for port, about in database.load("ps7_ports.json").items():
        if about["direction"] == direction and about["class"] == "normal":
            for bit in range(about["width"]):
                yield port, bit, f"{port}{bit}" if about["width"] > 1 else port


def _clock_pin(port: str) -> str | None:
    return next((f"{bus}ACLK" for bus in _BUSES if port.startswith(bus)), None)


def recover_inputs(recovery: Recovery) -> None:
    tile = next(name for name, tile in recovery.tiles.items() if _CELL in tile["sites"].values())
    kinds = [site["type"] for site in recovery.routing.kind(tile).sites]
    site = Site(recovery, tile, kinds.index(_CELL))
    for port, bit, pin in _pins("input"):
        clock = _clock_pin(port)
        if port == clock:
            site.clock(pin)
        elif clock or port in _WITHOUT_CLOCK:
            signal = site.input(pin)
            recovery.circuit.ports[port][bit] = signal.net
            if clock and signal.net > CLOCK:
                window = delays.window(_FILE, _CELL, port)
                recovery.paths.check(f"{site}.{pin}", signal, site.clock(clock), window)
        else:
            site.require(pin, LOW)


def recover_output(site: Site, pin: str) -> None:
    port, bit = next(((p, bit) for p, bit, name in _pins("output") if name == pin), (pin, 0))
    site.recovery.circuit.ports[port][bit] = net = site.net(pin)
    if clock := _clock_pin(port):
        site.recovery.paths.arc(site.clock(clock), delays.through(_FILE, _CELL, clock, port), net)
    elif pin != "FCLKRESETN0":
        raise site.fault(f"drives {pin}, which the check does not model")
