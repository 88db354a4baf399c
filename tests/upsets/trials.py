"""The operations that a campaign strikes, with their secrets and their right answers."""

import random
from dataclasses import dataclass, replace
from functools import cached_property

from tests.model import NBAR, SEED_A_BYTES, Model

KINDS = ("keygen", "encaps", "decaps", "altered c1", "altered c2")


@dataclass(frozen=True)
class Trial:
    """`public` seeds what an attacker knows of the inputs, and `secret` the rest."""

    kind: str
    algorithm: str
    public: int
    secret: int

    def __str__(self):
        return f"{self.algorithm} {self.kind}"

    @property
    def model(self):
        return Model(self.algorithm)

    @property
    def altered(self):
        return self.kind.startswith("altered")

    @cached_property
    def twin(self):
        """The same, but for the secrets."""
        return replace(self, secret=self.secret + 1)

    @cached_property
    def stranger(self):
        """The same operation, on other data."""
        return replace(self.twin, public=self.public + 1)

    def _bytes(self, name, length, is_secret):
        return random.Random(f"{name} {self.public} {is_secret and self.secret}").randbytes(length)

    @cached_property
    def s(self):
        return self._bytes("s", self.model.sec, True)

    @cached_property
    def key_seed(self):
        return self._bytes("seedSE", self.model.seed_se_bytes, self.kind == "keygen")

    @cached_property
    def mu(self):
        return self._bytes("mu", self.model.sec, not self.altered)

    @cached_property
    def salt(self):
        return self._bytes("salt", self.model.salt_bytes, False)

    @cached_property
    def key_coins(self):
        return self.s + self.key_seed + self._bytes("z", SEED_A_BYTES, False)

    @cached_property
    def keys(self):
        return self.model.keygen(self.key_coins)

    def seeds_from(self, mu):
        """An encryption's seedSE and k."""
        model, pkh = self.model, self.keys[1][-self.model.sec :]
        both = model.hash(pkh + mu + self.salt, model.seed_se_bytes + model.sec)
        return both[: -model.sec], both[-model.sec :]

    @cached_property
    def exchange(self):
        return self.model.encaps(self.keys[0], self.mu + self.salt)

    @cached_property
    def ct(self):
        """An altered one differs in the lowest bit of one entry, so it decrypts to the same mu."""
        model, ct = self.model, bytearray(self.exchange[0])
        if self.altered:
            entry = (
                NBAR * model.n // 3 if self.kind == "altered c1" else NBAR * (model.n + NBAR) - 1
            )
            at = (entry + 1) * model.log_q - 1
            ct[at // 8] ^= 0x80 >> at % 8
        return bytes(ct)

    @cached_property
    def answer(self):
        if self.kind == "keygen":
            return self.keys
        if self.kind == "encaps":
            return self.exchange
        return self.ct, self.model.decaps(self.keys[1], self.ct)

    def run(self, kem):
        """Returns pk and sk, or ct and ss."""
        if self.kind == "keygen":
            return kem.keygen(self.key_coins)
        if self.kind == "encaps":
            return kem.encaps(self.keys[0], self.mu + self.salt)
        return self.ct, kem.decaps(self.keys[1], self.ct)
