"""Project X-Ray's database of the Zynq-7000: its tiles, and the bits that each feature sets."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from frodo_zynq.errors import InputError
from frodo_zynq_flow import unstable

WORDS_PER_FRAME = 101
PARTS = ("xc7z010clg400-1", "xc7z020clg400-1")
_BUSES = {"CLB_IO_CLK": "segbits_{}.db", "BLOCK_RAM": "segbits_{}.block_ram.db"}


class Bit(NamedTuple):
    """In a tile's table, `frame` and `offset` count from the tile's `origin` on that bus."""

    bus: str
    frame: int
    offset: int
    value: bool


@cache
def folder() -> Path:
    return unstable.root() / "usr/share/prjxray/database/zynq7"


@cache
def load(name: str) -> Any:
    """A JSON file of the database, such as tile_type_INT_L.json."""
    return json.loads((folder() / name).read_text())


def device_of(part: str) -> str:
    """The die in a part number, such as xc7z010."""
    return part[: len("xc7z010")].lower()


def part_folder(part: str) -> Path:
    """Holds part.yaml and required_features.fasm. No pin is used, so one package stands for all."""
    found = folder() / f"{device_of(part)}clg400-1"
    if not found.is_dir():
        raise InputError(f"the open tools know the XC7Z010 and the XC7Z020 only, not {part}")
    return found


def tiles(part: str) -> dict[str, Any]:
    """Each tile's `type`, `grid_x`, `grid_y`, `sites` and `bits`, by its name."""
    grid: dict[str, Any] = load(f"{device_of(part_folder(part).name)}/tilegrid.json")
    return grid


def origin(tile: dict[str, Any], bus: str) -> tuple[int, int]:
    """The address of a tile's first frame, and the offset of its first bit in each frame."""
    bits = tile["bits"][bus]
    return int(bits["baseaddr"], 16), 32 * bits["offset"]


@cache
def features(tile_type: str) -> dict[str, tuple[Bit, ...]]:
    """By name without the tile's, and with an index in its shortest form: ALUT.INIT[0]."""
    return {
        re.sub(r"\[0+(?=\d)", "[", name): tuple(_bit(bus, text) for text in bits)
        for bus, file in _BUSES.items()
        for name, bits in _rows(file.format(tile_type.lower()))
    }


@cache
def pseudo_pips(tile_type: str) -> dict[str, str]:
    """The connections that take no bits, as TO.FROM, each `always`, `default` or `hint`."""
    return {name: how for name, (how,) in _rows(f"ppips_{tile_type.lower()}.db")}


def _rows(file: str) -> list[tuple[str, list[str]]]:
    path = folder() / file
    lines = path.read_text().splitlines() if path.exists() else []
    return [(name.partition(".")[2], rest) for name, *rest in map(str.split, lines)]


def _bit(bus: str, text: str) -> Bit:
    frame, offset = text.lstrip("!").split("_")
    return Bit(bus, int(frame), int(offset), not text.startswith("!"))
