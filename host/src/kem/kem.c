/* FrodoKEM, as in draft-longa-cfrg-frodokem. Where each step runs is no concern of this file. */
#include "kem.h"

#include <string.h>

/* Where the parts of sk = s || pk || S^T || pkh begin. */
static size_t pk_at(const struct fz_params *p) {
    return p->sec_bytes;
}
static size_t secret_at(const struct fz_params *p) {
    return pk_at(p) + p->algorithm.length_public_key;
}
static size_t pkh_at(const struct fz_params *p) {
    return p->algorithm.length_secret_key - p->sec_bytes;
}
static size_t salt_at(const struct fz_params *p) {
    return p->matrix_bytes + p->block_bytes;
}

static size_t permutations(size_t rate, size_t in_bytes, size_t out_bytes) {
    return in_bytes / rate + (out_bytes + rate - 1) / rate;
}

static void note_hash(const struct fz_run *run, const char *name, size_t in, size_t out) {
    fz_report *report = run->call->report;
    if (!report)
        return;
    fz_note_step(run->call, name);
    report->profile.shake_calls++;
    report->profile.hash_permutations += permutations(run->operation.params->rate, in, out);
}

/* A step that samples `entries` of noise and generates A. */
static void note_product(const struct fz_run *run, const char *name, size_t entries) {
    const struct fz_params *p = run->operation.params;
    fz_report *report = run->call->report;
    note_hash(run, name, 1 + p->seed_se_bytes, 2 * entries);
    if (report && !p->aes) {
        report->profile.shake_calls += p->n;
        report->profile.matrix_permutations +=
            (uint64_t)p->n * permutations(FZ_SHAKE128_RATE, 2 + FZ_SEED_A_BYTES, 2 * p->n);
    }
}

static void hash(const struct fz_run *run, const char *name, uint8_t *out, size_t length,
                 const struct fz_bytes *parts, size_t count) {
    size_t in_bytes = 0;
    for (size_t i = 0; i < count; i++)
        in_bytes += parts[i].length;
    note_hash(run, name, in_bytes, length);
    run->steps->hash(&run->operation, out, length, parts, count);
}

#define PARTS(...) ((const struct fz_bytes[]){__VA_ARGS__})
#define HASH(run, name, out, length, ...)                                                          \
    hash(run, name, out, length, PARTS(__VA_ARGS__),                                               \
         sizeof PARTS(__VA_ARGS__) / sizeof(struct fz_bytes))

static void flush(const struct fz_run *run) {
    if (run->steps->flush)
        run->steps->flush(&run->operation);
}

void fz_run_keygen(const struct fz_run *run, uint8_t *pk, uint8_t *sk, const uint8_t *coins) {
    const struct fz_params *p = run->operation.params;
    const size_t pk_bytes = p->algorithm.length_public_key;
    const uint8_t *s = coins;
    const uint8_t *seed_se = s + p->sec_bytes;
    const uint8_t *z = seed_se + p->seed_se_bytes;

    HASH(run, "hash z", pk, FZ_SEED_A_BYTES, {z, FZ_SEED_A_BYTES});
    note_product(run, "generate", 2 * p->n * FZ_NBAR);
    run->steps->generate(&run->operation, pk, sk + secret_at(p), seed_se);
    HASH(run, "hash pk", sk + pkh_at(p), p->sec_bytes, {pk, pk_bytes});
    flush(run);

    memcpy(sk, s, p->sec_bytes);
    memmove(sk + pk_at(p), pk, pk_bytes);
}

void fz_run_encaps(const struct fz_run *run, uint8_t *ct, uint8_t *ss, const uint8_t *pk,
                   const uint8_t *coins) {
    const struct fz_params *p = run->operation.params;
    const size_t sec = p->sec_bytes;
    const uint8_t *mu = coins;
    const uint8_t *salt = mu + sec;
    uint8_t pkh[FZ_MAX_SEC_BYTES] = {0};
    uint8_t seed_se_k[FZ_MAX_SEED_SE_BYTES + FZ_MAX_SEC_BYTES] = {0};
    const uint8_t *k = seed_se_k + p->seed_se_bytes;

    HASH(run, "hash pk", pkh, sec, {pk, p->algorithm.length_public_key});
    HASH(run, "hash mu", seed_se_k, p->seed_se_bytes + sec, {pkh, sec}, {mu, sec},
         {salt, p->salt_bytes});
    note_product(run, "encrypt", 2 * p->n * FZ_NBAR + FZ_SQUARE);
    run->steps->encrypt(&run->operation, ct, pk, seed_se_k, mu);
    memcpy(ct + salt_at(p), salt, p->salt_bytes);
    HASH(run, "hash ct", ss, sec, {ct, p->algorithm.length_ciphertext}, {k, sec});
    flush(run);

    fz_wipe(seed_se_k, sizeof seed_se_k);
}

void fz_run_decaps(const struct fz_run *run, uint8_t *ss, const uint8_t *ct, const uint8_t *sk,
                   const uint8_t *mask_seed) {
    const struct fz_params *p = run->operation.params;
    const size_t sec = p->sec_bytes;
    const uint8_t *s = sk;
    uint8_t mu[FZ_MAX_SEC_BYTES] = {0};
    uint8_t seed_se_k[FZ_MAX_SEED_SE_BYTES + FZ_MAX_SEC_BYTES] = {0};
    uint8_t *k = seed_se_k + p->seed_se_bytes;

    fz_note_step(run->call, "decrypt");
    run->steps->decrypt(&run->operation, mu, ct, sk + secret_at(p), mask_seed);
    HASH(run, "hash mu", seed_se_k, p->seed_se_bytes + sec, {sk + pkh_at(p), sec}, {mu, sec},
         {ct + salt_at(p), p->salt_bytes});
    note_product(run, "reencrypt", 2 * p->n * FZ_NBAR + FZ_SQUARE);
    const uint32_t differs =
        run->steps->reencrypt(&run->operation, ct, sk + pk_at(p), seed_se_k, mu);
    fz_select(k, k, s, sec, differs);
    HASH(run, "hash ct", ss, sec, {ct, p->algorithm.length_ciphertext}, {k, sec});
    flush(run);

    fz_wipe(mu, sizeof mu);
    fz_wipe(seed_se_k, sizeof seed_se_k);
}

static bool equal(const uint8_t *a, const uint8_t *b, size_t length) {
    uint32_t difference = fz_difference(a, b, length);
    FZ_DECLASSIFY(difference);
    return difference == 0;
}

/* The second pair is made in sk itself, which has room for its pk; a digest stands for the first.
 */
fz_status fz_run_verify(const struct fz_run *run, const uint8_t *pk, uint8_t *sk,
                        const uint8_t *coins) {
    const struct fz_params *p = run->operation.params;
    const struct fz_run uncounted = {run->steps, run->operation, &(struct fz_call){0}};
    uint8_t digests[2][FZ_MAX_SEC_BYTES];

    fz_note_step(run->call, "verify");
    HASH(&uncounted, "", digests[0], p->sec_bytes, {sk, p->algorithm.length_secret_key});
    fz_run_keygen(&uncounted, sk + pk_at(p), sk, coins);
    HASH(&uncounted, "", digests[1], p->sec_bytes, {sk, p->algorithm.length_secret_key});
    flush(run);

    const bool same = equal(digests[0], digests[1], p->sec_bytes) &&
                      equal(pk, sk + pk_at(p), p->algorithm.length_public_key);
    fz_wipe(digests, sizeof digests);
    if (same)
        return FZ_OK;
    return fz_fail(run->call->report, FZ_ERROR_FAULT,
                   "the new key pair differs from a second computation of it, and was discarded");
}

bool fz_within(const fz_entry *entries, size_t count, unsigned limit) {
    uint32_t borrows = 0;
    for (size_t i = 0; i < count; i++)
        borrows |= 2 * limit - (uint16_t)(entries[i] + limit);
    borrows >>= 31;
    FZ_DECLASSIFY(borrows);
    return borrows == 0;
}

fz_status fz_run_check(const struct fz_run *run, const uint8_t *sk) {
    const struct fz_params *p = run->operation.params;
    uint8_t pkh[FZ_MAX_SEC_BYTES];

    HASH(run, "hash pk", pkh, p->sec_bytes, {sk + pk_at(p), p->algorithm.length_public_key});
    flush(run);
    if (!equal(pkh, sk + pkh_at(p), p->sec_bytes))
        return fz_fail(run->call->report, FZ_ERROR_KEY,
                       "the secret key is damaged: its public key does not match its hash of it");
    if (!fz_within((const fz_entry *)(sk + secret_at(p)), p->n * FZ_NBAR, p->noise_limit))
        return fz_fail(run->call->report, FZ_ERROR_KEY,
                       "the secret key is damaged: an entry of S is outside the range -%u to %u",
                       p->noise_limit, p->noise_limit);
    return FZ_OK;
}
