/* OpenSSL's key management, for one key type a group. */
#ifndef PROVIDER_KEYS_H
#define PROVIDER_KEYS_H

#include "provider.h"

#include <frodozynq_keys.h>

/* Empty until it is generated or imported, or libssl gives it the peer's share. */
struct key {
    struct provider *provider;
    const struct group *group;
    uint8_t *share;      /* the curve's point, then FrodoKEM's public key */
    uint8_t *secret_key; /* FrodoKEM's */
    EVP_PKEY *curve_key; /* a pair if there is a secret key, else the point in `share` */
};

const fz_algorithm *key_algorithm(const struct key *key);

/* Reads every row of the secret key. Whatever lets one out calls this, or fz_encode_key. */
bool key_may_leave(const struct key *key);

/* For a group without a curve, from bytes that the library has decoded. NULL on failure. */
struct key *key_from_checked(struct provider *provider, const struct group *group, fz_key_kind kind,
                             const uint8_t *bytes);
int key_export(void *object, int selection, OSSL_CALLBACK *callback, void *argument);
void key_free(void *key);

#endif
