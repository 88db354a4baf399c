"""Writes the boards, the design, the clocks and the record's form for Tcl and CMake to include.

They must work without Python, so the results are committed. Each holds a checksum of the .ini
files, by which its user knows when it is stale.
"""

import re
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from frodo_zynq import block_design, boards, clocks
from frodo_zynq.build_record import Build
from frodo_zynq.errors import InputError
from frodo_zynq.paths import ROOT
from frodo_zynq_setup import tools

_NOTICE = "# Made from overlay/boards.ini and design.ini by `make save-includes`. Do not edit."


def checksum() -> int:
    """Simple enough for Tcl 8.5. It skips carriage returns, which git may add on Windows."""
    total = 0
    for source in (boards.SOURCE, block_design.SOURCE):
        for byte in source.read_bytes().replace(b"\r", b""):
            total = (total * 257 + byte) % 2147483647
    return total


def tcl() -> str:
    design = _design()
    dma = {
        "instance": design.dma_instance,
        "base": f"{design.dma_base:#x}",
        "range": f"{design.dma_range:#x}",
        "length_bits": design.length_bits,
        "data_bits": design.data_bits,
        "burst_beats": design.burst_beats,
    }
    interrupts = {"mm2s": design.mm2s_line, "s2mm": design.s2mm_line}
    # build.tcl fills in the four names.
    record = Build("@board@", "@part@", "@fabric@", 0, design).as_json(clock_mhz="@clock_mhz@")
    known = {}
    for board in boards.load():
        known[board.name] = asdict(board) | {"clock_mhz": board.untuned_clock_mhz}
        del known[board.name]["second_fabric"]
    return f"""{_NOTICE}

set INI_CHECKSUM {checksum()}

set IO_PLL_MHZ {clocks.IO_PLL_MHZ}
set MIN_DIVISOR {clocks.DIVISORS[0]}
set MAX_DIVISOR {clocks.DIVISORS[-1]}

set BOARDS {_tcl_dictionaries(known)}

set DESIGN {_tcl_dictionaries({"dma": dma, "interrupts": interrupts})}

set RECORD {{{record}}}
"""


def cmake() -> str:
    design = _design()
    fabrics = dict.fromkeys(name for board in boards.load() for name in board.fabrics)
    values = {
        "INI_CHECKSUM": checksum(),
        "DMA_BASE": f"{design.dma_base:#x}",
        "DMA_INSTANCE": design.dma_instance,
        "BOARD_CLOCKS": "".join(f'{{"{name}",{boards.clock_mhz(name):g}}},' for name in fabrics),
        "ASSUMED_MHZ": f"{boards.clock_mhz(None):g}",
        "SLOWEST_MHZ": f"{boards.slowest_clock_mhz():g}",
    }
    lines = [f"set(FZ_{name} [[{value}]])\n" for name, value in values.items()]
    return "".join([f"{_NOTICE}\n", *lines])


def texts() -> dict[Path, str]:
    return {Path("overlay/generated.tcl"): tcl(), Path("host/cmake/generated.cmake"): cmake()}


def _design() -> block_design.BlockDesign:
    design = block_design.load()
    if not re.fullmatch(r"[A-Za-z]\w*", design.dma_instance, re.ASCII):
        raise InputError(f"{block_design.SOURCE}: {design.dma_instance!r} cannot name an instance")
    return design


def _tcl_word(value: object) -> str:
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return re.sub(r"[^-A-Za-z0-9_.:*]", lambda odd: f"\\u{ord(odd[0]):04x}", text)


def _tcl_dictionaries(sections: Mapping[str, Mapping[str, object]]) -> str:
    lines = []
    for name, values in sections.items():
        pairs = [f"        {key} {_tcl_word(value)}" for key, value in values.items()]
        lines += [f"    {_tcl_word(name)} {{", *pairs, "    }"]
    return "\n".join(["{", *lines, "}"])


def main() -> None:
    with tools.as_program():
        for path, text in texts().items():
            (ROOT / path).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
