"""A constant table bound to block RAM: each index that it is read at gets a port of its own."""

from frodo_zynq_flow.lower.design import Rom
from frodo_zynq_flow.lower.logic import Bits, Graph
from frodo_zynq_flow.lower.memory import Pointer, Storage, Variable
from frodo_zynq_flow.lower.refusal import Unsupported

# What one port of an 18-kbit block reads.
_MOST_WORDS, _MOST_BITS = 1024, 18


class RomArray(Storage):
    def __init__(self, graph: Graph, variable: Variable, latency: int) -> None:
        self.graph = graph
        self.rom = Rom(variable.name, tuple(cell.default for cell in variable.cells), latency)
        self.width = len(self.rom.words[0])
        if len(self.rom.words) > _MOST_WORDS or self.width > _MOST_BITS:
            raise Unsupported(f"a ROM of more than {_MOST_WORDS} words or {_MOST_BITS} bits")

    def load(self, pointer: Pointer, width: int, guard: int) -> Bits:
        words, stride = self.rom.words, self.width // 8
        if width == self.width and not pointer.indices:
            return words[pointer.offset // stride]
        shape = [(index.stride, index.choices) for index in pointer.indices]
        if width != self.width or shape != [(stride, range(len(words)))]:
            raise Unsupported(f"a read of the ROM {self.rom.name} that is not one word at an index")
        address = pointer.indices[0].wires
        return self.rom.lookups.setdefault(
            address, self.graph.multiplex(address, dict(enumerate(words)))
        )
