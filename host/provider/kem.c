/* OpenSSL's KEM operation. A hybrid's curve acts as a KEM whose ciphertext is a fresh point. */
#include "backend.h"
#include "keys.h"

#include <openssl/evp.h>

/* The EVP_PKEY_CTX that owns an operation keeps the key alive. */
struct operation {
    const struct key *key;
};

static void *operation_new(UNUSED void *provider) {
    return OPENSSL_zalloc(sizeof(struct operation));
}

static void *operation_copy(void *operation) {
    return OPENSSL_memdup(operation, sizeof(struct operation));
}

static void operation_free(void *operation) {
    OPENSSL_free(operation);
}

static int operation_init(void *operation, void *key, UNUSED const OSSL_PARAM params[]) {
    ((struct operation *)operation)->key = key;
    return 1;
}

/* `*size` holds the room in `out`, and then what is needed. A null `out` only asks for that. */
static bool make_room(const struct key *key, const void *out, size_t *size, size_t needed) {
    if (out && (!size || *size < needed))
        return fail(key->provider, REASON_LENGTH, "%s needs an output of %zu bytes",
                    key->group->name, needed);
    if (size)
        *size = needed;
    return true;
}

static bool agree(const struct key *key, EVP_PKEY *own, EVP_PKEY *peer, uint8_t *secret) {
    const struct provider *provider = key->provider;
    return (own && peer && curve_derive(provider->openssl, key->group->curve, own, peer, secret)) ||
           fail(provider, REASON_CURVE, "no shared point for %s", key->group->name);
}

static bool curve_encapsulate(const struct key *key, uint8_t *point, uint8_t *secret) {
    EVP_PKEY *own = curve_generate(key->provider->openssl, key->group->curve, point);
    bool agreed = agree(key, own, key->curve_key, secret);
    EVP_PKEY_free(own);
    return agreed;
}

static bool curve_decapsulate(const struct key *key, const uint8_t *point, uint8_t *secret) {
    EVP_PKEY *peer = curve_decode(key->provider->openssl, key->group->curve, point);
    bool agreed = agree(key, key->curve_key, peer, secret);
    EVP_PKEY_free(peer);
    return agreed;
}

static int encapsulate(void *operation, unsigned char *ct, size_t *ct_size, unsigned char *secret,
                       size_t *secret_size) {
    const struct key *key = ((struct operation *)operation)->key;
    const struct curve *curve = key->group->curve;
    const struct sizes sizes = group_sizes(key->group);
    if (!key->share)
        return fail(key->provider, REASON_KEY, "encapsulation needs a public key");
    if (!make_room(key, ct, ct_size, sizes.ciphertext) ||
        !make_room(key, ct ? secret : NULL, secret_size, sizes.secret))
        return 0;
    if (!ct)
        return 1;
    if (!secret)
        return fail(key->provider, REASON_LENGTH, "there is no output for the secret");

    if ((!curve->key_type || curve_encapsulate(key, ct, secret)) &&
        backend_encaps(key->provider, key->group, ct + curve->point_size,
                       secret + curve->secret_size, key->share + curve->point_size))
        return 1;
    OPENSSL_cleanse(secret, sizes.secret);
    return 0;
}

static int decapsulate(void *operation, unsigned char *secret, size_t *secret_size,
                       const unsigned char *ct, size_t ct_size) {
    const struct key *key = ((struct operation *)operation)->key;
    const struct curve *curve = key->group->curve;
    const struct sizes sizes = group_sizes(key->group);
    if (!key->secret_key)
        return fail(key->provider, REASON_KEY, "decapsulation needs a secret key");
    if (ct_size != sizes.ciphertext)
        return fail(key->provider, REASON_LENGTH, "a %s ciphertext has %zu bytes, not %zu",
                    key->group->name, sizes.ciphertext, ct_size);
    if (!make_room(key, secret, secret_size, sizes.secret))
        return 0;
    if (!secret)
        return 1;

    if ((!curve->key_type || curve_decapsulate(key, ct, secret)) &&
        backend_decaps(key->provider, key->group, secret + curve->secret_size,
                       ct + curve->point_size, key->secret_key))
        return 1;
    OPENSSL_cleanse(secret, sizes.secret);
    return 0;
}

const OSSL_DISPATCH kem_functions[] = {
    FUNCTION(KEM_NEWCTX, operation_new),    FUNCTION(KEM_DUPCTX, operation_copy),
    FUNCTION(KEM_FREECTX, operation_free),  FUNCTION(KEM_ENCAPSULATE_INIT, operation_init),
    FUNCTION(KEM_ENCAPSULATE, encapsulate), FUNCTION(KEM_DECAPSULATE_INIT, operation_init),
    FUNCTION(KEM_DECAPSULATE, decapsulate), {0},
};
