// The columns that are wanted of a table, and how a file's headings and cells become those.
#pragma once

#include "base/arena.h"
#include "replay/tables/table_writer.h"

typedef struct WantedColumn {
    const char *name;
    CellType type;    // CELL_TEXT, CELL_INTEGER or CELL_DOUBLE. CELL_NULL: it is known, and not read
    const char *unit; // the only one that its heading may state, as in "x (m)"; or NULL
    bool is_required;
} WantedColumn;

typedef struct TableReader TableReader;

// `cells` go with the reader's columns, and last until it returns. Each is of its column's type, or is
// CELL_NULL if it is empty or absent. A required one never is. Numbers are finite.
typedef bool TableRowVisit(TableReader *reader, const TableCell *cells, Error *error);

// Set the first five members, and zero the rest.
struct TableReader {
    const WantedColumn *columns;
    size_t column_count;
    TableRowVisit *visit;
    void *context;
    TextList *warnings;

    int *places;          // where the file has each column, or -1; only while it is read
    const char *row_word; // "line" or "row"
    int64_t row;          // the one being read, from 1
};

// These are for the formats.

// The column that a heading names, whatever its unit, or -1.
int table_find_column(const TableReader *reader, const char *heading);
// Sets the reader's `places`. Fails if a required column is missing, or one is there twice or in other units.
bool table_place_columns(TableReader *reader, const char *const *headings, size_t count, Error *error);
// Checks a row whose cells are CELL_NULL, CELL_DOUBLE or CELL_TEXT, gives them their columns' types, and
// visits it.
bool table_take_row(TableReader *reader, TableCell *cells, Error *error);
// Puts the place of the row in front of the error, and returns false.
bool table_blame_row(const TableReader *reader, Error *error);
