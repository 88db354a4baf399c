/* An OID is text such as "1.0.18033.2.2.7.1", except on its way into and out of DER. */
#ifndef FZ_OIDS_H
#define FZ_OIDS_H

#include "text.h"

enum { FZ_OID_TEXT = 64 };

/* Each returns NULL for an OID that it does not know. */
const fz_algorithm *fz_oid_algorithm(const char *oid);
const char *fz_oid_foreign_name(const char *oid);

/* These two take only our own. */
bool fz_oid_is_iso(const char *oid);
size_t fz_oid_write(uint8_t *out, const char *oid);

/* One that is too long, or has too large an arc, ends in "...". */
void fz_oid_read(char text[FZ_OID_TEXT], struct fz_reader content);

#endif
