"""Runs the first official case on a circuit that was decoded from a bitstream."""

import ctypes
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from frodo_zynq import kat
from frodo_zynq.console import say
from frodo_zynq.device import Device
from frodo_zynq.errors import DeviceError
from frodo_zynq.kem import FrodoKEM
from frodo_zynq_flow.circuit import Circuit
from frodo_zynq_sim import circuit

# The circuit runs at some ten thousand cycles a second.
_JOB_DEADLINE_S = 1800


class _Stopwatch:
    """Notes the cycles that each call takes at the processor's pins.

    The circuit's clock stands still while the host works. So each operation comes as early as any
    host could send it, and waits for whatever clean-up the last one left.
    """

    def __init__(self, module: Path) -> None:
        self._now = ctypes.CDLL(str(module)).fz_sim_circuit_cycles
        self._now.restype = ctypes.c_uint64
        self.laps: list[int] = []

    @contextmanager
    def lap(self) -> Iterator[None]:
        start = self._now()
        yield
        if cycles := self._now() - start:
            self.laps.append(cycles)


def official(decoded: Circuit, algorithms: Iterable[str], aes_too: bool = False) -> dict[str, Any]:
    """With `aes_too`, a fabric that has AES runs each algorithm's AES variant as well."""
    module, names = circuit.module(decoded), list(algorithms)
    watch = _Stopwatch(module)
    exchanges, back_to_back = {}, {}
    with Device("rtl", module=module, timeout=_JOB_DEADLINE_S, guard=watch.lap) as device:
        if aes_too and "aes" in device.info.generators:
            names += [name.replace("SHAKE", "AES") for name in names]
        for name in names:
            say(f"Running {name} on the decoded circuit")
            with FrodoKEM(name, device=device) as kem:
                watch.laps.clear()
                exchange = exchanges[name] = kat.exchange(kem)
            _demand(kat.judge([exchange]).passed, name)
            back_to_back[name] = dict(zip(exchange.profiles, watch.laps, strict=True))
        # The first operation followed no other, and none has followed the last.
        for name in names[:1]:
            with FrodoKEM(name, device=device) as kem:
                keys = kem.keygen(kat.coins(kem.algorithm, 0)[0])
            _demand(keys == (exchanges[name].pk, exchanges[name].sk), name)
            back_to_back[name]["keygen"] = watch.laps[-1]
        cycles = {
            name: {operation: each.fabric_cycles for operation, each in exchange.profiles.items()}
            for name, exchange in exchanges.items()
        }
        return {"fabric": device.info.fabric, "cycles": cycles, "back_to_back_cycles": back_to_back}


def _demand(is_right: bool, algorithm: str) -> None:
    if not is_right:
        raise DeviceError(f"the bitstream gives a wrong answer for {algorithm}")
