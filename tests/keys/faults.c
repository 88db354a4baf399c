/* Preloaded into a command, this is a file system that fails. Each variable is one fault:
 *
 *   FAT               there are no hard links, and no files without names
 *   FULL=n, BROKEN=n  call n of fsync, or of linkat, fails
 *   TERMINATE=n       SIGTERM arrives during call n of fsync
 *   INTRUDER=name     that file appears just before the first draft does */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool due(const char *fault, int call) {
    const char *number = getenv(fault);
    return number && strtol(number, NULL, 10) == call;
}

static int refuse(int error) {
    errno = error;
    return -1;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
int fsync(int descriptor) {
    static int call;
    if (due("TERMINATE", ++call))
        kill(getpid(), SIGTERM);
    return due("FULL", call) ? refuse(ENOSPC) : (int)syscall(SYS_fsync, descriptor);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    static int call;
    if (getenv("FAT") || due("BROKEN", ++call))
        return refuse(getenv("FAT") ? EPERM : EIO);
    return (int)syscall(SYS_linkat, from_folder, from, to_folder, to, flags);
}

int openat(int folder, const char *name, int flags, ...) {
    const bool nameless = (flags & O_TMPFILE) == O_TMPFILE;
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = nameless || flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    const char *intruder = getenv("INTRUDER");
    if (nameless && intruder)
        close(creat(intruder, 0600));
    if (nameless && getenv("FAT"))
        return refuse(EOPNOTSUPP);
    return (int)syscall(SYS_openat, folder, name, flags, mode);
}

int openat64(int folder, const char *name, int flags, ...) __attribute__((alias("openat")));
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
