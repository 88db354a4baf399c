"""The boards of overlay/boards.ini, with the fabric and the clock that each has by default."""

from dataclasses import dataclass

from frodo_zynq import block_design, clocks, ini
from frodo_zynq.errors import InputError
from frodo_zynq.paths import ROOT

SOURCE = ROOT / "overlay" / "boards.ini"


@dataclass(frozen=True)
class Board:
    name: str
    part: str
    board_part: str
    crystal_mhz: float
    memory_mib: int
    fabric: str
    clock_mhz: float
    seed: int
    second_fabric: str

    @property
    def fabrics(self) -> list[str]:
        """Those that are shipped for it, the default first."""
        return [self.fabric, self.second_fabric] if self.second_fabric else [self.fabric]

    @property
    def untuned_clock_mhz(self) -> float:
        """For a build that is not a shipped one: AMD's tools, another fabric or a user's kernel."""
        return min(self.clock_mhz, clock_mhz(None))


def load() -> list[Board]:
    source = ini.read(SOURCE)
    return [
        Board(
            name=name,
            part=source.get(name, "part", str),
            board_part=source.get(name, "board_part", str),
            crystal_mhz=source.get(name, "crystal_mhz", float),
            memory_mib=source.get(name, "memory_mib", int),
            fabric=source.get(name, "fabric", str),
            clock_mhz=clocks.exact(source.get(name, "clock_mhz", float)),
            seed=source.get(name, "seed", int),
            second_fabric=source.sections[name].get("second_fabric", ""),
        )
        for name in source.sections
    ]


def find(name: str) -> Board:
    known = {board.name: board for board in load()}
    if name not in known:
        raise InputError(f"unknown board {name!r}: choose from {', '.join(known)}")
    return known[name]


def clock_mhz(fabric: str | None) -> float:
    """The clock that times assume: the first board's with this fabric, or else design.ini's."""
    for board in load():
        if fabric in board.fabrics:
            return board.clock_mhz
    return clocks.exact(ini.read(block_design.SOURCE).get("clock", "assumed_mhz", float))


def slowest_clock_mhz() -> float:
    """A clock that is not too fast for any board's default bitstream."""
    return min(clock_mhz(None), *(board.clock_mhz for board in load()))
