#include "link.h"

#include "program.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TAG_DIGITS = 16, NAME_SIZE = PATH_MAX + 32 };

bool link_follow(const char *path, char file[PATH_MAX]) {
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    const int status = system->xFullPathname(system, path, PATH_MAX, file);
    return status == SQLITE_OK || status == SQLITE_OK_SYMLINK ||
           report("%s: %s", path, strerror(errno));
}

bool link_is_named_for_life(const char *file) {
    const char *at = strrchr(file, '@');
    return at && strspn(at + 1, "0123456789abcdef") == TAG_DIGITS && at[1 + TAG_DIGITS] == '\0';
}

static bool report_errno(const char *name) {
    return report("%s: %s", name, strerror(errno));
}

/* The new file stays private unless it can have the model's group. */
static bool create_like(const char *name, const char *model) {
    struct stat like;
    if (stat(model, &like) != 0)
        return report_errno(model);
    const int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return report_errno(name);
    if (fchown(file, geteuid() == 0 ? like.st_uid : (uid_t)-1, like.st_gid) == 0)
        fchmod(file, like.st_mode);
    close(file);
    return true;
}

static bool copy_database(const char *from, const char *to) {
    sqlite3 *source = NULL, *copy = NULL;
    int status = sqlite3_open_v2(from, &source, SQLITE_OPEN_READWRITE, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_open_v2(to, &copy, SQLITE_OPEN_READWRITE, NULL);
    if (status == SQLITE_OK) {
        sqlite3_busy_timeout(source, LOCK_WAIT_MS);
        sqlite3_backup *backup = sqlite3_backup_init(copy, "main", source, "main");
        status = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy);
        sqlite3_backup_finish(backup);
    }
    sqlite3_close(copy);
    sqlite3_close(source);
    return status == SQLITE_DONE ||
           report("cannot copy %s to %s: %s", from, to, sqlite3_errstr(status));
}

static bool rename_durably(const char *from, const char *to) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s", to);
    const int folder = open(dirname(name), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool done =
        (folder >= 0 && rename(from, to) == 0 && fsync(folder) == 0) || report_errno(to);
    if (folder >= 0)
        close(folder);
    return done;
}

static bool link_beside(const char *link, const char *file) {
    return symlink(strrchr(file, '/') + 1, link) == 0 || report_errno(link);
}

void link_to_copy(const char *file) {
    char link[NAME_SIZE], copy[NAME_SIZE], mark[NAME_SIZE], named[NAME_SIZE], unused[PATH_MAX];
    uint64_t tag = 0;
    sqlite3_randomness(sizeof tag, &tag);
    snprintf(link, sizeof link, "%s@link", file);
    snprintf(copy, sizeof copy, "%s@copy", file);
    snprintf(mark, sizeof mark, "%s@old", file);
    snprintf(named, sizeof named, "%s@%0*" PRIx64, file, TAG_DIGITS, tag);
    /* A kill may have left these. If the link never took its place, its file was never used. */
    if (realpath(link, unused) && link_is_named_for_life(unused))
        unlink(unused);
    unlink(link);
    unlink(copy);
    unlink(mark);
    if (link_beside(link, named) && link_beside(mark, named) && create_like(copy, file) &&
        copy_database(file, copy) && rename_durably(copy, named) && rename_durably(link, file))
        return;
    if (unlink(link) == 0) { /* Nothing leads to the copy yet. */
        unlink(named);
        unlink(mark);
    }
    unlink(copy);
    report("%s stays a plain file for now, so do not rename it while it is in use", file);
}

/* NAME@old marks NAME's logs as copied, until they are gone. */
bool link_settle_old_logs(const char *file) {
    static const char *const endings[] = {"-wal", "-shm", "-journal", "@old"};
    const int length = (int)(strrchr(file, '@') - file);
    char name[NAME_SIZE];
    struct stat old;
    snprintf(name, sizeof name, "%.*s", length, file);
    if (lstat(name, &old) != 0 || !S_ISLNK(old.st_mode))
        return true;
    snprintf(name, sizeof name, "%.*s@old", length, file);
    const bool copied = lstat(name, &old) == 0;
    for (size_t i = 0; copied && i < sizeof endings / sizeof *endings; i++) {
        snprintf(name, sizeof name, "%.*s%s", length, file, endings[i]);
        unlink(name);
    }
    snprintf(name, sizeof name, "%.*s-wal", length, file);
    return stat(name, &old) != 0 || old.st_size == 0 ||
           report("%s may hold readings: if its file was copied through the link, rename it to "
                  "%s-wal; otherwise move it away",
                  name, file);
}
