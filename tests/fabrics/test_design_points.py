"""One point of each kind in the design space, as RTL. tests/kernel covers the named fabrics."""

import functools

import numpy as np
import pytest

from frodo_zynq import FrodoKEM, kat
from frodo_zynq.device import Device
from frodo_zynq.errors import FrodoError
from frodo_zynq.kernels import Kernels
from tests import model
from tests.kernel import trivium

TRIVIUM = "lanes=3,generator=trivium,kem=yes"
SEED = bytes(range(100, 116))
# From the eSTREAM submission: key, IV and the start of the stream.
TRIVIUM_VECTORS = [
    ("80000000000000000000", "00000000000000000000", "38EB86FF730D7A9CAF8DF13A4420540D"),
    ("00000000000000000000", "00000000000000000000", "FBE0BF265859051B517A2E4E239FC97F"),
    ("00000000000000000000", "80000000000000000000", "F8901736640549E3BA7D42EA2D07B9F4"),
]


def narrow(multipliers):
    return "tiny" if multipliers == 4 else f"tiny,multipliers={multipliers}"


@functools.cache
def device(fabric, options=""):
    return Device("rtl", fabric, options=options)


def secret(columns):
    return np.random.default_rng(columns).integers(-12, 13, (8, columns))


def official_exchange(algorithm, fabric):
    exchange = kat.exchange(FrodoKEM(algorithm, device=device(fabric)))
    assert kat.judge([exchange]).passed
    return exchange.profiles.values()


@pytest.mark.parametrize(
    ("fabric", "generator"), [*((narrow(k), "shake") for k in (1, 8, 16)), (TRIVIUM, "trivium")]
)
@pytest.mark.parametrize("n", [640, 1344])
def test_products_match_the_model_under_stalls(fabric, generator, n):
    kernels, rows = Kernels(device(fabric, "stall=40,seed=3")), 8
    if generator == "trivium":
        a = trivium.matrix_a(n, SEED, rows)
    else:
        a = model.matrix_a(n, SEED, generator, rows)
    s, s_prime = secret(n), secret(rows)
    for source in (a, SEED):
        right = kernels.a_times_s(source, s, rows=rows, generator=generator)
        left = kernels.s_times_a(s_prime, source, n=n, generator=generator)
        assert np.array_equal(right, model.a_times_s(a, s))
        assert np.array_equal(left, model.s_times_a(s_prime, a))


@pytest.mark.parametrize("multipliers", [1, 4, 8, 16])
def test_a_narrow_product_is_within_2_percent_of_the_papers(multipliers):
    kernels, n = Kernels(device(narrow(multipliers))), 640
    ideal = 8 * n * n // multipliers
    kernels.a_times_s(SEED, secret(n))
    assert ideal <= kernels.profile.fabric_cycles <= 1.02 * ideal
    kernels.s_times_a(secret(n), SEED)
    assert ideal <= kernels.profile.fabric_cycles <= 1.02 * ideal


@pytest.mark.parametrize(
    ("fabric", "algorithm", "limit"),
    [
        ("z7020-aes", "FrodoKEM-640-AES", 33_600),
        ("z7020-aes", "FrodoKEM-640-SHAKE", 34_000),
        ("z7020-aes", "FrodoKEM-976-SHAKE", 84_400),
        ("z7020-aes", "FrodoKEM-1344-SHAKE", 148_400),
        ("nodsp", "FrodoKEM-640-SHAKE", 69_000),
        ("tiny", "FrodoKEM-640-SHAKE", 833_600),
    ],
)
def test_an_exchange_keeps_its_cycles(fabric, algorithm, limit):
    assert max(p.fabric_cycles for p in official_exchange(algorithm, fabric)) <= limit


@pytest.mark.parametrize("algorithm", [name for name in model.ALGORITHMS if "AES" in name])
def test_the_aes_sets_run_whole_on_aes_lanes(algorithm):
    assert [profile.jobs for profile in official_exchange(algorithm, "z7020-aes")] == [1, 1, 1]


@pytest.mark.parametrize(("key", "iv", "stream"), TRIVIUM_VECTORS)
def test_the_trivium_lanes_give_the_published_vectors(key, iv, stream):
    first_row = np.eye(8, 4, dtype=int)
    seed = bytes.fromhex(key + iv[:12])
    product = Kernels(device(TRIVIUM)).s_times_a(first_row, seed, n=640, generator="trivium")
    assert product[0].tobytes()[:16] == bytes.fromhex(stream)


def test_the_kem_never_uses_trivium():
    official_exchange("FrodoKEM-640-SHAKE", TRIVIUM)
    with pytest.raises(FrodoError, match="gen"):
        FrodoKEM("FrodoKEM-640-SHAKE", offload="as,sa,gen", device=device(TRIVIUM))
