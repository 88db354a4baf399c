"""What the protocol promises for any request, computed with the independent model."""

import numpy as np

from tests import model
from tests.kernel import trivium
from tests.kernel.wire import FZ, MAX_OUTPUT_WORDS, SETS, entries, get, key_parts, put

OPS = {value: name[3:].lower() for name, value in FZ.items() if name.startswith("OP_")}
SOURCES = {value: name[7:].lower() for name, value in FZ.items() if name.startswith("SOURCE_")}
ENDS = FZ["OP_END"], FZ["OP_CHECKED_END"]
ROWS = FZ["SECRET_ROWS"]


class RefusedError(Exception):
    pass


def expected_output(fabric, request):
    """The reply without its trailer, or None if the kernel must refuse the request."""
    try:
        return _Job(fabric, request).run()
    except RefusedError:
        return None


def sources(fabric):
    """Trivium takes the place of every Keccak core but the SHAKE unit's."""
    keccak = [] if fabric.generator == "trivium" and fabric.lanes > 1 else ["shake"]
    return list(dict.fromkeys(["host", *keccak, fabric.generator]))


def generated(n, seed, source, rows):
    if source == "trivium":
        return trivium.matrix_a(n, seed, rows)
    return model.matrix_a(n, seed, source, rows)


def checksum(data, before=0):
    """The CRC as the protocol defines it, a bit at a time."""
    last_64 = before
    for bit in np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little").tolist():
        fed_back = last_64 ^ last_64 >> 64 - FZ["CHECK_NEAR"] ^ last_64 >> 64 - FZ["CHECK_FAR"]
        last_64 = last_64 >> 1 | (bit ^ fed_back & 1) << 63
    return last_64


def check_word(request, output):
    return checksum(checksum(request).to_bytes(8, "little"), checksum(output)).to_bytes(8, "little")


def _require(condition):
    if not condition:
        raise RefusedError


class _Job:
    def __init__(self, fabric, request):
        self.fabric = fabric
        self.request = self.rest = request
        self.chain = b""
        self.held = None

    def run(self):
        header = get("HEADER", self.take(1))
        _require((header["magic"], header["version"]) == (FZ["WIRE_MAGIC"], FZ["WIRE_VERSION"]))
        output = b""
        while (fields := get("COMMAND", self.take(1)))["op"] not in ENDS:
            _require(hasattr(self, action := f"do_{OPS.get(fields['op'])}"))
            output += getattr(self, action)(fields)
            _require(len(output) <= 8 * MAX_OUTPUT_WORDS)
        _require(not self.rest)
        if fields["op"] == FZ["OP_CHECKED_END"] and len(output) < 8 * MAX_OUTPUT_WORDS:
            output += check_word(self.request, output)
        return output

    def take(self, words):
        _require(len(self.rest) >= 8 * words)
        taken, self.rest = self.rest[: 8 * words], self.rest[8 * words :]
        return taken

    def chained(self, words):
        _require(8 * words <= len(self.chain))
        return self.chain[: 8 * words]

    def hold(self, matrix):
        _require(self.held is None)
        self.held = matrix.reshape(ROWS, -1)

    def dimension(self, fields):
        _require(fields["set"] < len(SETS))
        return SETS[fields["set"]]

    def noise(self, fields, random):
        n = self.dimension(fields)
        noise = model.sample(n, model.words(random))
        if fields["keep"]:
            _require(noise.size >= ROWS * n)
            self.hold(noise[: ROWS * n])
        return entries(noise)

    def do_identify(self, fields):
        fabric = self.fabric
        abilities = put(
            "IDENTITY",
            lanes=fabric.lanes,
            multipliers=fabric.multipliers,
            sources=sum(1 << FZ[f"SOURCE_{name.upper()}"] for name in sources(fabric)),
            uses_dsp=fabric.dsp,
            checks=1,
            contains=1,
            kem=fabric.kem,
        )
        return (abilities + fabric.name.encode()).ljust(8 * FZ["IDENTITY_WORDS"], b"\0")

    def do_shake(self, fields):
        _require(fields["count"])
        domain = bytes([fields["domain"]] * fields["has_domain"])
        payload = self.take(-(-fields["size"] // 8))[: fields["size"]]
        data = domain + self.chained(fields["chained"]) + payload
        digest = model.shake(256 if fields["shake256"] else 128, data, 8 * fields["count"])
        if fields["sampled"]:
            return self.noise(fields, digest)
        self.chain = digest[: 8 * FZ["CHAIN_WORDS"]]
        return digest

    def do_sample(self, fields):
        _require(fields["count"])
        return self.noise(fields, self.take(fields["count"]))

    def do_secret(self, fields):
        columns = fields["size"]
        _require(0 < columns <= max(SETS) and columns % 4 == 0)
        if fields["packed"]:
            pairs = np.frombuffer(self.take(ROWS * columns // 8), np.int8).reshape(-1, columns, 2)
            matrix = pairs.transpose(0, 2, 1).astype("<i2").reshape(-1).view("<u2")
        else:
            matrix = model.words(self.take(ROWS * columns // 4))
        _require(np.abs(matrix.view("<i2").astype(int)).max() <= FZ["SECRET_LIMIT"])
        self.hold(matrix)
        return b""

    def operands(self, fields):
        n, rows, source = self.dimension(fields), fields["count"], SOURCES[fields["source"]]
        _require(1 <= rows <= n and source in sources(self.fabric) and self.held is not None)
        if source == "host":
            a = model.words(self.take(rows * n // 4)).reshape(rows, n)
        else:
            _require(fields["chained"] in (0, FZ["SEED_WORDS"]))
            seed = self.chained(fields["chained"]) or self.take(FZ["SEED_WORDS"])
            a = generated(n, seed, source, rows)
        secret, self.held = self.held, None
        return a, secret

    def do_as(self, fields):
        a, secret = self.operands(fields)
        _require(secret.shape[1] == a.shape[1])
        return entries(model.a_times_s(a, secret))

    def do_sa(self, fields):
        a, secret = self.operands(fields)
        _require(a.shape[0] <= secret.shape[1] <= a.shape[1])
        result = model.s_times_a(secret[:, : a.shape[0]], a)
        return entries(result.reshape(ROWS, -1, 4).transpose(1, 0, 2))

    def algorithm(self, fields, uses_secret):
        n, source = self.dimension(fields), SOURCES[fields["source"]]
        _require(self.fabric.kem and source in {"shake", "aes"} & set(sources(self.fabric)))
        _require((0 if self.held is None else self.held.shape[1]) == (n if uses_secret else 0))
        return model.Model(f"{'e' * fields['ephemeral']}FrodoKEM-{n}-{source.upper()}")

    def take_bytes(self, *sizes):
        return [self.take(size // 8) for size in sizes]

    def do_keygen(self, fields):
        kem = self.algorithm(fields, uses_secret=False)
        (coins,) = self.take_bytes(kem.keygen_coin_bytes - kem.sec)
        _, pk, secret, pkh = key_parts(kem, kem.keygen(bytes(kem.sec) + coins)[1])
        return pk[:16] + secret + pk[16:] + pkh

    def do_encaps(self, fields):
        kem = self.algorithm(fields, uses_secret=False)
        pk, coins = self.take_bytes(16 + kem.n * kem.log_q, kem.encaps_coin_bytes)
        return b"".join(kem.encaps(pk, coins))

    def do_decaps(self, fields):
        kem = self.algorithm(fields, uses_secret=True)
        ct_bytes = (kem.n + ROWS) * kem.log_q + kem.salt_bytes
        seed = self.take(FZ["SEED_WORDS"] * fields["seed_first"])
        pk_bytes = 16 + kem.n * kem.log_q - len(seed)
        ct, pkh, pk, s = self.take_bytes(ct_bytes, kem.sec, pk_bytes, kem.sec)
        secret, self.held = entries(self.held), None
        return kem.decaps(s + seed + pk + secret + pkh, ct)
