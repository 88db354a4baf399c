"""On ARM, neither the path, nor the addresses, nor the dead stack may depend on a secret."""

import random
from functools import cache, partial
from pathlib import Path

import pytest

from frodo_zynq._abi import Constant
from frodo_zynq_sim import csim
from frodo_zynq_sim.a9 import exchange
from tests.model import SEED_A_BYTES, Model

PLAIN = "FrodoKEM-640-SHAKE"


def coins(algorithm, seed):
    """Only z is the same for every seed: seedA is public, and AES may look it up in a table."""
    model, rng = Model(algorithm), random.Random(seed)
    secrets = rng.randbytes(model.keygen_coin_bytes - SEED_A_BYTES)
    return secrets + bytes(SEED_A_BYTES) + rng.randbytes(model.encaps_coin_bytes)


@cache
def traced(algorithm, seed, flipped_bit=-1, flags=0, offload=None, leak=None):
    planted = leak and exchange.program(
        [Path(__file__).with_name("leaks.c")], [f"-Wl,--wrap={leak}"]
    )
    return exchange.measure(
        algorithm,
        offload and csim.module("z7020" if offload == "kem" else "z7010"),
        offload,
        flags=flags,
        coins=coins(algorithm, seed),
        flipped_bit=flipped_bit,
        trace=True,
        executable=planted,
    )


def paths(run):
    return {name: [span.path_digest for span in op.spans] for name, op in run.items()}


def addresses(run):
    return {name: [span.address_digest for span in op.spans] for name, op in run.items()}


def stacks(run):
    return {name: op.stack for name, op in run.items()}


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        (PLAIN, {}),
        ("eFrodoKEM-976-AES", {}),
        (
            "FrodoKEM-640-AES",
            {"flags": Constant.SMALL_MEMORY | Constant.MASKING | Constant.VERIFY_KEYGEN},
        ),
        (PLAIN, {"offload": "all"}),
        (PLAIN, {"offload": "kem"}),
        ("FrodoKEM-976-SHAKE", {"offload": "gen,as,sa"}),
    ],
    ids=str,
)
def test_nothing_but_the_answers_depends_on_a_secret(algorithm, settings):
    assert_alike(partial(traced, algorithm, **settings))


def assert_alike(run):
    """`run` takes a seed for the secrets, and perhaps a bit of the ciphertext to flip."""
    valid, other_secrets, altered = run(1), run(2), run(1, 14)
    assert valid["encaps"].output.endswith(valid["decaps"].output)
    for other in other_secrets, altered:
        assert other["decaps"].output != valid["decaps"].output
        assert paths(other) == paths(valid)
        assert addresses(other) == addresses(valid)
        assert stacks(other) == stacks(valid)


def test_a_planted_branch_is_caught():
    valid, altered = (traced(PLAIN, 1, bit, leak="fz_select") for bit in (-1, 14))
    assert paths(valid)["encaps"] == paths(altered)["encaps"]
    assert paths(valid)["decaps"] != paths(altered)["decaps"]


def test_a_planted_table_look_up_is_caught():
    one, other = (traced(PLAIN, seed, leak="fz_decode") for seed in (1, 2))
    assert paths(one) == paths(other)
    assert addresses(one)["decaps"] != addresses(other)["decaps"]


def test_a_missing_wipe_is_caught():
    one, other = (traced(PLAIN, seed, leak="fz_wipe") for seed in (1, 2))
    assert stacks(one)["decaps"] != stacks(other)["decaps"]
