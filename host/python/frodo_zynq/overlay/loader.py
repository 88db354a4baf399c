"""FrodoOverlay: programs the fabric, checks it, and hands out KEMs and kernels."""

import ctypes
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pynq

from frodo_zynq import fabrics, plugins, shipped
from frodo_zynq.algorithm import Algorithm
from frodo_zynq.console import say
from frodo_zynq.device import Device, DeviceInfo
from frodo_zynq.errors import DeviceError, InputError
from frodo_zynq.fabrics import FabricLike
from frodo_zynq.kem import FrodoKEM
from frodo_zynq.kernels import Kernels
from frodo_zynq.overlay import metadata, ownership
from frodo_zynq.overlay.port import Port
from frodo_zynq.overlay.slcr import Slcr

BITFILE_VARIABLE = "FRODO_ZYNQ_BITFILE"

_REGISTER_BYTES = 0x100


class _Accelerator(Device):
    slcr: Slcr

    @property
    def clock_mhz(self) -> float:
        """That of the last call: a notebook may lower the clock at any time."""
        return self.slcr.checked_mhz


class FrodoOverlay(pynq.Overlay):  # type: ignore[misc]
    """The accelerator on a PYNQ board or, where there is none, on a simulated one.

    Loading checks the metadata, the clock, GP0, the kernel's identity and a known answer.

    `bitfile_name` defaults to $FRODO_ZYNQ_BITFILE, or else to frodo.bit wherever PYNQ finds it,
    or else to the one that is shipped for the board's part, with `fabric` if there is one.
    `fabric` is what the simulated board holds, and what a real one must report.
    `timeout` is the deadline of a job, in seconds. `cacheable` asks for cached DMA buffers,
    which are faster to read but cost a flush for every job. The rest goes to pynq.Overlay.
    """

    def __init__(
        self,
        bitfile_name: str | os.PathLike[str] | None = None,
        *,
        fabric: FabricLike | None = None,
        timeout: float | None = None,
        cacheable: bool = False,
        device: Any = None,
        **options: Any,
    ) -> None:
        pynq_version()
        device = device or find_device()
        self.simulated: bool = device.has_capability("SIMULATED")
        self._fabric, self._timeout, self._cacheable = fabric, timeout, cacheable
        self._claim: ownership.Claim | None = None
        self._kernels: Kernels | None = None
        if bitfile_name is None and self.simulated:
            bitfile_name = device.bitfile_for(fabric)
        self._root: Path = getattr(device, "system_root", Path("/"))
        bitfile = _find_bitfile(bitfile_name, fabric, device, self._root)
        self._hardware = metadata.check(bitfile, self.simulated)
        crystal_mhz = metadata.crystal_mhz(self._root) or self._hardware.crystal_mhz
        self._slcr = Slcr(device, crystal_mhz, self._hardware.clock_mhz)
        super().__init__(str(bitfile), device=device, **options)

    def download(self, dtbo: str | None = None) -> None:
        """Programs the fabric. KEMs and kernels from an earlier load stop working."""
        for _ in self.load_in_stages(dtbo):
            pass
        if self.simulated:
            say(f"Loaded {self}")

    def load_in_stages(self, dtbo: str | None = None) -> Iterator[None]:
        """Pauses once the fabric is programmed, once its clock is set, and once GP0 is safe."""
        self._claim = claim = ownership.Claim(self._root, self._hardware.dma_base)
        try:
            self._program(dtbo)
            state_files = Path(pynq.pl_server.__file__).parent.glob("global_pl_state*.json")
            claim.watch(self.is_loaded, list(state_files))
            yield
            self._slcr.set_clock()
            yield
            self._slcr.connect()
            yield
            claim.accelerator = self._open(claim)
            self._kernels = Kernels(claim.accelerator)
        except BaseException:
            claim.release("the overlay failed to load")
            raise

    def registers(self, address: int | None = None) -> Any:
        """A pynq.MMIO, by default of the DMA."""
        return pynq.MMIO(address or self._hardware.dma_base, _REGISTER_BYTES, device=self.device)

    @property
    def accelerator(self) -> Device:
        """The device behind this overlay's KEMs. (`device` is PYNQ's.)"""
        return self.kernels.device

    @property
    def info(self) -> DeviceInfo:
        """What the kernel says of itself."""
        return self.accelerator.info

    @property
    def kernels(self) -> Kernels:
        """SHAKE, the sampler, AS and S'A, on bytes and numpy arrays."""
        if not self._kernels:
            raise DeviceError("the overlay is not loaded: call download()")
        return self._kernels

    @property
    def clock_mhz(self) -> float:
        """The fabric's clock, from the processor's clock registers."""
        return self._slcr.clock_mhz

    def kem(
        self,
        algorithm: Algorithm | str | None = None,
        offload: str | Iterable[str] = "all",
        **options: bool,
    ) -> FrodoKEM:
        """A FrodoKEM on the `pynq` backend. `options` are those of FrodoKEM."""
        return FrodoKEM(algorithm, "auto", None, offload, device=self.accelerator, **options)

    def close(self) -> None:
        """Leaves the accelerator to other processes. The fabric stays programmed."""
        if self._claim:
            self._claim.release("the overlay has been closed")

    def free(self) -> None:
        self.close()
        super().free()

    def __enter__(self) -> "FrodoOverlay":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        board = "a SIMULATED board (no hardware)" if self.simulated else "this board"
        if not (self._claim and self._claim.accelerator):
            return f"FrodoOverlay, not loaded, for {board}"
        return f"fabric {self.info.fabric} at {self.clock_mhz:g} MHz on {board}"

    def _program(self, dtbo: str | None) -> None:
        try:
            super().download(dtbo)
        except OSError as error:
            raise DeviceError(
                f"cannot program {self.bitfile_name} ({error}): was it built for this board?"
            ) from error

    def _open(self, claim: ownership.Claim) -> Device:
        port = Port(self.device, self.registers(), self._cacheable)
        slcr = self._slcr  # The guard outlives this overlay, and must not keep it alive.

        @contextmanager
        def guard() -> Iterator[None]:
            with claim.held(), port.calling():
                slcr.check()
                yield

        address = ctypes.addressof(port.native)
        device = _Accelerator(
            "pynq", self._fabric, timeout=self._timeout, port=address, guard=guard
        )
        device.slcr = slcr
        return device


def pynq_version() -> str:
    if not pynq.__version__.startswith("3."):
        raise DeviceError(f"a Zynq-7000 overlay needs PYNQ 3.0.1 or 3.1, not {pynq.__version__}")
    return str(pynq.__version__)


def find_device() -> Any:
    if not ownership.on_a_board():
        return plugins.load("board")()
    try:
        return pynq.Device.active_device
    except RuntimeError:
        raise DeviceError(
            "PYNQ finds no device: run as root, after `source /etc/profile.d/xrt_setup.sh`"
        ) from None


def _find_bitfile(
    name: str | os.PathLike[str] | None, fabric: FabricLike | None, device: Any, root: Path
) -> Path:
    name = name or os.environ.get(BITFILE_VARIABLE)
    try:
        return Path(pynq.Bitstream(os.fspath(name or shipped.BITFILE), device=device).bitfile_name)
    except OSError:
        if name:
            raise InputError(f"cannot find {name}: copy it here, along with its .hwh") from None
    return shipped.for_part(shipped.this_part(root), fabrics.resolve(fabric).name if fabric else "")
