/* The fabric's kernels, one by one, for experiments. */
#include <string.h>

#include "commands.h"
#include "kem/kem.h"

_Static_assert(FZ_MAX_SHAKE_OUTPUT == FZ_MAX_OUTPUT_WORDS * FZ_WORD_BYTES, "one reply's worth");
_Static_assert((int)FZ_MATRIX_HOST == FZ_SOURCE_HOST && (int)FZ_MATRIX_SHAKE == FZ_SOURCE_SHAKE &&
                   (int)FZ_MATRIX_AES == FZ_SOURCE_AES &&
                   (int)FZ_MATRIX_TRIVIUM == FZ_SOURCE_TRIVIUM,
               "the public names of the sources are the protocol's");

enum { SPILL_BYTES = 2048 /* how deep a job may leave a secret or its check on the stack */ };

static fz_status begin(struct fz_call *call, const fz_device *device, bool has_buffers,
                       fz_report *report) {
    const fz_status status = fz_call_begin(call, report);
    if (status)
        return status;
    if (!device || !has_buffers)
        return fz_fail(report, FZ_ERROR_ARGUMENT, "the device or a buffer is NULL");
    if (!device->transport)
        return fz_fail(report, FZ_ERROR_UNSUPPORTED, "backend cpu has no kernels to call");
    if (!device->met)
        return fz_fail(report, FZ_ERROR_NO_DEVICE, "the device has not worked since it was opened");
    return FZ_OK;
}

/* `out_bytes` is zero unless the arguments prove it, and the output overlaps no input. */
static fz_status end(struct fz_call *call, fz_status status, void *out, size_t out_bytes) {
    if (status)
        fz_wipe(out, out_bytes);
    return fz_call_end(call, status);
}

static fz_status end_job(struct fz_job *job) {
    const fz_status status = fz_job_end(job);
    fz_wipe_stack(job->device->cpu, SPILL_BYTES);
    return status;
}

static fz_status overlapping(fz_report *report) {
    return fz_fail(report, FZ_ERROR_ARGUMENT, "the output overlaps an input");
}

/* FZ_SETS if there is none. */
static size_t set_of(size_t n) {
    size_t set = 0;
    while (set < FZ_SETS && FZ_SET_N[set] != n)
        set++;
    return set;
}

static fz_status check_n(size_t n, fz_report *report) {
    if (set_of(n) < FZ_SETS)
        return FZ_OK;
    return fz_fail(report, FZ_ERROR_ARGUMENT, "n is %zu, but must be 640, 976 or 1344", n);
}

fz_status fz_kernel_shake(fz_device *device, unsigned bits, uint8_t *out, size_t out_length,
                          const uint8_t *in, size_t in_length, fz_report *report) {
    const bool exists = bits == 128 || bits == 256;
    const bool fits = in_length <= FZ_MAX_SHAKE_INPUT && out_length <= FZ_MAX_SHAKE_OUTPUT;
    const bool zeroable = exists && fits && !fz_overlap(out, out_length, in, in_length);
    struct fz_call call;
    fz_status status = begin(&call, device, (out || !out_length) && (in || !in_length), report);
    if (!status && !exists)
        status = fz_fail(report, FZ_ERROR_ARGUMENT, "there is no SHAKE%u: use 128 or 256", bits);
    if (!status && !fits)
        status = fz_fail(report, FZ_ERROR_LENGTH,
                         "the SHAKE unit takes at most %d bytes and gives at most %d",
                         FZ_MAX_SHAKE_INPUT, FZ_MAX_SHAKE_OUTPUT);
    if (status || !out_length)
        return end(&call, status, out, zeroable ? out_length : 0);

    struct fz_job job;
    fz_job_begin(&job, device, &call);
    fz_ask_shake(&job, fz_put(FZ_COMMAND_SHAKE256, bits == 256), &(struct fz_bytes){in, in_length},
                 in ? 1 : 0, out_length);
    fz_job_receive(&job, out, out_length);
    fz_job_run(&job);
    if (fz_profile_of(&call))
        fz_profile_of(&call)->shake_calls = 1;
    return end(&call, end_job(&job), out, out_length);
}

fz_status fz_kernel_sample(fz_device *device, size_t n, int16_t *noise, const uint16_t *random,
                           size_t count, fz_report *report) {
    const size_t slice = (size_t)FZ_MAX_OUTPUT_WORDS * FZ_WORD_ENTRIES;
    const size_t bytes = count * sizeof *noise;
    const bool in_place = fz_overlap(noise, bytes, random, bytes);
    const bool possible = count <= PTRDIFF_MAX / sizeof *noise;
    struct fz_call call;
    fz_status status = begin(&call, device, !count || (noise && random), report);
    if (!status)
        status = check_n(n, report);
    if (!status && !possible)
        status = fz_fail(report, FZ_ERROR_LENGTH, "no array has %zu entries", count);
    /* One job's noise would replace the input of the next. */
    if (!status && in_place && count > slice && (uintptr_t)noise > (uintptr_t)random)
        status = overlapping(report);
    if (status)
        return end(&call, status, noise, set_of(n) < FZ_SETS && possible && !in_place ? bytes : 0);

    struct fz_job job;
    fz_job_begin(&job, device, &call);
    for (size_t first = 0; first < count && !job.status; first += slice) {
        fz_ask_sample(&job, (enum fz_set)set_of(n), (fz_entry *)noise + first, random + first,
                      fz_min(slice, count - first));
        fz_job_run(&job);
    }
    return end(&call, end_job(&job), noise, bytes);
}

/* The output's size, or zero if A's shape is impossible or the output overlaps an input. */
static size_t output_bytes(const struct fz_product *product, const fz_matrix *a) {
    if (!a || set_of(a->n) == FZ_SETS || a->rows < 1 || a->rows > a->n)
        return 0;
    const bool as = product->op == FZ_OP_AS;
    const size_t bytes = FZ_NBAR * (as ? a->rows : a->n) * sizeof(fz_entry);
    const size_t secret_bytes = FZ_NBAR * (as ? a->n : a->rows) * sizeof(fz_entry);
    const bool overlaps_a =
        a->source == FZ_MATRIX_HOST
            ? fz_overlap(product->sum, bytes, a->entries, a->rows * a->n * sizeof(fz_entry))
            : fz_overlap(product->sum, bytes, a->seed, FZ_SEED_A_BYTES);
    return overlaps_a || fz_overlap(product->sum, bytes, product->secret, secret_bytes) ? 0 : bytes;
}

static fz_status check_product(struct fz_product *product, const fz_matrix *a,
                               const fz_device_info *device, fz_report *report) {
    static const char *const SOURCES[] = {"the host", "SHAKE", "AES", "Trivium"};
    const fz_status status = check_n(a->n, report);
    if (status)
        return status;
    if (a->rows < 1 || a->rows > a->n)
        return fz_fail(report, FZ_ERROR_LENGTH, "A has 1 to %zu rows, not %zu", a->n, a->rows);
    if ((size_t)a->source >= sizeof SOURCES / sizeof *SOURCES)
        return fz_fail(report, FZ_ERROR_ARGUMENT, "unknown source of A: %d", (int)a->source);
    if (!(device->sources >> a->source & 1))
        return fz_fail(report, FZ_ERROR_UNSUPPORTED, "fabric %s cannot take A from %s",
                       device->fabric, SOURCES[a->source]);
    if (!output_bytes(product, a))
        return overlapping(report);
    product->set = (enum fz_set)set_of(a->n);
    product->secret_columns = product->op == FZ_OP_AS ? a->n : a->rows;
    if (!fz_within(product->secret, FZ_NBAR * product->secret_columns, FZ_SECRET_LIMIT))
        return fz_fail(report, FZ_ERROR_ARGUMENT, "the secret has an entry outside -%d to %d",
                       FZ_SECRET_LIMIT, FZ_SECRET_LIMIT);
    return FZ_OK;
}

static fz_status multiply(fz_device *device, struct fz_product *product, const fz_matrix *a,
                          fz_report *report) {
    struct fz_call call;
    const size_t out_bytes = output_bytes(product, a);
    const bool has_a = a && (a->source == FZ_MATRIX_HOST ? a->entries != NULL : a->seed != NULL);
    fz_status status = begin(&call, device, has_a && product->sum && product->secret, report);
    if (!status)
        status = check_product(product, a, &device->info, report);
    if (status)
        return end(&call, status, product->sum, out_bytes);

    const size_t slice = a->source == FZ_MATRIX_HOST ? fz_slice_rows(a->n) : a->rows;
    memset(product->sum, 0, out_bytes);
    struct fz_job job;
    fz_job_begin(&job, device, &call);
    for (size_t first = 0; first < a->rows && !job.status; first += slice) {
        const size_t rows = fz_min(slice, a->rows - first);
        if (a->source == FZ_MATRIX_HOST) {
            fz_ask_product_of_rows(&job, product, first, rows);
            fz_job_send(&job, a->entries + first * a->n, rows * a->n * sizeof *a->entries);
        } else {
            fz_ask_product_of_seed(&job, product, (enum fz_source)a->source, a->seed, rows);
        }
        fz_run_product(&job, product, first, rows);
    }
    return end(&call, end_job(&job), product->sum, out_bytes);
}

fz_status fz_kernel_as(fz_device *device, uint16_t *out, const fz_matrix *a, const int16_t *secret,
                       fz_report *report) {
    struct fz_product product = {.op = FZ_OP_AS, .secret = (const fz_entry *)secret, .sum = out};
    return multiply(device, &product, a, report);
}

fz_status fz_kernel_sa(fz_device *device, uint16_t *out, const fz_matrix *a, const int16_t *secret,
                       fz_report *report) {
    struct fz_product product = {.op = FZ_OP_SA, .secret = (const fz_entry *)secret, .sum = out};
    return multiply(device, &product, a, report);
}

fz_status fz_kernel_job(fz_device *device, uint64_t *reply, size_t reply_capacity,
                        size_t *reply_words, const uint64_t *request, size_t request_words,
                        fz_report *report) {
    struct fz_call call;
    if (reply_words)
        *reply_words = 0;
    fz_status status = begin(&call, device, reply && reply_words && request, report);
    if (!status && (request_words < 1 || request_words > FZ_MAX_REQUEST_WORDS))
        status = fz_fail(report, FZ_ERROR_LENGTH, "a request has 1 to %d words, not %zu",
                         FZ_MAX_REQUEST_WORDS, request_words);
    if (status)
        return fz_call_end(&call, status);

    struct fz_job job;
    fz_job_begin(&job, device, &call);
    *reply_words = fz_job_run_raw(&job, reply, reply_capacity, request, request_words);
    return fz_call_end(&call, end_job(&job));
}
