"""Each DMA that we can run, with something behind it that sends every packet back."""

from functools import cache
from pathlib import Path

from frodo_zynq_sim import rtl
from tests.vivado_dma import designs

LOOPBACK = Path(__file__).with_name("loopback.v")

_REAL = ["amd"] if designs.FOLDER else []
BUILT_HERE = ["model", "ours"]
ALL = [*BUILT_HERE, *_REAL]
LIKE_AMDS = ["model", *_REAL]


@cache
def module(kind):
    if kind == "amd":
        return designs.module("loopback")
    return rtl.verilate([LOOPBACK], "loopback", system=kind == "ours", gated=False)
