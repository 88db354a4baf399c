#ifndef FZ_RANDOM_H
#define FZ_RANDOM_H

#include "frodozynq.h"

struct fz_random {
    fz_random_function *function; /* the application's, or NULL for the system's */
    void *context;
    fz_status (*system)(uint8_t *out, size_t length, uint32_t timeout_ms, fz_report *report);
    uint32_t timeout_ms;
};

/* At most FZ_MAX_COINS bytes. */
fz_status fz_draw(const struct fz_random *source, uint8_t *out, size_t length, fz_report *report);

#endif
