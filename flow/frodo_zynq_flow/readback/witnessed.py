"""Holds each block to a configuration that Vivado has been seen to write.

witnessed.json lists those, each with a public bitstream that has it.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from frodo_zynq_flow.circuit import CLOCK, HIGH, LOW
from frodo_zynq_flow.readback import dsp, processor, ram
from frodo_zynq_flow.readback.recovery import Recovery, Site

FILE = Path(__file__).with_suffix(".json")

_LEVELS = {LOW: "0", HIGH: "1", CLOCK: "clock"}
# Pins that carry a design's data. A constant is one of their values.
_DSP_DATA = re.compile(r"[ABC]\d+|CE(A2|B2|M|P)|[ABP]CIN\d+|CARRYCASCIN|MULTSIGNIN")
_RAM_DATA = re.compile(r"DI.*|WE.*|EN.*")
_RAM_ADDRESS = re.compile(r"ADDR(?:ARD|BWR)ADDR(\d+)")
# The settings that a tile's lower half, and its upper, take from the whole.
_RAM_TILE = re.compile(r"RAMB36\..*|ZALMOST.*|EN_SYN|FIRST_WORD.*"), re.compile(r"RAMB36\..*")
_INDEX = re.compile(r"(?P<name>[^=]*?)\[?(?P<index>\d+)\]?(?P<rest>(=.*)?)")


class Configuration(NamedTuple):
    kind: str
    facts: frozenset[str]  # each setting, and each other pin as PIN=LEVEL


def doubts(recovery: Recovery) -> Iterator[str]:
    for place, found in configurations(recovery):
        if found not in known():
            differences = (found.facts ^ each.facts for each in known() if each.kind == found.kind)
            nearest = min(differences, key=len, default=found.facts)
            yield (
                f"{place} is in a configuration that Vivado has not been seen to write: "
                f"the nearest differs in {', '.join(sorted(nearest)[:6])}"
            )


@cache
def known() -> set[Configuration]:
    entries = json.loads(FILE.read_text())
    return {Configuration(entry["kind"], frozenset(entry["facts"].split())) for entry in entries}


def configurations(recovery: Recovery) -> Iterator[tuple[str, Configuration]]:
    for site in recovery.sites("DSP48E1", *ram.SITES, "BUFGCTRL", "BUFHCE", "PS7"):
        if facts := _facts(site):
            yield str(site), Configuration(site.type, _runs(facts))
    for tile, names in recovery.features.items():
        by_lane = defaultdict(set)
        for name in names if tile.startswith("CLK_BUFG_REBUF") else ():
            by_lane[re.findall(r"GCLK\d+", name)[0]].add(re.sub(r"GCLK\d+", "GCLK", name))
        yield from ((tile, Configuration("REBUF", frozenset(each))) for each in by_lane.values())


def _facts(site: Site) -> set[str]:
    pins = {name: name for name, pin in site.described["site_pins"].items() if pin and "cap" in pin}
    if site.type == "PS7":
        inputs = (pin for pin in processor.pins("input") if _is_not_our_data(pin))
        return {fact for fact in _ties(site, {pin: pin for pin in inputs}) if fact[-2:] != "=0"}
    if site.type == "DSP48E1":
        settings, roles = dsp.settings(site), {p: p for p in pins if not _DSP_DATA.fullmatch(p)}
    elif site.type in ram.SITES:
        half = ram.Ram(site)
        if "IN_USE" not in half.settings:
            return set()
        settings = {name for name in half.settings if not name.startswith("INIT")}
        settings |= set(filter(_RAM_TILE[half.half].fullmatch, site.tile_features))
        roles = {r: pin for r, pin in half.pins.items() if pin in pins and not _is_data(half, r)}
    else:
        settings, roles = site.settings(f"{site.type}.{site.type}_{site.described['name']}."), pins
    return settings and settings | _ties(site, roles)


def _is_not_our_data(pin: str) -> bool:
    return pin.endswith("ACLK") or not pin.startswith(processor.OUR_INPUTS)


def _is_data(half: ram.Ram, role: str) -> bool:
    address = _RAM_ADDRESS.fullmatch(role)
    return int(address[1]) >= half.lowest_address_bit if address else bool(_RAM_DATA.match(role))


def _ties(site: Site, pins: dict[str, str]) -> set[str]:
    def level(pin: str) -> str:
        if site.trace(pin).driver is None:
            return "floating"
        return _LEVELS.get(site.signal(pin).net, "signal")

    return {f"{role}={level(pin)}" for role, pin in pins.items()}


def _runs(facts: Iterable[str]) -> frozenset[str]:
    """Writes MASK[0] to MASK[45] as MASK[0:45], and D0=1 to D24=1 as D[0:24]=1."""
    indices, short = defaultdict(list), set()
    for fact in facts:
        if found := _INDEX.fullmatch(fact):
            indices[found["name"], found["rest"]].append((int(found["index"]), fact))
        else:
            short.add(fact)
    for (name, rest), each in indices.items():
        first, last = min(each)[0], max(each)[0]
        is_run = last - first + 1 == len(each) > 1
        short |= {f"{name}[{first}:{last}]{rest}"} if is_run else {fact for _, fact in each}
    return frozenset(short)
