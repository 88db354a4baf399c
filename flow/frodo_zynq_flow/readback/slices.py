"""A slice's LUTs, LUT RAMs, carry chain and flip-flops, as UG474 draws them."""

from collections.abc import Iterator
from functools import cache

from frodo_zynq_flow.circuit import CARRY_TABLE, HIGH, LOW, XOR_TABLE, FlipFlop, Gate, WritePort
from frodo_zynq_flow.readback import delays
from frodo_zynq_flow.readback.delays import Delay
from frodo_zynq_flow.readback.recovery import Site
from frodo_zynq_flow.readback.timing import Signal

_LETTERS = "ABCD"
_FLIP_FLOP = "REG_INIT_FF(_Q.)?"
_WIRE = "ROUTING_BEL"
_UNMODELLED = ("CLKINV", "LATCH", "WA7USED", "WA8USED", *(f"{x}LUT.SRL" for x in _LETTERS))


def recover(site: Site, name: str) -> None:
    """`name` is an output pin, or one of the places inside: AO6, AO5, A5Q, AXOR and ACY."""
    _Slice(site).recover(name)


def passage(site: Site, name: str) -> Signal | None:
    """A router may pass a net, or make a constant, in a spare LUT. That is still the same net."""
    return (
        _Slice(site).passage(name) if site.type.startswith("SLICE") and name in _LETTERS else None
    )


class _Slice:
    def __init__(self, site: Site) -> None:
        self.site, self.file = site, site.type.lower()
        self.circuit, self.paths = site.recovery.circuit, site.recovery.paths
        self._prefix, self._features = (
            f"{site.type}_{site.described['name'][:2]}.",
            site.tile_features,
        )
        for setting in filter(self.has, _UNMODELLED):
            raise site.fault(f"has {setting}, which the check does not model")

    def has(self, setting: str) -> bool:
        return self._prefix + setting in self._features

    def recover(self, name: str) -> None:
        net = self.site.net(name)
        letter, kind = ("D", "CY") if name == "COUT" else (name[0], name[1:])
        if kind in ("", "O6", "O5"):
            self._lut(net, letter, 5 if kind == "O5" else 6)
        elif kind in ("Q", "5Q"):
            self._flip_flop(net, letter, kind[:-1])
        elif kind in ("XOR", "CY"):
            self._carry(net, _LETTERS.index(letter), kind)
        else:
            source = self._chosen(letter, "OUTMUX", "mux")
            self.circuit.gates.append(Gate(net, [source.net], 0b10))
            self.paths.arc(source, delays.NO_DELAY, net)

    def _inside(self, start: str, end: str) -> Delay:
        return delays.through(self.file, _WIRE, start.lower(), end.lower())

    def _chosen(self, letter: str, mux: str, end: str) -> Signal:
        """What a multiplexer before a flip-flop or an output pin passes."""
        bit = _LETTERS.index(letter)
        ways = {
            "O6": (f"{letter}O6", f"{letter}6lut"),
            "O5": (f"{letter}O5", f"{letter}5lut"),
            "IN_A": (f"{letter}O5", f"{letter}5lut"),
            "XOR": (f"{letter}XOR", f"carry4_o{bit}"),
            "CY": (f"{letter}CY", f"carry4_co{bit}"),
            f"{letter}5Q": (f"{letter}5Q", f"{letter}5ff"),
            f"{letter}X": ("", f"{letter}x"),
            "IN_B": ("", f"{letter}x"),
        }
        chosen = [way for choice, way in ways.items() if self.has(f"{letter}{mux}.{choice}")]
        if len(chosen) != 1:
            raise self.site.fault(f"has no choice for {letter}{mux} that the check models")
        place, start = chosen[0]
        source = Signal(self.site.net(place)) if place else self.site.input(f"{letter}X")
        return source.after(self._inside(start, f"{letter}{end}l?"))

    def _table(self, letter: str, size: int) -> int:
        rows = _row_features(f"{self._prefix}{letter}LUT")
        return sum(rows[row] for row in rows.keys() & self._features) % (1 << (1 << size))

    def passage(self, letter: str) -> Signal | None:
        pins, table = _without_idle_inputs(self._table(letter, 6), 6)
        if self.has(f"{letter}LUT.RAM") or (pins and (len(pins), table) != (1, 0b10)):
            return None
        if not pins:
            return Signal(table)
        return self.site.input(f"{letter}{pins[0] + 1}").after(self._lut_delay(pins[0], 6))

    def _lut_delay(self, pin: int, size: int) -> Delay:
        return delays.through(
            self.file, f"LUT{size}|LUT_OR_MEM{size}LRAM", f"A{pin + 1}", f"O{size}"
        )

    def _lut(self, net: int, letter: str, size: int) -> None:
        table = self._table(letter, size)
        write = None
        if self.has(f"{letter}LUT.RAM"):
            if size == 6 and self.has(f"{letter}LUT.SMALL"):
                self.site.require(f"{letter}6", HIGH)
                table >>= 32
            write = self._write_port(net, letter, size)
            pins = list(range(len(write.address)))
        else:
            pins, table = _without_idle_inputs(table, size)
        inputs = [self.site.input(f"{letter}{pin + 1}") for pin in pins]
        for pin, signal in zip(pins, inputs, strict=True):
            self.paths.arc(signal, self._lut_delay(pin, size), net)
        self.circuit.gates.append(Gate(net, [signal.net for signal in inputs], table, write))

    def _write_port(self, net: int, letter: str, size: int) -> WritePort:
        """A small RAM is two of 32 words, and the upper one takes its data from the X pin."""
        small, cell = self.has(f"{letter}LUT.SMALL"), f"LUT_OR_MEM{size}LRAM"
        data = {"DI2": f"{letter}X"} if small and size == 6 else {"DI1": self._data_pin(letter)}
        pins = {"WE": "CE" if self.has("WEMUX.CE") else "WE"} | data
        pins |= {f"WA{bit}": f"D{bit}" for bit in range(1, 6 if small else 7)}
        clock = self.site.clock("CLK")
        self.paths.arc(clock, delays.through(self.file, cell, "CLK", f"O{size}"), net)
        nets = []
        for role, pin in pins.items():
            signal = self.site.input(pin)
            self.paths.check(
                f"{self.site}.{pin}", signal, clock, delays.window(self.file, cell, role)
            )
            nets.append(signal.net)
        return WritePort(nets[0], nets[2:], nets[1:2])

    def _data_pin(self, letter: str) -> str:
        if letter == "D" or self.has(f"{letter}LUT.DI1MUX.{letter}I"):
            return f"{letter}I"
        return self._data_pin("B" if letter == "A" else "D")

    def _flip_flop(self, net: int, letter: str, five: str) -> None:
        name, end = f"{letter}{five}FF", f"{five}ff"
        if self.has("SRUSEDMUX") and not self.has("FFSYNC"):
            raise self.site.fault("has an asynchronous reset, which the check does not model")
        inputs = {"DIN": self._chosen(letter, f"{five}FFMUX", end)}
        for pin, otherwise in (("CE", HIGH), ("SR", LOW)):
            signal = self.site.input(pin) if self.has(f"{pin}USEDMUX") else Signal(otherwise)
            inputs[pin] = signal.after(self._inside(pin, letter + end))
        clock = self.site.clock("CLK").after(self._inside("clk", letter + end))
        self.paths.arc(clock, delays.through(self.file, _FLIP_FLOP, "CLK", "Q"), net)
        for pin, signal in inputs.items():
            window = delays.window(self.file, _FLIP_FLOP, pin)
            self.paths.check(f"{self.site}.{name}.{pin}", signal, clock, window)
        levels = (int(not self.has(f"{name}.{setting}")) for setting in ("ZRST", "ZINI"))
        self.circuit.flip_flops.append(FlipFlop(net, *(s.net for s in inputs.values()), *levels))

    def _carry(self, net: int, bit: int, kind: str) -> None:
        """The logic ripples, but the delays are from each input straight to each output."""
        inputs = dict(self._carry_inputs(bit, kind))
        for pin, signal in inputs.items():
            output = f"CO{bit}" if kind == "CY" else f"O{bit}"
            self.paths.arc(signal, delays.through(self.file, r"CARRY4\w*", pin, output), net)
        carry = self.site.net(f"{_LETTERS[bit - 1]}CY") if bit else next(iter(inputs.values())).net
        propagate = inputs[f"S{bit}"].net
        if kind == "XOR":
            self.circuit.gates.append(Gate(net, [carry, propagate], XOR_TABLE))
        else:
            self.circuit.gates.append(
                Gate(net, [carry, inputs[f"DI{bit}"].net, propagate], CARRY_TABLE)
            )

    def _carry_inputs(self, last: int, kind: str) -> Iterator[tuple[str, Signal]]:
        if self.has("PRECYINIT.CIN"):
            yield "CIN", self.site.input("CIN")
        elif self.has("PRECYINIT.AX"):
            yield "CYINIT", self.site.input("AX")
        else:
            yield "CYINIT", Signal(int(self.has("PRECYINIT.C1")))
        for bit, letter in enumerate(_LETTERS[: last + 1]):
            yield f"S{bit}", Signal(self.site.net(f"{letter}O6"), self._inside(".6lut", "carry4"))
            if bit == last and kind == "XOR":
                return
            if self.has(f"CARRY4.{letter}CY0"):
                yield (
                    f"DI{bit}",
                    Signal(self.site.net(f"{letter}O5"), self._inside(".5lut", "carry4")),
                )
            else:
                yield f"DI{bit}", self.site.input(f"{letter}X")


@cache
def _row_features(lut: str) -> dict[str, int]:
    return {f"{lut}.INIT[{row}]": 1 << row for row in range(64)}


@cache
def _without_idle_inputs(table: int, size: int) -> tuple[list[int], int]:
    """The pins on which a table depends, and the table of those alone."""
    rows = range(1 << size)
    pins = [p for p in range(size) if any((table >> r ^ table >> (r ^ 1 << p)) & 1 for r in rows)]
    kept = (
        sum((row >> at & 1) << pin for at, pin in enumerate(pins)) for row in range(1 << len(pins))
    )
    return pins, sum((table >> old & 1) << new for new, old in enumerate(kept))
