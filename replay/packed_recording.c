#include "replay/packed_recording.h"

#include "replay/history_private.h"
#include "replay/packed_rows.h"
#include "replay/recording_file.h"
#include "replay/shared_assets.h"
#include "replay/stored_assets.h"
#include "replay/stored_limits.h"

#define PACKED_TABLE "CREATE TABLE packed (name TEXT NOT NULL, data BLOB NOT NULL)"

enum {
    // An asset that compresses to more than this is shared. Its row then has no data.
    MOST_OWN_ASSET_BYTES = 1024,
    // The blocks may unpack to this much, and this many times their own size more.
    FREE_UNPACKED_BYTES = 2000000000,
    MOST_RATIO = 64,
};

typedef struct PackedTable {
    const char *name, *select, *insert;
    int column_count;
} PackedTable;

#define TABLE(name, order, column_count, values)                                                             \
    {                                                                                                        \
        name, "SELECT * FROM " name " ORDER BY " order, "INSERT INTO " name " VALUES (" values ")",          \
            column_count                                                                                     \
    }

static const PackedTable run_table = TABLE("run", "id", 12, "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?");
static const PackedTable packed_tables[] = {
    TABLE("run_limit", "run, name", 3, "?, ?, ?"),
    TABLE("scene", "id", 2, "?, ?"),
    TABLE("asset", "id", 4, "?, ?, ?, ?"),
    TABLE("command", "run, tick, sequence", 4, "?, ?, ?, ?"),
    TABLE("event", "run, tick, sequence", 7, "?, ?, ?, ?, ?, ?, ?"),
    TABLE("tick", "run, tick", 3, "?, ?, ?"),
    TABLE("pose", "run, tick", 5, "?, ?, ?, ?, ?"),
};

static bool report_damage(const char *name, Error *error) {
    return error_set(error, ERROR_INVALID, "%s is damaged: its packed rows cannot be read", name);
}

static void copy_runs(Database *from, Database *to) {
    sqlite3_stmt *select = database_query(from, run_table.select, NULL);
    Buffer block = {0};
    for (bool has_more = select != NULL; has_more;) {
        has_more = rows_pack(from, select, &block);
        rows_unpack(&block, to, run_table.insert, run_table.column_count);
    }
    buffer_free(&block);
}

// Where a chain of poses is cut into segments depends on when the recorder committed, so each becomes one.
static bool join_chain(Database *database, Compressor *compressor, SqlValue run, SqlValue key_tick) {
    Buffer packed = {0}, segment = {0}, chain = {0};
    int64_t last_tick = 0;
    bool is_sound = true;
    sqlite3_stmt *row =
        QUERY(database, "SELECT last_tick, data FROM pose WHERE run = ? AND key_tick = ? ORDER BY tick", run,
              key_tick);
    while (database_next(database, row)) {
        last_tick = sqlite3_column_int64(row, 0);
        buffer_truncate(&packed, 0);
        column_append(row, 1, &packed);
        is_sound = is_sound && blob_unpack(&packed, &segment);
        buffer_append(&chain, buffer_text(&segment), segment.size);
    }
    const Buffer *whole = compressor_pack(compressor, chain.data, chain.size);
    EXECUTE(database, "DELETE FROM pose WHERE run = ? AND key_tick = ?", run, key_tick);
    EXECUTE(database, "INSERT INTO pose VALUES (?1, ?2, ?3, ?2, ?4)", run, key_tick, sql_int(last_tick),
            sql_blob(whole->data, whole->size));
    buffer_free(&packed);
    buffer_free(&segment);
    buffer_free(&chain);
    return is_sound;
}

static bool join_chains(Database *database, Compressor *compressor, Error *error) {
    ARRAY(int64_t) keys = {0}; // a run and a tick for each
    sqlite3_stmt *row = QUERY(database, "SELECT run, key_tick FROM pose GROUP BY 1, 2 HAVING count(*) > 1");
    while (database_next(database, row)) {
        ARRAY_PUSH(&keys, sqlite3_column_int64(row, 0));
        ARRAY_PUSH(&keys, sqlite3_column_int64(row, 1));
    }
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < keys.count; i += 2) {
        is_sound = join_chain(database, compressor, sql_int(keys.items[i]), sql_int(keys.items[i + 1]));
    }
    ARRAY_FREE(&keys);
    return is_sound || error_set(error, ERROR_INVALID, "the poses of the run are damaged");
}

static bool share_assets(Database *database, const char *path, const char *suite, Error *error) {
    SqlValue most = sql_int(MOST_OWN_ASSET_BYTES);
    sqlite3_stmt *row = QUERY(database, "SELECT id, data FROM asset WHERE length(data) > ?", most);
    bool is_shared = true;
    while (database_next(database, row)) {
        Buffer data = {0};
        column_append(row, 1, &data);
        stored_asset_read_rest(database, column_text(row, 0), &data);
        is_shared = is_shared && shared_asset_write(path, suite, column_text(row, 0), &data, error);
        buffer_free(&data);
    }
    EXECUTE(database, "UPDATE asset SET data = x'' WHERE length(data) > ?", most);
    return is_shared;
}

static void pack_table(Database *from, Database *to, const PackedTable *table, Compressor *compressor) {
    sqlite3_stmt *select = database_query(from, table->select, NULL);
    Buffer block = {0};
    for (bool has_more = select != NULL; has_more;) {
        has_more = rows_pack(from, select, &block);
        const Buffer *packed = compressor_pack(compressor, block.data, block.size);
        EXECUTE(to, "INSERT INTO packed VALUES (?, ?)", sql_text(table->name),
                sql_blob(packed->data, packed->size));
    }
    buffer_free(&block);
}

// A RecordingFill, whose context is the recording to pack.
static bool write_packed(Database *to, void *context, Error *error) {
    Database *from = context;
    char *settings =
        text_format("PRAGMA page_size = 512; BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d",
                    (int)QUERY_INT(from, 0, "PRAGMA application_id"), PACKED_FORMAT_VERSION);
    database_script(to, settings);
    free(settings);
    sqlite3_stmt *row = QUERY(from, "SELECT sql FROM sqlite_schema WHERE name = 'run'");
    while (database_next(from, row)) {
        database_script(to, column_text(row, 0));
    }
    database_script(to, PACKED_TABLE);
    copy_runs(from, to);
    Compressor compressor = {0};
    for (size_t i = 0; i < COUNT_OF(packed_tables); i++) {
        pack_table(from, to, &packed_tables[i], &compressor);
    }
    compressor_free(&compressor);
    database_script(to, "COMMIT");
    return database_check(from, error) && database_check(to, error);
}

bool history_save_packed(History *history, const char *path, const char *suite, Error *error) {
    Database *copy = recording_file_create_temporary(error);
    Compressor compressor = {0};
    bool is_ready = copy && history_fill_copy(copy, history, error) &&
                    join_chains(copy, &compressor, error) && share_assets(copy, path, suite, error);
    if (is_ready) {
        stored_limits_make_table(copy);
    }
    bool is_saved =
        is_ready && database_check(copy, error) && recording_file_save(path, true, write_packed, copy, error);
    compressor_free(&compressor);
    database_close(copy);
    return is_saved;
}

bool recording_is_packed(Database *database) {
    return QUERY_INT(database, 0, "PRAGMA user_version") == PACKED_FORMAT_VERSION &&
           database_has_table(database, PACKED_TABLE);
}

// Each block states its size, so a small file that would fill the disk is refused before any is unpacked.
static bool check_unpacked_size(Database *packed, Error *error) {
    double excess = -FREE_UNPACKED_BYTES;
    sqlite3_stmt *row = QUERY(packed, "SELECT data FROM packed");
    while (database_next(packed, row)) {
        const void *block = sqlite3_column_blob(row, 0);
        size_t size = (size_t)sqlite3_column_bytes(row, 0);
        unsigned long long stated = ZSTD_getFrameContentSize(block, size);
        excess += (stated < ZSTD_CONTENTSIZE_ERROR ? (double)stated : 0) - MOST_RATIO * (double)size;
    }
    return excess <= 0 ||
           error_set(error, ERROR_LIMIT, "%s would unpack to more than 2 GB and %d times its size",
                     packed->name, MOST_RATIO);
}

static bool unpack_table(Database *from, Database *to, const PackedTable *table) {
    Buffer packed = {0}, block = {0};
    size_t block_count = 0;
    bool is_sound = true;
    sqlite3_stmt *row = QUERY(from, "SELECT data FROM packed WHERE name = ?", sql_text(table->name));
    for (; database_next(from, row); block_count++) {
        buffer_truncate(&packed, 0);
        column_append(row, 0, &packed);
        is_sound = is_sound && blob_unpack(&packed, &block) &&
                   rows_unpack(&block, to, table->insert, table->column_count);
    }
    buffer_free(&packed);
    buffer_free(&block);
    return is_sound && block_count > 0;
}

static bool fetch_assets(Database *database, const char *path, const Roots *roots, Error *error) {
    TextList ids = {0};
    sqlite3_stmt *row = QUERY(database, "SELECT id FROM asset WHERE length(data) = 0");
    while (database_next(database, row)) {
        text_list_add(&ids, "%s", column_text(row, 0));
    }
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < ids.count; i++) {
        Buffer data = {0};
        is_whole = shared_asset_read(path, roots, ids.items[i], &data, error);
        stored_asset_fill(database, ids.items[i], &data);
        buffer_free(&data);
    }
    text_list_free(&ids);
    return is_whole;
}

static bool unpack_rows(Database *packed, Database *whole, Error *error) {
    bool is_sound = false;
    sqlite3_stmt *row = QUERY(whole, "SELECT sql FROM sqlite_schema WHERE name = 'run'");
    while (database_next(whole, row)) {
        is_sound = database_has_table(packed, column_text(row, 0));
    }
    if (is_sound) {
        copy_runs(packed, whole);
        stored_limits_make_table(whole);
    }
    for (size_t i = 0; is_sound && i < COUNT_OF(packed_tables); i++) {
        is_sound = unpack_table(packed, whole, &packed_tables[i]);
    }
    if (sqlite3_errcode(whole->connection) == SQLITE_CONSTRAINT) {
        return report_damage(packed->name, error);
    }
    return database_check(packed, error) && database_check(whole, error) &&
           (is_sound || report_damage(packed->name, error));
}

Database *recording_unpack(Database *packed, const char *path, const Roots *roots, Error *error) {
    Database *whole = check_unpacked_size(packed, error) ? recording_file_create_temporary(error) : NULL;
    if (!whole) {
        return NULL;
    }
    free(whole->name);
    whole->name = text_copy(packed->name);
    database_script(whole, "BEGIN");
    bool is_unpacked = unpack_rows(packed, whole, error) && fetch_assets(whole, path, roots, error);
    database_script(whole, "COMMIT");
    if (!is_unpacked || !database_check(whole, error)) {
        database_close(whole);
        return NULL;
    }
    return whole;
}
