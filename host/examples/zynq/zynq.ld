/* In DDR, above the first megabyte, part of which the HP ports may not reach. */
ENTRY(vectors)
SECTIONS
{
    . = 0x100000;
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) }
    .ARM.exidx : { *(.ARM.exidx*) }
    .data ALIGN(0x1000) : { *(.data*) }
    .bss : { bss_start = .; *(.bss* COMMON) . = ALIGN(8); bss_end = .; }
    . += 0x10000;
    stack_top = .;
    end = .; /* printf's heap */
}
