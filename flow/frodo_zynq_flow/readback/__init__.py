"""Recovers the circuit and its delays from a .bit file, with the device's database alone."""

from dataclasses import dataclass
from pathlib import Path

from frodo_zynq_flow import frames
from frodo_zynq_flow.circuit import Circuit
from frodo_zynq_flow.readback import blocks, processor, slices
from frodo_zynq_flow.readback.recovery import Recovery
from frodo_zynq_flow.readback.timing import Timing

_CELLS = {
    "SLICEL": slices.recover,
    "SLICEM": slices.recover,
    "RAMB18E1": blocks.recover_ram,
    "FIFO18E1": blocks.recover_ram,
    "DSP48E1": blocks.recover_dsp,
    "PS7": processor.recover_output,
}


@dataclass(frozen=True)
class Design:
    part: str
    circuit: Circuit
    timing: Timing


def read(path: Path) -> Design:
    """Raises InputError for anything that is wrong, unexplained or not modelled."""
    return recover(frames.read(path), frames.part_of(path))


def recover(features: frames.Features, part: str) -> Design:
    recovery = Recovery(features, part, _CELLS, slices.passage)
    processor.recover_inputs(recovery)
    recovery.finish()
    return Design(part, recovery.circuit, recovery.paths.analyse())
