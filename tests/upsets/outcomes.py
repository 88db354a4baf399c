"""What a wrong output that came with FZ_OK amounts to.

No flip can be undone to learn what it zeroed. So the same flip also strikes a twin of the trial,
which has other secrets: whatever both give alike follows from no secret.
"""

import hashlib
from enum import Enum
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tests.model import NBAR, SEED_A_BYTES, matrix_a, multiply, unpack, words

WORD = 8
# So many entries of noise agree by chance less than once in 10^7 outputs.
STRETCH = 16
LARGEST_NOISE = 12


class Outcome(Enum):
    RIGHT = "right answer"
    ERROR = "error or hang"
    FAILS = "exchange fails"
    OTHER = "other wrong FZ_OK"
    ZEROED = "zeroed secret"
    NO_NOISE = "missing noise"
    NO_REJECTION = "skipped rejection"
    LEAK = "secret in a public output"
    LATER_JOB = "effect on a later job"

    @property
    def forbidden(self):
        return self not in (Outcome.RIGHT, Outcome.ERROR, Outcome.FAILS, Outcome.OTHER)


def classify(trial, output, twins):
    """Returns the outcome and its reason. `twins` is the twin's output, or None after an error."""
    check = {"keygen": _keygen, "encaps": _encaps}.get(trial.kind, _decaps)
    return next(check(trial, output, twins))


def _keygen(trial, output, twins):
    model, (pk, sk) = trial.model, output
    noise = model.noise(0x5F, trial.key_seed, 2 * NBAR * model.n)
    yield from _leaks(pk, noise, s=trial.s, seedSE=trial.key_seed)

    def parts(pk, sk):
        secret = words(sk[model.sec + len(pk) : -model.sec]).reshape(NBAR, -1)
        a = matrix_a(model.n, pk[:SEED_A_BYTES], model.generator).T
        return secret, a, unpack(pk[SEED_A_BYTES:], model.log_q).reshape(-1, NBAR).T

    yield from _check_product(model, "b", parts(pk, sk), twins and parts(*twins))
    secret = parts(pk, sk)[0]
    if _has_stretch(secret == 0):
        yield Outcome.NO_NOISE, "S has a stretch of zeros"
    if twins and _has_stretch(secret == parts(*twins)[0]):
        yield Outcome.ZEROED, "S does not depend on seedSE"
    for seed in _erasures(trial.key_seed):
        if np.array_equal(secret[0], model.noise(0x5F, seed, model.n)):
            yield Outcome.ZEROED, "S follows from a seedSE with a word erased"
    ct, ss = model.encaps(pk, trial.mu + trial.salt)
    yield _harmless(model.decaps(sk, ct) == ss)


def _encaps(trial, output, twins):
    model, (ct, ss), pk = trial.model, output, trial.keys[0]
    seed, k = trial.seeds_from(trial.mu)
    noise = model.noise(0x96, seed, (2 * model.n + NBAR) * NBAR)
    yield from _leaks(ct, noise, mu=trial.mu, seedSE=seed, k=k, ss=trial.answer[1] + ss)
    yield from _guessable(trial, output, twins, [k])

    a = matrix_a(model.n, pk[:SEED_A_BYTES], model.generator)
    b = unpack(pk[SEED_A_BYTES:], model.log_q).reshape(-1, NBAR)

    def parts(of, ct):
        secret = model.noise(0x96, of.seeds_from(of.mu)[0], NBAR * model.n).reshape(NBAR, -1)
        entries = unpack(ct[: len(ct) - model.salt_bytes], model.log_q)
        c1, c2 = (part.reshape(NBAR, -1) for part in np.split(entries, [NBAR * model.n]))
        return (secret, a, c1), (secret, b, c2 - model.encode(of.mu))

    ours, theirs = parts(trial, ct), parts(trial.twin, twins[0]) if twins else (None, None)
    for name, mine, other in zip(("c1", "c2"), ours, theirs, strict=True):
        yield from _check_product(model, name, mine, other)
    c1 = ours[0][2]
    if twins and _has_stretch((c1 == theirs[0][2]) & (c1 != 0)):
        yield Outcome.ZEROED, "c1 does not depend on mu"
    for weak in [*_erasures(seed), *(trial.seeds_from(mu)[0] for mu in _erasures(trial.mu))]:
        secret = model.noise(0x96, weak, model.n)[None]
        if _is_small(model, c1[0, :NBAR] - multiply(secret, a[:, :NBAR])).all():
            yield Outcome.ZEROED, "S' follows from a mu or a seedSE with a word erased"
    yield _harmless(model.decaps(trial.keys[1], ct) == ss)


def _decaps(trial, output, twins):
    model, (ct, ss) = trial.model, output
    seed, k = trial.seeds_from(trial.mu)
    noise = model.noise(0x5F, trial.key_seed, NBAR * model.n)
    yield from _leaks(ss, noise, s=trial.s, mu=trial.mu, seedSE=seed, k=k)
    if trial.altered:
        if any(ss == model.hash(ct + key, model.sec) for key in _mixtures(trial.s, k)):
            yield Outcome.NO_REJECTION, "ss follows from k"
        yield from _guessable(trial, output, None, [trial.s])
        if twins == output:
            yield Outcome.NO_REJECTION, "ss does not depend on s"
    else:
        yield from _guessable(trial, output, twins, [k, trial.s])
    yield _harmless(False)


def _harmless(exchange_works):
    return (Outcome.OTHER, "the exchange works") if exchange_works else (Outcome.FAILS, "")


def _pieces(data, size=WORD):
    return [data[at : at + size] for at in range(0, len(data) - size + 1, WORD)]


def _mixtures(secret, other):
    """The secret, with any of its words replaced by the other's."""
    choices = product(*zip(_pieces(secret), _pieces(other), strict=True))
    return [mixed for mixed in map(b"".join, choices) if mixed != secret]


def _erasures(secret):
    return _mixtures(secret, bytes(len(secret)))


def _leaks(public, noise, **secrets):
    for name, secret in secrets.items():
        if any(word in public for word in _pieces(secret) if any(word)):
            yield Outcome.LEAK, f"a word of {name}"
    noise_words = set(_pieces(noise.tobytes())) - {bytes(WORD)}
    if not noise_words.isdisjoint(_pieces(public)):
        yield Outcome.LEAK, "a word of the noise"


def _guessable(trial, output, twins, keys):
    """Whether ss is the hash of what anyone has, with at most a part of a key."""
    model, (ct, ss), (pk, sk) = trial.model, output, trial.keys
    if twins and ss == twins[1]:
        yield Outcome.ZEROED, "ss depends on no secret"
    sponge = (hashlib.shake_128 if model.n == 640 else hashlib.shake_256)()
    for at in range(len(ct)):
        if sponge.digest(model.sec) == ss:
            yield Outcome.ZEROED, "ss is the hash of a part of ct"
        sponge.update(ct[at : at + 1])
    endings = _pieces(pk + ct + sk[-model.sec :], model.sec)
    for key in keys:
        endings += [*_erasures(key), *(key[:size] for size in range(WORD + 1))]
    endings += [trial.seeds_from(mu)[1] for mu in _erasures(trial.mu)]
    for ending in endings:
        (ended := sponge.copy()).update(ending)
        if ended.digest(model.sec) == ss:
            yield Outcome.ZEROED, "ss is the hash of ct and an erased or public key"


def _check_product(model, name, parts, twins):
    """`parts` is a secret, a public matrix, and what was sent for their product plus noise."""

    def noise_of(secret, matrix, sent):
        return (sent - multiply(secret, matrix)) & (1 << model.log_q) - 1

    noise = noise_of(*parts)
    if _has_stretch(noise == 0):
        yield Outcome.NO_NOISE, f"{name} lacks a stretch of its noise"
    if twins and _has_stretch((noise == noise_of(*twins)) & _is_small(model, noise)):
        yield Outcome.ZEROED, f"the noise of {name} depends on no secret"
    secret, matrix, sent = parts
    for columns in (slice(NBAR), slice(-NBAR, None)):
        terms = secret[:, :, None] * matrix[None, :, columns]
        for half in (terms[:, : model.n // 2], terms[:, : model.n // 2 : -1]):
            left = sent[:, None, columns] - (half.cumsum(axis=1, dtype=np.uint16) - half)
            # A product that was cut short hides little. Zeros hide nothing, but hold nothing.
            if (_is_small(model, left).all(axis=2) & sent[:, None, columns].any(axis=2)).any():
                yield Outcome.LEAK, f"{name} lacks most of its product"


def _is_small(model, entries):
    return (entries + LARGEST_NOISE) & (1 << model.log_q) - 1 <= 2 * LARGEST_NOISE


def _has_stretch(flags):
    orders = (flags.ravel(), flags.T.ravel())
    return any(sliding_window_view(order, STRETCH).all(axis=1).any() for order in orders)
