/* The KEM's steps on a device. This is the one place that decides where a piece of work runs.
 *
 * With every switch on, hashes wait for the product that follows, and chain into it on chip:
 *   keygen   [H(z), noise, AS]              [H(pk)]
 *   encaps   [H(pk), H(mu), noise, S'A]     [H(ct)]
 *   decaps   [H(mu), noise, S'A]            [H(ct)]
 */
#include "offload.h"

#include <string.h>

static bool offloads(const struct fz_operation *op, unsigned switches) {
    return (op->offload->switches & switches) == switches;
}

static unsigned switch_for(enum fz_op product) {
    return product == FZ_OP_AS ? FZ_OFFLOAD_AS : FZ_OFFLOAD_SA;
}

static bool run(const struct fz_operation *op) {
    struct fz_offload *offload = op->offload;
    const bool done = fz_job_run(&offload->job);
    for (size_t i = 0; done && i < offload->pending_count; i++) {
        const struct fz_pending_hash *hash = &offload->pending[i];
        memcpy(hash->out, hash->output, hash->length);
    }
    offload->pending_count = 0;
    return done;
}

static void flush(const struct fz_operation *op) {
    if (op->offload->pending_count)
        run(op);
}

/* Whether `data` is the output of the last hash, which so far only the fabric will know. */
static bool chained(const struct fz_operation *op, const uint8_t *data) {
    const struct fz_offload *offload = op->offload;
    return offload->pending_count && offload->pending[offload->pending_count - 1].out == data;
}

static const void *add_hash(const struct fz_operation *op, uint64_t fields,
                            const struct fz_bytes *parts, size_t count, size_t length) {
    fields |= fz_put(FZ_COMMAND_SHAKE256, op->params->rate == FZ_SHAKE256_RATE);
    if (chained(op, parts->data)) {
        fields |= fz_put(FZ_COMMAND_CHAINED, parts->length / FZ_WORD_BYTES);
        parts++;
        count--;
    }
    return fz_job_shake(&op->offload->job, fields, parts, count, length);
}

static void hash(const struct fz_operation *op, uint8_t *out, size_t length,
                 const struct fz_bytes *parts, size_t count) {
    struct fz_offload *offload = op->offload;
    if (!offloads(op, FZ_OFFLOAD_SHAKE)) {
        fz_software_steps.hash(op, out, length, parts, count);
        return;
    }
    if (offload->pending_count == FZ_MAX_PENDING_HASHES)
        run(op);
    const void *output = add_hash(op, 0, parts, count, length);
    offload->pending[offload->pending_count++] = (struct fz_pending_hash){out, output, length};
}

/* ---- Noise ---- */

struct noise {
    uint8_t domain;
    const uint8_t *seed_se;
    size_t count;
    fz_entry *entries; /* the secret (8n), then the errors, to which the product is added */
};

static const fz_entry *add_noise(const struct fz_operation *op, const struct noise *noise,
                                 bool keep) {
    const uint64_t fields =
        fz_put(FZ_COMMAND_SET, op->params->set) | fz_put(FZ_COMMAND_HAS_DOMAIN, 1) |
        fz_put(FZ_COMMAND_DOMAIN, noise->domain) |
        fz_put(FZ_COMMAND_SAMPLED, offloads(op, FZ_OFFLOAD_SAMPLE)) | fz_put(FZ_COMMAND_KEEP, keep);
    const struct fz_bytes seed = {noise->seed_se, op->params->seed_se_bytes};
    return add_hash(op, fields, &seed, 1, noise->count * sizeof(fz_entry));
}

static bool make_noise(const struct fz_operation *op, const struct noise *noise) {
    const size_t bytes = noise->count * sizeof(fz_entry);
    const fz_entry *output = NULL;
    if (offloads(op, FZ_OFFLOAD_SHAKE)) {
        output = add_noise(op, noise, false);
    } else {
        const struct fz_bytes parts[] = {{&noise->domain, 1},
                                         {noise->seed_se, op->params->seed_se_bytes}};
        fz_software_steps.hash(op, (uint8_t *)noise->entries, bytes, parts, 2);
        if (offloads(op, FZ_OFFLOAD_SAMPLE))
            output =
                fz_job_sample(&op->offload->job, op->params->set, noise->entries, noise->count);
    }
    if (output) {
        if (!run(op))
            return false;
        memcpy(noise->entries, output, bytes);
    }
    if (!offloads(op, FZ_OFFLOAD_SAMPLE))
        fz_sample(op->cpu, noise->entries, noise->entries, noise->count, op->params->set);
    return true;
}

/* ---- Products with A ---- */

/* Returns the rows, in the reply. */
static const fz_entry *shake_rows(const struct fz_operation *op, const uint8_t *seed_a,
                                  size_t first, size_t count) {
    const fz_entry *rows = NULL;
    for (size_t i = 0; i < count; i++) {
        const uint16_t index = (uint16_t)(first + i);
        const struct fz_bytes parts[] = {{(const uint8_t *)&index, sizeof index},
                                         {seed_a, FZ_SEED_A_BYTES}};
        const fz_entry *row =
            fz_job_shake(&op->offload->job, 0, parts, 2, op->params->n * sizeof(fz_entry));
        rows = rows ? rows : row;
    }
    return run(op) ? rows : NULL;
}

static bool shakes_rows(const struct fz_operation *op) {
    return offloads(op, FZ_OFFLOAD_SHAKE) && !op->params->aes;
}

static bool multiply_slice(const struct fz_operation *op, struct fz_product *product,
                           const uint8_t *seed_a, size_t first, size_t count) {
    const size_t n = op->params->n;
    struct fz_job *job = &op->offload->job;
    const fz_entry *rows = shakes_rows(op) ? shake_rows(op, seed_a, first, count) : NULL;
    if (job->status)
        return false;

    if (offloads(op, switch_for(product->op))) {
        fz_entry *payload = fz_job_product_of_rows(job, product, first, count);
        if (rows)
            memcpy(payload, rows, count * n * sizeof *rows);
        else
            fz_generate_rows(op->cpu, payload, seed_a, op->params->aes, n, first, count);
        if (!run(op))
            return false;
        fz_product_collect(job, product, first, count);
        return true;
    }

    if (!rows) {
        fz_entry *scratch = job->device->workspace->rows;
        fz_generate_rows(op->cpu, scratch, seed_a, op->params->aes, n, first, count);
        rows = scratch;
    }
    if (product->op == FZ_OP_AS)
        fz_add_as(op->cpu, product->sum + first * FZ_NBAR, rows, product->secret, n, count);
    else
        fz_add_sa(op->cpu, product->sum, product->secret, rows, n, first, count);
    return true;
}

/* As many rows as the tightest buffer on their way holds. */
static size_t rows_in_a_slice(const struct fz_operation *op, enum fz_op product) {
    const size_t n = op->params->n;
    if (shakes_rows(op))
        return FZ_MAX_OUTPUT_WORDS / (n / FZ_WORD_ENTRIES) / FZ_ROW_GROUP * FZ_ROW_GROUP;
    return offloads(op, switch_for(product)) ? fz_slice_rows(n) : FZ_ROW_GROUP;
}

static bool multiply(const struct fz_operation *op, struct fz_product *product,
                     const uint8_t *seed_a) {
    const size_t n = op->params->n;
    if (offloads(op, FZ_OFFLOAD_GEN | switch_for(product->op))) {
        fz_job_product_of_seed(&op->offload->job, product, fz_source_of(op->params), seed_a, n);
        if (!run(op))
            return false;
        fz_product_collect(&op->offload->job, product, 0, n);
        return true;
    }
    const size_t slice = rows_in_a_slice(op, product->op);
    for (size_t first = 0; first < n; first += slice) {
        if (!multiply_slice(op, product, seed_a, first, n - first < slice ? n - first : slice))
            return false;
    }
    return true;
}

/* Samples the noise, and adds A S or S' A to its first errors. Returns the secret, which may lie in
 * the reply, or NULL if the device has failed. */
static const fz_entry *noisy_product(const struct fz_operation *op, enum fz_op kind,
                                     const struct noise *noise, const uint8_t *seed_a) {
    const size_t n = op->params->n;
    const size_t secret_entries = FZ_NBAR * n;
    struct fz_job *job = &op->offload->job;
    struct fz_product product = {.op = kind,
                                 .set = op->params->set,
                                 .secret_columns = n,
                                 .sum = noise->entries + secret_entries};

    if (!offloads(op, FZ_OFFLOAD_SHAKE | FZ_OFFLOAD_SAMPLE | FZ_OFFLOAD_GEN | switch_for(kind))) {
        product.secret = noise->entries;
        return make_noise(op, noise) && multiply(op, &product, seed_a) ? product.secret : NULL;
    }
    const fz_entry *sampled = add_noise(op, noise, true);
    fz_job_product_of_seed(job, &product, fz_source_of(op->params),
                           chained(op, seed_a) ? NULL : seed_a, n);
    if (!run(op))
        return NULL;
    memcpy(product.sum, sampled + secret_entries,
           (noise->count - secret_entries) * sizeof *sampled);
    fz_product_collect(job, &product, 0, n);
    return sampled;
}

/* ---- The steps ---- */

static struct noise noise_for(const struct fz_operation *op, uint8_t domain,
                              const uint8_t *seed_se) {
    const size_t extra = domain == FZ_DOMAIN_ENCAPS ? FZ_SQUARE : 0;
    return (struct noise){domain, seed_se, 2 * op->params->n * FZ_NBAR + extra,
                          op->offload->job.device->workspace->noise};
}

static void forget(const struct noise *noise) {
    fz_wipe(noise->entries, noise->count * sizeof(fz_entry));
}

static void generate(const struct fz_operation *op, uint8_t *pk, uint8_t *secret,
                     const uint8_t *seed_se) {
    const size_t entries = FZ_NBAR * op->params->n;
    const struct noise noise = noise_for(op, FZ_DOMAIN_KEYGEN, seed_se);
    const fz_entry *s = noisy_product(op, FZ_OP_AS, &noise, pk);
    if (s) {
        memcpy(secret, s, entries * sizeof *s);
        fz_pack(op->cpu, pk + FZ_SEED_A_BYTES, noise.entries + entries, entries, op->params->log_q);
    }
    forget(&noise);
}

/* Returns B' and C, which lie side by side as in a ciphertext, or NULL. */
static const fz_entry *cipher_entries(const struct fz_operation *op, const struct noise *noise,
                                      const uint8_t *pk, const uint8_t *mu) {
    const struct fz_params *p = op->params;
    const fz_entry *s = noisy_product(op, FZ_OP_SA, noise, pk);
    if (!s)
        return NULL;
    fz_entry *b = noise->entries + FZ_NBAR * p->n;
    fz_entry *c = b + FZ_NBAR * p->n;
    fz_add_sb(op->cpu, c, s, pk + FZ_SEED_A_BYTES, p->n, p->log_q);
    fz_add_encoded(c, mu, p->key_bits, p->log_q);
    return b;
}

static void encrypt(const struct fz_operation *op, uint8_t *ct, const uint8_t *pk,
                    const uint8_t *seed_se, const uint8_t *mu) {
    const struct noise noise = noise_for(op, FZ_DOMAIN_ENCAPS, seed_se);
    const fz_entry *entries = cipher_entries(op, &noise, pk, mu);
    if (entries)
        fz_pack(op->cpu, ct, entries, FZ_NBAR * op->params->n + FZ_SQUARE, op->params->log_q);
    forget(&noise);
}

static uint32_t reencrypt(const struct fz_operation *op, const uint8_t *ct, const uint8_t *pk,
                          const uint8_t *seed_se, const uint8_t *mu) {
    const struct noise noise = noise_for(op, FZ_DOMAIN_ENCAPS, seed_se);
    const fz_entry *entries = cipher_entries(op, &noise, pk, mu);
    uint32_t difference = 1;
    if (entries)
        difference = fz_packed_difference(op->cpu, ct, entries, FZ_NBAR * op->params->n + FZ_SQUARE,
                                          op->params->log_q);
    forget(&noise);
    return difference;
}

/* Decapsulation keeps the long-term secret S out of the fabric. */
static void decrypt(const struct fz_operation *op, uint8_t *mu, const uint8_t *ct,
                    const uint8_t *secret, const uint8_t *mask_seed) {
    fz_software_steps.decrypt(op, mu, ct, secret, mask_seed);
}

const struct fz_steps fz_offload_steps = {
    .hash = hash,
    .generate = generate,
    .encrypt = encrypt,
    .reencrypt = reencrypt,
    .decrypt = decrypt,
    .flush = flush,
};
