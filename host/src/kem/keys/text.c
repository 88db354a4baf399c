#include "text.h"

enum { MAX_MARK_BYTES = 4 };

struct digit {
    uint32_t valid, value;
};

static void allow(struct digit *digit, uint32_t c, uint32_t low, uint32_t high, uint32_t first) {
    const uint32_t within = fz_between(c, low, high);
    digit->valid |= within;
    digit->value |= within & (c - low + first);
}

static struct digit as_hex(uint32_t c) {
    struct digit digit = {0};
    allow(&digit, c, '0', '9', 0);
    allow(&digit, c | ('a' - 'A'), 'a', 'f', 10);
    return digit;
}

static struct digit as_base64(uint32_t c) {
    struct digit digit = {0};
    allow(&digit, c, 'A', 'Z', 0);
    allow(&digit, c, 'a', 'z', 26);
    allow(&digit, c, '0', '9', 52);
    allow(&digit, c, '+', '+', 62);
    allow(&digit, c, '/', '/', 63);
    return digit;
}

uint8_t fz_hex_digit(uint32_t value) {
    return (uint8_t)('0' + value + (fz_between(value, 10, 15) & ('a' - '0' - 10)));
}

uint8_t fz_base64_digit(uint32_t value) {
    struct digit character = {0};
    allow(&character, value, 0, 25, 'A');
    allow(&character, value, 26, 51, 'a');
    allow(&character, value, 52, 61, '0');
    allow(&character, value, 62, 62, '+');
    allow(&character, value, 63, 63, '/');
    return (uint8_t)character.value;
}

static uint32_t is_x(uint32_t c) {
    return fz_is(c | ('a' - 'A'), 'x');
}

static uint32_t in_byte_order_mark(uint32_t c) {
    return fz_is(c, 0xEF) | fz_is(c, 0xBB) | fz_is(c, 0xBF) | fz_between(c, 0xFE, 0xFF);
}

struct fz_survey fz_survey(struct fz_span text) {
    struct fz_survey survey = {0};
    uint32_t previous = 0;
    uint32_t padded = 0;
    for (const uint8_t *at = text.at; at < text.end; at++) {
        const uint32_t c = *at;
        const uint32_t nul = fz_is(c, 0);
        const uint32_t mark = at - text.at < MAX_MARK_BYTES ? in_byte_order_mark(c) : 0;
        const uint32_t blank = nul | mark | fz_between(c, '\t', '\r') | fz_is(c, ' ');
        const uint32_t visible = fz_between(c, '!', '~');
        survey.binary |= ~(blank | visible);
        survey.visible |= visible;
        survey.escaped |= fz_is(previous, '\\') & fz_is(c, 'n');

        const uint32_t hex = as_hex(c).valid;
        const uint32_t prefix = fz_is(previous, '0') & is_x(c);
        survey.not_hex |= ~(hex | prefix | blank | fz_is(c, ':') | fz_is(c, ','));
        survey.hex_digits += (hex & 1) - (prefix & 1);

        const uint32_t base64 = as_base64(c).valid;
        const uint32_t padding = fz_is(c, '=');
        survey.not_base64 |= ~((base64 & ~padded) | padding | blank);
        survey.base64_digits += base64 & 1;
        padded |= padding;

        previous = c | (previous & nul);
    }
    return survey;
}

bool fz_contains(struct fz_span text, const char *word) {
    uint64_t wanted = 0;
    uint64_t compared = 0;
    for (; *word; word++) {
        wanted = wanted << 8 | (uint8_t)*word;
        compared = compared << 8 | 0xFF;
    }
    uint64_t recent = 0;
    uint32_t found = 0;
    for (; text.at < text.end; text.at++) {
        const uint64_t nul = (uint64_t)(int64_t)(int32_t)fz_is(*text.at, 0);
        recent = (recent & nul) | ((recent << 8 | *text.at) & ~nul);
        const uint64_t wide = (recent & compared) ^ wanted;
        const uint32_t difference = fz_opaque((uint32_t)(wide | wide >> 32));
        found |= ~fz_opaque(difference | -difference);
    }
    return fz_reveal(found >> 31);
}

struct fz_reader fz_binary_reader(struct fz_span data) {
    return (struct fz_reader){data, FZ_BINARY, .left = (size_t)(data.end - data.at)};
}

bool fz_hex_reader(struct fz_reader *reader, struct fz_span text, const struct fz_survey *survey) {
    if (fz_reveal(survey->not_hex) || fz_reveal(survey->hex_digits) % 2)
        return false;
    *reader = (struct fz_reader){text, FZ_HEX, .left = fz_reveal(survey->hex_digits) / 2};
    return true;
}

bool fz_base64_reader(struct fz_reader *reader, struct fz_span text,
                      const struct fz_survey *survey) {
    if (fz_reveal(survey->not_base64) || fz_reveal(survey->base64_digits) % 4 == 1)
        return false;
    *reader = (struct fz_reader){text, FZ_BASE64, .left = fz_reveal(survey->base64_digits) * 3 / 4};
    return true;
}

uint8_t fz_read(struct fz_reader *reader) {
    const unsigned width = reader->encoding;
    reader->left--;
    if (width == FZ_BINARY)
        return *reader->text.at++;

    /* Stays one digit ahead, since an x takes back the 0 before it. */
    while (reader->held < 8 + width && reader->text.at < reader->text.end) {
        const uint32_t c = *reader->text.at++;
        const struct digit digit = width == FZ_HEX ? as_hex(c) : as_base64(c);
        if (fz_reveal(digit.valid)) {
            reader->bits = reader->bits << width | digit.value;
            reader->held += width;
        } else if (fz_reveal(is_x(c))) {
            reader->bits >>= width;
            reader->held -= width;
        }
    }
    reader->held -= 8;
    /* NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): the survey counted these digits. */
    return (uint8_t)(reader->bits >> reader->held);
}

void fz_skip(struct fz_reader *reader, size_t count) {
    /* The key is usually last, and then need not be decoded only to be passed. */
    if (count == reader->left) {
        reader->left = 0;
        return;
    }
    while (count--)
        fz_read(reader);
}
