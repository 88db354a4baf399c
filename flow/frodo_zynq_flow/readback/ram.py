"""A block RAM (UG473). Any mode is timed, but only 9, 18 or 36 bits and one writer are run."""

import re

from frodo_zynq_flow.circuit import CLOCK, HIGH, LOW, BlockRam, WritePort
from frodo_zynq_flow.readback import delays
from frodo_zynq_flow.readback.logic import Logic
from frodo_zynq_flow.readback.recovery import Site

SITES = ("FIFO18E1", "RAMB18E1")  # the lower half, and the upper

_FILE, _CELL = "BRAM_L", "RAMBFIFO36E1"
_PORTS = {
    "A": ("CLKARDCLK", "ENARDEN", "ADDRARDADDR"),
    "B": ("CLKBWRCLK", "ENBWREN", "ADDRBWRADDR"),
}
_RESETS = {"A": "RSTRAMARSTRAM", "B": "RSTRAMB"}
_REGISTERS = {"A": ("REGCEAREGCE", "RSTREGARSTREG"), "B": ("REGCEB", "RSTREGB")}
_NEEDS = {
    "IN_USE",
    *(f"ZINV_{clock}" for clock, _, _ in _PORTS.values()),
    *(f"ZINIT_{port}[{bit}]" for port in "AB" for bit in range(18)),
}
_NEEDS_WHEN_WIDE = {"SDP_WRITE_WIDTH_36", "READ_WIDTH_B_18", "WRITE_WIDTH_A_18"}
_NEEDS_WHEN_WIDE |= {"WRITE_MODE_A_READ_FIRST"}
_NINE_BITS = {f"{way}_WIDTH_{port}_9" for way in ("READ", "WRITE") for port in "AB"}
# None of Vivado's files that we know shows the order of the ninth bits' contents.
_UNMODELLED = re.compile(r"FIFO_MODE|INITP_.*|.*NO_CHANGE|.*PERFORMANCE")
_ADDRESS_BITS, _ROW_BITS = 14, 256
_CONTENTS = re.compile(r"INIT_(..)\[(\d+)\]")
_TILE_UNMODELLED = re.compile(r"EN_ECC.*|.*_LOWER|BRAM36_.*")
# From Vivado's reports. Data needs longer in the other write modes.
_FAST_HOLD = {"DI.*": 0.155, "ADDR.U": 0.183, "WE.U": 0.096, "EN.*": 0.096}
_OTHER_MODES_FAST_HOLD = _FAST_HOLD | {"DI.*": 0.296}


def recover(site: Site, output: str) -> None:
    ram = Ram(site)
    role = next(role for role, name in ram.pins.items() if name == output)
    ports = ["AB"] if ram.is_wide else ["A", "B"]
    sides = next((each for each in ports if role in ram.data_pins("DO", each)), None)
    if sides is None:
        site.doubt(f"drives {role}, which the check does not model")
    elif site.recovery.is_new((site, sides)):
        ram.recover(sides)


class Ram:
    """Half of a 36-kilobit RAM. Two halves with the same addresses and enables are the whole."""

    def __init__(self, site: Site) -> None:
        self.site, self.half = site, SITES.index(site.type)
        self.settings = site.settings(f"RAMB18_Y{self.half}.")
        self.is_wide = "SDP_READ_WIDTH_36" in self.settings
        # A word has this many bytes, each with a ninth bit.
        self.bytes = 4 if self.is_wide else 1 if self.settings >= _NINE_BITS else 2
        self.lowest_address_bit = 2 + self.bytes.bit_length()
        self.logic = Logic(site.recovery.circuit)
        # The lower half has a FIFO's names for its pins, but its wires have the RAM's.
        pins = site.described["site_pins"]
        self.pins = {pins[name]["wire"].split("_", 2)[2]: name for name in pins if pins[name]}

    def recover(self, sides: str) -> None:
        """Adds the port that reads through these sides' pins. A wide word takes both."""
        reader = sides[0]
        writer = "B" if self.is_wide else next(filter(self._can_write, "AB"), "A")
        self._doubt_mode(reader, writer)
        for reset in (_RESETS[port] for port in sides):
            self.site.require(self.pins[reset], LOW if f"ZINV_{reset}" in self.settings else HIGH)

        outputs = [self.site.net(self.pins[pin], True) for pin in self.data_pins("DO", sides)]
        registered = f"DO{reader}_REG" in self.settings
        cell = rf"{_CELL}RAM_MODE_U_\w*_REG_U_{int(registered)}_EN_ECC_READ_FALSE"
        clock = self.site.clock(self.pins[_PORTS[reader][0]])
        for net in outputs:
            self.site.recovery.paths.arc(clock, delays.through(_FILE, cell, "CLK.*", "DO.*"), net)
        words = self._before_registers(outputs, reader) if registered else outputs

        data_pins = self.data_pins("DI", sides if self.is_wide else writer)
        data_in = [self._input(pin, writer, "DI.*") for pin in data_pins]
        read = self._port(reader)
        by_bit = self._enable_of_each_bit(writer)
        enable, address = self._port(writer) if any(by_bit) else read
        contents = self.contents(8 * self.bytes)
        for part in dict.fromkeys(by_bit):
            bits = [bit for bit, net in enumerate(by_bit) if net == part]
            write = WritePort(self.logic.both(enable, part), address, [data_in[b] for b in bits])
            initial = _columns(contents, bits)
            cell_of_part = BlockRam([words[bit] for bit in bits], *read, write, initial)
            self.site.recovery.circuit.block_rams.append(cell_of_part)

    def contents(self, width: int) -> list[int]:
        """What it starts with, without the ninth bits, as far as the last word that is not zero."""
        ones = filter(None, map(_CONTENTS.fullmatch, self.settings))
        bits = sum(
            1 << int(row, 16) * _ROW_BITS + int(at) for row, at in map(re.Match.groups, ones)
        )
        return [bits >> at & (1 << width) - 1 for at in range(0, bits.bit_length(), width)]

    def data_pins(self, way: str, sides: str) -> list[str]:
        count = self.bytes // len(sides)
        data = (f"{way}{side}{way}{bit}" for side in sides for bit in range(8 * count))
        return [*data, *(f"{way}P{side}{way}P{bit}" for side in sides for bit in range(count))]

    def _doubt_mode(self, reader: str, writer: str) -> None:
        width = min(18, 9 * self.bytes)
        needs = _NEEDS | {f"WRITE_WIDTH_{writer}_{width}", f"WRITE_MODE_{writer}_READ_FIRST"}
        needs |= _NEEDS_WHEN_WIDE if self.is_wide else {f"READ_WIDTH_{reader}_{width}"}
        odd = needs - self.settings | set(filter(_UNMODELLED.fullmatch, self.settings))
        if odd := odd | set(filter(_TILE_UNMODELLED.fullmatch, self.site.settings("RAMB36."))):
            self.site.doubt(f"has a mode that the check does not model, by {min(odd)}")
        if self._can_write("B" if writer == "A" else "A"):
            self.site.doubt("is written through both its ports")

    def _before_registers(self, outputs: list[int], port: str) -> list[int]:
        enable, reset = (self._input(role, port, "EN.*") for role in _REGISTERS[port])
        reset = self.logic.inverted(reset, f"ZINV_{_REGISTERS[port][1]}" not in self.settings)
        words = [self.site.recovery.circuit.new_net() for _ in outputs]
        for output, word in zip(outputs, words, strict=True):
            self.logic.drive(output, self.logic.register(word, enable, reset))
        return words

    def _enable_of_each_bit(self, port: str) -> list[int]:
        """A pin enables half a byte, since the whole RAM deals a byte's bits to its halves."""
        pins = self._enables(port, max(4, 2 * self.bytes))
        if self.bytes == 1 and pins[:2] != pins[2:]:
            self.site.doubt("has other write enables for its odd words than for its even ones")
        ninths = (pins[2 * byte + self.half] for byte in range(self.bytes))
        return [*(pins[bit // 4] for bit in range(8 * self.bytes)), *ninths]

    def _can_write(self, port: str) -> bool:
        return any(self._enables(port, 4))

    def _enables(self, port: str, count: int) -> list[int]:
        name = "WEA" if port == "A" else "WEBWE"
        return [self._input(f"{name}{bit}", port, "WE.U") for bit in range(count)]

    def _port(self, port: str) -> tuple[int, list[int]]:
        _, enable, address = _PORTS[port]
        bits = range(self.lowest_address_bit, _ADDRESS_BITS)
        nets = [self._input(f"{address}{bit}", port, "ADDR.U") for bit in bits]
        level = self._input(enable, port, "EN.*")
        return self.logic.inverted(level, f"ZINV_{enable}" not in self.settings), nets

    def _input(self, role: str, port: str, timed_as: str) -> int:
        signal = self.site.input(self.pins[role])
        if signal.net > CLOCK:
            clock = self.site.clock(self.pins[_PORTS[port][0]])
            reads_first = f"WRITE_MODE_{port}_READ_FIRST" in self.settings
            mode, holds = ("RF", _FAST_HOLD) if reads_first else ("WF", _OTHER_MODES_FAST_HOLD)
            cell = rf"{_CELL}(_ISFIFO_FALSE|RAM_MODE_RAMB18\w*_{mode}_\w*)?"
            window = delays.window(_FILE, cell, timed_as, holds[timed_as])
            self.site.recovery.paths.check(f"{self.site}.{role}", signal, clock, window)
        return signal.net


def _columns(words: list[int], bits: list[int]) -> list[int]:
    return [sum((word >> old & 1) << new for new, old in enumerate(bits)) for word in words]
