#include "database.h"

#include "program.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { LOCK_WAIT_MS = 30000 };

bool database_in_place(sqlite3 *database) {
    int moved = 1;
    sqlite3_file_control(database, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return !moved ||
           report("%s was moved, removed or replaced", sqlite3_db_filename(database, "main"));
}

bool database_report(sqlite3 *database) {
    if (!database_in_place(database)) /* SQLite's own message would name only a symptom */
        return false;
    int cause = sqlite3_errcode(database) == SQLITE_IOERR ? sqlite3_system_errno(database) : 0;
    return report("%s: %s%s%s", sqlite3_db_filename(database, "main"), sqlite3_errmsg(database),
                  cause ? ": " : "", cause ? strerror(cause) : "");
}

bool database_run(sqlite3 *database, const char *sql) {
    return sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK || database_report(database);
}

sqlite3_stmt *database_prepare(sqlite3 *database, const char *sql) {
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(database, sql, -1, &statement, NULL);
    return statement;
}

bool database_number(sqlite3 *database, const char *sql, int64_t *number) {
    sqlite3_stmt *statement = database_prepare(database, sql);
    bool found = sqlite3_step(statement) == SQLITE_ROW || database_report(database);
    if (found)
        *number = sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    return found;
}

bool database_finish(sqlite3 *database, sqlite3_stmt *statement) {
    bool done = sqlite3_step(statement) == SQLITE_DONE || database_report(database);
    sqlite3_finalize(statement);
    return done;
}

bool database_empty_log(sqlite3 *database) {
    sqlite3_busy_timeout(database, 0);
    int status =
        sqlite3_wal_checkpoint_v2(database, "main", SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    if (status != SQLITE_OK && status != SQLITE_BUSY)
        database_report(database);
    sqlite3_busy_timeout(database, LOCK_WAIT_MS);
    return status == SQLITE_OK;
}

bool database_end(sqlite3 *database, bool keep) {
    if (keep && database_run(database, "COMMIT"))
        return database_in_place(database);
    if (!sqlite3_get_autocommit(database))
        database_run(database, "ROLLBACK");
    return false;
}

static bool create_or_check(sqlite3 *database, const struct database_format *format) {
    int64_t tables = 0, application_id = 0, version = 0;
    if (!database_number(database, "SELECT count(*) FROM sqlite_master", &tables) ||
        !database_number(database, "PRAGMA application_id", &application_id) ||
        !database_number(database, "PRAGMA user_version", &version))
        return false;
    if (tables == 0 && application_id == 0) {
        char stamp[80];
        snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                 format->application_id, format->version);
        return database_run(database, format->schema) && database_run(database, stamp);
    }
    const char *path = sqlite3_db_filename(database, "main");
    if (application_id != format->application_id)
        return report("%s is not a %s", path, format->name);
    if (version != format->version)
        return report("%s has format %" PRId64 ", and this program reads format %d", path, version,
                      format->version);
    return true;
}

static bool has_content(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && file.st_size > 0;
}

static bool prepare_file(sqlite3 *database, const struct database_format *format) {
    /* SQLite takes "" and ":memory:" for databases that vanish when they are closed. */
    const char *path = sqlite3_db_filename(database, "main");
    if (!path || !*path)
        return report("a %s must be a file", format->name);
    /* SQLite would delete this log at its first look at the file. */
    const char *log = sqlite3_filename_wal(path);
    if (!has_content(path) && has_content(log))
        return report(
            "%s holds readings of a %s that is gone: put that back, or move the log beside "
            "it under its new name and -wal",
            log, format->name);
    char journal[48];
    snprintf(journal, sizeof journal, "PRAGMA journal_mode = %s", format->journal_mode);
    sqlite3_busy_timeout(database, LOCK_WAIT_MS);
    return database_run(database, "PRAGMA synchronous = EXTRA; BEGIN IMMEDIATE") &&
           database_end(database, create_or_check(database, format)) &&
           database_run(database, journal);
}

sqlite3 *database_open(const char *path, const struct database_format *format,
                       enum if_absent if_absent) {
    sqlite3 *database = NULL;
    if (sqlite3_open_v2(path, &database, SQLITE_OPEN_READWRITE | (int)if_absent, NULL) != SQLITE_OK)
        report("%s: cannot open the %s: %s", path, format->name,
               strerror(sqlite3_system_errno(database)));
    else if (prepare_file(database, format))
        return database;
    sqlite3_close(database);
    return NULL;
}
