/* SPDX-License-Identifier: Apache-2.0 */
/* The commands of `frodo-zynq` that work on key files. */
#ifndef KEY_COMMANDS_H
#define KEY_COMMANDS_H

#include "request.h"

bool keygen(const struct request *request);
bool encaps(const struct request *request);
bool decaps(const struct request *request);

#endif
