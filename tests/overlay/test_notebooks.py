import functools
import importlib
import random
from dataclasses import replace

import matplotlib.pyplot as plt
import pytest

from frodo_zynq import FrodoOverlay, partitions
from frodo_zynq.notebooks import FOLDER
from frodo_zynq_sim import notebooks


def kinds_of_output(notebook):
    return [
        [sorted(output.data) for output in cell.get("outputs", []) if "data" in output]
        for cell in notebook.cells
    ]


def test_there_are_five():
    assert len(notebooks.paths()) == 5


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
    monkeypatch.syspath_prepend(FOLDER)
    yield importlib.import_module("study")
    plt.close("all")


@pytest.fixture
def overlay():
    with FrodoOverlay(fabric="z7010") as overlay:
        yield overlay


def test_a_boards_profiles_are_shown_as_measured_beside_costas(study, overlay):
    document = partitions.measure(overlay.accelerator, study.ALGORITHM, "as,sa")
    assert study.time_table([document]).data.endswith("| - | - | 1,337 |")
    for operation in document.operations.values():
        operation.profile = replace(operation.profile, host_ns=1_000_000, device_ns=2_000_000)
    table = study.time_table([replace(document, simulated=False)]).data
    assert "measured" in table
    assert table.endswith("| 9 | - | 1,337 |")


def test_a_boards_timeline_shows_the_hosts_steps(study, overlay):
    result = partitions.measure(overlay.accelerator, study.ALGORITHM, "all")
    study.plot_timeline(overlay, [replace(result, simulated=False)], "encaps")
    assert "encrypt" in [label.get_text() for label in plt.gcf().axes[0].get_yticklabels()]


def test_an_estimated_timeline_adds_up_to_all_but_the_cpus_own_work(study, overlay):
    (result,) = study.measure(overlay, ["shake,as,sa"])
    study.plot_timeline(overlay, [result], "encaps")
    end = max(bar.get_x() + bar.get_width() for bar in plt.gcf().axes[0].patches)
    (row,) = partitions.rows([result], ["encaps"])
    assert end == pytest.approx(row.times[0].total - row.times[0].cpu, rel=0.02)


@pytest.fixture
def space(monkeypatch):
    plt.switch_backend("agg")
    monkeypatch.syspath_prepend(FOLDER)
    yield importlib.import_module("space")
    plt.close("all")


@pytest.mark.parametrize("seed", [None, 1, 2, 3])
def test_no_name_in_the_plot_covers_another_or_a_point(space, seed):
    designs = space.load(FOLDER / "sweep.json")
    if seed:  # The figures of some later accelerator
        scale = functools.partial(random.Random(seed).uniform, 0.6, 1.2)
        designs = [replace(d, lut=round(d.lut * scale()), ms=d.ms * scale()) for d in designs]
    figure = space.plot(designs)
    figure.draw_without_rendering()
    axes = figure.axes[0]
    boxes = [text.get_window_extent() for text in axes.texts]
    assert len(boxes) == sum(d.is_frodokem for d in designs) + len(space.PUBLISHED)
    points = axes.transData.transform([text.xy for text in axes.texts])
    assert [(box.count_overlaps(boxes), box.count_contains(points)) for box in boxes] == [
        (1, 0)
    ] * len(boxes)


def test_the_fastest_design_that_fits_is_never_trivium(space):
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
