/* A backend that is open: its transport, its identity, and the lock that shares them. */
#ifndef FZ_DEVICE_H
#define FZ_DEVICE_H

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "kem/params.h"
#include "kem/report.h"
#include "transport.h"

enum { FZ_ROW_GROUP = 4 /* the CPU makes and multiplies rows of A in multiples of this */ };

/* For whoever holds the device's lock. */
struct fz_workspace {
    _Alignas(16) uint16_t noise[2 * FZ_NBAR * FZ_MAX_N + FZ_SQUARE];
    uint16_t rows[FZ_ROW_GROUP * FZ_MAX_N];
};

struct fz_device {
    fz_device_info info;
    char fabric[(FZ_IDENTITY_WORDS - 1) * sizeof(uint64_t) + 1];
    const struct fz_cpu *cpu;
    atomic_uint references;
    pid_t opener;

    /* These are NULL or unused on backend cpu, which takes no lock. */
    struct fz_transport *transport;
    struct fz_workspace *workspace;
    pthread_mutex_t lock;
    _Atomic pid_t holder; /* the process that holds the lock, or 0 */
    int holders_cancel_state;
    uint16_t tag;
};

/* Begins a call that opens a handle, and copies the caller's configuration, which may be NULL or
 * from a later version of the header. */
fz_status fz_opening(struct fz_call *call, fz_config *config, const fz_config *given,
                     fz_report *report);

fz_status fz_device_create(fz_device **opened, const fz_config *config, fz_report *report);
fz_device *fz_device_share(fz_device *device);
fz_status fz_device_lock(fz_device *device, fz_report *report);
void fz_device_unlock(fz_device *device);

/* backend.c: sets `transport`, which stays NULL on cpu, and `name`. */
fz_status fz_backend_open(struct fz_transport **transport, const char **name,
                          const fz_config *config, fz_report *report);
/* selftest.c */
fz_status fz_self_test(fz_device *device, fz_report *report);

#endif
