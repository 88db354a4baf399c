#include "commands.h"

void fz_ask_shake(struct fz_job *job, uint64_t fields, const struct fz_bytes *parts, size_t count,
                  size_t out_bytes) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (size % FZ_WORD_BYTES && !job->status)
            job->status = fz_fail(job->call->report, FZ_ERROR_LENGTH,
                                  "a part of a hash's input ends within a word");
        size += parts[i].length;
    }
    fields |= fz_put(FZ_COMMAND_SIZE, size) | fz_put(FZ_COMMAND_COUNT, fz_words_for(out_bytes));
    fz_job_command(job, fz_get(fields, FZ_COMMAND_SAMPLED) ? "noise" : "shake", FZ_OP_SHAKE,
                   fields);
    for (size_t i = 0; i < count; i++)
        fz_job_send(job, parts[i].data, parts[i].length);
}

void fz_ask_sample(struct fz_job *job, enum fz_set set, fz_entry *noise, const fz_entry *random,
                   size_t count) {
    const size_t bytes = count * sizeof *random;
    fz_job_command(job, "sample", FZ_OP_SAMPLE,
                   fz_put(FZ_COMMAND_SET, set) | fz_put(FZ_COMMAND_COUNT, fz_words_for(bytes)));
    fz_job_send(job, random, bytes);
    fz_job_receive(job, noise, bytes);
}

/* AS needs all of the secret; S'A only the columns that meet these rows of A. */
static void ask_product(struct fz_job *job, const struct fz_product *product, uint64_t fields,
                        size_t first, size_t rows) {
    const bool as = product->op == FZ_OP_AS;
    const size_t stride = product->secret_columns;
    if (product->secret)
        fz_job_secret(job, product->secret + (as ? 0 : first), stride, as ? stride : rows);
    fz_job_command(job, as ? "as" : "sa", product->op,
                   fields | fz_put(FZ_COMMAND_SET, product->set) | fz_put(FZ_COMMAND_COUNT, rows));
}

void fz_ask_product_of_seed(struct fz_job *job, const struct fz_product *product,
                            enum fz_source source, const uint8_t *seed, size_t rows) {
    const uint64_t chained = fz_put(FZ_COMMAND_CHAINED, seed ? 0 : FZ_SEED_WORDS);
    ask_product(job, product, fz_put(FZ_COMMAND_SOURCE, source) | chained, 0, rows);
    if (seed)
        fz_job_send(job, seed, FZ_SEED_A_BYTES);
}

void fz_ask_product_of_rows(struct fz_job *job, const struct fz_product *product, size_t first,
                            size_t rows) {
    ask_product(job, product, fz_put(FZ_COMMAND_SOURCE, FZ_SOURCE_HOST), first, rows);
}

size_t fz_slice_rows(size_t n) {
    const size_t framing = 4; /* the header, SECRET, the product and END */
    const size_t rows = (FZ_MAX_REQUEST_WORDS - framing) / (n / FZ_WORD_ENTRIES) - FZ_NBAR;
    return rows - rows % FZ_ROW_GROUP;
}

bool fz_run_product(struct fz_job *job, const struct fz_product *product, size_t first,
                    size_t rows) {
    if (job->status)
        return false;
    const struct fz_cpu *cpu = job->device->cpu;
    const size_t n = FZ_SET_N[product->set];
    const size_t entries = FZ_NBAR * (product->op == FZ_OP_AS ? rows : n);
    fz_entry *result = job->device->workspace->scratch;
    fz_job_receive(job, result, entries * sizeof *result);
    const bool done = fz_job_run(job);
    if (done && product->op == FZ_OP_AS) {
        fz_entry *sum = product->sum + first * FZ_NBAR;
        fz_add(cpu, sum, sum, result, entries);
    } else if (done) {
        fz_add_fabric_order(cpu, product->sum, result, n);
    }
    fz_wipe_aligned(cpu, result, entries * sizeof *result);
    return done;
}
