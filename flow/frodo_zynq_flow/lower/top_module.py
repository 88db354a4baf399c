"""The dataflow top as Verilog: the processes, a FIFO for each stream, and the AXI-Stream ports."""

from pathlib import Path

from frodo_zynq_flow.lower.design import Design, Stream
from frodo_zynq_flow.lower.process_module import CLOCK_PORTS, build, carried, vector

_LIBRARY = [Path(__file__).with_name(name) for name in ("fifo.v", "dsp.v")]
# The widths of the members of ap_axiu<64, 0, 0, 0>. Each starts on a byte.
_AXIS_FIELDS = {"TDATA": 64, "TKEEP": 8, "TSTRB": 8, "TLAST": 1}
_AXIS_BITS = [(name, at) for name, width in _AXIS_FIELDS.items() for at in range(width)]


def verilog(design: Design) -> str:
    for stream in design.streams:
        if not stream.reader:
            stream.data = (stream.data or (0,) * len(_AXIS_BITS))[: len(_AXIS_BITS)]
    live = design.live_wires()
    modules = [build(design, process, live) for process in design.processes]
    ports = list(CLOCK_PORTS)
    body = []
    for stream in design.streams:
        body += _fifo(design, stream, max(1, len(carried(stream, live))))
        if stream.is_port:
            ports += _axis_ports(stream)
            body += _axis_wiring(stream, carried(stream, live))
    for process, module in zip(design.processes, modules, strict=True):
        body.append(f"{module.name} {process.name}_process (")
        for port in module.ports:
            group, _, end = port.rpartition("_")
            body.append(f"  .{port}({module.streams[group].name}_{end}),")
        body += ["  .ap_clk(ap_clk), .ap_rst_n(ap_rst_n)", ");"]
    top = [f"module {design.name} (", "  " + ",\n  ".join(ports), ");"]
    top += [*(f"  {line}" for line in body), "endmodule", ""]
    library = [
        path.read_text().replace("\nmodule ", f"\nmodule {design.name}_") for path in _LIBRARY
    ]
    return "\n".join([*library, *(module.text for module in modules), *top])


def _fifo(design: Design, stream: Stream, width: int) -> list[str]:
    name = stream.name
    ends = ("data", "push", "room", "head", "pop", "valid")
    return [
        f"wire {vector(width)} {name}_data, {name}_head;",
        f"wire {name}_push, {name}_room, {name}_pop, {name}_valid;",
        f"{design.name}_fifo #(.WIDTH({width}), .DEPTH({stream.depth})) {name}_fifo (",
        "  .clk(ap_clk), .rst_n(ap_rst_n),",
        "  " + ", ".join(f".{end}({name}_{end})" for end in ends),
        ");",
    ]


def _axis_ports(stream: Stream) -> list[str]:
    forward, backward = ("input", "output") if stream.reader else ("output", "input")
    return [
        *(f"{forward} wire {vector(n)} {stream.name}_{name}" for name, n in _AXIS_FIELDS.items()),
        f"{forward} wire {stream.name}_TVALID",
        f"{backward} wire {stream.name}_TREADY",
    ]


def _axis_wiring(stream: Stream, positions: list[int]) -> list[str]:
    """A port's FIFO stands for the register slice that Vitis puts there."""
    name = stream.name
    beat = "{" + ", ".join(f"{name}_{field}" for field in reversed(_AXIS_FIELDS)) + "}"
    if stream.writer:
        return [
            f"assign {beat} = {name}_head;",
            f"assign {name}_TVALID = {name}_valid;",
            f"assign {name}_pop = {name}_valid & {name}_TREADY;",
        ]
    bits = [
        "{}_{}[{}]".format(name, *_AXIS_BITS[at]) if at < len(_AXIS_BITS) else "1'b0"
        for at in reversed(positions or [0])
    ]
    return [
        f"assign {name}_data = {{{', '.join(bits)}}};",
        f"assign {name}_TREADY = {name}_room;",
        f"assign {name}_push = {name}_room & {name}_TVALID;",
    ]
