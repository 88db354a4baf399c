/* The KEM on a device. */
#ifndef FZ_OFFLOAD_H
#define FZ_OFFLOAD_H

#include "job.h"
#include "kem/context.h"
#include "partition.h"

/* What an fz_kem is the first member of. */
struct fz_handle {
    struct fz_kem kem;
    fz_device *device;
    struct fz_partition partition;
};

static inline const struct fz_handle *fz_handle_of(const fz_kem *kem) {
    return (const struct fz_handle *)kem;
}

enum { FZ_MAX_PENDING_HASHES = 2 };

/* The state of fz_offload_steps during one operation. */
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

extern const struct fz_steps fz_offload_steps;
fz_offload_function fz_offload_task;

#endif
