/* Builds requests in the transport's buffer, and checks their replies.
 *
 * Between start and finish any number of jobs may run. A command returns
 * where its output will be; that is valid from fz_job_run until the next one. The first failure is
 * kept, and no job runs after it. Callers keep each job within the protocol's sizes. */
#ifndef FZ_JOB_H
#define FZ_JOB_H

#include "device.h"
#include "kem/steps.h"

enum {
    FZ_WORD_BYTES = sizeof(uint64_t),
    FZ_WORD_ENTRIES = FZ_WORD_BYTES / sizeof(uint16_t),
    FZ_MAX_OUTPUT_WORDS = FZ_MAX_REPLY_WORDS - FZ_TRAILER_WORDS
};

struct fz_job {
    fz_device *device;
    struct fz_call *call;
    fz_status status;
    bool locked;
    size_t request_words, output_words; /* of the job being built */
    size_t dirty_request, dirty_reply;  /* how many words fz_job_finish must wipe */
    char name[sizeof((fz_event){0}.name)];
};

/* device.c: start and finish, under the device's lock. If begin fails, go straight to the end. */
bool fz_job_begin(struct fz_job *job, fz_device *device, struct fz_call *call);
fz_status fz_job_end(struct fz_job *job);

void fz_job_start(struct fz_job *job, fz_device *device, struct fz_call *call);
/* Sends the commands so far as one job. */
bool fz_job_run(struct fz_job *job);
/* Sends a whole request as it is. Returns the length of the reply, or 0 if there is no sound one.
 */
size_t fz_job_run_raw(struct fz_job *job, const uint64_t *request, size_t words);
/* Wipes the buffers. */
fz_status fz_job_finish(struct fz_job *job);

const uint64_t *fz_job_identify(struct fz_job *job);
/* `fields` holds the FZ_COMMAND fields other than OP, SIZE and COUNT. */
const void *fz_job_shake(struct fz_job *job, uint64_t fields, const struct fz_bytes *parts,
                         size_t count, size_t out_bytes);
const fz_entry *fz_job_sample(struct fz_job *job, enum fz_set set, const fz_entry *random,
                              size_t count);

/* A product whose result is added to `sum`: n x 8 for FZ_OP_AS, and 8 x n for FZ_OP_SA. */
struct fz_product {
    enum fz_op op;
    enum fz_set set;
    const fz_entry *secret; /* NULL if the job has kept one already */
    size_t secret_columns;
    fz_entry *sum;
    const fz_entry *output; /* set by the two commands below */
};

/* The first `rows` rows of A, made on chip. With a NULL `seed`, seedA is chained. */
void fz_job_product_of_seed(struct fz_job *job, struct fz_product *product, enum fz_source source,
                            const uint8_t *seed, size_t rows);
/* A slice of A's rows. Returns where the caller must put them. */
fz_entry *fz_job_product_of_rows(struct fz_job *job, struct fz_product *product, size_t first,
                                 size_t rows);
/* The most rows that fit such a job; a multiple of FZ_ROW_GROUP. */
size_t fz_slice_rows(size_t n);
/* Adds the output of a job that has run. */
void fz_product_collect(const struct fz_job *job, const struct fz_product *product, size_t first,
                        size_t rows);

#endif
