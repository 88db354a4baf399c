#include "pem.h"

#include <string.h>

#define DASHES "-----"
#define BEGIN DASHES "BEGIN "
#define END DASHES "END "

enum { LINE_BYTES = 48 };

const char *fz_pem_label(fz_key_kind kind) {
    return kind == FZ_KEY_SECRET ? "PRIVATE KEY" : "PUBLIC KEY";
}

/* Zero at the end. */
static uint32_t next_character(struct fz_span *text) {
    while (text->at < text->end) {
        const uint32_t c = *text->at++;
        if (!fz_reveal(fz_is(c, 0)))
            return c;
    }
    return 0;
}

static bool skip_character(struct fz_span *text) {
    return !fz_reveal(fz_is(next_character(text), 0));
}

/* Stops at the first difference. Armour begins with a dash, so of a digit it learns only that. */
static bool pass(struct fz_span *text, const char *literal) {
    for (; *literal; literal++) {
        if (!fz_reveal(fz_is(next_character(text), (uint8_t)*literal)))
            return false;
    }
    return true;
}

static bool in_label(uint32_t c) {
    return (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == ' ' || c == '#' || c == '.';
}

static bool pass_begin_line(struct fz_span *text, char label[FZ_MAX_PEM_LABEL + 1]) {
    struct fz_span rest = *text;
    if (!pass(&rest, BEGIN))
        return false;
    size_t length = 0;
    for (struct fz_span ahead = rest; length < FZ_MAX_PEM_LABEL; rest = ahead) {
        const uint32_t c = fz_reveal(next_character(&ahead));
        if (!in_label(c))
            break;
        label[length++] = (char)c;
    }
    label[length] = '\0';
    if (!length || !pass(&rest, DASHES))
        return false;
    *text = rest;
    return true;
}

static bool pass_end_line(struct fz_span *text, const char *label) {
    struct fz_span rest = *text;
    if (!pass(&rest, END) || !pass(&rest, label) || !pass(&rest, DASHES))
        return false;
    *text = rest;
    return true;
}

bool fz_pem_next(struct fz_span *text, struct fz_pem_block *block) {
    while (!pass_begin_line(text, block->label)) {
        if (!skip_character(text))
            return false;
    }
    char next_label[sizeof block->label];
    block->body.at = text->at;
    do {
        block->body.end = text->at;
        block->ended = pass_end_line(text, block->label);
    } while (!block->ended && !pass_begin_line(text, next_label) && skip_character(text));
    return true;
}

size_t fz_pem_length(fz_key_kind kind, size_t der_length) {
    const size_t armour =
        strlen(BEGIN DASHES "\n" END DASHES "\n") + 2 * strlen(fz_pem_label(kind));
    return armour + (der_length + 2) / 3 * 4 + (der_length + LINE_BYTES - 1) / LINE_BYTES;
}

static uint8_t *put(uint8_t *out, const char *text) {
    while (*text)
        *out++ = (uint8_t)*text++;
    return out;
}

void fz_pem_write(uint8_t *out, fz_key_kind kind, struct fz_span head, struct fz_span key) {
    out = put(put(put(out, BEGIN), fz_pem_label(kind)), DASHES);
    for (size_t done = 0; key.at < key.end; done += 3) {
        if (done % LINE_BYTES == 0)
            *out++ = '\n';
        uint32_t group = 0;
        unsigned bytes = 0;
        for (; bytes < 3 && key.at < key.end; bytes++)
            group |= (uint32_t)(head.at < head.end ? *head.at++ : *key.at++) << (16 - 8 * bytes);
        for (unsigned i = 0; i < 4; i++)
            *out++ = i <= bytes ? fz_base64_digit(group >> (18 - 6 * i) & 63) : '=';
    }
    put(put(put(out, "\n" END), fz_pem_label(kind)), DASHES "\n");
}
