/* The twelve algorithms. Lengths are in bytes. */
#ifndef FZ_PARAMS_H
#define FZ_PARAMS_H

#include <stdbool.h>

#include "cpu/cpu.h"
#include "frodo_sets.h"
#include "frodozynq.h"

enum { FZ_MAX_SEC_BYTES = FZ_MAX_SHARED_SECRET, FZ_MAX_SEED_SE_BYTES = 2 * FZ_MAX_SEC_BYTES };

struct fz_params {
    fz_algorithm algorithm;
    enum fz_set set; /* indexes FZ_SET_NOISE */
    size_t n;
    unsigned log_q;       /* D */
    unsigned key_bits;    /* B */
    unsigned noise_limit; /* the largest magnitude of a sample */
    bool aes;             /* A comes from AES-128, not SHAKE128 */
    size_t rate;          /* of the hash H */
    size_t sec_bytes;     /* s, mu, k, pkh and ss */
    size_t seed_se_bytes, salt_bytes;
    size_t matrix_bytes; /* Pack of an n x 8 or 8 x n matrix */
    size_t block_bytes;  /* Pack of an 8 x 8 matrix */
};

static inline const struct fz_params *fz_params_of(const fz_algorithm *algorithm) {
    return (const struct fz_params *)algorithm;
}

/* Where the parts of sk = s || pk || S^T || pkh begin, and a ciphertext's salt. */
static inline size_t fz_pk_at(const struct fz_params *p) {
    return p->sec_bytes;
}
static inline size_t fz_secret_at(const struct fz_params *p) {
    return fz_pk_at(p) + p->algorithm.length_public_key;
}
static inline size_t fz_pkh_at(const struct fz_params *p) {
    return p->algorithm.length_secret_key - p->sec_bytes;
}
static inline size_t fz_salt_at(const struct fz_params *p) {
    return p->matrix_bytes + p->block_bytes;
}

static inline enum fz_source fz_source_of(const struct fz_params *params) {
    return params->aes ? FZ_SOURCE_AES : FZ_SOURCE_SHAKE;
}

#endif
