// Runs a scene's variants, and sums up their outcomes. The result of one run is a JSON tree:
//
//     {"values": {"seed": 3}, "status", "hash", "expectations": [{"name", "held", "tick"}],
//      "measures": {"crate.z": 0.5}, "drift": {"position", "rotation", "passes_1mm"}, "problems": []}
//
// `drift` is how far a perturbed run gets from the plain one.
#pragma once

#include "replay/sweep/variants.h"
#include "replay/tables/table_writer.h"
#include "replay/testing/test_spec.h"

typedef struct Measure {
    const char *text;
    Condition *condition;
} Measure;

typedef struct Sweep {
    RunSource source;
    TestSpec spec;
    Variants variants;
    int64_t ticks;
    ARRAY(Measure) measures;
    const Cancel *cancel;
} Sweep;

// Any number of threads may call it. The caller releases the result.
json_t *sweep_run_variant(const Sweep *sweep, size_t index);

// One row for each result.
bool sweep_write_table(const json_t *results, TableFormat format, FILE *out, Error *error);
// {"expectations": [{"name", "held", "runs", "fragile"}], "drift", "tolerance"}. The caller releases it.
json_t *sweep_summarize(const json_t *results);
void sweep_summary_describe(const json_t *summary, TextList *lines);
