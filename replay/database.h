// One SQLite connection, with cached statements and an error that sticks until it is checked.
//
//     sqlite3_stmt *row = QUERY(database, "SELECT hash FROM tick WHERE run = ?", sql_int(run));
//     while (database_next(database, row)) { ... }
//     return database_check(database, error);
#pragma once

#include <sqlite3.h>

#include "base/buffer.h"
#include "base/map.h"
#include "base/memory.h"

// For one thread at a time.
typedef struct Database {
    sqlite3 *connection;
    char *name; // for messages
    Map statements;
    Error failure;
    int failure_code; // SQLite's primary code for the latest failure
    int private_lock; // closed with it, unless it is -1; see recording_access.h
} Database;

// Text and bytes are not copied: they must last until the statement has run.
typedef struct SqlValue {
    int type;
    int64_t integer; // or the size of a blob
    const void *bytes;
    double real;
} SqlValue;

static inline SqlValue sql_int(int64_t value) {
    return (SqlValue){.type = SQLITE_INTEGER, .integer = value};
}

static inline SqlValue sql_real(double value) {
    return (SqlValue){.type = SQLITE_FLOAT, .real = value};
}

// Zero is stored as NULL.
static inline SqlValue sql_id(int id) {
    return id ? sql_int(id) : (SqlValue){.type = SQLITE_NULL};
}

static inline SqlValue sql_text(const char *text) {
    return (SqlValue){.type = text ? SQLITE_TEXT : SQLITE_NULL, .bytes = text};
}

static inline SqlValue sql_blob(const void *bytes, size_t size) {
    return (SqlValue){.type = SQLITE_BLOB, .integer = (int64_t)size, .bytes = size ? bytes : ""};
}

// Trusts nothing in the file: its triggers and views never run. A NULL `path` is a file with no name.
Database *database_open(const char *path, const char *name, int flags, Error *error);
// The same with the parameters of an SQLite URI, such as "immutable=1". Its path is its name.
Database *database_open_with(const char *path, const char *parameters, int flags, Error *error);
// Accepts NULL.
void database_close(Database *database);

#define QUERY(database, sql, ...) database_query(database, "" sql, (const SqlValue[]){__VA_ARGS__})
#define EXECUTE(database, ...) database_run(database, QUERY(database, __VA_ARGS__))
#define QUERY_INT(database, fallback, ...) database_int(database, QUERY(database, __VA_ARGS__), fallback)

// `sql` is a constant, and `values` has one for each parameter. After a failure this gives NULL, which the
// functions below take as a statement with no rows.
sqlite3_stmt *database_query(Database *database, const char *sql, const SqlValue *values);
// A statement that is left before its last row must be given to sqlite3_reset.
bool database_next(Database *database, sqlite3_stmt *statement);
void database_run(Database *database, sqlite3_stmt *statement);
// The first column of the first row, or `fallback` if there is none or it is NULL.
int64_t database_int(Database *database, sqlite3_stmt *statement, int64_t fallback);
// Runs statements that take no values.
void database_script(Database *database, const char *sql);

// Whether a table was made by exactly this statement.
bool database_has_table(Database *database, const char *definition);

// Reports and forgets the first failure since the last check.
bool database_check(Database *database, Error *error);

// Never NULL.
const char *column_text(sqlite3_stmt *row, int column);
void column_append(sqlite3_stmt *row, int column, Buffer *out);

// Makes SQLite quicker for the whole process, so only a program may call it, and before any other use.
void database_stop_counting_memory(void);
// Has SQLite draw on the reserve (memory_reserve.h), so that a passing shortage does not end a recording. The
// same holds for this call.
void database_use_memory_reserve(void);
