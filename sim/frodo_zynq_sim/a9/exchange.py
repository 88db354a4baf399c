"""Measures one key exchange by the armhf library. The guest's side is sim/a9/exchange.c."""

import enum
import hashlib
import json
import struct
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from frodo_zynq.kem import OPERATIONS
from frodo_zynq_sim.a9 import emulator
from frodo_zynq_sim.dma import DmaModel

COINS = hashlib.shake_128(b"any fixed coins").digest(224)

_WRAPPED = (
    "fz_software_steps",
    "fz_offload_steps",
    "fz_copy_and_sum",
    "fz_pack_secret_and_sum",
    "fz_wipe_aligned",
)
_COPYING = "copying"  # The mark of a part of a step.
_HEADER = struct.Struct("<III")
_MEMORY_BYTES = 256 * 1024


class _Message(enum.IntEnum):
    READ = 0
    WRITE = 1
    WAIT = 2
    TO_DEVICE = 3
    FROM_DEVICE = 4


@dataclass(frozen=True)
class Operation(emulator.Counted):
    jobs: int
    fabric_cycles: int
    bytes_moved: int

    @property
    def steps(self) -> dict[str, int]:
        counts: Counter[str] = Counter()
        step = "other"
        for span in self.spans:
            if span.label != _COPYING:
                step = span.label
            counts[step] += span.functions.total()
        return dict(sorted(counts.items(), key=lambda item: item[0] == "other"))

    @property
    def copying(self) -> int:
        """The instructions that move bytes into and out of the DMA's buffers, and wipe them."""
        return sum(span.functions.total() for span in self.spans if span.label == _COPYING)

    @property
    def functions(self) -> Counter[str]:
        return sum((span.functions for span in self.spans), Counter())


def program(sources: Sequence[Path] = (), flags: Sequence[str] = ()) -> Path:
    wraps = [f"-Wl,--wrap={symbol}" for symbol in _WRAPPED]
    return emulator.link([emulator.SOURCES / "exchange.c", *sources], [*wraps, *flags])


def measure(
    algorithm: str,
    module: Path | None = None,
    offload: str = "all",
    *,
    options: str = "",
    flags: int = 0,
    coins: bytes = COINS,
    flipped_bit: int = -1,
    trace: bool = False,
    executable: Path | None = None,
) -> dict[str, Operation]:
    """Runs in software, or against the fabric in a csim or rtl `module`.

    `trace` fills in the spans' address digests, and asks for no profile, since times would differ.
    """
    arguments = [algorithm, offload if module else "", f"{flags:d}", str(int(not trace))]
    spans, log = emulator.run(
        executable or program(),
        [*arguments, str(flipped_bit), coins.hex()],
        trace=trace,
        peer=partial(_relay, module, options) if module else None,
    )
    operations = {}
    for name, counted, line in zip(OPERATIONS, _split(spans), log.splitlines(), strict=True):
        fields = json.loads(line)
        fields |= {key: bytes.fromhex(fields[key]) for key in ("stack", "output")}
        operations[name] = Operation(counted, **fields)
    return operations


def _split(spans: list[emulator.Span]) -> Iterator[list[emulator.Span]]:
    counted: list[emulator.Span] = []
    for span in spans:
        if span.label == "end":
            yield counted
            counted = []
        elif span.label not in ("start", "uncounted"):
            counted.append(span)
    if counted:
        yield counted


def _relay(module: Path, options: str, from_guest: IO[bytes], to_guest: IO[bytes]) -> None:
    """Each wait runs the fabric until it rests, so the driver polls once a job."""
    memory = memoryview(bytearray(_MEMORY_BYTES))

    def write(address: int, data: bytes) -> bool:
        memory[address : address + len(data)] = data
        return True

    def read(address: int, size: int) -> bytes:
        return bytes(memory[address : address + size])

    with closing(DmaModel(module, read, write, options)) as dma:
        while len(header := from_guest.read(_HEADER.size)) == _HEADER.size:
            kind, at, value = _HEADER.unpack(header)
            match kind:
                case _Message.READ:
                    to_guest.write(dma.read(at).to_bytes(4, "little"))
                case _Message.WRITE:
                    dma.write(at, value)
                case _Message.WAIT:
                    dma.run()
                case _Message.TO_DEVICE:
                    write(at, from_guest.read(value))
                case _Message.FROM_DEVICE:
                    to_guest.write(memory[at : at + value])
            to_guest.flush()
