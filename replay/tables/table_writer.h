// Writes rows of cells as a table for people, or as CSV, JSON, JSON Lines or a NumPy record array.
#pragma once

#include <stdio.h>

#include "base/text.h"

typedef enum CellType {
    CELL_NULL,
    CELL_INTEGER,
    CELL_FLOAT, // float32, written as the shortest text that reads back to it
    CELL_DOUBLE,
    CELL_TEXT,
} CellType;

typedef struct TableCell {
    CellType type;
    union {
        int64_t integer;
        double number;
        const char *text;
    };
} TableCell;

typedef ARRAY(TableCell) TableCellList;

static inline TableCell cell_integer(int64_t value) {
    return (TableCell){.type = CELL_INTEGER, .integer = value};
}

static inline TableCell cell_float(float value) {
    return (TableCell){.type = CELL_FLOAT, .number = value};
}

static inline TableCell cell_double(double value) {
    return (TableCell){.type = CELL_DOUBLE, .number = value};
}

static inline TableCell cell_text(const char *text) {
    return (TableCell){.type = text ? CELL_TEXT : CELL_NULL, .text = text};
}

typedef struct Column {
    const char *name;
    CellType type; // only npy needs it
} Column;

typedef enum TableFormat {
    TABLE_ALIGNED,
    TABLE_CSV,
    TABLE_JSON,
    TABLE_JSON_LINES,
    TABLE_NPY,
} TableFormat;

// Set the first four members, and zero the rest.
typedef struct TableWriter {
    TableFormat format;
    FILE *file;
    const Column *columns;
    size_t column_count;

    size_t row_count;
    size_t *widths; // in characters
    TextList held;  // an aligned table's cells
    Buffer line;
} TableWriter;

// For npy, whose header needs the number of rows and the longest texts: give it each row before it starts.
void table_writer_measure(TableWriter *writer, const TableCell *row);
void table_writer_start(TableWriter *writer);
void table_writer_add(TableWriter *writer, const TableCell *row);
// Frees it too. Fails if anything could not be written.
bool table_writer_finish(TableWriter *writer, Error *error);
