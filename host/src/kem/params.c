#include "params.h"

#include <strings.h>

#define PACKED(entries, d) ((size_t)(entries) * FZ_NBAR * (d) / 8)
#define PUBLIC_KEY(n, d) (FZ_SEED_A_BYTES + PACKED(n, d))

#define ALGORITHM(name_, n_, d, b, limit, sec, seed_se, salt, aes_)                                \
    {                                                                                              \
        .algorithm = {.name = (name_),                                                             \
                      .n = (n_),                                                                   \
                      .length_public_key = PUBLIC_KEY(n_, d),                                      \
                      .length_secret_key = (sec) + PUBLIC_KEY(n_, d) + PACKED(n_, 16) + (sec),     \
                      .length_ciphertext = PACKED(n_, d) + PACKED(FZ_NBAR, d) + (salt),            \
                      .length_shared_secret = (sec),                                               \
                      .length_keypair_coins = (sec) + (seed_se) + FZ_SEED_A_BYTES,                 \
                      .length_encaps_coins = (sec) + (salt)},                                      \
        .set = FZ_SET_##n_,                                                                        \
        .n = (n_),                                                                                 \
        .log_q = (d),                                                                              \
        .key_bits = (b),                                                                           \
        .noise_limit = (limit),                                                                    \
        .aes = (aes_),                                                                             \
        .rate = (sec) == 16 ? FZ_SHAKE128_RATE : FZ_SHAKE256_RATE,                                 \
        .sec_bytes = (sec),                                                                        \
        .seed_se_bytes = (seed_se),                                                                \
        .salt_bytes = (salt),                                                                      \
        .matrix_bytes = PACKED(n_, d),                                                             \
        .block_bytes = PACKED(FZ_NBAR, d),                                                         \
    }

#define FAMILY(n, limit, sec) VARIANTS(n, FZ_LOG_Q(n), FZ_KEY_BITS(n), limit, sec)
#define VARIANTS(n, d, b, limit, sec)                                                              \
    ALGORITHM("FrodoKEM-" #n "-SHAKE", n, d, b, limit, sec, (sec) + (sec), (sec) + (sec), false),  \
        ALGORITHM("FrodoKEM-" #n "-AES", n, d, b, limit, sec, (sec) + (sec), (sec) + (sec), true), \
        ALGORITHM("eFrodoKEM-" #n "-SHAKE", n, d, b, limit, sec, sec, 0, false),                   \
        ALGORITHM("eFrodoKEM-" #n "-AES", n, d, b, limit, sec, sec, 0, true)

static const struct fz_params ALGORITHMS[] = {
#ifndef FZ_WITHOUT_640
    FAMILY(640, 12, 16),
#endif
#ifndef FZ_WITHOUT_976
    FAMILY(976, 10, 24),
#endif
#ifndef FZ_WITHOUT_1344
    FAMILY(1344, 6, 32),
#endif
};

const fz_algorithm *fz_algorithm_at(size_t index) {
    const bool with_generator[] = {FZ_WITH_SHAKE, FZ_WITH_AES};
    for (size_t i = 0; i < sizeof ALGORITHMS / sizeof *ALGORITHMS; i++) {
        if (with_generator[ALGORITHMS[i].aes] && index-- == 0)
            return &ALGORITHMS[i].algorithm;
    }
    return NULL;
}

const fz_algorithm *fz_algorithm_find(const char *name) {
    const char *wanted = name ? name : "FrodoKEM-976-SHAKE";
    const fz_algorithm *algorithm = NULL;
    for (size_t i = 0; (algorithm = fz_algorithm_at(i)); i++) {
        if (strcasecmp(algorithm->name, wanted) == 0)
            break;
    }
    return algorithm;
}

const uint8_t *fz_public_key_of(const fz_algorithm *algorithm, const uint8_t *sk) {
    return algorithm && sk ? sk + algorithm->length_shared_secret : NULL;
}
