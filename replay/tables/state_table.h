// A run's states as tables, a tick at a time: what `sql` queries and `export` writes.
#pragma once

#include "replay/diff/causes.h"
#include "replay/history_cursor.h"
#include "replay/tables/table_writer.h"
#include "sim/formats/documents.h"

// Every table starts with these columns. In the third is a name, or a first name.
enum {
    COLUMN_TICK,
    COLUMN_TIME,
    COLUMN_NAME
};

typedef struct StateTable {
    const char *name;        // in SQL
    const char *export_name; // for --table
    const Column *columns;
    size_t column_count;
    unsigned snapshot_flags;
    // Appends the rows of a snapshot, whose texts last as long as it does. NULL for the table of events.
    void (*add_rows)(const Snapshot *snapshot, const NameFilter *filter, TableCellList *cells);
} StateTable;

// Ends with a zeroed entry. The first is of bodies.
extern const StateTable state_tables[];

// Set the first five members, and zero the rest.
typedef struct StateReader {
    const StateTable *table;
    RunRef run;
    double rate;
    NameFilter filter;
    const Cancel *cancel;

    TableCellList cells; // the rows of the tick that was read last, one after another
    HistoryCursor *cursor;
    const Snapshot *snapshot;
    Arena texts;
} StateReader;

// Where another engine made the run, a tick with no stored pose has no rows.
bool state_reader_read(StateReader *reader, int64_t tick, Error *error);
void state_reader_free(StateReader *reader);
