// Runs a user's SQL over a recording, with the tables of state_table.h beside the file's own.
#pragma once

#include "base/progress.h"
#include "replay/tables/state_table.h"

typedef struct SqlQuery {
    const char *path; // of the recording that `run` is in
    RunRef run;
    const char *sql; // one statement that only reads
    TableFormat format;
    FILE *out;
    const Cancel *cancel;
    const Progress *progress;
} SqlQuery;

bool sql_query_run(const SqlQuery *query, Error *error);
