import json
import shlex
import signal
from pathlib import Path
from typing import NamedTuple

import pytest

from frodo_zynq import algorithms, plugins
from frodo_zynq.cli import main
from frodo_zynq.paths import ROOT

# A shell's background job ignores Ctrl-C, and would pass that on to the programs under test.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def install_missing_tools():
    with plugins.allowing_apt():
        yield


@pytest.fixture(scope="session")
def vectors() -> Path:
    """The outside test data, which is kept beside the repository."""
    folder = ROOT.parent / "shared" / "vectors"
    if not folder.is_dir():
        pytest.skip(f"the outside test data is not at {folder}")
    return folder


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def refusal(self):
        """The one line that a failed command must print, and nothing else."""
        assert (self.status, self.out, self.err.count("\n")) == (1, "", 1), self
        return self.err


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Runs `frodo-zynq` on a command line, in this process and in an empty folder."""
    monkeypatch.chdir(tmp_path)
    algorithms()  # Builds the library now, so that its notice is in no command's output.

    def run(line):
        capfd.readouterr()
        status = main(shlex.split(line))
        return Outcome(status, *capfd.readouterr())

    return run
