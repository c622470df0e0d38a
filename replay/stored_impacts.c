#include "replay/stored_impacts.h"

#include <string.h>

#define COLUMNS                                                                                              \
    "impact (run INTEGER, tick INTEGER, sequence INTEGER, data BLOB NOT NULL, PRIMARY KEY (run, tick, "      \
    "sequence)) WITHOUT ROWID"

void stored_impacts_make_table(Database *database) {
    EXECUTE(database, "CREATE TABLE IF NOT EXISTS " COLUMNS);
}

bool stored_impacts_exist(Database *database) {
    return database_has_table(database, "CREATE TABLE " COLUMNS);
}

void stored_impacts_write(Database *database, int run, int64_t tick, int64_t sequence, const void *floats) {
    EXECUTE(database, "INSERT OR REPLACE INTO impact VALUES (?, ?, ?, ?)", sql_int(run), sql_int(tick),
            sql_int(sequence), sql_blob(floats, sizeof(TouchImpact)));
}

void stored_impacts_read(sqlite3_stmt *row, int column, Event *event) {
    const void *bytes = sqlite3_column_blob(row, column);
    event->has_impact = bytes && sqlite3_column_bytes(row, column) == sizeof(TouchImpact);
    if (event->has_impact) {
        memcpy(&event->impact, bytes, sizeof(TouchImpact));
    }
}
