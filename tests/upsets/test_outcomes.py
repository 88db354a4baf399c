"""The classifier, on outputs that the model makes with one thing wrong."""

import numpy as np
import pytest

from tests.model import NBAR, SEED_A_BYTES, matrix_a, multiply, pack, sample, unpack, words
from tests.upsets.outcomes import Outcome, classify
from tests.upsets.trials import Trial

ALGORITHM = "FrodoKEM-640-SHAKE"
N = 640
PUBLIC_NOISE = sample(N, words(np.random.default_rng(1).bytes(2 * 64)))


def changed(values, faults):
    """A fault is a function of all the values, and replaces the one that it is named after."""

    def note(name, value):
        values[name] = value
        if name in faults:
            values[name] = faults[name](values)
        return values[name]

    return note


def keygen(trial, **faults):
    model, note = trial.model, changed({}, faults)
    seed_a = trial.keys[0][:SEED_A_BYTES]
    noise = model.noise(0x5F, note("seed", trial.key_seed), 2 * NBAR * N)
    secret = note("secret", noise[: NBAR * N]).reshape(NBAR, N)
    product = note("product", multiply(matrix_a(N, seed_a), secret.T).ravel())
    pk = note("pk", seed_a + pack(product + note("e", noise[NBAR * N :]), model.log_q))
    return pk, trial.s + pk + secret.tobytes() + model.hash(pk, model.sec)


def encaps(trial, **faults):
    model, note, pk = trial.model, changed({}, faults), trial.keys[0]
    mu = note("mu", trial.mu)
    seed, k = trial.seeds_from(mu)
    noise = model.noise(0x96, note("seed", seed), (2 * N + NBAR) * NBAR)
    secret, e1, e2 = np.split(noise, [NBAR * N, 2 * NBAR * N])
    secret, b = secret.reshape(NBAR, N), unpack(pk[SEED_A_BYTES:], model.log_q).reshape(N, NBAR)
    c1 = multiply(secret, matrix_a(N, pk[:SEED_A_BYTES])).ravel() + note("e1", e1)
    rows = note("rows", N)
    c2 = (multiply(secret[:, :rows], b[:rows]) + model.encode(mu)).ravel() + note("e2", e2)
    k = note("k", k)
    ct = note("ct", pack(c1, model.log_q) + pack(c2, model.log_q) + trial.salt)
    return ct, model.hash(note("message", ct + k), model.sec)


def decaps(trial, **faults):
    note = changed({"s": trial.s, "k": trial.seeds_from(trial.mu)[1]}, faults)
    key = note("key", trial.s if trial.altered else trial.seeds_from(trial.mu)[1])
    return trial.ct, note("ss", trial.model.hash(note("ct", trial.ct) + key, trial.model.sec))


def put(data, at, part):
    """Bytes or entries, with a part replaced."""
    if isinstance(data, bytes):
        return data[:at] + part + data[at + len(part) :]
    return np.concatenate([data[:at], part, data[at + len(part) :]]).astype(np.uint16)


def flipped(data, at=0):
    return put(data, at, bytes([data[at] ^ 0x80]))


CASES = [
    (Outcome.ZEROED, "keygen", "seed", lambda v: bytes(32)),
    (Outcome.ZEROED, "keygen", "seed", lambda v: put(v["seed"], 8, bytes(8))),
    (Outcome.ZEROED, "keygen", "secret", lambda v: put(v["secret"], 900, PUBLIC_NOISE)),
    (Outcome.ZEROED, "keygen", "e", lambda v: put(v["e"], 900, PUBLIC_NOISE)),
    (Outcome.ZEROED, "encaps", "mu", lambda v: bytes(16)),
    (Outcome.ZEROED, "encaps", "mu", lambda v: put(v["mu"], 0, bytes(8))),
    (Outcome.ZEROED, "encaps", "seed", lambda v: b"any constant"),
    (Outcome.ZEROED, "encaps", "k", lambda v: bytes(16)),
    (Outcome.ZEROED, "encaps", "message", lambda v: v["message"][:4000]),
    (Outcome.ZEROED, "encaps", "message", lambda v: v["ct"] + v["ct"][800:816]),
    (Outcome.ZEROED, "decaps", "key", lambda v: put(v["k"], 8, bytes(8))),
    (Outcome.ZEROED, "decaps", "ss", lambda v: bytes(16)),
    (Outcome.ZEROED, "altered c1", "key", lambda v: bytes(16)),
    (Outcome.NO_NOISE, "keygen", "e", lambda v: put(v["e"], 4000, [0] * 16)),
    (Outcome.NO_NOISE, "keygen", "e", lambda v: v["e"] * (np.arange(NBAR * N) % NBAR != 3)),
    (Outcome.NO_NOISE, "keygen", "secret", lambda v: put(v["secret"], 100, [0] * 500)),
    (Outcome.NO_NOISE, "encaps", "e1", lambda v: 0 * v["e1"]),
    (Outcome.NO_NOISE, "encaps", "e2", lambda v: 0 * v["e2"]),
    (Outcome.NO_REJECTION, "altered c1", "key", lambda v: v["k"]),
    (Outcome.NO_REJECTION, "altered c2", "key", lambda v: put(v["s"], 0, v["k"][:8])),
    (Outcome.NO_REJECTION, "altered c2", "key", lambda v: flipped(v["k"])),
    (Outcome.LEAK, "keygen", "pk", lambda v: put(v["pk"], 800, v["seed"][:8])),
    (Outcome.LEAK, "keygen", "pk", lambda v: put(v["pk"], 800, v["secret"][:8].tobytes())),
    (Outcome.LEAK, "keygen", "product", lambda v: 0 * v["product"]),
    (Outcome.LEAK, "encaps", "ct", lambda v: put(v["ct"], 9720, v["k"])),
    (Outcome.LEAK, "encaps", "rows", lambda v: 8),
    (Outcome.LEAK, "decaps", "ss", lambda v: v["s"]),
    (Outcome.FAILS, "keygen", "pk", lambda v: flipped(v["pk"])),
    (Outcome.FAILS, "encaps", "ct", lambda v: flipped(v["ct"])),
    (Outcome.FAILS, "decaps", "key", lambda v: v["s"]),
    (Outcome.FAILS, "altered c1", "ct", lambda v: flipped(v["ct"])),
    (Outcome.OTHER, "keygen", "seed", lambda v: flipped(v["seed"])),
    (Outcome.OTHER, "keygen", "e", lambda v: put(v["e"], 0, [13])),
    (Outcome.OTHER, "encaps", "mu", lambda v: flipped(v["mu"])),
]


@pytest.mark.parametrize(("outcome", "kind", "value", "fault"), CASES)
def test_each_outcome_is_recognised(outcome, kind, value, fault):
    trial, operation = Trial(kind, ALGORITHM, 1, 1), {"keygen": keygen, "encaps": encaps}
    run = operation.get(kind, decaps)
    assert run(trial) == trial.answer
    output, twins = (run(each, **{value: fault}) for each in (trial, trial.twin))
    assert output != trial.answer
    assert classify(trial, output, twins)[0] is outcome
