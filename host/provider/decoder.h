/* Reads DER with the library's codec. OpenSSL's own decoders undo PEM and encryption before that.
 */
#ifndef PROVIDER_DECODER_H
#define PROVIDER_DECODER_H

#include "algorithms.h"

extern const struct codec decoders[GROUP_COUNT][DECODERS];

#endif
