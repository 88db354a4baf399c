"""Which LUTs share a site, and how a netlist's area is counted."""

import pytest

from frodo_zynq_flow import netlist, synth


def cell(kind, output, **inputs):
    port = "Q" if kind == "FDRE" else "O"
    return {
        "type": kind,
        "attributes": {},
        "port_directions": dict.fromkeys(inputs, "input") | {port: "output"},
        "connections": {name: [wire] for name, wire in (inputs | {port: output}).items()},
    }


def lut(output, *inputs):
    return cell(f"LUT{len(inputs)}", output, **{f"I{at}": wire for at, wire in enumerate(inputs)})


def flip_flop(output, data, enable="1"):
    return cell("FDRE", output, D=data, CE=enable, R="0")


def paired(*cells):
    module = {"cells": dict(enumerate(cells))}
    netlist.pair_luts(module, "top")
    return module


TWO = (lut(10, 1, 2, 3), lut(11, 3, 4, 5))
CASES = {
    "five inputs": ([], 1),
    "a flip-flop each": ([flip_flop(20, 10), flip_flop(21, 11)], 1),
    "two enables": ([flip_flop(20, 10), flip_flop(21, 11, enable=9)], 2),
    "O5 would need two ways out": ([flip_flop(20 + at, 10 + at % 2) for at in range(4)], 2),
    "only a wide net in common": ([flip_flop(20 + at, 3) for at in range(20)], 2),
    "a long path": ([lut(20, 10, 7), *(lut(21 + at, 20 + at, 30 + at) for at in range(3))], 6),
}


@pytest.mark.parametrize("case", CASES)
def test_two_luts_share_a_site_only_where_that_costs_nothing(case):
    others, sites = CASES[case]
    assert synth.area(paired(*(each | {"attributes": {}} for each in TWO), *others)).lut == sites


def test_six_inputs_take_two_sites():
    assert synth.area(paired(lut(10, 1, 2, 3), lut(11, 3, 4, 5, 6))).lut == 2


def test_the_most_alike_are_paired():
    module = paired(lut(10, 1, 2, 3), lut(11, 3, 4, 5), lut(12, 2, 3, 6))
    assert [netlist.PAIR in c["attributes"] for c in module["cells"].values()] == [1, 0, 1]


def test_a_slice_holds_four_flip_flops_that_no_lut_feeds():
    assert synth.area(paired(*(flip_flop(at + 3, at + 2) for at in range(9)))).slices == 3
