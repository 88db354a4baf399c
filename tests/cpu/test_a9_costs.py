"""Instructions and stack on the Cortex-A9: the targets, and the figures reached as limits."""

from functools import cache
from pathlib import Path

import pytest

from frodo_zynq import boards
from frodo_zynq._abi import Constant
from frodo_zynq.errors import InputError, ToolError
from frodo_zynq.estimate import USUAL
from frodo_zynq_sim import a9, csim
from frodo_zynq_sim.a9 import emulator, exchange
from tests.model import ALGORITHMS, Model

# Instructions for an exchange. Each is about 3% above the count reached with GCC 12.
LIMITS = {
    "640-SHAKE": 51e6,
    "976-SHAKE": 115e6,
    "1344-SHAKE": 209e6,
    "640-AES": 53.5e6,
    "976-AES": 124e6,
    "1344-AES": 229e6,
}
WHOLE_KEM_TARGET, WHOLE_KEM_HOST_MS = 15_000, 0.33
OFFLOADED_LIMITS = {"keygen": 48_000, "encaps": 72_000, "decaps": 116_000}

# Bytes. Bos et al. need 14,500, 19,900 and 25,800.
STACK_LIMITS = {640: 14_300, 976: 19_700, 1344: 25_600}
SMALL_STACK_TARGET = 8_000


@cache
def software(algorithm, flags=0):
    return exchange.measure(algorithm, flags=flags)


def instructions(run):
    return sum(operation.instructions for operation in run.values())


def peak(run):
    return max(len(operation.stack) for operation in run.values())


@cache
def answers(algorithm):
    model = Model(algorithm)
    coins = exchange.COINS[model.keygen_coin_bytes :][: model.encaps_coin_bytes]
    pk, sk = model.keygen(exchange.COINS[: model.keygen_coin_bytes])
    ct, ss = model.encaps(pk, coins)
    return [sk, ct + ss, ss]


def outputs(run):
    return [operation.output for operation in run.values()]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_software(algorithm):
    run, n, family = software(algorithm), Model(algorithm).n, algorithm.partition("-")[2]
    assert outputs(run) == answers(algorithm)
    assert instructions(run) <= LIMITS[family]
    assert peak(run) <= STACK_LIMITS[n]


def test_the_check_for_a_blank_key_is_cheap():
    spans, _ = emulator.run(emulator.link([Path(__file__).with_name("blank.c")]), [])
    [check] = [span for span in spans if span.label == "check"]
    assert check.functions["fz_refuse_blank"] > 0
    assert check.functions.total() < 1000


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_small_memory(algorithm):
    run = software(algorithm, Constant.SMALL_MEMORY)
    assert outputs(run) == answers(algorithm)
    assert peak(run) <= SMALL_STACK_TARGET
    assert instructions(run) <= 3 * instructions(software(algorithm))  # The target is 4.5.


def test_masking_and_verification_fit_in_small_memory():
    run = software(
        "FrodoKEM-1344-SHAKE", Constant.SMALL_MEMORY | Constant.MASKING | Constant.VERIFY_KEYGEN
    )
    assert outputs(run) == answers("FrodoKEM-1344-SHAKE")
    assert peak(run) <= SMALL_STACK_TARGET


def test_masking_multiplies_two_shares():
    plain, masked = (
        software("FrodoKEM-640-SHAKE", flags)["decaps"] for flags in (0, Constant.MASKING)
    )
    assert masked.output == plain.output
    assert masked.functions["add_as"] == 2 * plain.functions["add_as"] > 0


def test_everything_offloaded():
    run = exchange.measure("FrodoKEM-640-SHAKE", csim.module(), "all")
    assert outputs(run) == answers("FrodoKEM-640-SHAKE")
    for name, operation in run.items():
        assert operation.instructions <= OFFLOADED_LIMITS[name]
        assert not {"_IO_fwrite", "_IO_fread", "__libc_read"} & set(operation.functions)


def test_the_whole_kem_leaves_little_to_the_cpu():
    for profile in a9.profile("FrodoKEM-640-SHAKE", "z7020").values():
        assert profile.jobs == 1
        assert 0 < profile.instructions <= WHOLE_KEM_TARGET
        parts = profile.ms_by_part
        assert 0 < parts["cpu"][1] + parts["driver"][1] <= WHOLE_KEM_HOST_MS


@pytest.mark.parametrize(
    ("algorithm", "fabric"),
    [
        ("FrodoKEM-640-AES", "z7010"),
        ("FrodoKEM-640-SHAKE", "tiny"),
        ("FrodoKEM-640-SHAKE", "tiny,multipliers=1"),
    ],
)
def test_the_default_partition_never_loses_to_the_cpu(algorithm, fabric):
    alone = software(algorithm)
    for name, ours in a9.profile(algorithm, fabric).items():
        for ms, cpu_ms in zip(ours.latency_ms, USUAL.cpu_ms(alone[name].instructions), strict=True):
            assert ms < cpu_ms


def test_the_counter_is_exact(tmp_path):
    source = tmp_path / "loop.c"
    source.write_text("""
        #include "mark.h"
        __attribute__((naked, noinline)) void spin(int turns) {
            __asm__("0: subs r0, #1; bne 0b; bx lr");
        }
        int main(void) {
            a9_mark(&(a9_label){"counted"});
            spin(1000);
            a9_mark(&(a9_label){"end"});
        }
    """)
    spans, _ = emulator.run(emulator.link([source], ["-w"]), [])
    assert (spans[-1].label, spans[-1].functions["spin"]) == ("counted", 2001)


def test_profile_in_software():
    profiles = a9.profile("FrodoKEM-640-SHAKE", backend="cpu")
    assert {name: set(profile.steps) for name, profile in profiles.items()} == {
        "keygen": {"hash", "generate", "other"},
        "encaps": {"hash", "encrypt", "other"},
        "decaps": {"decrypt", "hash", "reencrypt", "other"},
    }
    for name, profile in profiles.items():
        assert sum(profile.steps.values()) == profile.instructions
        assert profile.instructions == software("FrodoKEM-640-SHAKE")[name].instructions
        assert profile.latency_ms == pytest.approx(
            [k * profile.instructions / 667e3 for k in (1, 2)]
        )


@pytest.mark.parametrize(("offload", "jobs"), [("all", 2), ("shake,as,sa", 30)])
def test_profile_adds_the_fabric(offload, jobs):
    for profile in a9.profile("FrodoKEM-640-SHAKE", "z7010", offload).values():
        low, high = profile.latency_ms
        assert profile.jobs == jobs
        fabric_ms = profile.fabric_cycles / boards.clock_mhz("z7010") / 1000
        assert 0 < fabric_ms < low - profile.instructions / 667e3
        assert low < high


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"backend": "csim"}, InputError, "needs the fabric's cycles"),
        ({"backend": "cpu", "offload": "as"}, InputError, "cannot offload"),
        ({"backend": "cpu", "algorithm": "Frodo"}, ToolError, "Frodo"),
    ],
)
def test_profile_refuses(arguments, error, message):
    with pytest.raises(error, match=message):
        a9.profile(**{"algorithm": "FrodoKEM-640-SHAKE", **arguments})
