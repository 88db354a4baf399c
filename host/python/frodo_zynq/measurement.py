"""The document of `frodo-zynq profile --json`: one checked exchange, with what it cost."""

import statistics
from typing import Any

from frodo_zynq import estimate, kat, plugins
from frodo_zynq.errors import DeviceError
from frodo_zynq.fabrics import FabricLike
from frodo_zynq.kem import OPERATIONS, FrodoKEM
from frodo_zynq.profiles import Profile

Document = dict[str, Any]

RUNS = 21

_CALIBRATION_VALUES = 8192


def measure(kem: FrodoKEM, runs: int = RUNS) -> Document:
    """Runs the first official case. On a board, that warms up for `runs` timed repeats."""
    device = kem.device.info
    profiles = checked_exchange(kem).profiles
    operations: dict[str, dict[str, Any]] = {name: p.as_dict() for name, p in profiles.items()}
    if device.fabric and not device.simulated:
        repeats = [checked_exchange(kem).profiles for _ in range(runs)]
        rate = _copying_ns_per_byte(kem, runs)
        operations = {name: _timed([run[name] for run in repeats], rate) for name in OPERATIONS}
    for name, operation in operations.items():
        operation["keccak_bound_cycles"] = kem.keccak_bound(name)
    return {**kem.setup, "operations": operations}


def checked_exchange(kem: FrodoKEM) -> kat.Exchange:
    exchange = kat.exchange(kem)
    if not kat.judge([exchange]).passed:
        raise DeviceError(
            f"{kem.algorithm} on {kem.backend} with offload {kem.offload} "
            "did not give the official answer"
        )
    return exchange


def add_estimate(
    document: Document,
    fabric: FabricLike | None,
    assumptions: estimate.Assumptions = estimate.USUAL,
    dma: str = "",
) -> None:
    """Counts a Cortex-A9's instructions for the same exchange, and estimates a board's times."""
    backend = "cpu" if document["backend"] == "cpu" else "rtl"
    hosts = plugins.load("a9").profile(
        document["algorithm"],
        fabric,
        document["offload"],
        backend,
        assumptions=assumptions,
        clock_mhz=document["clock_mhz"],
        options=dma,
    )
    for name, host in hosts.items():
        document["operations"][name] |= {
            "host_instructions": host.instructions,
            "host_instructions_by_step": host.steps,
            "estimated_latency_ms": host.latency_ms,
            "estimated_ms_by_part": host.ms_by_part,
            "estimated_copying_ms": host.copying_ms,
        }
    document["assumptions"] = str(assumptions)


def add_m4(document: Document) -> None:
    """Counts a Cortex-M4's instructions and stack for the same algorithm, and estimates cycles."""
    m4 = plugins.load("m4")
    for name, operation in m4.measure(document["algorithm"]).items():
        document["operations"][name] |= {
            "host_instructions": operation.instructions,
            "estimated_cycles": operation.estimated_cycles,
            "stack_bytes": len(operation.stack),
        }
    document["assumptions"] = m4.ASSUMPTIONS


def _timed(profiles: list[Profile], copying_ns_per_byte: float) -> dict[str, Any]:
    """The counters of the median run, so that its parts add up."""
    ordered = sorted(profiles, key=_ms)
    median = ordered[len(ordered) // 2]
    spread = {"median": _ms(median), "min": _ms(ordered[0]), "max": _ms(ordered[-1])}
    copying_ns = min(median.host_ns, round(copying_ns_per_byte * median.bytes_moved))
    return {
        **median.as_dict(),
        "copying_ns": copying_ns,
        "measured_latency_ms": spread | {"runs": len(ordered)},
    }


def _ms(profile: Profile) -> float:
    return (profile.host_ns + profile.device_ns) / 1e6


def _copying_ns_per_byte(kem: FrodoKEM, runs: int) -> float:
    """From a job for which the host does nothing but copy, as many bytes in as out."""
    from frodo_zynq.kernels import Kernels  # numpy is slow to load on a board.

    kernels, rates = Kernels(kem.device), []
    for _ in range(runs):
        kernels.sample(kem.algorithm.n, [0] * _CALIBRATION_VALUES)
        assert kernels.profile
        rates.append(kernels.profile.host_ns / kernels.profile.bytes_moved)
    return statistics.median(rates)
