"""Each instruction set's loops against the numpy model."""

import platform
import random
import subprocess
from functools import cache as memoize
from pathlib import Path

import numpy as np
import pytest

from frodo_zynq.paths import HLS, ROOT
from frodo_zynq_setup import cache, tools
from tests import model
from tests.kernel import reference

SOURCE = ROOT / "host" / "src" / "kem"
ROWS, FIRST_ROW, UNAVAILABLE = 12, 260, 77  # As in primitives.c.
SETS = [f"FrodoKEM-{n}-SHAKE" for n in model.NOISE]
SALTED = [name for name in model.ALGORITHMS if not name.startswith("e")]

# The ARM builds do not assume NEON, as Debian's do not.
BUILDS = {
    "native": ["gcc", "-O2", "-fsanitize=undefined", "-fno-sanitize-recover=all"],
    "gcc-arm": ["arm-linux-gnueabihf-gcc", "-O2", "-static"],
    "clang-arm": ["clang-19", "--target=arm-linux-gnueabihf", "-mfpu=neon", "-O2", "-static"],
}


def native_cpus():
    flags = set(Path("/proc/cpuinfo").read_text().split())
    has_avx2 = platform.machine() == "x86_64" and {"avx2", "bmi2", "aes"} <= flags
    return ["portable", *["avx2"] * has_avx2, *["avx2+vaes"] * (has_avx2 and "vaes" in flags)]


TARGETS = [
    *(("native", cpu) for cpu in native_cpus()),
    ("gcc-arm", "portable"),
    ("gcc-arm", "neon"),
    ("clang-arm", "neon"),
]


@memoize
def program(build):
    sources = [Path(__file__).with_name("primitives.c"), SOURCE / "params.c"]
    sources += sorted(SOURCE.glob("cpu/*.[cS]"))
    includes = [HLS, SOURCE.parent, ROOT / "host" / "include"]
    headers = [header for folder in includes for header in folder.rglob("*.h")]
    headers.append(SOURCE / "cpu" / "assembly.inc")
    command = [*BUILDS[build], "-Wall", "-Wextra", "-Werror", *(f"-I{i}" for i in includes)]

    def make(folder):
        tools.run([*command, *sources, "-o", folder / "primitives"])

    return (
        cache.build("cpu-test", [*BUILDS[build], *sources, *sorted(headers)], make) / "primitives"
    )


@pytest.fixture(params=TARGETS, ids="-".join)
def run(request):
    build, cpu = request.param
    emulator = [] if build == "native" else ["qemu-arm", "-cpu", "cortex-a9"]

    def call(algorithm, command, *inputs, slacks=(0, 1)):
        answers = {
            subprocess.run(
                [*emulator, program(build), cpu, str(slack), algorithm, command],
                input=joined(*inputs),
                stdout=subprocess.PIPE,
                check=True,
                timeout=600,
            ).stdout
            for slack in slacks
        }
        assert len(answers) == 1, "the answer depends on alignment"
        return answers.pop()

    return call


def joined(*parts):
    return b"".join(p if isinstance(p, bytes) else p.astype("<u2").tobytes() for p in parts)


def noise(seed, length):
    return random.Random(seed).randbytes(length)


@pytest.mark.parametrize(("algorithm", "bits", "rate"), [(SETS[0], 128, 168), (SETS[1], 256, 136)])
def test_shake_at_every_length(run, algorithm, bits, rate):
    data = noise(1, 3 * rate)
    expected = (model.shake(bits, data[:i], i + len(data))[i:] for i in range(len(data) + 1))
    assert run(algorithm, "shake", data) == joined(*expected)


@pytest.mark.parametrize("algorithm", SETS)
def test_every_entry_is_sampled_packed_and_decoded(run, algorithm):
    m = model.Model(algorithm)
    entries = np.random.default_rng(2).permutation(65536).astype(np.uint16)
    reduced = entries & (1 << m.log_q) - 1
    expected = model.sample(m.n, entries), model.pack(entries, m.log_q), reduced, m.decode(reduced)
    assert run(algorithm, "entries", entries) == joined(*expected)


@pytest.mark.parametrize("algorithm", SETS[:2])
def test_comparison_sees_every_bit(run, algorithm):
    log_q = model.Model(algorithm).log_q
    entries = model.words(noise(3, 2 * 264))
    verdicts = run(algorithm, "compare", entries, model.pack(entries, log_q))
    assert verdicts == b"=" + b"!" * (264 * log_q)


def test_words_are_copied_summed_and_wiped(run):
    data, expected, total = noise(8, 8 * 41), b"", 0
    for kept in range(len(data), -1, -8):
        total = reference.checksum(data[kept:], total)
        copy, wiped = bytes(kept) + data[kept:], bytes(len(data) - kept) + b"\xff" * kept
        expected += copy + total.to_bytes(8, "little") + wiped
    assert run(SETS[0], "transfer", data) == expected


def test_a_secret_is_packed_and_no_entry_wraps_into_range(run):
    secret = np.random.default_rng(9).permutation(1 << 16).astype("<i2").reshape(8, -1)
    expected, total = b"", 0
    for columns in (8192, 8191, 1, 4, 7, 16, 24, 32, 48, 976):
        part = np.pad(secret[:, -columns:].clip(-128, 127), [(0, 0), (0, -columns % 4)])
        packed = np.stack([part[0::2], part[1::2]], axis=-1).astype(np.int8).tobytes()
        total = reference.checksum(packed, total)
        expected += packed + total.to_bytes(8, "little")
    assert run(SETS[0], "secret", secret.tobytes()) == expected


@pytest.mark.parametrize("algorithm", SALTED)
def test_rows_of_a(run, algorithm):
    m, seed = model.Model(algorithm), noise(4, 16)
    expected = model.matrix_a(m.n, seed, m.generator, FIRST_ROW + ROWS)[FIRST_ROW:]
    assert run(algorithm, "rows", seed) == joined(expected)


@pytest.mark.parametrize("fill", [noise, lambda _, length: b"\xff" * length], ids=["any", "ones"])
@pytest.mark.parametrize("algorithm", SETS[:2])
def test_products(run, algorithm, fill):
    m = model.Model(algorithm)
    n = m.n
    a, secret, start = (
        model.words(fill(seed, 2 * rows * n)).reshape(rows, n)
        for seed, rows in enumerate([ROWS, 8, 8])
    )
    packed = fill(5, n * m.log_q)
    b = model.unpack(packed, m.log_q)
    minus_bs = -model.multiply(b.reshape(8, n), secret.T)
    terms = [
        model.a_times_s(a, secret),
        model.s_times_a(secret[:, -ROWS:], a),
        model.multiply(secret, b.reshape(n, 8)),
        minus_bs,
        minus_bs,
        secret.reshape(n // 4, 8, 4).transpose(1, 0, 2),
        secret,
    ]
    total, expected = start.ravel().copy(), b""
    for term in terms:
        total[: term.size] += term.ravel()
        expected += joined(total)
    assert run(algorithm, "products", a, secret, packed, start) == expected


@memoize
def exchange(algorithm):
    m = model.Model(algorithm)
    key_coins, coins = noise(6, m.keygen_coin_bytes), noise(7, m.encaps_coin_bytes)
    pk, sk = m.keygen(key_coins)
    ct, _ = m.encaps(pk, coins)
    mu, seed_se = coins[: m.sec], m.hash(sk[-m.sec :] + coins, m.seed_se_bytes)
    inputs = pk[:16], key_coins[m.sec : -16], seed_se, mu
    return inputs, sk[m.sec : -m.sec] + ct[: len(ct) - m.salt_bytes] + mu + bytes(4)


@pytest.mark.parametrize("memory", ["steps", "small"])
@pytest.mark.parametrize("algorithm", ["FrodoKEM-640-SHAKE", "eFrodoKEM-976-AES"])
def test_steps(run, algorithm, memory):
    inputs, expected = exchange(algorithm)
    assert run(algorithm, memory, *inputs, slacks=[int(memory == "small")]) == expected


OLDER_PROCESSORS = [("qemu-arm", "cortex-r5f", "gcc-arm", "portable", "neon")]
if platform.machine() == "x86_64":
    OLDER_PROCESSORS += [
        ("qemu-x86_64", "Westmere", "native", "portable", "avx2"),
        ("qemu-x86_64", "Haswell,-aes", "native", "portable", "avx2"),
        ("qemu-x86_64", "Haswell", "native", "avx2", "avx2+vaes"),
    ]


@pytest.mark.parametrize(("qemu", "processor", "build", "offered", "withheld"), OLDER_PROCESSORS)
def test_an_older_processor_gets_loops_that_it_can_run(qemu, processor, build, offered, withheld):
    inputs, expected = exchange("eFrodoKEM-976-AES")

    def steps(cpu):
        command = [qemu, "-cpu", processor, program(build), cpu, "0", "eFrodoKEM-976-AES", "steps"]
        return subprocess.run(command, input=joined(*inputs), capture_output=True, timeout=600)

    assert steps(offered).stdout == expected
    assert steps(withheld).returncode == UNAVAILABLE
