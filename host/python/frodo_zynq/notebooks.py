"""Where the notebooks are. `pynq get-notebooks` copies them from this module's `__path__`."""

from frodo_zynq.paths import ROOT

FOLDER = ROOT / "notebooks"

__path__ = [str(FOLDER)]
