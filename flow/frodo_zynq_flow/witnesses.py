"""Holds our timer and our bits to the bitstreams that Vivado wrote in a folder.

A file NAME.bit with its routed timing summary beside it, as NAME.rpt, is timed both ways. Each of
our blocks' configurations and kinds of feature must occur in some file, and so must two tables of
sines, which show that a block RAM's contents are read in the right order.
"""

import argparse
import json
import math
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from frodo_zynq import shipped
from frodo_zynq.console import say
from frodo_zynq.errors import InputError
from frodo_zynq_flow import database, frames, readback, vendor_reports
from frodo_zynq_flow.readback import ram, witnessed
from frodo_zynq_flow.readback.recovery import Recovery
from frodo_zynq_setup import tools

_SHORTER_NS, _LONGER_NS, _HOLD_NS = 0.1, 0.6, 0.05
_SINES_IN_A_HALF = "1,024 sines of 11 bits in half a block RAM"
_SINES_IN_A_WHOLE = "the low bytes of 4,096 sines of 15 bits in a whole block RAM"
_CONTENTS = re.compile(r".*\.INITP?(_..)?\[\d+\]")


def _kinds(recovery: Recovery) -> set[str]:
    """Each feature with its tile's type in place of its tile."""
    by_type: dict[str, set[str]] = {}
    for tile, names in recovery.features.items():
        by_type.setdefault(recovery.tiles[tile]["type"], set()).update(names)
    found = (f"{kind}.{name}" for kind, names in by_type.items() for name in names)
    return {name for name in found if not _CONTENTS.fullmatch(name)}


def _tiles_with(bits: list[tuple[int, int]], part: str) -> set[str]:
    def holds(bus: dict[str, int], origin: tuple[int, int]) -> bool:
        return any(
            0 <= frame - origin[0] < bus["frames"] and 0 <= offset - origin[1] < 32 * bus["words"]
            for frame, offset in bits
        )

    return {
        name
        for name, tile in database.tiles(part).items()
        if tile["type"].startswith(("BRAM", "DSP", "CLK_"))
        and any(holds(tile["bits"][bus], database.origin(tile, bus)) for bus in tile["bits"])
    }


def _sines(count: int, amplitude: int) -> list[int]:
    """A quarter of a wave, as AMD's DDS Compiler stores it."""
    return [round(amplitude * math.sin(math.pi / 2 * (at + 0.5) / count)) for at in range(count)]


def _known_tables(recovery: Recovery) -> Iterator[str]:
    halves: dict[str, dict[int, ram.Ram]] = defaultdict(dict)
    for half in map(ram.Ram, recovery.sites(*ram.SITES)):
        halves[half.site.tile][half.half] = half
    short, long = _sines(1024, 2046), [sine % 256 for sine in _sines(4096, 32766)]
    for lower, upper in ((each[0], each[1]) for each in halves.values()):
        if short in (lower.contents(16), upper.contents(16)):
            yield _SINES_IN_A_HALF
        pairs = zip(lower.contents(4), upper.contents(4), strict=False)
        # A whole RAM keeps a word's even bits in its lower half. Base 4 spreads a number's bits.
        if long == [int(f"{even:b}", 4) + 2 * int(f"{odd:b}", 4) for even, odd in pairs]:
            yield _SINES_IN_A_WHOLE


def _is_timed_alike(recovery: Recovery, report: Path) -> bool:
    readback.finish(recovery)
    if recovery.unclocked:
        say("  not timed: it has another clock than FCLK0")
        return True
    ours, theirs = recovery.paths.analyse(), vendor_reports.routed(report)
    print(
        f"  period {ours.period_ns:.3f} ns, Vivado's {theirs.period_ns:.3f}; "
        f"hold slack {ours.hold_slack_ns:.3f} ns, Vivado's {theirs.hold_slack_ns:.3f}"
    )
    return (
        -_SHORTER_NS <= ours.period_ns - theirs.period_ns <= _LONGER_NS
        and abs(ours.hold_slack_ns - theirs.hold_slack_ns) <= _HOLD_NS
    )


def _save(sources: dict[witnessed.Configuration, str]) -> None:
    rows = sorted((c.kind, " ".join(sorted(c.facts)), source) for c, source in sources.items())
    entries = [dict(zip(("kind", "facts", "source"), row, strict=True)) for row in rows]
    witnessed.FILE.write_text(json.dumps(entries, indent=2) + "\n")


def judge(folder: Path, ours: list[Path], save: bool) -> list[str]:
    """Returns what is amiss."""
    wanted, kinds, faults = set(witnessed.known()), set(), []
    sources: dict[witnessed.Configuration, str] = {}
    tables = {_SINES_IN_A_HALF, _SINES_IN_A_WHOLE}
    for contents in map(frames.read, ours):
        recovery = readback.start(contents.features, contents.part)
        wanted |= {found for _, found in witnessed.configurations(recovery)}
        kinds |= _kinds(recovery)
    for path in sorted(folder.rglob("*.bit")):
        print(name := path.relative_to(folder).as_posix(), flush=True)
        try:
            contents = frames.read(path)
        except InputError as error:
            say(f"  {error}")
            continue
        recovery = readback.start(contents.features, contents.part)
        kinds -= _kinds(recovery)
        # A tile with a bit that the database lacks is no witness.
        unsure = _tiles_with(contents.unexplained, contents.part)
        for place, found in witnessed.configurations(recovery):
            if found in wanted and place.partition(".")[0] not in unsure:
                sources.setdefault(found, name)
        for table in tables.intersection(_known_tables(recovery)):
            print(f"  {table}")
            tables.remove(table)
        report = path.with_suffix(".rpt")
        if report.exists() and not _is_timed_alike(recovery, report):
            faults.append(f"{name} is timed too differently")
    unseen = [f"{c.kind} {' '.join(sorted(c.facts))}" for c in wanted - sources.keys()]
    if save and not unseen:
        _save(sources)
    return faults + [f"no file has {each}" for each in sorted([*unseen, *kinds, *tables])]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--ours", type=Path, nargs="+", help="(default: the shipped bitstreams)")
    parser.add_argument("--save", action="store_true", help="write witnessed.json again")
    args = parser.parse_args()
    with tools.as_program():
        faults = judge(args.folder, args.ours or list(shipped.bitfiles()), args.save)
    print("\n".join(faults) or "All is as Vivado has it.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
