"""The sweep, its notebook's data, and the guide to changing a kernel."""

import csv
import dataclasses
import json
import re
import shutil

import pytest

from frodo_zynq import boards, fabrics
from frodo_zynq.paths import HLS, ROOT
from frodo_zynq_flow import synth
from frodo_zynq_setup import cache, tools
from frodo_zynq_sim import sweep

SAVED = {p["fabric"]: p for p in json.loads((ROOT / "notebooks" / "sweep.json").read_text())}


def cycles(point):
    return {name: counts["fabric_cycles"] for name, counts in point["operations"].items()}


def test_the_saved_sweep_is_complete_and_current(cli):
    assert list(SAVED) == [*fabrics.names(), *sweep.OTHER_POINTS]
    (point,) = cli("sweep --fabric z7010 --json").json
    assert cycles(point) == cycles(SAVED["z7010"])
    assert point["lut"] == pytest.approx(SAVED["z7010"]["lut"], rel=0.02)
    assert {"ff", "dsp", "bram36", "logic_ns"} <= point.keys()


def test_a_second_sweep_repeats_no_work(cli, monkeypatch):
    (point,) = cli("sweep --fabric z7010 --json").json
    monkeypatch.setattr(sweep, "_simulate", lambda *_: pytest.fail("simulated again"))
    (row,) = csv.DictReader(cli("sweep --fabric z7010 --csv").out.splitlines())
    assert (int(row["lut"]), int(row["encaps_cycles"])) == (point["lut"], cycles(point)["encaps"])
    assert f"{point['lut']:,}" in cli("sweep --fabric z7010").out


def pretend_synthesis(monkeypatch, lut=1000, logic_ns=1.0):
    area = dataclasses.replace(synth.PARTS["xc7z010"].budget, lut=lut)
    result = synth.Synthesis(area, {}, logic_ns, ["here", "by", "there"], netlist=None)
    monkeypatch.setattr(synth, "synthesise", lambda _: result)


@pytest.mark.parametrize(("excess", "fits"), [(0, True), (1, False)])
def test_it_says_whether_a_design_fits(cli, monkeypatch, excess, fits):
    pretend_synthesis(monkeypatch, lut=synth.PARTS["xc7z010"].budget.lut + excess)
    result = cli("sweep --fabric z7010 --csv")
    (row,) = csv.DictReader(result.out.splitlines())
    assert (row["part"], row["algorithm"]) == ("xc7z010clg400-1", "FrodoKEM-640-SHAKE")
    assert (row["fits"], "does not fit" in result.err) == (str(fits), not fits)


@pytest.mark.parametrize(("logic_ns", "misses"), [(9.9, False), (10.1, True)])
@pytest.mark.parametrize("command", ["sweep", "synth"])
def test_it_says_where_the_logic_misses_the_clock(cli, monkeypatch, command, logic_ns, misses):
    pretend_synthesis(monkeypatch, logic_ns=logic_ns)
    monkeypatch.setattr(boards, "clock_mhz", lambda _: 100)
    said = cli(f"{command} --fabric z7010").err
    assert ("misses its clock" in said) == ("from here to there" in said) == misses


def test_only_a_shipped_fabric_counts_as_routed(cli, monkeypatch):
    pretend_synthesis(monkeypatch)
    points = cli("sweep --fabric z7010 tiny --json").json
    assert [point["routed"] for point in points] == [True, False]
    assert all(point.keys() >= SAVED["z7020"].keys() for point in points)


def test_an_impossible_fabric_is_refused_before_any_work(cli):
    assert "add multipliers" in cli("sweep --fabric z7020 lanes=2,multipliers=8").refusal


def test_the_edit_in_the_guide_to_changing_a_kernel_still_applies(tmp_path):
    (edit,) = re.findall(r"^sed .* hls/.*", (ROOT / "docs" / "architecture.md").read_text(), re.M)
    edited = shutil.copytree(HLS, tmp_path / "hls")
    tools.run(["sh", "-ec", edit], cwd=tmp_path)
    assert cache.digest([edited]) != cache.digest([HLS])
