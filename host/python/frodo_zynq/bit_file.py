"""A .bit file: a header of text fields, and then what the chip is sent."""

import array
from pathlib import Path

from frodo_zynq.errors import InputError

MAX_BYTES = 64 << 20

_PREAMBLE = bytes.fromhex("00090ff00ff00ff00ff0000001")


def read_bounded(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(min(path.stat().st_size, MAX_BYTES) + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} has more than {MAX_BYTES >> 20} MiB")
    return data


def payload(path: Path) -> bytes:
    return _fields(path)[b"e"]


def part(path: Path) -> str:
    """As Vivado writes it, such as 7z020clg400."""
    return _fields(path).get(b"b", b"").rstrip(b"\0").decode(errors="replace")


def _fields(path: Path) -> dict[bytes, bytes]:
    """The header's text fields, a to d, and what follows the length in field e."""
    data, fields = read_bounded(path), {}
    at = len(_PREAMBLE)
    while (key := data[at : at + 1]) in (b"a", b"b", b"c", b"d"):
        end = at + 3 + int.from_bytes(data[at + 1 : at + 3], "big")
        fields[key], at = data[at + 3 : end], end
    body = data[at + 5 :]
    if not (
        data.startswith(_PREAMBLE) and data[at : at + 5] == b"e" + len(body).to_bytes(4, "big")
    ):
        raise InputError(f"{path} is not a complete .bit file")
    return fields | {b"e": body}


def for_linux(path: Path) -> bytes:
    """The .bin that Linux's FPGA manager loads: the payload, with each word's bytes swapped."""
    words = array.array("I", payload(path))
    words.byteswap()
    return words.tobytes()
