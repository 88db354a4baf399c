"""Compiles the DMA model, and links it with a kernel into a backend module."""

import platform
from collections.abc import Sequence
from functools import cache as memoize
from pathlib import Path

from frodo_zynq.paths import ROOT
from frodo_zynq_flow import cache, tools

DMA = ROOT / "sim" / "dma"
KERNEL_INTERFACE = (DMA / "kernel.h", DMA / "options.h")

_PUBLIC_HEADERS = ROOT / "host" / "include"
_FLAGS = ("-fPIC", "-fvisibility=hidden", "-pthread", "-pipe")


@memoize
def toolchain() -> list[cache.Input]:
    """What every compiled thing depends on, besides its own sources and flags."""
    return [tools.run([tools.cxx(), "--version"]), platform.machine(), *_FLAGS]


def compile_together(sources: Sequence[Path], flags: tools.Command, output: Path) -> Path:
    """Compiles the sources as one unit, so that their headers are parsed once."""
    includes = [argument for source in sources for argument in ("-include", source)]
    tools.run([tools.cxx(), *_FLAGS, *flags, *includes, "-xc++", "-c", "-", "-o", output])
    return output


def link_module(kernel_objects: Sequence[Path], output: Path) -> None:
    # Unloading would strand the handlers that a kernel registers for forks and thread exits.
    flags = ["-shared", "-Wl,-z,nodelete", "-Wl,-z,defs", f"-Wl,--version-script={DMA}/exports.map"]
    tools.run([tools.cxx(), *_FLAGS, *flags, _model(), *kernel_objects, "-o", output])


def model_inputs() -> list[cache.Input]:
    files = [*sorted(DMA.glob("*.h")), *_model_sources(), DMA / "exports.map", _PUBLIC_HEADERS]
    return [*toolchain(), Path(__file__), *files]


def _model_sources() -> list[Path]:
    return sorted(path for path in DMA.glob("*.cpp") if not path.stem.endswith("_kernel"))


def _model() -> Path:
    def make(folder: Path) -> None:
        flags: tools.Command = ["-std=c++17", "-O2", "-I", _PUBLIC_HEADERS]
        compile_together(_model_sources(), flags, folder / "model.o")

    return cache.build("dma-model", model_inputs(), make) / "model.o"
