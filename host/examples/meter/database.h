/* The SQLite files under the meter's queue and the server's store. Failures are reported here. */
#ifndef METER_DATABASE_H
#define METER_DATABASE_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

struct database_format {
    const char *name;
    int application_id; /* tells our files from each other and from anyone else's */
    int version;
    const char *schema;
    const char *journal_mode;
};

enum if_absent { ABSENT_FAILS = 0, ABSENT_IS_CREATED = SQLITE_OPEN_CREATE };

/* A commit is on the disk when it returns. NULL on failure. */
sqlite3 *database_open(const char *path, const struct database_format *format,
                       enum if_absent if_absent);

/* Whether the open file still has its name. If not, what is written to it is as good as lost. */
bool database_in_place(sqlite3 *database);

/* Moves the write-ahead log into the file, wherever that now is. False, at once and in silence, if
 * a reader is in the way. */
bool database_empty_log(sqlite3 *database);

/* Reports the last error. Returns false. */
bool database_report(sqlite3 *database);
bool database_run(sqlite3 *database, const char *sql);
bool database_number(sqlite3 *database, const char *sql, int64_t *number);

/* NULL on failure. SQLite's bind and step functions refuse NULL, so one check at the end does. */
sqlite3_stmt *database_prepare(sqlite3 *database, const char *sql);

/* Runs a statement that returns no rows, and frees it. */
bool database_finish(sqlite3 *database, sqlite3_stmt *statement);

/* Commits if `keep`, else rolls back. True if it committed, to a file that is still in place. */
bool database_end(sqlite3 *database, bool keep);

#endif
