"""RTL simulation: the kernel's Verilog, compiled by Verilator into a module."""

import argparse
import json
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from frodo_zynq import block_design, fabrics
from frodo_zynq.errors import InputError
from frodo_zynq_flow.system import SYSTEM, dma_sources
from frodo_zynq_setup import cache, tools
from frodo_zynq_sim import native

TOP = "frodo_kernel"
# The kernel behind the job gate, in overlay/rtl.
ACCELERATOR = "frodo_accelerator"

VERILATOR_FLAGS = (
    *("--cc", "-O3", "-Wno-fatal", "-Wno-lint", "-Wno-style"),
    *("--x-assign", "fast", "--x-initial", "unique"),
    *("--output-split", "0", "--output-split-cfuncs", "500"),
)
_FAST_FLAGS = ("-O2",)
# A wider register is data, or a counter that changes in every cycle.
_FLAG = re.compile(r"^  reg \[[0-3]:0\] (\w+_r\d+) =", re.MULTILINE)


def module(
    fabric: fabrics.FabricLike | None = None,
    *,
    trace: bool = False,
    fst: bool = False,
    everything: bool = False,
    system: bool = False,
) -> Path:
    """With `trace`, a slower module that accepts the option trace=FILE, and writes VCD or `fst`.

    The waveform has the streams and each process's state, or else `everything`.
    With `system`, the DMA is the Verilog of overlay/rtl, and not the model of AMD's.
    """
    from frodo_zynq_flow.lower import WATCHER, kernel_verilog

    chosen = fabrics.resolve(fabric)
    # Names everything that is missing at once, before the lowering takes its time.
    tools.programs({"verilator": "verilator", "clang++-19": "clang-19"})
    sources = [kernel_verilog(chosen)]
    if not system:
        sources.append(sources[0].with_name(WATCHER))
    if trace and not everything:
        sources.insert(0, _overview(sources[0]))
    return verilate(sources, chosen.name, trace=trace, fst=fst, system=system)


def _overview(verilog: Path) -> Path:
    """Has Verilator trace the ports, each FIFO's handshake, and the flags of each process."""
    rules = ["`verilator_config", 'tracing_off -scope "*"']
    text = verilog.read_text()
    top = text[text.index(f"module {TOP} (") :]
    signals = re.findall(r"^  (?:in|out)put wire (?:\S+ )?(\w+)", top, re.MULTILINE)
    for stream in re.findall(r" (\w+)_fifo \($", top, re.MULTILINE):
        signals += [f"{stream}_{end}" for end in ("push", "room", "pop", "valid")]
    for name in re.findall(r" (\w+)_process \($", top, re.MULTILINE):
        body = text[text.index(f"module {TOP}_{name} (") :].partition("endmodule")[0]
        signals += [f"{name}_process.{s}" for s in ("first_done", *_FLAG.findall(body))]
    rules += [f'tracing_on -scope "{ACCELERATOR}.kernel.{signal}"' for signal in signals]

    def make(folder: Path) -> None:
        (folder / "overview.vlt").write_text("\n".join([*rules, ""]))

    return cache.build("trace", rules, make) / "overview.vlt"


def module_of(verilog: Path) -> Path:
    """From another compiler's Verilog of the accelerator: a file, or a folder such as Vitis's."""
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
    fst: bool = False,
    flags: Sequence[str] = (),
    system: bool = False,
    gated: bool = True,
    adapter: Path = native.DMA / "rtl_kernel.cpp",
) -> Path:
    """Builds a module from any Verilog whose top has the kernel's ports, such as a netlist."""
    file_name = f"libfrodozynq-rtl-{name}.so"
    options = [*VERILATOR_FLAGS, *["--trace-fst" if fst else "--trace"] * trace, *flags]
    if fst:
        tools.apt("zlib1g-dev")
    defines = [f"-I{native.DMA}"]
    if system:
        adapter, defines = native.SYSTEM / "rtl_logic.cpp", native.system_flags()
        options.append(f"-GBASE={block_design.load().dma_base}")
    sources = [*sources, *dma_sources()]
    options += [f"-GGATED=1'b{gated:d}", "--top-module", SYSTEM if system else ACCELERATOR]

    def compile_kernel(folder: Path) -> None:
        work = folder / "verilated"
        tools.run([_verilator(), *options, "--Mdir", work, *sources])
        generated = sorted(work.glob("*.cpp"))
        slow = [path for path in generated if re.search("__(Slow|Syms|Trace)", path.stem)]
        fast = [path for path in generated if path not in slow]
        common = [*runtime_flags(trace, fst), f"-I{work}", *defines]
        native.compile_together(slow, [*common, "-O0"], folder / "slow.o")
        native.compile_together([*fast, adapter], [*common, *_FAST_FLAGS], folder / "fast.o")
        shutil.rmtree(work)

    headers = [*native.KERNEL_INTERFACE, native.SYSTEM / "logic.h"]
    headers += [native.DMA / f"{name}.h" for name in ("rtl_kernel", "verilated_top", "watch")]
    inputs = [*tool_inputs(), *headers, adapter, *sources, *options, *defines[1:], *_FAST_FLAGS]
    notice = f"Compiling the {name} kernel's Verilog with Verilator (once; the result is cached)"
    kernel = cache.build("rtl-kernel", inputs, compile_kernel, notice)

    def link(folder: Path) -> None:
        objects = [*sorted(kernel.glob("*.o")), runtime(trace, fst)]
        native.link_module(objects, folder / file_name, system, ["-lz"] * fst)

    return cache.build("rtl", [*native.model_inputs(system), kernel.name, name], link) / file_name


def runtime_flags(trace: bool = False, fst: bool = False) -> list[str]:
    include = _runtime_folder()
    defines = [f"-DVM_TRACE={trace:d}", f"-DVM_TRACE_FST={fst:d}", "-DVM_COVERAGE=0", "-DVM_SC=0"]
    return ["-std=c++17", *defines, f"-isystem{include}", f"-isystem{include / 'vltstd'}"]


def _verilator() -> Path:
    return tools.program("verilator")


def _runtime_folder() -> Path:
    return Path(tools.run([_verilator(), "--getenv", "VERILATOR_ROOT"]).strip(), "include")


def tool_inputs() -> list[cache.Input]:
    return [*native.toolchain(), tools.run([_verilator(), "--version"])]


def runtime(trace: bool = False, fst: bool = False) -> Path:
    writer = "verilated_fst_c.cpp" if fst else "verilated_vcd_c.cpp"
    names = ["verilated.cpp", "verilated_threads.cpp", *[writer] * trace]
    flags = [*runtime_flags(trace, fst), "-O1"]

    def make(folder: Path) -> None:
        native.compile_together([_runtime_folder() / n for n in names], flags, folder / "runtime.o")

    return cache.build("verilator-runtime", [*tool_inputs(), *names, *flags], make) / "runtime.o"


def main() -> None:
    parser = argparse.ArgumentParser(description="Build an rtl module, and print its path.")
    parser.add_argument("fabric", nargs="?", help=f"default: {fabrics.DEFAULT}")
    with tools.as_program():
        print(module(parser.parse_args().fabric))


if __name__ == "__main__":
    main()
