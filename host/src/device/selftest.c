/* What a fabric must get right before it sees a secret: both SHAKEs, the sampler and each product
 * that the KEM could ask for, all against the CPU. */
#include <string.h>

#include "job.h"

enum { N = 640, SECRET_ENTRIES = FZ_NBAR * N, SAMPLES = 256, DIGEST_BYTES = 16 };

/* Each test returns the part that gave a wrong answer, or NULL. After a failed job none does. */
static const char *test_shake(struct fz_job *job, size_t rate, void *expected, size_t bytes) {
    struct fz_shake shake;
    fz_shake_init(&shake, job->device->cpu, rate);
    fz_shake_squeeze(&shake, expected, bytes);
    const uint64_t fields = fz_put(FZ_COMMAND_SHAKE256, rate == FZ_SHAKE256_RATE);
    const void *actual = fz_job_shake(job, fields, NULL, 0, DIGEST_BYTES);
    return fz_job_run(job) && memcmp(actual, expected, DIGEST_BYTES) != 0 ? "SHAKE unit" : NULL;
}

/* Leaves the noise in place of the random entries. */
static const char *test_sampler(struct fz_job *job, fz_entry *entries) {
    const fz_entry *actual = fz_job_sample(job, FZ_SET_640, entries, SAMPLES);
    fz_sample(job->device->cpu, entries, entries, SECRET_ENTRIES, FZ_SET_640);
    const size_t bytes = SAMPLES * sizeof *entries;
    return fz_job_run(job) && memcmp(actual, entries, bytes) != 0 ? "sampler" : NULL;
}

static const char *test_product(struct fz_job *job, enum fz_op op, enum fz_source source) {
    static const uint8_t SEED[FZ_SEED_A_BYTES] = {0x7F, 0x9C, 0x2B, 0xA4, 0xE8, 0x8F, 0x82, 0x7D,
                                                  0x61, 0x60, 0x45, 0x50, 0x76, 0x05, 0x85, 0x3E};
    const fz_device *device = job->device;
    fz_entry *a = device->workspace->rows;
    fz_entry *secret = device->workspace->noise;
    fz_entry *expected = secret + SECRET_ENTRIES;
    struct fz_product product = {.op = op,
                                 .set = FZ_SET_640,
                                 .secret = secret,
                                 .secret_columns = N,
                                 .sum = expected + SECRET_ENTRIES};
    /* A row for each lane, rounded up. */
    const size_t lanes = source == FZ_SOURCE_HOST ? 0 : device->info.lanes;
    const size_t rows = (lanes / FZ_ROW_GROUP + 1) * FZ_ROW_GROUP;
    const size_t bytes = SECRET_ENTRIES * sizeof *secret;

    memset(expected, 0, 2 * bytes);
    for (size_t first = 0; first < rows; first += FZ_ROW_GROUP) {
        fz_generate_rows(device->cpu, a, SEED, source == FZ_SOURCE_AES, N, first, FZ_ROW_GROUP);
        if (op == FZ_OP_AS)
            fz_add_as(device->cpu, expected + first * FZ_NBAR, a, secret, N, FZ_ROW_GROUP);
        else
            fz_add_sa(device->cpu, expected, secret, a, N, first, FZ_ROW_GROUP);
    }
    if (source == FZ_SOURCE_HOST)
        memcpy(fz_job_product_of_rows(job, &product, 0, rows), a, rows * N * sizeof *a);
    else
        fz_job_product_of_seed(job, &product, source, SEED, rows);
    if (!fz_job_run(job))
        return NULL;
    fz_product_collect(job, &product, 0, rows);
    return memcmp(product.sum, expected, bytes) == 0 ? NULL : op == FZ_OP_AS ? "AS" : "S'A";
}

fz_status fz_test_fabric(fz_device *device, fz_report *report) {
    fz_report attempt = FZ_REPORT_INIT; /* keeps these jobs out of the caller's profile */
    struct fz_call call = {.report = &attempt};
    struct fz_job job;
    fz_entry *secret = device->workspace->noise;
    fz_job_start(&job, device, &call);

    const char *wrong = test_shake(&job, FZ_SHAKE256_RATE, secret, DIGEST_BYTES);
    if (!wrong)
        wrong = test_shake(&job, FZ_SHAKE128_RATE, secret, SECRET_ENTRIES * sizeof *secret);
    if (!wrong)
        wrong = test_sampler(&job, secret);
    for (enum fz_source source = FZ_SOURCE_HOST; !wrong && source <= FZ_SOURCE_AES; source++) {
        if (device->info.sources >> source & 1) {
            wrong = test_product(&job, FZ_OP_AS, source);
            wrong = wrong ? wrong : test_product(&job, FZ_OP_SA, source);
        }
    }

    const fz_status status = fz_job_finish(&job);
    if (wrong)
        return fz_fail(report, FZ_ERROR_FAULT, "self-test: the fabric's %s gave a wrong answer",
                       wrong);
    return status ? fz_fail(report, status, "self-test: %s", attempt.message) : FZ_OK;
}
