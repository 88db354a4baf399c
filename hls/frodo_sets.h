/* What the kernel and the library both know of the parameter sets, in the order of fz_set. */
#ifndef FRODO_SETS_H
#define FRODO_SETS_H

#include <stdint.h>

enum { FZ_SETS = 3, FZ_MAX_N = 1344, FZ_NOISE_STEPS = 12 };

static const uint16_t FZ_SET_N[FZ_SETS] = {640, 976, FZ_MAX_N};

/* The specification's D and B: the bits of an entry, and those of the message that it carries. */
#define FZ_LOG_Q(n) ((n) == 640 ? 15 : 16)
#define FZ_KEY_BITS(n) ((n) == 640 ? 2 : (n) == 976 ? 3 : 4)

/* The byte before seedSE. */
enum { FZ_DOMAIN_KEYGEN = 0x5F, FZ_DOMAIN_ENCAPS = 0x96 };

/* Cumulative noise distributions. No 15-bit value exceeds 32767, so that pads the short rows. */
static const uint16_t FZ_SET_NOISE[FZ_SETS][FZ_NOISE_STEPS] = {
    {4643, 13363, 20579, 25843, 29227, 31145, 32103, 32525, 32689, 32745, 32762, 32766},
    {5638, 15915, 23689, 28571, 31116, 32217, 32613, 32731, 32760, 32766, 32767, 32767},
    {9142, 23462, 30338, 32361, 32725, 32765, 32767, 32767, 32767, 32767, 32767, 32767},
};

#endif
