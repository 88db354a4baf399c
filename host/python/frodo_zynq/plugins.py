"""Reaches the compiler and the simulators, which register themselves in pyproject.toml."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from frodo_zynq.errors import ToolError

GROUP = "frodo_zynq.tools"

may_run_apt = False


def load(name: str) -> Any:
    from importlib.metadata import entry_points  # It is slow to load on a board.

    for entry in entry_points(group=GROUP, name=name):
        return entry.load()
    raise ToolError(
        f"no installed package provides {name!r}: install frodo-zynq again or, "
        "in a checkout, run `make .venv/installed`"
    )


@contextmanager
def allowing_apt() -> Iterator[None]:
    """For our own programs. Someone else's, which only calls the library, never runs apt."""
    global may_run_apt
    before, may_run_apt = may_run_apt, True
    try:
        yield
    finally:
        may_run_apt = before
