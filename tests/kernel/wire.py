"""Requests and replies, with every constant read from hls/frodo_protocol.h."""

import re
from dataclasses import dataclass

import numpy as np

from frodo_zynq.paths import HLS

_HEADER = re.sub(r"/\*.*?\*/", "", (HLS / "frodo_protocol.h").read_text(), flags=re.DOTALL)


def _constants():
    for body in re.findall(r"enum \w* ?\{(.*?)\};", _HEADER, re.DOTALL):
        value = -1
        for name, number in re.findall(r"FZ_(\w+)(?: = (\w+))?\s*(?:,|$)", body.strip()):
            value = int(number, 0) if number else value + 1
            yield name, value


FZ = dict(_constants())
FIELDS = {
    name: (int(shift), int(width))
    for name, shift, width in re.findall(r"FZ_(\w+) = FZ_FIELD\((\d+), (\d+)\)", _HEADER)
}
SETS = (640, 976, 1344)
ACTIVITIES = [name[9:].lower() for name in FZ if name.startswith("ACTIVITY_")]
STATUSES = {
    value: name[5:]
    for name, value in FZ.items()
    if name.startswith("WIRE_") and name not in ("WIRE_MAGIC", "WIRE_VERSION")
}
MAX_OUTPUT_WORDS = FZ["MAX_REPLY_WORDS"] - FZ["TRAILER_WORDS"]


def put(group, **values):
    word = 0
    for name, value in values.items():
        shift, width = FIELDS[f"{group}_{name.upper()}"]
        assert 0 <= value < 1 << width
        word |= int(value) << shift
    return word.to_bytes(8, "little")


def get(group, word):
    value = int.from_bytes(word, "little")
    return {
        name[len(group) + 1 :].lower(): value >> shift & (1 << width) - 1
        for name, (shift, width) in FIELDS.items()
        if name.startswith(f"{group}_")
    }


def header(tag=0x7A61, **changes):
    fields = {"magic": FZ["WIRE_MAGIC"], "version": FZ["WIRE_VERSION"], "tag": tag}
    return put("HEADER", **fields | changes)


def command(op, payload=b"", **fields):
    return put("COMMAND", op=FZ[f"OP_{op}"], **fields) + payload


END = command("END")
CHECKED_END = command("CHECKED_END")
IDENTIFY = command("IDENTIFY")


def job(*commands, end=END):
    return header() + b"".join(commands) + end


def entries(matrix):
    return np.asarray(matrix).astype("<u2").tobytes()


def shake(data, count, bits=128, domain=None, padding=0xEE, **fields):
    """The bytes that pad the payload are not zero, since the kernel must ignore them."""
    if domain is not None:
        fields |= {"has_domain": 1, "domain": domain}
    payload = data + bytes([padding]) * (-len(data) % 8)
    return command("SHAKE", payload, size=len(data), count=count, shake256=bits == 256, **fields)


def noise(n, seed, count, **fields):
    return shake(seed, count, 128 if n == 640 else 256, set=SETS.index(n), sampled=1, **fields)


def sample(n, data):
    return command("SAMPLE", data, set=SETS.index(n), count=len(data) // 8)


def secret(matrix):
    return command("SECRET", entries(matrix), size=matrix.shape[1])


def packed_secret(matrix):
    pairs = np.asarray(matrix).astype(np.int8).reshape(-1, 2, matrix.shape[1]).transpose(0, 2, 1)
    return command("SECRET", pairs.tobytes(), size=matrix.shape[1], packed=1)


def product(op, n, rows, source, payload=b"", **fields):
    fields |= {"set": SETS.index(n), "source": FZ[f"SOURCE_{source.upper()}"], "count": rows}
    return command(op, payload, **fields)


def operation(op, algorithm, payload, **fields):
    """A command of the whole KEM, for an algorithm of tests.model."""
    source = FZ[f"SOURCE_{algorithm.generator.upper()}"]
    fields |= {"set": SETS.index(algorithm.n), "ephemeral": not algorithm.salt_bytes}
    return command(op, payload, source=source, **fields)


def key_parts(algorithm, sk):
    """s, pk, S^T and pkh."""
    sec = algorithm.sec
    pk_end = len(sk) - 16 * algorithm.n - sec
    return sk[:sec], sk[sec:pk_end], sk[pk_end:-sec], sk[-sec:]


def decaps(algorithm, sk, ct):
    s, pk, secret, pkh = key_parts(algorithm, sk)
    loading = command("SECRET", secret, size=algorithm.n)
    return loading + operation("DECAPS", algorithm, ct + pkh + pk + s)


def quick_decaps(algorithm, sk, ct):
    """As the library sends it."""
    s, pk, secret, pkh = key_parts(algorithm, sk)
    loading = packed_secret(np.frombuffer(secret, "<i2").reshape(-1, algorithm.n))
    return loading + operation("DECAPS", algorithm, pk[:16] + ct + pkh + pk[16:] + s, seed_first=1)


@dataclass(frozen=True)
class Reply:
    status: str
    tag: int
    output: bytes
    cycles: int
    activities: dict

    @property
    def answer(self):
        """All but the counters."""
        return self.status, self.tag, self.output


def parse_reply(data):
    """Also checks what holds for every reply, whatever the request was."""
    assert len(data) % 8 == 0
    assert FZ["TRAILER_WORDS"] <= len(data) // 8 <= FZ["MAX_REPLY_WORDS"]
    output, trailer = data[: -8 * FZ["TRAILER_WORDS"]], data[-8 * FZ["TRAILER_WORDS"] :]
    first, last = get("TRAILER", trailer[:8]), get("TRAILER", trailer[-8:])
    assert (first["version"], last["magic"]) == (FZ["WIRE_VERSION"], FZ["WIRE_MAGIC"])
    assert last["length"] == len(data) // 8
    counts = np.frombuffer(trailer, "<u4")[1:].tolist()
    activities = dict(zip(ACTIVITIES, counts, strict=False))
    return Reply(STATUSES[first["status"]], first["tag"], output, last["cycles"], activities)
