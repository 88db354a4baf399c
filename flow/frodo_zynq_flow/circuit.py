"""A circuit with one clock, in the few kinds of cell that our designs have. Nets are numbers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

LOW, HIGH, CLOCK = 0, 1, 2


class Gate(NamedTuple):
    """Up to six inputs. With a `write` port it is a LUT RAM, whose table can change."""

    output: int
    inputs: Sequence[int]
    table: int
    write: "WritePort | None" = None


class WritePort(NamedTuple):
    enable: int
    address: Sequence[int]
    data: Sequence[int]


class FlipFlop(NamedTuple):
    output: int
    data: int
    enable: int
    force: int  # synchronous, and stronger than the enable
    forced: int
    initial: int


class BlockRam(NamedTuple):
    """One port that reads. A read that meets a write gives the old word."""

    outputs: Sequence[int]
    enable: int
    address: Sequence[int]
    write: WritePort
    initial: Sequence[int]  # the first words; the rest are 0


class Dsp(NamedTuple):
    """P = A * B + C, with a register on A, on B, on the product and on P."""

    outputs: Sequence[int]
    a: Sequence[int]
    b: Sequence[int]
    c: Sequence[int]
    enables: Sequence[int]  # of those four


@dataclass
class Circuit:
    nets: int = CLOCK + 1
    gates: list[Gate] = field(default_factory=list)
    flip_flops: list[FlipFlop] = field(default_factory=list)
    block_rams: list[BlockRam] = field(default_factory=list)
    dsps: list[Dsp] = field(default_factory=list)
    ports: dict[str, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))

    def new_net(self) -> int:
        self.nets += 1
        return self.nets - 1


XOR_TABLE = 0b0110
CARRY_TABLE = 0b1010_1100  # of the carry in, the generate and the propagate input
