/* What a device must get right before it sees a secret: both SHAKEs against FIPS 202, then the
 * sampler and each product that the KEM could ask for against the CPU. */
#include <stdlib.h>
#include <string.h>

#include "device.h"

enum { SET = FZ_SET_640, N = 640, SECRET_ENTRIES = FZ_NBAR * N, SAMPLES = 256, DIGEST_BYTES = 16 };

/* The first bytes for an empty input. */
static const struct {
    unsigned bits;
    size_t rate;
    uint8_t digest[DIGEST_BYTES];
} KNOWN[] = {
    {128,
     FZ_SHAKE128_RATE,
     {0x7F, 0x9C, 0x2B, 0xA4, 0xE8, 0x8F, 0x82, 0x7D, 0x61, 0x60, 0x45, 0x50, 0x76, 0x05, 0x85,
      0x3E}},
    {256,
     FZ_SHAKE256_RATE,
     {0x46, 0xB9, 0xDD, 0x2B, 0x0B, 0xA8, 0x8D, 0x13, 0x23, 0x3B, 0x3F, 0xEB, 0x74, 0x3E, 0xEB,
      0x24}},
};

struct test {
    fz_device *device;
    fz_report attempt; /* keeps these jobs out of the caller's profile */
    fz_report *report;
};

struct matrices {
    uint16_t secret[SECRET_ENTRIES], leading_columns[SECRET_ENTRIES];
    uint16_t expected[SECRET_ENTRIES], actual[SECRET_ENTRIES];
    uint16_t a[];
};

static fz_status judge(const struct test *test, fz_status status, const char *part,
                       const void *actual, const void *expected, size_t bytes) {
    if (status)
        return fz_fail(test->report, status, "self-test: %s", test->attempt.message);
    if (memcmp(actual, expected, bytes) != 0)
        return fz_fail(test->report, FZ_ERROR_FAULT, "self-test: %s gave a wrong answer", part);
    return FZ_OK;
}

static void squeeze_empty(const struct fz_cpu *cpu, size_t rate, void *out, size_t bytes) {
    struct fz_shake shake;
    fz_shake_init(&shake, cpu, rate);
    fz_shake_squeeze(&shake, out, bytes);
}

static fz_status test_shake(struct test *test, size_t which) {
    const uint8_t *known = KNOWN[which].digest;
    uint8_t digest[DIGEST_BYTES];
    squeeze_empty(test->device->cpu, KNOWN[which].rate, digest, sizeof digest);
    fz_status status = judge(test, FZ_OK, "SHAKE on the CPU", digest, known, sizeof digest);
    if (status || !test->device->transport)
        return status;
    memset(digest, 0, sizeof digest);
    status = fz_kernel_shake(test->device, KNOWN[which].bits, digest, sizeof digest, NULL, 0,
                             &test->attempt);
    return judge(test, status, "the fabric's SHAKE unit", digest, known, sizeof digest);
}

/* Also makes the secret for the products. */
static fz_status test_sampler(struct test *test, struct matrices *m) {
    const struct fz_cpu *cpu = test->device->cpu;
    squeeze_empty(cpu, FZ_SHAKE128_RATE, m->secret, sizeof m->secret);
    const fz_status status =
        fz_kernel_sample(test->device, N, (int16_t *)m->actual, m->secret, SAMPLES, &test->attempt);
    fz_sample(cpu, m->secret, m->secret, SECRET_ENTRIES, (enum fz_set)SET);
    return judge(test, status, "the fabric's sampler", m->actual, m->secret,
                 SAMPLES * sizeof *m->actual);
}

static fz_status test_products(struct test *test, struct matrices *m, size_t rows,
                               fz_matrix_source source) {
    const struct fz_cpu *cpu = test->device->cpu;
    const fz_matrix a = {N, rows, source, m->a, KNOWN[0].digest};
    fz_generate_rows(cpu, m->a, a.seed, source == FZ_MATRIX_AES, N, 0, rows);

    memset(m->expected, 0, sizeof m->expected);
    fz_add_as(cpu, m->expected, m->a, m->secret, N, rows);
    fz_status status =
        fz_kernel_as(test->device, m->actual, &a, (const int16_t *)m->secret, &test->attempt);
    status = judge(test, status, "the fabric's AS", m->actual, m->expected,
                   rows * FZ_NBAR * sizeof *m->actual);
    if (status)
        return status;

    memset(m->expected, 0, sizeof m->expected);
    fz_add_sa(cpu, m->expected, m->secret, m->a, N, 0, rows);
    for (size_t i = 0; i < FZ_NBAR; i++)
        memcpy(m->leading_columns + i * rows, m->secret + i * N, rows * sizeof *m->secret);
    status = fz_kernel_sa(test->device, m->actual, &a, (const int16_t *)m->leading_columns,
                          &test->attempt);
    return judge(test, status, "the fabric's S'A", m->actual, m->expected, sizeof m->actual);
}

static fz_status test_arithmetic(struct test *test) {
    const fz_device_info *info = &test->device->info;
    /* A row for each lane, rounded up. */
    const size_t rows = ((size_t)info->lanes / FZ_ROW_GROUP + 1) * FZ_ROW_GROUP;
    struct matrices *m = malloc(sizeof *m + rows * N * sizeof *m->a);
    if (!m)
        return FZ_ERROR_MEMORY;
    fz_status status = test_sampler(test, m);
    for (unsigned source = FZ_MATRIX_HOST; !status && source <= FZ_MATRIX_AES; source++) {
        if (info->sources >> source & 1)
            status = test_products(test, m, source == FZ_MATRIX_HOST ? FZ_ROW_GROUP : rows,
                                   (fz_matrix_source)source);
    }
    free(m);
    return status;
}

fz_status fz_self_test(fz_device *device, fz_report *report) {
    struct test test = {device, FZ_REPORT_INIT, report};
    fz_status status = FZ_OK;
    for (size_t i = 0; !status && i < sizeof KNOWN / sizeof *KNOWN; i++)
        status = test_shake(&test, i);
    return status || !device->transport ? status : test_arithmetic(&test);
}
