"""Holds the shipped bits to Project Combine's database, which comes from ISE, not from Vivado."""

import hashlib
import json
from collections import Counter, defaultdict

import numpy as np
import pytest

from frodo_zynq import bit_file, shipped
from frodo_zynq_flow import database, packets

FRAME = 32 * database.WORDS_PER_FRAME
# By the start of X-Ray's name for a type of tile. Combine joins a left HCLK tile to its right one.
KINDS = {"INT_L": "INT", "INT_R": "INT", "DSP_": "DSP", "BRAM_": "BRAM", "HCLK_R": "HCLK"}
KINDS |= {name: name for name in ("CLBLL", "CLBLM", "CLK_HROW", "CLK_BUFG_REBUF", "CLK_BUFG")}
DSP_IN_USE = 27 * FRAME + 77
S_BOX_SHA256 = "c2d8e5eed6cbebd8625fc18f81486a7733c04f9b0129ffbe974c68b90308b4f2"  # FIPS 197's


@pytest.fixture(scope="module")
def combine(vectors):
    return json.loads((vectors / "prjcombine-xc7v-tiledb.json").read_text())["tiles"]


def logic_bits(bitfile):
    commands = packets.parse(bit_file.payload(bitfile))
    (words,) = (p.words for p in commands if p.register == packets.Register.FDRI)
    frames = words.reshape(-1, database.WORDS_PER_FRAME).astype("<u4")
    frames[:, packets.ECC_WORD] &= ~np.uint32(packets.ECC_MASK)
    return np.unpackbits(frames.view(np.uint8), bitorder="little")


def origins(part):
    """Of the tiles of each kind."""
    rows, found = database.frame_rows(part), defaultdict(list)
    for name, tile in database.tiles(part).items():
        kind = next((k for start, k in KINDS.items() if tile["type"].startswith(start)), None)
        if kind and "CLB_IO_CLK" in tile["bits"] and "INTERFACE" not in name:
            address, offset = database.origin(tile, "CLB_IO_CLK")
            columns = (address - 128, address) if kind == "HCLK" else (address,)
            found[kind].append([rows[column] * FRAME + offset for column in columns])
    return {kind: np.array(starts).T for kind, starts in found.items()}


def place(kind, starts, piece, frame, bit):
    """Combine cuts a tile into pieces. Those of a row's middle lie around the ECC's word."""
    if kind == "HCLK":
        return starts[piece] + frame * FRAME + bit
    above = 32 * (piece > 3) if kind == "CLK_HROW" else 0
    offset = 256 if (kind, piece) == ("CLK_HROW", 8) else 64 * piece + above
    return starts[0] + frame * FRAME + offset + bit


def contents_places(part, combine):
    """A row for each half of a block RAM, with its bits in order. The ninth bits are left out."""
    rows = database.frame_rows(part)
    tiles = (tile for tile in database.tiles(part).values() if "BLOCK_RAM" in tile["bits"])
    starts = [
        rows[at] * FRAME + bit for at, bit in (database.origin(t, "BLOCK_RAM") for t in tiles)
    ]
    halves = (combine["BRAM"][f"BRAM:DATA_{half}"]["bits"] for half in "LU")
    within = [[frame * FRAME + bit for _, frame, bit in half] for half in halves]
    return np.add.outer(starts, within).reshape(2 * len(starts), -1)


def judge(bits, part, combine):
    """The fields with a code that is not listed, how many were judged, and the bits in no field."""
    illegal, judged, left = Counter(), 0, bits.copy()
    left[contents_places(part, combine)] = 0
    for kind, starts in origins(part).items():
        for name, field in combine[kind].items():
            if kind == "BRAM" and any(piece > 4 for piece, _, _ in field["bits"]):
                continue  # A RAM's contents lie in other frames.
            places = np.array([place(kind, starts, *bit) for bit in field["bits"]])
            left[places] = 0
            if "values" in field:
                codes = (1 << np.arange(len(places))) @ bits[places]
                legal = [sum(b << at for at, b in enumerate(v)) for v in field["values"].values()]
                # Zeros mean an unused field, except in a DSP that is in use.
                dsp = starts[0] + DSP_IN_USE + 160 * name.startswith("DSP1")
                used = bits[dsp] != 0 if "CASCREG" in name else codes != 0
                judged += used.sum()
                illegal[name] += np.count_nonzero(~np.isin(codes[used], legal))
    return +illegal, judged, left.sum()


@pytest.mark.parametrize(
    ("part", "fabric"), [("xc7z010", "z7010"), ("xc7z010", "z7010-kem"), ("xc7z020", "z7020")]
)
def test_every_field_has_a_legal_code(combine, part, fabric):
    illegal, judged, left = judge(logic_bits(shipped.for_part(part, fabric)), part, combine)
    assert not illegal
    assert judged > 200_000
    assert left < 10  # In tiles of other kinds: the part's required features, and each row's ends.


def test_the_only_contents_of_any_ram_are_the_aes_s_box(combine):
    bits = logic_bits(shipped.for_part("xc7z020"))[contents_places("xc7z020", combine)]
    tables = {bytes(row).rstrip(b"\0") for row in np.packbits(bits, axis=1, bitorder="little")}
    (table,) = tables - {b""}
    assert len(table) <= 2 * 256
    # Above each byte lie three bits of its double.
    assert hashlib.sha256(table[::2]).hexdigest() == S_BOX_SHA256


def test_a_dsp_without_its_register_code_is_caught(combine):
    bits = logic_bits(shipped.for_part("xc7z010"))
    for frame, bit in ((26, 139), (27, 111)):
        bits[origins("xc7z010")["DSP"][0] + frame * FRAME + bit] = 0
    illegal, _, _ = judge(bits, "xc7z010", combine)
    assert [name for name in illegal if "ACASCREG" in name] == list(illegal) != []
