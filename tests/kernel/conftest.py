"""Every test of the kernel runs on each named fabric, or on those that FABRICS lists.

FABRICS holds names, paths of a fabric.h or settings, with spaces between them. VERILOG names a
folder of Verilog, such as Vitis HLS writes, to run in place of our own for the one fabric listed.
"""

import os
import random

import pytest

from frodo_zynq import fabrics
from tests.kernel.kernel import SIMULATIONS, Kernel

SHIPPED = ["z7010", "z7020", "z7010-kem"]
FABRICS = os.environ.get("FABRICS", "").split() or list(dict.fromkeys(SHIPPED + fabrics.names()))


def first_is_quick(names):
    return [*names[:1], *(pytest.param(name, marks=pytest.mark.slow) for name in names[1:])]


@pytest.fixture(scope="session", params=first_is_quick(FABRICS))
def fabric(request):
    return fabrics.resolve(request.param)


@pytest.fixture(params=SIMULATIONS)
def kernel(request, fabric):
    return Kernel(fabric, request.param)


@pytest.fixture
def rtl(fabric):
    return Kernel(fabric, "rtl")


@pytest.fixture
def rng(request):
    """Seeded by the test's name, so that a failure repeats."""
    return random.Random(request.node.name)
