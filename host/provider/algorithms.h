/* What the provider offers to OpenSSL, under each name that it answers to. */
#ifndef PROVIDER_ALGORITHMS_H
#define PROVIDER_ALGORITHMS_H

#include "groups.h"

#include <openssl/core_dispatch.h>

/* An encoder or a decoder, for the keys of each group that has no curve. */
struct codec {
    const char *properties;
    const OSSL_DISPATCH *functions;
};

enum { ENCODERS = 7, DECODERS = 2, NAMES_SIZE = 128 };

/* keys.c, kem.c, encoder.c and decoder.c each fill one of these. */
extern const OSSL_DISPATCH *const key_functions[GROUP_COUNT];
extern const OSSL_DISPATCH kem_functions[];
extern const struct codec encoders[ENCODERS];
extern const struct codec decoders[GROUP_COUNT][DECODERS];

struct algorithms {
    char names[GROUP_COUNT][NAMES_SIZE];
    OSSL_ALGORITHM key_types[GROUP_COUNT + 1], kems[GROUP_COUNT + 1];
    OSSL_ALGORITHM encoders[ENCODERS * GROUP_COUNT + 1], decoders[DECODERS * GROUP_COUNT + 1];
};

/* Fills a structure of zeros. */
void algorithms_list(struct algorithms *algorithms);
const OSSL_ALGORITHM *algorithms_for(const struct algorithms *algorithms, int operation);

#endif
