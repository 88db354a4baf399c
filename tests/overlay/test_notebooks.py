import importlib
import json
import sys

import matplotlib.pyplot as plt
import pytest

from frodo_zynq import FrodoOverlay, InputError
from frodo_zynq_flow import tools
from frodo_zynq_sim import notebooks


def kinds_of_output(notebook):
    return [
        [sorted(output.data) for output in cell.get("outputs", []) if "data" in output]
        for cell in notebook.cells
    ]


def test_there_are_four():
    assert len(notebooks.paths()) == 4


@pytest.mark.parametrize("path", notebooks.paths(), ids=lambda path: path.stem)
def test_a_notebook_runs_and_was_saved_with_its_output(path):
    saved, fresh = notebooks.read(path), notebooks.run(path)
    assert kinds_of_output(saved) == kinds_of_output(fresh)
    assert "image/png" in str(kinds_of_output(saved))
    if not any("FrodoOverlay" in cell.source for cell in saved.cells):
        assert notebooks.notices(saved) == []
        return
    (notice,) = notebooks.notices(saved)
    assert "SIMULATED" in notice
    assert notice in notebooks.notices(fresh)


@pytest.fixture
def study(monkeypatch):
    plt.switch_backend("svg")
    monkeypatch.setattr(plt, "show", lambda: None)
    monkeypatch.syspath_prepend(notebooks.FOLDER)
    yield importlib.import_module("study")
    plt.close("all")


@pytest.fixture(scope="module")
def profile():
    options = ["--alg", "FrodoKEM-640-SHAKE", "--backend", "rtl", "--offload", "as,sa", "--json"]
    return json.loads(tools.run([sys.executable, "-m", "frodo_zynq", "profile", *options]))


def test_a_simulated_profile_is_plotted_without_this_machines_time(study, profile, tmp_path):
    (tmp_path / "profile.json").write_text(json.dumps(profile), encoding="utf-16")
    results = study.load(tmp_path / "profile.json")
    study.plot_cycles(results)
    compute, transfer = plt.gcf().axes[0].patches
    cycles = profile["operations"]["keygen"]["fabric_cycles"]
    assert 1000 * (compute.get_width() + transfer.get_width()) == pytest.approx(cycles)
    assert study.partition_table(results).data.endswith("|  | 1,337 |")


def test_a_boards_profiles_are_shown_as_measured(study, profile, tmp_path):
    times = {"host_ns": 1_000_000, "device_ns": 500_000}
    operations = {name: counts | times for name, counts in profile["operations"].items()}
    board = profile | {"simulated": False, "operations": operations}
    (tmp_path / "profile.json").write_text(json.dumps([board, board]))
    table = study.partition_table(study.load(tmp_path / "profile.json")).data
    assert "ms, measured" in table
    assert table.count("| 4.5 | 1,337 |") == 2


def test_a_boards_timeline_shows_the_hosts_steps(study):
    with FrodoOverlay() as overlay:
        result = study.measure(overlay, "all")
    result.simulated = False
    study.plot_timeline([result], "encaps", 100)
    assert "encrypt" in [label.get_text() for label in plt.gcf().axes[0].get_yticklabels()]


@pytest.mark.parametrize("text", ["", "[]", "{}", "[1]", '{"operations": {}}'])
def test_another_file_is_refused(study, tmp_path, text):
    (tmp_path / "profile.json").write_text(text)
    with pytest.raises(InputError, match="is not a profile"):
        study.load(tmp_path / "profile.json")


def test_the_fastest_design_that_fits_is_never_trivium(monkeypatch):
    monkeypatch.syspath_prepend(notebooks.FOLDER)
    space = importlib.import_module("space")

    def design(generator, lut, dsp, cycles):
        return space.Design("", generator, lut, dsp, 0, cycles, 0, "", None)

    small, dominated, large, trivium = designs = [
        design("shake", 100, 0, 900),
        design("shake", 200, 0, 950),
        design("aes", 300, 8, 500),
        design("trivium", 50, 0, 10),
    ]
    assert space.pareto_front(designs) == [small, large]
    assert space.fastest(designs, 299) == space.fastest(designs, 300, dsp=7) == small
    assert space.fastest([dominated, trivium], 199) is None
