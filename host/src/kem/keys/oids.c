/* The object identifiers of the twelve algorithms, and their two spellings. */
#include "oids.h"

#include <string.h>

#define ISO "1.0.18033.2.2.7."
#define BOTAN "1.3.6.1.4.1.25258.1."

/* ISO assigns none to 640. */
static const struct {
    const char *name, *oids[2];
} OURS[] = {
    {"FrodoKEM-640-SHAKE", {BOTAN "14.1"}},
    {"FrodoKEM-640-AES", {BOTAN "15.1"}},
    {"eFrodoKEM-640-SHAKE", {BOTAN "16.1"}},
    {"eFrodoKEM-640-AES", {BOTAN "17.1"}},
    {"FrodoKEM-976-SHAKE", {ISO "1", BOTAN "14.2"}},
    {"FrodoKEM-976-AES", {ISO "5", BOTAN "15.2"}},
    {"eFrodoKEM-976-SHAKE", {ISO "3", BOTAN "16.2"}},
    {"eFrodoKEM-976-AES", {ISO "7", BOTAN "17.2"}},
    {"FrodoKEM-1344-SHAKE", {ISO "2", BOTAN "14.3"}},
    {"FrodoKEM-1344-AES", {ISO "6", BOTAN "15.3"}},
    {"eFrodoKEM-1344-SHAKE", {ISO "4", BOTAN "16.3"}},
    {"eFrodoKEM-1344-AES", {ISO "8", BOTAN "17.3"}},
};

/* What a key picked up by mistake is likely to be. */
static const struct {
    const char *name, *oid;
} FOREIGN[] = {
    {"RSA", "1.2.840.113549.1.1.1"},
    {"RSA-OAEP", "1.2.840.113549.1.1.7"},
    {"RSA-PSS", "1.2.840.113549.1.1.10"},
    {"DSA", "1.2.840.10040.4.1"},
    {"EC", "1.2.840.10045.2.1"},
    {"DH", "1.2.840.10046.2.1"},
    {"X25519", "1.3.101.110"},
    {"X448", "1.3.101.111"},
    {"ED25519", "1.3.101.112"},
    {"ED448", "1.3.101.113"},
};

/* An arc is written in base 128, and the first two arcs share one number. */
enum { ARC_BITS = 7, MORE = 1 << ARC_BITS, FIRST_ARC = 40 };

const char *fz_algorithm_oid(const fz_algorithm *algorithm, size_t index) {
    for (size_t i = 0; algorithm && index < 2 && i < sizeof OURS / sizeof *OURS; i++) {
        if (strcmp(OURS[i].name, algorithm->name) == 0)
            return OURS[i].oids[index];
    }
    return NULL;
}

const fz_algorithm *fz_oid_algorithm(const char *oid) {
    for (size_t i = 0; i < sizeof OURS / sizeof *OURS; i++) {
        if (strcmp(oid, OURS[i].oids[0]) == 0 ||
            (OURS[i].oids[1] && strcmp(oid, OURS[i].oids[1]) == 0))
            return fz_algorithm_find(OURS[i].name);
    }
    return NULL;
}

const char *fz_oid_foreign_name(const char *oid) {
    for (size_t i = 0; i < sizeof FOREIGN / sizeof *FOREIGN; i++) {
        if (strcmp(oid, FOREIGN[i].oid) == 0)
            return FOREIGN[i].name;
    }
    return NULL;
}

bool fz_oid_is_iso(const char *oid) {
    return memcmp(oid, ISO, sizeof ISO - 1) == 0;
}

static uint32_t parse_arc(const char **text) {
    uint32_t arc = 0;
    for (; **text && **text != '.'; ++*text)
        arc = arc * 10 + (uint32_t)(**text - '0');
    if (**text == '.')
        ++*text;
    return arc;
}

size_t fz_oid_write(uint8_t *out, const char *oid) {
    size_t length = 0;
    for (uint32_t arc = FIRST_ARC * parse_arc(&oid); *oid; arc = 0) {
        arc += parse_arc(&oid);
        for (unsigned shift = 4 * ARC_BITS; shift; shift -= ARC_BITS) {
            if (arc >> shift)
                out[length++] = (uint8_t)(arc >> shift | MORE);
        }
        out[length++] = arc % MORE;
    }
    return length;
}

static char *print_arc(char *text, uint32_t arc) {
    if (arc >= 10)
        text = print_arc(text, arc / 10);
    *text = (char)('0' + arc % 10);
    return text + 1;
}

void fz_oid_read(char text[FZ_OID_TEXT], struct fz_reader content) {
    char *at = text;
    uint32_t arc = 0;
    while (content.left) {
        if (arc >> (32 - ARC_BITS) || at + sizeof "2.4294967295..." > text + FZ_OID_TEXT) {
            memcpy(at, "...", sizeof "...");
            return;
        }
        const uint8_t byte = fz_read_public(&content);
        arc = arc << ARC_BITS | byte % MORE;
        if (byte & MORE)
            continue;
        if (at == text) {
            const uint32_t first = arc < 2 * FIRST_ARC ? arc / FIRST_ARC : 2;
            at = print_arc(at, first);
            arc -= first * FIRST_ARC;
        }
        *at++ = '.';
        at = print_arc(at, arc);
        arc = 0;
    }
    *at = '\0';
}
