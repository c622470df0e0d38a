// A table as a NumPy record array. The format is in the documentation of numpy.lib.format: a magic string, a
// version, the size of the header, the header as a Python literal, and then the rows.
//
//     {'descr': [('tick', '<i8'), ('name', '<U12'), ('x', '<f4')], 'fortran_order': False, 'shape': (600,)}
#include <math.h>

#include "replay/tables/table_formats.h"

enum {
    MAGIC_SIZE = 6,
    MOST_FIELD_BYTES = 1 << 20,
};

typedef struct RecordField {
    char kind; // as NumPy has it: b, i, u, f, S or U
    bool is_big_endian;
    size_t offset, size;
} RecordField;

typedef struct RecordArray {
    Arena arena;
    ARRAY(const char *) names;
    ARRAY(RecordField) fields;
    size_t row_size, row_count;
} RecordArray;

static bool pass(const char **at, const char *expected) {
    *at += strspn(*at, " ");
    bool is_there = text_starts_with(*at, expected);
    *at += is_there ? strlen(expected) : 0;
    return is_there;
}

static const char *read_string(const char **at, Arena *arena) {
    const char *end = pass(at, "'") ? strchr(*at, '\'') : NULL;
    if (!end) {
        return NULL;
    }
    char *text = memcpy(arena_allocate(arena, (size_t)(end - *at) + 1, 1), *at, (size_t)(end - *at));
    *at = end + 1;
    return text;
}

static bool fail_header(Error *error) {
    return error_set(error, ERROR_INVALID, "the npy header is damaged");
}

static bool read_field(const char **at, RecordArray *array, Error *error) {
    const char *name = read_string(at, &array->arena);
    const char *type = name && pass(at, ",") ? read_string(at, &array->arena) : NULL;
    if (!name) {
        return fail_header(error);
    }
    if (type && text_starts_with(type, "|O")) {
        return error_set(error, ERROR_INVALID,
                         "the column \"%.100s\" holds Python objects: give it a type such as \"U64\"", name);
    }
    int64_t length = 0;
    if (!type || !pass(at, ")") || strlen(type) < 3 || !text_to_int(type + 2, &length) || length < 0 ||
        length > MOST_FIELD_BYTES) {
        return error_set(error, ERROR_INVALID,
                         "the column \"%.100s\" must hold one number or text in each row", name);
    }
    RecordField field = {type[1], type[0] == '>', array->row_size, (size_t)length * (type[1] == 'U' ? 4 : 1)};
    ARRAY_PUSH(&array->names, name);
    ARRAY_PUSH(&array->fields, field);
    array->row_size += field.size;
    return true;
}

static const char *value_of_key(const char *header, const char *key) {
    const char *at = strstr(header, key);
    return at ? at + strlen(key) : "";
}

static bool read_fields(const char **at, RecordArray *array, Error *error) {
    if (!pass(at, "[")) {
        return error_set(error, ERROR_INVALID,
                         "this array's columns have no names: save a record array, as numpy.rec.fromrecords "
                         "makes");
    }
    while (pass(at, "(")) {
        if (!read_field(at, array, error)) {
            return false;
        }
        pass(at, ",");
    }
    return pass(at, "]") || fail_header(error);
}

// Rows may be in any order, so an array of several dimensions is read as it lies.
static bool read_shape(const char *at, size_t most_rows, RecordArray *array, Error *error) {
    if (!pass(&at, "(")) {
        return fail_header(error);
    }
    double count = 1;
    while (!pass(&at, ")")) {
        char *end;
        count *= (double)strtoull(at, &end, 10);
        if (end == at) {
            return fail_header(error);
        }
        at = end;
        pass(&at, ",");
    }
    if (!(count <= (double)most_rows)) {
        return error_set(error, ERROR_INVALID, "the file is cut short: it has %zu of its %.0f rows",
                         most_rows, count);
    }
    array->row_count = (size_t)count;
    return true;
}

static bool read_header(Cursor *cursor, RecordArray *array, Error *error) {
    cursor_bytes(cursor, MAGIC_SIZE);
    uint8_t version = cursor_u8(cursor);
    cursor_u8(cursor);
    size_t size = version == 1 ? cursor_u8(cursor) : cursor_u32(cursor);
    size += version == 1 ? (size_t)cursor_u8(cursor) << 8 : 0;
    const char *bytes = cursor_bytes(cursor, size);
    if (cursor->failed) {
        return fail_header(error);
    }
    const char *header = memcpy(arena_allocate(&array->arena, size + 1, 1), bytes, size);
    const char *at = value_of_key(header, "'descr':");
    return read_fields(&at, array, error) &&
           read_shape(value_of_key(header, "'shape':"),
                      (cursor->size - cursor->offset) / MAX(array->row_size, 1), array, error);
}

static uint64_t read_bits(const uint8_t *bytes, size_t size, bool is_big_endian) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++) {
        bits = bits << 8 | bytes[is_big_endian ? i : size - 1 - i];
    }
    return bits;
}

static bool can_be_read(RecordField field) {
    bool is_whole = field.kind == 'b' || field.kind == 'i' || field.kind == 'u';
    return field.kind == 'S' || field.kind == 'U' || (is_whole && field.size >= 1 && field.size <= 8) ||
           (field.kind == 'f' && (field.size == sizeof(float) || field.size == sizeof(double)));
}

static double read_number(RecordField field, const uint8_t *bytes) {
    uint64_t bits = read_bits(bytes, field.size, field.is_big_endian);
    if (field.kind == 'f') {
        Cursor little_endian = {(const char *)&bits, field.size};
        return field.size == sizeof(float) ? cursor_f32(&little_endian) : cursor_f64(&little_endian);
    }
    uint64_t sign = (uint64_t)1 << (8 * field.size - 1);
    return field.kind == 'i' ? (double)(int64_t)((bits ^ sign) - sign) : (double)bits;
}

static const char *read_text(RecordField field, const uint8_t *bytes, Arena *arena) {
    Buffer text = {0};
    if (field.kind == 'S') {
        buffer_append(&text, bytes, field.size);
    }
    for (size_t at = 0; field.kind == 'U' && at < field.size; at += 4) {
        text_append_utf8(&text, (uint32_t)read_bits(bytes + at, 4, field.is_big_endian));
    }
    const char *kept = arena_copy_text(arena, buffer_text(&text));
    buffer_free(&text);
    return kept;
}

// NaN is how an array leaves a cell empty.
static TableCell read_cell(RecordField field, const uint8_t *row, const WantedColumn *column, Arena *arena) {
    if (field.kind == 'S' || field.kind == 'U') {
        return cell_text(read_text(field, row + field.offset, arena));
    }
    double value = read_number(field, row + field.offset);
    return isnan(value) && !column->is_required ? (TableCell){0} : cell_double(value);
}

static bool is_read(const TableReader *reader, size_t column) {
    return reader->places[column] >= 0 && reader->columns[column].type != CELL_NULL;
}

static bool check_types(const TableReader *reader, const RecordArray *array, Error *error) {
    for (size_t i = 0; i < reader->column_count; i++) {
        if (is_read(reader, i) && !can_be_read(array->fields.items[reader->places[i]])) {
            return error_set(error, ERROR_INVALID,
                             "the column \"%s\" must hold integers, float32, float64 or text",
                             reader->columns[i].name);
        }
    }
    return true;
}

static bool read_rows(TableReader *reader, const RecordArray *array, Cursor *cursor, Error *error) {
    TableCell *cells = NEW_ARRAY(TableCell, reader->column_count);
    bool is_sound = true;
    reader->row_word = "row";
    for (reader->row = 1; is_sound && (size_t)reader->row <= array->row_count; reader->row++) {
        const uint8_t *row = cursor_bytes(cursor, array->row_size);
        Arena texts = {0};
        for (size_t i = 0; i < reader->column_count; i++) {
            cells[i] = is_read(reader, i) ? read_cell(array->fields.items[reader->places[i]], row,
                                                      &reader->columns[i], &texts)
                                          : (TableCell){0};
        }
        is_sound = table_take_row(reader, cells, error);
        arena_free(&texts);
    }
    free(cells);
    return is_sound;
}

bool table_read_npy(TableReader *reader, const Buffer *bytes, Error *error) {
    Cursor cursor = {bytes->data, bytes->size};
    RecordArray array = {0};
    bool is_sound = read_header(&cursor, &array, error) &&
                    table_place_columns(reader, array.names.items, array.names.count, error) &&
                    check_types(reader, &array, error) && read_rows(reader, &array, &cursor, error);
    arena_free(&array.arena);
    ARRAY_FREE(&array.names);
    ARRAY_FREE(&array.fields);
    return is_sound;
}
