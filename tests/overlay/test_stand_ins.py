"""The stand-ins must catch mistakes, and must use the names that Vivado does."""

import re
from collections import defaultdict
from xml.etree import ElementTree

import pytest

from frodo_zynq.paths import HLS
from tests.overlay import hwh

DESIGN = "overlay/block_design.tcl"
DMA_CLOCKS = "$dma/s_axi_lite_aclk $dma/m_axi_mm2s_aclk $dma/m_axi_s2mm_aclk"

# Neither design from Vivado uses interrupts. These are as in the Tcl of PYNQ's base overlay.
INTERRUPT_NAMES = {
    "xilinx.com:ip:processing_system7:5.5": {("pin", "IRQ_F2P", "I")},
    "xilinx.com:ip:xlconstant:1.1": {("property", "CONST_VAL"), ("pin", "dout", "O")},
    "xilinx.com:ip:xlconcat:2.1": {
        ("property", "NUM_PORTS"),
        ("pin", "dout", "O"),
        *(("pin", f"In{line}", "I") for line in range(3)),
    },
}

# Each pragma and option as UG1399 (2022.1) spells it. Look a new one up there before adding it.
PRAGMAS = {
    "aggregate": "variable compact",
    "array_partition": "variable type dim factor complete block cyclic",
    "array_reshape": "variable type dim factor complete block cyclic",
    "bind_op": "variable op impl latency",
    "bind_storage": "variable type impl latency",
    "dataflow": "disable_start_propagation",
    "dependence": "variable type direction distance dependent inter intra true false raw war waw",
    "disaggregate": "variable",
    "inline": "off recursive",
    "interface": "mode port axis ap_ctrl_none register register_mode",
    "latency": "min max",
    "pipeline": "ii style off",
    "reset": "variable off",
    "stream": "variable depth type",
    "unroll": "factor",
}


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (DESIGN, "create_bd_cell -type", "create_cell -type", 'invalid command name "create_cell"'),
        (DESIGN, "-force", "-forced", "unknown option -forced"),
        (DESIGN, "axi_dma:7.1", "axi_dma:7.2", "IP definition not found"),
        (DESIGN, "c_sg_length_width", "c_length_width", "no property CONFIG.c_length_width"),
        (DESIGN, "c_addr_width 32", "c_addr_width 31", "out of range"),
        (DESIGN, "kernel/ap_rst_n", "kernel/ap_rst", "no pins matched 'kernel/ap_rst'"),
        (DESIGN, "PCW_USE_S_AXI_HP0 1", "PCW_USE_S_AXI_HP0 0", "no buses matched 'ps/S_AXI_HP0'"),
        (DESIGN, "PCW_IRQ_F2P_INTR 1", "PCW_IRQ_F2P_INTR 0", "no pins matched 'ps/IRQ_F2P'"),
        (DESIGN, " kernel/ap_clk", "", "kernel/ap_clk is not connected"),
        (DESIGN, DMA_CLOCKS, "$dma/s_axi_lite_aclk", "m_axi_mm2s_aclk is not connected"),
        (DESIGN, "connect $reset kernel", "# ", "kernel/ap_rst_n is not connected"),
        (DESIGN, "gate/s_request", "gate/m_request", "cannot drive"),
        ("overlay/rtl/gate.v", "s_reply:m_reply", "s_reply", "m_reply has no clock"),
        (DESIGN, "connect resets/peripheral_aresetn $name", "# ", "ARESETN is not connected"),
        (DESIGN, "$dma/mm2s_prmry_reset_out_n", "ps/FCLK_RESET0_N", "does not suit"),
        (DESIGN, "connect interrupts/dout", "# ", "IRQ_F2P is not connected"),
        (DESIGN, "connect_bd_intf_net [kernel_port", "# ", "kernel/reply is not connected"),
        (DESIGN, "kernel_port Slave", "kernel_port Master", "cannot drive"),
        (DESIGN, "c_include_sg 0", "c_include_sg 1", "m_axi_sg_aclk is not connected"),
        (DESIGN, "s2mm_tdata_width [dma_setting data_bits]", "s2mm_tdata_width 32", "in width"),
        (DESIGN, "map_address ps/Data", "# ", "Reg has no address in ps/Data"),
        (DESIGN, "map_address $dma/Data_S2MM", "# ", "no address in axi_dma_0/Data_S2MM"),
        (DESIGN, "<< 20", "<< 19", "does not match the memory"),
        (DESIGN, "set ports M00", "set ports [lmap p M00 {set p}]", 'command name "lmap"'),
        ("overlay/generated.tcl", "0x40400000", "0x80400000", "outside the window of GP0"),
        ("overlay/generated.tcl", "0x40400000", "0x40408000", "not aligned"),
        ("overlay/vivado.tcl", "update_ip_catalog", "", "IP definition not found"),
        ("overlay/vivado.tcl", "validate_bd_design", "", "validate_bd_design must come first"),
        ("overlay/hls.tcl", " -I$work/fabric", "", "'fabric.h' file not found"),
        ("overlay/hls.tcl", "set_top $settings(top)", "set_top frodo", "no function frodo"),
        ("overlay/hls.tcl", "1000.0 /", "500.0 /", "another clock"),
        ("build.tcl", "-f hls.tcl", "hls.tcl", "vitis_hls stopped early"),
    ],
)
def test_a_planted_mistake_is_caught(checkout, file, old, new, message):
    checkout.edit(file, old, new)
    assert message in checkout.refusal()


def names_by_core(systems):
    names = defaultdict(set)
    for module in (module for system in systems for module in system.iter("MODULE")):
        found = names[module.get("VLNV")]
        found |= {("property", name) for name in hwh.parameters(module)}
        found |= {("pin", p.get("NAME"), p.get("DIR")) for p in module.iterfind("PORTS/PORT")}
        found |= {("bus", b.get("NAME"), b.get("TYPE")) for b in module.iter("BUSINTERFACE")}
        for r in module.iter("MEMRANGE"):
            keys = ("ADDRESSBLOCK", "MASTERBUSINTERFACE", "SLAVEBUSINTERFACE", "MEMTYPE")
            found.add(("address", *map(r.get, keys)))
    return names


def test_every_name_is_in_metadata_that_vivado_wrote(checkout, vectors):
    files = (vectors / "hwh").glob("*.hwh")
    real = names_by_core(ElementTree.parse(file).getroot() for file in files)
    for core, names in INTERRUPT_NAMES.items():
        real[core] |= names
    ours = names_by_core([checkout.build(conditions=["no_board_files"])])
    kernel = ours.pop("xilinx.com:hls:frodo_kernel:1.0")
    del ours["xilinx.com:module_ref:frodo_gate:1.0"]

    assert len(ours) == 6
    assert {core: names - real[core] for core, names in ours.items() if names - real[core]} == {}
    assert {name for name in kernel if name[0] == "pin"} <= real["xilinx.com:hls:sobel:1.0"]


def kernel_pragmas():
    for path in sorted([*HLS.rglob("*.h"), HLS / "frodo_kernel.cpp"]):
        for line in re.findall(
            r"^\s*#\s*pragma HLS (.*?)(?://.*)?$", path.read_text(), re.MULTILINE
        ):
            without_values = re.sub(r"\s*=\s*\S+(\s*[-+*/]\s*\S+)*", "", line.lower())
            yield path.name, *without_values.split()


def test_the_kernel_uses_only_documented_pragmas():
    pragmas = list(kernel_pragmas())
    assert len(pragmas) > 50
    unknown = [p for p in pragmas if not set(p[1:]) <= {*PRAGMAS, *PRAGMAS.get(p[1], "").split()}]
    assert unknown == []


def test_the_free_running_region_has_no_start_fifos():
    """UG1399 requires this with ap_ctrl_none."""
    regions = [pragma[2:] for pragma in kernel_pragmas() if pragma[1] == "dataflow"]
    assert set(regions) == {("disable_start_propagation",)}
