/* SPDX-License-Identifier: Apache-2.0 */
/* What the command line asks for. */
#ifndef REQUEST_H
#define REQUEST_H

#include <frodozynq_keys.h>
#include <stdbool.h>

struct request {
    const char *algorithm;
    fz_config config;
    const char *pk, *sk, *ct, *ss; /* paths */
    fz_key_format format;
    uint32_t file_flags;
};

/* Prints one line on standard error, and returns false. */
bool fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
