/* Moving words into and out of a DMA's buffers. */
#include "kernels.h"

enum { FOLD_WORDS = 8, WORD_COLUMNS = 4 /* of a packed secret */ };

_Static_assert(FZ_CHECK_NEAR == 32 && FZ_CHECK_FAR == 45, "transfer_neon.S has these built in");

/* The check's polynomial P divides P^8, which is the same recurrence on bytes in place of bits. So
 * vectors can fold any number of blocks into one that has the same sum. */
static void start_folding(uint64_t *folded, uint64_t sum) {
    folded[0] = sum ^ sum >> (64 - FZ_CHECK_NEAR) ^ sum >> (64 - FZ_CHECK_FAR);
}

static uint64_t finish_folding(uint64_t *folded) {
    uint64_t sum = 0;
    FZ_UNROLL
    for (size_t i = 0; i < FOLD_WORDS; i++)
        sum = fz_check_step(sum, folded[i]);
    fz_wipe(folded, FOLD_WORDS * sizeof *folded);
    return sum;
}

uint64_t fz_copy_and_sum(const struct fz_cpu *cpu, void *to, const void *from, size_t words,
                         uint64_t sum) {
    /* Volatile, or the compiler may read a word once for the copy and again for the sum. */
    const volatile fz_word *source = from;
    fz_word *target = to;
    const size_t blocks = cpu->copy_and_fold ? words / FOLD_WORDS : 0;
    if (blocks) {
        uint64_t folded[FOLD_WORDS];
        start_folding(folded, sum);
        cpu->copy_and_fold(to, from, blocks, folded);
        sum = finish_folding(folded);
    }
    for (size_t i = blocks * FOLD_WORDS; i < words; i++) {
        const uint64_t word = source[i];
        target[i] = word;
        sum = fz_check_step(sum, word);
    }
    return sum;
}

/* The signed byte nearest to a signed entry, found without a branch. */
static uint32_t saturate(uint32_t entry) {
    const uint32_t excess = (uint16_t)(entry + 0x80) >> 8;
    const uint32_t too_wide = fz_opaque(-(-excess >> 31));
    const uint32_t extreme = 0x7F + (entry >> 15);
    return (entry & 0xFF & ~too_wide) | (extreme & too_wide);
}

uint64_t fz_pack_secret_and_sum(const struct fz_cpu *cpu, uint64_t *to, const fz_entry *secret,
                                size_t stride, size_t columns, uint64_t sum) {
    if (cpu->pack_and_fold && columns % 16 == 0) {
        uint64_t folded[FOLD_WORDS];
        start_folding(folded, sum);
        cpu->pack_and_fold(to, secret, columns, folded, stride);
        return finish_folding(folded);
    }
    for (size_t row = 0; row < FZ_NBAR; row += 2) {
        const fz_entry *even = secret + row * stride;
        for (size_t first = 0; first < columns; first += WORD_COLUMNS) {
            uint64_t word = 0;
            for (size_t c = first; c < fz_min(first + WORD_COLUMNS, columns); c++) {
                const uint64_t pair = saturate(even[c]) | saturate(even[stride + c]) << 8;
                word |= pair << 16 * (c - first);
            }
            *to++ = word;
            sum = fz_check_step(sum, word);
        }
    }
    return sum;
}
