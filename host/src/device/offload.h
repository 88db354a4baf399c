/* The state of fz_offload_steps during one operation. */
#ifndef FZ_OFFLOAD_H
#define FZ_OFFLOAD_H

#include "job.h"

enum { FZ_MAX_PENDING_HASHES = 2 };

struct fz_offload {
    struct fz_job job;
    unsigned switches; /* fz_switch bits */
    /* Hashes in the job being built, and where their outputs belong. */
    size_t pending_count;
    struct fz_pending_hash {
        uint8_t *out;
        const void *output;
        size_t length;
    } pending[FZ_MAX_PENDING_HASHES];
};

#endif
