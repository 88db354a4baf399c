"""Translates Vitis HLS C++ to Verilog through clang and XLS. docs/open-flow.md has the subset."""

from collections.abc import Sequence
from pathlib import Path

from frodo_zynq import fabrics
from frodo_zynq.paths import HLS, ROOT
from frodo_zynq_flow import cache
from frodo_zynq_flow.lower import elaborate, frontend, top_module
from frodo_zynq_flow.lower.refusal import Refusal

__all__ = ["TOP", "Refusal", "kernel_verilog", "lower"]

TOP = "frodo_kernel"
_AXIS_HEADER = ROOT / "flow" / "include"


def lower(source: Path, top: str, include_dirs: Sequence[Path] = ()) -> str:
    """Self-contained Verilog for a DATAFLOW function. Raises Refusal outside the subset."""
    text = frontend.compile_to_llvm(source, [*include_dirs, _AXIS_HEADER])
    return top_module.verilog(elaborate.elaborate(text, top))


def kernel_verilog(fabric: fabrics.FabricLike | None = None) -> Path:
    """The kernel for a fabric as one Verilog file, cached by its sources and this translator."""
    resolved = fabrics.resolve(fabric)
    kernel = sorted(path for path in HLS.rglob("*.h") if path.name != fabrics.HEADER)
    kernel += sorted(path for path in HLS.rglob("*.cpp") if "testbench" not in path.name)
    translator = [Path(__file__).parent, _AXIS_HEADER, ROOT / "requirements" / "flow.txt"]

    def make(folder: Path) -> None:
        verilog = lower(HLS / f"{TOP}.cpp", TOP, [HLS, resolved.include])
        (folder / f"{TOP}.v").write_text(verilog)

    notice = f"Lowering the {resolved.name} kernel to Verilog"
    inputs = [*kernel, resolved.header, *translator]
    return cache.build("verilog", inputs, make, notice) / f"{TOP}.v"
