"""RTL simulation: the kernel's Verilog, compiled by Verilator into a module."""

import json
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from frodo_zynq import block_design, fabrics
from frodo_zynq.errors import InputError
from frodo_zynq_flow import cache, tools
from frodo_zynq_flow.system import SYSTEM, dma_sources
from frodo_zynq_sim import native

TOP = "frodo_kernel"

_VERILATOR_FLAGS = (
    *("--cc", "-O3", "-Wno-fatal", "-Wno-lint", "-Wno-style"),
    *("--x-assign", "fast", "--x-initial", "unique"),
    *("--output-split", "0", "--output-split-cfuncs", "500"),
)
_FAST_FLAGS = ("-O2",)


def module(
    fabric: fabrics.FabricLike | None = None, *, trace: bool = False, system: bool = False
) -> Path:
    """With `trace`, a slower module that accepts the option trace=FILE.

    With `system`, the DMA is the Verilog of overlay/rtl, and not the model of AMD's.
    """
    from frodo_zynq_flow.lower import kernel_verilog

    chosen = fabrics.resolve(fabric)
    # Names everything that is missing at once, before the lowering takes its time.
    tools.programs({"verilator": "verilator", "clang++-19": "clang-19"})
    return verilate([kernel_verilog(chosen)], chosen.name, trace=trace, system=system)


def module_of(verilog: Path) -> Path:
    """From another compiler's Verilog for the accelerator: a folder as Vitis HLS writes, or a file."""
    sources = [verilog] if verilog.is_file() else sorted(verilog.glob("*.v"))
    if not any(re.search(rf"\bmodule\s+{TOP}\b", s.read_text(errors="replace")) for s in sources):
        raise InputError(f"{verilog} has no Verilog module {TOP}")
    with tempfile.TemporaryDirectory() as folder:
        for source in sources:
            # Vitis fills its ROMs from files that it names relative to the folder.
            text = source.read_text(errors="replace")
            for table in source.parent.glob("*.dat"):
                text = text.replace(f'"./{table.name}"', json.dumps(str(table.absolute())))
            Path(folder, source.name).write_text(text)
        flags = ["--no-timing", f"-I{sources[0].parent.absolute()}"]
        return verilate(sorted(Path(folder).iterdir()), "given", flags=flags)


def verilate(
    sources: Sequence[Path],
    name: str,
    *,
    trace: bool = False,
    flags: Sequence[str] = (),
    system: bool = False,
) -> Path:
    """Builds a module from any Verilog whose top has the kernel's ports, such as a netlist."""
    file_name = f"libfrodozynq-rtl-{name}.so"
    options = [*_VERILATOR_FLAGS, *(["--trace"] if trace else []), *flags]
    adapter, defines = native.DMA / "rtl_kernel.cpp", []
    if system:
        adapter, defines = native.SYSTEM / "rtl_logic.cpp", native.system_flags()
        sources = [*sources, *dma_sources()]
        options.append(f"-GBASE={block_design.load().dma_base}")
    options += ["--top-module", SYSTEM if system else TOP]

    def compile_kernel(folder: Path) -> None:
        work = folder / "verilated"
        tools.run([_verilator(), *options, "--Mdir", work, *sources])
        generated = sorted(work.glob("*.cpp"))
        slow = [path for path in generated if path.stem.endswith(("__Slow", "__Syms"))]
        fast = [path for path in generated if path not in slow]
        common = [*runtime_flags(trace), f"-I{work}", *defines]
        native.compile_together(slow, [*common, "-O0"], folder / "slow.o")
        native.compile_together([*fast, adapter], [*common, *_FAST_FLAGS], folder / "fast.o")
        shutil.rmtree(work)

    headers = [*native.KERNEL_INTERFACE, native.DMA / "verilated_top.h", native.SYSTEM / "logic.h"]
    inputs = [*_tool_inputs(), *headers, adapter, *sources, *options, *defines[1:], *_FAST_FLAGS]
    notice = f"Compiling the {name} kernel's Verilog with Verilator (once; the result is cached)"
    kernel = cache.build("rtl-kernel", inputs, compile_kernel, notice)

    def link(folder: Path) -> None:
        objects = [*sorted(kernel.glob("*.o")), _runtime(trace)]
        native.link_module(objects, folder / file_name, system)

    return cache.build("rtl", [*native.model_inputs(system), kernel.name, name], link) / file_name


def runtime_flags(trace: bool = False) -> list[str]:
    include = _runtime_folder()
    defines = [f"-DVM_TRACE={trace:d}", "-DVM_COVERAGE=0", "-DVM_SC=0"]
    return ["-std=c++17", *defines, f"-isystem{include}", f"-isystem{include / 'vltstd'}"]


def _verilator() -> Path:
    return tools.program("verilator")


def _runtime_folder() -> Path:
    return Path(tools.run([_verilator(), "--getenv", "VERILATOR_ROOT"]).strip(), "include")


def _tool_inputs() -> list[cache.Input]:
    return [*native.toolchain(), tools.run([_verilator(), "--version"])]


def _runtime(trace: bool) -> Path:
    names = ["verilated.cpp", "verilated_threads.cpp", *(["verilated_vcd_c.cpp"] if trace else [])]
    flags = [*runtime_flags(trace), "-O1"]

    def make(folder: Path) -> None:
        native.compile_together([_runtime_folder() / n for n in names], flags, folder / "runtime.o")

    return cache.build("verilator-runtime", [*_tool_inputs(), *names, *flags], make) / "runtime.o"
