#include <errno.h>
#include <string.h>
#include <sys/random.h>

#include "platform/open.h"

enum { RETRY_NS = 10000000 };

/* A blocking getrandom() can wait for minutes at boot on a board with no source of entropy. */
fz_status fz_system_random(uint8_t *out, size_t length, uint32_t timeout_ms, fz_report *report) {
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
