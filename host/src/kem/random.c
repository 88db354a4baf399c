#include "random.h"

#include <string.h>

#include "kem.h"

fz_status fz_draw(const struct fz_random *source, uint8_t *out, size_t length, fz_report *report) {
    static const uint8_t ZEROS[FZ_MAX_COINS] = {0};
    memset(out, 0, length);
    if (!source->function) {
        const fz_status status = source->system(out, length, source->timeout_ms, report);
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
