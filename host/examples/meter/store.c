#include "store.h"

#include "program.h"

#include <stddef.h>

static const struct database_format FORMAT = {
    .name = "server's store",
    .application_id = 0x467A4D53, /* "FzMS" */
    .version = 1,
    .schema = "CREATE TABLE readings (meter TEXT NOT NULL, time INTEGER NOT NULL,"
              "                       watt_hours INTEGER NOT NULL, id TEXT NOT NULL,"
              "                       UNIQUE (meter, time, watt_hours, id))",
    .journal_mode = "WAL", /* whoever queries the readings holds up no meter */
};

/* SenML's base fields change what a record means, so a record with any other field is refused. */
static const char WELL_FORMED[] =
    "SELECT json_type(?1) = 'array' AND NOT EXISTS (SELECT 1 FROM json_each(?1) WHERE ("
    "    type = 'object'"
    "    AND json_remove(value, '$.bver', '$.n', '$.u', '$.t', '$.v', '$.id') = '{}'"
    "    AND json_extract(value, '$.n') = 'energy' AND json_extract(value, '$.u') = 'Wh'"
    "    AND json_type(value, '$.t') = 'integer' AND json_type(value, '$.v') = 'integer'"
    "    AND typeof(json_extract(value, '$.t')) = 'integer'" /* not so beyond 64 bits */
    "    AND typeof(json_extract(value, '$.v')) = 'integer' AND json_extract(value, '$.v') >= 0"
    "    AND json_type(value, '$.id') = 'text') IS NOT TRUE)";

static const char INSERT[] =
    "INSERT OR IGNORE INTO readings SELECT ?2, json_extract(value, '$.t'),"
    "    json_extract(value, '$.v'), json_extract(value, '$.id') FROM json_each(?1)";

/* An absent file is all zeros. */
static struct stat look_at(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 ? file : (struct stat){0};
}

static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool same_content(const struct stat *a, const struct stat *b) {
    return a->st_size == b->st_size && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
           a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* The log does not follow a file that is moved, so it is kept empty unless a reader prevents it. */
static bool leave(struct store *store) {
    database_empty_log(store->database);
    const struct stat now = look_at(store->path);
    if (!same_file(&now, &store->left))
        return report("%s was moved, removed or replaced", store->path);
    store->left = now;
    return true;
}

void store_close(struct store *store) {
    if (store->database)
        database_empty_log(store->database);
    sqlite3_close(store->database);
    store->database = NULL;
}

static bool open_file(struct store *store) {
    store->database = database_open(store->path, &FORMAT, ABSENT_IS_CREATED);
    store->left = look_at(store->path);
    if (store->database && !(database_in_place(store->database) && leave(store)))
        store_close(store);
    return store->database != NULL;
}

bool store_open(struct store *store, const char *path) {
    *store = (struct store){.path = path, .lock = PTHREAD_MUTEX_INITIALIZER};
    return open_file(store);
}

static bool follow_name(struct store *store) {
    if (store->database) {
        const struct stat now = look_at(store->path);
        const bool moved = !same_file(&now, &store->left);
        if (!moved && same_content(&now, &store->left))
            return true;
        if (moved && !database_empty_log(store->database))
            return report("%s is gone, but its log cannot be put into the old file yet: stop any "
                          "program that reads that",
                          store->path);
        report("%s was %s: opening it again", store->path,
               moved ? "moved, removed or replaced" : "changed by another program");
        store_close(store);
    }
    return open_file(store);
}

/* Text that is not JSON gives the plain SQLITE_ERROR. Any other error is the store's own. */
static enum store_result check(sqlite3 *store, const char *pack) {
    enum store_result result = STORE_MALFORMED;
    sqlite3_stmt *statement = database_prepare(store, WELL_FORMED);
    sqlite3_bind_text(statement, 1, pack, -1, SQLITE_STATIC);
    int status = sqlite3_step(statement);
    if (status == SQLITE_ROW && sqlite3_column_int(statement, 0)) {
        result = STORE_OK;
    } else if (status != SQLITE_ROW && status != SQLITE_ERROR) {
        database_report(store);
        result = STORE_FAILED;
    }
    sqlite3_finalize(statement);
    return result;
}

static enum store_result insert(sqlite3 *store, const char *meter, const char *pack) {
    sqlite3_stmt *statement = database_prepare(store, INSERT);
    sqlite3_bind_text(statement, 1, pack, -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, 2, meter, -1, SQLITE_STATIC);
    return database_finish(store, statement) ? STORE_OK : STORE_FAILED;
}

enum store_result store_add(struct store *store, const char *meter, const char *pack, int *added) {
    pthread_mutex_lock(&store->lock);
    enum store_result result = follow_name(store) ? check(store->database, pack) : STORE_FAILED;
    if (result == STORE_OK) {
        result = insert(store->database, meter, pack);
        *added = sqlite3_changes(store->database);
        if (!leave(store))
            result = STORE_FAILED;
    }
    pthread_mutex_unlock(&store->lock);
    return result;
}
