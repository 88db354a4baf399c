"""What Python generates from overlay/*.ini, as Tcl and CMake use it without Python."""

import shutil

import pytest

from frodo_zynq import block_design, boards, build_record, shipped
from frodo_zynq.paths import ROOT
from frodo_zynq_flow import includes
from frodo_zynq_setup import tools

STALE = "has changed: run `make save-includes`"
ZEDBOARD = """
part = xc7z020clg484-1
board_part = *:zedboard:part0:*
crystal_mhz = 33.333333
memory_mib = 512
fabric = z7020
clock_mhz = 62.5
seed = 1
"""


@pytest.fixture
def checkout(checkout, monkeypatch):
    shutil.copytree(ROOT / "host" / "cmake", checkout.root / "host" / "cmake")
    for module in (boards, block_design):
        monkeypatch.setattr(module, "SOURCE", checkout.root / "overlay" / module.SOURCE.name)
    monkeypatch.setattr(includes, "ROOT", checkout.root)
    return checkout


def in_cmake(checkout, name):
    """The variable's value, or the error."""
    script = checkout.root / "script.cmake"
    script.write_text(f'include(host/cmake/overlay.cmake)\nmessage("${{{name}}}")\n')
    result = tools.attempt([tools.program("cmake"), "-P", script], cwd=checkout.root)
    return " ".join(result.stderr.split())


@pytest.mark.parametrize("name", ["zedboard", 'a {board $of "[ours]'])
def test_a_board_in_another_package_is_one_section_and_one_command(checkout, name):
    checkout.edit("overlay/boards.ini", "[pynq-z1]", f"[{name}]{ZEDBOARD}[pynq-z1]")
    assert STALE in checkout.refusal(board=name)
    assert STALE in in_cmake(checkout, "FZ_SLOWEST_MHZ")
    includes.main()
    checkout.build(board=name)
    assert build_record.read(checkout.output) == build_record.plan(name)
    assert in_cmake(checkout, "FZ_SLOWEST_MHZ") == "62.5"
    assert shipped.for_part(boards.find(name).part).parent.name == "xc7z020"


def test_a_new_address_reaches_both(checkout):
    checkout.edit("overlay/design.ini", "0x40400000", "0x43c00000")
    assert STALE in checkout.refusal()
    assert STALE in in_cmake(checkout, "FZ_DMA_BASE")
    includes.main()
    assert checkout.build().find(".//MEMRANGE[@BASEVALUE='0x43C00000']") is not None
    assert in_cmake(checkout, "FZ_DMA_BASE") == "0x43c00000"


def test_a_checkout_with_the_line_ends_of_windows_is_not_stale(checkout):
    for path in [
        boards.SOURCE,
        block_design.SOURCE,
        *map(checkout.root.joinpath, includes.texts()),
    ]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    checkout.build()
    assert build_record.read(checkout.output) == build_record.plan("pynq-z2", clock_mhz=100)
    assert in_cmake(checkout, "FZ_DMA_INSTANCE") == "axi_dma_0"
