/* The sponge of FIPS 202. */
#include <string.h>

#include "kernels.h"

enum { SHAKE_SUFFIX = 0x1F, PADDING_END = 0x80 };

const uint64_t fz_keccak_round_constants[FZ_KECCAK_ROUNDS] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808A, 0x8000000080008000,
    0x000000000000808B, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
    0x000000000000008A, 0x0000000000000088, 0x0000000080008009, 0x000000008000000A,
    0x000000008000808B, 0x800000000000008B, 0x8000000000008089, 0x8000000000008003,
    0x8000000000008002, 0x8000000000000080, 0x000000000000800A, 0x800000008000000A,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008};

static void xor_bytes(uint8_t *state, const uint8_t *data, size_t bytes) {
    size_t at = 0;
    for (; at + sizeof(uint64_t) <= bytes; at += sizeof(uint64_t))
        *(fz_word *)(state + at) ^= *(const fz_word *)(data + at);
    for (; at < bytes; at++)
        state[at] ^= data[at];
}

void fz_shake_init(struct fz_shake *shake, const struct fz_cpu *cpu, size_t rate) {
    memset(shake, 0, sizeof *shake);
    shake->cpu = cpu;
    shake->rate = (uint8_t)rate;
}

void fz_shake_absorb(struct fz_shake *shake, const void *data, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        const size_t part = fz_min(bytes - done, (size_t)shake->rate - shake->position);
        xor_bytes((uint8_t *)shake->lanes + shake->position, (const uint8_t *)data + done, part);
        shake->position = (uint8_t)(shake->position + part);
        done += part;
        if (shake->position == shake->rate) {
            shake->cpu->permute(shake->lanes);
            shake->position = 0;
        }
    }
}

void fz_shake_squeeze(struct fz_shake *shake, void *out, size_t bytes) {
    uint8_t *state = (uint8_t *)shake->lanes;
    if (!shake->squeezing) {
        state[shake->position] ^= SHAKE_SUFFIX;
        state[shake->rate - 1] ^= PADDING_END;
        shake->position = shake->rate;
        shake->squeezing = true;
    }
    for (size_t done = 0; done < bytes;) {
        if (shake->position == shake->rate) {
            shake->cpu->permute(shake->lanes);
            shake->position = 0;
        }
        const size_t part = fz_min(bytes - done, (size_t)shake->rate - shake->position);
        if (out)
            memcpy((uint8_t *)out + done, state + shake->position, part);
        shake->position = (uint8_t)(shake->position + part);
        done += part;
    }
}

struct fz_row_block fz_row_block(const uint8_t *seed_a, size_t row) {
    const fz_word *seed = (const fz_word *)seed_a;
    return (struct fz_row_block){.first = row | seed[0] << 16,
                                 .second = seed[0] >> 48 | seed[1] << 16,
                                 .third = seed[1] >> 48 | (uint64_t)SHAKE_SUFFIX << 16,
                                 .last = (uint64_t)PADDING_END << 56};
}
