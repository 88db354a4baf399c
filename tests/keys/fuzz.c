/* libFuzzer's entry. The first byte chooses the call, and the rest is the file. */
#include <frodozynq_keys.h>
#include <stdlib.h>
#include <string.h>

static void require(int holds) {
    if (!holds)
        abort();
}

static void check_round_trip(fz_key_kind kind, const fz_algorithm *a, const uint8_t *key) {
    static uint8_t file[FZ_MAX_ENCODED_KEY], again[FZ_MAX_SECRET_KEY];
    const size_t size = kind == FZ_KEY_SECRET ? a->length_secret_key : a->length_public_key;
    const fz_algorithm *found = NULL;
    size_t length = 0;
    require(!fz_encode_key(kind, FZ_FORMAT_DER, file, sizeof file, &length, a, key, size, NULL));
    require(!fz_decode_key(kind, &found, again, size, file, length, NULL, NULL));
    require(found == a && memcmp(again, key, size) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    const fz_algorithm *small = fz_algorithm_find("FrodoKEM-640-AES"), *found = NULL;
    const fz_key_kind kind = data[0] & 1 ? FZ_KEY_SECRET : FZ_KEY_PUBLIC;
    const size_t room = data[0] & 4 ? small->length_public_key : FZ_MAX_SECRET_KEY;
    uint8_t *out = calloc(room, 1);
    fz_report report = FZ_REPORT_INIT;
    require(out != NULL);
    const fz_status status =
        data[0] & 8 ? fz_decode_ciphertext(small, out, room, data + 1, size - 1, &report)
                    : fz_decode_key(kind, &found, out, room, data + 1, size - 1,
                                    data[0] & 2 ? small : NULL, &report);
    if (status)
        require(!found && *report.message && !*out && memcmp(out, out + 1, room - 1) == 0);
    else if (found)
        check_round_trip(kind, found, out);
    free(out);
    return 0;
}
