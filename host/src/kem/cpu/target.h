/* Which inner loops this build contains, beside the portable ones. For C and assembly alike. */
#ifndef FZ_CPU_TARGET_H
#define FZ_CPU_TARGET_H

#if defined(__x86_64__)
#define FZ_HAS_AVX2 1
#elif defined(__ARM_ARCH_7EM__)
#define FZ_HAS_M4 1
#elif defined(__arm__) && defined(__ARM_PCS_VFP) && __ARM_ARCH >= 7 &&                             \
    (defined(__linux__) || defined(__ARM_NEON))
#define FZ_HAS_NEON 1
#endif

/* What a build with no operating system may leave out. See host/cmake/bare.cmake. */
#ifdef FZ_WITHOUT_SHAKE
#define FZ_WITH_SHAKE 0
#else
#define FZ_WITH_SHAKE 1
#endif
#ifdef FZ_WITHOUT_AES
#define FZ_WITH_AES 0
#else
#define FZ_WITH_AES 1
#endif
#ifdef FZ_WITHOUT_DEVICE
#define FZ_WITH_DEVICE 0
#else
#define FZ_WITH_DEVICE 1
#endif

#endif
