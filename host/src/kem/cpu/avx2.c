/* The inner loops for x86-64 with AVX2, BMI2 and AES-NI. detect.c decides whether they may run. */
#include "kernels.h"

#ifdef FZ_HAS_AVX2
#include <immintrin.h>
#include <string.h>

#include "frodo_sets.h"

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,bmi,bmi2,aes"))), apply_to = function)
#else
#pragma GCC target("avx2,bmi,bmi2,aes")
#endif

enum {
    WIDTH = 16,                           /* entries in a register */
    PANEL_ROWS = 4,                       /* one for each lane of the four-way Keccak */
    PANEL_COLUMNS = 4 * FZ_BLOCK_ENTRIES, /* the fewest blocks that fill whole registers */
    PANEL_STRIDE = PANEL_COLUMNS + WIDTH, /* with room for a block's last store to overrun */
};

typedef uint16_t sixteen_entries __attribute__((vector_size(32)));
typedef uint64_t four_lanes __attribute__((vector_size(32)));

FZ_INLINE __m256i load(const void *from) {
    return _mm256_loadu_si256(from);
}
FZ_INLINE __m128i load_half(const void *from) {
    return _mm_loadu_si128(from);
}
FZ_INLINE void store(void *to, __m256i value) {
    _mm256_storeu_si256(to, value);
}
FZ_INLINE void store_half(void *to, __m128i value) {
    _mm_storeu_si128(to, value);
}
FZ_INLINE __m256i broadcast(const fz_entry *entry) {
    return _mm256_set1_epi16((short)*entry);
}

/* Otherwise the compiler loads it again for each use. */
FZ_INLINE __m256i load_once(const void *from) {
    __m256i value = load(from);
    __asm__("" : "+x"(value));
    return value;
}

FZ_INLINE __m256i multiply_add(__m256i sum, __m256i a, __m256i b) {
    return _mm256_add_epi16(sum, _mm256_mullo_epi16(a, b));
}

FZ_INLINE __m128i fold(__m256i halves) {
    return _mm_add_epi16(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1));
}

FZ_INLINE four_lanes rotate_four(four_lanes lanes, unsigned bits) {
    if (bits == 8 || bits == 56) {
        const uint64_t order = fz_rotate(0x0706050403020100, bits);
        const uint64_t upper = order + 0x0808080808080808;
        return (four_lanes)_mm256_shuffle_epi8((__m256i)lanes,
                                               (__m256i)(four_lanes){order, upper, order, upper});
    }
    return lanes << bits | lanes >> (-bits & 63);
}

#define KECCAK_PERMUTE permute
#define KECCAK_LANE uint64_t
#define KECCAK_ROTATE fz_rotate
#include "keccak_template.h"

#define KECCAK_PERMUTE permute_four
#define KECCAK_LANE four_lanes
#define KECCAK_ROTATE rotate_four
#include "keccak_template.h"

/* Transposes four words of four interleaved states into four rows. */
FZ_INLINE void store_rows(uint16_t *corner, const four_lanes *words) {
    const __m256i even01 = _mm256_unpacklo_epi64((__m256i)words[0], (__m256i)words[1]);
    const __m256i odd01 = _mm256_unpackhi_epi64((__m256i)words[0], (__m256i)words[1]);
    const __m256i even23 = _mm256_unpacklo_epi64((__m256i)words[2], (__m256i)words[3]);
    const __m256i odd23 = _mm256_unpackhi_epi64((__m256i)words[2], (__m256i)words[3]);
    const size_t stride = PANEL_STRIDE;
    store(corner, _mm256_permute2x128_si256(even01, even23, 0x20));
    store(corner + stride, _mm256_permute2x128_si256(odd01, odd23, 0x20));
    store(corner + 2 * stride, _mm256_permute2x128_si256(even01, even23, 0x31));
    store(corner + 3 * stride, _mm256_permute2x128_si256(odd01, odd23, 0x31));
}

static void walk_shake(struct fz_walk *walk) {
    four_lanes lanes[FZ_KECCAK_LANES];
    _Alignas(32) uint16_t entries[PANEL_ROWS * PANEL_STRIDE];
    struct fz_panel panel = {entries, PANEL_STRIDE, PANEL_ROWS, 0};
    for (size_t row = walk->first; row < walk->end; row += PANEL_ROWS) {
        const struct fz_row_block block = fz_row_block(walk->seed_a, row);
        memset(lanes, 0, sizeof lanes);
        lanes[0] = (four_lanes){0, 1, 2, 3} + block.first;
        lanes[1] += block.second;
        lanes[2] += block.third;
        lanes[FZ_BLOCK_WORDS - 1] += block.last;
        for (size_t column = 0; column < walk->n; column += PANEL_COLUMNS) {
            panel.columns = fz_min(PANEL_COLUMNS, walk->n - column);
            for (size_t at = 0; at < panel.columns; at += FZ_BLOCK_ENTRIES) {
                permute_four(lanes);
                for (size_t word = 0; word < FZ_BLOCK_WORDS; word += 4)
                    store_rows(entries + at + 4 * word, lanes + word);
            }
            walk->visit(walk, &panel, row, column);
        }
    }
}

typedef void encrypt_panel(uint16_t *entries, const __m128i *keys, uint32_t counter,
                           size_t columns);

/* Eight blocks in flight hide AESENC's latency: two from each row. */
static void encrypt_narrow(uint16_t *entries, const __m128i *keys, uint32_t counter,
                           size_t columns) {
    for (size_t at = 0; at < columns; at += WIDTH, counter += WIDTH << 16) {
        __m128i blocks[2 * PANEL_ROWS];
        const __m128i first = _mm_cvtsi32_si128((int)counter) ^ keys[0];
        FZ_UNROLL
        for (int i = 0; i < 2 * PANEL_ROWS; i++)
            blocks[i] = first ^ _mm_cvtsi32_si128(i / 2 | i % 2 * 8 << 16);
        FZ_UNROLL
        for (int round = 1; round < FZ_AES_ROUNDS; round++) {
            FZ_UNROLL
            for (int i = 0; i < 2 * PANEL_ROWS; i++)
                blocks[i] = _mm_aesenc_si128(blocks[i], keys[round]);
        }
        FZ_UNROLL
        for (size_t i = 0; i < 2 * (size_t)PANEL_ROWS; i++)
            store_half(entries + i / 2 * PANEL_STRIDE + at + i % 2 * 8,
                       _mm_aesenclast_si128(blocks[i], keys[FZ_AES_ROUNDS]));
    }
}

/* The same with VAES, two blocks to a register. The last turn may fill the panel's spare columns.
 */
__attribute__((target("avx2,bmi,bmi2,aes,vaes"))) static void
encrypt_wide(uint16_t *entries, const __m128i *keys, uint32_t counter, size_t columns) {
    __m256i counters = _mm256_setr_epi32((int)counter, 0, 0, 0, (int)counter + (8 << 16), 0, 0, 0);
    const __m256i step = _mm256_setr_epi32(WIDTH << 16, 0, 0, 0, WIDTH << 16, 0, 0, 0);
    for (size_t at = 0; at < columns; at += 2 * (size_t)WIDTH) {
        __m256i blocks[2 * PANEL_ROWS];
        FZ_UNROLL
        for (int half = 0; half < 2; half++, counters = _mm256_add_epi32(counters, step)) {
            const __m256i first = counters ^ _mm256_broadcastsi128_si256(keys[0]);
            FZ_UNROLL
            for (int row = 0; row < PANEL_ROWS; row++)
                blocks[2 * row + half] = first ^ _mm256_setr_epi32(row, 0, 0, 0, row, 0, 0, 0);
        }
        FZ_UNROLL
        for (int round = 1; round < FZ_AES_ROUNDS; round++) {
            const __m256i key = _mm256_broadcastsi128_si256(keys[round]);
            FZ_UNROLL
            for (int i = 0; i < 2 * PANEL_ROWS; i++)
                blocks[i] = _mm256_aesenc_epi128(blocks[i], key);
        }
        const __m256i key = _mm256_broadcastsi128_si256(keys[FZ_AES_ROUNDS]);
        FZ_UNROLL
        for (size_t i = 0; i < 2 * (size_t)PANEL_ROWS; i++)
            store(entries + i / 2 * PANEL_STRIDE + at + i % 2 * WIDTH,
                  _mm256_aesenclast_epi128(blocks[i], key));
    }
}

static void walk_aes(struct fz_walk *walk, encrypt_panel *encrypt) {
    _Alignas(16) uint32_t keys[FZ_AES_KEY_WORDS];
    _Alignas(32) uint16_t entries[PANEL_ROWS * PANEL_STRIDE];
    struct fz_panel panel = {entries, PANEL_STRIDE, PANEL_ROWS, 0};
    fz_aes_expand_key(keys, walk->seed_a);
    for (size_t row = walk->first; row < walk->end; row += PANEL_ROWS) {
        for (size_t column = 0; column < walk->n; column += PANEL_STRIDE) {
            panel.columns = fz_min(PANEL_STRIDE, walk->n - column);
            encrypt(entries, (const __m128i *)keys, (uint32_t)(row | column << 16), panel.columns);
            walk->visit(walk, &panel, row, column);
        }
    }
}

static void walk_aes_narrow(struct fz_walk *walk) {
    walk_aes(walk, encrypt_narrow);
}
static void walk_aes_wide(struct fz_walk *walk) {
    walk_aes(walk, encrypt_wide);
}

/* Entry i of the result is the sum of all entries of sums[i]. */
FZ_INLINE __m128i sum_each(const sixteen_entries *sums) {
    __m256i pairs[4];
    __m256i fours[2];
    FZ_UNROLL
    for (size_t i = 0; i < 4; i++) {
        const __m256i a = (__m256i)sums[2 * i];
        const __m256i b = (__m256i)sums[2 * i + 1];
        pairs[i] = _mm256_add_epi16(_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b));
    }
    FZ_UNROLL
    for (size_t i = 0; i < 2; i++)
        fours[i] = _mm256_add_epi16(_mm256_unpacklo_epi32(pairs[2 * i], pairs[2 * i + 1]),
                                    _mm256_unpackhi_epi32(pairs[2 * i], pairs[2 * i + 1]));
    return fold(_mm256_add_epi16(_mm256_unpacklo_epi64(fours[0], fours[1]),
                                 _mm256_unpackhi_epi64(fours[0], fours[1])));
}

/* The dot products of four rows of A with two of the secret, row by row. Six loads feed eight
 * multiplications, and only two of them are from the secret, which a key leaves unaligned. */
FZ_INLINE __m128i eight_dots(const fz_entry *a, size_t stride, const fz_entry *first,
                             const fz_entry *second, size_t columns) {
    sixteen_entries sums[2 * PANEL_ROWS] = {0}; /* as __m256i, GCC would keep two copies of each */
    for (size_t at = 0; at < columns; at += WIDTH) {
        const sixteen_entries left = (sixteen_entries)load_once(first + at);
        const sixteen_entries right = (sixteen_entries)load_once(second + at);
        FZ_UNROLL
        for (size_t i = 0; i < PANEL_ROWS; i++) {
            const sixteen_entries entries = (sixteen_entries)load_once(a + i * stride + at);
            sums[2 * i] += entries * left;
            sums[2 * i + 1] += entries * right;
        }
    }
    return sum_each(sums);
}

static void add_as(fz_entry *sum, const struct fz_panel *a, const fz_entry *secret,
                   size_t secret_stride) {
    const __m256i by_row = _mm256_setr_epi32(0, 4, 2, 6, 1, 5, 3, 7);
    for (size_t row = 0; row < a->rows; row += PANEL_ROWS, sum += PANEL_ROWS * FZ_NBAR) {
        __m128i dots[FZ_NBAR / 2];
        for (size_t j = 0; j < FZ_NBAR; j += 2)
            dots[j / 2] =
                eight_dots(a->entries + row * a->stride, a->stride, secret + j * secret_stride,
                           secret + (j + 1) * secret_stride, a->columns);
        /* The left and the right half of rows 0, 2, 1 and 3. */
        const __m256i left =
            _mm256_permutevar8x32_epi32(_mm256_setr_m128i(dots[0], dots[1]), by_row);
        const __m256i right =
            _mm256_permutevar8x32_epi32(_mm256_setr_m128i(dots[2], dots[3]), by_row);
        store(sum, _mm256_add_epi16(load(sum), _mm256_unpacklo_epi64(left, right)));
        store(sum + WIDTH, _mm256_add_epi16(load(sum + WIDTH), _mm256_unpackhi_epi64(left, right)));
    }
}

/* Two rows of the sum take four rows of A at a time, with the eight factors in registers. */
static void add_sa(fz_entry *sum, size_t sum_stride, const struct fz_panel *secret,
                   const struct fz_panel *a) {
    const size_t columns = a->columns;
    const size_t stride = a->stride;
    for (size_t k = 0; k < a->rows; k += PANEL_ROWS) {
        const fz_entry *four = a->entries + k * stride;
        for (size_t row = 0; row < secret->rows; row += 2) {
            fz_entry *upper = sum + row * sum_stride;
            fz_entry *lower = upper + sum_stride;
            __m256i factors[2 * PANEL_ROWS];
            FZ_UNROLL
            for (size_t i = 0; i < 2 * (size_t)PANEL_ROWS; i++)
                factors[i] =
                    broadcast(secret->entries + (row + i % 2) * secret->stride + k + i / 2);
            for (size_t at = 0; at < columns; at += WIDTH) {
                __m256i above = load(upper + at);
                __m256i below = load(lower + at);
                FZ_UNROLL
                for (size_t i = 0; i < PANEL_ROWS; i++) {
                    const __m256i entries = load_once(four + i * stride + at);
                    above = multiply_add(above, entries, factors[2 * i]);
                    below = multiply_add(below, entries, factors[2 * i + 1]);
                }
                store(upper + at, above);
                store(lower + at, below);
            }
        }
    }
}

static void add_sb(fz_entry *sum, const struct fz_panel *secret, const fz_entry *b) {
    const __m256i spread = _mm256_setr_m128i(_mm_set1_epi16(0x0100), _mm_set1_epi16(0x0302));
    for (size_t row = 0; row < secret->rows; row++, sum += FZ_NBAR) {
        const fz_entry *factors = secret->entries + row * secret->stride;
        __m256i total = _mm256_setzero_si256();
        for (size_t k = 0; k < secret->columns; k += 2) {
            int pair = 0;
            memcpy(&pair, factors + k, sizeof pair);
            total = multiply_add(total, load(b + k * FZ_NBAR),
                                 _mm256_shuffle_epi8(_mm256_set1_epi32(pair), spread));
        }
        store_half(sum, _mm_add_epi16(load_half(sum), fold(total)));
    }
}

FZ_INLINE __m256i to_noise(__m256i random, const __m256i *steps) {
    const __m256i value = _mm256_srli_epi16(random, 1);
    const __m256i negative = _mm256_srai_epi16(_mm256_slli_epi16(random, 15), 15);
    __m256i minus_magnitude = _mm256_setzero_si256();
    FZ_UNROLL
    for (size_t i = 0; i < FZ_NOISE_STEPS; i++)
        minus_magnitude = _mm256_add_epi16(minus_magnitude, _mm256_cmpgt_epi16(value, steps[i]));
    return _mm256_sub_epi16(negative, minus_magnitude ^ negative);
}

static void sample(fz_entry *noise, const fz_entry *random, size_t count, const uint16_t *table) {
    __m256i steps[FZ_NOISE_STEPS];
    FZ_UNROLL
    for (size_t i = 0; i < FZ_NOISE_STEPS; i++)
        steps[i] = broadcast(table + i);
    size_t at = 0;
    for (; at + WIDTH <= count; at += WIDTH)
        store(noise + at, to_noise(load(random + at), steps));
    if (at < count) {
        const __m256i last = _mm256_broadcastsi128_si256(load_half(random + at));
        store_half(noise + at, _mm256_castsi256_si128(to_noise(last, steps)));
    }
}

static void add(fz_entry *sum, const fz_entry *a, const fz_entry *b, size_t count) {
    for (size_t at = 0; at < count; at += 8)
        store_half(sum + at, _mm_add_epi16(load_half(a + at), load_half(b + at)));
}

static void add_fabric_order(fz_entry *sum, const fz_entry *product, size_t n) {
    for (size_t column = 0; column < n; column += 8) {
        for (size_t row = 0; row < FZ_NBAR; row++) {
            const fz_entry *left = product + column * FZ_NBAR + 4 * row;
            const __m128i eight =
                _mm_unpacklo_epi64(_mm_loadu_si64(left), _mm_loadu_si64(left + 32));
            store_half(sum + row * n + column,
                       _mm_add_epi16(load_half(sum + row * n + column), eight));
        }
    }
}

FZ_INLINE __m128i swap_bytes(__m128i words) {
    return _mm_shuffle_epi8(words,
                            _mm_setr_epi8(1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14));
}

/* At 15 bits, big-endian word k holds the end of entry k and the first k + 1 bits of the next.
 * Multiplications stand in for the shifts by lane that AVX2 lacks at this width. */
static void pack(uint8_t *packed, const fz_entry *entries, size_t count, unsigned log_q) {
    const __m128i shifts = _mm_setr_epi16(2, 4, 8, 16, 32, 64, 128, 256);
    for (size_t at = 0; at < count; at += 8, packed += log_q) {
        __m128i words = load_half(entries + at);
        if (log_q == 15)
            words = _mm_mullo_epi16(words, shifts) |
                    _mm_mulhi_epu16(_mm_srli_si128(_mm_slli_epi16(words, 1), 2), shifts);
        store_half(packed, swap_bytes(words));
    }
}

static void unpack(fz_entry *entries, const uint8_t *packed, size_t count, unsigned log_q) {
    const __m128i shifts = _mm_setr_epi16(INT16_MIN, 16384, 8192, 4096, 2048, 1024, 512, 256);
    for (size_t at = 0; at < count; at += 8, packed += log_q) {
        __m128i words = swap_bytes(load_half(packed));
        if (log_q == 15)
            words = (_mm_mullo_epi16(_mm_slli_si128(words, 2), shifts) |
                     _mm_mulhi_epu16(words, shifts)) &
                    _mm_set1_epi16(INT16_MAX);
        store_half(entries + at, words);
    }
}

static void clear_registers(void) {
    _mm256_zeroall();
}

#define LOOPS                                                                                      \
    .holds_secret = true, .walk_stack_bytes = {6144, 6144}, .permute = permute,                    \
    .walk_shake = walk_shake, .add_as = add_as, .add_sa = add_sa, .add_sb = add_sb,                \
    .sample = sample, .add = add, .add_fabric_order = add_fabric_order, .pack = pack,              \
    .unpack = unpack, .clear_registers = clear_registers

const struct fz_cpu fz_cpu_avx2 = {.name = "avx2", .walk_aes = walk_aes_narrow, LOOPS};
const struct fz_cpu fz_cpu_vaes = {.name = "avx2+vaes", .walk_aes = walk_aes_wide, LOOPS};

#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
