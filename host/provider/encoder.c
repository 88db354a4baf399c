/* Writes a key as the library's codec does, or encrypted, or as text. */
#include "keys.h"

#include <frodozynq_keys.h>
#include <openssl/core_names.h>
#include <openssl/params.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>

struct encoder {
    struct provider *provider;
    EVP_CIPHER *cipher;
    bool encrypts; /* even if the cipher was not found, so that no key leaves in the clear */
};

struct request {
    const struct encoder *encoder;
    const struct key *key;
    OSSL_PASSPHRASE_CALLBACK *ask;
    void *ask_argument;
};

enum content { PUBLIC, SECRET, ENCRYPTED, TEXT };

static void *encoder_new(void *provider) {
    struct encoder *encoder = OPENSSL_zalloc(sizeof *encoder);
    if (encoder)
        encoder->provider = provider;
    return encoder;
}

static void encoder_free(void *encoder) {
    if (encoder)
        EVP_CIPHER_free(((struct encoder *)encoder)->cipher);
    OPENSSL_free(encoder);
}

static int encoder_set_params(void *object, const OSSL_PARAM params[]) {
    struct encoder *encoder = object;
    const char *name = NULL, *properties = NULL;
    const OSSL_PARAM *cipher = OSSL_PARAM_locate_const(params, OSSL_ENCODER_PARAM_CIPHER);
    const OSSL_PARAM *wanted = OSSL_PARAM_locate_const(params, OSSL_ENCODER_PARAM_PROPERTIES);
    if (!cipher)
        return 1;
    if (!OSSL_PARAM_get_utf8_string_ptr(cipher, &name) ||
        (wanted && !OSSL_PARAM_get_utf8_string_ptr(wanted, &properties)))
        return 0;
    EVP_CIPHER_free(encoder->cipher);
    encoder->encrypts = name != NULL;
    encoder->cipher = name ? EVP_CIPHER_fetch(encoder->provider->openssl, name, properties) : NULL;
    return !name || encoder->cipher;
}

static const OSSL_PARAM *encoder_settable_params(UNUSED void *provider) {
    static const OSSL_PARAM params[] = {
        OSSL_PARAM_utf8_string(OSSL_ENCODER_PARAM_CIPHER, NULL, 0),
        OSSL_PARAM_utf8_string(OSSL_ENCODER_PARAM_PROPERTIES, NULL, 0),
        OSSL_PARAM_END,
    };
    return params;
}

static bool write_encrypted(BIO *out, const struct request *request, fz_key_format format,
                            const uint8_t *der, size_t length) {
    const struct encoder *encoder = request->encoder;
    char passphrase[PEM_BUFSIZE];
    size_t size = 0;
    if (!encoder->cipher ||
        !request->ask(passphrase, sizeof passphrase, &size, NULL, request->ask_argument))
        return fail(encoder->provider, REASON_KEY, "encryption needs a cipher and a passphrase");
    PKCS8_PRIV_KEY_INFO *plain = d2i_PKCS8_PRIV_KEY_INFO(NULL, &der, (long)length);
    X509_SIG *sealed = plain ? PKCS8_encrypt_ex(-1, encoder->cipher, passphrase, (int)size, NULL, 0,
                                                0, plain, encoder->provider->openssl, NULL)
                             : NULL;
    OPENSSL_cleanse(passphrase, sizeof passphrase);
    const bool written = sealed && (format == FZ_FORMAT_PEM ? PEM_write_bio_PKCS8(out, sealed)
                                                            : i2d_PKCS8_bio(out, sealed)) > 0;
    X509_SIG_free(sealed);
    PKCS8_PRIV_KEY_INFO_free(plain);
    return written;
}

static bool write_container(BIO *out, const struct request *request, enum content content,
                            fz_key_format format) {
    const struct key *key = request->key;
    const fz_algorithm *algorithm = key_algorithm(key);
    const bool secret = content != PUBLIC;
    const bool encrypts = content == ENCRYPTED || (secret && request->encoder->encrypts);
    const uint8_t *bytes = secret ? key->secret_key : key->share;
    if (!bytes)
        return fail(key->provider, REASON_KEY, "there is no %s key", secret ? "secret" : "public");

    uint8_t *encoded = OPENSSL_malloc(FZ_MAX_ENCODED_KEY);
    if (!encoded)
        return false;
    size_t length = 0;
    fz_report report = FZ_REPORT_INIT;
    bool written;
    if (fz_encode_key(secret ? FZ_KEY_SECRET : FZ_KEY_PUBLIC, encrypts ? FZ_FORMAT_DER : format,
                      encoded, FZ_MAX_ENCODED_KEY, &length, algorithm, bytes,
                      secret ? algorithm->length_secret_key : algorithm->length_public_key,
                      &report) != FZ_OK)
        written = fail(key->provider, REASON_KEY, "%s", report.message);
    else if (encrypts)
        written = write_encrypted(out, request, format, encoded, length);
    else
        written = BIO_write(out, encoded, (int)length) == (int)length;
    OPENSSL_clear_free(encoded, FZ_MAX_ENCODED_KEY);
    return written;
}

static bool print_bytes(BIO *out, const char *label, const uint8_t *bytes, size_t length) {
    return BIO_printf(out, "%s:\n", label) > 0 && ASN1_buf_print(out, bytes, length, 4) > 0;
}

static bool write_text(BIO *out, const struct key *key, int selection) {
    const fz_algorithm *algorithm = key_algorithm(key);
    const bool secret = (selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY) && key->secret_key;
    if (!key->share)
        return fail(key->provider, REASON_KEY, "there is no key to print");
    if (secret && !key_may_leave(key))
        return false;
    return BIO_printf(out, "%s %s-Key:\n", algorithm->name, secret ? "Private" : "Public") > 0 &&
           (!secret || print_bytes(out, "priv", key->secret_key, algorithm->length_secret_key)) &&
           print_bytes(out, "pub", key->share, algorithm->length_public_key);
}

static int encode(const struct request *request, OSSL_CORE_BIO *to, int selection,
                  enum content content, fz_key_format format) {
    BIO *out = BIO_new_from_core_bio(request->encoder->provider->openssl, to);
    const bool written = out && request->key &&
                         (content == TEXT ? write_text(out, request->key, selection)
                                          : write_container(out, request, content, format));
    BIO_free(out);
    return written;
}

static int does_selection(int selection, enum content content) {
    if (selection == 0 || content == TEXT)
        return 1;
    if (selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY)
        return content != PUBLIC;
    return content == PUBLIC && (selection & OSSL_KEYMGMT_SELECT_PUBLIC_KEY);
}

/* X(name, properties, content, format) */
#define EACH_ENCODER(X)                                                                            \
    X(public_der, "output=der,structure=SubjectPublicKeyInfo", PUBLIC, FZ_FORMAT_DER)              \
    X(public_pem, "output=pem,structure=SubjectPublicKeyInfo", PUBLIC, FZ_FORMAT_PEM)              \
    X(secret_der, "output=der,structure=PrivateKeyInfo", SECRET, FZ_FORMAT_DER)                    \
    X(secret_pem, "output=pem,structure=PrivateKeyInfo", SECRET, FZ_FORMAT_PEM)                    \
    X(encrypted_der, "output=der,structure=EncryptedPrivateKeyInfo", ENCRYPTED, FZ_FORMAT_DER)     \
    X(encrypted_pem, "output=pem,structure=EncryptedPrivateKeyInfo", ENCRYPTED, FZ_FORMAT_PEM)     \
    X(text, "output=text", TEXT, FZ_FORMAT_HEX)

#define ENCODER_FUNCTIONS(name, properties, content, format)                                       \
    static int name##_does_selection(UNUSED void *provider, int selection) {                       \
        return does_selection(selection, content);                                                 \
    }                                                                                              \
    static int name##_encode(void *encoder, OSSL_CORE_BIO *to, const void *key,                    \
                             UNUSED const OSSL_PARAM abstract[], int selection,                    \
                             OSSL_PASSPHRASE_CALLBACK *ask, void *argument) {                      \
        const struct request request = {encoder, key, ask, argument};                              \
        return encode(&request, to, selection, content, format);                                   \
    }                                                                                              \
    static const OSSL_DISPATCH name##_functions[] = {                                              \
        FUNCTION(ENCODER_NEWCTX, encoder_new),                                                     \
        FUNCTION(ENCODER_FREECTX, encoder_free),                                                   \
        FUNCTION(ENCODER_SET_CTX_PARAMS, encoder_set_params),                                      \
        FUNCTION(ENCODER_SETTABLE_CTX_PARAMS, encoder_settable_params),                            \
        FUNCTION(ENCODER_DOES_SELECTION, name##_does_selection),                                   \
        FUNCTION(ENCODER_ENCODE, name##_encode),                                                   \
        {0},                                                                                       \
    };
EACH_ENCODER(ENCODER_FUNCTIONS)

#define ENCODER(name, properties, ...) {PROPERTIES "," properties, name##_functions},
const struct codec encoders[ENCODERS] = {EACH_ENCODER(ENCODER)};
