"""The PYNQ overlay. `pynq` itself is imported only with FrodoOverlay. See docs/usage.md."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING

from frodo_zynq import plugins
from frodo_zynq.device import Device
from frodo_zynq.errors import DeviceError
from frodo_zynq.overlay import ownership
from frodo_zynq.paths import IN_CHECKOUT

if TYPE_CHECKING:
    from frodo_zynq.overlay.loader import FrodoOverlay as FrodoOverlay


def current_device() -> Device:
    """The accelerator of the overlay that this process has loaded."""
    claim = ownership.Claim.current
    if not (claim and claim.accelerator):
        raise DeviceError("no overlay is loaded: create a FrodoOverlay first")
    return claim.accelerator


def board_device() -> Device:
    """Like `current_device`, but on a board it loads frodo.bit if need be."""
    if ownership.Claim.current:
        return current_device()
    if not ownership.on_a_board():
        raise DeviceError(
            "the pynq backend found no board. In Python, FrodoOverlay() loads a simulated one"
        )
    device: Device = load_loader().FrodoOverlay().accelerator
    return device


def load_loader() -> ModuleType:
    """Imports pynq, or says how to get it."""
    if not find_spec("pynq"):
        if ownership.on_a_board():
            raise DeviceError("pynq is not installed here: source /etc/profile.d/pynq_venv.sh")
        if not IN_CHECKOUT:
            raise DeviceError("the simulated board needs a clone: run `make notebooks` in one")
        plugins.load("requirements")("overlay")
    return import_module(f"{__name__}.loader")


if not TYPE_CHECKING:

    def __getattr__(name):
        if name != "FrodoOverlay":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return load_loader().FrodoOverlay
