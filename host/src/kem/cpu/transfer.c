/* Moving words into and out of a DMA's buffers. */
#include "kernels.h"

enum { FOLD_WORDS = 8 };

_Static_assert(FZ_CHECK_NEAR == 32 && FZ_CHECK_FAR == 45, "transfer_neon.S has these built in");

/* The check's polynomial P divides P^8, which is the same recurrence on bytes in place of bits. So
 * vectors can fold any number of blocks into one that has the same sum. */
static uint64_t copy_blocks(const struct fz_cpu *cpu, void *to, const void *from, size_t blocks,
                            uint64_t sum) {
    uint64_t folded[FOLD_WORDS];
    folded[0] = sum ^ sum >> (64 - FZ_CHECK_NEAR) ^ sum >> (64 - FZ_CHECK_FAR);
    cpu->copy_and_fold(to, from, blocks, folded);
    sum = 0;
    FZ_UNROLL
    for (size_t i = 0; i < FOLD_WORDS; i++)
        sum = fz_check_step(sum, folded[i]);
    fz_wipe(folded, sizeof folded);
    return sum;
}

uint64_t fz_copy_and_sum(const struct fz_cpu *cpu, void *to, const void *from, size_t words,
                         uint64_t sum) {
    /* Volatile, or the compiler may read a word once for the copy and again for the sum. */
    const volatile fz_word *source = from;
    fz_word *target = to;
    const size_t blocks = cpu->copy_and_fold ? words / FOLD_WORDS : 0;
    if (blocks)
        sum = copy_blocks(cpu, to, from, blocks, sum);
    for (size_t i = blocks * FOLD_WORDS; i < words; i++) {
        const uint64_t word = source[i];
        target[i] = word;
        sum = fz_check_step(sum, word);
    }
    return sum;
}
