/* FrodoKEM, as in draft-longa-cfrg-frodokem. Where each step runs is no concern of this file. */
#include "kem.h"

#include <string.h>

static void keygen(const struct fz_run *run, uint8_t *pk, uint8_t *sk, const uint8_t *coins) {
    const struct fz_params *p = run->operation.params;
    const size_t pk_bytes = p->algorithm.length_public_key;
    const uint8_t *s = coins;
    const uint8_t *seed_se = s + p->sec_bytes;
    const uint8_t *z = seed_se + p->seed_se_bytes;

    FZ_CHAIN(run, "z", pk, FZ_SEED_A_BYTES, {z, FZ_SEED_A_BYTES});
    FZ_STEP(run, generate, pk, sk + fz_secret_at(p), seed_se);
    FZ_HASH(run, "pk", sk + fz_pkh_at(p), p->sec_bytes, {pk, pk_bytes});

    memcpy(sk, s, p->sec_bytes);
    memmove(sk + fz_pk_at(p), pk, pk_bytes);
}

static void encaps(const struct fz_run *run, uint8_t *ct, uint8_t *ss, const uint8_t *pk,
                   const uint8_t *coins) {
    const struct fz_params *p = run->operation.params;
    const size_t sec = p->sec_bytes;
    const uint8_t *mu = coins;
    const uint8_t *salt = mu + sec;
    uint8_t pkh[FZ_MAX_SEC_BYTES] = {0};
    uint8_t seed_se_k[FZ_MAX_SEED_SE_BYTES + FZ_MAX_SEC_BYTES] = {0};
    const uint8_t *k = seed_se_k + p->seed_se_bytes;

    FZ_CHAIN(run, "pk", pkh, sec, {pk, p->algorithm.length_public_key});
    FZ_CHAIN(run, "mu", seed_se_k, p->seed_se_bytes + sec, {pkh, sec}, {mu, sec},
             {salt, p->salt_bytes});
    FZ_STEP(run, encrypt, ct, pk, seed_se_k, mu);
    memcpy(ct + fz_salt_at(p), salt, p->salt_bytes);
    FZ_HASH(run, "ct", ss, sec, {ct, p->algorithm.length_ciphertext}, {k, sec});

    fz_wipe(seed_se_k, sizeof seed_se_k);
}

static void decaps(const struct fz_run *run, uint8_t *ss, const uint8_t *ct, const uint8_t *sk,
                   const uint8_t *mask_seed) {
    const struct fz_params *p = run->operation.params;
    const size_t sec = p->sec_bytes;
    const uint8_t *s = sk;
    uint8_t mu[FZ_MAX_SEC_BYTES] = {0};
    uint8_t seed_se_k[FZ_MAX_SEED_SE_BYTES + FZ_MAX_SEC_BYTES] = {0};
    uint8_t *k = seed_se_k + p->seed_se_bytes;

    FZ_STEP(run, decrypt, mu, ct, sk + fz_secret_at(p), mask_seed);
    FZ_CHAIN(run, "mu", seed_se_k, p->seed_se_bytes + sec, {sk + fz_pkh_at(p), sec}, {mu, sec},
             {ct + fz_salt_at(p), p->salt_bytes});
    const uint32_t differs = FZ_STEP(run, reencrypt, ct, sk + fz_pk_at(p), seed_se_k, mu);
    fz_select(k, k, s, sec, differs);
    FZ_HASH(run, "ct", ss, sec, {ct, p->algorithm.length_ciphertext}, {k, sec});

    fz_wipe(mu, sizeof mu);
    fz_wipe(seed_se_k, sizeof seed_se_k);
}

void fz_run_task(const struct fz_run *run, const struct fz_task *task) {
    if (task->kind == FZ_KEYGEN)
        keygen(run, task->pk, task->sk, task->coins);
    else if (task->kind == FZ_ENCAPS)
        encaps(run, task->ct, task->ss, task->pk, task->coins);
    else
        decaps(run, task->ss, task->ct, task->sk, task->coins);
}
