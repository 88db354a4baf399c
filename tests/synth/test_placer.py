"""The packing and the placer, on grids and circuits small enough to know the answer."""

import itertools
import subprocess
from collections import defaultdict

import pytest

from frodo_zynq_flow import clock_tree, route
from frodo_zynq_flow.route.cells import CARRY, FLIP_FLOP, LUT, RAM18, RAM36, Cell
from frodo_zynq_flow.route.packing import BLOCK_RAM, HALVES, SLICE, Packing, seat
from frodo_zynq_flow.route.slices import Site, choose_bels

SIDE = 8
CLOCK = clock_tree.at_processor("xc7z010")
SLICES = [Site(f"{x},{y}", x, y, 0, SLICE, CLOCK) for x in range(SIDE) for y in range(SIDE)]
RAM_SITES = [Site(f"{SIDE},{y}", SIDE, y, 0, BLOCK_RAM, CLOCK) for y in (0, 3, 6)]


def lut(name, *inputs, pair=""):
    return Cell(name, LUT, {f"A{at}": net for at, net in enumerate(inputs, 1)}, {"O6": name}, pair)


def flip_flop(name, data, enable="go"):
    return Cell(name, FLIP_FLOP, {"D": data, "CE": enable}, {"Q": name})


def shift_register(length, enables):
    """Every third stage has a LUT before it, and a carry chain ends it."""
    for at in range(length):
        source = f"q{at}"
        if at % 3 == 0:
            yield lut(source := f"d{at}", f"q{at}")
        yield flip_flop(f"q{at + 1}", source, f"enable{at * enables // length}")
    for at in range(3):
        yield lut(f"s{at}", f"q{length}")
        inputs = {"S0": f"s{at}"} | ({"CIN": f"c{at - 1}"} if at else {})
        yield Cell(f"carry{at}", CARRY, inputs, {"CO3": f"c{at}"})


def placed(cells, seed=1):
    bels = choose_bels([*SLICES, *RAM_SITES], cells, str(route.compiled("placer")), seed)
    assert len(set(bels.values())) == len(cells)
    return {c.name: tuple(map(int, bel.partition(".")[0].split(","))) for c, bel in bels.items()}


def seated(*cells):
    return {cell.name: bel for cell, bel in seat(Packing(list(cells), 0).units).items()}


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
    stages = [places[f"q{at + 1}"] for at in range(length)]
    steps = sum(abs(a[0] - b[0]) + abs(a[1] - b[1]) for a, b in itertools.pairwise(stages))
    # Random places would be over five steps apart.
    assert steps < length / 2


def test_the_seed_decides_the_placement():
    cells = list(shift_register(60, enables=3))
    assert placed(cells, 1) == placed(cells, 1) != placed(cells, 2)


def test_second_flip_flops_are_used_when_the_first_run_out():
    cells = list(shift_register(4 * len(SLICES) + 20, enables=1))
    assert len(placed(cells)) == len(cells)


def test_a_pair_of_luts_takes_both_flip_flops():
    pair = lut("a", "x", pair="p"), lut("b", "x", pair="p"), lut("c", "b")
    bels = seated(*pair, flip_flop("qa", "a"), flip_flop("qb", "b"), flip_flop("guest", "x"))
    assert bels == {
        "b": "A6LUT",
        "qb": "AFF",
        "a": "A5LUT",
        "qa": "A5FF",
        "c": "B6LUT",
        "guest": "BFF",
    }


def test_o5_and_the_second_flip_flop_never_both_need_the_way_out():
    pair = lut("a", "x", pair="p"), lut("b", "x", pair="p"), lut("c", "a", "b")
    bels = seated(*pair, flip_flop("qa", "a"), flip_flop("qb", "b"))
    assert (bels["qa"], bels["qb"]) == ("AFF", "BFF")


def rom(name, address):
    return Cell(name, RAM18, {"ADDRARDADDR4": address}, {"DOADO0": name})


def test_small_rams_share_a_site_with_their_neighbours():
    roms = [rom(f"rom{at}", f"address{at}") for at in range(4)]
    whole = Cell("whole", RAM36, {}, {})
    cells = [*roms, whole, lut("even", "rom0", "rom2"), lut("odd", "rom1", "rom3")]
    places = placed(cells)
    assert places["rom0"] == places["rom2"] != places["rom1"] == places["rom3"] != places["whole"]


def test_strangers_share_a_site_only_if_they_must():
    roms = [rom(f"rom{at}", f"address{at}") for at in range(4)]
    assert [len(unit.cells) for unit in Packing(roms, 3).units] == [2, 1, 1]
    assert set(Packing(roms, 2).units[1].others) == set(HALVES)


@pytest.mark.parametrize(
    "cells", [list(shift_register(100, enables=100)), [rom(f"rom{at}", "x") for at in range(7)]]
)
def test_too_many_control_sets_or_rams_do_not_fit(cells, capfd):
    with pytest.raises(subprocess.CalledProcessError):
        placed(cells)
    assert "does not fit" in capfd.readouterr().err
