/* Bytes as hex or base64, in constant time.
 *
 * What may steer a branch is the layout: which encoding a file has, and which of its characters are
 * digits. Which digit a character is may not, and nothing about a byte of a binary file may.
 * All text is ASCII, so without its NULs it reads the same in UTF-8, UTF-16 and UTF-32. */
#ifndef FZ_TEXT_H
#define FZ_TEXT_H

#include <stdbool.h>

#include "frodozynq_keys.h"
#include "kem/cpu/kernels.h"
#include "kem/kem.h"

/* All ones if low <= c <= high, and otherwise zero. */
static inline uint32_t fz_between(uint32_t c, uint32_t low, uint32_t high) {
    return fz_opaque(-(((low - 1 - c) & (c - high - 1)) >> 31));
}

static inline uint32_t fz_is(uint32_t c, uint32_t wanted) {
    return fz_between(c, wanted, wanted);
}

/* Every value that is branched on passes through here, and must be the same for any key. */
static inline uint32_t fz_reveal(uint32_t value) {
    FZ_DECLASSIFY(value);
    return value;
}

struct fz_span {
    const uint8_t *at, *end;
};

/* The bits that one character carries. */
enum fz_encoding { FZ_HEX = 4, FZ_BASE64 = 6, FZ_BINARY = 8 };

/* Decodes as it goes, so that nothing needs a buffer. A copy reads the same bytes again. */
struct fz_reader {
    struct fz_span text;
    enum fz_encoding encoding;
    size_t left;   /* bytes */
    uint32_t bits; /* of which the lowest `held` are decoded and not yet read */
    unsigned held;
};

/* What a whole text is. The masks and counts derive from secrets. */
struct fz_survey {
    uint32_t binary;  /* it has a byte that no text has */
    uint32_t visible; /* it has more than white space */
    uint32_t escaped; /* it has a backslash and an n */
    uint32_t not_hex, not_base64;
    uint32_t hex_digits, base64_digits;
};
struct fz_survey fz_survey(struct fz_span text);

/* Whether `text` holds a word of one to eight characters. It reveals only the answer. */
bool fz_contains(struct fz_span text, const char *word);

struct fz_reader fz_binary_reader(struct fz_span data);
/* Each returns false unless the surveyed text is whole bytes in that encoding. */
bool fz_hex_reader(struct fz_reader *reader, struct fz_span text, const struct fz_survey *survey);
bool fz_base64_reader(struct fz_reader *reader, struct fz_span text,
                      const struct fz_survey *survey);

/* Each needs that many bytes to be left. */
uint8_t fz_read(struct fz_reader *reader);
void fz_skip(struct fz_reader *reader, size_t count);

/* For tags, lengths and the like. */
static inline uint8_t fz_read_public(struct fz_reader *reader) {
    return (uint8_t)fz_reveal(fz_read(reader));
}

uint8_t fz_hex_digit(uint32_t value);
uint8_t fz_base64_digit(uint32_t value);

#endif
