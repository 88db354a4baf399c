"""The z7010 kernel stays as small and as fast as it has been made."""

import pytest

from frodo_zynq_flow import synth

# A little above what is reached, since ABC's result moves by a percent with any change.
LIMITS = {"lut": 11_200, "ff": 15_250, "slices": 2950, "dsp": 32, "bram36": 13, "logic_ns": 3.1}
KECCAK_STATE_BITS = 1600
VENDOR_REPORT = """\
| Tool Version : Vivado v.2022.1
| Design State : Synthesized
| Slice LUTs      |  9876 |
| Slice Registers | 13000 |
| Block RAM Tile  |  12.5 |
| DSPs            |    32 |
"""


@pytest.fixture(scope="module")
def report():
    return synth.report("z7010")


@pytest.mark.parametrize("figure", LIMITS)
def test_no_regression(report, figure):
    assert 0 < report[figure] <= LIMITS[figure]


def test_it_fits_its_part(report):
    assert 0 < max(report["share_of_budget"].values()) <= 1


def test_a_keccak_lane_spends_no_lut_on_enables_and_resets(report):
    """One more LUT for each bit of its state or buffer would break this, as would lost pairs."""
    assert KECCAK_STATE_BITS < report["processes"]["keccak_lane_1"]["lut"] < 2800


def test_the_breakdown_adds_up_to_the_netlist(report):
    cells = synth.synthesise("z7010").netlist.read_text()
    flip_flops = cells.count('"type": "FDRE"') + cells.count('"type": "FDSE"')
    assert sum(process["ff"] for process in report["processes"].values()) == flip_flops
    assert report["ff"] == flip_flops


def test_the_command_prints_the_report(report, cli):
    assert cli("synth --json").json == report | {"vendor": []}
    text = cli("synth").out
    assert f"{report['lut']:,}" in text
    assert f"{report['share_of_budget']['lut']:.0%}" in text
    assert "Yosys" in text


def test_the_command_shows_the_vendors_figures(report, cli, tmp_path):
    (tmp_path / "kernel.rpt").write_text(VENDOR_REPORT)
    rows = [line.split() for line in cli("synth --vendor kernel.rpt").out.splitlines()]
    assert ["9,876", "13,000", "-", "32", "12.5"] in [row[-5:] for row in rows]


def test_a_missing_report_is_refused_before_any_synthesis(cli):
    assert "absent.rpt" in cli("synth --fabric lanes=16 --vendor absent.rpt").refusal
