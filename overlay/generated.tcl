# Made from overlay/boards.ini and design.ini by `make save-includes`. Do not edit.

set INI_CHECKSUM 1591846354

set IO_PLL_MHZ 1000
set MIN_DIVISOR 4
set MAX_DIVISOR 50

set BOARDS {
    pynq-z1 {
        name pynq-z1
        part xc7z020clg400-1
        board_part *:pynq-z1:part0:*
        crystal_mhz 50
        memory_mib 512
        fabric z7020
        clock_mhz 100
        seed 2
    }
    pynq-z2 {
        name pynq-z2
        part xc7z020clg400-1
        board_part *:pynq-z2:part0:*
        crystal_mhz 50
        memory_mib 512
        fabric z7020
        clock_mhz 100
        seed 2
    }
    zybo-z7-10 {
        name zybo-z7-10
        part xc7z010clg400-1
        board_part *:zybo-z7-10:part0:*
        crystal_mhz 33.333333
        memory_mib 1024
        fabric z7010
        clock_mhz 100
        seed 1
    }
    microzed-7010 {
        name microzed-7010
        part xc7z010clg400-1
        board_part *:microzed_7010:part0:*
        crystal_mhz 33.333333
        memory_mib 1024
        fabric z7010
        clock_mhz 100
        seed 1
    }
}

set DESIGN {
    dma {
        instance axi_dma_0
        base 0x40400000
        range 0x10000
        length_bits 26
        data_bits 64
        burst_beats 16
    }
    interrupts {
        mm2s 1
        s2mm 2
    }
}

set RECORD {{
  "board": "@board@",
  "part": "@part@",
  "fabric": "@fabric@",
  "clock_mhz": "@clock_mhz@",
  "design": {
    "dma_instance": "axi_dma_0",
    "dma_base": 1077936128,
    "dma_range": 65536,
    "length_bits": 26,
    "data_bits": 64,
    "burst_beats": 16,
    "mm2s_line": 1,
    "s2mm_line": 2
  }
}
}
