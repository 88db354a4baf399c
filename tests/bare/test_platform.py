"""The platform for no operating system: natively under the sanitizers, and linked for the M4."""

import hashlib
import re
from pathlib import Path

import pytest

from frodo_zynq.errors import ToolError
from frodo_zynq.paths import ROOT
from frodo_zynq_setup import cache, tools
from frodo_zynq_sim import bare, csim, library, m4
from tests.model import Model

SANITIZERS = "-fsanitize=address,undefined -fno-sanitize-recover=all"
GUIDE = (ROOT / "docs" / "c-api.md").read_text().split("\n## With no operating system\n")[1]
FIGURES = (ROOT / "docs" / "performance.md").read_text()
# The guide's table: what is left out, the flash and the static RAM.
SIZES = re.findall(r"^\| (?:`(.+)`|nothing) \| ([\d,]+) \| ([\d,]+) \|$", FIGURES, re.MULTILINE)


@pytest.fixture(scope="module")
def case():
    options = ["-DCMAKE_SYSTEM_NAME=Generic", "-DCMAKE_BUILD_TYPE=Debug"]
    archive = library.install(*options, f"-DCMAKE_C_FLAGS=-O1 {SANITIZERS}") / "lib/libfrodozynq.a"
    source = Path(__file__).with_name("platform_cases.c")

    def make(folder):
        includes = [f"-I{ROOT / name}" for name in ("host/include", "host/src")]
        tools.run(["cc", *SANITIZERS.split(), *includes, source, archive, "-o", folder / "cases"])

    program = cache.build("bare-cases", [archive, source], make) / "cases"
    return lambda *arguments: tools.run([program, *arguments]).split()


@pytest.mark.parametrize(
    "name", ["storage", "refusals", "credit", "stuck", "no_false_alarm", "format"]
)
def test_case(case, name):
    assert case(name) == ["ok"]


def test_a_port_is_locked_and_meets_its_deadline_without_a_clock(case):
    assert case("port", csim.module()) == ["ok"]


def test_the_pool_is_what_the_guide_says(case):
    def derive(domain, pool, data=b"", length=64):
        return hashlib.shake_256(bytes([domain]) + pool + data).digest(length)

    pool = derive(1, derive(1, bytes(64), b"serial number"), bytes(range(32)))
    model = Model("FrodoKEM-640-SHAKE")
    drawn, coins = derive(2, pool, length=200), derive(2, derive(3, pool))
    _, sk = model.keygen(coins[: model.keygen_coin_bytes])
    assert case("pool") == [drawn.hex(), sk.hex(), "ok"]


def link_the_guides_example(without, folder):
    (code,) = re.findall(r"^```c\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE)
    prefix = bare.install("cortex-m4", f"-DFZ_WITHOUT={without}")
    archive = prefix / "lib" / "libfrodozynq.a"
    gcc = [bare.program("gcc"), *m4.M4.flags, f"-I{prefix}/include", "-Wall", "-Werror", "-xc"]
    tools.run([*gcc, "-fsyntax-only", "-"], input=code)
    calls = ["platform_set", "entropy_add", "open", "close", "keypair", "encaps", "decaps"]
    # With no start-up files and no system calls, any use of a heap or a file fails to link.
    options = [
        "-nostartfiles",
        "-Wl,--gc-sections",
        "-efz_open",
        *(f"-ufz_{name}" for name in calls),
    ]
    tools.run([bare.program("gcc"), *m4.M4.flags, *options, archive, "-o", folder / "library.elf"])
    sizes = tools.run([bare.program("size"), folder / "library.elf"]).splitlines()[1]
    text, data, bss = map(int, sizes.split()[:3])
    return text + data, data + bss


def test_the_guide_has_a_size_for_several_choices():
    assert len(SIZES) >= 4


@pytest.mark.parametrize(("without", "flash", "ram"), SIZES)
def test_it_links_with_no_system_and_is_as_large_as_the_guide_says(without, flash, ram, tmp_path):
    stated = tuple(int(figure.replace(",", "")) for figure in (flash, ram))
    assert link_the_guides_example(without, tmp_path) == pytest.approx(stated, rel=0.02)


@pytest.mark.parametrize(
    ("without", "kept", "gone"),
    [
        ("DEVICE,SHAKE,976,1344", "FrodoKEM-640-AES", ["FrodoKEM-640-SHAKE", "FrodoKEM-976-AES"]),
        ("DEVICE,AES", "FrodoKEM-640-SHAKE", ["FrodoKEM-640-AES"]),
    ],
)
def test_what_is_left_out_is_unknown_and_the_rest_works(without, kept, gone):
    program = m4.program(without=without)
    outputs = [[o.output for o in m4.measure(kept, executable=p).values()] for p in (program, None)]
    assert outputs[0] == outputs[1]
    for name in gone:
        with pytest.raises(ToolError, match="unknown algorithm"):
            m4.measure(name, executable=program)


@pytest.mark.parametrize(
    ("without", "cause"),
    [("rsa", "not RSA"), ("SHAKE AES DEVICE", "no algorithm"), ("640", "self-test needs")],
)
def test_an_impossible_choice_is_refused(without, cause):
    with pytest.raises(ToolError, match=cause):
        bare.install("cortex-m4", f"-DFZ_WITHOUT={without}")
