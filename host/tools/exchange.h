/* SPDX-License-Identifier: Apache-2.0 */
/* The first case of each algorithm's official known-answer file. */
#ifndef EXCHANGE_H
#define EXCHANGE_H

#include <frodozynq.h>

enum { OPERATIONS = FZ_DECAPS + 1 };

struct exchange {
    fz_report reports[OPERATIONS];
};

/* Returns NULL if both sides arrive at the official secret, and otherwise what went wrong. */
const char *run_official_exchange(fz_kem *kem, struct exchange *exchange);

#endif
