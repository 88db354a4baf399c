"""The KEM through the kernels as Verilog: answers, cycles and traffic."""

import functools

import pytest

from frodo_zynq import Device, FrodoKEM, boards, kat
from tests.model import ALGORITHMS, Model

# The most microseconds that any operation of a salted set may take in the fabric, all offloaded.
# Cycles alone would forbid a register that costs 1% of them and gains 40% of the clock.
LIMITS_US = {
    "z7010": {"640-SHAKE": 419, "976-SHAKE": 932, "1344-SHAKE": 1670},
    "z7010-kem": {"640-SHAKE": 413},
    "z7020": {
        "640-SHAKE": 110,
        "976-SHAKE": 252,
        "1344-SHAKE": 449,
        "640-AES": 169,
        "976-AES": 387,
        "1344-AES": 728,
    },
}
LIMITED = [(fabric, name) for fabric, limits in LIMITS_US.items() for name in limits]

COSTA = ["none", "shake", "as", "sa", "shake,as", "shake,sa", "as,sa", "shake,as,sa"]
FUSED = ["as,gen", "sa,gen", "as,sa,gen", "shake,as,sa,gen", "sample", "shake,sample"]
SMALLEST = "FrodoKEM-640-SHAKE"


@pytest.fixture(scope="module")
def run(open_kem):
    """The profiles of the first official case, once its answer has been checked."""

    @functools.cache
    def cached(name, fabric, offload):
        exchange = kat.exchange(open_kem(name, "rtl", fabric, offload))
        assert kat.judge([exchange]).passed
        return list(exchange.profiles.values())

    return lambda name, fabric="z7010", offload="all": cached(name, fabric, offload)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_every_algorithm(run, name):
    offload = "shake,as,sa,sample" if name.endswith("AES") else "all"
    assert all(profile.matrix_cycles for profile in run(name, offload=offload))


@pytest.mark.parametrize("offload", COSTA + FUSED)
def test_every_partition(run, offload):
    profiles = run(SMALLEST, offload=offload)
    assert any(profile.fabric_cycles for profile in profiles) == (offload != "none")
    assert sum(profile.shake_calls for profile in profiles) == 1930
    # Only the units that were asked for have worked. A SHAKE set's A is the SHAKE unit's too.
    switches = set(offload.split(","))
    assert any(p.hash_cycles for p in profiles) == ("shake" in switches)
    assert any(p.noise_cycles for p in profiles) == ("sample" in switches)
    assert any(p.matrix_cycles for p in profiles) == bool(switches & {"shake", "as", "sa"})


@pytest.mark.parametrize(("fabric", "name"), LIMITED)
def test_time_limits(run, fabric, name):
    cycles = max(profile.fabric_cycles for profile in run(f"FrodoKEM-{name}", fabric))
    assert 0 < cycles / boards.clock_mhz(fabric) <= LIMITS_US[fabric][name]


@pytest.mark.parametrize(("fabric", "name"), LIMITED)
def test_an_operation_takes_at_most_two_jobs(run, fabric, name):
    assert {profile.jobs for profile in run(f"FrodoKEM-{name}", fabric)} <= {1, 2}


def test_costas_partition_moves_25_times_the_bytes(run):
    costa, fused = (
        sum(profile.bytes_moved for profile in run(SMALLEST, offload=offload))
        for offload in ("shake,as,sa", "all")
    )
    assert costa >= 25 * fused > 0


def counters(profile):
    return {name: value for name, value in profile.as_dict().items() if not name.endswith("_ns")}


@pytest.mark.parametrize("fabric", LIMITS_US)
def test_cycles_do_not_depend_on_the_secrets(open_kem, run, fabric):
    other = kat.exchange(open_kem(SMALLEST, "rtl", fabric), count=1).profiles.values()
    assert list(map(counters, other)) == list(map(counters, run(SMALLEST, fabric)))


@pytest.mark.parametrize("fabric", LIMITS_US)
def test_an_altered_ciphertext_is_rejected_in_the_cycles_of_a_valid_one(open_kem, run, fabric):
    valid = kat.exchange(open_kem(SMALLEST, "cpu"))
    kem = open_kem(SMALLEST, "rtl", fabric)
    for ct in (bytes([valid.ct[0] ^ 0x80]) + valid.ct[1:], b"\xff" * len(valid.ct)):
        assert kem.decaps(valid.sk, ct) == Model(SMALLEST).decaps(valid.sk, ct) != valid.ss
        assert counters(kem.profile) == counters(run(SMALLEST, fabric)[-1])


def test_random_stalls_cost_cycles_and_change_no_answer(run):
    with Device("rtl", options="stall=40,seed=3") as device:
        exchange = kat.exchange(FrodoKEM(SMALLEST, device=device))
    assert kat.judge([exchange]).passed
    assert exchange.profiles["encaps"].fabric_cycles > run(SMALLEST)[1].fabric_cycles


@pytest.mark.parametrize(
    "fabric", ["z7020", *(pytest.param(f, marks=pytest.mark.slow) for f in ("z7020-aes", "nodsp"))]
)
def test_the_whole_kem_under_stalls(fabric):
    name = "eFrodoKEM-976-AES" if "aes" in fabric else SMALLEST
    with Device("rtl", fabric, options="stall=40,seed=3") as device:
        kem = FrodoKEM(name, device=device)
        valid = kat.exchange(kem)
        altered = valid.ct[:-1] + bytes([valid.ct[-1] ^ 1])
        assert kem.decaps(valid.sk, altered) == Model(name).decaps(valid.sk, altered)
    assert (kem.offload, kat.judge([valid]).passed) == ("kem", True)


def test_the_timeline_accounts_for_every_job(open_kem):
    kem = open_kem(SMALLEST, "rtl", "z7010", timeline=True)
    kem.keygen()
    jobs = [event for event in kem.profile.timeline if event.is_job]
    assert len(jobs) == kem.profile.jobs
    assert sum(job.fabric_cycles for job in jobs) == kem.profile.fabric_cycles
