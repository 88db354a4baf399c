/* The inner loops for ARMv7 with NEON. detect.c decides whether they may run. */
#include "kernels.h"

#ifdef FZ_HAS_NEON
#include <string.h>

#include "frodo_sets.h"

#if !defined(__ARM_NEON) && !defined(__clang__)
#pragma GCC target("fpu=neon")
#endif
#include <arm_neon.h>

enum { WIDTH = 8, PANEL_ROWS = 2 };

/* In assembly. */
void fz_neon_permute(uint64_t *lanes);
void fz_neon_permute_two(uint64x2_t *lanes, uint64x2_t *scratch);
void fz_neon_finish_aes(struct fz_aes_block *blocks, const uint32_t *round_keys);
void fz_neon_clear_registers(void);
void fz_neon_copy_and_fold(void *to, const void *from, size_t blocks, uint64_t *folded);
void fz_neon_pack_and_fold(void *to, const fz_entry *secret, size_t columns, uint64_t *folded,
                           size_t stride);
void fz_neon_zero(void *memory, size_t blocks);

/* As bytes, which need no alignment. */
FZ_INLINE uint16x8_t load(const void *from) {
    return vreinterpretq_u16_u8(vld1q_u8(from));
}
FZ_INLINE uint16x4_t load_half(const void *from) {
    return vreinterpret_u16_u8(vld1_u8(from));
}
FZ_INLINE void store(void *to, uint16x8_t value) {
    vst1q_u8(to, vreinterpretq_u8_u16(value));
}
FZ_INLINE void store_half(void *to, uint16x4_t value) {
    vst1_u8(to, vreinterpret_u8_u16(value));
}

FZ_INLINE uint16x8_t load_widened(const void *from) {
    return vcombine_u16(load_half(from), vdup_n_u16(0));
}

FZ_OWN_FRAME void start_rows(uint64x2_t *lanes, const uint8_t *seed_a, size_t row) {
    const struct fz_row_block block = fz_row_block(seed_a, row);
    memset(lanes, 0, FZ_KECCAK_LANES * sizeof *lanes);
    lanes[0] = vcombine_u64(vcreate_u64(block.first), vcreate_u64(block.first + 1));
    lanes[1] = vdupq_n_u64(block.second);
    lanes[2] = vdupq_n_u64(block.third);
    lanes[FZ_BLOCK_WORDS - 1] = vdupq_n_u64(block.last);
}

static void walk_shake(struct fz_walk *walk) {
    _Alignas(16) uint64x2_t lanes[FZ_KECCAK_LANES];
    _Alignas(16) union {
        uint64x2_t scratch[FZ_KECCAK_LANES + 1];
        uint64x1_t words[PANEL_ROWS][FZ_BLOCK_WORDS];
    } room;
    struct fz_panel panel = {(const fz_entry *)&room, FZ_BLOCK_ENTRIES, PANEL_ROWS, 0};
    for (size_t row = walk->first; row < walk->end; row += PANEL_ROWS) {
        start_rows(lanes, walk->seed_a, row);
        for (size_t column = 0; column < walk->n; column += FZ_BLOCK_ENTRIES) {
            fz_neon_permute_two(lanes, room.scratch);
            FZ_UNROLL
            for (size_t i = 0; i < FZ_BLOCK_WORDS; i++) {
                room.words[0][i] = vget_low_u64(lanes[i]);
                room.words[1][i] = vget_high_u64(lanes[i]);
            }
            panel.columns = fz_min(FZ_BLOCK_ENTRIES, walk->n - column);
            walk->visit(walk, &panel, row, column);
        }
    }
}

static void walk_aes(struct fz_walk *walk) {
    fz_aes_walk(walk, fz_neon_finish_aes);
}

/* Entry i of the result is the sum of all entries of sums[i]. */
FZ_INLINE uint16x4_t sum_each(const uint16x8_t *sums) {
    uint16x4_t folded[4];
    FZ_UNROLL
    for (size_t i = 0; i < 4; i++) {
        uint16x8_t whole = sums[i];
        __asm__("" : "+w"(whole)); /* or GCC copies it out on every turn of the caller's loop */
        folded[i] = vadd_u16(vget_low_u16(whole), vget_high_u16(whole));
    }
    return vpadd_u16(vpadd_u16(folded[0], folded[1]), vpadd_u16(folded[2], folded[3]));
}

/* Adds the dot products of two rows of A with four rows of the secret to their eight entries. */
FZ_INLINE void add_eight_dots(fz_entry *sum, const fz_entry *upper, const fz_entry *lower,
                              const fz_entry *secret, size_t secret_stride, size_t columns) {
    uint16x8_t above[4];
    uint16x8_t below[4];
    const fz_entry *rows[4];
    const size_t odd = columns % WIDTH;
    FZ_UNROLL
    for (size_t j = 0; j < 4; j++) {
        above[j] = below[j] = vdupq_n_u16(0);
        if (odd) {
            above[j] = vmulq_u16(load_widened(upper), load(secret + j * secret_stride));
            below[j] = vmulq_u16(load_widened(lower), load(secret + j * secret_stride));
        }
        rows[j] = secret + j * secret_stride + odd;
    }
    const fz_entry *end = upper + columns;
    for (upper += odd, lower += odd; upper != end; upper += WIDTH, lower += WIDTH) {
        const uint16x8_t a = load(upper);
        const uint16x8_t b = load(lower);
        FZ_UNROLL
        for (size_t j = 0; j < 4; j++) {
            const uint16x8_t factors = load(rows[j]);
            rows[j] += WIDTH;
            above[j] = vmlaq_u16(above[j], a, factors);
            below[j] = vmlaq_u16(below[j], b, factors);
        }
    }
    store_half(sum, vadd_u16(load_half(sum), sum_each(above)));
    store_half(sum + FZ_NBAR, vadd_u16(load_half(sum + FZ_NBAR), sum_each(below)));
}

static void add_as(fz_entry *sum, const struct fz_panel *a, const fz_entry *secret,
                   size_t secret_stride) {
    for (size_t row = 0; row < a->rows; row += PANEL_ROWS) {
        const fz_entry *upper = a->entries + row * a->stride;
        for (size_t j = 0; j < FZ_NBAR; j += 4)
            add_eight_dots(sum + row * FZ_NBAR + j, upper, upper + a->stride,
                           secret + j * secret_stride, secret_stride, a->columns);
    }
}

/* The first two entries of two rows. */
FZ_INLINE uint16x4_t load_factors(const fz_entry *upper, size_t stride) {
    uint32_t pairs[2];
    memcpy(&pairs[0], upper, sizeof *pairs);
    memcpy(&pairs[1], upper + stride, sizeof *pairs);
    return vcreate_u16(pairs[0] | (uint64_t)pairs[1] << 32);
}

/* Adds multiples of two rows of A to `height` rows of the sum. All loads come before all stores,
 * so that each multiplication has finished when its result is wanted. */
FZ_INLINE void add_two_rows(fz_entry *sum, size_t sum_stride, const uint16x4_t *factors,
                            size_t height, const fz_entry *upper, const fz_entry *lower,
                            size_t columns) {
    for (size_t left = columns / WIDTH; left;
         left--, upper += WIDTH, lower += WIDTH, sum += WIDTH) {
        uint16x8_t sums[FZ_NBAR];
        const uint16x8_t a = load(upper);
        const uint16x8_t b = load(lower);
        FZ_UNROLL
        for (size_t i = 0; i < height; i++)
            sums[i] = load(sum + i * sum_stride);
        FZ_UNROLL
        for (size_t i = 0; i < height; i += 2) {
            sums[i] = vmlaq_lane_u16(sums[i], a, factors[i / 2], 0);
            sums[i + 1] = vmlaq_lane_u16(sums[i + 1], a, factors[i / 2], 2);
        }
        FZ_UNROLL
        for (size_t i = 0; i < height; i += 2) {
            sums[i] = vmlaq_lane_u16(sums[i], b, factors[i / 2], 1);
            sums[i + 1] = vmlaq_lane_u16(sums[i + 1], b, factors[i / 2], 3);
        }
        FZ_UNROLL
        for (size_t i = 0; i < height; i++)
            store(sum + i * sum_stride, sums[i]);
    }
    if (columns % WIDTH) {
        const uint16x4_t a = load_half(upper);
        const uint16x4_t b = load_half(lower);
        FZ_UNROLL
        for (size_t i = 0; i < height; i += 2, sum += 2 * sum_stride) {
            const uint16x4_t above = vmla_lane_u16(load_half(sum), a, factors[i / 2], 0);
            const uint16x4_t below =
                vmla_lane_u16(load_half(sum + sum_stride), a, factors[i / 2], 2);
            store_half(sum, vmla_lane_u16(above, b, factors[i / 2], 1));
            store_half(sum + sum_stride, vmla_lane_u16(below, b, factors[i / 2], 3));
        }
    }
}

FZ_INLINE void add_sa_of_height(fz_entry *sum, size_t sum_stride, const struct fz_panel *secret,
                                const struct fz_panel *a, size_t height) {
    for (size_t k = 0; k < a->rows; k += PANEL_ROWS) {
        uint16x4_t factors[FZ_NBAR / 2];
        FZ_UNROLL
        for (size_t i = 0; i < height; i += 2)
            factors[i / 2] = load_factors(secret->entries + i * secret->stride + k, secret->stride);
        const fz_entry *upper = a->entries + k * a->stride;
        add_two_rows(sum, sum_stride, factors, height, upper, upper + a->stride, a->columns);
    }
}

static void add_sa(fz_entry *sum, size_t sum_stride, const struct fz_panel *secret,
                   const struct fz_panel *a) {
    if (secret->rows == FZ_NBAR)
        add_sa_of_height(sum, sum_stride, secret, a, FZ_NBAR);
    else
        add_sa_of_height(sum, sum_stride, secret, a, 2);
}

FZ_INLINE uint16x8_t add_four_rows(uint16x8_t sum, const uint16x8_t *rows, uint16x4_t factors) {
    sum = vmlaq_lane_u16(sum, rows[0], factors, 0);
    sum = vmlaq_lane_u16(sum, rows[1], factors, 1);
    sum = vmlaq_lane_u16(sum, rows[2], factors, 2);
    return vmlaq_lane_u16(sum, rows[3], factors, 3);
}

FZ_INLINE void add_sb_of_height(fz_entry *sum, const struct fz_panel *secret, const fz_entry *b,
                                size_t height) {
    uint16x8_t sums[FZ_NBAR];
    FZ_UNROLL
    for (size_t i = 0; i < height; i++)
        sums[i] = load(sum + i * FZ_NBAR);
    for (size_t k = 0; k < secret->columns; k += 4) {
        uint16x8_t rows[4];
        FZ_UNROLL
        for (size_t i = 0; i < 4; i++, b += FZ_NBAR)
            rows[i] = load(b);
        FZ_UNROLL
        for (size_t i = 0; i < height; i++)
            sums[i] =
                add_four_rows(sums[i], rows, load_half(secret->entries + i * secret->stride + k));
    }
    FZ_UNROLL
    for (size_t i = 0; i < height; i++)
        store(sum + i * FZ_NBAR, sums[i]);
}

static void add_sb(fz_entry *sum, const struct fz_panel *secret, const fz_entry *b) {
    if (secret->rows == FZ_NBAR)
        add_sb_of_height(sum, secret, b, FZ_NBAR);
    else
        add_sb_of_height(sum, secret, b, 2);
}

static void sample(fz_entry *noise, const fz_entry *random, size_t count, const uint16_t *table) {
    uint16x8_t steps[FZ_NOISE_STEPS];
    /* Doubled, to compare with entries that still have their sign bit. */
    FZ_UNROLL
    for (size_t i = 0; i < FZ_NOISE_STEPS; i++)
        steps[i] = vdupq_n_u16((uint16_t)(2 * table[i] + 1));
    for (size_t at = 0; at < count; at += WIDTH) {
        const uint16x8_t value = load(random + at);
        uint16x8_t minus_magnitude = vcgtq_u16(value, steps[0]);
        FZ_UNROLL
        for (size_t i = 1; i < FZ_NOISE_STEPS; i++)
            minus_magnitude = vaddq_u16(minus_magnitude, vcgtq_u16(value, steps[i]));
        const uint16x8_t negative =
            vreinterpretq_u16_s16(vshrq_n_s16(vreinterpretq_s16_u16(vshlq_n_u16(value, 15)), 15));
        store(noise + at, vsubq_u16(negative, veorq_u16(minus_magnitude, negative)));
    }
}

static void add(fz_entry *sum, const fz_entry *a, const fz_entry *b, size_t count) {
    for (size_t at = 0; at < count; at += WIDTH)
        store(sum + at, vaddq_u16(load(a + at), load(b + at)));
}

static void add_fabric_order(fz_entry *sum, const fz_entry *product, size_t n) {
    for (size_t row = 0; row < FZ_NBAR; row++) {
        const fz_entry *four = product + 4 * row;
        for (size_t left = n / WIDTH; left; left--, sum += WIDTH, four += WIDTH * FZ_NBAR) {
            const uint16x8_t eight = vcombine_u16(load_half(four), load_half(four + 4 * FZ_NBAR));
            store(sum, vaddq_u16(load(sum), eight));
        }
    }
}

FZ_INLINE uint16x8_t swap_bytes(uint16x8_t words) {
    return vreinterpretq_u16_u8(vrev16q_u8(vreinterpretq_u8_u16(words)));
}

static void swap_all(void *to, const void *from, size_t count) {
    for (size_t at = 0; at < 2 * count; at += 2 * WIDTH)
        store((uint8_t *)to + at, swap_bytes(load((const uint8_t *)from + at)));
}

/* At 15 bits, big-endian word k holds the end of entry k and the first k + 1 bits of the next.
 */
static void pack(uint8_t *packed, const fz_entry *entries, size_t count, unsigned log_q) {
    if (log_q == 16) {
        swap_all(packed, entries, count);
        return;
    }
    const int16x8_t own_shift = {0, 1, 2, 3, 4, 5, 6, 7};
    const int16x8_t next_shift = {-15, -14, -13, -12, -11, -10, -9, -16};
    for (size_t left = count / WIDTH; left; left--, entries += WIDTH, packed += 15) {
        const uint16x8_t own = vshlq_n_u16(load(entries), 1);
        const uint16x8_t next = vextq_u16(own, own, 1);
        store(packed,
              swap_bytes(vorrq_u16(vshlq_u16(own, own_shift), vshlq_u16(next, next_shift))));
    }
}

static void unpack(fz_entry *entries, const uint8_t *packed, size_t count, unsigned log_q) {
    if (log_q == 16) {
        swap_all(entries, packed, count);
        return;
    }
    const int16x8_t own_shift = {0, -1, -2, -3, -4, -5, -6, -7};
    const int16x8_t previous_shift = {16, 15, 14, 13, 12, 11, 10, 9};
    for (size_t left = count / WIDTH; left; left--, entries += WIDTH, packed += 15) {
        const uint16x8_t own = swap_bytes(load(packed));
        const uint16x8_t previous = vextq_u16(own, own, 7);
        store(entries,
              vshrq_n_u16(vorrq_u16(vshlq_u16(own, own_shift), vshlq_u16(previous, previous_shift)),
                          1));
    }
}

const struct fz_cpu fz_cpu_neon = {
    .name = "neon",
    .walk_stack_bytes = {1200, 1200},
    .permute = fz_neon_permute,
    .walk_shake = FZ_WITH_SHAKE ? walk_shake : NULL,
    .walk_aes = FZ_WITH_AES ? walk_aes : NULL,
    .add_as = add_as,
    .add_sa = add_sa,
    .add_sb = add_sb,
    .sample = sample,
    .add = add,
    .add_fabric_order = add_fabric_order,
    .pack = pack,
    .unpack = unpack,
    .clear_registers = fz_neon_clear_registers,
    .copy_and_fold = fz_neon_copy_and_fold,
    .pack_and_fold = fz_neon_pack_and_fold,
    .zero = fz_neon_zero,
};
#endif
