"""Between a .bit file and the features that it sets, by way of the configuration frames.

X-Ray's program writes a file, and packets.py reads it, so that neither judges its own work.
"""

import re
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from frodo_zynq import bit_file
from frodo_zynq.errors import InputError, ToolError
from frodo_zynq_flow import database, packets, unstable
from frodo_zynq_setup import tools

Features = dict[str, set[str]]  # by tile

_FRAME_BITS = 32 * database.WORDS_PER_FRAME
_VECTOR = re.compile(r"(.*)\[\d+:0\] = \d+'b([01]+)")


class Contents(NamedTuple):
    part: str
    features: Features
    doubts: list[str]  # what a file of our own must not have
    unexplained: list[tuple[int, int]]  # each bit's frame and offset


def parse(fasm: str) -> Features:
    features: Features = defaultdict(set)
    for line in fasm.splitlines():
        tile, _, name = line.partition(".")
        if vector := _VECTOR.fullmatch(name):
            ones = (at for at, bit in enumerate(reversed(vector[2])) if bit == "1")
            features[tile].update(f"{vector[1]}[{at}]" for at in ones)
        elif name and not line.startswith("#"):
            features[tile].add(name)
    return dict(features)


def write(features: Features, part: str, path: Path) -> None:
    frames: dict[int, NDArray[np.uint8]] = defaultdict(lambda: np.zeros(_FRAME_BITS, np.uint8))
    for name, wanted in features.items():
        tile = database.tiles(part)[name]
        known = database.features(tile["type"])
        if unknown := wanted - known.keys() - database.pseudo_pips(tile["type"]).keys():
            raise ToolError(f"the device's database has no {name}.{min(unknown)}")
        origins = {bus: database.origin(tile, bus) for bus in tile["bits"]}
        for bit in (bit for feature in wanted for bit in known.get(feature, ()) if bit.value):
            frame, offset = origins[bit.bus]
            frames[frame + bit.frame][offset + bit.offset] = 1
    path.write_bytes(_assemble(frames, part))


def read(path: Path) -> Contents:
    """Of any whole bitstream for our two parts that is neither compressed nor encrypted."""
    payload = bit_file.payload(path)
    try:
        commands = packets.parse(payload)
        packets.demand_crcs(commands)
        part = _part(commands)
        frames = _frames(commands, part)
    except InputError as error:
        raise InputError(f"cannot read {path}: {error}") from None

    doubts = []
    try:
        packets.demand_vivados_commands(commands)
    except InputError as error:
        doubts.append(f"{path} differs from what Vivado writes: {error}")
    codes = frames[:, packets.ECC_WORD] & np.uint32(packets.ECC_MASK)
    frames[:, packets.ECC_WORD] ^= codes
    if wrong := np.count_nonzero(packets.ecc(frames) != codes):
        doubts.append(f"{path} has {wrong} frames whose ECC is wrong")

    bits = np.unpackbits(frames.astype("<u4").view(np.uint8), bitorder="little").view(bool)
    unexplained = bits.copy()
    by_type = defaultdict(list)
    for name, tile in database.tiles(part).items():
        if tile["bits"] and not any("alias" in bus for bus in tile["bits"].values()):
            by_type[tile["type"]].append(name)
    features: Features = {}
    for kind in filter(database.features, by_type):
        features |= _match(kind, by_type[kind], part, bits, unexplained)
    addresses = database.frame_addresses(part)
    places = (divmod(int(at), _FRAME_BITS) for at in np.flatnonzero(unexplained))
    left = [(addresses[row], offset) for row, offset in places]
    if left:
        first = f"bit {left[0][1]} of frame 0x{left[0][0]:08X}"
        doubts.append(f"{path} has {len(left)} unexplained bits; the first is {first}")
    return Contents(part, features, doubts, left)


def _part(commands: list[packets.Packet]) -> str:
    """By the IDCODE that the bitstream itself demands."""
    demanded = [p.words[0] for p in commands if p.register == packets.Register.IDCODE]
    for part in database.PARTS:
        if demanded == [database.load(f"{part}/part.json")["idcode"]]:
            return part
    raise InputError("it is not a bitstream for an XC7Z010 or an XC7Z020")


def _frames(commands: list[packets.Packet], part: str) -> packets.Words:
    written = [p.words for p in commands if p.register == packets.Register.FDRI]
    count = len(database.frame_addresses(part))
    if [len(words) for words in written] != [count * database.WORDS_PER_FRAME]:
        raise InputError("it is compressed, encrypted or partial")
    return written[0].reshape(count, -1).copy()


class _Table(NamedTuple):
    """A type of tile's features. One with few bits repeats its last, so that all have as many."""

    names: NDArray[np.object_]
    spots: list[tuple[str, int]]  # each bit's bus, and its distance from the tile's first there
    wanted: NDArray[np.intp]  # the spots of each feature
    cleared: NDArray[np.bool_]  # those of them that must be 0


@cache
def _table(kind: str) -> _Table:
    features = database.features(kind)
    most = max(map(len, features.values()))
    padded = [bit for bits in features.values() for bit in (*bits, *bits[-1:] * most)[:most]]
    spots: dict[tuple[str, int], int] = {}
    wanted = [
        spots.setdefault((b.bus, b.frame * _FRAME_BITS + b.offset), len(spots)) for b in padded
    ]
    return _Table(
        np.array([*features], object),
        [*spots],
        np.reshape(wanted, (-1, most)),
        np.reshape([not bit.value for bit in padded], (-1, most)),
    )


def _match(
    kind: str, names: list[str], part: str, bits: NDArray[np.bool_], unexplained: NDArray[np.bool_]
) -> Features:
    """Tries all the features on all the tiles of a type at once."""
    table, rows = _table(kind), database.frame_rows(part)
    tiles = [database.tiles(part)[name] for name in names]
    firsts = {}
    for bus in tiles[0]["bits"]:
        origins = (database.origin(tile, bus) for tile in tiles)
        firsts[bus] = np.array([rows[at] * _FRAME_BITS + bit for at, bit in origins], np.int32)
    places = np.array([firsts[bus] + distance for bus, distance in table.spots])
    values = bits[places]
    present = np.ones((len(table.names), len(tiles)), bool)
    for spots, cleared in zip(table.wanted.T, table.cleared.T, strict=True):
        present &= values[spots] ^ cleared[:, None]
    tile, feature = np.nonzero(present.T)
    unexplained[places[table.wanted[feature], tile[:, None]]] = False
    by_tile = np.split(table.names[feature], np.searchsorted(tile, range(1, len(tiles))))
    return {name: set(found) for name, found in zip(names, by_tile, strict=True) if len(found)}


def _assemble(frames: dict[int, NDArray[np.uint8]], part: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        with open(f"{folder}/frodo", "w", encoding="ascii") as file:
            for address, bits in sorted(frames.items()):
                words = np.packbits(bits, bitorder="little").view("<u4")
                print(f"0x{address:08X}", ",".join(map("0x{:08X}".format, words)), file=file)
        described = database.part_folder(part)
        about: tools.Command = [
            "--part_file",
            described / "part.yaml",
            "--part_name",
            described.name,
        ]
        files = ["--frm_file", "frodo", "--output_file", "frodo.bit"]
        tools.run([*unstable.command("xc7frames2bit"), *about, *files], cwd=Path(folder))
        written = Path(folder, "frodo.bit")
        payload = bit_file.payload(written)
        return written.read_bytes().removesuffix(payload) + packets.with_crcs(payload)
