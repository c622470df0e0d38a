// Pictures of what went wrong, for the report.
#pragma once

#include "replay/testing/runner.h"

// Adds to a failed check how the runs differ, with a picture of the first as a ghost over the second.
void check_explain(json_t *check, const RunRef runs[2], const Comparison *comparison,
                   const TestOptions *options);
// Adds a picture of a tick, if pictures are wanted and can be drawn. It is a close look at `body`,
// or the default view if that is NULL. `ghost` may be NULL.
void check_illustrate(json_t *check, RunRef run, const RunRef *ghost, int64_t tick, const char *body,
                      const TestOptions *options);
