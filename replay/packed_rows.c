#include "replay/packed_rows.h"

enum {
    BLOCK_BYTES = 16 << 20,
    MOST_COLUMNS = 16,
    LEAST_VALUE_BYTES = 1 + sizeof(uint64_t),
};

typedef struct PackedColumn {
    Buffer types, numbers, bytes;
    uint64_t previous;
} PackedColumn;

// Returns the size that it adds.
static size_t pack_value(PackedColumn *column, sqlite3_stmt *row, int index) {
    int type = sqlite3_column_type(row, index);
    size_t start = column->bytes.size;
    buffer_put_u8(&column->types, (uint8_t)type);
    if (type == SQLITE_INTEGER) {
        uint64_t value = (uint64_t)sqlite3_column_int64(row, index);
        buffer_put_u64(&column->numbers, value - column->previous);
        column->previous = value;
    } else if (type == SQLITE_FLOAT) {
        buffer_put_f64(&column->numbers, sqlite3_column_double(row, index));
    } else {
        column_append(row, index, &column->bytes);
        buffer_put_u64(&column->numbers, column->bytes.size - start);
    }
    return LEAST_VALUE_BYTES + column->bytes.size - start;
}

static void move_bytes(Buffer *to, Buffer *from) {
    buffer_append(to, buffer_text(from), from->size);
    buffer_free(from);
}

bool rows_pack(Database *database, sqlite3_stmt *select, Buffer *block) {
    PackedColumn columns[MOST_COLUMNS] = {0};
    int column_count = sqlite3_column_count(select);
    ASSERT(column_count <= MOST_COLUMNS);
    uint32_t count = 0;
    size_t size = 0;
    for (; size < BLOCK_BYTES && database_next(database, select); count++) {
        for (int i = 0; i < column_count; i++) {
            size += pack_value(&columns[i], select, i);
        }
    }
    buffer_truncate(block, 0);
    buffer_put_u32(block, count);
    for (int i = 0; i < column_count; i++) {
        move_bytes(block, &columns[i].types);
        move_bytes(block, &columns[i].numbers);
        move_bytes(block, &columns[i].bytes);
    }
    return size >= BLOCK_BYTES;
}

typedef struct ColumnReader {
    Cursor types, numbers, bytes;
    uint64_t previous;
    Buffer text; // the latest value, which needs its NUL
} ColumnReader;

static Cursor take_part(Cursor *block, size_t size) {
    const char *start = cursor_bytes(block, size);
    return (Cursor){start, start ? size : 0};
}

static void open_column(ColumnReader *column, Cursor *block, size_t count) {
    column->types = take_part(block, count);
    column->numbers = take_part(block, count * sizeof(uint64_t));
    Cursor types = column->types, numbers = column->numbers;
    column->bytes = (Cursor){block->data + block->offset};
    for (size_t i = 0; i < count && !block->failed; i++) {
        uint64_t number = cursor_u64(&numbers);
        int type = cursor_u8(&types);
        column->bytes.size +=
            type == SQLITE_INTEGER || type == SQLITE_FLOAT ? 0 : take_part(block, number).size;
    }
}

static SqlValue read_value(ColumnReader *column) {
    int type = cursor_u8(&column->types);
    uint64_t number = cursor_u64(&column->numbers);
    if (type == SQLITE_INTEGER) {
        column->previous += number;
        return sql_int((int64_t)column->previous);
    }
    if (type == SQLITE_FLOAT) {
        double value;
        memcpy(&value, &number, sizeof value);
        return sql_real(value);
    }
    const void *bytes = cursor_bytes(&column->bytes, number);
    if (type != SQLITE_TEXT) {
        return type == SQLITE_BLOB ? sql_blob(bytes, number) : sql_text(NULL);
    }
    buffer_truncate(&column->text, 0);
    buffer_append(&column->text, bytes, number);
    return sql_text(buffer_text(&column->text));
}

bool rows_unpack(const Buffer *block, Database *database, const char *insert, int column_count) {
    ASSERT(column_count <= MOST_COLUMNS);
    ColumnReader columns[MOST_COLUMNS] = {0};
    Cursor cursor = {block->data, block->size};
    size_t count = cursor_count(&cursor, (size_t)column_count * LEAST_VALUE_BYTES);
    for (int i = 0; i < column_count; i++) {
        open_column(&columns[i], &cursor, count);
    }
    bool is_sound = !cursor.failed && cursor.offset == cursor.size;
    for (size_t row = 0; is_sound && row < count && database->failure.kind == ERROR_NONE; row++) {
        SqlValue values[MOST_COLUMNS];
        for (int i = 0; i < column_count; i++) {
            values[i] = read_value(&columns[i]);
        }
        database_run(database, database_query(database, insert, values));
    }
    for (int i = 0; i < column_count; i++) {
        buffer_free(&columns[i].text);
    }
    return is_sound;
}
