#ifndef FZ_RANDOM_H
#define FZ_RANDOM_H

#include "frodozynq.h"

struct fz_random {
    fz_random_function *function; /* NULL for getrandom() */
    void *context;
    uint32_t timeout_ms;
};

/* At most FZ_MAX_COINS bytes. */
fz_status fz_draw(const struct fz_random *source, uint8_t *out, size_t length, fz_report *report);

#endif
