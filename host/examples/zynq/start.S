/* SPDX-License-Identifier: Apache-2.0 */
/* From the boot loader, which leaves the MMU and the caches off, to C. */
    .syntax unified
    .arm
    .section .vectors, "ax"
    .globl vectors
vectors:
    b reset
.rept 7
    b exception
.endr

reset:
    cpsid if, #0x13             @ supervisor mode, with no interrupts
    mrc p15, 0, r0, c0, c0, 5   @ MPIDR: the second core has nothing to do
    ands r0, r0, #3
    bne halt
    ldr r0, =vectors
    mcr p15, 0, r0, c12, c0, 0  @ VBAR
    mov r0, #0xF << 20
    mcr p15, 0, r0, c1, c0, 2   @ CPACR: access to NEON
    isb
    mov r0, #1 << 30
    vmsr fpexc, r0

    ldr r0, =bss_start
    ldr r1, =bss_end
    mov r2, #0
1:  cmp r0, r1
    strlo r2, [r0], #4
    blo 1b
    ldr sp, =stack_top
    bl start_system
    bl main
halt:
    wfi
    b halt

exception:
    ldr sp, =stack_top
    mov r0, lr
    bl report_exception
    b halt
