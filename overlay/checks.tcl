# What stops a build that AMD's tools would let through, or would stop less clearly.

proc check_part {fabric_part board_part fabric} {
    if {[scan $fabric_part xc7z%d wanted] == 1 && [scan $board_part xc7z%d present] == 1
        && $wanted > $present} {
        error "fabric $fabric does not fit: its FZ_PART is $fabric_part,\
               and the board has an $board_part"
    }
}

# Vitis HLS only warns when it misses an initiation interval.
proc check_intervals {log} {
    set text [read_file $log]
    set results [regexp -all -inline -line {Target II = (\w+), Final II = (\d+),[^,]*,? *(.*)$} $text]
    if {![llength $results]} {
        error "Vitis HLS reported no pipeline, although every process has one. See $log"
    }
    set missed [regexp -all -inline -line {Unable to satisfy pipeline directive.*$} $text]
    foreach {-> target final name} $results {
        if {$target ne "NA" && $final > $target} {
            lappend missed "[string trim $name]: II = $final, not $target"
        }
    }
    if {[llength $missed]} {
        error "Vitis HLS missed an initiation interval:\n  [join $missed "\n  "]\nSee $log.\
               Try a lower --clock, or --open-flow."
    }
}

# Called after implementation has failed. Synthesis alone over-counts, so it cannot decide.
proc check_fit {utilization_report run_log} {
    if {![file isfile $run_log]
        || ![regexp {ERROR: \[(DRC UTLZ-1|Place 30-(487|640))\]} [read_file $run_log]]} {
        return
    }
    set row {^\| (Slice LUTs|Slice Registers|Block RAM Tile|DSPs)\*? +\| +([\d.]+) .* (\d+) \|[^|]+\|}
    set usage {}
    foreach {-> name used available} [regexp -all -inline -line $row [read_file $utilization_report]] {
        dict set usage $name "$name: $used of $available"
    }
    error "the design does not fit the part. After synthesis it has\n \
           [join [dict values $usage] "\n  "]\nChoose a smaller --fabric."
}

proc check_slack {kind slack clock_mhz} {
    if {![string is double -strict $slack]} {
        error "Vivado timed no $kind path, so the clock is not constrained"
    }
    if {$slack < 0} {
        set advice [expr {$kind eq "setup" ? " [clock_advice $clock_mhz $slack]" : ""}]
        error "negative $kind slack at $clock_mhz MHz: $slack ns. See reports/timing.rpt.$advice"
    }
}
