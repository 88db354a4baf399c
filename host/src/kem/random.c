#include "random.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>

#include "kem.h"

enum { RETRY_NS = 10000000 };

/* A blocking getrandom() can wait for minutes at boot on a board with no source of entropy. */
static fz_status draw_from_system(uint8_t *out, size_t length, uint32_t timeout_ms,
                                  fz_report *report) {
    uint64_t deadline = 0;
    while (length) {
        const ssize_t drawn = getrandom(out, length, GRND_NONBLOCK);
        if (drawn > 0) {
            out += drawn;
            length -= (size_t)drawn;
            continue;
        }
        if (drawn < 0 && errno != EAGAIN && errno != EINTR)
            return fz_fail(report, FZ_ERROR_RANDOM, "getrandom() failed: %s", strerror(errno));
        if (!deadline)
            deadline = fz_now_ns() + timeout_ms * UINT64_C(1000000);
        if (fz_now_ns() >= deadline)
            return fz_fail(report, FZ_ERROR_RANDOM,
                           "the system's random source is not ready after %u ms: it lacks entropy",
                           timeout_ms);
        fz_sleep_ns(RETRY_NS);
    }
    return FZ_OK;
}

fz_status fz_draw(const struct fz_random *source, uint8_t *out, size_t length, fz_report *report) {
    static const uint8_t ZEROS[FZ_MAX_COINS] = {0};
    memset(out, 0, length);
    if (!source->function) {
        const fz_status status = draw_from_system(out, length, source->timeout_ms, report);
        if (status)
            return status;
    } else if (source->function(source->context, out, length) != 0) {
        return fz_fail(report, FZ_ERROR_RANDOM, "the application's random source failed");
    }

    /* Some generators return 0 for failure, which would pass for success here. */
    uint32_t written = fz_difference(out, ZEROS, length);
    FZ_DECLASSIFY(written);
    return written ? FZ_OK : fz_fail(report, FZ_ERROR_RANDOM, "the random source gave only zeros");
}
