"""Altered ciphertexts, with the secrets that the model gives for them."""

import functools

from tests.model import NBAR, Model


def flipped(data, *bits):
    """Bits count from the top of the first byte, as the matrices are packed."""
    altered = bytearray(data)
    for bit in bits:
        altered[bit // 8] ^= 0x80 >> bit % 8
    return bytes(altered)


def alterations(model, ct):
    """Both ends of each part, and both ends of an entry.

    A flipped low bit still decrypts to the same message, so only the comparison can notice it.
    """
    entry = model.log_q
    c2 = NBAR * model.n * entry
    salt = c2 + NBAR * NBAR * entry
    for start, end in ((0, c2), (c2, salt)):
        high, low = start, start + entry - 1
        for bits in ([high], [low], [high, low], [end - 1]):
            yield flipped(ct, *bits)
    if model.salt_bytes:
        yield from (flipped(ct, salt), flipped(ct, 8 * len(ct) - 1))
    yield from (bytes(len(ct)), b"\xff" * len(ct))


@functools.cache
def rejections(name, sk, ct):
    """Maps each alteration of a valid ciphertext to its secret."""
    model = Model(name)
    return {altered: model.decaps(sk, altered) for altered in alterations(model, ct)}
