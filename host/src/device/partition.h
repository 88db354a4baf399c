/* Which steps run in the fabric. */
#ifndef FZ_PARTITION_H
#define FZ_PARTITION_H

#include "kem/params.h"

enum fz_switch {
    FZ_OFFLOAD_SHAKE = 1,
    FZ_OFFLOAD_AS = 2,
    FZ_OFFLOAD_SA = 4,
    FZ_OFFLOAD_GEN = 8,
    FZ_OFFLOAD_SAMPLE = 16,
    FZ_OFFLOAD_KEM = 32 /* stands alone */
};

struct fz_partition {
    unsigned switches;
    char name[sizeof "shake,as,sa,gen,sample"];
};

/* Resolves `text` (NULL for "all") against what the device can do for the algorithm and flags. */
fz_status fz_partition_choose(struct fz_partition *partition, const char *text, uint32_t flags,
                              const struct fz_params *params, const fz_device_info *device,
                              fz_report *report);

#endif
