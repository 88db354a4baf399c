"""One user of the DMA at a time, and only while the fabric still holds our design."""

import fcntl
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import ClassVar

from frodo_zynq.device import Device
from frodo_zynq.errors import DeviceError

# Relative to the root of the file system, which a simulated board replaces.
LOCK = "run/lock/frodo-zynq.lock"
FIRMWARE = "sys/class/fpga_manager/fpga0/firmware"
PLATFORM_DEVICES = "sys/bus/platform/devices"
DRIVER_NODE = "dev/frodo0"

_RELOADED = "the fabric was reloaded after this object was made: use a new FrodoOverlay"
_DRIVER_ADVICE = 'use backend="linux", or remove the device-tree overlay'


def on_a_board() -> bool:
    return Path("/", FIRMWARE).exists()


class Claim:
    """Taken before the fabric is programmed. It replaces this process's earlier claim."""

    current: ClassVar["Claim | None"] = None

    def __init__(self, root: Path, dma_base: int) -> None:
        if driver := next((root / PLATFORM_DEVICES).glob(f"{dma_base:x}.*/driver"), None):
            raise DeviceError(
                f"the kernel driver {driver.resolve().name} owns the DMA: {_DRIVER_ADVICE}"
            )
        if Claim.current:
            Claim.current.release(_RELOADED)
        self.accelerator: Device | None = None
        self._root = root
        self._driver_node = os.fspath(root / DRIVER_NODE)
        self._process = os.getpid()
        self._in_use = threading.RLock()
        self._lost: str | None = None
        self._files = ExitStack()
        self._lock = _take_lock(root / LOCK)
        self._files.callback(os.close, self._lock)
        self._is_loaded: Callable[[], bool] = lambda: True
        self._written: dict[int, int] = {}
        Claim.current = self

    def watch(self, is_loaded: Callable[[], bool], state_files: Sequence[Path]) -> None:
        """Whoever programs the fabric writes to the FPGA manager, and PYNQ to its state files."""
        self._is_loaded = is_loaded
        for path in (self._root / FIRMWARE, *state_files):
            if path.exists():
                # Held open, because sysfs may forget the times of a file that is not.
                descriptor = os.open(path, os.O_PATH)
                self._files.callback(os.close, descriptor)
                self._written[descriptor] = os.fstat(descriptor).st_mtime_ns

    @contextmanager
    def held(self) -> Iterator[None]:
        """Touching the registers of another design can hang the processor, so this looks first."""
        if os.getpid() != self._process:
            raise DeviceError("the overlay belongs to the process that loaded it, not to its child")
        with self._in_use:
            if not self._lost and (reason := self._intrusion()):
                self.release(reason)
            if self._lost:
                raise DeviceError(self._lost)
            yield

    def release(self, reason: str) -> None:
        if Claim.current is self:
            Claim.current = None
        if os.getpid() != self._process:
            self._files.close()
            return
        with self._in_use:
            if self._lost:
                return
            self._lost = reason
            # The library's handles keep this claim alive, so it must let go of them.
            self.accelerator, self._is_loaded = None, lambda: False
            # Closing alone would leave the lock with any forked child.
            fcntl.flock(self._lock, fcntl.LOCK_UN)
            self._files.close()

    def _intrusion(self) -> str | None:
        if os.access(self._driver_node, os.F_OK):
            return f"the kernel driver has taken the DMA: {_DRIVER_ADVICE}"
        rewritten = any(os.fstat(file).st_mtime_ns != at for file, at in self._written.items())
        return _RELOADED if rewritten or not self._is_loaded() else None


def _take_lock(path: Path) -> int:
    try:
        lock = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o644)
    except OSError as error:
        raise DeviceError(f"{path}: {error.strerror}. PYNQ needs root") from None
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        holder = os.read(lock, 16).decode(errors="replace").strip()
        os.close(lock)
        who = f"process {holder}" if holder.isdigit() else "another process"
        raise DeviceError(
            f"the accelerator is in use by {who}. If that is a notebook, "
            "call overlay.close() in it or shut down its kernel"
        ) from None
    os.ftruncate(lock, 0)
    os.write(lock, b"%d\n" % os.getpid())
    return lock
