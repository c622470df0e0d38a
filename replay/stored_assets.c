#include "replay/stored_assets.h"

#define COLUMNS "asset_part (id TEXT, sequence INTEGER, data BLOB NOT NULL, PRIMARY KEY (id, sequence))"

enum {
    ROOM_FOR_OTHER_COLUMNS = 16384
};

static size_t most_in_a_row(Database *database) {
    return (size_t)sqlite3_limit(database->connection, SQLITE_LIMIT_LENGTH, -1) - ROOM_FOR_OTHER_COLUMNS;
}

static SqlValue first_part(Database *database, const Buffer *data) {
    return sql_blob(data->data, MIN(data->size, most_in_a_row(database)));
}

static void write_rest(Database *database, const char *id, const Buffer *data) {
    size_t most = most_in_a_row(database);
    for (size_t start = most; start < data->size; start += most) {
        EXECUTE(database, "CREATE TABLE IF NOT EXISTS " COLUMNS);
        EXECUTE(database, "INSERT INTO asset_part VALUES (?, ?, ?)", sql_text(id),
                sql_int((int64_t)(start / most)),
                sql_blob(data->data + start, MIN(data->size - start, most)));
    }
}

void stored_asset_write(Database *database, const char *id, int kind, const char *name, const Buffer *data) {
    EXECUTE(database, "INSERT INTO asset VALUES (?, ?, ?, ?)", sql_text(id), sql_int(kind), sql_text(name),
            first_part(database, data));
    write_rest(database, id, data);
}

void stored_asset_fill(Database *database, const char *id, const Buffer *data) {
    EXECUTE(database, "UPDATE asset SET data = ? WHERE id = ?", first_part(database, data), sql_text(id));
    write_rest(database, id, data);
}

void stored_asset_read_rest(Database *database, const char *id, Buffer *data) {
    if (!database_has_table(database, "CREATE TABLE " COLUMNS)) {
        return;
    }
    sqlite3_stmt *row =
        QUERY(database, "SELECT data FROM asset_part WHERE id = ? ORDER BY sequence", sql_text(id));
    while (database_next(database, row)) {
        column_append(row, 0, data);
    }
}
