"""Checks a .bit and its .hwh before anything is programmed.

This reads the .hwh itself, because PYNQ may answer from a cache, and hides stream-only cores.
"""

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from frodo_zynq import bit_file, block_design
from frodo_zynq.errors import InputError

# The payload of a .bit from the stand-ins begins with this, and goes on with a fabric.h.
STAND_IN_MARK = b"stand-in\n"

CRYSTAL = "sys/firmware/devicetree/base/*/slcr@f8000000/clkc@100/ps-clk-frequency"

_COMPANIONS = {
    ".xsa": "PYNQ would take the .bit for an archive",
    ".dtbo": "PYNQ would apply it, and hand the DMA to a kernel driver",
}


@dataclass(frozen=True)
class Hardware:
    dma_base: int
    clock_mhz: float
    crystal_mhz: float


def check(bitfile: Path, simulated: bool) -> Hardware:
    if bit_file.payload(bitfile).startswith(STAND_IN_MARK) and not simulated:
        raise InputError(f"{bitfile} is for the simulated board: call FrodoOverlay() with no file")
    for suffix, harm in _COMPANIONS.items():
        if (companion := bitfile.with_suffix(suffix)).exists():
            raise InputError(f"move or rename {companion}: {harm}")
    if not (hwh := bitfile.with_suffix(".hwh")).exists():
        raise InputError(f"{hwh} is missing: copy it from the build, along with {bitfile.name}")
    return read_hwh(hwh)


def crystal_mhz(root: Path) -> float | None:
    """What the board's device tree says. A shipped .hwh knows only the part's usual board."""
    path = next(root.glob(CRYSTAL), None)
    return int.from_bytes(path.read_bytes(), "big") / 1e6 if path else None


def read_hwh(path: Path) -> Hardware:
    try:
        return _describe(ElementTree.fromstring(bit_file.read_bounded(path)))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise InputError(f"{path} is not a complete .hwh file: {error}") from None


def _describe(system: Element) -> Hardware:
    design = block_design.load()
    processor = _only(system, "processing_system7")
    dma = _only(system, "axi_dma")
    ps, settings = _parameters(processor), _parameters(dma)
    for name, wanted in {
        "c_include_sg": 0,
        "c_sg_length_width": design.length_bits,
        "c_m_axis_mm2s_tdata_width": design.data_bits,
        "c_s_axis_s2mm_tdata_width": design.data_bits,
    }.items():
        if int(settings[name]) != wanted:
            raise InputError(f"the DMA has {name} = {settings[name]}, and needs {wanted}")
    _only(system, "frodo_kernel")
    bases = {r.get("INSTANCE"): r.attrib["BASEVALUE"] for r in processor.iter("MEMRANGE")}
    return Hardware(
        dma_base=int(bases[dma.get("INSTANCE")], 0),
        clock_mhz=float(ps["PCW_ACT_FPGA0_PERIPHERAL_FREQMHZ"]),
        crystal_mhz=float(ps["PCW_CRYSTAL_PERIPHERAL_FREQMHZ"]),
    )


def _only(system: Element, kind: str) -> Element:
    found = [m for m in system.iter("MODULE") if m.get("MODTYPE") in (kind, f"{kind}_wrapper")]
    if len(found) != 1:
        raise InputError(f"this is not a frodo-zynq overlay: it has {len(found)} {kind} cores")
    return found[0]


def _parameters(module: Element) -> dict[str, str]:
    return {p.attrib["NAME"]: p.attrib["VALUE"] for p in module.iterfind("PARAMETERS/PARAMETER")}
