# The block design. Its numbers come from design.ini and boards.ini, through `settings`.
#
#   ps GP0 --> control_bus --> dma --request--> gate --> kernel
#   ps HP0 <-- memory_bus  <-- dma <--reply---- gate <-- kernel
#   ps IRQ_F2P <-- interrupts <-- dma
#
# FCLK0 clocks everything.

proc dma_setting {key} {
    dict get $::settings(dma) $key
}

proc add_processing_system {has_preset} {
    set ps [create_bd_cell -type ip -vlnv xilinx.com:ip:processing_system7:5.5 ps]
    apply_bd_automation -rule xilinx.com:bd_rule:processing_system7 -config [list \
        make_external "FIXED_IO, DDR" \
        apply_board_preset [expr {$has_preset ? 1 : 0}] \
        Master Disable \
        Slave Disable] $ps

    # The boot image sets up the memory and the PLLs, so these only have to resemble the board:
    # the memory sizes the DMA's address map, and gigabit Ethernet draws the IO PLL to 1000 MHz.
    if {!$has_preset} {
        set_property -dict [list \
            CONFIG.PCW_CRYSTAL_PERIPHERAL_FREQMHZ $::settings(crystal_mhz) \
            CONFIG.PCW_UIPARAM_DDR_PARTNO {MT41J256M16 RE-125} \
            CONFIG.PCW_UIPARAM_DDR_BUS_WIDTH [expr {$::settings(memory_mib) > 512 ? "32 Bit" : "16 Bit"}] \
            CONFIG.PCW_PRESET_BANK1_VOLTAGE {LVCMOS 1.8V} \
            CONFIG.PCW_ENET0_PERIPHERAL_ENABLE 1 \
            CONFIG.PCW_ENET0_ENET0_IO {MIO 16 .. 27}] $ps
    }

    # After the preset, which on a MicroZed turns GP0 off.
    set_property -dict [list \
        CONFIG.PCW_USE_M_AXI_GP0 1 \
        CONFIG.PCW_USE_S_AXI_HP0 1 \
        CONFIG.PCW_S_AXI_HP0_DATA_WIDTH [dma_setting data_bits] \
        CONFIG.PCW_EN_CLK0_PORT 1 \
        CONFIG.PCW_EN_RST0_PORT 1 \
        CONFIG.PCW_FPGA0_PERIPHERAL_FREQMHZ $::settings(clock_mhz) \
        CONFIG.PCW_USE_FABRIC_INTERRUPT 1 \
        CONFIG.PCW_IRQ_F2P_INTR 1] $ps
}

proc dma_properties {} {
    return [list \
        CONFIG.c_include_sg 0 \
        CONFIG.c_sg_include_stscntrl_strm 0 \
        CONFIG.c_sg_length_width [dma_setting length_bits] \
        CONFIG.c_addr_width 32 \
        CONFIG.c_include_mm2s 1 \
        CONFIG.c_include_mm2s_dre 0 \
        CONFIG.c_m_axi_mm2s_data_width [dma_setting data_bits] \
        CONFIG.c_m_axis_mm2s_tdata_width [dma_setting data_bits] \
        CONFIG.c_mm2s_burst_size [dma_setting burst_beats] \
        CONFIG.c_include_s2mm 1 \
        CONFIG.c_include_s2mm_dre 0 \
        CONFIG.c_m_axi_s2mm_data_width [dma_setting data_bits] \
        CONFIG.c_s_axis_s2mm_tdata_width [dma_setting data_bits] \
        CONFIG.c_s2mm_burst_size [dma_setting burst_beats]]
}

proc add_kernel {} {
    if {$::settings(kernel) eq "hls"} {
        create_bd_cell -type ip -vlnv xilinx.com:hls:$::settings(top):1.0 kernel
    } else {
        create_bd_cell -type module -reference frodo_kernel_wrapper kernel
    }
}

# Not by name, since Vitis HLS renames a port such as `in`.
proc kernel_port {mode} {
    set ports [get_bd_intf_pins -of_objects [get_bd_cells kernel] -filter "MODE == $mode"]
    if {[llength $ports] != 1} {
        error "the kernel must have one stream in, one out, and no other bus"
    }
    return $ports
}

# A user's kernel may keep state between packets, so only the accelerator is reset between jobs.
proc has_gate {} {
    expr {$::settings(user_source) eq ""}
}

proc connect {from args} {
    foreach to $args {
        connect_bd_net [get_bd_pins $from] [get_bd_pins $to]
    }
}

proc connect_bus {from to} {
    connect_bd_intf_net [get_bd_intf_pins $from] [get_bd_intf_pins $to]
}

# Software recovers from a broken job with the DMA's soft reset, which must clear the kernel too.
proc connect_kernel {dma} {
    lassign [list $dma/M_AXIS_MM2S $dma/S_AXIS_S2MM $dma/mm2s_prmry_reset_out_n] request reply reset
    if {[has_gate]} {
        create_bd_cell -type module -reference frodo_gate gate
        connect ps/FCLK_CLK0 gate/clk
        connect $reset gate/resetn
        connect_bus $request gate/s_request
        connect_bus gate/m_reply $reply
        lassign {gate/m_request gate/s_reply gate/kernel_resetn} request reply reset
    }
    connect_bd_intf_net [get_bd_intf_pins $request] [kernel_port Slave]
    connect_bd_intf_net [kernel_port Master] [get_bd_intf_pins $reply]
    connect $reset kernel/ap_rst_n
}

# AMD is retiring axi_interconnect, but SmartConnect takes thousands of LUTs more.
proc add_interconnect {name masters slave} {
    set ports M00
    for {set i 0} {$i < [llength $masters]} {incr i} {
        lappend ports [format S%02d $i]
    }
    set retired [catch {create_bd_cell -type ip -vlnv xilinx.com:ip:axi_interconnect:2.1 $name}]
    if {$retired} {
        create_bd_cell -type ip -vlnv xilinx.com:ip:smartconnect:1.0 $name
    }
    set_property -dict [list CONFIG.NUM_SI [llength $masters] CONFIG.NUM_MI 1] [get_bd_cells $name]

    connect_bus $name/M00_AXI $slave
    foreach master $masters port [lrange $ports 1 end] {
        connect_bus $master $name/${port}_AXI
    }
    if {$retired} {
        connect ps/FCLK_CLK0 $name/aclk
        connect resets/interconnect_aresetn $name/aresetn
        return
    }
    connect ps/FCLK_CLK0 $name/ACLK
    connect resets/interconnect_aresetn $name/ARESETN
    foreach port $ports {
        connect ps/FCLK_CLK0 $name/${port}_ACLK
        connect resets/peripheral_aresetn $name/${port}_ARESETN
    }
}

# PYNQ knows xlconcat and not its successor, so the older kind comes first.
proc add_glue {kind name} {
    set version [dict get {concat 2.1 constant 1.1} $kind]
    if {[catch {create_bd_cell -type ip -vlnv xilinx.com:ip:xl$kind:$version $name}]} {
        create_bd_cell -type inline_hdl -vlnv xilinx.com:inline_hdl:il$kind:1.0 $name
    }
    return [get_bd_cells $name]
}

proc add_interrupts {dma} {
    dict for {channel line} $::settings(interrupts) {
        set source($line) $dma/${channel}_introut
    }
    set lines [expr {[tcl::mathfunc::max {*}[array names source]] + 1}]
    set_property CONFIG.NUM_PORTS $lines [add_glue concat interrupts]
    set_property CONFIG.CONST_VAL 0 [add_glue constant low]
    for {set line 0} {$line < $lines} {incr line} {
        connect [expr {[info exists source($line)] ? $source($line) : "low/dout"}] interrupts/In$line
    }
    connect interrupts/dout ps/IRQ_F2P
}

proc map_address {space segment offset range} {
    assign_bd_address -offset $offset -range $range \
        -target_address_space [get_bd_addr_spaces $space] [get_bd_addr_segs $segment] -force
}

proc build_block_design {has_preset} {
    set dma [dma_setting instance]
    add_processing_system $has_preset
    create_bd_cell -type ip -vlnv xilinx.com:ip:proc_sys_reset:5.0 resets
    set_property -dict [dma_properties] [create_bd_cell -type ip -vlnv xilinx.com:ip:axi_dma:7.1 $dma]
    add_kernel

    add_interconnect control_bus ps/M_AXI_GP0 $dma/S_AXI_LITE
    add_interconnect memory_bus [list $dma/M_AXI_MM2S $dma/M_AXI_S2MM] ps/S_AXI_HP0
    connect_kernel $dma
    add_interrupts $dma

    connect ps/FCLK_CLK0 ps/M_AXI_GP0_ACLK ps/S_AXI_HP0_ACLK resets/slowest_sync_clk kernel/ap_clk \
        $dma/s_axi_lite_aclk $dma/m_axi_mm2s_aclk $dma/m_axi_s2mm_aclk
    connect ps/FCLK_RESET0_N resets/ext_reset_in
    connect resets/peripheral_aresetn $dma/axi_resetn

    map_address ps/Data $dma/S_AXI_LITE/Reg [dma_setting base] [dma_setting range]
    set memory [format 0x%08X [expr {$::settings(memory_mib) << 20}]]
    map_address $dma/Data_MM2S ps/S_AXI_HP0/HP0_DDR_LOWOCM 0x00000000 $memory
    map_address $dma/Data_S2MM ps/S_AXI_HP0/HP0_DDR_LOWOCM 0x00000000 $memory
}

# Vivado may overrule a property with no more than a warning.
proc check_block_design {} {
    foreach {property wanted} [dma_properties] {
        set value [get_property $property [get_bd_cells [dma_setting instance]]]
        if {$value != $wanted} {
            error "Vivado set the DMA's $property to $value, not $wanted"
        }
    }
    set ps [get_bd_cells ps]
    set clock [get_property CONFIG.PCW_ACT_FPGA0_PERIPHERAL_FREQMHZ $ps]
    if {abs($clock / double($::settings(clock_mhz)) - 1) > 0.01} {
        error "Vivado made a clock of $clock MHz, not $::settings(clock_mhz): try another --clock"
    }
    set pll [get_property CONFIG.PCW_IO_IO_PLL_FREQMHZ $ps]
    if {abs($pll - $::IO_PLL_MHZ) > 1} {
        puts "WARNING: the .hwh assumes an IO PLL of $pll MHz, not $::IO_PLL_MHZ.\
              FrodoOverlay corrects the clock for that; a plain pynq.Overlay does not."
    }
}
