"""Runs the top once, and records the processes, streams and state that it meets."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from frodo_zynq_flow.lower import llvm, machine
from frodo_zynq_flow.lower.arrays import Layout
from frodo_zynq_flow.lower.design import Design, Process, Register, Stream
from frodo_zynq_flow.lower.frontend import INCLUDE
from frodo_zynq_flow.lower.interpreter import Interpreter, check_size, fixed_number
from frodo_zynq_flow.lower.logic import UNDEFINED, Bits, Graph, number, undefined
from frodo_zynq_flow.lower.memory import Cell, Memory, Pointer, Variable
from frodo_zynq_flow.lower.ram import RamArray
from frodo_zynq_flow.lower.refusal import Refusal, Unsupported
from frodo_zynq_flow.lower.rom import RomArray
from frodo_zynq_flow.lower.sequence import Sequencer

_RAM_STYLES = ("block", "distributed")
_PARTITIONS = ("complete", "cyclic", "block")
_STREAM_CALLS = ("__hls_empty", "__hls_read", "__hls_full", "__hls_write")
_AXIS = "@__hls_port("
# A template's arguments are part of its name, but this one says nothing.
_DEFAULT_DEPTH = re.compile(r"(hls::stream<[^<>]*), 0(?=>)")
_USE_A_STREAM = "Hint: processes pass values to each other through an hls::stream"
# Clang guards a static whose initialiser is not a constant expression with this prefix.
_GUARD = "@_ZGV"
_INITIALISER = "@__cxx_global_var_init"
# The global that comes with #include <iostream>.
_IOSTREAM = "@_ZStL8__ioinit"


@dataclass
class _Static:
    initial: dict[Cell, Bits]
    owner: Process | None = None
    reset: set[Cell] = field(default_factory=set)


@dataclass(frozen=True)
class _Accesses:
    """What this iteration has done to a stream so far."""

    pop: Cell
    push: Cell
    data: Cell


def find_top(module: llvm.Module, top: str | None) -> llvm.Function:
    """Without a name, the top is the one function that has AXI-Stream ports."""
    names = {symbol: module.source_name(f.header) for symbol, f in module.functions.items()}
    if top is None:
        found = [symbol for symbol, f in module.functions.items() if _AXIS in f.body]
        if len(found) != 1:
            raise Refusal(
                "expected one function with `#pragma HLS INTERFACE axis` ports, and found "
                + (f"{', '.join(names[s] for s in found)}: name the top" if found else "none")
            )
    elif len(found := [symbol for symbol, name in names.items() if name == top]) != 1:
        raise Refusal(f"expected one function called {top}, and found {len(found)}")
    return module.functions[found[0]]


def elaborate(module: llvm.Module, top: llvm.Function) -> Design:
    return Elaborator(module, module.source_name(top.header)).run(top)


def _is_step(function: llvm.Function) -> bool:
    return function.pragmas(None).get("flushable") == 1


class Elaborator(Interpreter):
    def __init__(self, module: llvm.Module, top: str) -> None:
        super().__init__(module, Memory(Graph()))
        self.design = Design(top, self.graph)
        self.process: Process | None = None
        # Runs the present process, unless that is a step.
        self.sequencer: Sequencer | None = None
        self.addresses: dict[str, Bits] = {}
        self.statics: dict[Variable, _Static] = {}
        self.streams: dict[tuple[Variable, int], Stream] = {}
        self.accesses: dict[Stream, _Accesses] = {}
        self.layouts: dict[Variable, Layout] = defaultdict(Layout)
        # The library's modules have these names.
        self.names = Counter(["fifo", "dsp", "watcher"])
        self._of_the_top: dict[Cell, Variable] = {}

    def run(self, top: llvm.Function) -> Design:
        self.design.position = self.module.position(top.header)

        def refuse(what: str) -> Refusal:
            return Refusal(f"{self.design.position}: cannot translate {what}")

        for symbol, function in self.module.functions.items():
            if symbol.startswith(_INITIALISER) and _IOSTREAM not in function.body:
                raise refuse("a global whose initial value is not a constant")
        ports = [Variable(name[1:], llvm.integer(8)) for name in top.parameters]
        if len(ports) != top.body.count(_AXIS):
            raise refuse("this top: each argument must be a stream under INTERFACE axis")
        try:
            self.call(top, [self.memory.address(Pointer(port)) for port in ports])
        except Unsupported as error:
            raise refuse(str(error)) from None
        for port in ports:
            if (port, 0) not in self.streams or not self.streams[port, 0].port:
                raise refuse(f"the port {port.name}, which has no INTERFACE axis")
        for stream in self.streams.values():
            ends = bool(stream.reader) + bool(stream.writer) + bool(stream.port)
            if ends not in (0, 2):
                raise refuse(f"the stream {stream.name}: it needs one writer and one reader")
            if ends:
                self.design.streams.append(stream)
        return self.design

    def _unique(self, name: str) -> str:
        name = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
        self.names[name] += 1
        return name if self.names[name] == 1 else self._unique(f"{name}_{self.names[name]}")

    def _uses_streams(self, function: llvm.Function) -> bool:
        """Itself or through calls, but not in a step or a DATAFLOW region."""
        seen, waiting = set[str](), [function]
        while waiting:
            caller = waiting.pop()
            if _is_step(caller) or caller.calls("__hls_dataflow"):
                continue
            if any(caller.calls(name) for name in _STREAM_CALLS):
                return True
            new = (caller.callees & self.module.functions.keys()) - seen
            seen |= new
            waiting += [self.module.functions[symbol] for symbol in new]
        return False

    def call(self, function: llvm.Function, arguments: Sequence[Bits]) -> Bits:
        is_ours = INCLUDE.name + "/hls_stream.h" in self.module.position(function.header)
        if not _is_step(function) and (self.process or is_ours or not self._uses_streams(function)):
            return super().call(function, arguments)
        if self.process or self.memory.path.conditions:
            raise Unsupported("a process that is not called straight from the top")
        if re.search(r"^  ret (?!void)", function.body, re.MULTILINE):
            raise Unsupported(f"a process that returns a value. {_USE_A_STREAM}")
        name = self._unique(_DEFAULT_DEPTH.sub(r"\1", self.module.source_name(function.header)))
        self.process = process = Process(name, self.module.position(function.header))
        self._of_the_top = {c: v for f in self.frames for v in f.locals for c in v.cells}
        outside = self.memory.path
        self.memory.path = outside.copy()
        try:
            if _is_step(function):
                super().call(function, arguments)
                for cell, value in self.memory.path.cells.items():
                    if value != outside[cell]:
                        self.check_private(cell)
                self._finish(process)
            else:
                self.sequencer = sequencer = Sequencer(self)
                sequencer.run(function, arguments)
                machine.build(process, self.memory.prover, sequencer.blocks, sequencer.loops)
        except Unsupported as error:
            raise Refusal(f"{process.position}: cannot translate {error}") from None
        self.memory.path, self.process, self.sequencer = outside, None, None
        self.design.processes.append(process)
        return ()

    def check_private(self, cell: Cell) -> None:
        """For a cell that the present process has changed."""
        if variable := self._of_the_top.get(cell):
            raise Unsupported(
                f"a write to {variable.name} of the DATAFLOW region. {_USE_A_STREAM}; "
                "without DATAFLOW they run in turn, and may share arrays"
            )

    def _finish(self, process: Process) -> None:
        path, prover = self.memory.path, self.memory.prover
        for stream, accesses in self.accesses.items():
            if stream.reader is process:
                (stream.pop,) = path[accesses.pop]
                stream.read_blocks = prover.decide(stream.valid, (stream.pop,)) != 1
            if stream.writer is process:
                (stream.push,), stream.data = path[accesses.push], path[accesses.data]
                stream.write_blocks = prover.decide(stream.room, (stream.push,)) != 1
        for variable, static in self.statics.items():
            if static.owner is not process:
                continue
            if isinstance(variable.storage, RamArray):
                process.rams += variable.storage.finish(process.stages)
                continue
            for offset, cell in zip(variable.offsets, variable.cells, strict=True):
                if any(wire < 0 for wire in path[cell]):
                    raise Unsupported(f"the pointer in the static {variable.name}")
                name = variable.name if len(variable.cells) == 1 else f"{variable.name}_{offset}"
                initial, reset = static.initial[cell], cell in static.reset
                process.registers.append(Register(name, cell.default, path[cell], initial, reset))

    def global_address(self, symbol: str) -> Bits:
        if symbol not in self.addresses:
            definition = self.module.variable(symbol)
            kind = definition.initial.type
            check_size(definition.name, kind)
            value = self.value(definition.initial)
            variable = Variable(definition.name, kind, value + (0,) * (8 * kind.size - kind.bits))
            if symbol.startswith(_GUARD):
                variable.on_access = lambda guard: self._guard(guard, "@_Z" + symbol[len(_GUARD) :])
            elif not definition.constant:
                self.statics[variable] = _Static({cell: cell.default for cell in variable.cells})
                variable.on_access = self._claim
            self.addresses[symbol] = self.memory.address(Pointer(variable))
        return self.addresses[symbol]

    def _claim(self, variable: Variable) -> None:
        static = self.statics[variable]
        if not self.process or static.owner not in (None, self.process):
            raise Unsupported(f"the static {variable.name}, which no single process owns")
        if self.sequencer:
            self.sequencer.own(variable)
        elif not static.owner and not variable.storage:
            for cell in variable.cells:
                cell.default = self.graph.input(len(cell.default))
        static.owner = self.process

    def _guard(self, guard: Variable, symbol: str) -> None:
        """Once a static's constructor has run, what it stored becomes the initial value."""
        if not self.frames[-1].line.startswith("store"):
            return
        variable = self.memory.fixed(self.global_address(symbol)).variable
        for cell in variable.cells:
            if (value := self.memory.path.cells.pop(cell, None)) is not None:
                if number(tuple(wire for wire in value if wire != UNDEFINED)) is None:
                    raise Unsupported(f"{variable.name}: its initial value is not a constant")
                self.statics[variable].initial[cell] = value
                if self.sequencer:
                    cell.default = value
        guard.cells[0].default = (1, *guard.cells[0].default[1:])

    def external(self, name: str, arguments: Sequence[Bits]) -> Bits:
        if name in _STREAM_CALLS:
            return self._access(name.removeprefix("__hls_"), *arguments)
        if name == "__hls_compared_as_unsigned" and arguments[0] != (0,):
            raise Unsupported("a comparison of a wide unsigned value with one that may be negative")
        if not name.startswith("__hls_"):
            raise Unsupported(f"a call of {name}, which has no body here")
        pointers = [self.memory.fixed(value) for value in arguments if value[0] < 0]
        numbers = [fixed_number(value) for value in arguments if value[0] >= 0]
        if pointers:
            self._variable_pragma(name.removeprefix("__hls_"), pointers[0], numbers)
        elif name == "__hls_latency":
            if not self.process or self.sequencer or not _is_step(self.frames[-1].function):
                raise Unsupported("LATENCY outside a function under PIPELINE II=1 style=flp")
            self.process.stages = numbers[0] + 1
        return ()

    def _variable_pragma(self, pragma: str, pointer: Pointer, numbers: list[int]) -> None:
        variable = pointer.variable
        if pragma == "port":
            self._stream(pointer).port = self._stream(pointer).name
        elif pragma == "depth":
            size, depth = numbers
            if depth < 1:
                raise Unsupported("a stream without room")
            for offset in range(pointer.offset, pointer.offset + size):
                self._stream(Pointer(variable, offset)).depth = depth
        elif pragma == "partition":
            self._partition(variable, *numbers)
        elif pragma == "rom":
            self._bind_rom(variable, *numbers)
        elif self.sequencer and pragma == "ram":
            self._lay_out(variable, replace(self.layouts[variable], style=_RAM_STYLES[numbers[1]]))
        elif self.sequencer and pragma == "distance":
            self.sequencer.promise(variable, numbers[0])
        elif variable not in self.statics:
            raise Unsupported(f"this pragma on {variable.name}, which is not a static variable")
        elif pragma == "reset" and not variable.storage:
            touched = variable.overlaps(pointer.offset, 8 * numbers[0])
            self.statics[variable].reset.update(cell for cell, _, _ in touched)
        elif pragma == "ram":
            self._bind_ram(variable, *numbers)
        elif pragma == "distance" and isinstance(variable.storage, RamArray):
            variable.storage.distance = numbers[0]
        else:
            raise Unsupported("reset on a RAM, or DEPENDENCE before BIND_STORAGE")

    def _partition(self, variable: Variable, dimension: int, kind: int, factor: int) -> None:
        shape, _ = variable.type.shape
        if factor < 1 or (shape and not 0 <= dimension <= len(shape)):
            raise Unsupported(f"this partition of {variable.name}: check its dim and factor")
        layout = self.layouts[variable]
        partitions = layout.partitions | {dimension: (_PARTITIONS[kind], factor)}
        self._lay_out(variable, replace(layout, partitions=partitions))
        if isinstance(variable.storage, RamArray):
            variable.storage.partition(dimension, _PARTITIONS[kind])

    def _lay_out(self, variable: Variable, layout: Layout) -> None:
        if layout != self.layouts[variable]:
            self.layouts[variable] = layout
            if self.sequencer:
                if variable in self.statics:
                    self._claim(variable)
                self.sequencer.rearrange(variable)

    def _bind_ram(self, variable: Variable, size: int, style: int, latency: int) -> None:
        static = self.statics[variable]
        if variable.storage:
            return
        if static.owner or static.reset or size != variable.type.size or latency < 1:
            raise Unsupported("a RAM that is reset, is part of a struct, or is bound after its use")
        if not variable.type.element or any(map(any, static.initial.values())):
            raise Unsupported("a RAM with initial values")
        variable.storage = ram = RamArray(self.memory, variable, _RAM_STYLES[style], latency)
        for dimension, (kind, _) in self.layouts[variable].partitions.items():
            ram.partition(dimension, kind)

    def _bind_rom(self, variable: Variable, size: int, latency: int) -> None:
        if variable.storage:
            return
        is_table = variable not in self.statics and size == variable.type.size
        if not is_table or latency < 1 or not self.process or self.sequencer:
            raise Unsupported("a ROM that is not a whole constant table of one step")
        variable.storage = table = RomArray(self.graph, variable, latency)
        self.process.roms.append(table.rom)

    def _stream(self, pointer: Pointer) -> Stream:
        variable, offset = key = pointer.variable, pointer.offset
        if key not in self.streams:
            name = variable.name if variable.type.size == 1 else f"{variable.name}_{offset}"
            valid, room = self.graph.input(2)
            self.streams[key] = Stream(self._unique(name), valid, room)
        return self.streams[key]

    def stream_for(self, access: str, pointer: Pointer) -> Stream:
        """Makes the present process the stream's reader or its writer."""
        stream = self._stream(pointer)
        end = "reader" if access in ("empty", "read") else "writer"
        if not self.process or getattr(stream, end) not in (None, self.process):
            raise Unsupported(f"the stream {stream.name}: its {end} must be one process")
        setattr(stream, end, self.process)
        return stream

    def _access(self, access: str, address: Bits, item: Bits = (), size: Bits = (0,)) -> Bits:
        stream, memory = self.stream_for(access, self.memory.fixed(address)), self.memory
        if stream not in self.accesses:
            self.accesses[stream] = _Accesses(Cell((0,)), Cell((0,)), Cell(()))
        accesses = self.accesses[stream]
        done = accesses.pop if access in ("empty", "read") else accesses.push
        if memory.prover.possible(*memory.path.conditions, *memory.path[done]):
            raise Unsupported(f"a second use of the stream {stream.name} in one iteration")
        if access in ("empty", "full"):
            return (self.graph.negate(stream.valid if access == "empty" else stream.room),)
        width = 8 * fixed_number(size)
        memory.write(done, (1,))
        if access == "read":
            stream.head = stream.head or self.graph.input(width)
            memory.store(item, stream.head)
        else:
            accesses.data.default = undefined(width)
            memory.write(accesses.data, memory.load(item, width))
            if min(memory.path[accesses.data]) < 0:
                raise Unsupported("a pointer in a stream")
        return ()
