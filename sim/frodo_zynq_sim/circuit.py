"""Runs a circuit that was recovered from a bitstream, behind the processor's ports."""

import array
import graphlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from frodo_zynq.errors import InputError
from frodo_zynq_flow.circuit import CLOCK, LOW, Circuit, WritePort
from frodo_zynq_setup import cache, tools
from frodo_zynq_sim import native

_GATE_INPUTS = 6
_ADAPTER = native.SYSTEM / "circuit_logic.cpp"
_EMBED = """
.section .note.GNU-stack, "", @progbits
.section .rodata
.balign 4
.globl frodo_circuit
.hidden frodo_circuit
frodo_circuit: .incbin "circuit"
"""


def ports() -> list[str]:
    """Those of the processor that are modelled."""
    return [*re.findall(r"\bX\((\w+)\)", (native.SYSTEM / "logic.h").read_text()), "IRQF2P"]


def module(circuit: Circuit) -> Path:
    """A module for the rtl backend."""
    for port in circuit.ports.keys() - ports():
        if max(circuit.ports[port].values()) > CLOCK:
            raise InputError(f"the bitstream uses the processor's {port}, which is not modelled")
    data, file_name = serialise(circuit, ports()), "libfrodozynq-rtl-bitstream.so"

    def compile_adapter(folder: Path) -> None:
        flags = ["-std=c++17", "-O2", *native.system_flags()]
        native.compile_together([_ADAPTER], flags, folder / "adapter.o")

    def link(folder: Path) -> None:
        (folder / "circuit").write_bytes(data)
        tools.run(
            [tools.cxx(), "-c", "-xassembler", "-", "-o", "circuit.o"], cwd=folder, input=_EMBED
        )
        native.link_module([adapter, folder / "circuit.o"], folder / file_name, system=True)

    inputs = native.model_inputs(system=True)
    adapter = cache.build("circuit-adapter", [*inputs, _ADAPTER], compile_adapter) / "adapter.o"
    return cache.build("circuit", [adapter, *inputs, data], link) / file_name


def serialise(circuit: Circuit, ports: Sequence[str]) -> bytes:
    """As sim/system/circuit.h reads it."""
    return array.array("I", _numbers(circuit, ports)).tobytes()


def _halves(number: int) -> tuple[int, int]:
    return number & 0xFFFFFFFF, number >> 32


def _bus(nets: Sequence[int]) -> list[int]:
    return [len(nets), *nets]


def _write_port(port: WritePort) -> list[int]:
    return [port.enable, *_bus(port.address), *_bus(port.data)]


def _numbers(circuit: Circuit, ports: Sequence[str]) -> Iterator[int]:
    by_output = {gate.output: gate for gate in circuit.gates}
    order = graphlib.TopologicalSorter({net: gate.inputs for net, gate in by_output.items()})
    gates = [by_output[net] for net in order.static_order() if net in by_output]
    nowhere = circuit.nets  # for the bits of an input that nothing reads
    yield from (circuit.nets + 1, len(gates))
    for gate in gates:
        yield from (*_halves(gate.table), gate.output, *gate.inputs)
        yield from [LOW] * (_GATE_INPUTS - len(gate.inputs))

    lut_rams = [(at, gate.write) for at, gate in enumerate(gates) if gate.write]
    yield len(lut_rams)
    for at, write in lut_rams:
        yield from (at, *_write_port(write))
    yield len(circuit.flip_flops)
    for flip_flop in circuit.flip_flops:
        yield from flip_flop
    yield len(circuit.block_rams)
    for ram in circuit.block_rams:
        yield from (*_bus(ram.outputs), ram.enable, *_bus(ram.address), *_write_port(ram.write))
        yield len(ram.initial)
        for word in ram.initial:
            yield from _halves(word)
    yield len(circuit.dsps)
    for dsp in circuit.dsps:
        yield from (*_bus(dsp.outputs), *_bus(dsp.a), *_bus(dsp.b), *_bus(dsp.c), *dsp.enables)
    yield len(ports)
    for bits in (circuit.ports.get(port, {}) for port in ports):
        yield from _bus([bits.get(bit, nowhere) for bit in range(max(bits, default=-1) + 1)])
