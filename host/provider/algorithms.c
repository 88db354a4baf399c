#include "algorithms.h"

#include <frodozynq_keys.h>
#include <stdio.h>
#include <string.h>

/* A group without a curve is also known by its algorithm's standard name and OIDs. */
static void name(char names[NAMES_SIZE], const struct group *group) {
    snprintf(names, NAMES_SIZE, "%s", group->name);
    if (group->curve->key_type)
        return;
    const fz_algorithm *algorithm = fz_algorithm_find(group->algorithm);
    const char *alias = algorithm->name;
    for (size_t i = 0; alias; alias = fz_algorithm_oid(algorithm, i++))
        snprintf(names + strlen(names), NAMES_SIZE - strlen(names), ":%s", alias);
}

static OSSL_ALGORITHM *add(OSSL_ALGORITHM *next, const char *names, const struct codec *codecs,
                           size_t count) {
    for (size_t i = 0; i < count; i++)
        *next++ = (OSSL_ALGORITHM){names, codecs[i].properties, codecs[i].functions, NULL};
    return next;
}

void algorithms_list(struct algorithms *algorithms) {
    OSSL_ALGORITHM *encoder = algorithms->encoders, *decoder = algorithms->decoders;
    for (size_t i = 0; i < GROUP_COUNT; i++) {
        char *names = algorithms->names[i];
        name(names, &groups[i]);
        algorithms->key_types[i] = (OSSL_ALGORITHM){names, PROPERTIES, key_functions[i], NULL};
        algorithms->kems[i] = (OSSL_ALGORITHM){names, PROPERTIES, kem_functions, NULL};
        if (!groups[i].curve->key_type) {
            encoder = add(encoder, names, encoders, ENCODERS);
            decoder = add(decoder, names, decoders[i], DECODERS);
        }
    }
}

const OSSL_ALGORITHM *algorithms_for(const struct algorithms *algorithms, int operation) {
    switch (operation) {
    case OSSL_OP_KEYMGMT:
        return algorithms->key_types;
    case OSSL_OP_KEM:
        return algorithms->kems;
    case OSSL_OP_ENCODER:
        return algorithms->encoders;
    case OSSL_OP_DECODER:
        return algorithms->decoders;
    default:
        return NULL;
    }
}
