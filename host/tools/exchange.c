/* SPDX-License-Identifier: Apache-2.0 */
#include "exchange.h"

#include <stdbool.h>
#include <string.h>

/* What NIST's generator yields for case 0, and the FrodoKEM team's shared secret for it. That
 * secret is a hash over the public key and the ciphertext, so it vouches for both. */
static const char KEYGEN_COINS[] =
    "7c9935a0b07694aa0c6d10e4db6b1add2fd81a25ccb148032dcd739936737f2d"
    "b505d7cfad1b497499323c8686325e4792f267aafa3f87ca60d01cb54f29202a"
    "3e784ccb7ebcdcfd45542b7f6af778742e0f4479175084aa488b3b74340678aa"
    "38e22e9628b0a161fdeb0bd252173b9c";

static const struct official_case {
    const char *prefix, *encaps_coins, *shake_secret, *aes_secret;
} CASES[] = {
    {"FrodoKEM-640-",
     "eb4a7c66ef4eba2ddb38c88d8bc706b1d639002198172a7b1942eca8f6c001ba"
     "26202bee59ac275484ea767d41d8d357",
     "2ed42ce7d5dbfb115f2e2bdcb650b3fa", "ee5ba8cebb0b41e9030ca1fbc3beadb9"},
    {"FrodoKEM-976-",
     "ee716762c15e3b72aa7650a63b9a510040b03c0fe70475c0463bbc45a0ba5b79"
     "80dd46eef82fb062035077d042f306bb6391040e0dd965f1fda9d183ca9fccb4"
     "8fc010b184ab0033",
     "5b6e5a69a3d5f8e75eea3a6e95595ed0278da55b8b373142",
     "d9388d1b0f97c5db5f9b4a7e99427cfe90e3e10c5c569d02"},
    {"FrodoKEM-1344-",
     "9f08587687ff66765c671de73e918d2823ca573ff4e7a31a9160324026e540ea"
     "cb3a04e0d54c75deb9705bfdfbdf935a7528802ee6e5b0c6a73b2b761d9bd084"
     "8a6e4cf3fc4ca84f14e0331af35bfef41e42b13a6dae6df937f738c1857ba1ca",
     "8d20f971464df19e0561bdd385afd0e2ef0ce212efd45a632f5d2c64f3d66aac",
     "376955161273fc667f3feae5ec98681820dbd759971bb0a2d2bec4510f557e83"},
    {"eFrodoKEM-640-", "33b3c07507e4201748494d832b6ee2a6", "729780fc51657e21357f03a338116569",
     "9f54377d452090f3631e45b9399a2892"},
    {"eFrodoKEM-976-", "eb4a7c66ef4eba2ddb38c88d8bc706b1d639002198172a7b",
     "a98165539a4aad979023d67b435d316f007c86eeafdb63c7",
     "594de84473b3408e35f6c4d1f2f2ec3b56d2dda96fa23496"},
    {"eFrodoKEM-1344-", "8bf0f459f0fb3ea8d32764c259ae631178976baf3683d33383188a65a4c2449b",
     "6d69df1a90968eabada69cd30ec6813a4406309dac174429a0120852bf826460",
     "b243fe6d7c9b3829252d5aec090a4709f5e396fdefe4ef1aa4ae6c9498cbce15"},
};

static const struct official_case *find_case(const char *name) {
    for (size_t i = 0; i < sizeof CASES / sizeof CASES[0]; i++)
        if (strncmp(name, CASES[i].prefix, strlen(CASES[i].prefix)) == 0)
            return &CASES[i];
    return NULL;
}

static int hex_digit(char digit) {
    return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

static void from_hex(uint8_t *bytes, const char *hex) {
    for (; *hex != '\0'; hex += 2)
        *bytes++ = (uint8_t)(hex_digit(hex[0]) << 4 | hex_digit(hex[1]));
}

const char *run_official_exchange(fz_kem *kem, struct exchange *exchange) {
    static uint8_t pk[FZ_MAX_PUBLIC_KEY], sk[FZ_MAX_SECRET_KEY], ct[FZ_MAX_CIPHERTEXT];
    uint8_t sent[FZ_MAX_SHARED_SECRET], received[FZ_MAX_SHARED_SECRET];
    uint8_t official[FZ_MAX_SHARED_SECRET], coins[FZ_MAX_COINS];
    const fz_algorithm *a = fz_kem_algorithm(kem);
    const struct official_case *known = find_case(a->name);
    fz_report *reports = exchange->reports;

    if (known == NULL)
        return "this tool has no known answer for the algorithm";
    for (int operation = 0; operation < OPERATIONS; operation++)
        reports[operation] = (fz_report)FZ_REPORT_INIT;

    from_hex(coins, KEYGEN_COINS);
    if (fz_keypair_derand(kem, pk, a->length_public_key, sk, a->length_secret_key, coins,
                          a->length_keypair_coins, &reports[FZ_KEYGEN]) != FZ_OK)
        return reports[FZ_KEYGEN].message;
    from_hex(coins, known->encaps_coins);
    if (fz_encaps_derand(kem, ct, a->length_ciphertext, sent, a->length_shared_secret, pk,
                         a->length_public_key, coins, a->length_encaps_coins,
                         &reports[FZ_ENCAPS]) != FZ_OK)
        return reports[FZ_ENCAPS].message;
    if (fz_decaps(kem, received, a->length_shared_secret, ct, a->length_ciphertext, sk,
                  a->length_secret_key, &reports[FZ_DECAPS]) != FZ_OK)
        return reports[FZ_DECAPS].message;

    const bool aes = strstr(a->name, "AES") != NULL;
    from_hex(official, aes ? known->aes_secret : known->shake_secret);
    if (memcmp(sent, official, a->length_shared_secret) != 0)
        return "keygen and encaps did not give the official answer";
    if (memcmp(received, official, a->length_shared_secret) != 0)
        return "decaps did not give the official answer";
    return NULL;
}
