/* The vector loops of transfer.c. */
#include "assembly.inc"

#ifdef FZ_HAS_NEON
/* y[t] = b[t] ^ y[t - 32] ^ y[t - 45] ^ y[t - 64] for 16 bytes, in place of the oldest. */
.macro fold b, back64, back48, back32
    vext.8 q12, \back48, \back32, #3
    veor \back64, \b
    veor q12, \back32
    veor \back64, q12
.endm

/* The last 64 bytes of y are in q8 to q11. */
.macro block
    vld1.8 {q0, q1}, [r1]!
    vld1.8 {q2, q3}, [r1]!
    vst1.8 {q0, q1}, [r0]!
    vst1.8 {q2, q3}, [r0]!
    fold q0, q8, q9, q10
    fold q1, q9, q10, q11
    fold q2, q10, q11, q8
    fold q3, q11, q8, q9
.endm

/* void fz_neon_copy_and_fold(void *to, const void *from, size_t blocks, uint64_t *folded) */
function fz_neon_copy_and_fold
.irp register, q8, q9, q10, q11, q13
    vmov.i8 \register, #0
.endr
    vldr d16, [r3]
    lsrs r2, r2, #1
    bcc 1f
    block
1:  beq 3f
2:  block
    block
    subs r2, #1
    bne 2b

    /* Undoes the last block's feedback into itself. */
3:  fold q13, q11, q8, q9
    fold q13, q10, q13, q8
    vstm r3, {q8-q11}
end fz_neon_copy_and_fold

/* void fz_neon_zero(void *memory, size_t blocks) */
function fz_neon_zero
.irp register, q8, q9, q10, q11, q12, q13, q14, q15
    vmov.i8 \register, #0
.endr
1:  vstm r0!, {q8-q15}
    subs r1, #1
    bne 1b
end fz_neon_zero
#endif
