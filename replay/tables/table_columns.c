#include "replay/tables/table_columns.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

enum {
    MOST_WARNINGS = 10
};

// Doubles hold every whole number up to this.
static const double LARGEST_INTEGER = 0x1p53;

typedef struct Slice {
    const char *start;
    size_t size;
} Slice;

static Slice trimmed(const char *start, size_t size) {
    for (; size > 0 && *start == ' '; size--) {
        start++;
    }
    while (size > 0 && start[size - 1] == ' ') {
        size--;
    }
    return (Slice){start, size};
}

static bool slice_is(Slice slice, const char *word) {
    return word && strlen(word) == slice.size && strncasecmp(slice.start, word, slice.size) == 0;
}

// NumPy's savetxt puts "# " before its first heading.
static Slice name_in(const char *heading) {
    heading += strspn(heading, "# ");
    return trimmed(heading, strcspn(heading, "(["));
}

static Slice unit_in(const char *heading) {
    const char *bracket = strpbrk(heading, "([");
    return bracket ? trimmed(bracket + 1, strcspn(bracket + 1, ")]")) : (Slice){""};
}

int table_find_column(const TableReader *reader, const char *heading) {
    Slice name = name_in(heading);
    for (size_t i = 0; i < reader->column_count; i++) {
        if (slice_is(name, reader->columns[i].name)) {
            return (int)i;
        }
    }
    return -1;
}

static bool place_column(TableReader *reader, const char *heading, int place, Error *error) {
    int index = table_find_column(reader, heading);
    if (index < 0) {
        if (name_in(heading).size > 0 && reader->warnings->count < MOST_WARNINGS) {
            text_list_add_once(reader->warnings, "the column \"%.100s\" is passed over", heading);
        }
        return true;
    }
    const WantedColumn *column = &reader->columns[index];
    if (reader->places[index] >= 0) {
        return error_set(error, ERROR_INVALID, "there are two columns named \"%s\"", column->name);
    }
    Slice unit = unit_in(heading);
    if (column->unit && unit.size > 0 && !slice_is(unit, column->unit)) {
        return error_set(error, ERROR_INVALID, "the column \"%.100s\" must be in %s", heading, column->unit);
    }
    reader->places[index] = place;
    return true;
}

bool table_place_columns(TableReader *reader, const char *const *headings, size_t count, Error *error) {
    for (size_t i = 0; i < reader->column_count; i++) {
        reader->places[i] = -1;
    }
    for (size_t i = 0; i < count; i++) {
        if (!place_column(reader, headings[i], (int)i, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < reader->column_count; i++) {
        if (reader->columns[i].is_required && reader->places[i] < 0) {
            return error_set(error, ERROR_INVALID, "the column \"%s\" is missing", reader->columns[i].name);
        }
    }
    return true;
}

static bool read_number(const WantedColumn *column, TableCell *cell, Error *error) {
    double value = cell->number;
    if (cell->type == CELL_TEXT) {
        bool is_true = strcasecmp(cell->text, "true") == 0;
        if (column->type == CELL_INTEGER && (is_true || strcasecmp(cell->text, "false") == 0)) {
            value = is_true;
        } else if (!text_to_double(cell->text, &value)) {
            return error_set(error, ERROR_INVALID, "%s: expected a number, not \"%.100s\"", column->name,
                             cell->text);
        }
    }
    if (!isfinite(value)) {
        return error_set(error, ERROR_INVALID, "%s: expected a finite number, not %g", column->name, value);
    }
    if (column->type == CELL_INTEGER && (value != floor(value) || fabs(value) > LARGEST_INTEGER)) {
        return error_set(error, ERROR_INVALID, "%s: expected a whole number, not %.17g", column->name, value);
    }
    *cell = column->type == CELL_INTEGER ? cell_integer((int64_t)value) : cell_double(value);
    return true;
}

static bool give_type(const WantedColumn *column, TableCell *cell, Arena *arena, Error *error) {
    if (column->type == CELL_NULL || (cell->type == CELL_TEXT && !cell->text[0])) {
        cell->type = CELL_NULL;
    }
    if (cell->type == CELL_NULL) {
        return !column->is_required || error_set(error, ERROR_INVALID, "%s is empty", column->name);
    }
    if (column->type != CELL_TEXT) {
        return read_number(column, cell, error);
    }
    if (cell->type == CELL_DOUBLE) {
        *cell = cell_text(arena_copy_text(arena, text_from_double(cell->number).text));
    }
    return text_is_utf8(cell->text, strlen(cell->text)) ||
           error_set(error, ERROR_INVALID,
                     "%s is not UTF-8: save the table as UTF-8 (\"CSV UTF-8\" in Excel)", column->name);
}

bool table_take_row(TableReader *reader, TableCell *cells, Error *error) {
    Arena arena = {0};
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < reader->column_count; i++) {
        is_sound = give_type(&reader->columns[i], &cells[i], &arena, error);
    }
    is_sound = is_sound && reader->visit(reader, cells, error);
    arena_free(&arena);
    return is_sound || table_blame_row(reader, error);
}

bool table_blame_row(const TableReader *reader, Error *error) {
    return error_prefix(error, "%s %" PRId64, reader->row_word, reader->row);
}
