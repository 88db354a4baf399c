"""From a fabric to a .bit file, mending what nextpnr leaves out."""

import re
from dataclasses import asdict
from pathlib import Path

from frodo_zynq import fabrics
from frodo_zynq.errors import InputError
from frodo_zynq_flow import database, frames, route, synth, system

# nextpnr leaves these floating and inverted, and a DSP then ignores A. All are 0 in our one mode.
_UNTIED_DSP_PINS = {"INMODE": (0, 1, 2, 3, 4), "ALUMODE": (2, 3), "OPMODE": (6,)}
_DSP_IN_USE = re.compile(r"DSP48\.(DSP_.)\.ZIS_CLK_INVERTED")


def write(fabric: fabrics.Fabric, part: str, path: Path, seed: int = 1) -> synth.Area:
    chip = system.link(fabric)
    for kind, size in asdict(synth.PARTS[part].size).items():
        if (needed := getattr(chip.area, kind)) > size:
            raise InputError(f"{fabric.name} needs {needed:,} {kind}, and the {part} has {size:,}")
    frames.write(complete(route.route(chip.netlist, part, seed), part), part, path)
    return chip.area


def complete(fasm: str, part: str) -> frames.Features:
    required = (database.part_folder(part) / "required_features.fasm").read_text()
    features = frames.parse(f"{fasm}\n{required}")
    for tile, names in features.items():
        for dsp in [found[1] for found in map(_DSP_IN_USE.fullmatch, names) if found]:
            for pin, bits in _UNTIED_DSP_PINS.items():
                names |= {f"{dsp}_{pin}{bit}.DSP_GND_{tile[len('DSP_')]}" for bit in bits}
                names |= {f"DSP48.{dsp}.ZIS_{pin}_INVERTED[{bit}]" for bit in bits}
    return features
