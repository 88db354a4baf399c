/* What the ARMv7 assembly files share. */
#include "target.h"

#ifdef __ELF__
    .section .note.GNU-stack, "", %progbits
#endif

#ifdef FZ_HAS_NEON
    .syntax unified
    .arch armv7-a
    .fpu neon
    .arm
    .text

.macro function name
    .globl \name
    .hidden \name
    .type \name, %function
    .p2align 3
\name:
.endm

.macro end name
    bx lr
    .size \name, . - \name
.endm
#endif
