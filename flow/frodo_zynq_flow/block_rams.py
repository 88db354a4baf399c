"""Gives what Yosys leaves unused in a block RAM the values that Vivado gives it."""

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
