"""Block RAMs and DSPs, in the modes that our designs use (UG473, UG479). Any other is refused."""

import re

from frodo_zynq_flow.circuit import CLOCK, HIGH, LOW, BlockRam, Dsp, Gate, WritePort
from frodo_zynq_flow.readback import delays
from frodo_zynq_flow.readback.recovery import Site

_AND_TABLE = 0b1000
_RAM_FILE, _DSP_FILE = "BRAM_L", "DSP_L"
_RAM_CELLS = r"RAMBFIFO36E1(_ISFIFO_FALSE|RAM_MODE_RAMB18\w*_RF_\w*|RAM_MODE_U_\w*_REG_U_0_\w*)?"
_RAM_PORTS = {
    "A": ("CLKARDCLK", "ENARDEN", "ADDRARDADDR"),
    "B": ("CLKBWRCLK", "ENBWREN", "ADDRBWRADDR"),
}
_RAM_RESETS = {"A": "RSTRAMARSTRAM", "B": "RSTRAMB"}
_RAM_NEEDS = {
    "IN_USE",
    *(f"WRITE_MODE_{port}_READ_FIRST" for port in "AB"),
    *(f"ZINIT_{port}[{bit}]" for port in "AB" for bit in range(18)),
}
_RAM_UNMODELLED = re.compile(r"DO._REG|FIFO_MODE|INITP?_.*|.*NO_CHANGE|.*PERFORMANCE")
_TILE_UNMODELLED = re.compile(r"EN_ECC.*|.*_LOWER|BRAM36_.*")

_DSP_CELLS = (
    r"DSP48E1_([AB]REG_1(_._INPUT_DIRECT)?|[MP]REG_1|CREG_0_PREG_1_USE_PATTERN_DETECT_NO_PATDET)"
)
_DSP_MODE = {"OPMODE": "0110101", "ALUMODE": "0000", "INMODE": "00000"}
_DSP_NEEDS = {"ZIS_CLK_INVERTED"} | {
    f"Z{name}REG[0]" for name in ("C", "OPMODE", "ALUMODE", "INMODE", "CARRYIN", "CARRYINSEL")
}
_DSP_MAY_HAVE = re.compile(r"(MASK|ZIS_\w+_INVERTED|ZA?DREG|Z.REG_2_.CASCREG_1)(\[\d+\])?")


class _Ram:
    """Half of a 36-kilobit RAM. Two halves with the same addresses and enables are the whole."""

    def __init__(self, site: Site) -> None:
        self.site, self.half = site, int(site.type == "RAMB18E1")
        self.settings = site.settings(f"RAMB18_Y{self.half}.")
        odd = set(filter(_RAM_UNMODELLED.fullmatch, self.settings)) | _RAM_NEEDS - self.settings
        if odd := odd | set(filter(_TILE_UNMODELLED.fullmatch, site.settings("RAMB36."))):
            raise site.fault(f"has a mode that the check does not model, by {min(odd)}")
        # The lower half has a FIFO's names for its pins, but its wires have the RAM's.
        pins = site.described["site_pins"]
        self.pins = {pins[name]["wire"].split("_", 2)[2]: name for name in pins if pins[name]}

    def recover(self, output: str) -> None:
        role = next(role for role, name in self.pins.items() if name == output)
        if not (data := re.fullmatch(r"DOP?([AB])DOP?\d+", role)):
            raise self.site.fault(f"drives {role}, which the check does not model")
        if "SDP_READ_WIDTH_36" in self.settings:
            self._require("SDP_WRITE_WIDTH_36", "READ_WIDTH_B_18", "WRITE_WIDTH_A_18")
            reader, writer, sides, lowest = "A", "B", "AB", 5
        else:
            reader = sides = data[1]
            writer, lowest = "B" if not any(self._enables("A", 4)) else "A", 4
            self._require(f"READ_WIDTH_{reader}_18")
        self._require(f"WRITE_WIDTH_{writer}_18")
        if any(self._enables("B" if writer == "A" else "A", 4)):
            raise self.site.fault("is written through both its ports")
        for reset in (_RAM_RESETS[port] for port in {reader, *sides}):
            self.site.require(self.pins[reset], LOW if f"ZINV_{reset}" in self.settings else HIGH)

        outputs = [self.site.net(self.pins[pin], True) for pin in _data_pins("DO", sides)]
        clock = self.site.clock(self.pins[_RAM_PORTS[reader][0]])
        for net in outputs:
            delay = delays.through(_RAM_FILE, _RAM_CELLS, "CLK.*", "DO.*")
            self.site.recovery.paths.arc(clock, delay, net)
        data_in = [
            self._input(pin, writer, "DI.*")
            for pin in _data_pins("DI", sides if len(sides) == 2 else writer)
        ]
        enable, address = self._port(writer, lowest)
        circuit, read = self.site.recovery.circuit, self._port(reader, lowest)
        by_bit = self._enable_of_each_bit(writer, len(sides))
        for part in dict.fromkeys(by_bit):
            bits = [bit for bit, net in enumerate(by_bit) if net == part]
            write = WritePort(circuit.new_net(), address, [data_in[bit] for bit in bits])
            circuit.gates.append(Gate(write.enable, [enable, part], _AND_TABLE))
            circuit.block_rams.append(BlockRam([outputs[bit] for bit in bits], *read, write))

    def _enable_of_each_bit(self, port: str, sides: int) -> list[int]:
        """A pin enables half a byte, since the whole RAM deals a byte's bits to its halves."""
        pins = self._enables(port, 4 * sides)
        of_a_side = [*(bit // 4 for bit in range(16)), self.half, 2 + self.half]
        return [pins[4 * side + pin] for side in range(sides) for pin in of_a_side]

    def _require(self, *settings: str) -> None:
        for missing in set(settings) - self.settings:
            raise self.site.fault(f"has a mode that the check does not model: it lacks {missing}")

    def _enables(self, port: str, count: int) -> list[int]:
        name = "WEA" if port == "A" else "WEBWE"
        return [self._input(f"{name}{bit}", port, "WE.U") for bit in range(count)]

    def _port(self, port: str, lowest: int) -> tuple[int, list[int]]:
        clock, enable, address = _RAM_PORTS[port]
        self._require(f"ZINV_{clock}", f"ZINV_{enable}")
        bits = [self._input(f"{address}{bit}", port, "ADDR.U") for bit in range(lowest, 14)]
        return self._input(enable, port, "EN.*"), bits

    def _input(self, role: str, port: str, timed_as: str) -> int:
        signal = self.site.input(self.pins[role])
        if signal.net > CLOCK:
            clock = self.site.clock(self.pins[_RAM_PORTS[port][0]])
            window = delays.window(_RAM_FILE, _RAM_CELLS, timed_as)
            self.site.recovery.paths.check(f"{self.site}.{role}", signal, clock, window)
        return signal.net


def _data_pins(way: str, sides: str) -> list[str]:
    names = (("{0}{1}{0}", 16), ("{0}P{1}{0}P", 2))
    return [
        f"{n.format(way, side)}{bit}" for side in sides for n, bits in names for bit in range(bits)
    ]


def recover_ram(site: Site, output: str) -> None:
    if not _is_recovered(site, output):
        _Ram(site).recover(output)


def _is_recovered(site: Site, output: str) -> bool:
    """One cell has many outputs, and several may have been asked for before it was added."""
    return site.recovery.paths.drives(site.net(output))


def recover_dsp(site: Site, output: str) -> None:
    if _is_recovered(site, output):
        return
    if not re.fullmatch(r"P\d+", output):
        raise site.fault(f"drives {output}, which the check does not model")
    settings = site.settings(f"DSP48.DSP_{site.described['y_coord']}.")
    if odd := {
        s for s in settings ^ _DSP_NEEDS if s in _DSP_NEEDS or not _DSP_MAY_HAVE.fullmatch(s)
    }:
        raise site.fault(f"has a mode that the check does not model, by {min(odd)}")
    for name, levels in _DSP_MODE.items():
        for bit, level in enumerate(reversed(levels)):
            site.require(
                f"{name}{bit}", int(level) ^ (f"ZIS_{name}_INVERTED[{bit}]" not in settings)
            )
    site.require("CARRYIN", LOW if "ZIS_CARRYIN_INVERTED" in settings else HIGH)
    for pin in ("CARRYINSEL0", "CARRYINSEL1", "CARRYINSEL2", "RSTA", "RSTB", "RSTM", "RSTP"):
        site.require(pin, LOW)

    clock, paths = site.clock("CLK"), site.recovery.paths

    def timed(pin: str, timed_as: str) -> int:
        signal = site.input(pin)
        paths.check(f"{site}.{pin}", signal, clock, delays.window(_DSP_FILE, _DSP_CELLS, timed_as))
        return signal.net

    outputs = [site.net(f"P{bit}", True) for bit in range(48)]
    for net in outputs:
        paths.arc(clock, delays.through(_DSP_FILE, _DSP_CELLS, "CLK", "P"), net)
    widths = {"A": 25, "B": 18, "C": 48}
    a, b, c = ([timed(f"{name}{bit}", name) for bit in range(n)] for name, n in widths.items())
    enables = [timed(pin, pin) for pin in ("CEA2", "CEB2", "CEM", "CEP")]
    site.recovery.circuit.dsps.append(Dsp(outputs, a, b, c, enables))
