"""Translates Vitis HLS C++ to Verilog through clang and XLS. docs/kernels.md has the subset."""

from collections.abc import Sequence
from pathlib import Path

from frodo_zynq import fabrics
from frodo_zynq.paths import HLS, ROOT
from frodo_zynq_flow.lower import elaborate, frontend, llvm, top_module
from frodo_zynq_flow.lower.design import Design
from frodo_zynq_flow.lower.refusal import Refusal
from frodo_zynq_setup import cache

__all__ = ["TOP", "WATCHER", "Refusal", "kernel_verilog", "lower", "parse", "saved", "translate"]

TOP = "frodo_kernel"
# Lies beside each Verilog file that this package caches.
WATCHER = "watcher.sv"
# In these, one flag in the pipeline chooses between a secret and zero, or skips a comparison. C++
# cannot name such a flag.
_GUARDED = ("pad", "kem_mover", "kem_adder", "send_reply")
_AXIS_HEADER = ROOT / "flow" / "include"


def lower(source: Path, top: str, include_dirs: Sequence[Path] = ()) -> str:
    """Self-contained Verilog for a function. Raises Refusal outside the subset."""
    return top_module.verilog(translate(source, top, include_dirs)).design


def translate(source: Path, top: str | None, include_dirs: Sequence[Path] = ()) -> Design:
    return elaborate.elaborate(*parse(source, top, include_dirs))


def parse(
    source: Path, top: str | None, include_dirs: Sequence[Path] = ()
) -> tuple[llvm.Module, llvm.Function]:
    """The compiled file, and its top."""
    module = llvm.Module(frontend.compile_to_llvm(source, [*include_dirs, _AXIS_HEADER]))
    return module, elaborate.find_top(module, top)


def kernel_verilog(fabric: fabrics.FabricLike | None = None) -> Path:
    """The kernel for a fabric as one Verilog file, cached by its sources and this translator."""
    resolved = fabrics.resolve(fabric)
    kernel = sorted(path for path in HLS.rglob("*.h") if path.name != fabrics.HEADER)
    kernel += sorted(path for path in HLS.glob("*.cpp") if "testbench" not in path.name)
    translator = [Path(__file__).parent, _AXIS_HEADER, ROOT / "requirements" / "flow.txt"]

    def make(folder: Path) -> None:
        design = translate(HLS / f"{TOP}.cpp", TOP, [HLS, resolved.include])
        for process in design.processes:
            process.guarded = process.name in _GUARDED
        _write(top_module.verilog(design), folder)

    notice = f"Lowering the {resolved.name} kernel to Verilog"
    inputs = [*kernel, resolved.header, *translator]
    return cache.build("verilog", inputs, make, notice) / f"{TOP}.v"


def saved(design: Design) -> Path:
    """The design as one Verilog file in the cache."""
    verilog = top_module.verilog(design)
    inputs = [verilog.design, verilog.watcher]
    return cache.build("verilog", inputs, lambda folder: _write(verilog, folder)) / f"{TOP}.v"


def _write(verilog: top_module.Verilog, folder: Path) -> None:
    (folder / f"{TOP}.v").write_text(verilog.design)
    (folder / WATCHER).write_text(verilog.watcher)
