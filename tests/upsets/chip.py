"""The accelerator's RTL behind the real library, with every register open to a flip."""

import ctypes
import re
from dataclasses import dataclass
from pathlib import Path

from frodo_zynq import Device
from frodo_zynq_flow import system
from frodo_zynq_flow.lower import WATCHER
from frodo_zynq_setup import cache
from frodo_zynq_sim import rtl

ADAPTER = Path(__file__).with_name("upset_kernel.cpp")
NEVER = 2**32 - 1
BUCKETS, SAMPLES = 8, 16  # as in the adapter
Pause = ctypes.CFUNCTYPE(ctypes.c_uint32, ctypes.c_uint32)


def declared_registers(verilog):
    """Each `reg` of each module. Neither the translator nor XLS uses one for mere logic."""
    text = re.sub(r"//.*|\[[^]]*\]", "", verilog)
    for module, body in re.findall(r"^module (\w+)(.*?)^endmodule", text, re.S | re.M):
        for names in re.findall(r"\breg\s+(?:signed\s+)?(\w+(?:, \w+)*)", body):
            yield from ((module, name) for name in names.split(", "))


def build(verilog, gated=True):
    text = verilog.read_text() + (system.RTL / "gate.v").read_text()
    rules = [f'public_flat_rd -module "{m}" -var "{v}"' for m, v in declared_registers(text)]

    def make(folder):
        (folder / "open.vlt").write_text("\n".join(["`verilator_config", *rules, ""]))

    sources = [cache.build("upsets", rules, make) / "open.vlt", verilog, verilog.with_name(WATCHER)]
    # As on the chip, a flip must meet none of the checks that only a simulation has.
    return rtl.verilate(sources, "upsets", flags=["-DSYNTHESIS"], gated=gated, adapter=ADAPTER)


@dataclass(frozen=True)
class Activity:
    """What a register did in a run."""

    histories: list[int]  # bit i of each tells of the register's bit i
    changes: list[tuple[int, int]]  # a sample: the first cycle of a new value, and its word


class Register(ctypes.Structure):
    """A memory is a register with several words."""

    _fields_ = (
        ("scope", ctypes.c_char_p),
        ("variable", ctypes.c_char_p),
        ("data", ctypes.POINTER(ctypes.c_uint8)),
        ("bits", ctypes.c_uint32),
        ("words", ctypes.c_uint32),
        ("word_bytes", ctypes.c_uint32),
        ("history", ctypes.POINTER(ctypes.c_uint8)),
        ("changes", ctypes.c_uint32 * 2 * SAMPLES),
        ("last_change", ctypes.c_uint32),
        ("weight", ctypes.c_uint32),
    )

    @property
    def name(self):
        path = f"{self.scope.decode()}.{self.variable.decode()}"
        return re.sub(rf".*{rtl.ACCELERATOR}\.(kernel|gated)\.|_process\b", "", path)

    def activity(self):
        size = self.word_bytes
        buckets = [bytes(self.history[i * size : (i + 1) * size]) for i in range(BUCKETS)]
        changes = [tuple(change) for change in self.changes] if self.weight else []
        return Activity([int.from_bytes(bucket, "little") for bucket in buckets], changes)


class Chip:
    """A module serves one at a time."""

    def __init__(self, module):
        # A run waits for all its forks in mid-job, so its deadline is counted in cycles instead.
        self.device = Device("rtl", module=module, timeout=24 * 3600)
        self._module = ctypes.CDLL(str(module))
        self._module.fz_sim_upset_register.restype = ctypes.POINTER(Register)
        self._module.fz_sim_upset_digest.restype = ctypes.c_uint64
        self.registers = {}
        while register := self._module.fz_sim_upset_register(len(self.registers)):
            self.registers[register.contents.name] = register.contents

    def begin(self, pause=None, deadline=NEVER, survey=False):
        """Counts cycles from 0. `pause(cycle)` is called then, and in each that it returns."""
        self._pause = pause and Pause(pause)
        self._module.fz_sim_upset_begin(self._pause, ctypes.c_uint32(deadline), survey)

    def flip(self, name, word, bit):
        register = self.registers[name]
        register.data[word * register.word_bytes + bit // 8] ^= 1 << bit % 8
        self._module.fz_sim_upset_settle()

    def digest(self):
        """Two runs with the same digest in the same cycle end alike."""
        return self._module.fz_sim_upset_digest()

    def last_reply(self):
        """The cycle in which the latest reply beat left."""
        return self._module.fz_sim_upset_last_reply()
