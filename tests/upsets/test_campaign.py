"""A short campaign, on the smallest fabric that does the whole KEM."""

import pytest

from frodo_zynq_flow.lower import kernel_verilog
from tests.upsets import chip
from tests.upsets.__main__ import report
from tests.upsets.campaign import Campaign, Flip
from tests.upsets.outcomes import Outcome


@pytest.fixture(scope="module")
def campaign():
    return Campaign(chip.Chip(chip.build(kernel_verilog("z7010-kem"))), 1, "FrodoKEM-640-SHAKE")


def test_no_flip_has_a_forbidden_outcome(campaign, capsys):
    passed = report(campaign, 300)
    printed = capsys.readouterr().out
    assert passed, printed
    counts = printed.splitlines()[-1]
    assert counts.startswith("300 runs, 0 forbidden")
    for outcome in (Outcome.RIGHT, Outcome.ERROR, Outcome.FAILS):
        assert f"{outcome.value} 0," not in counts


def test_control_is_told_from_data(campaign):
    def names(ending):
        return {name for name in campaign.chip.registers if name.endswith(ending)}

    for ending in (".running", "_fifo.ring.first", "_fifo.valid", "_inputs_valid"):
        assert set() < names(ending) <= campaign.control.keys()
    assert len(campaign.control["moves_fifo.ring.words"]) > 32
    assert set() < names(".product") - campaign.control.keys()


def test_an_effect_on_a_later_job_fails_the_campaign(campaign, monkeypatch, capsys):
    """Once a job is over, the gate can be made to wait for another reply."""
    trial = campaign.trials[0]
    flip = Flip(campaign.surveys[trial].cycles + 10, "gate.running", 0, 0, later=0)
    monkeypatch.setattr(campaign, "run", lambda *_: campaign.judge(trial, [flip]))
    assert not report(campaign, 1)
    assert f"FORBIDDEN: {Outcome.LATER_JOB.value} (its keygen fails)" in capsys.readouterr().out
