#include "replay/tables/table_reader.h"

#include "replay/tables/table_formats.h"

static bool starts_with(const Buffer *bytes, const char *magic) {
    return bytes->size >= strlen(magic) && memcmp(bytes->data, magic, strlen(magic)) == 0;
}

static bool read_text(TableReader *reader, const Buffer *bytes, Error *error) {
    Buffer decoded = {0};
    text_decode_file(buffer_text(bytes), bytes->size, &decoded);
    const char *text = buffer_text(&decoded), *first = text + strspn(text, " \t\r\n");
    bool is_read = false;
    if (strlen(text) < decoded.size) {
        Buffer place = {0};
        text_append_position(&place, NULL, text, strlen(text));
        error_set(error, ERROR_INVALID, "%s: a table in CSV or JSON has no NUL bytes", buffer_text(&place));
        buffer_free(&place);
    } else if (!*first) {
        error_set(error, ERROR_INVALID, "the file is empty");
    } else if (*first == '{' || *first == '[' || text_starts_with(first, "//")) {
        is_read = table_read_json(reader, text, error);
    } else {
        is_read = table_read_csv(reader, text, error);
    }
    buffer_free(&decoded);
    return is_read;
}

bool table_read(TableReader *reader, const Buffer *bytes, Error *error) {
    if (starts_with(bytes, "PK\x03\x04") || starts_with(bytes, "\xD0\xCF\x11\xE0")) {
        return error_set(error, ERROR_INVALID,
                         "this is a workbook or an archive: save the table by itself, as CSV or npy");
    }
    if (starts_with(bytes, "\x1F\x8B")) {
        return error_set(error, ERROR_INVALID, "this is compressed: unpack it first");
    }
    reader->places = NEW_ARRAY(int, reader->column_count);
    reader->row_word = "line";
    bool is_read = starts_with(bytes, "\x93NUMPY") ? table_read_npy(reader, bytes, error)
                                                   : read_text(reader, bytes, error);
    free(reader->places);
    reader->places = NULL;
    return is_read;
}
