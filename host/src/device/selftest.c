/* What a fabric must get right before it sees a secret: every command that the library can send it,
 * against the CPU or against known answers. */
#include <string.h>

#include "commands.h"
#include "whole.h"

enum { N = 640, SECRET_ENTRIES = FZ_NBAR * N, SAMPLES = 256, SEED_BYTES = FZ_SEED_A_BYTES };

static void shake(const struct fz_cpu *cpu, size_t rate, void *out, size_t out_bytes,
                  const void *in, size_t in_bytes) {
    struct fz_shake state;
    fz_shake_init(&state, cpu, rate);
    fz_shake_absorb(&state, in, in_bytes);
    fz_shake_squeeze(&state, out, out_bytes);
}

/* Each test returns the part that gave a wrong answer, or NULL. After a failed job none does. */
static const char *test_shake(struct fz_job *job, size_t rate, uint8_t *seed) {
    uint8_t actual[SEED_BYTES];
    const uint64_t fields = fz_put(FZ_COMMAND_SHAKE256, rate == FZ_SHAKE256_RATE);
    fz_ask_shake(job, fields, &(struct fz_bytes){seed, SEED_BYTES}, 1, sizeof actual);
    fz_job_receive(job, actual, sizeof actual);
    shake(job->device->cpu, rate, seed, SEED_BYTES, seed, SEED_BYTES);
    return fz_job_run(job) && memcmp(actual, seed, SEED_BYTES) != 0 ? "SHAKE unit" : NULL;
}

/* Leaves in `secret` the noise that ask_noise should give. */
static const char *test_sampler(struct fz_job *job, fz_entry *secret, const uint8_t *hashed) {
    const struct fz_cpu *cpu = job->device->cpu;
    fz_entry *actual = job->device->workspace->scratch;
    uint8_t message[1 + SEED_BYTES] = {FZ_DOMAIN_KEYGEN};
    memcpy(message + 1, hashed, SEED_BYTES);
    shake(cpu, FZ_SHAKE128_RATE, secret, SECRET_ENTRIES * sizeof *secret, message, sizeof message);
    fz_ask_sample(job, FZ_SET_640, actual, secret, SAMPLES);
    fz_sample(cpu, secret, secret, SECRET_ENTRIES, FZ_SET_640);
    return fz_job_run(job) && memcmp(actual, secret, SAMPLES * sizeof *secret) != 0 ? "sampler"
                                                                                    : NULL;
}

/* Hashes the seed, and chains that into noise which the fabric keeps. */
static void ask_noise(struct fz_job *job, fz_entry *noise, uint8_t *hashed, const uint8_t *seed) {
    const uint64_t fields = fz_put(FZ_COMMAND_CHAINED, FZ_SEED_WORDS) |
                            fz_put(FZ_COMMAND_HAS_DOMAIN, 1) |
                            fz_put(FZ_COMMAND_DOMAIN, FZ_DOMAIN_KEYGEN) |
                            fz_put(FZ_COMMAND_SAMPLED, 1) | fz_put(FZ_COMMAND_KEEP, 1);
    fz_ask_shake(job, 0, &(struct fz_bytes){seed, SEED_BYTES}, 1, SEED_BYTES);
    fz_job_receive(job, hashed, SEED_BYTES);
    fz_ask_shake(job, fields, NULL, 0, SECRET_ENTRIES * sizeof *noise);
    fz_job_receive(job, noise, SECRET_ENTRIES * sizeof *noise);
}

/* With a `seed`, the fabric makes the secret and seedA from it; `hashed` is that seedA. */
static const char *test_product(struct fz_job *job, enum fz_op op, enum fz_source source,
                                const uint8_t *hashed, const uint8_t *seed) {
    const fz_device *device = job->device;
    fz_entry *a = device->workspace->scratch;
    fz_entry *noise = a + SECRET_ENTRIES; /* behind the product's result */
    fz_entry *secret = device->workspace->noise;
    fz_entry *expected = secret + SECRET_ENTRIES;
    const struct fz_product product = {.op = op,
                                       .set = FZ_SET_640,
                                       .secret = seed ? NULL : secret,
                                       .secret_columns = N,
                                       .sum = expected + SECRET_ENTRIES};
    /* A row for each lane, rounded up. */
    const size_t lanes = source == FZ_SOURCE_HOST ? 0 : device->info.lanes;
    const size_t rows = (lanes / FZ_ROW_GROUP + 1) * FZ_ROW_GROUP;
    const size_t bytes = SECRET_ENTRIES * sizeof *secret;
    uint8_t seed_a[SEED_BYTES];

    memset(expected, 0, 2 * bytes);
    for (size_t first = 0; first < rows; first += FZ_ROW_GROUP) {
        fz_generate_rows(device->cpu, a, hashed, source == FZ_SOURCE_AES, N, first, FZ_ROW_GROUP);
        if (op == FZ_OP_AS)
            fz_add_as(device->cpu, expected + first * FZ_NBAR, a, secret, N, FZ_ROW_GROUP);
        else
            fz_add_sa(device->cpu, expected, secret, a, N, first, FZ_ROW_GROUP);
    }
    if (seed)
        ask_noise(job, noise, seed_a, seed);
    if (source == FZ_SOURCE_HOST) {
        fz_ask_product_of_rows(job, &product, 0, rows);
        fz_job_send(job, a, rows * N * sizeof *a);
    } else {
        fz_ask_product_of_seed(job, &product, source, seed ? NULL : hashed, rows);
    }
    if (!fz_run_product(job, &product, 0, rows))
        return NULL;
    if (seed && memcmp(noise, secret, bytes) != 0)
        return "noise";
    if (memcmp(product.sum, expected, bytes) == 0)
        return NULL;
    return op == FZ_OP_AS ? "AS" : "S'A";
}

/* An exchange whose coins are zeros, and then its ciphertext with the lowest bit of byte 0 flipped.
 * The secrets are FrodoKEM-640-SHAKE's, and each depends on every byte before it. */
static const char *test_kem(struct fz_job *job) {
    static const uint8_t COINS[FZ_MAX_COINS] = {0};
    static const uint64_t AGREED[] = {0xC12702CFC8CB54FF, 0x8C34C2BF499534D8};
    static const uint64_t REJECTED[] = {0xD7AE2A0E2E0FEAD4, 0xF3D0E5C6848FF23F};
    const struct fz_params *p = fz_params_of(fz_algorithm_find("FrodoKEM-640-SHAKE"));
    uint8_t ss[sizeof AGREED];
    struct fz_task task = {.pk = (uint8_t *)job->device->workspace->scratch, .coins = COINS};
    task.sk = task.pk + p->algorithm.length_public_key;
    task.ct = task.sk + p->algorithm.length_secret_key;
    task.ss = ss;

    task.kind = FZ_KEYGEN;
    fz_run_whole(job, p, &task);
    task.kind = FZ_ENCAPS;
    if (fz_run_whole(job, p, &task) && memcmp(ss, AGREED, sizeof ss) != 0)
        return "key generation or encapsulation";
    task.kind = FZ_DECAPS;
    if (fz_run_whole(job, p, &task) && memcmp(ss, AGREED, sizeof ss) != 0)
        return "decapsulation";
    task.ct[0] ^= 1;
    return fz_run_whole(job, p, &task) && memcmp(ss, REJECTED, sizeof ss) != 0 ? "rejection" : NULL;
}

static const char *test_all(struct fz_job *job) {
    const fz_device *device = job->device;
    uint8_t seed[SEED_BYTES] = {0};
    uint8_t hashed[SEED_BYTES];
    const char *wrong = test_shake(job, FZ_SHAKE256_RATE, seed);
    memcpy(hashed, seed, sizeof seed);
    if (!wrong)
        wrong = test_shake(job, FZ_SHAKE128_RATE, hashed);
    if (!wrong)
        wrong = test_sampler(job, device->workspace->noise, hashed);
    const enum fz_source last = FZ_WITH_AES ? FZ_SOURCE_AES : FZ_SOURCE_SHAKE;
    for (enum fz_source source = FZ_SOURCE_HOST; !wrong && source <= last; source++) {
        const uint8_t *chained = source == FZ_SOURCE_SHAKE ? seed : NULL;
        if (device->info.sources >> source & 1) {
            wrong = test_product(job, FZ_OP_AS, source, hashed, chained);
            if (!wrong)
                wrong = test_product(job, FZ_OP_SA, source, hashed, NULL);
        }
    }
    return !wrong && device->info.whole_kem ? test_kem(job) : wrong;
}

fz_status fz_test_fabric(fz_device *device, fz_report *report) {
    fz_report attempt = FZ_REPORT_INIT; /* keeps these jobs out of the caller's profile */
    struct fz_call call = {.report = &attempt};
    struct fz_job job;
    fz_job_start(&job, device, &call);
    const char *wrong = test_all(&job);
    const fz_status status = fz_job_finish(&job);
    if (wrong)
        return fz_fail(report, FZ_ERROR_FAULT, "self-test: the fabric's %s gave a wrong answer",
                       wrong);
    if (!status)
        return FZ_OK;
    return fz_fail(report, fz_is_device_failure(status) ? FZ_ERROR_FAULT : status, "self-test: %s",
                   attempt.message);
}
