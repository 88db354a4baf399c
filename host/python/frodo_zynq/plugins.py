"""Reaches the compiler and the simulators, which register themselves in pyproject.toml."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, overload

from frodo_zynq.errors import ToolError

if TYPE_CHECKING:
    from frodo_zynq.estimate import Assumptions, HostProfile
    from frodo_zynq.fabrics import Fabric, FabricLike

GROUP = "frodo_zynq.tools"

may_run_apt = False


class A9(Protocol):
    def profile(
        self,
        algorithm: str,
        fabric: FabricLike | None,
        offload: str,
        backend: str,
        *,
        assumptions: Assumptions,
        clock_mhz: float,
        options: str,
    ) -> Mapping[str, HostProfile]: ...


class M4Operation(Protocol):
    @property
    def instructions(self) -> int: ...
    @property
    def estimated_cycles(self) -> int: ...
    @property
    def stack(self) -> bytes: ...


class M4(Protocol):
    ASSUMPTIONS: str

    def measure(self, algorithm: str) -> Mapping[str, M4Operation]: ...


class RtlBuilder(Protocol):
    def __call__(self, fabric: Fabric, *, trace: bool, fst: bool, everything: bool) -> Path: ...


@overload
def load(name: Literal["a9"]) -> A9: ...
@overload
def load(name: Literal["m4"]) -> M4: ...
@overload
def load(name: Literal["answers"]) -> Callable[[Any, Iterable[str], bool], dict[str, Any]]: ...
@overload
def load(name: Literal["board"]) -> Callable[[], object]: ...
@overload
def load(name: Literal["csim"]) -> Callable[[Fabric], Path]: ...
@overload
def load(name: Literal["rtl"]) -> RtlBuilder: ...
@overload
def load(name: Literal["verilog"]) -> Callable[[Path], Path]: ...
@overload
def load(name: Literal["fabric"]) -> Callable[[str, str], Path]: ...
@overload
def load(name: Literal["library"]) -> Callable[[], Path]: ...
@overload
def load(name: Literal["requirements"]) -> Callable[[str], None]: ...
def load(name: str) -> object:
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
