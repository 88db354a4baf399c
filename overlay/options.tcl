# Turns build.tcl's command line and generated.tcl into one dictionary of settings.

set MAX_FABRIC_BYTES 65536

# frodo_zynq_flow/includes.py has the same sum.
proc check_generated {} {
    set checksum 0
    foreach name {boards design} {
        binary scan [string map {\r ""} [read_file $::ROOT/overlay/$name.ini]] cu* bytes
        foreach byte $bytes {
            set checksum [expr {($checksum * 257 + $byte) % 2147483647}]
        }
    }
    if {$checksum != $::INI_CHECKSUM} {
        error "overlay/boards.ini or design.ini has changed: run `make save-includes`"
    }
}

proc fabric_names {} {
    set names {}
    foreach header [lsort [glob -directory $::ROOT/hls/fabrics */fabric.h]] {
        lappend names [file tail [file dirname $header]]
    }
    return $names
}

proc usage {} {
    return "usage: tclsh build.tcl --board BOARD \[options\]

  --board BOARD    [join [dict keys $::BOARDS] {, }]
  --fabric FABRIC  [join [fabric_names] {, }], the path of a fabric.h,
                   or settings such as tiny,multipliers=16 (default: the board's)
  --kernel FILE    a kernel of your own, in place of the accelerator
  --top NAME       its function (default: the one with axis ports)
  --clock MHZ      $::IO_PLL_MHZ divided by a whole number (default: 100)
  --open-flow      lower the accelerator with the open flow instead of Vitis HLS
  --verilog FILE   take an accelerator that the open flow has already lowered
  --output FOLDER  (default: build/BOARD)
  --jobs N         for Vivado's runs (default: 2)"
}

proc parse_options {arguments} {
    set options {
        board "" fabric "" kernel "" top "" clock "" verilog "" output "" jobs 2 open-flow 0 help 0
    }
    while {[llength $arguments]} {
        set arguments [lassign $arguments word]
        if {$word eq "-h"} {
            set word --help
        }
        if {![regexp {^--([a-z-]+)(=(.*))?$} $word -> name inline value]
            || ![dict exists $options $name]} {
            error "unknown option \"$word\"\n[usage]"
        }
        if {$name in {open-flow help}} {
            if {$inline ne ""} {
                error "--$name takes no value"
            }
            set value 1
        } elseif {$inline eq ""} {
            set arguments [lassign $arguments value]
        }
        if {$value eq "" || [string match --* $value]} {
            error "--$name needs a value"
        }
        dict set options $name $value
    }
    return $options
}

proc resolve_board {name} {
    if {![dict exists $::BOARDS $name]} {
        set problem [expr {$name eq "" ? "--board is missing" : "unknown board \"$name\""}]
        error "$problem: choose from [join [dict keys $::BOARDS] {, }]"
    }
    return [dict get $::BOARDS $name]
}

# Without Python, an impossible fabric.h gets as far as the C simulation.
proc find_fabric {fabric} {
    if {$fabric in [fabric_names]} {
        return [file join $::ROOT hls fabrics $fabric fabric.h]
    }
    set path [expr {[file isdirectory $fabric] ? "$fabric/fabric.h" : $fabric}]
    if {[file isfile $path]} {
        return [expr {[file executable $::PYTHON] ? [checked_header $path] : $path}]
    }
    if {[string match *=* $fabric]} {
        return [checked_header $fabric]
    }
    error "unknown fabric \"$fabric\": give one of [join [fabric_names] {, }],\
           the path of a fabric.h, or settings such as lanes=4,dsp=no"
}

proc read_fabric {path} {
    if {[file size $path] > $::MAX_FABRIC_BYTES} {
        error "$path: a fabric.h has at most $::MAX_FABRIC_BYTES bytes"
    }
    read_text $path
}

proc without_comments {text} {
    regsub -all {/\*([^*]|\*+[^*/])*\*+/|//[^\n]*} $text " "
}

proc fabric_string {text macro origin} {
    set code [without_comments $text]
    if {![regexp -line "^\\s*#\\s*define\\s+$macro\\s+\"(\[-\\w.\]+)\"" $code -> value]} {
        error "fabric $origin does not define $macro as a string"
    }
    return $value
}

proc accelerator {fabric part} {
    set text [read_fabric [find_fabric $fabric]]
    check_part [fabric_string $text FZ_PART $fabric] $part $fabric
    dict create fabric [fabric_string $text FZ_FABRIC_NAME $fabric] fabric_text $text \
        top frodo_kernel user_source ""
}

proc resolve_settings {options} {
    dict with options {}
    set settings [resolve_board $board]
    if {$kernel ne "" && "$fabric$verilog" ne ""} {
        error "--kernel takes the accelerator's place, so it goes without --fabric and --verilog"
    }
    if {$kernel eq "" && $top ne ""} {
        error "--top is for --kernel"
    }
    if {$fabric eq ""} {
        set fabric [dict get $settings fabric]
    }
    if {$clock eq ""} {
        set clock [dict get $settings clock_mhz]
    }
    if {![regexp {^[1-9][0-9]?$} $jobs]} {
        error "--jobs is a number from 1 to 99, not \"$jobs\""
    }
    if {$verilog ne "" && ![file isfile $verilog]} {
        error "--verilog: $verilog is not a file"
    }
    set uses_hls [expr {!${open-flow} && $verilog eq ""}]
    if {$kernel eq ""} {
        set contents [accelerator $fabric [dict get $settings part]]
    } else {
        set contents [user_kernel $kernel $top $uses_hls]
    }
    return [dict merge $settings $::DESIGN $contents [dict create \
        clock_mhz [resolve_clock $clock] \
        kernel [expr {$uses_hls ? "hls" : "verilog"}] \
        board $board \
        jobs $jobs]]
}
