/* The Cortex-M4's assembly, as C sees it. */
#ifndef FZ_CPU_M4_H
#define FZ_CPU_M4_H

/* The widest product: one block of SHAKE128. */
#define FZ_M4_MAX_COLUMNS 84

#ifndef __ASSEMBLER__
#include "../kernels.h"

/* A Keccak state as keccak.py arranges it, with what theta will add in the next round. */
struct fz_m4_keccak {
    uint32_t halves[FZ_KECCAK_LANES][2], effects[5][2];
};

void fz_m4_split(struct fz_m4_keccak *state, const uint64_t *lanes);
void fz_m4_split_row_block(struct fz_m4_keccak *state, const struct fz_row_block *block);
void fz_m4_permute(struct fz_m4_keccak *state);
/* The first FZ_BLOCK_WORDS lanes, and the others. Each goes to its own place in `lanes`. */
void fz_m4_join_block(const struct fz_m4_keccak *state, uint64_t *lanes);
void fz_m4_join_rest(const struct fz_m4_keccak *state, uint64_t *lanes);

void fz_m4_aes_finish(struct fz_aes_block *blocks, const uint32_t *round_keys,
                      const uint32_t *table);

/* Strides are in bytes. `secret_rows` and `columns` are even. */
struct fz_m4_product {
    const fz_entry *a[2];
    fz_entry *sum;
    size_t sum_stride;
    const fz_entry *secret;
    size_t secret_stride, secret_rows, columns;
};
void fz_m4_add_as(const struct fz_m4_product *product);
void fz_m4_add_sa(const struct fz_m4_product *product);
#endif

#endif
