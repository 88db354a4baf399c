"""One key exchange on an emulated Cortex-M4: its instructions, its stack and estimated cycles."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from frodo_zynq.errors import ToolError
from frodo_zynq.kem import OPERATIONS
from frodo_zynq.paths import HLS, ROOT
from frodo_zynq_flow import cache, tools
from frodo_zynq_sim import bare
from frodo_zynq_sim.a9 import emulator
from frodo_zynq_sim.a9.exchange import COINS
from frodo_zynq_sim.m4 import timing

SOURCES = ROOT / "sim" / "m4"
FLAGS = ("-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-O2", "-Wl,--gc-sections")

ASSUMPTIONS = (
    "Instructions and stack are counted in QEMU's Cortex-M4. Cycles are an estimate, never\n"
    "measured: the executed instructions with the timings of ARM's manual, at no wait states."
)

_DEADLINE_S = 600


@dataclass(frozen=True)
class Operation(emulator.Counted):
    estimated_cycles: int


def program(sources: Sequence[Path] = (), flags: Sequence[str] = (), without: str = "") -> Path:
    prefix = bare.install("cortex-m4", f"-DFZ_WITHOUT={without}")
    archive = prefix / "lib" / "libfrodozynq.a"

    def make(folder: Path) -> None:
        includes = [f"-I{path}" for path in (prefix / "include", HLS, ROOT / "host" / "src")]
        linking = ["--specs=rdimon.specs", "-Wl,--section-start=.vectors=0", "-Wl,-u,vectors"]
        files = [SOURCES / "start.S", SOURCES / "exchange.c", *sources, archive]
        gcc = bare.program("gcc")
        tools.run([gcc, *FLAGS, *includes, *linking, *flags, *files, "-o", folder / "program"])
        listing: tools.Command = [bare.program("objdump"), "--disassemble", "--no-show-raw-insn"]
        (folder / "program.s").write_text(tools.run([*listing, folder / "program"]))

    inputs: list[cache.Input] = [archive, SOURCES, *sources, *FLAGS, *flags]
    return cache.build("m4-program", inputs, make) / "program"


def measure(
    algorithm: str,
    *,
    flags: int = 0,
    coins: bytes = COINS,
    flipped_bit: int = -1,
    trace: bool = False,
    executable: Path | None = None,
) -> dict[str, Operation]:
    """`trace` fills in the spans' address digests."""
    executable = executable or program()
    listing = executable.with_suffix(".s").read_text()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "task").write_text(f"{algorithm} {flags:d} {flipped_bit} {coins.hex()}")
        qemu: tools.Command = [
            tools.program("qemu-system-arm"),
            "-machine",
            "mps2-an386",
            "-nographic",
        ]
        plugin = emulator.counter(folder, trace) + ",blocks=blocks"
        options = ["-semihosting", "-nic", "none", "-plugin", plugin, "-kernel", str(executable)]
        result = tools.attempt([*qemu, *options], cwd=folder, timeout=_DEADLINE_S)
        if result.returncode:
            reason = (result.stderr.splitlines() or ["no message"])[-1]
            raise ToolError(f"the emulated Cortex-M4 stopped: {reason}")
        # Each operation has a line of its own, after one for what came before it.
        spans = emulator.spans(folder)[1::2]
        blocks = (folder / "blocks").read_text().splitlines()[1::2]
        return {
            operation: Operation(
                spans=[span],
                stack=(folder / f"{operation}.stack").read_bytes(),
                output=(folder / f"{operation}.output").read_bytes(),
                estimated_cycles=timing.cycles(listing, map(_block, line.split())),
            )
            for operation, span, line in zip(OPERATIONS, spans, blocks, strict=True)
        }


def _block(text: str) -> timing.Block:
    return timing.Block(*map(int, text.split(",")))
