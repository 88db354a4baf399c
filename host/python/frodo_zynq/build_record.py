"""frodo.json: what a bitstream was built with, for everything that has to agree with it."""

import json
from dataclasses import asdict, dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

from frodo_zynq import block_design, boards, clocks, fabrics, files
from frodo_zynq.block_design import BlockDesign
from frodo_zynq.errors import InputError

FILE = "frodo.json"
MAX_BYTES = 1 << 20


@dataclass(frozen=True)
class Build:
    board: str
    part: str
    fabric: str
    clock_mhz: float
    design: BlockDesign

    def as_json(self, **more: object) -> str:
        """`more` is what a builder adds, such as its tools' versions. `read` passes over it."""
        return json.dumps(asdict(self) | more, indent=2) + "\n"


def plan(
    board: str, fabric: fabrics.FabricLike | None = None, clock_mhz: float | None = None
) -> Build:
    """The record of a build that is about to be made. The board supplies the defaults."""
    chosen = boards.find(board)
    name = fabrics.resolve(fabric or chosen.fabric).name
    default_mhz = chosen.clock_mhz if name in chosen.fabrics else chosen.untuned_clock_mhz
    return Build(
        board=chosen.name,
        part=chosen.part,
        fabric=name,
        clock_mhz=default_mhz if clock_mhz is None else clocks.exact(clock_mhz),
        design=block_design.load(),
    )


def read(path: Path) -> Build:
    """Takes the record, the folder that holds it, or the bitstream beside it."""
    if path.is_dir():
        path /= FILE
    elif path.suffix in (".bit", ".bin"):
        path = path.with_suffix(".json")
    text = files.read_text(path, MAX_BYTES, "a build's record")
    try:
        build: Build = _typed(Build, json.loads(text), "it")
    except (ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"{path} is not a build's record: {error}") from None
    return build


def _typed(kind: Any, value: object, name: str) -> Any:
    if is_dataclass(kind) and isinstance(kind, type) and isinstance(value, dict):
        return kind(*(_typed(f.type, value.get(f.name), f.name) for f in fields(kind)))
    if kind is float and type(value) is int:
        return float(value)
    if type(value) is kind:
        return value
    raise ValueError(f"{name} is missing, or of the wrong type")
