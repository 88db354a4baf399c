"""The check that a request can ask for: its value, its place in the reply, and its strength."""

import itertools

import pytest

from tests.kernel import wire
from tests.kernel.kernel import encryption, random_product
from tests.kernel.reference import check_word, checksum
from tests.kernel.wire import CHECKED_END, FZ, IDENTIFY, MAX_OUTPUT_WORDS

FACTORS_OF_THE_PERIOD = (7, 73, 127, 337, 92737, 649657)


def test_the_check_follows_the_output_of_every_command(kernel, rng):
    for commands in (
        [],
        [IDENTIFY],
        [wire.sample(640, rng.randbytes(80)), wire.shake(rng.randbytes(99), 3)],
        random_product(rng, "AS", 640, 2, "host"),
        encryption(kernel.fabric, 640, rng.randbytes(48), 2),
    ):
        kernel.check(*commands, end=CHECKED_END)


def test_the_longest_output_has_its_check_in_the_trailer(kernel):
    kernel.check(wire.shake(b"", MAX_OUTPUT_WORDS - 1), end=CHECKED_END)
    longest = wire.shake(b"", MAX_OUTPUT_WORDS)
    output = kernel.check(longest, end=CHECKED_END).output
    at = 8 * (MAX_OUTPUT_WORDS + FZ["CROWDED_CHECK_WORD"])
    assert kernel.received()[at : at + 8] == check_word(wire.job(longest, end=CHECKED_END), output)


def test_a_refused_job_has_no_check_and_spoils_no_other(kernel):
    hashed = wire.shake(b"abc", 2)
    for request in (
        wire.job(hashed, end=CHECKED_END * 2),
        wire.job(hashed, bytes(8), end=CHECKED_END),
    ):
        reply = kernel.run(request)
        assert (reply.status != "OK", len(reply.output)) == (True, 16)
        kernel.check(hashed, end=CHECKED_END)


def test_a_reset_in_mid_job_spoils_no_check(rtl, rng):
    rtl.submit(wire.job(wire.sample(640, rng.randbytes(8000)), end=CHECKED_END))
    rtl.dma.run(600)
    rtl.reset()
    rtl.check(IDENTIFY, end=CHECKED_END)


def test_no_two_flips_cancel_at_any_distance():
    """They cancel only if they lie a whole period of the polynomial apart."""
    polynomial = 1 | 1 << FZ["CHECK_NEAR"] | 1 << FZ["CHECK_FAR"] | 1 << 64

    def times(a, b):
        product = 0
        for bit in reversed(range(64)):
            product = product << 1 ^ (a if b >> bit & 1 else 0)
            product ^= polynomial if product >> 64 else 0
        return product

    def x_to_the(exponent):
        power = 1
        for bit in bin(exponent)[2:]:
            power = times(times(power, power), 2 if bit == "1" else 1)
        return power

    period = 2**63 - 1
    assert x_to_the(period) == 1
    assert all(x_to_the(period // factor) != 1 for factor in FACTORS_OF_THE_PERIOD)


@pytest.mark.parametrize("filling", [bytes(8), b"\xff" * 8])
def test_the_sum_depends_on_where_a_word_stands(filling):
    words = [filling] * 4 + [bytes(7) + b"\x80", b"\x01" + bytes(7)]
    orders = set(itertools.permutations(words))
    assert len({checksum(b"".join(order)) for order in orders}) == len(orders)
