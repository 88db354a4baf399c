"""What a kernel is made of: processes with registers and RAMs, joined by streams."""

from __future__ import annotations

from dataclasses import dataclass, field

from frodo_zynq_flow.lower.logic import Bits, Graph

DEFAULT_DEPTH = 2


@dataclass(eq=False)
class Stream:
    """`head` and `valid` are what the reader sees, and `room` what the writer sees."""

    name: str
    valid: int
    room: int
    depth: int = DEFAULT_DEPTH
    # What its pins are called, if it is a port of the top.
    port: str = ""
    head: Bits = ()
    pop: int = 0
    data: Bits = ()
    push: int = 0
    reader: Process | None = None
    writer: Process | None = None
    # False once it is proved that the reader or the writer never has to wait.
    read_blocks: bool = True
    write_blocks: bool = True
    # A function with loops does its own waiting. This says when it waits to read.
    starved: int = 0


@dataclass(frozen=True)
class Register:
    name: str
    value: Bits
    next: Bits
    initial: Bits
    reset: bool


@dataclass(frozen=True)
class PortedRam:
    """`read_data` is a register, which takes the addressed word in a cycle with `read`."""

    name: str
    style: str
    words: int
    read: int
    read_address: Bits
    read_data: Bits
    write: int
    write_address: Bits
    write_data: Bits


@dataclass(frozen=True)
class Ram(PortedRam):
    """A step's RAM. `read_data` belongs to the same iteration, and XLS finds the stages.

    A word written in one iteration is not read again until `distance` iterations later.
    """

    latency: int
    distance: int


@dataclass(frozen=True)
class Rom:
    """`lookups` has the word at each address that is read, which comes `latency` stages later."""

    name: str
    words: tuple[Bits, ...]
    latency: int
    lookups: dict[Bits, Bits] = field(default_factory=dict)


@dataclass(frozen=True)
class Product:
    """A DSP48E1, whose three registers each move on with a wire of `advance`."""

    factors: tuple[Bits, ...]
    advance: Bits
    result: Bits


@dataclass(frozen=True)
class LoopReport:
    """A loop around other loops has no interval. `reason` says why `target` was missed."""

    position: str
    target: int | None
    interval: int | None = None
    depth: int | None = None
    reason: str = ""


@dataclass(eq=False)
class Process:
    name: str
    position: str
    stages: int = 1
    # Whether it stops for good if a flag flips on its way through the stages.
    guarded: bool = False
    registers: list[Register] = field(default_factory=list)
    rams: list[Ram] = field(default_factory=list)
    roms: list[Rom] = field(default_factory=list)
    # A function with loops is scheduled already. It has one stage, and these in place of `rams`.
    memories: list[PortedRam] = field(default_factory=list)
    products: list[Product] = field(default_factory=list)
    loops: list[LoopReport] = field(default_factory=list)


@dataclass
class Design:
    name: str
    graph: Graph
    position: str = ""
    processes: list[Process] = field(default_factory=list)
    streams: list[Stream] = field(default_factory=list)

    def live_wires(self) -> set[int]:
        """The wires that can affect a handshake or an output. Nothing else is built."""
        roots: list[int] = []
        copies: list[tuple[Bits, Bits, Bits]] = []
        for stream in self.streams:
            roots += [stream.pop, stream.push, stream.starved]
            roots += () if stream.reader else stream.data
            copies.append((stream.head, stream.data, ()))
        for process in self.processes:
            copies += [(register.value, register.next, ()) for register in process.registers]
            for ram in (*process.rams, *process.memories):
                control = (ram.read, *ram.read_address, ram.write, *ram.write_address)
                copies.append((ram.read_data, ram.write_data, control))
            for product in process.products:
                control = (*product.advance, *product.factors[0], *product.factors[1])
                copies.append((product.result, product.result, control))
        stored_from = {
            wire: (source, *control)
            for outputs, inputs, control in copies
            for wire, source in zip(outputs, inputs, strict=False)
        }
        return self.graph.cone(roots, stored_from)
