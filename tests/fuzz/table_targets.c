// The tables that `orrery import` reads.
#include <stdio.h>

#include "replay/capture/import.h"
#include "replay/history_cursor.h"
#include "replay/tables/table_reader.h"
#include "tests/fuzz/fuzz.h"

static bool check_cells(TableReader *reader, const TableCell *cells, Error *error) {
    (void)error;
    for (size_t i = 0; i < reader->column_count; i++) {
        const WantedColumn *column = &reader->columns[i];
        ASSERT(cells[i].type == column->type || (cells[i].type == CELL_NULL && !column->is_required));
        ASSERT(cells[i].type != CELL_DOUBLE || isfinite(cells[i].number));
        ASSERT(cells[i].type != CELL_TEXT || text_is_utf8(cells[i].text, strlen(cells[i].text)));
    }
    return true;
}

// The formats alone, which are a hundred times quicker to try than a whole import.
static void run_cells(const Buffer *input) {
    static const WantedColumn columns[] = {{"tick", CELL_INTEGER, NULL, true},
                                           {"name", CELL_TEXT, NULL, true},
                                           {"x", CELL_DOUBLE, "m"},
                                           {"y", CELL_TEXT},
                                           {"z", CELL_NULL}};
    TextList warnings = {0};
    TableReader reader = {columns, COUNT_OF(columns), check_cells, NULL, &warnings};
    Error error = {0};
    expect_verdict(table_read(&reader, input, &error), &error);
    text_list_free(&warnings);
}

// A table of a few bytes may name a tick a million on, and writing so many would stall the search.
static bool has_long_number(const Buffer *input) {
    for (const char *at = input->data; at < input->data + input->size; at++) {
        if (strspn(at, "0123456789") > 4 && (at == input->data || !strchr(".0123456789", at[-1]))) {
            return true;
        }
    }
    return false;
}

static void run_table(const Buffer *input) {
    if (has_long_number(input)) {
        return;
    }
    const Scene *scene = fixture_scene();
    History *history = history_create(&(HistoryOptions){.library = scene->library}, NULL);
    ImportOptions options = {"fuzz", input->size & 1, input->size & 2, input->size & 4};
    ImportSummary summary;
    TextList warnings = {0};
    Error error = {0};
    if (expect_verdict(import_table(input, scene, &options, history, &summary, &warnings, &error), &error)) {
        const int64_t ticks[] = {0, summary.last_tick / 2, summary.last_tick};
        for (size_t i = 0; i < COUNT_OF(ticks); i++) {
            const Snapshot *snapshot = history_snapshot(history, 1, ticks[i], SNAPSHOT_CONTACTS, NULL, NULL);
            ASSERT(snapshot);
            exercise_snapshot(snapshot);
            snapshot_release(snapshot);
        }
    }
    text_list_free(&warnings);
    ASSERT(history_close(history, NULL));
}

static void make_npy(Seeds *seeds) {
    static const Column columns[] = {{"tick", CELL_INTEGER},
                                     {"name", CELL_TEXT},
                                     {"x", CELL_FLOAT},
                                     {"y", CELL_DOUBLE},
                                     {"z", CELL_INTEGER}};
    const TableCell row[] = {cell_integer(2), cell_text("crate"), cell_float(1), cell_double(2),
                             cell_integer(3)};
    char *bytes = NULL;
    size_t size = 0;
    TableWriter writer = {TABLE_NPY, open_memstream(&bytes, &size), columns, COUNT_OF(columns)};
    table_writer_measure(&writer, row);
    table_writer_start(&writer);
    table_writer_add(&writer, row);
    ASSERT(table_writer_finish(&writer, NULL) && fclose(writer.file) == 0);
    seeds_add(seeds, bytes, size);
    free(bytes);
}

const FuzzTarget table_targets[] = {
    {"table_cells", run_cells, INPUT_TEXT, "tests/fuzz/inputs/table/*", make_npy},
    {"table", run_table, INPUT_TEXT, .make_seeds = make_npy},
    {0},
};
