# The Vivado stage: block design, implementation and reports. build.tcl runs it in the work folder.

source settings.tcl
source generated.tcl
source files.tcl
source clock.tcl
source checks.tcl
source block_design.tcl

# Newer releases raise an error from wait_on_run when a run fails; older ones return.
proc run_succeeds {run args} {
    launch_runs $run -jobs $::settings(jobs) {*}$args
    catch {wait_on_run $run}
    expr {[get_property PROGRESS [get_runs $run]] eq "100%"}
}

proc add_kernel_sources {} {
    if {$::settings(kernel) eq "hls"} {
        set_property ip_repo_paths [file normalize kernel/solution/impl/ip] [current_project]
        update_ip_catalog
    } else {
        add_files -norecurse {kernel.sv kernel_wrapper.v}
    }
    if {[has_gate]} {
        add_files -norecurse gate.v
    }
    update_compile_order -fileset sources_1
}

run_stage vivado {
    if {[regexp {^\d{4}} [version -short] year] && $year < 2022} {
        error "Vivado [version -short] is too old: 2022.1 is the first that this script supports"
    }
    create_project frodo project -part $settings(part) -force
    set board_files [get_board_parts -quiet -latest_file_version $settings(board_part)]
    if {[llength $board_files]} {
        set_property board_part [lindex $board_files end] [current_project]
    } else {
        puts "WARNING: Vivado has no board file $settings(board_part). The overlay needs none,\
              but do not make a boot image from this .xsa."
    }
    add_kernel_sources

    create_bd_design frodo
    build_block_design [llength $board_files]
    validate_bd_design
    check_block_design
    save_bd_design

    set design [get_files frodo.bd]
    generate_target all $design
    add_files -norecurse [make_wrapper -files $design -top]
    set_property top frodo_wrapper [current_fileset]
    update_compile_order -fileset sources_1

    if {![run_succeeds synth_1]} {
        error "synthesis failed. See the runme.log files in [file normalize project/frodo.runs]"
    }
    open_run synth_1
    report_utilization -file reports/synthesis_utilization.rpt
    close_design

    set_property strategy Performance_ExplorePostRoutePhysOpt [get_runs impl_1]
    if {![run_succeeds impl_1 -to_step write_bitstream]} {
        set run_log [file normalize project/frodo.runs/impl_1/runme.log]
        check_fit reports/synthesis_utilization.rpt $run_log
        error "implementation failed. See $run_log"
    }
    open_run impl_1
    report_utilization -file reports/utilization.rpt
    report_utilization -cells [get_cells frodo_i/kernel] -file reports/kernel_utilization.rpt
    report_timing_summary -file reports/timing.rpt
    foreach kind {setup hold} {
        set worst [get_timing_paths -$kind -max_paths 1]
        check_slack $kind [get_property -quiet SLACK $worst] $settings(clock_mhz)
    }

    write_hw_platform -fixed -include_bit -force frodo_platform.xsa
    file copy project/frodo.runs/impl_1/frodo_wrapper.bit frodo.bit
    file copy project/frodo.gen/sources_1/bd/frodo/hw_handoff/frodo.hwh frodo.hwh
}
