"""Estimates a Cortex-M4's cycles from what it executed, at no wait states.

The rules are those of its Technical Reference Manual (ARM DDI 0439, 3.3). Where that gives a
range, a refill of the pipeline counts as 2 cycles, and anything else as its worst case.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

REFILL = 2

_LINE = re.compile(r"^ *([0-9a-f]+):\t([a-z][\w.]*)\t?([^@;\n]*)", re.MULTILINE)
_REGISTER = re.compile(r"\b(?:r\d+|sl|fp|ip|sp|lr|pc)\b")
_MULTIPLE = re.compile(r"v?(ldm|stm|push|pop)")
_NO_RESULT = re.compile(r"str|cm[pn]|tst|teq|it|b(?!ic|f[ci])|cb|nop")
_SLOW = {"mla": 2, "mls": 2, "udiv": 12, "sdiv": 12, "tbb": 4, "tbh": 4}


class Instruction(NamedTuple):
    name: str
    operands: str = ""

    @property
    def address(self) -> str:
        return self.operands.partition("[")[2]

    @property
    def is_single_load(self) -> bool:
        return self.name.startswith("ldr") and not self.name.startswith("ldrd")

    @property
    def result(self) -> str:
        return "" if _NO_RESULT.match(self.name) else self.operands.partition(",")[0]


class Block(NamedTuple):
    """Instructions that run straight through, and how often the last one led elsewhere."""

    address: int
    length: int
    runs: int
    jumps: int


def cycles(disassembly: str, blocks: Iterable[Block]) -> int:
    """`disassembly` is what `objdump --disassemble --no-show-raw-insn` prints."""
    lines = _LINE.findall(disassembly)
    index = {int(address, 16): at for at, (address, _, _) in enumerate(lines)}
    code = [Instruction(name, operands.strip()) for _, name, operands in lines]
    return sum(
        block.runs * straight(code[index[block.address] :][: block.length]) + block.jumps * REFILL
        for block in blocks
    )


def straight(code: Sequence[Instruction]) -> int:
    return sum(map(_cost, code, [Instruction("nop"), *code]))


def _cost(now: Instruction, before: Instruction) -> int:
    if _MULTIPLE.match(now.name):
        return 1 + _words(now.operands.partition("{")[2])
    if not re.match(r"v?(ldr|str)", now.name):
        return _SLOW.get(now.name.partition(".")[0], 1)
    registers = _REGISTER.findall(now.address)
    waits = before.result in registers
    if now.name[3:4] == "d" or now.operands.startswith("d"):
        return 3 + (waits and not before.is_single_load)
    if now.name.startswith("str") and len(registers) == 1:
        return 1 + waits
    if before.is_single_load:
        return 1 + waits + ("pc" in registers)
    return 2 + waits + ("pc" in registers)


def _words(registers: str) -> int:
    total = 0
    for item in registers.rstrip("}").split(", "):
        ends = [int(number) for number in re.findall(r"\d+", item)] or [0]
        total += (ends[-1] - ends[0] + 1) * (2 if item.startswith("d") else 1)
    return total
