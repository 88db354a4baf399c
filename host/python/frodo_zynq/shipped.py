"""The bitstreams that come with the package: one for each part, which suits every board with it."""

from pathlib import Path

from frodo_zynq.errors import InputError
from frodo_zynq.paths import ROOT

FOLDER = ROOT / "overlay" / "bitstreams"
BITFILE = "frodo.bit"

# Relative to the root of the file system. The numbers are PSS_IDCODE's device field (UG585).
SOC_ID = "sys/devices/soc0/soc_id"
DEVICES = {0x02: "xc7z010", 0x07: "xc7z020"}


def bitfiles() -> list[Path]:
    return sorted(FOLDER.glob(f"*/{BITFILE}"))


def for_part(part: str) -> Path:
    """For a device such as xc7z020, or a whole part's name."""
    for bitfile in bitfiles():
        if part.startswith(bitfile.parent.name):
            return bitfile
    raise InputError(f"no bitstream is shipped for the {part}: build one with build.tcl")


def this_part(root: Path) -> str:
    try:
        number = int((root / SOC_ID).read_text(), 0)
    except (OSError, ValueError):
        raise InputError(
            f"/{SOC_ID} does not say which Zynq this is: name one of the files in {FOLDER}"
        ) from None
    return DEVICES.get(number, f"Zynq with the device code {number:#x}")
