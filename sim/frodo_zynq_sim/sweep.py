"""Measures fabrics one after another: a known answer, simulated cycles and synthesised area."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np

from frodo_zynq import _native, boards, build_record, fabrics, measurement, partitions, shipped
from frodo_zynq.algorithm import Algorithm
from frodo_zynq.console import say
from frodo_zynq.device import Device
from frodo_zynq.kernels import SECRET_ROWS, SEED_BYTES, Kernels
from frodo_zynq.measurement import Measurement
from frodo_zynq_flow import database, synth
from frodo_zynq_setup import cache
from frodo_zynq_sim import rtl

# With the named fabrics, these cover the architectures of the published designs.
OTHER_POINTS = (
    "tiny,multipliers=1",
    "tiny,multipliers=8",
    "tiny,multipliers=16",
    "tiny,multipliers=32",
    "z7020,lanes=4,generator=shake",
    "z7020,lanes=4,generator=trivium",
)


@dataclass(frozen=True)
class Point:
    name: str  # as the caller chose the fabric
    fabric: fabrics.Fabric
    synthesis: synth.Synthesis
    measured: Measurement
    product_cycles: int  # of A S alone

    @property
    def routed(self) -> bool:
        """Whether a shipped bitstream holds this fabric. If not, its clock is only assumed."""
        return any(build_record.read(path).fabric == self.name for path in shipped.bitfiles())

    @property
    def budget(self) -> synth.Area | None:
        part = synth.PARTS.get(database.device_of(self.fabric.part))
        return part.budget if part else None

    @property
    def fits(self) -> bool | None:
        if not self.budget:
            return None
        needs = zip(astuple(self.synthesis.total), astuple(self.budget), strict=True)
        return all(used <= room for used, room in needs)

    def as_json(self) -> dict[str, object]:
        """The fields of `synth --json` and of `profile --json`, and the sweep's own."""
        return {
            **synth.report(self.fabric),
            **self.measured.as_json(),
            "fabric": self.name,
            "settings": self.fabric.settings,
            "product_cycles": self.product_cycles,
            "routed": self.routed,
            "budget_lut": self.budget.lut if self.budget else None,
        }


def sweep(choices: Sequence[str], algorithm: Algorithm, host: str = "native") -> list[Point]:
    """Every step is cached, so an interrupted sweep resumes where it stopped."""
    resolved = [fabrics.resolve(choice) for choice in choices]  # refuses a bad one before any work
    points = []
    for number, (choice, fabric) in enumerate(zip(choices, resolved, strict=True), 1):
        say(f"[{number}/{len(choices)}] {choice}")
        measured, product_cycles = _cached_simulation(fabric, algorithm)
        measured.clock_mhz = boards.clock_mhz(fabric.name)  # It may be newer than the cache.
        if host == "a9" and measured.offload != "kem":
            measurement.add_estimate(measured, fabric)
        points.append(Point(choice, fabric, synth.synthesise(fabric), measured, product_cycles))
    return points


def _cached_simulation(fabric: fabrics.Fabric, algorithm: Algorithm) -> tuple[Measurement, int]:
    def make(folder: Path) -> None:
        measured, product_cycles = _simulate(fabric, algorithm)
        (folder / "point.json").write_text(json.dumps([measured.as_json(), product_cycles]))

    inputs: list[cache.Input] = [
        rtl.module(fabric),
        _native.library_path(),
        Path(__file__),
        algorithm.name,
    ]
    saved = cache.build("sweep", inputs, make) / "point.json"
    document, product_cycles = json.loads(saved.read_text())
    return Measurement.from_json(document), product_cycles


def _simulate(fabric: fabrics.Fabric, algorithm: Algorithm) -> tuple[Measurement, int]:
    with Device("rtl", fabric) as device:
        measured = partitions.measure(device, algorithm, _most(device, algorithm))
        # The product alone is the only figure that Trivium has, since the KEM never uses it.
        kernels = Kernels(device)
        secret = np.zeros((SECRET_ROWS, algorithm.n), np.int16)
        has_it = algorithm.generator in device.info.generators and fabric.generator != "trivium"
        generator = algorithm.generator if has_it else fabric.generator
        kernels.a_times_s(bytes(SEED_BYTES), secret, generator=generator)
        assert kernels.profile
        return measured, kernels.profile.fabric_cycles


def _most(device: Device, algorithm: Algorithm) -> str:
    """All that the fabric can do, where `all` is only what it does faster than the CPU."""
    if algorithm.generator not in device.info.generators:
        return "shake,as,sa,sample"
    return "kem" if device.info.whole_kem else partitions.FUSED[-1]
