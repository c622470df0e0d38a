// Times stages of work, for the stats page and its Chrome trace. Thread-safe.
//
//     static TraceStage solving = TRACE_STAGE("solve");
//     TraceSpan span = trace_begin(&solving);
//     ...
//     trace_end(span);
//
// A span is opaque and nothing flows back from it, so the simulation core may use these.
#pragma once

#include <stdint.h>

#include "base/metrics.h"

typedef struct TraceStage {
    const char *name;
    Metric seconds;
} TraceStage;

#define TRACE_STAGE(name)                                                                                    \
    {                                                                                                        \
        name, {                                                                                              \
            "orrery_stage_seconds_total", "Time spent in each stage of work", METRIC_COUNTER,                \
                "stage=\"" name "\"", 0, false, 0                                                            \
        }                                                                                                    \
    }

typedef struct TraceSpan {
    TraceStage *stage;
    int64_t start_nanoseconds;
} TraceSpan;

// Off until this is called, so that batch commands pay nothing.
void trace_enable(void);
// For work on the calling thread that is too fine to time: threads would only wait for each other to say so.
void trace_mute(bool is_muted);
TraceSpan trace_begin(TraceStage *stage);
void trace_end(TraceSpan span);

typedef struct TraceRecord {
    const char *name;
    int thread;
    int64_t start_nanoseconds, nanoseconds;
} TraceRecord;

// Visits the latest spans, oldest first.
void trace_visit(void (*visit)(const TraceRecord *record, void *context), void *context);
