/* Builds requests in the transport's buffer, and takes their replies out of it.
 *
 * Between start and finish any number of jobs may run. The first failure is
 * kept, and every later call does nothing. The buffers may be uncached, so each byte is copied
 * once, and summed for the job's check on the way. */
#ifndef FZ_JOB_H
#define FZ_JOB_H

#include "device.h"

enum {
    FZ_WORD_BYTES = sizeof(uint64_t),
    FZ_WORD_ENTRIES = FZ_WORD_BYTES / sizeof(uint16_t),
    FZ_MAX_OUTPUTS = 4
};

struct fz_job {
    fz_device *device;
    struct fz_call *call;
    fz_status status;
    bool locked, raw;
    size_t dirty_request, dirty_reply; /* how many words fz_job_finish must wipe */

    /* The job being built. */
    struct fz_draft {
        size_t request_words, output_words, output_count;
        uint64_t sum; /* of the request so far, and as secret as that is */
        uint16_t tag;
        struct fz_output {
            uint8_t *to;
            size_t bytes;
        } outputs[FZ_MAX_OUTPUTS];
        char name[sizeof((fz_event){0}.name)];
    } draft;
};

/* device.c: start and finish, under the device's lock. If begin fails, go straight to the end. */
bool fz_job_begin(struct fz_job *job, fz_device *device, struct fz_call *call);
fz_status fz_job_end(struct fz_job *job);

void fz_job_start(struct fz_job *job, fz_device *device, struct fz_call *call);
/* Wipes the buffers. */
fz_status fz_job_finish(struct fz_job *job);

/* `fields` holds the FZ_COMMAND fields other than OP. `name` is for the timeline. */
void fz_job_command(struct fz_job *job, const char *name, enum fz_op op, uint64_t fields);
/* Adds payload, padded with zeros to whole words. */
void fz_job_send(struct fz_job *job, const void *data, size_t bytes);
/* Adds the command that loads `columns` columns of a secret whose rows lie `stride` entries apart.
 */
void fz_job_secret(struct fz_job *job, const fz_entry *secret, size_t stride, size_t columns);
/* Says where the next words of output belong. The rest of a partial word is dropped. */
void fz_job_receive(struct fz_job *job, void *to, size_t bytes);
/* Sends the commands so far as one job. If that fails, the outputs may hold anything. */
bool fz_job_run(struct fz_job *job);

/* Sends a whole request as it is. Returns the length of the reply, or 0 if there is no sound one.
 */
size_t fz_job_run_raw(struct fz_job *job, uint64_t *reply, size_t capacity, const uint64_t *request,
                      size_t words);

static inline uint64_t fz_job_header(uint16_t tag) {
    return fz_put(FZ_HEADER_MAGIC, FZ_WIRE_MAGIC) | fz_put(FZ_HEADER_VERSION, FZ_WIRE_VERSION) |
           fz_put(FZ_HEADER_TAG, tag);
}

static inline size_t fz_words_for(size_t bytes) {
    return (bytes + FZ_WORD_BYTES - 1) / FZ_WORD_BYTES;
}

#endif
