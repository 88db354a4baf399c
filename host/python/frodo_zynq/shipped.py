"""The bitstreams that come with the package. Each suits every board with its part."""

from pathlib import Path

from frodo_zynq import build_record
from frodo_zynq.errors import InputError
from frodo_zynq.paths import ROOT

FOLDER = ROOT / "overlay" / "bitstreams"
BITFILE = "frodo.bit"

# Relative to the root of the file system. The numbers are PSS_IDCODE's device field (UG585).
SOC_ID = "sys/devices/soc0/soc_id"
DEVICES = {0x02: "xc7z010", 0x07: "xc7z020"}


def bitfiles() -> list[Path]:
    return sorted(FOLDER.glob(f"*/{BITFILE}"))


def for_part(part: str, fabric: str = "") -> Path:
    """The one with that fabric, or else the default, which is in the folder named for the device.

    `part` is a device such as xc7z020, or a whole part's name.
    """
    for default in bitfiles():
        if part.startswith(default.parent.name):
            others = FOLDER.glob(f"{default.parent.name}-*/{BITFILE}")
            return next((f for f in others if build_record.read(f).fabric == fabric), default)
    raise InputError(f"no bitstream is shipped for the {part}: build one with build.tcl")


def this_part(root: Path) -> str:
    try:
        number = int((root / SOC_ID).read_text(), 0)
    except (OSError, ValueError):
        raise InputError(
            f"/{SOC_ID} does not say which Zynq this is: name one of the files in {FOLDER}"
        ) from None
    return DEVICES.get(number, f"Zynq with the device code {number:#x}")
