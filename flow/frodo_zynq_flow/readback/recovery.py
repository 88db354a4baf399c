"""Builds a circuit backwards: each pin that is asked for brings in the cell that drives it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from frodo_zynq.errors import InputError
from frodo_zynq_flow import database
from frodo_zynq_flow.circuit import CLOCK, HIGH, Circuit
from frodo_zynq_flow.frames import Features
from frodo_zynq_flow.readback import delays
from frodo_zynq_flow.readback.timing import Paths, Signal
from frodo_zynq_flow.readback.wires import Pin, Routing

_CLOCK_SOURCE = "FCLKCLK0"
_PLAIN_BUFFER = {"IN_USE", "IS_IGNORE1_INVERTED", "ZINV_CE0", "ZINV_S0"}


class Recovery:
    def __init__(
        self,
        features: Features,
        part: str,
        cells: Mapping[str, Callable[["Site", str], None]],
        passage: Callable[["Site", str], Signal | None],
    ) -> None:
        """`cells` has, for each type of site, what adds the cell behind one of its outputs."""
        self.features, self.tiles = features, database.tiles(part)
        self.routing = Routing(features, part)
        self.circuit, self.paths = Circuit(), Paths()
        self._cells, self.passage = cells, cache(passage)
        self._nets: dict[Pin, int] = {}
        self._waiting: list[Pin] = []

    def net(self, pin: Pin, recovered: bool = False) -> int:
        """`pin` may also name a place inside a site. Unless it is `recovered`, that is now due."""
        if pin not in self._nets:
            net = self._nets[pin] = self.circuit.new_net()
            self.paths.names[net] = f"{Site(self, pin.tile, pin.site)}.{pin.name}"
            if not recovered:
                self._waiting.append(pin)
        return self._nets[pin]

    def finish(self) -> None:
        while self._waiting:
            tile, index, name = self._waiting.pop()
            site = Site(self, tile, index)
            if site.type not in self._cells:
                raise site.fault("is of a kind that the check does not model")
            self._cells[site.type](site, name)


@dataclass(frozen=True)
class Site:
    recovery: Recovery
    tile: str
    index: int

    def __str__(self) -> str:
        return f"{self.tile}.{self.type}_{self.described['name']}"

    @property
    def described(self) -> dict[str, Any]:
        return self.recovery.routing.kind(self.tile).sites[self.index]

    @property
    def type(self) -> str:
        return str(self.described["type"])

    @property
    def tile_features(self) -> set[str]:
        return self.recovery.features.get(self.tile, set())

    def settings(self, prefix: str) -> set[str]:
        return {name.removeprefix(prefix) for name in self.tile_features if name.startswith(prefix)}

    def fault(self, cause: str) -> InputError:
        return InputError(f"{self} {cause}")

    def net(self, name: str, recovered: bool = False) -> int:
        return self.recovery.net(Pin(self.tile, self.index, name), recovered)

    def input(self, name: str) -> Signal:
        signal = self._signal(name)
        if signal.net == CLOCK:
            raise self.fault(f"has the clock on its input {name}")
        return signal

    def clock(self, name: str) -> Signal:
        signal = self._signal(name)
        if signal.net != CLOCK:
            raise self.fault(f"does not have the clock on its input {name}")
        return signal

    def require(self, name: str, level: int) -> None:
        if self._signal(name).net != level:
            raise self.fault(f"needs its input {name} to be {level}")

    def _signal(self, name: str) -> Signal:
        driver, delay, _ = self.recovery.routing.reach(Pin(self.tile, self.index, name))
        if driver is None:
            raise self.fault(f"has a floating input, {name}")
        if isinstance(driver, int):
            return Signal(driver)
        if driver.name == _CLOCK_SOURCE:
            return Signal(CLOCK, delay)
        source = Site(self.recovery, driver.tile, driver.site)
        if source.type == "BUFGCTRL":
            return source._buffered_clock().after(delay)
        passed = self.recovery.passage(source, driver.name)
        return (passed or Signal(self.recovery.net(driver))).after(delay)

    def _buffered_clock(self) -> Signal:
        settings = self.settings(f"BUFGCTRL.BUFGCTRL_{self.described['name']}.")
        if settings - {"ZINV_CE1", "ZINV_S1"} != _PLAIN_BUFFER:
            raise self.fault(f"is not a plain clock buffer: it has {sorted(settings)}")
        for pin in ("CE0", "S0"):
            self.require(pin, HIGH)
        self.require("S1", int("ZINV_S1" not in settings))
        return self.clock("I0").after(delays.through("CLK_BUFG_BOT_R", "BUFGCTRL", "I", "O"))
