"""FrodoKEM accelerated in the fabric of a Zynq-7000."""

import importlib
from typing import TYPE_CHECKING

from frodo_zynq.errors import (
    DeviceError,
    DeviceTimeoutError,
    FrodoError,
    InputError,
    SoftwareFallbackWarning,
    ToolError,
)

if TYPE_CHECKING:
    from frodo_zynq.algorithm import Algorithm, algorithms
    from frodo_zynq.device import Device, DeviceInfo
    from frodo_zynq.kem import FrodoKEM
    from frodo_zynq.kernels import Kernels as Kernels
    from frodo_zynq.keys import PublicKey as PublicKey
    from frodo_zynq.keys import SecretKey as SecretKey
    from frodo_zynq.overlay import FrodoOverlay as FrodoOverlay
    from frodo_zynq.profiles import Event, Profile

__all__ = [
    "Algorithm",
    "Device",
    "DeviceError",
    "DeviceInfo",
    "DeviceTimeoutError",
    "Event",
    "FrodoError",
    "FrodoKEM",
    "InputError",
    "Profile",
    "SoftwareFallbackWarning",
    "ToolError",
    "algorithms",
]

# Each is imported when it is first used: that is slow on a board, and pynq may be absent.
_LAZY = {
    "algorithm": ("Algorithm", "algorithms"),
    "device": ("Device", "DeviceInfo"),
    "fabrics": (),
    "kem": ("FrodoKEM",),
    "kernels": ("Kernels",),
    "keys": ("PublicKey", "SecretKey"),
    "overlay": ("FrodoOverlay",),
    "profiles": ("Event", "Profile"),
}

if not TYPE_CHECKING:

    def __getattr__(name):
        for module, names in _LAZY.items():
            if name == module or name in names:
                found = importlib.import_module(f"{__name__}.{module}")
                return found if name == module else getattr(found, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
