// Named numbers about the running program, for /metrics and the stats page. Thread-safe.
//
//     static Metric frames = {.name = "orrery_frames_total", .help = "Frames drawn"};
//     metric_add(&frames, 1);
//
// A metric is a static variable that lists itself the first time it changes.
#pragma once

#include <stdbool.h>

typedef enum MetricKind {
    METRIC_COUNTER,
    METRIC_GAUGE
} MetricKind;

typedef struct Metric {
    const char *name; // in Prometheus style
    const char *help;
    MetricKind kind;
    const char *labels; // optional and fixed, such as `stage="solve"`; several metrics then share a name
    double value;       // read it with metric_value
    bool listed;
    struct Metric *next;
} Metric;

void metric_add(Metric *metric, double amount);
void metric_set(Metric *metric, double value);
double metric_value(const Metric *metric);

// Visits every metric in order of name.
void metrics_visit(void (*visit)(const Metric *metric, void *context), void *context);
