"""Has XLS schedule a process's logic into stages, and write it as Verilog.

This is the only module that uses XLS. Its optimiser is left out, since it turns selects into
masks, and those cost a LUT a bit where a flip-flop's enable and reset cost none.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from frodo_zynq_flow.lower.logic import ARITHMETIC, BITWISE, UNDEFINED, Bits, Graph, Node, number
from frodo_zynq_flow.lower.refusal import Unsupported
from frodo_zynq_setup import tools

_OPS = {"mul": "smul", "shl": "shll", "lshr": "shrl", "ashr": "shra"}
_ANY_PERIOD_PS = 10**8
_TABLE_DELAY_PS = 200
# Only the first stage ever waits, so no stage has to hold its work. XLS has no option to say so.
_HELD = re.compile(r"^( +(\w+) <= )\w+ \? (.+) : \2;$", re.MULTILINE)


@dataclass(eq=False)
class Station:
    """Signals that enter and leave the pipeline in one stage, which XLS chooses.

    An iteration starts when the first station's port `<name>_go` is high, and then moves on a stage
    a cycle. `<name>_done` is high as one passes.
    `after` is another station, with the least and the most stages from that one to this.
    """

    name: str
    inputs: dict[str, Bits] = field(default_factory=dict)
    outputs: dict[str, Bits] = field(default_factory=dict)
    after: tuple[Station, int, int] | None = None


def operations(graph: Graph, stations: Sequence[Station]) -> list[tuple[Node, list[int]]]:
    """The logic between the stations in a workable order, with the wires wanted of each node."""
    inputs = {wire for station in stations for bits in station.inputs.values() for wire in bits}
    outputs = (wire for station in stations for bits in station.outputs.values() for wire in bits)
    needed = sorted(graph.cone(outputs, dict.fromkeys(inputs, ())) - inputs)
    return [(node, list(wires)) for node, wires in groupby(needed, graph.drivers.__getitem__)]


def verilog(name: str, graph: Graph, stations: Sequence[Station], stages: int) -> str:
    tools.requirements("flow")
    import xls

    proc = _Proc(name, graph, stations)
    package = xls.Package.parse_ir(proc.text())
    try:
        result = package.schedule_and_codegen(
            generator="pipeline",
            module_name=name,
            with_delay_model=True,
            delay_model="asap7",
            pipeline_stages=stages,
            clock_period_ps=_ANY_PERIOD_PS if stages == 1 else None,
            ffi_fallback_delay_ps=_TABLE_DELAY_PS,
            io_constraints=proc.constraints,
            opt_level=0,
            reset="rst_n",
            reset_active_low=True,
            reset_data_path=False,
            flop_inputs=False,
            flop_outputs=False,
            flop_single_value_channels=False,
            gate_recvs=False,
            use_system_verilog=False,
            add_invariant_assertions=False,
            streaming_channel_data_suffix="_unused",
            streaming_channel_valid_suffix="_go",
            streaming_channel_ready_suffix="_done",
        )
    except RuntimeError as error:
        raise Unsupported(
            f"this process with LATENCY max={stages - 1}. Streams are read in the first stage and "
            f"written in the last, a RAM read takes a stage, and a static is read and written in "
            f"one. XLS says: {str(error).splitlines()[0][:300]}"
        ) from None
    logic = _HELD.sub(r"\1\3;", str(result.get_verilog_text()))
    return "".join(table.verilog() for table in proc.tables) + logic


def with_twins(logic: str) -> str:
    """Keeps each flag of the stages inverted too. The new port `flipped` says that a pair agree."""
    flags = re.findall(r"^  reg (p\d+_\w+);$", logic, re.MULTILINE)
    for flag in flags:
        logic = logic.replace(f"  reg {flag};", f"  reg {flag}, {flag}_twin;")
        logic = re.sub(rf"^( +{flag}) <= (.+);$", r"\g<0>\n\1_twin <= ~(\2);", logic, flags=re.M)
    agree = " | ".join(f"{flag} == {flag}_twin" for flag in flags)
    logic = logic.replace("  input wire clk,", "  output wire flipped,\n  input wire clk,")
    return f"{logic.rpartition('endmodule')[0]}  assign flipped = {agree};\nendmodule\n"


@dataclass(frozen=True)
class _Table:
    """To XLS a foreign function, so that no tool sees its contents more than once."""

    name: str
    index_width: int
    contents: Bits

    @property
    def width(self) -> int:
        return len(self.contents) >> self.index_width

    def declaration(self) -> str:
        instance = f"{self.name} {{fn}} (.index({{index}}), .data({{return}}))"
        return (
            f'#[ffi_proto("""code_template: "{instance}" """)]\n'
            f"fn {self.name}(index: bits[{self.index_width}]) -> bits[{self.width}] {{\n"
            f"  ret unused: bits[{self.width}] = literal(value=0)\n}}"
        )

    def verilog(self) -> str:
        size = len(self.contents)
        return (
            f"module {self.name} (input wire [{self.index_width - 1}:0] index, "
            f"output wire [{self.width - 1}:0] data);\n"
            f"  localparam [{size - 1}:0] CONTENTS = {size}'h{number(self.contents):x};\n"
            f"  assign data = CONTENTS[index * {self.width} +: {self.width}];\n"
            "endmodule\n"
        )


class _Proc:
    """A proc without state, in XLS's textual IR."""

    def __init__(self, name: str, graph: Graph, stations: Sequence[Station]) -> None:
        self.name = name
        self.tables: list[_Table] = []
        self.channels: list[str] = []
        self.constraints: list[str] = []
        self.lines = ["start: token = literal(value=token)"]
        self.known: dict[str, str] = {}
        # For each wire, the XLS node that holds it, that node's width, and its place there.
        self.places: dict[int, tuple[str, int, int]] = {}
        for station in stations:
            self._enter(station)
        for node, wires in operations(graph, stations):
            self._operation(node, wires)
        for station in stations:
            for name, bits in station.outputs.items():
                self._channel(name, len(bits), "send", station)
                self._node("token", f"send(start, {self._gather(bits)}, channel={name})")

    def text(self) -> str:
        head = ["package kernel", *self.channels, *(table.declaration() for table in self.tables)]
        return "\n".join([*head, f"top proc {self.name}() {{", "\n  ".join(self.lines), "}"])

    def _enter(self, station: Station) -> None:
        self._channel(station.name, 1, "receive", None)
        self._node("(token, bits[1])", f"receive(start, channel={station.name})")
        if station.after:
            earlier, least, most = station.after
            self.constraints.append(f"{earlier.name}:recv:{station.name}:recv:{least}:{most}")
        for name, bits in station.inputs.items():
            self._channel(name, len(bits), "receive", station)
            pair = self._node(f"(token, bits[{len(bits)}])", f"receive(start, channel={name})")
            self._define(bits, f"tuple_index({pair}, index=1)")

    def _channel(self, name: str, width: int, direction: str, station: Station | None) -> None:
        kind = "single_value" if station else "streaming, flow_control=ready_valid"
        self.channels.append(
            f"chan {name}(bits[{width}], id={len(self.channels)}, kind={kind}, "
            f"ops={direction}_only)"
        )
        if station:
            end = "send" if direction == "send" else "recv"
            self.constraints.append(f"{station.name}:recv:{name}:{end}:0:0")

    def _node(self, kind: str, expression: str) -> str:
        definition = f"{kind} = {expression}"
        if definition not in self.known:
            # XLS inlines the nodes that have no name of their own, like these.
            op = expression.partition("(")[0]
            self.known[definition] = name = f"{op}.{len(self.lines)}"
            self.lines.append(f"{name}: {definition}")
        return self.known[definition]

    def _define(self, wires: Sequence[int], expression: str) -> None:
        name = self._node(f"bits[{len(wires)}]", expression)
        self.places.update({wire: (name, len(wires), at) for at, wire in enumerate(wires)})

    def _operation(self, node: Node, wires: list[int]) -> None:
        """Builds the node for the wanted wires alone, where they are independent."""
        if node.op == "table":
            self._look_up(node)
            return
        operands = list(node.operands)
        if node.op in BITWISE or node.op == "select":
            for at in range(node.op == "select", len(operands)):
                operands[at] = tuple(operands[at][wire - node.first] for wire in wires)
        elif node.op in ARITHMETIC:
            operands = [operand[: len(wires)] for operand in operands]
        else:
            wires = list(range(node.first, node.first + node.width))
        names = [self._gather(operand) for operand in operands]
        if node.op == "select":
            self._define(wires, f"sel({names[0]}, cases=[{names[2]}, {names[1]}])")
        else:
            self._define(wires, f"{_OPS.get(node.op, node.op)}({', '.join(names)})")

    def _look_up(self, node: Node) -> None:
        index, contents = node.operands
        same = (t for t in self.tables if (t.index_width, t.contents) == (len(index), contents))
        if not (table := next(same, None)):
            table = _Table(f"{self.name}_table{len(self.tables)}", len(index), contents)
            self.tables.append(table)
        wires = range(node.first, node.first + node.width)
        self._define(wires, f"invoke({self._gather(index)}, to_apply={table.name})")

    def _gather(self, bits: Bits) -> str:
        pieces, start = [], 0
        while start < len(bits):
            piece, length = self._longest_piece(bits[start:])
            pieces.append(piece)
            start += length
        if len(pieces) == 1:
            return pieces[0]
        return self._node(f"bits[{len(bits)}]", f"concat({', '.join(reversed(pieces))})")

    def _longest_piece(self, bits: Bits) -> tuple[str, int]:
        """A constant, or a slice and any repeats of its top bit, from the start of the bits."""
        length = 1
        if bits[0] <= UNDEFINED:
            while length < len(bits) and bits[length] <= UNDEFINED:
                length += 1
            value = sum((bit == 1) << at for at, bit in enumerate(bits[:length]))
            return self._node(f"bits[{length}]", f"literal(value={value:#x})"), length
        name, width, first = self.places[bits[0]]
        while length < len(bits) and self.places.get(bits[length]) == (name, width, first + length):
            length += 1
        if length != width:
            name = self._node(
                f"bits[{length}]", f"bit_slice({name}, start={first}, width={length})"
            )
        sliced = length
        while length < len(bits) and bits[length] == bits[length - 1]:
            length += 1
        if length != sliced:
            name = self._node(f"bits[{length}]", f"sign_ext({name}, new_bit_count={length})")
        return name, length
