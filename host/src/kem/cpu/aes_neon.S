/* AES-128 from its third round on, for eight blocks at once on the Cortex-A9's NEON unit.
 *
 * The state is bitsliced: register p holds bit p of every byte, with one block in each bit position.
 * Round keys stay in their usual form and are spread out as they are used, which saves 900 bytes of
 * stack. keccak_neon.S gives the timing rules. */
#include "assembly.inc"

#ifdef FZ_HAS_NEON
#define SLOTS 9

.macro spill register, slot
    add r12, sp, #16 * \slot
    vst1.64 {\register}, [r12:128]
.endm

.macro reload register, slot
    add r12, sp, #16 * \slot
    vld1.64 {\register}, [r12:128]
.endm

/* The 115-gate S-box of Boyar and Peralta (2010), under their names for its wires, in an order that
 * needs few spills and never stalls. The round keys supply its constant, 0x63.
 * In: bits 0 to 7 in q0 to q7. Out: in q6, q15, q0, q5, q2, q7, q4 and q3. */
.macro sub_bytes
    veor q8, q4, q2      /* y14 */
    veor q5, q6, q5      /* t0 */
    veor q9, q7, q1      /* y13 */
    veor q10, q7, q2     /* y8 */
    veor q11, q9, q8     /* y12 */
    veor q12, q5, q0     /* y1 */
    veor q3, q3, q11     /* t1 */
    veor q1, q12, q1     /* y5 */
    veor q13, q7, q4     /* y9 */
    veor q6, q3, q6      /* y20 */
    veor q14, q1, q10    /* y3 */
    veor q2, q3, q2      /* y15 */
    vand q3, q1, q12     /* t8 */
    veor q4, q12, q4     /* y4 */
    veor q15, q6, q13    /* y11 */
    spill q1, 0          /* y5 */
    veor q1, q2, q0      /* y6 */
    spill q11, 1         /* y12 */
    vand q11, q11, q2    /* t2 */
    spill q2, 2          /* y15 */
    veor q2, q2, q5      /* y10 */
    veor q5, q5, q15     /* y16 */
    spill q14, 3         /* y3 */
    vand q14, q14, q1    /* t3 */
    spill q1, 4          /* y6 */
    veor q1, q2, q15     /* y17 */
    spill q4, 5          /* y4 */
    vand q4, q4, q0      /* t5 */
    spill q13, 6         /* y9 */
    vand q13, q13, q15   /* t12 */
    veor q14, q14, q11   /* t4 */
    veor q4, q4, q11     /* t6 */
    vand q11, q10, q2    /* t15 */
    spill q1, 7          /* y17 */
    vand q1, q8, q1      /* t13 */
    spill q8, 8          /* y14 */
    vand q8, q9, q5      /* t7 */
    veor q1, q1, q13     /* t14 */
    veor q3, q3, q8      /* t9 */
    veor q14, q14, q1    /* t17 */
    veor q11, q11, q13   /* t16 */
    veor q13, q0, q15    /* y7 */
    veor q1, q3, q1      /* t19 */
    veor q3, q12, q7     /* y2 */
    veor q6, q14, q6     /* t21 */
    vand q14, q3, q13    /* t10 */
    veor q7, q7, q5      /* y18 */
    veor q8, q14, q8     /* t11 */
    veor q4, q4, q11     /* t18 */
    veor q14, q2, q10    /* y19 */
    veor q8, q8, q11     /* t20 */
    veor q11, q9, q5     /* y21 */
    veor q7, q8, q7      /* t24 */
    veor q1, q1, q11     /* t23 */
    veor q4, q4, q14     /* t22 */
    veor q8, q1, q7      /* t30 */
    vand q11, q6, q1     /* t26 */
    veor q6, q6, q4      /* t25 */
    veor q14, q4, q11    /* t31 */
    veor q11, q7, q11    /* t27 */
    vand q8, q14, q8     /* t32 */
    vand q14, q6, q11    /* t28 */
    veor q8, q8, q7      /* t33 */
    veor q4, q14, q4     /* t29 */
    veor q14, q11, q8    /* t35 */
    vand q3, q4, q3      /* z14 */
    vand q7, q7, q14     /* t36 */
    veor q14, q4, q8     /* t42 */
    veor q11, q11, q7    /* t38 */
    veor q1, q1, q8      /* t34 */
    vand q11, q4, q11    /* t39 */
    vand q13, q4, q13    /* z5 */
    veor q6, q6, q11     /* t40 */
    vand q11, q14, q15   /* z6 */
    veor q1, q7, q1      /* t37 */
    veor q4, q4, q6      /* t43 */
    veor q7, q6, q1      /* t41 */
    vand q9, q4, q9      /* z12 */
    vand q10, q7, q10    /* z17 */
    vand q4, q4, q5      /* z3 */
    veor q5, q14, q7     /* t45 */
    vand q2, q7, q2      /* z8 */
    reload q7, 8         /* y14 */
    vand q7, q5, q7      /* z16 */
    vand q12, q6, q12    /* z4 */
    vand q0, q8, q0      /* z2 */
    reload q15, 7        /* y17 */
    vand q5, q5, q15     /* z7 */
    reload q15, 0        /* y5 */
    vand q6, q6, q15     /* z13 */
    reload q15, 6        /* y9 */
    vand q14, q14, q15   /* z15 */
    veor q15, q8, q1     /* t44 */
    veor q6, q13, q6     /* t48 */
    veor q10, q7, q10    /* t55 */
    veor q7, q14, q7     /* t46 */
    veor q13, q0, q13    /* t51 */
    veor q11, q11, q5    /* t54 */
    veor q2, q5, q2      /* t52 */
    reload q5, 2         /* y15 */
    vand q5, q15, q5     /* z0 */
    veor q11, q4, q11    /* t59 */
    veor q4, q5, q4      /* t53 */
    reload q5, 4         /* y6 */
    vand q5, q1, q5      /* z1 */
    reload q14, 3        /* y3 */
    vand q1, q1, q14     /* z10 */
    reload q14, 1        /* y12 */
    vand q14, q15, q14   /* z9 */
    veor q0, q0, q9      /* t50 */
    veor q15, q12, q7    /* t58 */
    veor q14, q14, q1    /* t49 */
    veor q0, q0, q4      /* t57 */
    veor q2, q2, q15     /* t62 */
    veor q7, q7, q0      /* t60 */
    veor q9, q9, q6      /* t56 */
    veor q0, q3, q0      /* t61 */
    veor q3, q14, q15    /* t63 */
    reload q14, 5        /* y4 */
    vand q8, q8, q14     /* z11 */
    veor q5, q5, q3      /* t66 */
    veor q15, q9, q2     /* s6 */
    veor q1, q1, q8      /* t47 */
    veor q0, q0, q2      /* t65 */
    veor q2, q4, q5      /* s3 */
    veor q4, q12, q11    /* t64 */
    veor q3, q11, q3     /* s0 */
    veor q6, q6, q7      /* s7 */
    veor q7, q4, q0      /* t67 */
    veor q4, q4, q2      /* s1 */
    veor q5, q13, q5     /* s4 */
    veor q7, q10, q7     /* s2 */
    veor q0, q1, q0      /* s5 */
.endm

.macro shift_plane to_low, to_high, from
    vtbl.8 \to_low, {\from}, d2
    vtbl.8 \to_high, {\from}, d3
.endm

/* From the S-box's registers into q8 to q15. */
.macro shift_rows
    vld1.8 {q1}, [r3:128]
    shift_plane d16, d17, q6
    shift_plane d18, d19, q15
    shift_plane d20, d21, q0
    shift_plane d22, d23, q5
    shift_plane d24, d25, q2
    shift_plane d26, d27, q7
    shift_plane d28, d29, q4
    shift_plane d30, d31, q3
.endm

/* Applies `operation` to q0 and q8, then q1 and q9, and so on. */
.macro each_plane operation
    \operation q0, q8
    \operation q1, q9
    \operation q2, q10
    \operation q3, q11
    \operation q4, q12
    \operation q5, q13
    \operation q6, q14
    \operation q7, q15
.endm

.macro next_row low, high
    vshl.u32 \low, \high, #24
    vsra.u32 \low, \high, #8
.endm

.macro add_to_high low, high
    veor \high, \high, \low
.endm

.macro add_to_low low, high
    veor \low, \low, \high
.endm

.macro swap_row_pairs low, high
    vrev32.16 \high, \high
.endm

/* From q8 to q15 into q0 to q7. With b the next row of a, and t = a + b, the result is
 * b + 2t + (t two rows on). */
.macro mix_columns
    each_plane next_row
    each_plane add_to_high
    veor q1, q1, q8
    veor q2, q2, q9
    veor q3, q3, q10
    veor q4, q4, q11
    veor q5, q5, q12
    veor q6, q6, q13
    veor q7, q7, q14
.irp reduced, q0, q1, q3, q4
    veor \reduced, \reduced, q15
.endr
    each_plane swap_row_pairs
    each_plane add_to_low
.endm

/* The next round key with the S-box's constant, which MixColumns leaves as it is. */
.macro next_key key, spare
    vld1.8 {\key}, [r1]!
    vmov.i8 \spare, #0x63
    veor \key, \key, \spare
.endm

.macro add_key_bits first, a, b, c, d
    vmov.i8 q8, #1 << \first
    vmov.i8 q9, #2 << \first
    vmov.i8 q10, #4 << \first
    vmov.i8 q11, #8 << \first
.irp bits, q8, q9, q10, q11
    vtst.8 \bits, \bits, q15
.endr
    veor \a, \a, q8
    veor \b, \b, q9
    veor \c, \c, q10
    veor \d, \d, q11
.endm

/* Swaps the masked bits of b with those `distance` higher in a, and likewise for d and c. */
.macro swap_bits distance, a, b, c, d, mask, s, t, u, v
    vshr.u8 \s, \a, #\distance
    vshl.u8 \t, \b, #\distance
    vshr.u8 \u, \c, #\distance
    vshl.u8 \v, \d, #\distance
    vbit \b, \s, \mask
    vbif \a, \t, \mask
    vbit \d, \u, \mask
    vbif \c, \v, \mask
.endm

/* Transposes the 8 x 8 bits at each byte position. It turns blocks into planes, and back. */
.macro transpose a, b, c, d, e, f, g, h, mask, spares:vararg
    vmov.i8 \mask, #0x55
    swap_bits 1, \a, \b, \c, \d, \mask, \spares
    swap_bits 1, \e, \f, \g, \h, \mask, \spares
    vmov.i8 \mask, #0x33
    swap_bits 2, \a, \c, \b, \d, \mask, \spares
    swap_bits 2, \e, \g, \f, \h, \mask, \spares
    vmov.i8 \mask, #0x0F
    swap_bits 4, \a, \e, \b, \f, \mask, \spares
    swap_bits 4, \c, \g, \d, \h, \mask, \spares
.endm

    .p2align 4
.Lshifted_order:
    .byte 0, 5, 10, 15, 4, 9, 14, 3, 8, 13, 2, 7, 12, 1, 6, 11

/* void fz_neon_finish_aes(uint32_t blocks[8][4], const uint32_t *round_keys) */
function fz_neon_finish_aes
    push {r4, lr}
    vpush {d8-d15}
    mov r4, sp
    sub r12, sp, #16 * SLOTS
    bic r12, r12, #15
    mov sp, r12
    adr r3, .Lshifted_order
    add r1, r1, #3 * 16
    mov r2, #8

    vldm r0, {d0-d15}
    transpose q0, q1, q2, q3, q4, q5, q6, q7, q8, q9, q10, q11, q12
.Lround:
    sub_bytes
    shift_rows
    subs r2, r2, #1
    beq .Llast_round
    mix_columns
    next_key q15, q14
    add_key_bits 0, q0, q1, q2, q3
    add_key_bits 4, q4, q5, q6, q7
    b .Lround

.Llast_round:
    next_key q5, q6
    transpose q8, q9, q10, q11, q12, q13, q14, q15, q0, q1, q2, q3, q4
.irp block, q8, q9, q10, q11, q12, q13, q14, q15
    veor \block, \block, q5
.endr
    vstm r0, {d16-d31}

    mov sp, r4
    vpop {d8-d15}
    pop {r4, lr}
end fz_neon_finish_aes
#endif
