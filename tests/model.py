"""FrodoKEM in numpy and pycryptodome, straight from the specification: the tests' oracle.

It shares no code or table with the product, and it is not constant-time. Matrices are uint16
arrays, so arithmetic is mod 2^16 and only `pack` and `decode` reduce mod q.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from Crypto.Cipher import AES
from Crypto.Hash import SHAKE128, SHAKE256

NBAR = 8
SEED_A_BYTES = 16
NOISE = {
    640: (4643, 13363, 20579, 25843, 29227, 31145, 32103, 32525, 32689, 32745, 32762, 32766, 32767),
    976: (5638, 15915, 23689, 28571, 31116, 32217, 32613, 32731, 32760, 32766, 32767),
    1344: (9142, 23462, 30338, 32361, 32725, 32765, 32767),
}
ALGORITHMS = [
    f"{variant}FrodoKEM-{n}-{generator}"
    for variant in ("", "e")
    for n in NOISE
    for generator in ("SHAKE", "AES")
]


def shake(bits, data, length):
    return {128: SHAKE128, 256: SHAKE256}[bits].new(data).read(length)


def words(data):
    return np.frombuffer(data, "<u2")


def sample(n, random_words):
    """Noise for the set `n`, as 16-bit two's complement."""
    magnitude = ((random_words[..., None] >> 1) > np.array(NOISE[n])).sum(axis=-1)
    return np.where(random_words & 1, -magnitude, magnitude).astype(np.uint16)


@lru_cache(maxsize=4)
def matrix_a(n, seed, generator="shake", rows=None):
    """The first `rows` rows of A, or all of them."""
    rows = n if rows is None else rows
    if generator == "shake":
        data = b"".join(shake(128, i.to_bytes(2, "little") + seed, 2 * n) for i in range(rows))
    else:
        blocks = np.zeros((rows, n // 8, 8), "<u2")
        blocks[:, :, 0] = np.arange(rows)[:, None]
        blocks[:, :, 1] = np.arange(0, n, 8)
        data = AES.new(seed, AES.MODE_ECB).encrypt(blocks.tobytes())
    return words(data).reshape(rows, n)


def multiply(left, right):
    return np.einsum("ij,jk->ik", left.astype(np.uint16), right.astype(np.uint16))


def a_times_s(a, s_transposed):
    return multiply(a, s_transposed.T)


def s_times_a(s, a):
    return multiply(s, a)


def pack(matrix, bits):
    every_bit = np.unpackbits(matrix.astype(">u2").ravel().view(np.uint8)).reshape(-1, 16)
    return np.packbits(every_bit[:, 16 - bits :]).tobytes()


def unpack(data, bits):
    entries = np.unpackbits(np.frombuffer(data, np.uint8)).reshape(-1, bits)
    return (entries @ (1 << np.arange(bits)[::-1])).astype(np.uint16)


@dataclass(frozen=True)
class Model:
    name: str

    @property
    def n(self):
        return int(self.name.split("-")[1])

    @property
    def generator(self):
        return self.name.split("-")[2].lower()

    @property
    def log_q(self):
        return 15 if self.n == 640 else 16

    @property
    def message_bits(self):
        return {640: 2, 976: 3, 1344: 4}[self.n]

    @property
    def sec(self):
        return 8 * self.message_bits

    @property
    def salt_bytes(self):
        return 0 if self.name.startswith("e") else 2 * self.sec

    @property
    def seed_se_bytes(self):
        return self.salt_bytes or self.sec

    @property
    def keygen_coin_bytes(self):
        return self.sec + self.seed_se_bytes + SEED_A_BYTES

    @property
    def encaps_coin_bytes(self):
        return self.sec + self.salt_bytes

    def hash(self, data, length):
        return shake(128 if self.n == 640 else 256, data, length)

    def noise(self, domain, seed, count):
        return sample(self.n, words(self.hash(bytes([domain]) + seed, 2 * count)))

    def encode(self, mu):
        bits = np.unpackbits(np.frombuffer(mu, np.uint8), bitorder="little")
        values = bits.reshape(NBAR, NBAR, -1) @ (1 << np.arange(self.message_bits))
        return (values << self.log_q - self.message_bits).astype(np.uint16)

    def decode(self, matrix):
        shift = self.log_q - self.message_bits
        values = (matrix.astype(int) + (1 << shift - 1)) >> shift
        bits = values[..., None] >> np.arange(self.message_bits) & 1
        return np.packbits(bits.ravel(), bitorder="little").tobytes()

    def keygen(self, coins):
        assert len(coins) == self.keygen_coin_bytes
        n = self.n
        s, seed_se, z = coins[: self.sec], coins[self.sec : -SEED_A_BYTES], coins[-SEED_A_BYTES:]
        seed_a = self.hash(z, SEED_A_BYTES)
        s_transposed, e = np.split(self.noise(0x5F, seed_se, 2 * NBAR * n), 2)
        b = a_times_s(matrix_a(n, seed_a, self.generator), s_transposed.reshape(NBAR, n))
        pk = seed_a + pack(b + e.reshape(n, NBAR), self.log_q)
        return pk, s + pk + s_transposed.astype("<u2").tobytes() + self.hash(pk, self.sec)

    def encrypt(self, pk, pkh, mu, salt):
        n = self.n
        seeds = self.hash(pkh + mu + salt, self.seed_se_bytes + self.sec)
        noise = self.noise(0x96, seeds[: self.seed_se_bytes], (2 * n + NBAR) * NBAR)
        s, e1, e2 = (part.reshape(NBAR, -1) for part in np.split(noise, [NBAR * n, 2 * NBAR * n]))
        b = unpack(pk[SEED_A_BYTES:], self.log_q).reshape(n, NBAR)
        c1 = s_times_a(s, matrix_a(n, pk[:SEED_A_BYTES], self.generator)) + e1
        c2 = multiply(s, b) + e2 + self.encode(mu)
        return pack(c1, self.log_q) + pack(c2, self.log_q) + salt, seeds[self.seed_se_bytes :]

    def encaps(self, pk, coins):
        assert len(coins) == self.encaps_coin_bytes
        ct, k = self.encrypt(pk, self.hash(pk, self.sec), coins[: self.sec], coins[self.sec :])
        return ct, self.hash(ct + k, self.sec)

    def decaps(self, sk, ct):
        n, sec = self.n, self.sec
        pk_end = sec + SEED_A_BYTES + n * self.log_q
        s, pk, secret, pkh = sk[:sec], sk[sec:pk_end], sk[pk_end:-sec], sk[-sec:]
        salt_start = len(ct) - self.salt_bytes
        c1, c2 = np.split(unpack(ct[:salt_start], self.log_q), [NBAR * n])
        masks = multiply(c1.reshape(NBAR, n), words(secret).reshape(NBAR, n).T)
        mu = self.decode(c2.reshape(NBAR, NBAR) - masks)
        again, k = self.encrypt(pk, pkh, mu, ct[salt_start:])
        return self.hash(ct + (k if again == ct else s), sec)
