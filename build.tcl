# Builds the overlay with AMD's tools. docs/bitstreams.md is the guide.
#
#   tclsh build.tcl --board pynq-z2
#   vivado -mode batch -source build.tcl -tclargs --board pynq-z2
#
# This and the scripts in overlay/ keep to Tcl 8.5, which is what Vivado 2022.1 has.

set ROOT [file dirname [file normalize [info script]]]
foreach script {generated files python clock options user_kernel checks record} {
    source [file join $ROOT overlay $script.tcl]
}

proc find_program {names} {
    foreach name $names {
        if {[set path [auto_execok $name]] ne ""} {
            return [list $name $path]
        }
    }
    error "[join $names { or }] is not on PATH: source settings64.sh from AMD's installation"
}

# From 2024.2 on vitis_hls may be gone, or may be left over from an older release.
proc hls_command {} {
    lassign [find_program {vitis-run vitis_hls}] name path
    if {$name eq "vitis-run"} {
        return [list {*}$path --mode hls --tcl hls.tcl]
    }
    return [list {*}$path -f hls.tcl]
}

proc vivado_command {} {
    lassign [find_program vivado] name path
    return [list {*}$path -mode batch -nojournal -nolog -notrace -source vivado.tcl]
}

# AMD's tools fail on a path with a space or a special character, so they never see one.
proc make_work_folder {output} {
    set folders [list [file join $output frodo-work]]
    foreach temporary [list [environment TMPDIR] [environment TEMP] /tmp] {
        if {[file isdirectory $temporary]} {
            lappend folders [file normalize $temporary/frodo-[pid]-[clock microseconds]]
        }
    }
    foreach work $folders {
        if {![regexp {^[-A-Za-z0-9_./:]+$} $work]} continue
        if {[file exists $work] && ![file exists $work/settings.tcl]} {
            error "$work is in the way, and this script did not make it"
        }
        file delete -force $work
        file mkdir $work/reports $work/fabric
        return $work
    }
    error "AMD's tools cannot work in $output: set TMPDIR to a folder with a plain name"
}

# vitis-run passes no arguments to a script, so both stages read theirs from a file.
proc stage_sources {work settings} {
    write_file $work/settings.tcl "[list array set settings $settings]\n"
    write_file $work/frodo.json [build_record $settings]
    write_file $work/fabric/fabric.h [dict get $settings fabric_text]
    file copy $::ROOT/hls $work/hls
    if {[dict get $settings user_source] ne ""} {
        stage_user_kernel [dict get $settings user_source] $work
    }
    foreach name {
        hls.tcl vivado.tcl block_design.tcl generated.tcl files.tcl clock.tcl checks.tcl
        kernel_wrapper.v rtl/gate.v
    } {
        file copy $::ROOT/overlay/$name $work
    }
}

# Trusts the stage's own word, since the tools can exit with 0 after a Tcl error.
proc launch {stage command work} {
    set log [open $work/reports/$stage.log w]
    fconfigure $log -buffering line
    set home [pwd]
    cd $work
    set tool [open |[list {*}$command << "" 2>@1]]
    cd $home
    while {[gets $tool line] >= 0} {
        puts $line
        puts $log $line
    }
    catch {close $tool}
    close $log
    set outcome "[file tail [lindex $command 0]] stopped early"
    if {[file exists $work/$stage.outcome]} {
        set outcome [read_file $work/$stage.outcome]
    }
    if {$outcome ne "done"} {
        error "$outcome\nThe log is $work/reports/$stage.log"
    }
}

# PYNQ misreads a .bit that has an .xsa of the same name beside it.
proc publish {work output} {
    write_file $work/frodo.bin [bit_to_bin [read_file $work/frodo.bit]]
    file copy $work/fabric/fabric.h $work/reports
    file mkdir $output/reports
    file delete -- {*}[glob -nocomplain -directory $output/reports csynth.* hls.log]
    file copy -force -- {*}[glob -directory $work/reports *] $output/reports
    foreach name {frodo.bit frodo.hwh frodo.bin frodo.json frodo_platform.xsa} {
        file copy -force -- $work/$name $output/$name.new
        file rename -force -- $output/$name.new $output/$name
    }
}

proc build {arguments} {
    check_generated
    set options [parse_options $arguments]
    if {[dict get $options help]} {
        return [usage]
    }
    set settings [resolve_settings $options]
    set uses_hls [expr {[dict get $settings kernel] eq "hls"}]
    set vivado [vivado_command]
    if {$uses_hls} {
        set hls [hls_command]
    }

    set output [dict get $options output]
    if {$output eq ""} {
        set output [file join $::ROOT build [dict get $options board]]
    }
    set output [file normalize $output]
    file mkdir $output
    set work [make_work_folder $output]
    stage_sources $work $settings

    if {$uses_hls} {
        launch hls $hls $work
        # A slow loop of the user's own still gives the right answer.
        if {[dict get $settings user_source] eq ""} {
            check_intervals $work/reports/hls.log
        }
    } else {
        set verilog [dict get $options verilog]
        if {$verilog eq ""} {
            set verilog [lower_with_open_flow $settings $work/fabric/fabric.h]
        }
        write_file $work/kernel.sv [read_file $verilog]
    }
    launch vivado $vivado $work
    publish $work $output
    return "Built [file join $output frodo.bit]: fabric [dict get $settings fabric] at\
            [dict get $settings clock_mhz] MHz. The tools' projects are in $work"
}

if {[catch {build $argv} outcome]} {
    puts stderr "build.tcl: $outcome"
    exit 1
}
puts $outcome
