"""C simulation: the kernel compiled against AMD's headers, as a module or with its test bench."""

import argparse
import os
import subprocess
from pathlib import Path

from frodo_zynq import fabrics
from frodo_zynq.errors import InputError, ToolError
from frodo_zynq.paths import HLS, ROOT
from frodo_zynq_setup import cache, tools
from frodo_zynq_sim import amd_headers, native

_FALLBACK = ROOT / "flow" / "include"
_CHECKED_STREAM = ROOT / "sim" / "include"
_KERNEL = HLS / "frodo_kernel.cpp"
_TESTBENCH = HLS / "testbench.cpp"
# Without the macro, AMD's current headers want MPFR for floating point that we do not use.
_HEADER_FLAGS = ("-DHLS_NO_XIL_FPO_LIB",)
_KERNEL_FLAGS = ("-std=c++14", "-O2")
_TESTBENCH_FLAGS = ("-std=c++14", "-O1", "-pthread")
_ADAPTER_FLAGS = ("-std=c++17", "-O2")


def hls_include() -> Path:
    """The folder of AMD's headers: $HLS_INCLUDE, or else a copy that is fetched on first use."""
    if chosen := os.environ.get("HLS_INCLUDE"):
        folder = Path(chosen).expanduser().absolute()
        if not (folder / "ap_int.h").is_file():
            raise InputError(f"HLS_INCLUDE: there is no ap_int.h in {folder}")
        return folder
    notice = f"Fetching AMD's HLS headers from the {amd_headers.PACKAGE} wheel"
    try:
        return cache.build("amd-headers", [amd_headers.SHA256], amd_headers.fetch, notice)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ToolError(str(error)) from None


def include_flags() -> list[str]:
    return [*_HEADER_FLAGS, f"-I{HLS}", f"-isystem{hls_include()}", f"-isystem{_FALLBACK}"]


def checked_flags() -> list[str]:
    """AMD's integers, with streams that stop where AMD's would read on and invent words."""
    folders = (_CHECKED_STREAM, _FALLBACK, hls_include())
    return [*_HEADER_FLAGS, f"-I{HLS}", *(f"-isystem{folder}" for folder in folders)]


def module(fabric: fabrics.FabricLike | None = None) -> Path:
    chosen = fabrics.resolve(fabric)
    name = f"libfrodozynq-csim-{chosen.name}.so"
    objects = [_adapter(), _kernel(chosen)]
    inputs = [*native.model_inputs(), *objects]
    return cache.build("csim", inputs, lambda f: native.link_module(objects, f / name)) / name


def testbench(fabric: fabrics.FabricLike | None = None) -> Path:
    """The program that Vitis would build for its own C simulation."""
    chosen = fabrics.resolve(fabric)

    def make(folder: Path) -> None:
        flags = [*_TESTBENCH_FLAGS, f"-I{chosen.include}", *include_flags()]
        tools.run([tools.cxx(), *flags, _TESTBENCH, _KERNEL, "-o", folder / "testbench"])

    return cache.build("testbench", [*_kernel_inputs(chosen), _TESTBENCH], make) / "testbench"


def _common_inputs() -> list[cache.Input]:
    # Vitis's own include folder is large, and a change of release shows in the headers at its top.
    flags = [*_HEADER_FLAGS, *_KERNEL_FLAGS, *_TESTBENCH_FLAGS, *_ADAPTER_FLAGS]
    headers = [_FALLBACK, _CHECKED_STREAM, *sorted(hls_include().glob("*.h"))]
    return [*native.toolchain(), *flags, *headers]


def _kernel_inputs(fabric: fabrics.Fabric) -> list[cache.Input]:
    headers = sorted(path for path in HLS.rglob("*.h") if path.name != fabrics.HEADER)
    return [*_common_inputs(), *headers, _KERNEL, fabric.header]


def _kernel(fabric: fabrics.Fabric) -> Path:
    def make(folder: Path) -> None:
        flags = [*_KERNEL_FLAGS, f"-I{fabric.include}", *checked_flags()]
        native.compile_together([_KERNEL], flags, folder / "kernel.o")

    notice = f"Compiling the {fabric.name} kernel for C simulation (once; the result is cached)"
    return cache.build("csim-kernel", _kernel_inputs(fabric), make, notice) / "kernel.o"


def _adapter() -> Path:
    source = native.DMA / "csim_kernel.cpp"

    def make(folder: Path) -> None:
        flags = [*_ADAPTER_FLAGS, *checked_flags()]
        native.compile_together([source], flags, folder / "adapter.o")

    inputs = [*_common_inputs(), *native.KERNEL_INTERFACE, source, HLS / "frodo_kernel.h"]
    return cache.build("csim-adapter", inputs, make) / "adapter.o"


def main() -> None:
    parser = argparse.ArgumentParser(description="Build and run the kernel's C test bench.")
    parser.add_argument("fabric", nargs="?", help="a name, a fabric.h or settings")
    with tools.as_program():
        program = testbench(parser.parse_args().fabric or None)
    os.execv(program, (program,))


if __name__ == "__main__":
    main()
