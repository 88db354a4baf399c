/* Keccak-f[1600] for the Cortex-A9's NEON unit, on one state and on two at once.
 *
 * That unit issues one instruction a cycle, in order. Logic, VSHL and VSRA take one cycle even at
 * 128 bits, where VSRI takes two, so a rotation is VSHL then VSRA. No result is used by the very
 * next instruction, which would stall.
 */
#include "assembly.inc"

#ifdef FZ_HAS_NEON
/* Points r2 at the round constants, position-independently. */
.macro find_constants
    ldr r2, 1f
0:  add r2, pc, r2
    b 2f
1:  .word fz_keccak_round_constants - (0b + 8)
2:
.endm
    .hidden fz_keccak_round_constants

.macro rotate to, from, bits
    vshl.u64 \to, \from, #\bits
    vsra.u64 \to, \from, #64 - \bits
.endm

/* One state, in registers. Lane (x, y) is d[4x + y] for y < 4 and d[20 + x] for y = 4, so that a
 * q register holds the same lane of two planes. d25 to d31 are spare. */

.macro each_lane operation
.irp lane, d0,d4,d8,d12,d16, d1,d5,d9,d13,d17, d2,d6,d10,d14,d18, d3,d7,d11,d15,d19
    \operation {\lane}, [r1]!
.endr
    \operation {d20-d23}, [r1]!
    \operation {d24}, [r1]
.endm

.macro xor_column effect, lanes:vararg
.irp lane, \lanes
    veor \lane, \lane, \effect
.endr
.endm

.macro chi a, b, c, d, e, t, u, v
    vbic \v, \e, \d
    vbic \t, \c, \b
    vbic \u, \d, \c
    veor \c, \c, \v
    vbic \v, \b, \a
    veor \b, \b, \u
    vbic \u, \a, \e
    veor \a, \a, \t
    veor \e, \e, \v
    veor \d, \d, \u
.endm

/* void fz_neon_permute(uint64_t lanes[25]) */
function fz_neon_permute
    vpush {d8-d15}
    mov r1, r0
    each_lane vld1.64
    find_constants
    mov r3, #24
.Lround:
    /* The columns' parities, into d25 to d29. */
    veor q13, q0, q1
    veor q14, q2, q3
    veor q15, q4, q5
    veor d25, d26, d27
    veor d26, d28, d29
    veor d27, d30, d31
    veor q14, q6, q7
    veor q15, q8, q9
    veor d26, d26, d21
    veor d28, d28, d29
    veor d29, d30, d31
    rotate d30, d26, 1
    veor d25, d25, d20
    veor d27, d27, d22
    veor d29, d29, d24
    veor d28, d28, d23

    /* Theta. One column's effect is applied while the next one's is rotated. */
    veor d30, d30, d29
    rotate d31, d27, 1
    xor_column d30, d0, d1, d2, d3, d20
    veor d31, d31, d25
    rotate d30, d28, 1
    xor_column d31, d4, d5, d6, d7, d21
    veor d30, d30, d26
    rotate d31, d29, 1
    xor_column d30, d8, d9, d10, d11, d22
    veor d31, d31, d27
    rotate d30, d25, 1
    xor_column d31, d12, d13, d14, d15, d23
    veor d30, d30, d28
    vmov d25, d4
    xor_column d30, d16, d17, d18, d19, d24

    /* Rho and pi are one cycle through 24 lanes, followed backwards. */
    rotate d4, d5, 44
    rotate d5, d17, 20
    rotate d17, d22, 61
    rotate d22, d18, 39
    rotate d18, d20, 18
    rotate d20, d8, 62
    rotate d8, d10, 43
    rotate d10, d14, 25
    rotate d14, d19, 8
    rotate d19, d23, 56
    rotate d23, d3, 41
    rotate d3, d16, 27
    rotate d16, d24, 14
    rotate d24, d21, 2
    rotate d21, d13, 55
    rotate d13, d7, 45
    rotate d7, d1, 36
    rotate d1, d12, 28
    rotate d12, d15, 21
    rotate d15, d11, 15
    rotate d11, d6, 10
    rotate d6, d9, 6
    rotate d9, d2, 3
    rotate d2, d25, 1

    vld1.64 {d25}, [r2]!
    chi q1, q3, q5, q7, q9, q13, q14, q15
    chi q0, q2, q4, q6, q8, q13, q14, q15
    veor d0, d0, d25
    chi d20, d21, d22, d23, d24, d26, d28, d30
    subs r3, r3, #1
    bne .Lround

    mov r1, r0
    each_lane vst1.64
    vpop {d8-d15}
end fz_neon_permute

/* Two states, interleaved lane by lane. A round reads them at r0 and writes them at r1.
 *   q0-q4    theta's effect on each column (q0 is kept at r5, and doubles as a second spare)
 *   q5-q9    the next round's parities
 *   q10-q15  one plane, and a spare
 */

/* Steps from lane (column, x) to lane (column + 1, x + 1). */
.macro gather to, column
.if (\column) % 5 == 4
    vld1.64 {\to}, [r3:128]!
.else
    vld1.64 {\to}, [r3:128], r12
.endif
.endm

/* Theta, rho and pi for one plane, into q10 to q14. Its first lane comes from `column`. */
.macro fetch_plane column, e0, e1, e2, e3, e4, r0, r1, r2, r3, r4
    add r3, r0, #16 * \column
    gather q11, \column
    gather q12, \column + 1
    gather q13, \column + 2
    gather q14, \column + 3
    vld1.64 {q15}, [r3:128]
.if \r0 == 0
    veor q10, q11, \e0
.else
    veor q11, q11, \e0
.endif
    veor q12, q12, \e1
    veor q13, q13, \e2
    veor q14, q14, \e3
    veor q15, q15, \e4
.if \r0 != 0
    rotate q10, q11, \r0
.endif
    rotate q11, q12, \r1
    rotate q12, q13, \r2
    rotate q13, q14, \r3
    rotate q14, q15, \r4
.endm

/* Chi on q10 to q14. The plane is stored, and added to the parities. */
.macro finish_plane reload=1
    vbic q15, q12, q11
    vbic q0, q11, q10
    veor q15, q15, q10
    vbic q10, q10, q14
    veor q0, q0, q14
    vbic q14, q14, q13
    veor q10, q10, q13
    vbic q13, q13, q12
    veor q12, q12, q14
    veor q11, q11, q13
    veor q5, q5, q15
    veor q9, q9, q0
    vst1.64 {q15}, [r1:128]!
    veor q8, q8, q10
    veor q7, q7, q12
    veor q6, q6, q11
    vst1.64 {q11-q12}, [r1:128]!
    vst1.64 {q10}, [r1:128]!
    vst1.64 {q0}, [r1:128]!
.if \reload
    vld1.64 {q0}, [r5:128]
.endif
.endm

/* void fz_neon_permute_two(uint64_t lanes[25][2], uint64_t scratch[26][2]), both 16-aligned */
function fz_neon_permute_two
    push {r4, r5}
    vpush {d8-d15}
    add r5, r1, #400
    mov r12, #16 * 6

    mov r3, r0
    vldm r3!, {d10-d19}
.rept 4
    vldm r3!, {d20-d29}
    veor q5, q5, q10
    veor q6, q6, q11
    veor q7, q7, q12
    veor q8, q8, q13
    veor q9, q9, q14
.endr
    find_constants
    mov r4, #24
.Lround_two:
    rotate q0, q6, 1
    rotate q1, q7, 1
    rotate q2, q8, 1
    rotate q3, q9, 1
    rotate q4, q5, 1
    veor q0, q0, q9
    veor q1, q1, q5
    veor q2, q2, q6
    veor q3, q3, q7
    vst1.64 {q0}, [r5:128]
    veor q4, q4, q8

    /* The first plane takes the round constant, and starts the parities. */
    fetch_plane 0, q0, q1, q2, q3, q4, 0, 44, 43, 21, 14
    vld1.64 {d30}, [r2]!
    vbic q9, q11, q10
    vbic q5, q12, q11
    vbic q6, q13, q12
    veor q5, q5, q10
    vbic q7, q14, q13
    vbic q8, q10, q14
    veor d10, d10, d30
    veor d11, d11, d30
    veor q6, q6, q11
    veor q7, q7, q12
    veor q8, q8, q13
    veor q9, q9, q14
    vst1.64 {q5-q6}, [r1:128]!
    vst1.64 {q7-q8}, [r1:128]!
    vst1.64 {q9}, [r1:128]!

    fetch_plane 3, q3, q4, q0, q1, q2, 28, 20, 3, 45, 61
    finish_plane
    fetch_plane 1, q1, q2, q3, q4, q0, 1, 6, 25, 8, 18
    finish_plane
    fetch_plane 4, q4, q0, q1, q2, q3, 27, 36, 10, 15, 56
    finish_plane
    fetch_plane 2, q2, q3, q4, q0, q1, 62, 55, 39, 41, 2
    finish_plane reload=0

    sub r3, r1, #400
    mov r1, r0
    mov r0, r3
    subs r4, r4, #1
    bne .Lround_two

    vpop {d8-d15}
    pop {r4, r5}
end fz_neon_permute_two

/* void fz_neon_clear_registers(void). The other four are restored by every function. */
function fz_neon_clear_registers
.irp register, q0, q1, q2, q3, q8, q9, q10, q11, q12, q13, q14, q15
    vmov.i8 \register, #0
.endr
end fz_neon_clear_registers
#endif
