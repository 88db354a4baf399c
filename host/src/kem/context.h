#ifndef FZ_CONTEXT_H
#define FZ_CONTEXT_H

#include "device/device.h"
#include "device/partition.h"
#include "random.h"

/* Constant once it is open, and never holds a secret. */
struct fz_kem {
    const struct fz_params *params;
    fz_device *device;
    struct fz_partition partition;
    struct fz_random random;
    uint32_t flags;
};

#endif
