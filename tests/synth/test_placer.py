"""The annealer, on a grid and a circuit small enough to know the answer."""

import itertools
import subprocess
from collections import defaultdict

import pytest

from frodo_zynq_flow import route
from frodo_zynq_flow.route.cells import CARRY, FLIP_FLOP, LUT, Cell
from frodo_zynq_flow.route.slices import SLICE, Site, anneal

SIDE = 8
SITES = [Site(f"{x},{y}", 2 * x, y, 0, SLICE, {}) for x in range(SIDE) for y in range(SIDE)]


def shift_register(length, enables):
    """Every third stage has a LUT before it, and a carry chain ends it."""
    for at in range(length):
        source = f"q{at}"
        if at % 3 == 0:
            yield Cell(f"lut{at}", LUT, {"A1": source}, {"O6": (source := f"d{at}")})
        inputs = {"D": source, "CE": f"enable{at * enables // length}"}
        yield Cell(f"ff{at}", FLIP_FLOP, inputs, {"Q": f"q{at + 1}"})
    for at in range(3):
        yield Cell(f"sum{at}", LUT, {"A1": f"q{length}"}, {"O6": f"s{at}"})
        inputs = {"S0": f"s{at}"} | ({"CIN": f"c{at - 1}"} if at else {})
        yield Cell(f"carry{at}", CARRY, inputs, {"CO3": f"c{at}"})


def placed(cells):
    bels = anneal(SITES, cells, str(route.compiled("anneal")), "1 20")
    assert len(set(bels.values())) == len(cells)
    return {name: tuple(map(int, bel.partition(".")[0].split(","))) for name, bel in bels.items()}


def test_a_full_grid_is_placed_legally_and_closely():
    length = 200
    cells = list(shift_register(length, enables=9))
    places = placed(cells)
    enables = defaultdict(set)
    for cell in cells:
        enables[places[cell.name]] |= {cell.inputs["CE"]} if cell.type == FLIP_FLOP else set()
    assert max(map(len, enables.values())) == 1
    x, y = places["carry0"]
    assert [places["carry1"], places["carry2"]] == [(x, y - 1), (x, y - 2)]
    stages = [places[f"ff{at}"] for at in range(length)]
    steps = sum(abs(a[0] - b[0]) + abs(a[1] - b[1]) for a, b in itertools.pairwise(stages))
    # Random places would be over five steps apart.
    assert steps < length


def test_more_control_sets_than_slices_do_not_fit(capfd):
    with pytest.raises(subprocess.CalledProcessError):
        placed(list(shift_register(100, enables=100)))
    assert "does not fit" in capfd.readouterr().err
