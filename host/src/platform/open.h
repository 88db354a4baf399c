/* What open.c needs of each platform. */
#ifndef FZ_OPEN_H
#define FZ_OPEN_H

#include "device/device.h"

/* Zeroed and aligned to 16 bytes, or NULL. */
void *fz_allocate(size_t size);
void fz_release(void *memory);

/* To be released like any memory. With `one_process`, a forked child may not take it. */
struct fz_lock *fz_lock_create(bool one_process);
/* Whether this process is such a child. */
bool fz_lock_is_foreign(const struct fz_lock *lock);

/* Sets the device's backend and, unless that is cpu, its transport. Takes over any port. */
fz_status fz_backend_open(fz_device *device, const fz_config *config, fz_report *report);

fz_status fz_system_random(uint8_t *out, size_t length, uint32_t timeout_ms, fz_report *report);

#endif
