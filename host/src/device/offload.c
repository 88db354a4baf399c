/* The KEM's steps on a device. This decides where each piece of a step runs.
 *
 * With every switch on, hashes wait for the product that follows, and chain into it on chip:
 *   keygen   [H(z), noise, AS]              [H(pk)]
 *   encaps   [H(pk), H(mu), noise, S'A]     [H(ct)]
 *   decaps   [H(mu), noise, S'A]            [H(ct)]
 */
#include "offload.h"

#include <string.h>

#include "commands.h"

static bool offloads(const struct fz_operation *op, unsigned switches) {
    return (op->offload->switches & switches) == switches;
}

static unsigned switch_for(enum fz_op product) {
    return product == FZ_OP_AS ? FZ_OFFLOAD_AS : FZ_OFFLOAD_SA;
}

static bool run(const struct fz_operation *op) {
    op->offload->chained = false;
    return fz_job_run(&op->offload->job);
}

/* With `chained`, the first part is taken on chip from the hash before. */
static void ask_hash(const struct fz_operation *op, uint64_t fields, bool chained, void *out,
                     size_t length, const struct fz_bytes *parts, size_t count) {
    fields |= fz_put(FZ_COMMAND_SHAKE256, op->params->rate == FZ_SHAKE256_RATE) |
              fz_put(FZ_COMMAND_CHAINED, chained ? parts->length / FZ_WORD_BYTES : 0);
    const size_t first = chained ? 1 : 0;
    fz_ask_shake(&op->offload->job, fields, parts + first, count - first, length);
    fz_job_receive(&op->offload->job, out, length);
}

static void chain(const struct fz_operation *op, uint8_t *out, size_t length,
                  const struct fz_bytes *parts, size_t count) {
    if (!offloads(op, FZ_OFFLOAD_SHAKE)) {
        fz_software_steps.hash(op, out, length, parts, count);
        return;
    }
    ask_hash(op, 0, op->offload->chained, out, length, parts, count);
    op->offload->chained = true;
}

static void hash(const struct fz_operation *op, uint8_t *out, size_t length,
                 const struct fz_bytes *parts, size_t count) {
    chain(op, out, length, parts, count);
    if (op->offload->chained)
        run(op);
}

/* ---- Noise ---- */

struct noise {
    uint8_t domain;
    const uint8_t *seed_se;
    size_t count;
    fz_entry *entries; /* the secret (8n), then the errors, to which the product is added */
};

/* Key generation's chained hash is seedA, and encryption's is seedSE. */
static bool chains_seed_se(const struct fz_operation *op, const struct noise *noise) {
    return op->offload->chained && noise->domain == FZ_DOMAIN_ENCAPS;
}

static void ask_noise(const struct fz_operation *op, const struct noise *noise, bool keep) {
    const uint64_t fields =
        fz_put(FZ_COMMAND_SET, op->params->set) | fz_put(FZ_COMMAND_HAS_DOMAIN, 1) |
        fz_put(FZ_COMMAND_DOMAIN, noise->domain) |
        fz_put(FZ_COMMAND_SAMPLED, offloads(op, FZ_OFFLOAD_SAMPLE)) | fz_put(FZ_COMMAND_KEEP, keep);
    ask_hash(op, fields, chains_seed_se(op, noise), noise->entries, noise->count * sizeof(fz_entry),
             &(struct fz_bytes){noise->seed_se, op->params->seed_se_bytes}, 1);
}

static bool make_noise(const struct fz_operation *op, const struct noise *noise) {
    const bool shakes = offloads(op, FZ_OFFLOAD_SHAKE);
    const bool samples = offloads(op, FZ_OFFLOAD_SAMPLE);
    if (shakes) {
        ask_noise(op, noise, false);
    } else {
        const struct fz_bytes parts[] = {{&noise->domain, 1},
                                         {noise->seed_se, op->params->seed_se_bytes}};
        fz_software_steps.hash(op, (uint8_t *)noise->entries, noise->count * sizeof(fz_entry),
                               parts, 2);
        if (samples)
            fz_ask_sample(&op->offload->job, op->params->set, noise->entries, noise->entries,
                          noise->count);
    }
    if ((shakes || samples) && !run(op))
        return false;
    if (!samples)
        fz_sample(op->cpu, noise->entries, noise->entries, noise->count, op->params->set);
    return true;
}

/* ---- Products with A ---- */

static bool shakes_rows(const struct fz_operation *op) {
    return offloads(op, FZ_OFFLOAD_SHAKE) && !op->params->aes;
}

static bool shake_rows(const struct fz_operation *op, fz_entry *rows, const uint8_t *seed_a,
                       size_t first, size_t count) {
    struct fz_job *job = &op->offload->job;
    const size_t row_bytes = op->params->n * sizeof *rows;
    uint8_t message[2 + FZ_SEED_A_BYTES];
    memcpy(message + 2, seed_a, FZ_SEED_A_BYTES);
    for (size_t row = first; row < first + count; row++) {
        message[0] = (uint8_t)row;
        message[1] = (uint8_t)(row >> 8);
        fz_ask_shake(job, fz_put(FZ_COMMAND_MATRIX_ROW, 1),
                     &(struct fz_bytes){message, sizeof message}, 1, row_bytes);
    }
    fz_job_receive(job, rows, count * row_bytes);
    return run(op);
}

static bool multiply_slice(const struct fz_operation *op, const struct fz_product *product,
                           const uint8_t *seed_a, size_t first, size_t count) {
    const size_t n = op->params->n;
    const bool sends = offloads(op, switch_for(product->op));
    const size_t batch = shakes_rows(op) ? count : FZ_ROW_GROUP;
    struct fz_job *job = &op->offload->job;
    fz_entry *rows = job->device->workspace->scratch;

    if (shakes_rows(op) && !shake_rows(op, rows, seed_a, first, count))
        return false;
    if (sends)
        fz_ask_product_of_rows(job, product, first, count);
    for (size_t row = first; row < first + count; row += batch) {
        if (!shakes_rows(op))
            fz_generate_rows(op->cpu, rows, seed_a, op->params->aes, n, row, batch);
        if (sends)
            fz_job_send(job, rows, batch * n * sizeof *rows);
        else if (product->op == FZ_OP_AS)
            fz_add_as(op->cpu, product->sum + row * FZ_NBAR, rows, product->secret, n, batch);
        else
            fz_add_sa(op->cpu, product->sum, product->secret, rows, n, row, batch);
    }
    return !sends || fz_run_product(job, product, first, count);
}

/* As many rows as the tightest buffer on their way holds. */
static size_t rows_in_a_slice(const struct fz_operation *op, enum fz_op product) {
    const size_t n = op->params->n;
    if (shakes_rows(op))
        return FZ_MAX_OUTPUT_WORDS / (n / FZ_WORD_ENTRIES) / FZ_ROW_GROUP * FZ_ROW_GROUP;
    return offloads(op, switch_for(product)) ? fz_slice_rows(n) : FZ_ROW_GROUP;
}

static bool multiply(const struct fz_operation *op, const struct fz_product *product,
                     const uint8_t *seed_a) {
    const size_t n = op->params->n;
    if (offloads(op, FZ_OFFLOAD_GEN | switch_for(product->op))) {
        fz_ask_product_of_seed(&op->offload->job, product, fz_source_of(op->params), seed_a, n);
        return fz_run_product(&op->offload->job, product, 0, n);
    }
    const size_t slice = rows_in_a_slice(op, product->op);
    bool done = true;
    for (size_t first = 0; done && first < n; first += slice)
        done = multiply_slice(op, product, seed_a, first, fz_min(slice, n - first));
    /* A is public, but nothing that came from the fabric is left behind. */
    if (shakes_rows(op))
        fz_wipe_aligned(op->cpu, op->offload->job.device->workspace->scratch,
                        slice * n * sizeof(fz_entry));
    return done;
}

/* Samples the noise, and adds A S or S' A to its first errors. */
static bool noisy_product(const struct fz_operation *op, enum fz_op kind, const struct noise *noise,
                          const uint8_t *seed_a) {
    const size_t n = op->params->n;
    struct fz_offload *offload = op->offload;
    struct fz_product product = {.op = kind,
                                 .set = op->params->set,
                                 .secret_columns = n,
                                 .sum = noise->entries + FZ_NBAR * n};

    if (!offloads(op, FZ_OFFLOAD_SHAKE | FZ_OFFLOAD_SAMPLE | FZ_OFFLOAD_GEN | switch_for(kind))) {
        product.secret = noise->entries;
        return make_noise(op, noise) && multiply(op, &product, seed_a);
    }
    const bool chains_seed_a = offload->chained && !chains_seed_se(op, noise);
    ask_noise(op, noise, true);
    fz_ask_product_of_seed(&offload->job, &product, fz_source_of(op->params),
                           chains_seed_a ? NULL : seed_a, n);
    offload->chained = false;
    return fz_run_product(&offload->job, &product, 0, n);
}

/* ---- The steps ---- */

static struct noise noise_for(const struct fz_operation *op, uint8_t domain,
                              const uint8_t *seed_se) {
    const size_t extra = domain == FZ_DOMAIN_ENCAPS ? FZ_SQUARE : 0;
    return (struct noise){domain, seed_se, 2 * op->params->n * FZ_NBAR + extra,
                          op->offload->job.device->workspace->noise};
}

static void forget(const struct fz_operation *op, const struct noise *noise) {
    fz_wipe_aligned(op->cpu, noise->entries, noise->count * sizeof(fz_entry));
}

static void generate(const struct fz_operation *op, uint8_t *pk, uint8_t *secret,
                     const uint8_t *seed_se) {
    const size_t entries = FZ_NBAR * op->params->n;
    const struct noise noise = noise_for(op, FZ_DOMAIN_KEYGEN, seed_se);
    if (noisy_product(op, FZ_OP_AS, &noise, pk)) {
        memcpy(secret, noise.entries, entries * sizeof(fz_entry));
        fz_pack(op->cpu, pk + FZ_SEED_A_BYTES, noise.entries + entries, entries, op->params->log_q);
    }
    forget(op, &noise);
}

/* Returns B' and C, which lie side by side as in a ciphertext, or NULL. */
static const fz_entry *cipher_entries(const struct fz_operation *op, const struct noise *noise,
                                      const uint8_t *pk, const uint8_t *mu) {
    const struct fz_params *p = op->params;
    if (!noisy_product(op, FZ_OP_SA, noise, pk))
        return NULL;
    fz_entry *b = noise->entries + FZ_NBAR * p->n;
    fz_entry *c = b + FZ_NBAR * p->n;
    fz_add_sb(op->cpu, c, noise->entries, pk + FZ_SEED_A_BYTES, p->n, p->log_q);
    fz_add_encoded(c, mu, p->key_bits, p->log_q);
    return b;
}

static void encrypt(const struct fz_operation *op, uint8_t *ct, const uint8_t *pk,
                    const uint8_t *seed_se, const uint8_t *mu) {
    const struct noise noise = noise_for(op, FZ_DOMAIN_ENCAPS, seed_se);
    const fz_entry *entries = cipher_entries(op, &noise, pk, mu);
    if (entries)
        fz_pack(op->cpu, ct, entries, FZ_NBAR * op->params->n + FZ_SQUARE, op->params->log_q);
    forget(op, &noise);
}

static uint32_t reencrypt(const struct fz_operation *op, const uint8_t *ct, const uint8_t *pk,
                          const uint8_t *seed_se, const uint8_t *mu) {
    const struct noise noise = noise_for(op, FZ_DOMAIN_ENCAPS, seed_se);
    const fz_entry *entries = cipher_entries(op, &noise, pk, mu);
    uint32_t difference = 1;
    if (entries)
        difference = fz_packed_difference(op->cpu, ct, entries, FZ_NBAR * op->params->n + FZ_SQUARE,
                                          op->params->log_q);
    forget(op, &noise);
    return difference;
}

/* Only the partition `kem` shows the fabric the long-term secret S after it is made. */
static void decrypt(const struct fz_operation *op, uint8_t *mu, const uint8_t *ct,
                    const uint8_t *secret, const uint8_t *mask_seed) {
    fz_software_steps.decrypt(op, mu, ct, secret, mask_seed);
}

const struct fz_steps fz_offload_steps = {
    .hash = hash,
    .chain = chain,
    .generate = generate,
    .encrypt = encrypt,
    .reencrypt = reencrypt,
    .decrypt = decrypt,
};
