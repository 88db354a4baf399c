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
    is_port: bool = False
    head: Bits = ()
    pop: int = 0
    data: Bits = ()
    push: int = 0
    reader: Process | None = None
    writer: Process | None = None
    # False once it is proved that the reader or the writer never has to wait.
    read_blocks: bool = True
    write_blocks: bool = True


@dataclass(frozen=True)
class Register:
    name: str
    value: Bits
    next: Bits
    initial: Bits
    reset: bool


@dataclass(frozen=True)
class Ram:
    """A word written in one iteration is not read again until `distance` iterations later."""

    name: str
    style: str
    words: int
    latency: int
    distance: int
    read: int
    read_address: Bits
    read_data: Bits
    write: int
    write_address: Bits
    write_data: Bits


@dataclass(eq=False)
class Process:
    name: str
    position: str
    stages: int = 1
    registers: list[Register] = field(default_factory=list)
    rams: list[Ram] = field(default_factory=list)


@dataclass
class Design:
    name: str
    graph: Graph
    processes: list[Process] = field(default_factory=list)
    streams: list[Stream] = field(default_factory=list)

    def live_wires(self) -> set[int]:
        """The wires that can affect a handshake or an output. Nothing else is built."""
        roots: list[int] = []
        copies: list[tuple[Bits, Bits, Bits]] = []
        for stream in self.streams:
            roots += [stream.pop, stream.push, *(() if stream.reader else stream.data)]
            copies.append((stream.head, stream.data, ()))
        for process in self.processes:
            copies += [(register.value, register.next, ()) for register in process.registers]
            for ram in process.rams:
                control = (ram.read, *ram.read_address, ram.write, *ram.write_address)
                copies.append((ram.read_data, ram.write_data, control))
        stored_from = {
            wire: (source, *control)
            for outputs, inputs, control in copies
            for wire, source in zip(outputs, inputs, strict=False)
        }
        return self.graph.cone(roots, stored_from)
