// Runs a user's SQL over a recording, with the tables of state_table.h beside the file's own.
#pragma once

#include "replay/tables/state_table.h"

// `sql` is one statement that only reads. `path` is the file that `run` is in.
bool sql_query_run(const char *path, RunRef run, const char *sql, TableFormat format, FILE *out,
                   const Cancel *cancel, Error *error);
