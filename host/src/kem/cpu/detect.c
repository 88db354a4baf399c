/* Which inner loops this processor can run. */
#include <string.h>

#include "kernels.h"

enum { MAX_CHOICES = 3 };

/* Each list_usable fills `usable` from slowest to fastest, and returns how many there are. */
#if defined(FZ_HAS_AVX2)
#include <cpuid.h>

static bool has_all(unsigned flags, unsigned wanted) {
    return (flags & wanted) == wanted;
}

static bool system_saves_ymm(void) {
    enum { XMM_AND_YMM = 6 };
    unsigned low = 0;
    unsigned high = 0;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return has_all(low, XMM_AND_YMM);
}

static size_t list_usable(const struct fz_cpu **usable) {
    unsigned a = 0;
    unsigned b = 0;
    unsigned c = 0;
    unsigned d = 0;
    usable[0] = &fz_cpu_portable;
    usable[1] = &fz_cpu_avx2;
    usable[2] = &fz_cpu_vaes;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !has_all(c, bit_OSXSAVE | bit_AVX | bit_AES) ||
        !system_saves_ymm())
        return 1;
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || !has_all(b, bit_AVX2 | bit_BMI | bit_BMI2))
        return 1;
    return has_all(c, bit_VAES) ? 3 : 2;
}

#elif defined(FZ_HAS_NEON) && defined(__linux__)
#include <sys/auxv.h>

static size_t list_usable(const struct fz_cpu **usable) {
    enum { HAS_NEON = 1 << 12 }; /* C libraries differ on this bit's name */
    usable[0] = &fz_cpu_portable;
    usable[1] = &fz_cpu_neon;
    return getauxval(AT_HWCAP) & HAS_NEON ? 2 : 1;
}

#else
/* Naming the portable loops beside better ones would keep them in the flash. */
static size_t list_usable(const struct fz_cpu **usable) {
#if defined(FZ_HAS_M4)
    usable[0] = &fz_cpu_m4;
#elif defined(FZ_HAS_NEON)
    usable[0] = &fz_cpu_neon;
#else
    usable[0] = &fz_cpu_portable;
#endif
    return 1;
}
#endif

const struct fz_cpu *fz_cpu_best(void) {
    const struct fz_cpu *usable[MAX_CHOICES];
    return usable[list_usable(usable) - 1];
}

const struct fz_cpu *fz_cpu_named(const char *name) {
    const struct fz_cpu *usable[MAX_CHOICES];
    const size_t count = list_usable(usable);
    for (size_t i = 0; i < count; i++)
        if (strcmp(usable[i]->name, name) == 0)
            return usable[i];
    return NULL;
}
