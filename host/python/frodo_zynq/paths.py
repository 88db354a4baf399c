"""Where this package's sources and built files are."""

import os
from pathlib import Path

from frodo_zynq.errors import ToolError

PACKAGE = Path(__file__).resolve().parent

# A wheel carries hls/, sim/, host/ and requirements/ here, laid out as in the repository.
_PACKAGED_SOURCES = PACKAGE / "source"

IN_CHECKOUT = not _PACKAGED_SOURCES.is_dir()
ROOT = PACKAGE.parents[2] if IN_CHECKOUT else _PACKAGED_SOURCES
HLS = ROOT / "hls"


def cache_root() -> Path:
    if chosen := os.environ.get("FRODO_ZYNQ_CACHE"):
        return Path(chosen).absolute()
    try:
        return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "frodo-zynq"
    except RuntimeError:
        raise ToolError("there is no home folder for a cache: set FRODO_ZYNQ_CACHE") from None
