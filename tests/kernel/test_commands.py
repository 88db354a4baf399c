"""Each command against the independent model."""

import numpy as np
import pytest

from frodo_zynq_setup import tools
from frodo_zynq_sim import csim
from tests.kernel import trivium, wire
from tests.kernel.kernel import encryption, keygen, random_product, random_secret
from tests.kernel.reference import sources
from tests.kernel.wire import FZ, MAX_OUTPUT_WORDS, SETS

RATES = {128: 168, 256: 136}


def around(*lengths, reach=9):
    return sorted({n + step for n in lengths for step in range(-reach, reach + 1) if n + step >= 0})


def test_the_c_test_bench_passes(fabric):
    result = tools.attempt([csim.testbench(fabric)])
    assert result.returncode == 0, result.stdout + result.stderr
    assert "WARNING" not in result.stdout


@pytest.mark.parametrize(
    ("key", "iv", "stream"),
    [
        ("80000000000000000000", "00000000000000000000", "38eb86ff730d7a9caf8df13a4420540d"),
        ("0053a6f94c9ff24598eb", "0d74db42a91077de45ac", "f4cd954a717f26a7d6930830c4e7cf08"),
    ],
)
def test_the_trivium_model_gives_estreams_vectors(key, iv, stream):
    assert trivium.keystreams(bytes.fromhex(key), [bytes.fromhex(iv)], 16).tobytes().hex() == stream


def test_identify_describes_the_fabric(kernel):
    kernel.check(wire.IDENTIFY, wire.IDENTIFY)


@pytest.mark.parametrize(("op", "columns"), [("SA", 4), ("SA", 12), ("AS", 640)])
def test_a_packed_secret_gives_the_same_product(kernel, rng, op, columns):
    _, product = random_product(rng, op, 640, min(columns, 12), "host")
    secret = random_secret(rng, columns)
    packed = kernel.check(wire.packed_secret(secret), product)
    assert packed.output == kernel.check(wire.secret(secret), product).output


@pytest.mark.parametrize("packs", [wire.secret, wire.packed_secret])
@pytest.mark.parametrize("row", [2, 5])
def test_a_secret_takes_just_the_entries_in_range(kernel, packs, row):
    def is_taken(entry):
        secret = np.zeros((8, 4), int)
        secret[row, entry % 4] = entry
        return kernel.run(wire.job(packs(secret))).status == "OK"

    assert list(filter(is_taken, range(-128, 128))) == list(range(-12, 13))


def test_an_empty_job_returns_its_tag(kernel):
    for tag in (0, 1, 0x8000, 0xFFFF):
        assert kernel.run(wire.header(tag) + wire.END).answer == ("OK", tag, b"")


@pytest.mark.parametrize("bits", RATES)
@pytest.mark.parametrize("domain", [None, 0x5F])
def test_shake_takes_every_length_around_a_block(kernel, rng, bits, domain):
    lengths = around(0, RATES[bits], 2 * RATES[bits])
    kernel.check(*(wire.shake(rng.randbytes(size), 2, bits, domain) for size in lengths))


@pytest.mark.parametrize("bits", RATES)
def test_shake_gives_every_length_around_a_block(kernel, rng, bits):
    words = RATES[bits] // 8
    counts = around(3, words, 2 * words, 3 * words, reach=2)
    kernel.check(*(wire.shake(rng.randbytes(18), count, bits) for count in counts))


@pytest.mark.parametrize("bits", RATES)
@pytest.mark.parametrize("domain", [None, 0x00, 0xFF])
def test_shake_starts_from_the_last_digest(kernel, rng, bits, domain):
    commands = [wire.shake(b"", 30, bits)]
    for chained in range(1, FZ["CHAIN_WORDS"] + 1):
        for size in (0, 3, *around(RATES[bits] - 8 * chained - 1, reach=1)):
            commands.append(wire.shake(rng.randbytes(size), 8, bits, domain, chained=chained))
    kernel.check(*commands)


def test_a_short_digest_can_be_chained_and_noise_leaves_it_alone(kernel):
    kernel.check(
        wire.shake(b"seed", 1),
        wire.noise(640, b"", 40, chained=1),
        wire.sample(640, bytes(range(8))),
        wire.IDENTIFY,
        wire.shake(b"", 1, chained=1),
    )


@pytest.mark.parametrize("n", SETS)
def test_the_sampler_maps_every_input(kernel, n):
    for part in np.split(np.arange(1 << 16), 4):
        kernel.check(wire.sample(n, wire.entries(part)))


@pytest.mark.parametrize("n", SETS)
def test_shake_feeds_the_sampler(kernel, rng, n):
    kernel.check(*(wire.noise(n, rng.randbytes(32), c, domain=0x96) for c in (1, 17, 21, 22, 100)))


@pytest.mark.parametrize("op", ["AS", "SA"])
def test_products_take_any_number_of_rows(kernel, rng, op):
    lanes = kernel.fabric.lanes
    for source in sources(kernel.fabric):
        for rows in sorted({1, 2, 3, 4, 5, *around(lanes, reach=1), 2 * lanes + 1} - {0}):
            kernel.check(*random_product(rng, op, 640, rows, source))


@pytest.mark.parametrize("op", ["AS", "SA"])
@pytest.mark.parametrize("n", SETS[1:])
def test_products_serve_the_larger_sets(kernel, rng, op, n):
    for source in sources(kernel.fabric):
        kernel.check(*random_product(rng, op, n, kernel.fabric.lanes + 1, source))


@pytest.mark.parametrize("op", ["AS", "SA"])
def test_products_of_extreme_operands(kernel, op):
    """Two products share a DSP, so each pair of extremes must meet in neighbouring rows."""
    signs = np.array([[1, 1, 1, -1, -1, 1, -1, -1], [0, 1, 1, 0, 0, -1, -1, 0]])
    for pattern in signs * FZ["SECRET_LIMIT"]:
        secret = pattern[:, None].repeat(640 if op == "AS" else 8, axis=1)
        extremes = np.array([0xFFFF, 0x8000, 0x7FFF, 0x8001, 1, 0, 0xFFFF, 0x8000])
        a = extremes[:, None].repeat(640, 1) if op == "AS" else np.tile(extremes, (8, 80))
        kernel.check(wire.secret(secret), wire.product(op, 640, 8, "host", wire.entries(a)))


def test_sa_ignores_the_columns_beyond_its_rows(kernel, rng):
    for source in sources(kernel.fabric):
        _, product = random_product(rng, "SA", 640, 3, source)
        kernel.check(wire.secret(random_secret(rng, 640)), product)


def test_one_job_holds_several_products_with_hashes_between(kernel, rng):
    generator = kernel.fabric.generator
    kernel.check(
        wire.shake(b"first", 4),
        *random_product(rng, "SA", 976, 3, generator),
        *random_product(rng, "SA", 640, 2, "host"),
        wire.shake(rng.randbytes(200), 4, 256, chained=4),
        *random_product(rng, "AS", 640, 3, generator),
        *random_product(rng, "SA", 640, 1, generator),
        wire.shake(b"", 4, chained=4),
    )


@pytest.mark.parametrize("operation", [keygen, encryption])
@pytest.mark.parametrize("n", SETS)
def test_kept_noise_becomes_the_secret(kernel, rng, operation, n):
    kernel.check(*operation(kernel.fabric, n, rng.randbytes(48), rows=5))


@pytest.mark.parametrize("operation", [keygen, encryption])
def test_a_whole_matrix_is_generated(kernel, rng, operation):
    kernel.check(*operation(kernel.fabric, 640, rng.randbytes(48)))


def test_the_largest_job(kernel, rng):
    hashes = [wire.shake(rng.randbytes(65535), 1), wire.shake(rng.randbytes(65535), 1, 256, 1)]
    room = 8 * FZ["MAX_REQUEST_WORDS"] - len(wire.job(*hashes, wire.shake(b"", 1)))
    reply = kernel.check(*hashes, wire.shake(rng.randbytes(room), MAX_OUTPUT_WORDS - 2))
    assert len(reply.output) == 8 * MAX_OUTPUT_WORDS


def test_requests_may_follow_each_other_without_a_pause(kernel, rng):
    """The second request is on its way before anyone reads the first reply."""
    kernel.send(wire.job(wire.shake(b"first", 40)))
    kernel.dma.run()
    kernel.send(wire.job(wire.shake(b"second", 40)))
    replies = []
    for _ in range(2):
        kernel.receive()
        kernel.dma.run()
        replies.append(wire.parse_reply(kernel.received()).answer)
    assert replies == [kernel.check(wire.shake(data, 40)).answer for data in (b"first", b"second")]
