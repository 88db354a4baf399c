"""Hands PYNQ's registers and buffers to the C library's DMA driver. See frodozynq_port.h."""

import ctypes
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, Structure, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

import pynq

from frodo_zynq._abi import Constant, Status
from frodo_zynq.errors import DeviceError, FrodoError

BUFFER_BYTES = (196608, 65536)
COUNTS_CYCLES, SIMULATED = 1, 2
ERROR_DEVICE, ERROR_INTERRUPTED = 10, 14

_Read = CFUNCTYPE(c_int, c_void_p, c_uint32, POINTER(c_uint32))
_Write = CFUNCTYPE(c_int, c_void_p, c_uint32, c_uint32)
_Sync = CFUNCTYPE(c_int, c_void_p, c_int, c_size_t)
_Wait = CFUNCTYPE(c_int, c_void_p)
_LastError = CFUNCTYPE(c_void_p, c_void_p)


class NativeBuffer(Structure):
    _fields_ = (("bus_address", c_uint64), ("data", c_void_p), ("size", c_size_t))


class NativePort(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("context", c_void_p),
        ("buffers", NativeBuffer * 2),
        ("read32", _Read),
        ("write32", _Write),
        ("sync_to_device", _Sync),
        ("sync_from_device", _Sync),
        ("wait", _Wait),
        ("last_error", _LastError),
        ("close", c_void_p),
        ("flags", c_uint32),
        ("registers", c_void_p),
        ("clock_hz", c_uint64),
    )


class Port:
    """On a board the library gets the mapped registers and uncached buffers, whose syncs do
    nothing, so a job runs no Python. Anything else goes through PYNQ's own calls."""

    def __init__(self, device: Any, registers: Any, cacheable: bool) -> None:
        self._device = device
        self._mmio = registers
        try:
            self.buffers = [
                pynq.allocate(size, "u1", target=device, cacheable=cacheable)
                for size in BUFFER_BYTES
            ]
        except RuntimeError as error:
            raise DeviceError(f"no contiguous memory for the DMA's buffers: {error}") from None
        self._failure: BaseException | None = None
        self._cause = cause = ctypes.create_string_buffer(Constant.MESSAGE_SIZE)
        self._interrupted = self._abandoned = False

        self.native = native = NativePort(size=ctypes.sizeof(NativePort), flags=COUNTS_CYCLES)
        for index, buffer in enumerate(self.buffers):
            native.buffers[index] = (buffer.device_address, buffer.ctypes.data, buffer.nbytes)
        native.last_error = _LastError(lambda _: ctypes.addressof(cause))
        mapped = device.has_capability("MEMORY_MAPPED")
        if mapped:
            native.registers = self._mmio.array.ctypes.data
        else:
            native.read32 = _Read(self._callback(self._read))
            native.write32 = _Write(self._callback(self._mmio.write))
        self._calls_back = cacheable or not mapped
        if self._calls_back:
            native.sync_to_device = _Sync(self._callback(self._flush))
            native.sync_from_device = _Sync(self._callback(self._invalidate))
        if device.has_capability("SIMULATED"):
            native.flags |= SIMULATED
            native.wait = _Wait(self._callback(self._advance))

    @contextmanager
    def calling(self) -> Iterator[None]:
        """ctypes drops an exception in a callback, so Ctrl-C and errors wait for the call's end."""
        handler = None
        if self._calls_back and threading.current_thread() is threading.main_thread():
            handler = signal.getsignal(signal.SIGINT)
        self._failure, self._cause.value = None, b""
        self._interrupted = self._abandoned = False
        if callable(handler):
            signal.signal(signal.SIGINT, self._note_interrupt)
        try:
            yield
        except FrodoError:
            if not self._failure:
                raise
        else:
            if isinstance(self._failure, Exception):  # Software stood in, and reports the cause.
                self._failure = None
        finally:
            if callable(handler):
                signal.signal(signal.SIGINT, handler)
            if self._interrupted:
                signal.raise_signal(signal.SIGINT)
        if self._failure:
            raise self._failure

    def _note_interrupt(self, *_: object) -> None:
        self._interrupted = True

    def _callback(self, function: Callable[..., int | None]) -> Callable[..., int]:
        def call(_context: int, *arguments: object) -> int:
            try:
                return function(*arguments) or Status.OK
            except BaseException as error:
                self._failure = self._failure or error
                self._cause.value = f"PYNQ: {error!r}".encode()[: Constant.MESSAGE_SIZE - 1]
                return ERROR_DEVICE

        return call

    def _read(self, offset: int, value: Any) -> None:
        value[0] = self._mmio.read(offset)

    def _flush(self, buffer: int, length: int) -> None:
        self.buffers[buffer][:length].flush()

    def _invalidate(self, buffer: int, length: int) -> None:
        self.buffers[buffer][:length].invalidate()

    def _advance(self) -> int:
        # Only once, since the reset that follows has to wait too.
        if self._interrupted and not self._abandoned:
            self._abandoned = True
            return ERROR_INTERRUPTED
        return Status.OK if self._device.advance() else Status.ERROR_TIMEOUT
