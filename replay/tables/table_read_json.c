// A table as JSON objects, a row each: one after another, as in JSON Lines, or in an array. Each is parsed by
// itself, so that a long table never becomes one tree.
#include "base/json_reader.h"
#include "replay/tables/table_formats.h"

typedef struct JsonRows {
    TableReader *reader;
    const char *at;
    size_t left;
    ARRAY(const char *) keys;
    ARRAY(const json_t *) values;
    TableCell *cells;
} JsonRows;

static void advance(JsonRows *rows, size_t size) {
    for (size_t i = 0; i < size; i++) {
        rows->reader->row += rows->at[i] == '\n' || (rows->at[i] == '\r' && rows->at[i + 1] != '\n');
    }
    rows->at += size;
    rows->left -= size;
}

// What may lie between rows.
static void pass_filler(JsonRows *rows) {
    for (size_t size = 1; size > 0;) {
        size = text_starts_with(rows->at, "//") ? strcspn(rows->at, "\r\n") : strspn(rows->at, " \t\r\n,");
        advance(rows, size);
    }
}

static bool read_cell(const json_t *value, const WantedColumn *column, TableCell *cell, Error *error) {
    if (json_is_number(value) || json_is_boolean(value)) {
        *cell = cell_double(json_is_true(value) ? 1 : json_number_value(value));
    } else {
        *cell = cell_text(json_string_value(value));
    }
    return column->type == CELL_NULL || !(json_is_array(value) || json_is_object(value)) ||
           error_set(error, ERROR_INVALID, "%s: expected one value, not %s; each row is an object of its own",
                     column->name, json_type_name(value));
}

static bool read_cells(JsonRows *rows, json_t *object, Error *error) {
    rows->keys.count = rows->values.count = 0;
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        ARRAY_PUSH(&rows->keys, key);
        ARRAY_PUSH(&rows->values, value);
    }
    TableReader *reader = rows->reader;
    bool is_sound = table_place_columns(reader, rows->keys.items, rows->keys.count, error);
    for (size_t i = 0; is_sound && i < reader->column_count; i++) {
        int place = reader->places[i];
        is_sound = read_cell(place >= 0 ? rows->values.items[place] : NULL, &reader->columns[i],
                             &rows->cells[i], error);
    }
    return is_sound;
}

static bool read_row(JsonRows *rows, Error *error) {
    json_error_t fault;
    size_t flags = JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL;
    json_t *object = *rows->at == '{' ? json_loadb(rows->at, rows->left, flags, &fault) : NULL;
    if (!object) {
        error_set(error, ERROR_INVALID, "%s", *rows->at == '{' ? fault.text : "expected a row, as an object");
        return table_blame_row(rows->reader, error);
    }
    bool is_read = read_cells(rows, object, error) ? table_take_row(rows->reader, rows->cells, error)
                                                   : table_blame_row(rows->reader, error);
    json_decref(object);
    advance(rows, (size_t)fault.position);
    return is_read;
}

static bool read_rows(JsonRows *rows, Error *error) {
    pass_filler(rows);
    bool is_in_array = *rows->at == '[';
    advance(rows, is_in_array);
    for (pass_filler(rows); *rows->at; pass_filler(rows)) {
        if (is_in_array && *rows->at == ']') {
            is_in_array = false;
            advance(rows, 1);
        } else if (!read_row(rows, error)) {
            return false;
        }
    }
    return !is_in_array || error_set(error, ERROR_INVALID, "the array is never closed");
}

bool table_read_json(TableReader *reader, const char *text, Error *error) {
    JsonRows rows = {reader, text, strlen(text), .cells = NEW_ARRAY(TableCell, reader->column_count)};
    reader->row = 1;
    bool is_read = read_rows(&rows, error);
    ARRAY_FREE(&rows.keys);
    ARRAY_FREE(&rows.values);
    free(rows.cells);
    return is_read;
}
