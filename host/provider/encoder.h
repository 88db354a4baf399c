/* Writes a key as the library's codec does, or encrypted, or as text. */
#ifndef PROVIDER_ENCODER_H
#define PROVIDER_ENCODER_H

#include "algorithms.h"

extern const struct codec encoders[ENCODERS];

#endif
