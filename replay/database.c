#include "replay/database.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/memory_reserve.h"
#include "base/text.h"

enum {
    BUSY_MILLISECONDS = 2000
};

static void distrust_file(sqlite3 *connection) {
    sqlite3_db_config(connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_limit(connection, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_exec(connection, "PRAGMA cell_size_check = ON", NULL, NULL, NULL);
}

// Notes the connection's latest error, unless a failure is noted already.
static void database_fail(Database *database) {
    Error *failure = &database->failure;
    if (failure->kind != ERROR_NONE) {
        return;
    }
    int code = sqlite3_errcode(database->connection) & 0xff;
    int system_code = sqlite3_system_errno(database->connection);
    const char *message = sqlite3_errmsg(database->connection);
    database->failure_code = code;
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
        error_set(failure, ERROR_INVALID, "%s is damaged: %s", database->name, message);
    } else if (sqlite3_extended_errcode(database->connection) == SQLITE_READONLY_ROLLBACK) {
        error_set(
            failure, ERROR_INVALID,
            "%s-journal holds another program's unfinished change: undo that by opening the recording in "
            "sqlite3, if you trust it, or delete the journal",
            database->name);
    } else if (code == SQLITE_NOMEM) {
        error_set(failure, ERROR_MEMORY, "%s: %s", database->name, message);
    } else if (code == SQLITE_FULL) {
        error_set(failure, ERROR_SYSTEM, "%s: the disk is full", database->name);
    } else if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && system_code) {
        error_set(failure, ERROR_SYSTEM, "%s: %s (%s)", database->name, message, strerror(system_code));
    } else {
        error_set(failure, ERROR_SYSTEM, "%s: %s", database->name, message);
    }
}

// Counting memory makes every allocation of every connection take one lock.
void database_stop_counting_memory(void) {
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static sqlite3_mem_methods plain_allocator;

static void *allocate_patiently(int size) {
    void *memory = plain_allocator.xMalloc(size);
    for (int failures = 0; !memory && memory_wait_for_room(failures); failures++) {
        memory = plain_allocator.xMalloc(size);
    }
    return memory;
}

static void *resize_patiently(void *memory, int size) {
    void *resized = plain_allocator.xRealloc(memory, size);
    for (int failures = 0; !resized && memory_wait_for_room(failures); failures++) {
        resized = plain_allocator.xRealloc(memory, size);
    }
    return resized;
}

void database_use_memory_reserve(void) {
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &plain_allocator);
    sqlite3_mem_methods patient = plain_allocator;
    patient.xMalloc = allocate_patiently;
    patient.xRealloc = resize_patiently;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &patient);
}

// SQLite's locks for the whole process, outermost first. No child of fork() may inherit one that is held.
static const int shared_locks[] = {SQLITE_MUTEX_STATIC_VFS1, SQLITE_MUTEX_STATIC_PRNG,
                                   SQLITE_MUTEX_STATIC_LRU,  SQLITE_MUTEX_STATIC_PMEM,
                                   SQLITE_MUTEX_STATIC_MAIN, SQLITE_MUTEX_STATIC_MEM};

static void take_shared_locks(void) {
    for (size_t i = 0; i < COUNT_OF(shared_locks); i++) {
        sqlite3_mutex_enter(sqlite3_mutex_alloc(shared_locks[i]));
    }
}

static void release_shared_locks(void) {
    for (size_t i = 0; i < COUNT_OF(shared_locks); i++) {
        sqlite3_mutex_leave(sqlite3_mutex_alloc(shared_locks[i]));
    }
}

static void watch_forks(void) {
    sqlite3_initialize();
    pthread_atfork(take_shared_locks, release_shared_locks, release_shared_locks);
}

static Database *connect_to(const char *location, const char *name, int flags, Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    Database *database = NEW(Database);
    database->name = text_copy(name);
    database->private_lock = -1;
    if (sqlite3_open_v2(location, &database->connection, flags | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK) {
        sqlite3_busy_timeout(database->connection, BUSY_MILLISECONDS);
        distrust_file(database->connection);
    } else {
        database_fail(database);
    }
    if (!database_check(database, error)) {
        database_close(database);
        return NULL;
    }
    return database;
}

Database *database_open(const char *path, const char *name, int flags, Error *error) {
    // SQLite gives names such as ":memory:" and "file:x" other meanings.
    char *plain_path = path ? text_format("%s%s", path[0] == '/' ? "" : "./", path) : text_copy("");
    Database *database = connect_to(plain_path, name, flags, error);
    free(plain_path);
    return database;
}

Database *database_open_with(const char *path, const char *parameters, int flags, Error *error) {
    Buffer uri = {0};
    buffer_append_text(&uri, path[0] == '/' ? "file:" : "file:./");
    for (const char *at = path; *at; at++) {
        buffer_printf(&uri, "%%%02x", (unsigned char)*at);
    }
    buffer_printf(&uri, "?%s", parameters);
    Database *database = connect_to(uri.data, path, flags | SQLITE_OPEN_URI, error);
    buffer_free(&uri);
    return database;
}

void database_close(Database *database) {
    if (!database) {
        return;
    }
    size_t position = 0;
    for (sqlite3_stmt *statement; (statement = map_next(&database->statements, &position));) {
        sqlite3_finalize(statement);
    }
    map_free(&database->statements);
    sqlite3_close_v2(database->connection);
    if (database->private_lock >= 0) {
        close(database->private_lock);
    }
    free(database->name);
    free(database);
}

bool database_check(Database *database, Error *error) {
    if (database->failure.kind == ERROR_NONE) {
        return true;
    }
    if (error) {
        *error = database->failure;
    }
    database->failure.kind = ERROR_NONE;
    return false;
}

static int bind_value(sqlite3_stmt *statement, int index, SqlValue value) {
    switch (value.type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, index, value.integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, index, value.real);
    case SQLITE_TEXT:
        return sqlite3_bind_text(statement, index, value.bytes, -1, SQLITE_STATIC);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, index, value.bytes, (uint64_t)value.integer, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

sqlite3_stmt *database_query(Database *database, const char *sql, const SqlValue *values) {
    if (database->failure.kind != ERROR_NONE) {
        return NULL;
    }
    sqlite3_stmt *statement = map_get(&database->statements, &sql, sizeof sql);
    if (!statement) {
        if (sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL) != SQLITE_OK) {
            database_fail(database);
            return NULL;
        }
        map_put(&database->statements, &sql, sizeof sql, statement);
    }
    int count = sqlite3_bind_parameter_count(statement);
    for (int i = 0; i < count; i++) {
        if (bind_value(statement, i + 1, values[i]) != SQLITE_OK) {
            database_fail(database);
            return NULL;
        }
    }
    return statement;
}

bool database_next(Database *database, sqlite3_stmt *statement) {
    if (!statement) {
        return false;
    }
    int result = sqlite3_step(statement);
    if (result == SQLITE_ROW) {
        return true;
    }
    if (result != SQLITE_DONE) {
        database_fail(database);
    }
    sqlite3_reset(statement);
    return false;
}

void database_run(Database *database, sqlite3_stmt *statement) {
    while (database_next(database, statement)) {
    }
}

int64_t database_int(Database *database, sqlite3_stmt *statement, int64_t fallback) {
    if (!database_next(database, statement)) {
        return fallback;
    }
    int64_t value =
        sqlite3_column_type(statement, 0) == SQLITE_NULL ? fallback : sqlite3_column_int64(statement, 0);
    sqlite3_reset(statement);
    return value;
}

void database_script(Database *database, const char *sql) {
    if (database->failure.kind == ERROR_NONE &&
        sqlite3_exec(database->connection, sql, NULL, NULL, NULL) != SQLITE_OK) {
        database_fail(database);
    }
}

bool database_has_table(Database *database, const char *definition) {
    return QUERY_INT(database, 0, "SELECT 1 FROM sqlite_schema WHERE sql = ?", sql_text(definition));
}

const char *column_text(sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? text : "";
}

void column_append(sqlite3_stmt *row, int column, Buffer *out) {
    const void *bytes = sqlite3_column_blob(row, column);
    if (bytes) {
        buffer_append(out, bytes, (size_t)sqlite3_column_bytes(row, column));
    }
}
