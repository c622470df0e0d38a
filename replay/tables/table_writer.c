#include "replay/tables/table_writer.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/json_writer.h"

enum {
    NPY_ALIGNMENT = 64,
    REPLACEMENT_CHARACTER = 0xfffd,
};

static uint32_t next_character(const char **text) {
    uint32_t code_point = 0;
    size_t length = text_decode_utf8(*text, strnlen(*text, 4), &code_point);
    *text += MAX(length, 1);
    return length ? code_point : REPLACEMENT_CHARACTER;
}

static size_t count_characters(const char *text) {
    size_t count = 0;
    for (; *text; count++) {
        next_character(&text);
    }
    return count;
}

static void widen(TableWriter *writer, size_t column, const char *text) {
    if (!writer->widths) {
        writer->widths = NEW_ARRAY(size_t, writer->column_count);
    }
    size_t width = count_characters(text);
    writer->widths[column] = MAX(writer->widths[column], width);
}

static void append_plain(Buffer *out, TableCell cell) {
    if (cell.type == CELL_INTEGER) {
        buffer_printf(out, "%" PRId64, cell.integer);
    } else if (cell.type == CELL_FLOAT) {
        buffer_append_text(out, text_from_float((float)cell.number).text);
    } else if (cell.type == CELL_DOUBLE) {
        buffer_append_text(out, text_from_double(cell.number).text);
    } else if (cell.type == CELL_TEXT) {
        buffer_append_text(out, cell.text);
    }
}

// A spreadsheet would take these for a formula, a number, a date or a truth value. A leading apostrophe gets
// one too, so that a reader can always take the first one off.
static bool needs_apostrophe(const char *text) {
    const char *start = text + strspn(text, " ");
    return (*start && strchr("=+-@\t\r\n'.0123456789", *start)) || strcasecmp(start, "true") == 0 ||
           strcasecmp(start, "false") == 0;
}

static void append_csv(Buffer *out, TableCell cell) {
    if (cell.type != CELL_TEXT) {
        append_plain(out, cell);
        return;
    }
    bool is_quoted = strpbrk(cell.text, ",;\"\t\r\n ") != NULL;
    buffer_append_text(out, is_quoted ? "\"" : "");
    buffer_append_text(out, needs_apostrophe(cell.text) ? "'" : "");
    for (const char *character = cell.text; *character; character++) {
        if (*character == '"') {
            buffer_append_char(out, '"');
        }
        buffer_append_char(out, *character);
    }
    buffer_append_text(out, is_quoted ? "\"" : "");
}

static void append_json_row(TableWriter *writer, const TableCell *row) {
    JsonWriter json = {.out = &writer->line};
    jw_object(&json, NULL);
    for (size_t i = 0; i < writer->column_count; i++) {
        const char *key = writer->columns[i].name;
        if (row[i].type == CELL_INTEGER) {
            jw_int(&json, key, row[i].integer);
        } else if (row[i].type == CELL_FLOAT) {
            jw_float(&json, key, (float)row[i].number);
        } else if (row[i].type == CELL_DOUBLE) {
            jw_double(&json, key, row[i].number);
        } else {
            jw_string(&json, key, row[i].type == CELL_TEXT ? row[i].text : NULL);
        }
    }
    jw_end(&json);
}

static size_t npy_text_width(const TableWriter *writer, size_t column) {
    return writer->widths ? MAX(writer->widths[column], 1) : 1;
}

static void append_npy_header(TableWriter *writer) {
    static const char *const type_names[] = {
        [CELL_INTEGER] = "<i8", [CELL_FLOAT] = "<f4", [CELL_DOUBLE] = "<f8"};
    static const char magic[] = "\x93NUMPY\x02"; // with its NUL: version 2.0
    Buffer header = {0};
    buffer_append_text(&header, "{'descr': [");
    for (size_t i = 0; i < writer->column_count; i++) {
        const Column *column = &writer->columns[i];
        if (column->type == CELL_TEXT) {
            buffer_printf(&header, "('%s', '<U%zu'), ", column->name, npy_text_width(writer, i));
        } else {
            buffer_printf(&header, "('%s', '%s'), ", column->name, type_names[column->type]);
        }
    }
    buffer_printf(&header, "], 'fortran_order': False, 'shape': (%zu,)}", writer->row_count);
    while ((sizeof magic + sizeof(uint32_t) + header.size + 1) % NPY_ALIGNMENT != 0) {
        buffer_append_char(&header, ' ');
    }
    buffer_append_char(&header, '\n');
    buffer_append(&writer->line, magic, sizeof magic);
    buffer_put_u32(&writer->line, (uint32_t)header.size);
    buffer_append(&writer->line, header.data, header.size);
    buffer_free(&header);
}

static void append_npy_row(TableWriter *writer, const TableCell *row) {
    for (size_t i = 0; i < writer->column_count; i++) {
        CellType type = writer->columns[i].type;
        double number = row[i].type == CELL_NULL ? NAN : row[i].number;
        if (type == CELL_INTEGER) {
            buffer_put_u64(&writer->line, (uint64_t)row[i].integer);
        } else if (type == CELL_FLOAT) {
            buffer_put_f32(&writer->line, (float)number);
        } else if (type == CELL_DOUBLE) {
            buffer_put_f64(&writer->line, number);
        } else {
            const char *text = row[i].type == CELL_TEXT ? row[i].text : "";
            for (size_t left = npy_text_width(writer, i); left > 0; left--) {
                buffer_put_u32(&writer->line, *text ? next_character(&text) : 0);
            }
        }
    }
}

static void hold_row(TableWriter *writer, const TableCell *row) {
    for (size_t i = 0; i < writer->column_count; i++) {
        Buffer text = {0};
        append_plain(&text, row[i]);
        char *printable = text_printable(buffer_text(&text), false);
        widen(writer, i, printable);
        ARRAY_PUSH(&writer->held, printable);
        buffer_free(&text);
    }
}

static void write_line(TableWriter *writer) {
    fwrite(buffer_text(&writer->line), 1, writer->line.size, writer->file);
    buffer_truncate(&writer->line, 0);
}

static void write_held_rows(TableWriter *writer) {
    for (size_t i = 0; i < writer->held.count; i++) {
        size_t column = i % writer->column_count;
        const char *text = writer->held.items[i];
        if (column + 1 < writer->column_count) {
            int padding = (int)(writer->widths[column] - count_characters(text));
            buffer_printf(&writer->line, "%s%*s  ", text, padding, "");
        } else {
            buffer_printf(&writer->line, "%s\n", text);
            write_line(writer);
        }
    }
}

void table_writer_measure(TableWriter *writer, const TableCell *row) {
    for (size_t i = 0; i < writer->column_count; i++) {
        widen(writer, i, row[i].type == CELL_TEXT ? row[i].text : "");
    }
    writer->row_count++;
}

void table_writer_start(TableWriter *writer) {
    if (writer->format == TABLE_NPY) {
        append_npy_header(writer);
    } else if (writer->format == TABLE_JSON) {
        buffer_append_char(&writer->line, '[');
    } else if (writer->format != TABLE_JSON_LINES) {
        TableCell *names = NEW_ARRAY(TableCell, writer->column_count);
        for (size_t i = 0; i < writer->column_count; i++) {
            names[i] = cell_text(writer->columns[i].name);
        }
        table_writer_add(writer, names);
        free(names);
    }
    write_line(writer);
}

void table_writer_add(TableWriter *writer, const TableCell *row) {
    switch (writer->format) {
    case TABLE_ALIGNED:
        hold_row(writer, row);
        break;
    case TABLE_CSV:
        for (size_t i = 0; i < writer->column_count; i++) {
            append_csv(&writer->line, row[i]);
            buffer_append_char(&writer->line, i + 1 < writer->column_count ? ',' : '\n');
        }
        break;
    case TABLE_JSON:
        buffer_append_text(&writer->line, writer->row_count > 0 ? ",\n" : "");
        append_json_row(writer, row);
        break;
    case TABLE_JSON_LINES:
        append_json_row(writer, row);
        buffer_append_char(&writer->line, '\n');
        break;
    case TABLE_NPY:
        append_npy_row(writer, row);
        break;
    }
    writer->row_count++;
    write_line(writer);
}

bool table_writer_finish(TableWriter *writer, Error *error) {
    write_held_rows(writer);
    if (writer->format == TABLE_JSON) {
        fputs("]\n", writer->file);
    }
    free(writer->widths);
    text_list_free(&writer->held);
    buffer_free(&writer->line);
    // A reader such as `head` may leave once it has had enough.
    return (fflush(writer->file) == 0 && !ferror(writer->file)) || errno == EPIPE ||
           error_from_errno(error, "cannot write the table");
}
