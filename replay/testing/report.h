// A suite's results (an array of result.h's) as JUnit XML, and as one HTML page that needs no network.
#pragma once

#include "replay/testing/result.h"

typedef struct Tally {
    size_t passed, failed, errors, unjudged;
    double seconds;
    CheckStatus status;
} Tally;

Tally results_tally(const json_t *results);
// Such as "12 passed, 1 failed".
void tally_describe(const Tally *tally, Buffer *text);

void report_write_junit(const json_t *results, Buffer *xml);
void report_write_html(const json_t *results, const char *engine, Buffer *page);
// The error over time, from a check's "comparison", as inline SVG.
void report_write_plot(const json_t *comparison, Buffer *page);

// The least of 1, 2 or 5 times a power of ten that is at least `value`, which is positive.
double round_up_plainly(double value);
