"""Bad requests get one reply that names the fault, and the next job succeeds."""

import numpy as np
import pytest

from tests.kernel import wire
from tests.kernel.kernel import random_product
from tests.kernel.reference import SOURCES, expected_output, sources
from tests.kernel.wire import END, FZ, IDENTIFY, MAX_OUTPUT_WORDS, SETS, command, header, job

HASH = wire.shake(b"abc", 2)
ROW = bytes(2 * 640)


def zeros(columns):
    return wire.secret(np.zeros((8, columns)))


def secret_with(entry, position):
    matrix = np.zeros(8 * 8, int)
    matrix[position] = entry
    return wire.secret(matrix.reshape(8, 8))


def host(op, rows=1, n=640):
    return wire.product(op, n, rows, "host", ROW)


def refusals(generator):
    """Requests with exactly one fault each, by the status that they must get."""

    def generated(op, rows=1, seed=bytes(16), **fields):
        return wire.product(op, 640, rows, generator, seed, **fields)

    kept = wire.noise(640, b"", 2 * 640, keep=1)
    return {
        "BAD_HEADER": [
            header(magic=FZ["WIRE_MAGIC"] ^ 0x8000) + HASH + END,
            header(version=FZ["WIRE_VERSION"] + 1) + END,
            bytes(8 * 500),
        ],
        "UNKNOWN_OP": [
            job(wire.put("COMMAND", op=op, count=1)) for op in (0, FZ["OP_DECAPS"] + 1, 0x81, 0xFF)
        ],
        "OUT_OF_RANGE": [
            job(wire.shake(b"", 0)),
            job(wire.shake(b"", MAX_OUTPUT_WORDS + 1)),
            job(wire.shake(b"", 0xFFFF)),
            job(wire.shake(b"", MAX_OUTPUT_WORDS - 2), IDENTIFY),
            job(wire.shake(b"", 20), wire.shake(b"", 1, chained=FZ["CHAIN_WORDS"] + 1)),
            job(HASH, zeros(4), generated("SA", seed=bytes(8), chained=1)),
            job(wire.shake(b"", 1, sampled=1, set=3)),
            job(wire.noise(640, b"", 2 * 640 - 1, keep=1)),
            job(command("SAMPLE", bytes(8), set=3, count=1)),
            job(command("SAMPLE", count=0)),
            job(command("SECRET", size=0)),
            job(zeros(6)),
            job(zeros(max(SETS) + 4)),
            *(job(secret_with(e, at)) for e, at in [(13, 0), (-13, 63), (32, 5), (0x8000, 30)]),
            job(zeros(640), generated("AS", rows=0)),
            job(zeros(640), generated("AS", rows=641)),
            job(zeros(640), command("AS", ROW, set=3, count=1)),
        ],
        "BAD_SEQUENCE": [
            job(host("AS")),
            job(generated("SA")),
            job(zeros(636), host("AS")),
            job(zeros(644), host("AS")),
            job(zeros(644), host("SA")),
            job(zeros(4), generated("SA", rows=5)),
            job(zeros(4), zeros(4)),
            job(zeros(4), kept),
            job(kept, zeros(4)),
            job(zeros(4), host("SA"), host("SA")),
            job(wire.shake(b"", 1, chained=1)),
            job(HASH, wire.shake(b"", 1, chained=3)),
            job(wire.shake(b"", 8), HASH, wire.shake(b"", 1, chained=3)),
            job(wire.noise(640, b"", 8), wire.shake(b"", 1, chained=1)),
            job(wire.shake(b"", 1), zeros(4), generated("SA", seed=b"", chained=2)),
        ],
        "TRUNCATED": [header(), header() + HASH, header() + HASH[:8], job(HASH)[:-1], b"\x46"],
        "OVERLONG": [job() + END, job(HASH) + bytes(8 * 500), job(HASH) + job(HASH)],
    }


@pytest.mark.parametrize("status", refusals("shake"))
def test_each_fault_is_named_and_the_next_job_succeeds(kernel, status):
    for index, request in enumerate(refusals(kernel.fabric.generator)[status]):
        assert expected_output(kernel.fabric, request) is None
        assert (index, kernel.run(request).status) == (index, status)
        kernel.check_healthy()


def test_a_source_that_the_fabric_lacks_is_unsupported(kernel):
    for source in set(SOURCES.values()) - set(sources(kernel.fabric)):
        request = job(zeros(4), wire.product("SA", 640, 1, source, bytes(16)))
        assert kernel.run(request).status == "UNSUPPORTED"
        kernel.check_healthy()


def test_a_request_may_be_cut_anywhere(kernel, rng):
    commands = [
        wire.shake(rng.randbytes(180), 2, 256, domain=1),
        wire.sample(640, rng.randbytes(24)),
        *random_product(rng, "SA", 640, 2, kernel.fabric.generator),
        *random_product(rng, "AS", 640, 2, "host"),
    ]
    request, start = job(*commands), 8
    for size in map(len, commands):
        for cut in sorted({8, 11, 16, size // 16 * 8, size - 8, size}):
            assert kernel.run(request[: start + cut]).status == "TRUNCATED", (start, cut)
            kernel.check_healthy()
        start += size
