"""Gives what Yosys leaves unused in a block RAM the values that Vivado gives it."""

from typing import Any

from frodo_zynq_flow.netlist import Module

_WIDTHS = ("READ_WIDTH_A", "READ_WIDTH_B", "WRITE_WIDTH_A", "WRITE_WIDTH_B")
_PORTS = (("CLKARDCLK", "ENARDEN", "ADDRARDADDR"), ("CLKBWRCLK", "ENBWREN", "ADDRBWRADDR"))
_REGISTER_CLOCKS = {
    "RAMB18E1": ("REGCLKARDRCLK", "REGCLKB"),
    "RAMB36E1": ("REGCLKARDRCLKL", "REGCLKARDRCLKU", "REGCLKBL", "REGCLKBU"),
}


def fill_in(module: Module) -> None:
    for cell in module["cells"].values():
        if cell["type"] not in _REGISTER_CLOCKS:
            continue
        settings, pins = cell["parameters"], cell["connections"]
        width = max(int(settings[name], 2) for name in _WIDTHS)
        if settings["RAM_MODE"] == "TDP":
            settings |= {name: f"{width:032b}" for name in _WIDTHS if not int(settings[name], 2)}
            if set(pins["WEBWE"]) == {"0"}:
                settings["WRITE_MODE_B"] = "WRITE_FIRST"
        if any("1" in text for name, text in settings.items() if name.startswith("INITP")):
            _free_the_ninth_bit(settings, pins, width)
        # An address counts bits, so its lowest ones fall within a word.
        within = width.bit_length() - 1
        clock = next(pins[name] for name, _, _ in _PORTS if isinstance(pins[name][0], int))
        for name, enable, address in _PORTS:
            pins[address][:within] = ["1"] * within
            if pins[name] != clock:
                pins[name], pins[enable] = clock, ["1"]
        # Only the chip's RAM has these pins, and nextpnr would leave them floating.
        for name in _REGISTER_CLOCKS[cell["type"]]:
            pins[name], cell["port_directions"][name] = ["1"], "input"


def _free_the_ninth_bit(settings: dict[str, str], pins: dict[str, Any], width: int) -> None:
    """Moves a ROM's ninth column to its sixteenth, if that is free.

    No file of Vivado's shows the order of the ninth bits' contents.
    """
    rows = [f"INIT_{row:02X}" for row in range(64)]
    parity_rows = [f"INITP_{row:02X}" for row in range(8)]
    # Each row is written with its highest bit first.
    data = [bit for name in rows for bit in reversed(settings[name])]
    parity = [bit for name in parity_rows for bit in reversed(settings[name])]
    if "DOPADOP" not in pins or width != 18 or {*data[15::16], *parity[1::2]} != {"x"}:
        return
    data[15::16] = parity[0::2]
    for row, name in enumerate(rows):
        settings[name] = "".join(reversed(data[256 * row : 256 * (row + 1)]))
    settings |= dict.fromkeys(parity_rows, "x" * 256)
    for word, ninth in (("DOADO", "DOPADOP"), ("DOBDO", "DOPBDOP")):
        if word in pins:
            pins[word][15], pins[ninth][0] = pins[ninth][0], pins[word][15]
