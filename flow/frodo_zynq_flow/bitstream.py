"""From a kernel's Verilog to a .bit file, mending what nextpnr leaves out."""

import re
from dataclasses import asdict, replace
from pathlib import Path

from frodo_zynq.errors import InputError
from frodo_zynq_flow import database, frames, route, synth, system

# nextpnr leaves these floating and inverted, and a DSP then ignores A. All are 0 in our one mode.
_UNTIED_DSP_PINS = {"INMODE": (0, 1, 2, 3, 4), "ALUMODE": (2, 3), "OPMODE": (6,)}
_DSP_IN_USE = re.compile(r"DSP48\.(DSP_.)\.ZIS_CLK_INVERTED")
# What Vivado writes for one register on A and on B, and for the attributes that we leave alone.
_DSP_SETTINGS = {"AREG_1", "BREG_1", "ZAREG_2_ACASCREG_1", "ZBREG_2_BCASCREG_1"}
_DSP_SETTINGS |= {f"MASK[{bit}]" for bit in range(46)}
_IN_A_SLICE = re.compile(r"(SLICE._X.)\..(LUT\.INIT|5?FFMUX|OUTMUX)")
# The lower half of a block RAM could be a FIFO, and Vivado writes that one's defaults.
_FIFO_SETTINGS = {f"ZALMOST_{end}_OFFSET[{bit}]" for end in ("EMPTY", "FULL") for bit in range(13)}


def write(kernel: Path, name: str, part: str, path: Path, seed: int = 1) -> synth.Area:
    chip = system.link(kernel, name)
    for kind, size in asdict(synth.PARTS[part].size).items():
        if (needed := getattr(chip.area, kind)) > size:
            raise InputError(f"{name} needs {needed:,} {kind}, and the {part} has {size:,}")
    features = complete(route.route(chip.netlist, part, seed), part)
    frames.write(features, part, path)
    return replace(chip.area, slices=slices_taken(features))


def slices_taken(features: frames.Features) -> int:
    cells = ((tile, _IN_A_SLICE.match(name)) for tile, names in features.items() for name in names)
    return len({(tile, cell[1]) for tile, cell in cells if cell})


def complete(fasm: str, part: str) -> frames.Features:
    features = frames.parse(f"{fasm}\n{database.required_features(part)}")
    for tile, names in features.items():
        for dsp in [found[1] for found in map(_DSP_IN_USE.fullmatch, names) if found]:
            names |= {f"DSP48.{dsp}.{setting}" for setting in _DSP_SETTINGS}
            for pin, bits in _UNTIED_DSP_PINS.items():
                names |= {f"{dsp}_{pin}{bit}.DSP_GND_{tile[len('DSP_')]}" for bit in bits}
                names |= {f"DSP48.{dsp}.ZIS_{pin}_INVERTED[{bit}]" for bit in bits}
        if "RAMB18_Y0.IN_USE" in names:
            names |= _FIFO_SETTINGS
    _trim_the_clocks_spine(features, part)
    return features


def _trim_the_clocks_spine(features: frames.Features, part: str) -> None:
    """nextpnr switches on every buffer of the spine. Vivado leaves those off that lead nowhere."""
    tiles = database.tiles(part)
    buffers = (name for name, tile in tiles.items() if tile["type"] == "CLK_BUFG_REBUF")
    downwards = [features[name] for name in sorted(buffers, key=lambda name: tiles[name]["grid_y"])]
    passes = [False, *(any("." in name for name in names) for names in downwards), False]
    for names, above, here, below in zip(downwards, passes, passes[1:], passes[2:], strict=False):
        for end, needed in (("_ENABLE_BELOW", here or above), ("_ENABLE_ABOVE", here or below)):
            names -= {name for name in names if name.endswith(end) and not needed}
