"""Between a .bit file and the features that it sets, by way of the configuration frames."""

import re
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from frodo_zynq import bit_file
from frodo_zynq.errors import InputError, ToolError
from frodo_zynq_flow import database, tools, unstable

Features = dict[str, set[str]]  # by tile

_FRAME_BITS = 32 * database.WORDS_PER_FRAME
_VECTOR = re.compile(r"(.*)\[\d+:0\] = \d+'b([01]+)")
_WRITE_IDCODE = bytes.fromhex("30018001")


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


def part_of(path: Path) -> str:
    """By the IDCODE that the bitstream itself demands."""
    idcode = int.from_bytes(bit_file.payload(path).partition(_WRITE_IDCODE)[2][:4], "big")
    for part in database.PARTS:
        if database.load(f"{part}/part.json")["idcode"] == idcode:
            return part
    raise InputError(f"{path} is not a bitstream for an XC7Z010 or an XC7Z020")


def read(path: Path) -> Features:
    """Refuses a file with any bit that the features do not account for."""
    part = part_of(path)
    frames = _disassemble(path, part)
    with tempfile.TemporaryDirectory() as folder:
        again = Path(folder, "again.bit")
        again.write_bytes(_assemble(frames, part))
        if bit_file.payload(again) != bit_file.payload(path):
            raise InputError(
                f"{path} has commands or checksums that its frames do not explain: it is "
                "damaged, or it was not made by `frodo-zynq bitstream`"
            )

    rows = {address: row for row, address in enumerate(frames, 1)}  # Row 0 is any empty frame.
    bits = np.array([np.zeros(_FRAME_BITS), *frames.values()], bool)
    unexplained = bits.copy()
    by_type = defaultdict(list)
    for name, tile in database.tiles(part).items():
        if tile["bits"] and not any("alias" in bus for bus in tile["bits"].values()):
            by_type[tile["type"]].append(name)
    features: Features = defaultdict(set)
    for kind, names in by_type.items():
        _match(kind, names, part, rows, bits, unexplained, features)
    if len(left := np.argwhere(unexplained)):
        row, offset = left[0]
        raise InputError(
            f"{path} has {len(left)} unexplained bits; the first is bit {offset} of frame "
            f"0x{list(frames)[row - 1]:08X}"
        )
    return dict(features)


def _match(
    kind: str,
    names: list[str],
    part: str,
    rows: dict[int, int],
    bits: NDArray[np.bool_],
    unexplained: NDArray[np.bool_],
    found: Features,
) -> None:
    """Tries each feature on all the tiles of a type at once."""
    tiles = [database.tiles(part)[name] for name in names]
    places = {}
    for bus, shape in tiles[0]["bits"].items():
        origins = [database.origin(tile, bus) for tile in tiles]
        in_rows = [[rows.get(at + k, 0) for at, _ in origins] for k in range(shape["frames"])]
        places[bus] = np.array(in_rows), np.array([offset for _, offset in origins])
    for feature, wanted in database.features(kind).items():
        spots = [(places[b.bus][0][b.frame], places[b.bus][1] + b.offset) for b in wanted]
        present = np.all([bits[at] == b.value for at, b in zip(spots, wanted, strict=True)], axis=0)
        for index in np.flatnonzero(present):
            found[names[index]].add(feature)
        for row, offset in spots:
            unexplained[row[present], offset[present]] = False


def _run(program: str, part: str, arguments: tools.Command, folder: str) -> None:
    description = database.part_folder(part) / "part.yaml"
    command = [*unstable.command(program), "--part_file", description, *arguments]
    tools.run(command, cwd=Path(folder))


def _assemble(frames: dict[int, NDArray[np.uint8]], part: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        with open(f"{folder}/frodo", "w", encoding="ascii") as file:
            for address, bits in sorted(frames.items()):
                words = np.packbits(bits, bitorder="little").view("<u4")
                print(f"0x{address:08X}", ",".join(map("0x{:08X}".format, words)), file=file)
        files = ["--frm_file", "frodo", "--output_file", "frodo.bit"]
        _run(
            "xc7frames2bit", part, ["--part_name", database.part_folder(part).name, *files], folder
        )
        return Path(folder, "frodo.bit").read_bytes()


def _disassemble(path: Path, part: str) -> dict[int, NDArray[np.uint8]]:
    """The frames that are not empty, without their checksums."""
    with tempfile.TemporaryDirectory() as folder:
        _run("bitread", part, ["-z", "-o", "frames", path.absolute()], folder)
        text = Path(folder, "frames").read_text()
    frames = {}
    for address, *words in map(str.split, text.split(".frame")[1:]):
        values = np.array([int(word, 16) for word in words], "<u4")
        frames[int(address, 16)] = np.unpackbits(values.view(np.uint8), bitorder="little")
    return frames
