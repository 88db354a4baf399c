/* A pool of 512 bits under SHAKE256, after Manzoni et al. (2025). Each use has a domain of its own,
 * and replaces the state, so that the state never gives away what was drawn before. */
#include <string.h>

#include "frodozynq_bare.h"
#include "platform/open.h"

enum domain { ADD = 1, DRAW = 2, ADVANCE = 3 };
enum { POOL_BYTES = 64, SPILL_BYTES = 256 * sizeof(void *) };

static uint8_t pool[POOL_BYTES];
static size_t credited_bits;

/* out = SHAKE256(domain || pool || data) */
__attribute__((noinline)) static void derive(void *out, size_t out_length, enum domain domain,
                                             const void *data, size_t length) {
    const uint8_t prefix = (uint8_t)domain;
    struct fz_shake shake;
    fz_shake_init(&shake, fz_cpu_best(), FZ_SHAKE256_RATE);
    fz_shake_absorb(&shake, &prefix, sizeof prefix);
    fz_shake_absorb(&shake, pool, sizeof pool);
    fz_shake_absorb(&shake, data, length);
    fz_shake_squeeze(&shake, out, out_length);
    fz_wipe(&shake, sizeof shake);
}

fz_status fz_entropy_add(const void *data, size_t length, size_t bits) {
    if (!data || bits / 8 + (bits % 8 != 0) > length)
        return FZ_ERROR_ARGUMENT;
    fz_lock(NULL);
    derive(pool, sizeof pool, ADD, data, length);
    const size_t lacking = FZ_ENTROPY_NEEDED_BITS - credited_bits;
    credited_bits += bits < lacking ? bits : lacking;
    fz_unlock(NULL);
    fz_wipe_stack(fz_cpu_best(), SPILL_BYTES);
    return FZ_OK;
}

fz_status fz_system_random(uint8_t *out, size_t length, uint32_t timeout_ms, fz_report *report) {
    (void)timeout_ms;
    fz_lock(NULL);
    const size_t bits = credited_bits;
    if (bits == FZ_ENTROPY_NEEDED_BITS) {
        derive(out, length, DRAW, NULL, 0);
        derive(pool, sizeof pool, ADVANCE, NULL, 0);
    }
    fz_unlock(NULL);
    fz_wipe_stack(fz_cpu_best(), SPILL_BYTES);
    if (bits == FZ_ENTROPY_NEEDED_BITS)
        return FZ_OK;
    memset(out, 0, length);
    return fz_fail(report, FZ_ERROR_RANDOM,
                   "the pool has %zu of the %d bits of entropy that it needs: call fz_entropy_add",
                   bits, FZ_ENTROPY_NEEDED_BITS);
}

fz_status fz_entropy_draw(void *out, size_t length) {
    return out ? fz_system_random(out, length, 0, NULL) : FZ_ERROR_ARGUMENT;
}
