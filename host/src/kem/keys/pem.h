/* The armour around base64 (RFC 7468). */
#ifndef FZ_PEM_H
#define FZ_PEM_H

#include "text.h"

enum { FZ_MAX_PEM_LABEL = 60 };

struct fz_pem_block {
    char label[FZ_MAX_PEM_LABEL + 1];
    struct fz_span body;
    bool ended; /* it has its END line */
};

const char *fz_pem_label(fz_key_kind kind);

/* Finds the next block, and moves `text` past it. */
bool fz_pem_next(struct fz_span *text, struct fz_pem_block *block);

/* The DER is given in two parts, so that the key need not be copied. */
size_t fz_pem_length(fz_key_kind kind, size_t der_length);
void fz_pem_write(uint8_t *out, fz_key_kind kind, struct fz_span head, struct fz_span key);

#endif
