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

/* The last 64 bytes of y are in q8 to q11, and r3 points to `folded`. */
.macro start_folding
.irp register, q8, q9, q10, q11, q13
    vmov.i8 \register, #0
.endr
    vldr d16, [r3]
.endm

/* Undoes the last block's feedback into itself. */
.macro finish_folding
    fold q13, q11, q8, q9
    fold q13, q10, q13, q8
    vstm r3, {q8-q11}
.endm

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
    start_folding
    lsrs r2, r2, #1
    bcc 1f
    block
1:  beq 3f
2:  block
    block
    subs r2, #1
    bne 2b
3:  finish_folding
end fz_neon_copy_and_fold

/* Packs 16 columns of the rows at r1 and ip, of which r6 are left. That is half a block. */
.macro half_block oldest, second, third, newest
    vld1.8 {q0, q1}, [r1]!
    vld1.8 {q2, q3}, [ip]!
    vqmovn.s16 d0, q0
    vqmovn.s16 d1, q1
    vqmovn.s16 d2, q2
    vqmovn.s16 d3, q3
    vzip.8 q0, q1
    vst1.8 {q0, q1}, [r0]!
    fold q0, \oldest, \second, \third
    fold q1, \second, \third, \newest
    subs r6, #16
    bleq .Lnext_rows
.endm

/* void fz_neon_pack_and_fold(void *to, const fz_entry *secret, size_t columns, uint64_t *folded,
 *                            size_t stride) */
function fz_neon_pack_and_fold
    ldr ip, [sp]
    push {r4-r6, lr}
    rsb r4, r2, ip, lsl #1 /* entries from a row's end to the next row but one */
    add r5, r0, r2, lsl #3 /* where the output ends */
    add ip, r1, ip, lsl #1
    mov r6, r2
    start_folding
1:  half_block q8, q9, q10, q11
    half_block q10, q11, q8, q9
    cmp r0, r5
    bne 1b
    finish_folding
    pop {r4-r6, pc}

.Lnext_rows:
    add r1, r1, r4, lsl #1
    add ip, ip, r4, lsl #1
    mov r6, r2
end fz_neon_pack_and_fold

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
