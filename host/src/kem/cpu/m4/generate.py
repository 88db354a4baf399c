"""Writes the Cortex-M4's Keccak and AES as assembly, at build time: generate.py FILE."""

import sys
from pathlib import Path

import aes
import keccak

FUNCTIONS = {
    "split": keccak.split(range(keccak.LANES)),
    "split_row_block": keccak.split([0, 1, 2, keccak.RATE_LANES - 1]),
    "permute": keccak.permute(),
    "join_block": keccak.join(range(keccak.RATE_LANES)),
    "join_rest": keccak.join(range(keccak.RATE_LANES, keccak.LANES)),
    "aes_finish": aes.finish(),
}

lines = ['#include "m4/assembly.inc"']
for name, body in FUNCTIONS.items():
    lines += [f"function fz_m4_{name}", *body, f"end fz_m4_{name}"]
Path(sys.argv[1]).write_text("\n".join(lines) + "\n")
