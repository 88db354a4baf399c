/* Comparing, choosing and erasing secrets. */
#include <string.h>

#include "kernels.h"

enum { ZERO_BLOCK_BYTES = 128 };

typedef uint32_t four_words __attribute__((vector_size(16), may_alias, aligned(1)));

uint32_t fz_difference(const void *a, const void *b, size_t bytes) {
    const uint8_t *left = a;
    const uint8_t *right = b;
    four_words differences = {0};
    size_t at = 0;
    for (; at + sizeof differences <= bytes; at += sizeof differences)
        differences |= *(const four_words *)(left + at) ^ *(const four_words *)(right + at);
    uint32_t difference = differences[0] | differences[1] | differences[2] | differences[3];
    for (; at < bytes; at++)
        difference = fz_opaque(difference | (uint32_t)(left[at] ^ right[at]));
    return difference;
}

void fz_select(uint8_t *out, const uint8_t *if_equal, const uint8_t *otherwise, size_t bytes,
               uint32_t difference) {
    const uint32_t unequal = fz_opaque(-(fz_opaque(difference | -difference) >> 31));
    for (size_t i = 0; i < bytes; i++)
        out[i] = (uint8_t)(if_equal[i] ^ (unequal & (uint32_t)(if_equal[i] ^ otherwise[i])));
}

void fz_wipe(void *secret, size_t bytes) {
    if (!secret)
        return;
    memset(secret, 0, bytes);
    __asm__ volatile("" : : "r"(secret) : "memory");
}

void fz_wipe_aligned(const struct fz_cpu *cpu, void *memory, size_t bytes) {
    const size_t blocks = cpu->zero ? bytes / ZERO_BLOCK_BYTES : 0;
    if (blocks)
        cpu->zero(memory, blocks);
    fz_wipe((uint8_t *)memory + blocks * ZERO_BLOCK_BYTES, bytes - blocks * ZERO_BLOCK_BYTES);
}

/* AddressSanitizer would put gaps round the array, or move it off the stack. */
__attribute__((noinline, no_sanitize_address)) void fz_wipe_stack(const struct fz_cpu *cpu,
                                                                  size_t bytes) {
    cpu->clear_registers();
    fz_wipe_aligned(cpu, __builtin_alloca(bytes), bytes);
}
