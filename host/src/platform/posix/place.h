/* Where an output's path leads. */
#ifndef FZ_PLACE_H
#define FZ_PLACE_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "frodozynq_keys.h"

struct fz_place {
    enum { FZ_NAMED, FZ_STREAM, FZ_DESCRIPTOR } kind; /* a stream is a pipe or a device */
    int descriptor;
    int folder; /* of a named file, after all symbolic links; otherwise it may be -1 */
    char name[NAME_MAX + 1];
    bool linked; /* the path ends in a symbolic link */
    bool exists;
    struct stat status; /* of the file if it exists, and otherwise of its folder */
};

/* Fails unless every output can be written there. Call fz_leave_places either way. */
fz_status fz_find_places(struct fz_place *places, fz_file *files, size_t count, uint32_t flags,
                         fz_report *report);
void fz_leave_places(struct fz_place *places, size_t count);

bool fz_is_standard_stream(const char *path);

/* Each gives the message "path: cause", and a long path gives way to the cause. */
fz_status fz_blame(const char *path, fz_status status, const char *cause, fz_report *report);
fz_status fz_blame_errno(fz_file *file, int error, fz_report *report);

#endif
