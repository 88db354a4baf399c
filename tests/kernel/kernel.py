"""The kernel in one of its simulations, taking raw jobs."""

import functools
import os
from pathlib import Path

import numpy as np

from frodo_zynq_sim import csim, rtl
from frodo_zynq_sim.dma import Counter
from tests.kernel import wire
from tests.kernel.bench import Bench
from tests.kernel.reference import expected_output


def rtl_module(fabric):
    given = os.environ.get("VERILOG")
    return rtl.module_of(Path(given)) if given else rtl.module(fabric)


SIMULATIONS = {
    "csim": (csim.module, "stall=20"),
    "rtl": (rtl_module, "random_state=1"),
    "rtl-stalled": (rtl_module, "random_state=1,stall=40"),
}


@functools.cache
def _built(builder, fabric):
    return builder(fabric)


class Kernel(Bench):
    def __init__(self, fabric, simulation, seed=1):
        builder, options = SIMULATIONS[simulation]
        super().__init__(_built(builder, fabric), f"{options},seed={seed}")
        self.fabric = fabric

    def run(self, request):
        reply = wire.parse_reply(self.exchange(request))
        assert self.dma.count(Counter.VIOLATIONS) == 0
        return reply

    def check(self, *commands, end=wire.END):
        """Runs a job that must succeed, and compares its reply with the reference."""
        request = wire.job(*commands, end=end)
        expected = expected_output(self.fabric, request)
        assert expected is not None
        reply = self.run(request)
        summary = [command[:8][::-1].hex() for command in commands]
        assert (reply.status, reply.tag) == ("OK", wire.get("HEADER", request[:8])["tag"]), summary
        np.testing.assert_array_equal(
            np.frombuffer(reply.output, "<u2"), np.frombuffer(expected, "<u2"), str(summary)
        )
        return reply

    def check_healthy(self):
        """One job that passes through every process."""
        secret = np.arange(-12, 12).repeat(4).reshape(8, 12)
        self.check(
            wire.shake(b"healthy", 2),
            wire.sample(976, bytes(range(16))),
            wire.secret(secret),
            wire.product("SA", 640, 1, self.fabric.generator, chained=2),
        )


def random_secret(rng, columns):
    return np.frombuffer(rng.randbytes(8 * columns), np.uint8).astype(int).reshape(8, -1) % 25 - 12


def random_product(rng, op, n, rows, source):
    """A secret of the least width, and the product that uses it."""
    secret = random_secret(rng, n if op == "AS" else rows + -rows % 4)
    payload = rng.randbytes(2 * n * rows if source == "host" else 16)
    return wire.secret(secret), wire.product(op, n, rows, source, payload)


def keygen(fabric, n, coins, rows=None):
    """The commands of a key generation, in the order in which the library sends them."""
    return (
        wire.shake(coins[:16], 2),
        wire.noise(n, coins[16:], 4 * n, domain=0x5F, keep=1),
        wire.product("AS", n, rows or n, fabric.generator, chained=2),
    )


def encryption(fabric, n, coins, rows=None):
    return (
        wire.shake(coins[16:], 6),
        wire.noise(n, b"", 4 * n + 16, domain=0x96, chained=4, keep=1),
        wire.product("SA", n, rows or n, fabric.generator, coins[:16]),
    )
