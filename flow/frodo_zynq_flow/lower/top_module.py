"""The dataflow top as Verilog: the processes, a FIFO for each stream, and the AXI-Stream ports."""

from dataclasses import dataclass
from pathlib import Path

from frodo_zynq_flow.lower.design import Design, Stream
from frodo_zynq_flow.lower.process_module import (
    CLOCK_PORTS,
    ProcessModule,
    build,
    carried,
    slack,
    vector,
)

_LIBRARY = [Path(__file__).with_name(name) for name in ("fifo.v", "dsp.v")]
# The widths of the members of ap_axiu<64, 0, 0, 0>. Each starts on a byte.
_AXIS_FIELDS = {"TDATA": 64, "TKEEP": 8, "TSTRB": 8, "TLAST": 1}
_AXIS_BITS = [(name, at) for name, width in _AXIS_FIELDS.items() for at in range(width)]


@dataclass(frozen=True)
class Verilog:
    """`watcher` is for simulation only: it tells sim/dma/watch.h why nothing moves."""

    design: str
    watcher: str


def verilog(design: Design) -> Verilog:
    for stream in design.streams:
        if not stream.reader:
            stream.data = (stream.data or (0,) * len(_AXIS_BITS))[: len(_AXIS_BITS)]
            # The DMA pauses between bursts, and must find words there while the writer restarts.
            stream.depth += slack(stream)
    live = design.live_wires()
    modules = [build(design, process, live) for process in design.processes]
    ports = list(CLOCK_PORTS)
    body = [f"wire {process.name}_reset;" for process in design.processes]
    for stream in design.streams:
        body += _fifo(design, stream, max(1, len(carried(stream, live))))
        if stream.port:
            ports += _axis_ports(stream)
            body += _axis_wiring(stream, carried(stream, live))
    for process, module in zip(design.processes, modules, strict=True):
        body.append(f"{module.name} {process.name}_process (")
        for port in module.ports:
            group, _, end = port.rpartition("_")
            body.append(f"  .{port}({module.streams[group].name}_{end}),")
        body += ["  .ap_clk(ap_clk), .ap_rst_n(ap_rst_n),", f"  .reset({process.name}_reset)", ");"]
    top = [f"module {design.name} (", "  " + ",\n  ".join(ports), ");"]
    top += [*(f"  {line}" for line in body), "endmodule", ""]
    library = [
        path.read_text().replace("\nmodule ", f"\nmodule {design.name}_") for path in _LIBRARY
    ]
    text = "\n".join([*library, *(module.text for module in modules), *top])
    return Verilog(text, _watcher(design, modules))


def _watcher(design: Design, modules: list[ProcessModule]) -> str:
    top, findings = design.name, {}
    for process, module in zip(design.processes, modules, strict=True):
        for stream, signal in module.waits_on.items():
            waits = f"{top}.{process.name}_process.{signal} && !{top}.{stream.name}_valid"
            findings[waits] = f"{process.name} waits to read the stream {stream.name}"
    for stream in design.streams:
        if not stream.port:
            full = f"the stream {stream.name} is full, at its depth of {stream.depth}"
            findings[f"!{top}.{stream.name}_room"] = full
    moves = " || ".join(f"{top}.{s.name}_{end}" for s in design.streams for end in ("push", "pop"))
    lines = [
        f"module {top}_watcher;",
        '  import "DPI-C" function bit watch_is_on();',
        '  import "DPI-C" function void watch_saw_a_move();',
        '  import "DPI-C" function void watch_found(string what);',
        f"  always @(posedge {top}.ap_clk) if (watch_is_on()) begin",
        f"    if ({moves or 0}) watch_saw_a_move();",
        *(f'    if ({condition}) watch_found("{what}");' for condition, what in findings.items()),
        "  end",
        "endmodule",
        f"bind {top} {top}_watcher watcher ();",
    ]
    return "\n".join([*lines, ""])


def _fifo(design: Design, stream: Stream, width: int) -> list[str]:
    name = stream.name
    owner = stream.reader or stream.writer
    reset = f"{owner.name}_reset" if owner and stream.writer else "!ap_rst_n"
    ends = ("data", "push", "room", "overfull", "head", "pop", "valid")
    return [
        f"wire {vector(width)} {name}_data, {name}_head;",
        f"wire {name}_push, {name}_room, {name}_overfull, {name}_pop, {name}_valid;",
        f"{design.name}_fifo #({width}, {stream.depth}, {slack(stream)}) {name}_fifo (",
        f"  .clk(ap_clk), .reset({reset}),",
        "  " + ", ".join(f".{end}({name}_{end})" for end in ends),
        ");",
    ]


def _axis_ports(stream: Stream) -> list[str]:
    forward, backward = ("input", "output") if stream.reader else ("output", "input")
    return [
        *(f"{forward} wire {vector(n)} {stream.port}_{name}" for name, n in _AXIS_FIELDS.items()),
        f"{forward} wire {stream.port}_TVALID",
        f"{backward} wire {stream.port}_TREADY",
    ]


def _axis_wiring(stream: Stream, positions: list[int]) -> list[str]:
    """A port's FIFO stands for the register slice that Vitis puts there."""
    name, pins = stream.name, stream.port
    beat = "{" + ", ".join(f"{pins}_{field}" for field in reversed(_AXIS_FIELDS)) + "}"
    if stream.writer:
        return [
            f"assign {beat} = {name}_head;",
            f"assign {pins}_TVALID = {name}_valid;",
            f"assign {name}_pop = {name}_valid & {pins}_TREADY;",
        ]
    bits = [
        "{}_{}[{}]".format(pins, *_AXIS_BITS[at]) if at < len(_AXIS_BITS) else "1'b0"
        for at in reversed(positions or [0])
    ]
    return [
        f"assign {name}_data = {{{', '.join(bits)}}};",
        f"assign {pins}_TREADY = {name}_room;",
        f"assign {name}_push = {name}_room & {pins}_TVALID;",
    ]
