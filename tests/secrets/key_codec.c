/* Encodes and decodes a secret key whose secrets are undefined, in each format, under Valgrind. */
#include <frodozynq_keys.h>
#include <string.h>
#include <valgrind/memcheck.h>

static uint8_t pk[FZ_MAX_PUBLIC_KEY], sk[FZ_MAX_SECRET_KEY], decoded[FZ_MAX_SECRET_KEY];
static uint8_t file[FZ_MAX_ENCODED_KEY];

int main(void) {
    fz_kem *kem = NULL;
    if (fz_open(&kem, "FrodoKEM-640-SHAKE", NULL, NULL))
        return 1;
    const fz_algorithm *a = fz_kem_algorithm(kem), *found = NULL;
    const size_t size = a->length_secret_key, s = a->length_shared_secret;
    if (fz_keypair(kem, pk, a->length_public_key, sk, size, NULL))
        return 1;
    for (fz_key_format format = FZ_FORMAT_PEM; format <= FZ_FORMAT_HEX; format++) {
        size_t length = 0;
        uint8_t undefined = 0;
        VALGRIND_MAKE_MEM_UNDEFINED(sk, s);
        VALGRIND_MAKE_MEM_UNDEFINED(sk + s + a->length_public_key, (size_t)16 * a->n);
        if (fz_encode_key(FZ_KEY_SECRET, format, file, sizeof file, &length, a, sk, size, NULL) ||
            fz_decode_key(FZ_KEY_SECRET, &found, decoded, size, file, length, a, NULL))
            return 2;
        /* The marks must have come through, or silence would mean nothing. */
        if (VALGRIND_GET_VBITS(decoded, &undefined, 1) != 1 || !undefined)
            return 3;
        VALGRIND_MAKE_MEM_DEFINED(sk, size);
        VALGRIND_MAKE_MEM_DEFINED(decoded, size);
        if (memcmp(sk, decoded, size) != 0)
            return 4;
    }
    fz_close(kem);
    return 0;
}
