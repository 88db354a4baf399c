"""The Cortex-A9's share of an operation: exact instruction counts, and an estimate of latency."""

from dataclasses import dataclass

from frodo_zynq import boards, fabrics
from frodo_zynq.errors import InputError
from frodo_zynq_sim import rtl
from frodo_zynq_sim.a9 import exchange

CPU_MHZ = 667


@dataclass(frozen=True)
class Costs:
    cycles_per_instruction: float
    us_per_job: float
    ns_per_byte: float

    def cpu_ms(self, instructions: int) -> float:
        return instructions * self.cycles_per_instruction / CPU_MHZ / 1000

    def driver_ms(self, jobs: int, bytes_moved: int) -> float:
        return jobs * self.us_per_job / 1e3 + bytes_moved * self.ns_per_byte / 1e6


# docs/performance.md gives the reason for each.
LOW = Costs(cycles_per_instruction=1, us_per_job=5, ns_per_byte=2)
HIGH = Costs(cycles_per_instruction=2, us_per_job=40, ns_per_byte=8)

ASSUMPTIONS = (
    f"Instructions are counted in QEMU. Board time is an estimate, never measured: a Cortex-A9 at\n"
    f"{CPU_MHZ} MHz and {LOW.cycles_per_instruction} to {HIGH.cycles_per_instruction} cycles an "
    f"instruction, plus the fabric's cycles at its clock, plus\n"
    f"{LOW.us_per_job} to {HIGH.us_per_job} us a job and {LOW.ns_per_byte} to {HIGH.ns_per_byte} "
    f"ns a byte moved for the driver and the caches."
)


@dataclass(frozen=True)
class HostProfile:
    instructions: int
    steps: dict[str, int]
    jobs: int
    fabric_cycles: int
    ms_by_part: dict[str, tuple[float, float]]  # the low and the high estimate

    @property
    def latency_ms(self) -> tuple[float, float]:
        low, high = zip(*self.ms_by_part.values(), strict=True)
        return sum(low), sum(high)


def profile(
    algorithm: str,
    fabric: fabrics.FabricLike | None = None,
    offload: str = "all",
    backend: str = "rtl",
) -> dict[str, HostProfile]:
    """Profiles keygen, encaps and decaps. On the cpu backend, `all` means `none`."""
    if backend not in ("cpu", "rtl"):
        raise InputError(
            f"a board's latency needs the fabric's cycles: use the rtl or cpu backend, "
            f"not {backend}"
        )
    if backend == "cpu" and offload not in ("all", "none"):
        raise InputError(f"the cpu backend cannot offload {offload}")
    module = None if backend == "cpu" or offload == "none" else rtl.module(fabric)
    clock_mhz = boards.clock_mhz(fabrics.resolve(fabric).name)
    return {
        name: HostProfile(
            instructions=operation.instructions,
            steps=operation.steps,
            jobs=operation.jobs,
            fabric_cycles=operation.fabric_cycles,
            ms_by_part=_estimate(operation, clock_mhz),
        )
        for name, operation in exchange.measure(algorithm, module, offload or "all").items()
    }


def _estimate(operation: exchange.Operation, clock_mhz: float) -> dict[str, tuple[float, float]]:
    traffic = operation.jobs, operation.bytes_moved
    fabric_ms = operation.fabric_cycles / clock_mhz / 1000
    return {
        "cpu": (LOW.cpu_ms(operation.instructions), HIGH.cpu_ms(operation.instructions)),
        "driver": (LOW.driver_ms(*traffic), HIGH.driver_ms(*traffic)),
        "fabric": (fabric_ms, fabric_ms),
    }
