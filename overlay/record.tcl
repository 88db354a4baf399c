# Writes frodo.json, which frodo_zynq.build_record reads.

proc json_string {text} {
    return \"[string map {\\ \\\\ \" \\\" \t \\t} $text]\"
}

proc build_record {settings} {
    set template {{
  "board": %s,
  "part": %s,
  "fabric": %s,
  "clock_mhz": %s,
  "design": {
    "dma_instance": %s,
    "dma_base": %lld,
    "dma_range": %lld,
    "length_bits": %d,
    "data_bits": %d,
    "burst_beats": %d,
    "mm2s_line": %d,
    "s2mm_line": %d
  }
}
}
    dict with settings {}
    dict with dma {}
    dict with interrupts {}
    format $template [json_string $board] [json_string $part] [json_string $fabric] $clock_mhz \
        [json_string $instance] $base $range $length_bits $data_bits $burst_beats $mm2s $s2mm
}
