"""NIST's generator of test coins: AES-256 CTR_DRBG, as its harness has it. Not for secrets.

The cipher is written out because PYNQ's images have no library for it, and their pip cannot build
one.
"""

from collections.abc import Sequence

SEED_BYTES = 48

_BLOCK_BYTES, _KEY_BYTES, _ROUNDS = 16, 32, 14
_SHIFT_ROWS = [5 * at % _BLOCK_BYTES for at in range(_BLOCK_BYTES)]


def _double(byte: int) -> int:
    return byte << 1 ^ (byte >> 7) * 0x11B


def _s_box() -> bytes:
    powers = [1]
    for _ in range(254):
        powers.append(powers[-1] ^ _double(powers[-1]))
    inverse = {power: powers[-exponent] for exponent, power in enumerate(powers)}
    spread = (
        b ^ b << 1 ^ b << 2 ^ b << 3 ^ b << 4 for b in (inverse.get(x, 0) for x in range(256))
    )
    return bytes((bits ^ bits >> 8 ^ 0x63) & 0xFF for bits in spread)


_S_BOX, _DOUBLE = _s_box(), bytes(map(_double, range(256)))


def _xor(*strings: bytes) -> bytes:
    total = 0
    for string in strings:
        total ^= int.from_bytes(string, "big")
    return total.to_bytes(len(strings[0]), "big")


def _round_keys(key: bytes) -> list[bytes]:
    while len(key) < _BLOCK_BYTES * (_ROUNDS + 1):
        word, (turn, at) = key[-4:], divmod(len(key), _KEY_BYTES)
        if at % _BLOCK_BYTES == 0:
            word = word.translate(_S_BOX)
        if at == 0:
            word = bytes([word[1] ^ 1 << turn - 1, word[2], word[3], word[0]])
        key += _xor(key[-_KEY_BYTES:][:4], word)
    return [key[at : at + _BLOCK_BYTES] for at in range(0, len(key), _BLOCK_BYTES)]


def _encrypt(keys: Sequence[bytes], block: bytes) -> bytes:
    block = _xor(block, keys[0])
    for number, key in enumerate(keys[1:], 1):
        block = bytes(block[at] for at in _SHIFT_ROWS).translate(_S_BOX)
        if number < _ROUNDS:
            one, two, three = (
                b"".join(block[at + up : at + 4] + block[at : at + up] for at in (0, 4, 8, 12))
                for up in (1, 2, 3)
            )
            block = _xor(_xor(block, one).translate(_DOUBLE), one, two, three)
        block = _xor(block, key)
    return block


class Drbg:
    def __init__(self, seed: bytes) -> None:
        self._keys, self._counter = _round_keys(bytes(_KEY_BYTES)), 0
        self._update(seed)

    def generate(self, length: int) -> bytes:
        data = self._blocks(length)
        self._update(bytes(SEED_BYTES))
        return data

    def _blocks(self, length: int) -> bytes:
        data = b""
        while len(data) < length:
            self._counter = (self._counter + 1) % (1 << 8 * _BLOCK_BYTES)
            data += _encrypt(self._keys, self._counter.to_bytes(_BLOCK_BYTES, "big"))
        return data[:length]

    def _update(self, extra: bytes) -> None:
        state = _xor(self._blocks(SEED_BYTES), extra)
        self._keys = _round_keys(state[:_KEY_BYTES])
        self._counter = int.from_bytes(state[_KEY_BYTES:], "big")
