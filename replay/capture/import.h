// Makes a capture of a `bodies` table, as `orrery export` writes it, and a scene that gives the shapes.
#pragma once

#include "replay/history.h"

enum {
    IMPORT_MOST_EMPTY_TICKS = 1000000 // each takes a row of the recording, though the table has none for it
};

typedef struct ImportOptions {
    const char *engine;
    bool is_y_up;    // the table's frame; the scene's is Z up as ever
    bool is_w_first; // its quaternions are w, x, y, z, even under the headings qx, qy, qz, qw
    bool holds;      // a body is there for the whole run, and not only from its first row to its last
    const Cancel *cancel;
} ImportOptions;

typedef struct ImportSummary {
    size_t rows, bodies;
    int64_t first_tick, last_tick;
} ImportSummary;

// Adds one run to the history. After a failure, that may be there in part.
bool import_table(const Buffer *table, const Scene *scene, const ImportOptions *options, History *history,
                  ImportSummary *summary, TextList *warnings, Error *error);
