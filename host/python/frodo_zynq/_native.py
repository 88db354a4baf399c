"""Loads libfrodozynq, owns its handles and turns its failures into exceptions."""

import ctypes
import functools
import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from frodo_zynq import _abi, errors, plugins
from frodo_zynq._abi import Constant, Status
from frodo_zynq.errors import DeviceError, FrodoError, InputError
from frodo_zynq.paths import IN_CHECKOUT, PACKAGE
from frodo_zynq.profiles import Profile

PACKAGED = PACKAGE / "lib"
MAX_EVENTS = 8192

BytesLike = bytes | bytearray | memoryview
Guard = Callable[[], AbstractContextManager[None]]

_EXCEPTIONS: dict[int, type[FrodoError]] = {
    Status.ERROR_ARGUMENT: InputError,
    Status.ERROR_LENGTH: InputError,
    Status.ERROR_KEY: InputError,
    Status.ERROR_FORMAT: InputError,
    Status.ERROR_FILE: FrodoError,
    Status.ERROR_MEMORY: FrodoError,
    Status.ERROR_RANDOM: FrodoError,
    Status.ERROR_UNSUPPORTED: errors.UnsupportedError,
    Status.ERROR_NO_DEVICE: errors.NoDeviceError,
    Status.ERROR_TIMEOUT: errors.DeviceTimeoutError,
    Status.ERROR_FAULT: errors.SelfTestError,
}
_EXCEPTIONS_BY_REMEDY: dict[int, type[FrodoError]] = {
    Constant.REMEDY_OVERWRITE: errors.AlreadyExistsError,
    Constant.REMEDY_ALGORITHM: errors.UnnamedAlgorithmError,
}


def library_path() -> Path:
    if chosen := os.environ.get("FRODO_ZYNQ_LIBRARY"):
        return Path(chosen)
    if not IN_CHECKOUT:
        return PACKAGED / "libfrodozynq.so"
    return plugins.load("library")()


@functools.cache
def library() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL(str(library_path()))
    except OSError as error:
        raise FrodoError(f"cannot load libfrodozynq: {error}") from None
    for name, (result, *arguments) in _abi.FUNCTIONS.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


def c_string(text: str | None) -> bytes | None:
    if text is not None and "\0" in text:
        raise InputError(f"{text!r} holds a NUL character")
    return None if text is None else os.fsencode(text)


def call(
    name: str, *arguments: object, guard: Guard = nullcontext, timeline: bool = False
) -> Profile:
    """Calls a function whose last argument is a report."""
    report = _abi.Report(size=ctypes.sizeof(_abi.Report))
    if timeline:
        report.events, report.event_capacity = (_abi.Event * MAX_EVENTS)(), MAX_EVENTS
    with guard():
        status = getattr(library(), name)(*arguments, report)
        if status != Status.OK:
            message = report.message or library().fz_strerror(status)
            kind = _EXCEPTIONS_BY_REMEDY.get(report.remedy) or _EXCEPTIONS.get(status, DeviceError)
            raise kind(message.decode(errors="replace"))
    return Profile.from_report(report)


@contextmanager
def output(length: int) -> Iterator[ctypes.Array[ctypes.c_char]]:
    """A buffer for the library to fill, wiped afterwards."""
    buffer = ctypes.create_string_buffer(length)
    try:
        yield buffer
    finally:
        ctypes.memset(buffer, 0, length)


def sized(data: BytesLike) -> tuple[bytes | ctypes.Array[ctypes.c_char], int]:
    """A pointer and a length. Writable memory is not copied, so its owner can wipe a secret."""
    if isinstance(data, bytes):
        return data, len(data)
    view = memoryview(data)
    if view.readonly or not view.c_contiguous:
        return view.tobytes(), view.nbytes
    return (ctypes.c_char * view.nbytes).from_buffer(view), view.nbytes


class Handle:
    """An fz_device or an fz_kem. Closing it waits for no one, and frees it after the last call."""

    def __init__(
        self, pointer: ctypes.c_void_p, close: Callable[[ctypes.c_void_p], None], port_owner: object
    ) -> None:
        def release(_kept_alive: object) -> None:
            close(pointer)

        self._pointer = pointer
        # The last handle to close uses the port, so each keeps the port's owner alive until then.
        self._release = weakref.finalize(self, release, port_owner)
        # At exit a daemon thread may still be inside the library.
        self._release.atexit = False
        self._lock = threading.Lock()
        self._users = 0
        self.closed = False

    @contextmanager
    def borrow(self) -> Iterator[ctypes.c_void_p]:
        with self._lock:
            if self.closed:
                raise InputError("this object has been closed")
            self._users += 1
        try:
            yield self._pointer
        finally:
            with self._lock:
                self._users -= 1
            self._release_if_unused()

    def close(self) -> None:
        self.closed = True
        self._release_if_unused()

    def _release_if_unused(self) -> None:
        with self._lock:
            unused = self.closed and not self._users
        if unused:
            self._release()
