"""The library in someone else's firmware: other processors, other flags and a plain Makefile."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from frodo_zynq._abi import Constant
from frodo_zynq.errors import ToolError
from frodo_zynq.paths import HLS, ROOT
from frodo_zynq_setup import cache, tools
from frodo_zynq_sim import bare, library, m4
from tests.bare.test_m4 import official_case

GUIDE = (ROOT / "docs" / "c-api.md").read_text().split("\n## With no operating system\n")[1]
TRAP = Path(__file__).with_name("trap.c")
QUICK = "FrodoKEM-640-AES"


def loops(program):
    symbols = tools.run([bare.program("nm"), "--just-symbols", program]).split()
    return {"fz_cpu_m4", "fz_cpu_portable"} & set(symbols)


def test_the_generated_assembly_is_current():
    folder = library.HOST / "src" / "kem" / "cpu" / "m4"
    written = tools.run([sys.executable, "-B", folder / "generate.py"])
    assert written == (folder / "generated.S").read_text(), "run `make save-m4`"


@pytest.mark.parametrize(
    ("cpu", "board", "expected"),
    [
        ("cortex-m7", m4.Board("mps2-an500", "cortex-m7"), "fz_cpu_m4"),
        ("cortex-m33", m4.Board("mps2-an505", "cortex-m33", origin=0x1000_0000), "fz_cpu_m4"),
        ("cortex-m55", m4.Board("mps3-an547", "cortex-m55"), "fz_cpu_m4"),
        # QEMU's only M0 has too little memory, and an M3 runs the same code.
        ("cortex-m0plus", m4.Board("mps2-an385", "cortex-m3", "soft"), "fz_cpu_portable"),
    ],
)
def test_another_processor_gives_the_official_answer(cpu, board, expected):
    program = m4.link([bare.install(cpu) / "lib" / "libfrodozynq.a"], board=board)
    assert loops(program) == {expected}
    assert official_case(QUICK, executable=program, board=board)


def test_an_unknown_processor_is_refused():
    with pytest.raises(ToolError, match="FZ_CPU must be a Cortex-M"):
        bare.install("stm32f4")


@pytest.fixture(scope="module")
def strict_archive():
    """The guide's Makefile, for execute-only flash and a core that traps unaligned accesses."""
    (makefile,) = re.findall(r"^```make\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE)
    flags = [*m4.M4.flags, "-Os", "-mpure-code", "-mno-unaligned-access"]
    flags += ["-Wall", "-Wextra", "-Werror"]
    programs = [
        bare.program("gcc"),
        bare.program("ar"),
        *map(shutil.which, ["find", "mkdir", "rm"]),
    ]

    def make(folder):
        (folder / "Makefile").write_text(makefile)
        (folder / "frodo-zynq").symlink_to(ROOT)
        (folder / "bin").mkdir()  # It holds neither CMake nor Python.
        for program in map(Path, programs):
            (folder / "bin" / program.name).symlink_to(program)
        command = [tools.program("make"), f"CFLAGS={' '.join(flags)}"]
        tools.run(command, cwd=folder, env={"PATH": str(folder / "bin")})
        (folder / "frodo-zynq").unlink()

    sources = [library.HOST / "include", library.HOST / "src", *sorted(HLS.glob("frodo_*.h"))]
    return cache.build("plain-make", [makefile, *flags, *sources], make) / "libfrodozynq.a"


def test_a_plain_makefile_gives_the_fast_loops_with_no_data_in_their_code(strict_archive):
    assert loops(m4.link([strict_archive])) == {"fz_cpu_m4"}
    listing = tools.run([bare.program("objdump"), "--disassemble", strict_archive])
    assert "<fz_m4_permute>" in listing
    assert not re.search(r"\t\.(word|short)|\[pc\b", listing)


@pytest.mark.parametrize(
    ("algorithm", "offset", "flags"),
    [(QUICK, 1, 0), ("FrodoKEM-640-SHAKE", 2, Constant.MASKING | Constant.VERIFY_KEYGEN)],
)
def test_any_alignment_works_on_a_core_that_traps(strict_archive, algorithm, offset, flags):
    options = [f"-DOFFSET={offset}", "-mno-unaligned-access"]
    assert official_case(algorithm, flags, executable=m4.link([TRAP, strict_archive], options))


def test_the_usual_build_takes_any_alignment_too_but_not_the_trap():
    assert official_case(QUICK, executable=m4.program(flags=["-DOFFSET=1"]))
    with pytest.raises(ToolError, match="stopped"):
        m4.measure(QUICK, executable=m4.program([TRAP], ["-DOFFSET=1", "-mno-unaligned-access"]))
