"""The whole KEM as one command. tests/kem has the official answers, through the library."""

import ctypes
import functools
import random
import re

import numpy as np
import pytest

from frodo_zynq import fabrics
from frodo_zynq_setup import tools
from frodo_zynq_sim import csim
from tests import model
from tests.kem.rejections import alterations
from tests.kernel import wire
from tests.kernel.conftest import FABRICS, first_is_quick
from tests.kernel.kernel import Kernel, random_secret
from tests.model import NBAR, Model

SMALLEST = Model("FrodoKEM-640-SHAKE")
SIZES = [SMALLEST, Model("eFrodoKEM-976-SHAKE"), Model("FrodoKEM-1344-SHAKE")]
OPERATIONS = ("keygen", "encaps", "decaps")
each_size = pytest.mark.parametrize("kem", SIZES, ids=lambda kem: kem.name)


@pytest.fixture(params=first_is_quick([name for name in FABRICS if fabrics.resolve(name).kem]))
def fabric(request):
    return fabrics.resolve(request.param)


@pytest.fixture
def fastest():
    """For what does not depend on the number of lanes."""
    return Kernel(fabrics.resolve("z7020"), "rtl")


class Exchange:
    def __init__(self, kem, seed):
        rng = random.Random(seed)
        key_coins = rng.randbytes(kem.keygen_coin_bytes)
        coins = rng.randbytes(kem.encaps_coin_bytes)
        pk, self.sk = kem.keygen(key_coins)
        self.ct, self.ss = kem.encaps(pk, coins)
        self.keygen = wire.operation("KEYGEN", kem, key_coins[kem.sec :])
        self.encaps = wire.operation("ENCAPS", kem, pk + coins)
        self.decaps = wire.decaps(kem, self.sk, self.ct)
        self.quick_decaps = wire.quick_decaps(kem, self.sk, self.ct)


@functools.cache
def exchange(kem, seed=0):
    return Exchange(kem, seed)


def shape(reply):
    return len(reply.output), reply.cycles, reply.activities


def test_operations_follow_one_another_and_other_commands_in_a_job(kernel):
    done = exchange(Model(f"FrodoKEM-640-{'AES' if kernel.fabric.generator == 'aes' else 'SHAKE'}"))
    chained = wire.shake(b"", 2, chained=2)
    first = wire.shake(b"first", 2)
    commands = first, done.keygen, done.encaps, chained, done.decaps, done.quick_decaps
    assert done.ss * 2 in kernel.check(*commands, end=wire.CHECKED_END).output


@pytest.mark.parametrize("kem", SIZES[:2], ids=lambda kem: kem.name)
def test_an_altered_ciphertext_is_rejected_with_the_same_cycles_and_shape(fastest, kem):
    done = exchange(kem)
    fastest.check_healthy()
    valid = fastest.check(done.decaps)
    assert valid.output == done.ss
    for ct in alterations(kem, done.ct):
        reply = fastest.check(wire.decaps(kem, done.sk, ct))
        assert reply.output != done.ss
        assert shape(reply) == shape(valid)


@pytest.mark.parametrize("operation", OPERATIONS)
def test_cycles_do_not_depend_on_keys_or_coins(fastest, operation):
    fastest.check_healthy()
    first, second = (fastest.check(getattr(exchange(SMALLEST, s), operation)) for s in (0, 1))
    assert first.output != second.output
    assert shape(first) == shape(second)


def solve(left, product):
    """A matrix that gives `product` modulo 2^16 when `left` multiplies it."""
    width = left.shape[1]
    rows, pivots = np.hstack([left, product]).astype(int), []
    for i in range(NBAR):
        pivots.append(np.flatnonzero(rows[i] % 2)[0])
        scaled = rows[i] * pow(int(rows[i, pivots[i]]), -1, 2**16) % 2**16
        rows = (rows - np.outer(rows[:, pivots[i]], scaled)) % 2**16
        rows[i] = scaled
    right = np.zeros((width, NBAR), np.uint16)
    right[pivots] = rows[:, width:]
    return right


def decrypting_to(kem, errors, rng):
    """A key with S = 0, and an honest ciphertext for it that decrypts to Encode(mu) + errors.

    A rejected ciphertext hides how it was decoded, so only an honest one can test the rounding.
    """
    s, pkh, mu = (rng.randbytes(kem.sec) for _ in range(3))
    salt = rng.randbytes(kem.salt_bytes)
    seed = kem.hash(pkh + mu + salt, kem.seed_se_bytes)
    noise = kem.noise(0x96, seed, (2 * kem.n + NBAR) * NBAR)
    b = solve(noise[: NBAR * kem.n].reshape(NBAR, -1), errors - noise[-64:].reshape(NBAR, -1))
    pk = bytes(16) + model.pack(b, kem.log_q)
    ct, k = kem.encrypt(pk, pkh, mu, salt)
    return s + pk + bytes(2 * NBAR * kem.n) + pkh, ct, kem.hash(ct + k, kem.sec)


@each_size
def test_decoding_rounds_half_way_up(fastest, rng, kem):
    half = 1 << kem.log_q - kem.message_bits - 1
    farthest = np.array(rng.choices([-half, half - 1], k=64)).reshape(NBAR, NBAR)
    for last, accepted in ((-half, True), (half, False), (-half - 1, False)):
        farthest[-1, -1] = last
        sk, ct, ss = decrypting_to(kem, farthest, rng)
        assert (fastest.check(wire.decaps(kem, sk, ct)).output == ss) == accepted


def test_a_malformed_operation_is_refused_and_harms_nothing(fabric, rng):
    kernel, done = Kernel(fabric, "csim"), exchange(SMALLEST)
    loading, alone = done.decaps[: 8 + 16 * 640], done.decaps[8 + 16 * 640 :]
    too_big = loading[:-2] + wire.entries([13])
    refusals = [
        ("OUT_OF_RANGE", wire.command("KEYGEN", bytes(48), set=3, source=1)),
        ("OUT_OF_RANGE", wire.command("KEYGEN", bytes(48), source=wire.FZ["SOURCE_HOST"])),
        ("OUT_OF_RANGE", wire.command("KEYGEN", bytes(48), source=wire.FZ["SOURCE_TRIVIUM"])),
        ("OUT_OF_RANGE", wire.shake(b"", wire.MAX_OUTPUT_WORDS - 100) + done.keygen),
        ("OUT_OF_RANGE", too_big + alone),
        ("BAD_SEQUENCE", alone),
        ("BAD_SEQUENCE", wire.secret(random_secret(rng, 976)) + alone),
        ("BAD_SEQUENCE", loading + done.keygen),
        ("BAD_SEQUENCE", loading + done.encaps),
        ("TRUNCATED", done.keygen[:16]),
        ("TRUNCATED", done.encaps[:5000]),
        ("TRUNCATED", done.decaps[:-24]),
    ]
    if fabric.generator != "aes":
        refusals.append(("UNSUPPORTED", exchange(Model("FrodoKEM-640-AES")).keygen))
    for index, (status, commands) in enumerate(refusals):
        assert kernel.run(wire.job(commands)).status == status, index
    kernel.check(done.decaps)


def test_a_fabric_without_the_setting_does_not_know_the_commands():
    kernel = Kernel(fabrics.resolve("z7010"), "csim")
    for operation in OPERATIONS:
        assert kernel.run(wire.job(getattr(exchange(SMALLEST), operation))).status == "UNKNOWN_OP"


def test_a_reset_at_any_step_leaves_no_sum_and_no_verdict(fastest):
    """Whatever the adder and the mover were left with must not reach the next answer."""
    done = exchange(SMALLEST)
    rejected = wire.decaps(SMALLEST, done.sk, bytes(len(done.ct)))
    length = fastest.check(rejected).cycles
    for moment in (1400, 2800, 4500, 6000, length // 2, length - 1800, length - 300):
        fastest.submit(wire.job(rejected))
        fastest.dma.run(moment)
        fastest.reset()
        assert fastest.check(done.decaps).output == done.ss


def memories(module):
    """The block RAMs of a C simulation, which are its large statics, by name."""
    symbols = tools.run(["nm", "--print-size", "--demangle", module])
    start = ctypes.cast(ctypes.CDLL(str(module)).fz_sim_open, ctypes.c_void_p).value
    base = start - int(re.search(r"^(\w+) \w+ T fz_sim_open$", symbols, re.MULTILINE)[1], 16)
    return {
        name: ctypes.string_at(base + int(offset, 16), int(size, 16))
        for offset, size, name in re.findall(r"^(\w+) (\w+) [bu] (.*)$", symbols, re.MULTILINE)
        if int(size, 16) > 8192
    }


@each_size
def test_an_operation_leaves_every_memory_empty(kem):
    fabric = fabrics.resolve("z7020")
    kernel, done = Kernel(fabric, "csim"), exchange(kem)
    for command in (done.keygen, done.encaps, done.decaps, done.decaps[:-400]):
        kernel.run(wire.job(command))
        left = memories(csim.module(fabric))
        assert len(left) == 4, list(left)
        assert [name for name, content in left.items() if any(content)] == []
