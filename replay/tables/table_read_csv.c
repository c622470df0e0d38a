// CSV as in RFC 4180, and as spreadsheets and scripts stray from it: any line ends and separator, titles
// above the header, empty rows, comments and spaces around cells.
#include <math.h>

#include "replay/tables/spelt_number.h"
#include "replay/tables/table_formats.h"

enum {
    MOST_LINES_ABOVE_HEADER = 100
};

// A space stands for any run of spaces and tabs.
static const char separators[] = ",;\t| ";

typedef struct Records {
    const char *next;
    char separator;
    int64_t line, next_line;    // of the record that was read, and of the one after it
    bool has_open_quote;        // it ran to the end of the file
    Buffer text;                // its fields, each with a NUL after it
    ARRAY(const char *) fields; // into that
} Records;

static bool is_line_end(char character) {
    return character == '\n' || character == '\r';
}

static const char *pass_line_end(Records *records, const char *at) {
    records->next_line++;
    return at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
}

static bool is_padding(const Records *records, char character) {
    return character == ' ' || (character == '\t' && records->separator != '\t');
}

static bool ends_field(const Records *records, char character) {
    return !character || is_line_end(character) || character == records->separator ||
           (records->separator == ' ' && character == '\t');
}

// From after the opening quote to after the closing one.
static const char *read_quoted(Records *records, const char *at) {
    while (*at && (at[0] != '"' || at[1] == '"')) {
        buffer_append_char(&records->text, *at);
        at = is_line_end(*at) ? pass_line_end(records, at) : at + (*at == '"' ? 2 : 1);
    }
    records->has_open_quote = !*at;
    return *at ? at + 1 : at;
}

static const char *read_field(Records *records, const char *at) {
    while (is_padding(records, *at)) {
        at++;
    }
    at = *at == '"' ? read_quoted(records, at + 1) : at;
    size_t size = 0, kept = 0;
    for (; !ends_field(records, at[size]); size++) {
        kept = is_padding(records, at[size]) ? kept : size + 1;
    }
    buffer_append(&records->text, at, kept);
    buffer_append_char(&records->text, '\0');
    return at + size;
}

// False at the end of the file.
static bool read_record(Records *records) {
    if (!*records->next) {
        return false;
    }
    records->line = records->next_line;
    records->has_open_quote = false;
    buffer_truncate(&records->text, 0);
    const char *at = read_field(records, records->next);
    while (*at && !is_line_end(*at)) {
        at = read_field(records, at + 1);
    }
    records->next = *at ? pass_line_end(records, at) : at;
    records->fields.count = 0;
    for (size_t start = 0; start < records->text.size; start += strlen(records->text.data + start) + 1) {
        ARRAY_PUSH(&records->fields, records->text.data + start);
    }
    return true;
}

typedef struct Header {
    const char *start;
    int64_t line;
    char separator;
    size_t required_count; // of the required columns, how many it names
} Header;

static void go_to_header(Records *records, Header header) {
    records->next = header.start;
    records->next_line = header.line;
    records->separator = header.separator;
    read_record(records);
}

static size_t count_required(const TableReader *reader, const Records *records) {
    size_t count = 0;
    for (size_t i = 0; i < records->fields.count; i++) {
        int column = table_find_column(reader, records->fields.items[i]);
        count += column >= 0 && reader->columns[column].is_required;
    }
    return count;
}

// The first line and separator that name the most of the required columns.
static Header find_header(const TableReader *reader, const char *text, Records *records) {
    Header best = {0};
    for (int64_t line = 1; *text && line <= MOST_LINES_ABOVE_HEADER + 1; line++) {
        for (const char *separator = separators; *separator; separator++) {
            Header header = {text, line, *separator};
            go_to_header(records, header);
            header.required_count = count_required(reader, records);
            best = header.required_count > best.required_count ? header : best;
        }
        text += strcspn(text, "\r\n");
        text = *text ? pass_line_end(records, text) : text;
    }
    return best;
}

static bool fail_for_lack_of_header(const TableReader *reader, Error *error) {
    ARRAY(const char *) names = {0};
    for (size_t i = 0; i < reader->column_count; i++) {
        if (reader->columns[i].is_required) {
            ARRAY_PUSH(&names, reader->columns[i].name);
        }
    }
    Buffer list = {0};
    text_append_list(&list, names.items, names.count, "and");
    error_set(error, ERROR_INVALID, "no line names the columns, which must include %s", buffer_text(&list));
    buffer_free(&list);
    ARRAY_FREE(&names);
    return false;
}

typedef struct Csv {
    TableReader *reader;
    Records records;
    Header header;
    size_t width; // of the header, to its last heading
    DecimalMarks marks;
    TableCell *cells;
} Csv;

static size_t count_to_last_filled(const Records *records) {
    size_t count = records->fields.count;
    while (count > 0 && !records->fields.items[count - 1][0]) {
        count--;
    }
    return count;
}

// "" where the record is too short, or the file lacks the column.
static const char *field_of(const Csv *csv, size_t column) {
    int place = csv->reader->places[column];
    return place >= 0 && (size_t)place < csv->records.fields.count ? csv->records.fields.items[place] : "";
}

// Not an empty row, a comment, a code fence, or the header again where two files were joined.
static bool holds_data(const Csv *csv) {
    const Records *records = &csv->records;
    const char *first = records->fields.items[0];
    bool is_remark =
        (*first == '#' || text_starts_with(first, "```")) &&
        (records->fields.count < csv->width || text_starts_with(first, "# ") || text_equal(first, "#"));
    return count_to_last_filled(records) > 0 && !is_remark &&
           (table_find_column(csv->reader, field_of(csv, 0)) != 0 ||
            count_required(csv->reader, records) < csv->header.required_count);
}

static bool is_numeric(const WantedColumn *column) {
    return column->type == CELL_INTEGER || column->type == CELL_DOUBLE;
}

static void survey_decimal_marks(Csv *csv) {
    csv->marks.prefers_comma = csv->header.separator == ';';
    for (go_to_header(&csv->records, csv->header); read_record(&csv->records);) {
        size_t count = holds_data(csv) ? csv->reader->column_count : 0;
        for (size_t i = 0; i < count; i++) {
            if (is_numeric(&csv->reader->columns[i])) {
                decimal_marks_note(&csv->marks, field_of(csv, i));
            }
        }
    }
}

static bool read_cell(Csv *csv, size_t index, Error *error) {
    const WantedColumn *column = &csv->reader->columns[index];
    const char *text = field_of(csv, index);
    // A leading apostrophe keeps a spreadsheet from taking the text for a formula.
    csv->cells[index] = cell_text(text + (*text == '\''));
    double value = NAN;
    if (is_numeric(column) && *text &&
        !spelt_number_read(text, csv->marks, column->type == CELL_INTEGER, &value, error)) {
        return error_prefix(error, "%s", column->name);
    }
    csv->cells[index] = isnan(value) ? csv->cells[index] : cell_double(value);
    return true;
}

static bool read_cells(Csv *csv, Error *error) {
    const Records *records = &csv->records;
    if (records->has_open_quote) {
        return error_set(error, ERROR_INVALID, "a quote is never closed");
    }
    if (count_to_last_filled(records) > csv->width) {
        return error_set(error, ERROR_INVALID, "it has %zu cells, and the header has %zu%s",
                         count_to_last_filled(records), csv->width,
                         records->separator == ',' ? "; a name or number with a comma needs quotes" : "");
    }
    for (size_t i = 0; i < csv->reader->column_count; i++) {
        if (!read_cell(csv, i, error)) {
            return false;
        }
    }
    return true;
}

static bool read_header(Csv *csv, Error *error) {
    Records *records = &csv->records;
    go_to_header(records, csv->header);
    csv->reader->row = records->line;
    // With spaces between the headings, the "#" that NumPy's savetxt puts before them is a field.
    size_t marks = records->separator == ' ' && text_equal(records->fields.items[0], "#");
    csv->width = count_to_last_filled(records) - marks;
    return table_place_columns(csv->reader, records->fields.items + marks, csv->width, error) ||
           table_blame_row(csv->reader, error);
}

static bool read_rows(Csv *csv, Error *error) {
    for (go_to_header(&csv->records, csv->header); read_record(&csv->records);) {
        csv->reader->row = csv->records.line;
        if (!holds_data(csv)) {
            continue;
        }
        if (!read_cells(csv, error)) {
            return table_blame_row(csv->reader, error);
        }
        if (!table_take_row(csv->reader, csv->cells, error)) {
            return false;
        }
    }
    return true;
}

bool table_read_csv(TableReader *reader, const char *text, Error *error) {
    Csv csv = {.reader = reader, .cells = NEW_ARRAY(TableCell, reader->column_count)};
    csv.header = find_header(reader, text, &csv.records);
    bool is_read = csv.header.start ? read_header(&csv, error) : fail_for_lack_of_header(reader, error);
    if (is_read) {
        survey_decimal_marks(&csv);
        is_read = read_rows(&csv, error);
    }
    buffer_free(&csv.records.text);
    ARRAY_FREE(&csv.records.fields);
    free(csv.cells);
    return is_read;
}
