/* Reads DER with the library's codec, once OpenSSL's decoders have undone PEM and encryption. */
#include "keys.h"

#include <frodozynq_keys.h>
#include <openssl/core_names.h>
#include <openssl/core_object.h>
#include <openssl/err.h>
#include <openssl/objects.h>
#include <openssl/params.h>
#include <string.h>

/* Room for the largest secret key, with its public key and attributes attached. */
enum { MAX_DER = 1 << 17, HEAD_BYTES = 48 };

struct decoder {
    struct provider *provider;
    const struct group *group;
    fz_key_kind kind;
};

static void *decoder_new(struct provider *provider, const struct group *group, fz_key_kind kind) {
    struct decoder *decoder = OPENSSL_malloc(sizeof *decoder);
    if (decoder)
        *decoder = (struct decoder){provider, group, kind};
    return decoder;
}

static void decoder_free(void *decoder) {
    OPENSSL_free(decoder);
}

static bool read_exactly(BIO *in, uint8_t *out, size_t length) {
    for (size_t got = 0; length > 0; out += got, length -= got) {
        if (BIO_read_ex(in, out, length, &got) <= 0)
            return false;
    }
    return true;
}

/* Steps into an element, and returns its length, or -1 if it has another tag. */
static long enter(const uint8_t **at, int wanted) {
    long length = 0;
    int tag = 0, tag_class = 0;
    const int flags = ASN1_get_object(at, &length, &tag, &tag_class, MAX_DER);
    return !(flags & 0x80) && tag_class == V_ASN1_UNIVERSAL && tag == wanted ? length : -1;
}

/* OpenSSL offers each decoder whatever it reads, certificates too. This returns the length of the
 * container that starts here, or 0 unless it is of this decoder's kind and algorithm. */
static size_t claim(const struct decoder *decoder, const uint8_t head[HEAD_BYTES]) {
    /* The zeros behind the head end any header that runs on. */
    uint8_t padded[HEAD_BYTES + 3 * 128] = {0};
    memcpy(padded, head, HEAD_BYTES);
    const uint8_t *at = padded;
    const long content = enter(&at, V_ASN1_SEQUENCE), header = at - padded;
    if (content < HEAD_BYTES || (decoder->kind == FZ_KEY_SECRET && enter(&at, V_ASN1_INTEGER) != 1))
        return 0;
    if (decoder->kind == FZ_KEY_SECRET)
        at++; /* past the version */
    if (enter(&at, V_ASN1_SEQUENCE) < 0 || at >= padded + HEAD_BYTES)
        return 0;

    char oid[NAMES_SIZE] = "";
    ASN1_OBJECT *object = d2i_ASN1_OBJECT(NULL, &at, padded + HEAD_BYTES - at);
    OBJ_obj2txt(oid, sizeof oid, object, 1);
    ASN1_OBJECT_free(object);
    OPENSSL_cleanse(padded, HEAD_BYTES);
    const fz_algorithm *algorithm = fz_algorithm_find(decoder->group->algorithm);
    for (size_t i = 0; fz_algorithm_oid(algorithm, i); i++) {
        if (strcmp(oid, fz_algorithm_oid(algorithm, i)) == 0)
            return (size_t)(header + content);
    }
    return 0;
}

static struct key *parse(const struct decoder *decoder, const uint8_t *der, size_t length) {
    const fz_algorithm *algorithm = fz_algorithm_find(decoder->group->algorithm);
    const size_t room = algorithm->length_secret_key;
    uint8_t *bytes = OPENSSL_malloc(room);
    struct key *key = NULL;
    fz_report report = FZ_REPORT_INIT;
    if (bytes &&
        fz_decode_key(decoder->kind, &algorithm, bytes, room, der, length, algorithm, &report))
        fail(decoder->provider, REASON_KEY, "%s", report.message);
    else if (bytes)
        key = key_from_checked(decoder->provider, decoder->group, decoder->kind, bytes);
    OPENSSL_clear_free(bytes, room);
    return key;
}

static int deliver(struct key *key, OSSL_CALLBACK *callback, void *argument) {
    int type = OSSL_OBJECT_PKEY;
    const OSSL_PARAM object[] = {
        OSSL_PARAM_int(OSSL_OBJECT_PARAM_TYPE, &type),
        OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_TYPE, (char *)key->group->name, 0),
        OSSL_PARAM_octet_string(OSSL_OBJECT_PARAM_REFERENCE, (void *)&key, sizeof(void *)),
        OSSL_PARAM_END,
    };
    const int delivered = callback(object, argument);
    key_free(key); /* NULL, if key management has loaded it */
    return delivered;
}

/* Succeeds with nothing to deliver when the input is some other decoder's. */
static int decode(void *object, OSSL_CORE_BIO *from, UNUSED int selection, OSSL_CALLBACK *callback,
                  void *argument, UNUSED OSSL_PASSPHRASE_CALLBACK *ask, UNUSED void *ask_argument) {
    const struct decoder *decoder = object;
    BIO *in = BIO_new_from_core_bio(decoder->provider->openssl, from);
    uint8_t head[HEAD_BYTES];
    ERR_set_mark();
    const size_t length = in && read_exactly(in, head, sizeof head) ? claim(decoder, head) : 0;
    ERR_pop_to_mark();

    uint8_t *der = length ? OPENSSL_malloc(length) : NULL;
    struct key *key = NULL;
    if (der) {
        memcpy(der, head, sizeof head);
        if (read_exactly(in, der + sizeof head, length - sizeof head))
            key = parse(decoder, der, length);
        else
            fail(decoder->provider, REASON_KEY, "damaged: the key is cut short");
    }
    OPENSSL_cleanse(head, sizeof head);
    OPENSSL_clear_free(der, length);
    BIO_free(in);
    return key ? deliver(key, callback, argument) : length == 0;
}

static int export_object(UNUSED void *decoder, const void *reference, UNUSED size_t size,
                         OSSL_CALLBACK *callback, void *argument) {
    return key_export(*(struct key *const *)reference, OSSL_KEYMGMT_SELECT_ALL, callback, argument);
}

static int FZ_KEY_SECRET_does_selection(UNUSED void *provider, int selection) {
    return selection == 0 || (selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY);
}

static int FZ_KEY_PUBLIC_does_selection(UNUSED void *provider, int selection) {
    return selection == 0 ||
           (selection & OSSL_KEYMGMT_SELECT_KEYPAIR) == OSSL_KEYMGMT_SELECT_PUBLIC_KEY;
}

#define DECODER_FUNCTIONS(name, kind)                                                              \
    static void *name##_##kind##_new(void *provider) {                                             \
        return decoder_new(provider, &groups[GROUP_##name], kind);                                 \
    }                                                                                              \
    static const OSSL_DISPATCH name##_##kind[] = {                                                 \
        FUNCTION(DECODER_NEWCTX, name##_##kind##_new),                                             \
        FUNCTION(DECODER_FREECTX, decoder_free),                                                   \
        FUNCTION(DECODER_DOES_SELECTION, kind##_does_selection),                                   \
        FUNCTION(DECODER_DECODE, decode),                                                          \
        FUNCTION(DECODER_EXPORT_OBJECT, export_object),                                            \
        {0},                                                                                       \
    };
#define BOTH_KINDS(name, ...)                                                                      \
    DECODER_FUNCTIONS(name, FZ_KEY_PUBLIC) DECODER_FUNCTIONS(name, FZ_KEY_SECRET)
GROUPS(BOTH_KINDS)

#define DECODERS_OF_GROUP(name, ...)                                                               \
    {{PROPERTIES ",input=der,structure=SubjectPublicKeyInfo", name##_FZ_KEY_PUBLIC},               \
     {PROPERTIES ",input=der,structure=PrivateKeyInfo", name##_FZ_KEY_SECRET}},
const struct codec decoders[GROUP_COUNT][DECODERS] = {GROUPS(DECODERS_OF_GROUP)};
