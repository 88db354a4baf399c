"""One process as a Verilog module: XLS's pipeline, with its registers and RAMs around it.

The pipeline never stalls, since a stall would have to reach every register within a cycle. An
iteration starts only while no output is overfull, and each output has slack for those under way.
What a stage does to the outside waits for its `done`, so a cycle with no iteration has no effect.
"""

from contextlib import suppress

from frodo_zynq_flow.lower import pipeline, tiles
from frodo_zynq_flow.lower.design import (
    Design,
    PortedRam,
    Process,
    Product,
    Ram,
    Register,
    Rom,
    Stream,
)
from frodo_zynq_flow.lower.dsp import DSP_LATENCY, MultiplyAdd, multiply_adds
from frodo_zynq_flow.lower.logic import Bits
from frodo_zynq_flow.lower.pipeline import Station
from frodo_zynq_flow.lower.refusal import Refusal, Unsupported

# A register stands before a DSP's own, since its operands may have far to go.
_DSP_STAGES = DSP_LATENCY + 1
CLOCK_PORTS = ("input wire ap_clk", "input wire ap_rst_n")


def vector(width: int) -> str:
    return f"[{width - 1}:0]"


def carried(stream: Stream, live: set[int]) -> list[int]:
    """The positions, in a stream's element, of the bits that its FIFO has to hold."""
    if not stream.reader:
        return list(range(len(stream.data)))
    return [at for at, wire in enumerate(stream.head) if wire in live]


def slack(stream: Stream) -> int:
    """A word for each stage and the output's register, and two while the writer learns to wait."""
    return stream.writer.stages + 3 if stream.writer and stream.write_blocks else 0


def _pick(bits: Bits, positions: list[int]) -> Bits:
    return tuple(bits[at] if bits else 0 for at in positions) or (0,)


def build(design: Design, process: Process, live: set[int]) -> "ProcessModule":
    """With the multipliers pipelined if the stages allow it, and else each within a stage."""
    if process.stages > _DSP_STAGES:
        with suppress(Refusal):
            return ProcessModule(design, process, live, dsps=True)
    return ProcessModule(design, process, live, dsps=False)


class ProcessModule:
    def __init__(self, design: Design, process: Process, live: set[int], dsps: bool) -> None:
        self.name = f"{design.name}_{process.name}"
        self.ports: dict[str, str] = {}
        # The stream of the top that each group of ports belongs to.
        self.streams: dict[str, Stream] = {}
        # For each stream, the signal that says that the process waits if it is empty.
        self.waits_on: dict[Stream, str] = {}
        self._design, self._process, self._live = design, process, live
        self._stations: list[Station] = []
        self._waits: list[str] = []
        self._overfull: list[str] = []
        self._body: list[str] = []
        self._first = self._last = self._station("first")
        if latency := process.stages - 1:
            self._last = self._station("last", (self._first, latency, latency))
        for stream in design.streams:
            if stream.reader is process:
                self._read(stream)
            if stream.writer is process:
                self._write(stream)
        for number, register in enumerate(process.registers):
            self._register(f"{register.name}_r{number}", register)
        for number, ram in enumerate(process.rams):
            self._ram(f"{ram.name}_m{number}", ram)
        for number, rom in enumerate(process.roms):
            self._rom(f"{rom.name}_t{number}", rom)
        for number, memory in enumerate(process.memories):
            self._ported_ram(f"{memory.name}_m{number}", memory)
        for number, scheduled in enumerate(process.products):
            self._product(f"dsp{number}", scheduled)
        if dsps:
            operations = pipeline.operations(design.graph, self._stations)
            for number, product in enumerate(multiply_adds(operations)):
                self._dsp(f"dsp{number}", product)
        self._start()
        self.text = self._verilog()

    def _start(self) -> None:
        """The process and its FIFOs are reset a cycle late, from a register that is near them."""
        self._waits.append("runs")
        stops = ["!ap_rst_n", *self._overfull]
        if self._process.guarded:
            stops.append("halted")
            self._body += [
                "wire flipped;",
                "reg halted = 1'b0;",
                "always @(posedge ap_clk) halted <= !reset & (halted | flipped);",
            ]
        self._body += [
            "reg runs = 1'b0;",
            "initial reset = 1'b1;",
            "always @(posedge ap_clk) reset <= !ap_rst_n;",
            f"always @(posedge ap_clk) runs <= !({' | '.join(stops)});",
        ]

    def _verilog(self) -> str:
        process = self._process
        try:
            logic = pipeline.verilog(
                f"{self.name}_logic", self._design.graph, self._stations, process.stages
            )
        except Unsupported as error:
            raise Refusal(f"{process.position}: cannot translate {error}") from None
        wires, connections = [], [".clk(ap_clk)", ".rst_n(!reset)"]
        if process.guarded:
            logic = pipeline.with_twins(logic)
            connections.append(".flipped(flipped)")
        for station in self._stations:
            name = station.name
            go = " & ".join(self._waits) if station is self._first else "1'b1"
            signals = {f"{name}_done": (0,), **station.inputs, **station.outputs}
            wires += [
                f"wire {vector(len(bits))} {signal};"
                for signal, bits in signals.items()
                if signal not in self.ports
            ]
            connections += [f".{name}_go({go})", f".{name}_unused(1'b0)"]
            connections += [f".{signal}({signal})" for signal in signals]
        stream_ports = (f"{kind} {name}" for name, kind in self.ports.items())
        ports = ",\n  ".join([*CLOCK_PORTS, "output reg reset", *stream_ports])
        instance = f"{self.name}_logic stages (\n    " + ",\n    ".join(connections) + "\n  );"
        body = "\n  ".join([*wires, *self._body, instance])
        return f"{logic}\nmodule {self.name} (\n  {ports}\n);\n  {body}\nendmodule\n"

    def _station(self, name: str, after: tuple[Station, int, int] | None = None) -> Station:
        self._stations.append(station := Station(name, after=after))
        return station

    def _later(self, station: Station, stages: int) -> Station:
        return self._station(f"{station.name}_{stages}", (station, stages, stages))

    def _dsp(self, name: str, product: MultiplyAdd) -> None:
        load = self._station(name)
        add = self._later(load, _DSP_STAGES - 1)
        a, b = product.factors
        for port, bits in ((f"{name}_a", a), (f"{name}_b", b)):
            load.outputs[f"{port}_next"] = bits
            held = self._delayed(f"{port}_held", f"{port}_next", len(bits), 1)
            self._body.append(f"wire {vector(len(bits))} {port} = {held};")
        add.outputs[f"{name}_addend"] = product.addend
        self._later(add, 1).inputs[f"{name}_sum"] = product.result
        self._dsp_instance(name, product, "3'b111")

    def _product(self, name: str, product: Product) -> None:
        if self._live.isdisjoint(product.result):
            return
        (a, b), zero = product.factors, (0,) * len(product.result)
        ports = {"a": a, "b": b, "addend": zero, "advance": product.advance}
        self._first.outputs |= {f"{name}_{port}": bits for port, bits in ports.items()}
        self._first.inputs[f"{name}_sum"] = product.result
        self._dsp_instance(name, product, f"{name}_advance")

    def _dsp_instance(self, name: str, product: MultiplyAdd | Product, advance: str) -> None:
        a, b = product.factors
        self._body += [
            f"{self._design.name}_dsp #({len(a)}, {len(b)}, {len(product.result)}) {name} (",
            f"  .clk(ap_clk), .advance({advance}),",
            "  " + ", ".join(f".{port}({name}_{port})" for port in ("a", "b", "addend", "sum")),
            ");",
        ]

    def _port_name(self, stream: Stream) -> str:
        """Without its place in an array, so that instances of a template come out alike."""
        name = f"{stream.name.rstrip('0123456789_')}_s{len(self.streams)}"
        self.streams[name] = stream
        return name

    def _read(self, stream: Stream) -> None:
        name, station = self._port_name(stream), self._first
        head = _pick(stream.head, carried(stream, self._live))
        self.ports[f"{name}_head"] = f"input wire {vector(len(head))}"
        self.ports |= {f"{name}_valid": "input wire", f"{name}_pop": "output wire"}
        station.inputs |= {f"{name}_head": head, f"{name}_valid": (stream.valid,)}
        station.outputs[f"{name}_reads"] = (stream.pop,)
        self._body.append(f"assign {name}_pop = {station.name}_done & {name}_reads;")
        if stream.starved:
            station.outputs[f"{name}_starved"] = (stream.starved,)
            self.waits_on[stream] = f"{name}_starved"
        if stream.read_blocks:
            self.waits_on[stream] = f"{name}_reads"
            self._waits.append(f"({name}_valid | ~{name}_reads)")

    def _write(self, stream: Stream) -> None:
        name, station = self._port_name(stream), self._last
        data = _pick(stream.data, carried(stream, self._live))
        self.ports[f"{name}_data"] = f"output wire {vector(len(data))}"
        self.ports[f"{name}_push"] = "output wire"
        if stream.room in self._live:
            self.ports[f"{name}_room"] = "input wire"
            station.inputs[f"{name}_room"] = (stream.room,)
        station.outputs |= {f"{name}_word": data, f"{name}_writes": (stream.push,)}
        word, push = f"{name}_word", f"{station.name}_done & {name}_writes"
        if stream.write_blocks:
            # The FIFO may be far away, and no test for room ties the write to this cycle.
            self.ports[f"{name}_overfull"] = "input wire"
            self._overfull.append(f"{name}_overfull")
            word = self._delayed(f"{name}_sent", word, len(data), 1)
            push = self._delayed(f"{name}_pushed", f"!reset & {push}", 1, 1)
        self._body += [f"assign {name}_data = {word};", f"assign {name}_push = {push};"]

    def _register(self, name: str, register: Register) -> None:
        if not (kept := [at for at, wire in enumerate(register.value) if wire in self._live]):
            return
        station = self._first if self._first is self._last else self._station(name)
        station.inputs[f"{name}_now"] = _pick(register.value, kept)
        station.outputs[f"{name}_next"] = _pick(register.next, kept)
        value = sum((bit == 1) << at for at, bit in enumerate(_pick(register.initial, kept)))
        initial = f"{len(kept)}'h{value:x}"
        reset = f"if (reset) {name} <= {initial}; else " if register.reset else ""
        self._body += [
            f"reg {vector(len(kept))} {name} = {initial};",
            f"assign {name}_now = {name};",
            f"always @(posedge ap_clk) {reset}if ({station.name}_done) {name} <= {name}_next;",
        ]

    @staticmethod
    def _write_port(name: str, ram: PortedRam, kept: list[int], write: Station) -> None:
        write.outputs[f"{name}_writes"] = (ram.write,)
        write.outputs[f"{name}_write_address"] = ram.write_address
        write.outputs[f"{name}_write_data"] = _pick(ram.write_data, kept)

    def _array(
        self, name: str, ram: PortedRam, kept: list[int], write: Station, delay: int = 0
    ) -> None:
        """The words, and the port that writes them `delay` cycles after its station."""
        word = vector(len(kept))
        self._write_port(name, ram, kept, write)
        writes = self._delayed(f"{name}_enable", f"{write.name}_done & {name}_writes", 1, delay)
        at = self._delayed(f"{name}_at", f"{name}_write_address", len(ram.write_address), delay)
        data = self._delayed(f"{name}_new", f"{name}_write_data", len(kept), delay)
        self._body += [
            f'(* ram_style = "{ram.style}" *) reg {word} {name} [0:{ram.words - 1}];',
            f"integer {name}_i;",
            f"initial for ({name}_i = 0; {name}_i < {ram.words}; {name}_i = {name}_i + 1)",
            f"  {name}[{name}_i] = {len(kept)}'h0;",
            f"always @(posedge ap_clk) if ({writes}) {name}[{at}] <= {data};",
        ]

    def _ported_ram(self, name: str, ram: PortedRam) -> None:
        if not (kept := [at for at, wire in enumerate(ram.read_data) if wire in self._live]):
            return
        station = self._first
        station.outputs |= {f"{name}_reads": (ram.read,), f"{name}_read_address": ram.read_address}
        station.inputs[f"{name}_read_data"] = _pick(ram.read_data, kept)
        if ram.style == "block":
            self._write_port(name, ram, kept, station)
            self._body += tiles.block_ram(name, ram.words, len(kept))
            return
        self._array(name, ram, kept, station)
        self._body += [
            f"reg {vector(len(kept))} {name}_word;",
            f"always @(posedge ap_clk) if ({name}_reads)",
            f"  {name}_word <= {name}[{name}_read_address];",
            f"assign {name}_read_data = {name}_word;",
        ]

    def _ram(self, name: str, ram: Ram) -> None:
        if not (kept := [at for at, wire in enumerate(ram.read_data) if wire in self._live]):
            return
        read = self._station(f"{name}_read")
        read.outputs[f"{name}_read_address"] = ram.read_address
        # The write is no earlier than the read, and before the first read that may want the new
        # word. It passes through a register if that leaves a stage to work out the word.
        delay = int(ram.distance > ram.latency + 2)
        write = self._station(f"{name}_write", (read, 0, ram.distance - 1 - delay))
        self._array(name, ram, kept, write, delay)
        self._later(read, ram.latency).inputs[f"{name}_read_data"] = _pick(ram.read_data, kept)
        word = self._delayed(f"{name}_word", f"{name}[{name}_read_address]", len(kept), ram.latency)
        self._body.append(f"assign {name}_read_data = {word};")
        if ram.distance > 1:
            self._check_distance(name, ram, write)

    def _rom(self, name: str, rom: Rom) -> None:
        """A block for each two lookups. Any further stage holds the address, not the word."""
        lookups = [pair for pair in rom.lookups.items() if not self._live.isdisjoint(pair[1])]
        for number, (address, word) in enumerate(lookups):
            block, port = f"{name}_block{number // 2}", f"{name}_port{number}"
            if number % 2 == 0:
                self._body += tiles.rom(block, rom.words)
            read = self._station(port)
            read.outputs[f"{port}_address"] = address
            self._later(read, rom.latency).inputs[f"{port}_data"] = word
            held = self._delayed(f"{port}_at", f"{port}_address", len(address), rom.latency - 1)
            found = self._delayed(f"{port}_word", f"{block}[{held}]", len(word), 1)
            self._body.append(f"assign {port}_data = {found};")

    def _delayed(self, name: str, signal: str, width: int, stages: int) -> str:
        for stage in range(stages):
            self._body += [
                f"reg {vector(width)} {name}{stage};",
                f"always @(posedge ap_clk) {name}{stage} <= {signal};",
            ]
            signal = f"{name}{stage}"
        return signal

    def _check_distance(self, name: str, ram: Ram, write: Station) -> None:
        """In simulation, holds each read against the writes of the iterations just before it."""
        write.outputs[f"{name}_checked"] = (*ram.read_address, ram.read)
        entry = len(ram.read_address) + 1
        recent = [f"{name}_recent{age}" for age in range(1, ram.distance)]
        earlier = [f"{{{name}_writes, {name}_write_address}}", *recent]
        clash = " || ".join(f"{name}_checked == {write}" for write in recent)
        self._body += [
            "`ifndef SYNTHESIS",
            *(f"reg {vector(entry)} {register} = 0;" for register in recent),
            "always @(posedge ap_clk) if (reset) begin",
            *(f"  {register} <= 0;" for register in recent),
            f"end else if ({write.name}_done) begin",
            *(f"  {new} <= {old};" for new, old in zip(recent, earlier, strict=False)),
            f"  if ({name}_checked[{entry - 1}] && ({clash})) begin",
            f'    $display("{self._process.name}: word %0d of {ram.name} is read within its '
            f'DEPENDENCE distance of {ram.distance}", {name}_checked[{entry - 2}:0]);',
            "    $stop;",
            "  end",
            "end",
            "`endif",
        ]
