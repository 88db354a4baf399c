/* SPDX-License-Identifier: Apache-2.0 */
/* What takes the place of an operating system. Only a build for none has these functions; the
 * others are the same everywhere. See docs/c-api.md. */
#ifndef FRODOZYNQ_BARE_H
#define FRODOZYNQ_BARE_H

#include "frodozynq.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Storage for each handle that is open at once, with a device of its own, and in addition for each
 * device that is an accelerator. */
enum { FZ_STORAGE_PER_KEM = 128 * sizeof(void *), FZ_STORAGE_PER_ACCELERATOR = 108800 };

/* The functions may be NULL, and each gets `context`. */
typedef struct fz_platform {
    size_t size;
    void *storage; /* the library's from now on, at any alignment */
    size_t storage_size;
    void *context;
    /* Both or neither. Needed if several tasks call the library, which never nests them. */
    void (*lock)(void *context);
    void (*unlock)(void *context);
    /* Never goes back. Without it, deadlines are counted in polls, and profiles have no times. */
    uint64_t (*now_ns)(void *context);
    /* Lets other tasks run for about so long, during a job that takes more than 5 ms. */
    void (*wait_ns)(void *context, uint32_t ns);
} fz_platform;

#define FZ_PLATFORM_INIT FZ_INIT_(fz_platform)

/* Comes before any other call, and copies the structure. FZ_ERROR_BUSY if a handle is open. */
FZ_API FZ_CHECKED fz_status fz_platform_set(const fz_platform *platform);

/* Key generation and encapsulation draw on a pool, unless fz_config names another source. It gives
 * FZ_ERROR_RANDOM until this many bits have been credited to it. */
enum { FZ_ENTROPY_NEEDED_BITS = 256 };

/* Mixes `data` in. `bits` is how much of it no attacker can guess: at most 8 * length, or 0.
 * FZ_ERROR_RANDOM, and no credit, if the source is plainly stuck: if `data` is constant or repeats
 * the last credited call's, and the claim makes that less likely than 2^-64. */
FZ_API FZ_CHECKED fz_status fz_entropy_add(const void *data, size_t length, size_t bits);
/* Random bytes for the application, such as a seed to store for the next boot. */
FZ_API FZ_CHECKED fz_status fz_entropy_draw(void *out, size_t length);

#ifdef __cplusplus
}
#endif
#endif
