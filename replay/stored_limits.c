#include "replay/stored_limits.h"

#define COLUMNS                                                                                              \
    "run_limit (run INTEGER, name TEXT, value INTEGER NOT NULL, PRIMARY KEY (run, name)) WITHOUT ROWID"

void stored_limits_make_table(Database *database) {
    EXECUTE(database, "CREATE TABLE IF NOT EXISTS " COLUMNS);
}

void stored_limits_write(Database *database, int run, const Limits *limits) {
    stored_limits_make_table(database);
    for (const LimitKind *kind = limit_kinds; kind->flag; kind++) {
        if (kind->stored_name) {
            EXECUTE(database, "INSERT OR REPLACE INTO run_limit VALUES (?, ?, ?)", sql_int(run),
                    sql_text(kind->stored_name), sql_int(limit_get(limits, kind)));
        }
    }
}

static bool read_limit(Database *database, int run, const LimitKind *kind, Limits *limits, Error *error) {
    int64_t value =
        QUERY_INT(database, limit_get(limits, kind), "SELECT value FROM run_limit WHERE run = ? AND name = ?",
                  sql_int(run), sql_text(kind->stored_name));
    if (value < 1 || value > kind->most) {
        return error_set(error, ERROR_INVALID, "%s is damaged: the limit on %s of run %d makes no sense",
                         database->name, kind->stored_name, run);
    }
    limit_set(limits, kind, value);
    return true;
}

bool stored_limits_read(Database *database, int run, Limits *limits, Error *error) {
    int64_t is_unaltered =
        QUERY_INT(database, -1, "SELECT sql IS ? FROM sqlite_schema WHERE name = 'run_limit' COLLATE NOCASE",
                  sql_text("CREATE TABLE " COLUMNS));
    if (is_unaltered == 0) {
        return error_set(error, ERROR_INVALID, "%s is damaged: a table is missing or altered",
                         database->name);
    }
    bool has_table = is_unaltered > 0;
    for (const LimitKind *kind = limit_kinds; has_table && kind->flag; kind++) {
        if (kind->stored_name && !read_limit(database, run, kind, limits, error)) {
            return false;
        }
    }
    return database_check(database, error);
}
