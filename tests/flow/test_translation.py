"""The Verilog behaves as the compiled C++ does."""

import itertools
import re

import pytest

from frodo_zynq_flow.lower import lower
from tests.flow.harness import CASES, STALLS, beats, programs, random_words, run, verilated

EDGES = [0, 1, 2**64 - 1, 2**63, 2**63 - 1, 2**32 - 1, 2**31, 2**15, 2**39 + 2**8 + 2**4]


def variant(tmp_path, case, old, new):
    text = (CASES / f"{case}.cpp").read_text()
    assert old in text
    (source := tmp_path / "variant.cpp").write_text(text.replace(old, new))
    return source


def test_integer_operators_match_amds():
    words = [*itertools.chain(*itertools.product(EDGES, EDGES)), *random_words(100)]
    expected, actual = (beats(program, words) for program in programs("integers"))
    each = len(expected) // len(words)
    assert len(actual) == len(expected) > 100 * len(words)
    wrong = {each - 1 - at % each for at, beat in enumerate(actual) if beat != expected[at]}
    assert not wrong


@pytest.mark.parametrize("stalls", STALLS)
@pytest.mark.parametrize("case", ["control", "streams", "rams", "roms"])
def test_case_matches_under_stalls(case, stalls):
    words = random_words(3000)
    software, hardware = programs(case)
    expected = beats(software, words)
    assert len(expected) == len(words)
    assert beats(hardware, words, stalls) == expected


@pytest.mark.parametrize(("case", "latency"), [("control", 3), ("rams", 15)])
def test_a_word_passes_each_cycle(case, latency):
    last_cycle = int(run(programs(case)[1], random_words(1000)).stderr)
    assert last_cycle == 999 + latency


def test_only_statics_with_the_pragma_are_reset():
    before, after = random_words(200), random_words(200, seed=2)
    software, hardware = programs("control")
    fresh = [int(beat.split()[0], 16) for beat in beats(software, after)]
    restarted = [int(beat.split()[0], 16) for beat in beats(hardware, [*before, "reset", *after])]
    # The low half comes from the static that is reset, and the high half from the others too.
    assert [word % 2**32 for word in restarted[200:]] == [word % 2**32 for word in fresh]
    assert restarted[200] != fresh[0]


def test_simulation_stops_at_a_broken_dependence_distance(tmp_path):
    source = variant(tmp_path, "rams", "PERIOD = DISTANCE", "PERIOD = DISTANCE - 1")
    result = run(verilated(source), random_words(20))
    assert result.returncode != 0
    assert re.search(
        r"word 0 of sums_\d is read within its DEPENDENCE distance of 4", result.stdout
    )


def test_a_large_table_is_written_once():
    verilog = lower(CASES / "control.cpp", "top")
    assert len(re.findall(r"^module \w+_table\d", verilog, re.MULTILINE)) == 1


def test_two_different_lookups_share_a_block():
    verilog = lower(CASES / "roms.cpp", "top")
    assert len(re.findall(r"<= TABLE_t0_block\d\[", verilog)) == 3
    assert verilog.count('ram_style = "block" *) reg [7:0] TABLE') == 2


def test_each_multiply_add_of_a_deep_pipeline_is_one_dsp():
    assert lower(CASES / "rams.cpp", "top").count("top_dsp #(16, 25, 36)") == 6


def test_fifos_have_their_declared_depth_and_only_the_bits_that_matter():
    verilog = lower(CASES / "streams.cpp", "top")
    found = re.findall(r"_fifo #\((\d+), (\d+), \d+\) (\w+)_fifo", verilog)
    shapes = {name: (int(width), int(depth)) for width, depth, name in found}
    assert shapes["work_2"] == (1 + 32 + 3, 5)
    assert shapes["done_0"] == (32, 4)
    assert shapes["merged"] == (32, 1)
    assert shapes["credits"] == (1, 2)
