"""Recovers the circuit and its delays from a .bit file, with the device's database alone."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from frodo_zynq.errors import InputError
from frodo_zynq_flow import database, frames
from frodo_zynq_flow.circuit import Circuit
from frodo_zynq_flow.readback import dsp, processor, ram, slices, witnessed
from frodo_zynq_flow.readback.recovery import Recovery
from frodo_zynq_flow.readback.timing import Timing

_CELLS = {
    "SLICEL": slices.recover,
    "SLICEM": slices.recover,
    **dict.fromkeys(ram.SITES, ram.recover),
    "DSP48E1": dsp.recover,
    "PS7": processor.recover_output,
}


@dataclass(frozen=True)
class Design:
    part: str
    circuit: Circuit
    timing: Timing


@contextmanager
def _without_collection() -> Iterator[None]:
    """Decoding keeps millions of objects, and looking for garbage among them took a sixth of it."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_collection()
def read(path: Path) -> Design:
    """Raises InputError for anything that is wrong, unexplained, not modelled or not witnessed."""
    contents = frames.read(path)
    _refuse(contents.doubts)
    return recover(contents.features, contents.part)


def recover(features: frames.Features, part: str) -> Design:
    recovery = survey(features, part)
    for tile, names in frames.parse(database.required_features(part)).items():
        recovery.doubts += [f"{tile} lacks {n}" for n in names - features.get(tile, set())]
    _refuse(recovery.doubts)
    _refuse(list(witnessed.doubts(recovery)))
    return Design(part, recovery.circuit, recovery.paths.analyse())


@_without_collection()
def read_foreign(path: Path) -> Recovery:
    """As much of anyone's design as is modelled. Its `doubts` say what is not."""
    contents = frames.read(path)
    recovery = survey(contents.features, contents.part)
    recovery.doubts += contents.doubts
    return recovery


def start(features: frames.Features, part: str) -> Recovery:
    """With no wire traced yet, and no cell."""
    return Recovery(features, part, _CELLS, slices.passage)


def finish(recovery: Recovery) -> Recovery:
    """With every cell, and nothing refused."""
    processor.recover_inputs(*recovery.sites("PS7"))
    recovery.finish()
    return recovery


def survey(features: frames.Features, part: str) -> Recovery:
    return finish(start(features, part))


def _refuse(doubts: list[str]) -> None:
    if doubts:
        more = len(set(doubts)) - 1
        raise InputError(doubts[0] + (f" (and {more:,} more)" if more else ""))
