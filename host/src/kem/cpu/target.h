/* Which inner loops this build contains, beside the portable ones. For C and assembly alike. */
#ifndef FZ_CPU_TARGET_H
#define FZ_CPU_TARGET_H

#if defined(__x86_64__)
#define FZ_HAS_AVX2 1
#elif defined(__arm__) && defined(__linux__) && defined(__ARM_PCS_VFP) && __ARM_ARCH >= 7
#define FZ_HAS_NEON 1
#endif

#endif
