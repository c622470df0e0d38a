#include "server/api/world_metrics.h"

static double ticks_of(const WorldStatus *status) {
    return (double)status->ticks_taken;
}

static double tick_seconds_of(const WorldStatus *status) {
    return (double)status->tick_nanoseconds / 1e9;
}

static double overruns_of(const WorldStatus *status) {
    return (double)status->overruns;
}

static double lost_ticks_of(const WorldStatus *status) {
    return (double)status->lost_ticks;
}

static const struct {
    const char *name, *help;
    double (*read)(const WorldStatus *status);
} counters[] = {
    {"orrery_world_ticks_total", "Ticks simulated by each world", ticks_of},
    {"orrery_world_tick_seconds_total", "Time that each world's ticks took", tick_seconds_of},
    {"orrery_world_overruns_total", "Times that each world fell further behind than it may catch up",
     overruns_of},
    {"orrery_world_lost_ticks_total", "Wall time that each world gave up, in ticks", lost_ticks_of},
};

// Escapes as the Prometheus text format asks.
static void append_label(Buffer *out, const char *name, const char *text) {
    buffer_printf(out, "%s%s=\"", out->size ? "," : "", name);
    for (; *text; text++) {
        if (*text == '\n') {
            buffer_append_text(out, "\\n");
            continue;
        }
        if (*text == '\\' || *text == '"') {
            buffer_append_char(out, '\\');
        }
        buffer_append_char(out, *text);
    }
    buffer_append_char(out, '"');
}

// `variable` may be NULL.
static void visit_labelled(Metric metric, const HostedWorld *world, const char *variable, MetricVisit *visit,
                           void *context) {
    Buffer labels = {0};
    append_label(&labels, "world", hosted_world_name(world));
    if (variable) {
        append_label(&labels, "name", variable);
    }
    metric.labels = labels.data;
    visit(&metric, context);
    buffer_free(&labels);
}

static void visit_variables(HostedWorld *world, MetricVisit *visit, void *context) {
    const Snapshot *snapshot = hosted_world_latest(world, NULL);
    for (size_t i = 0; i < snapshot->variable_count; i++) {
        Metric metric = {"orrery_variable", "The variables of each world's rules", METRIC_GAUGE,
                         .value = snapshot->variables[i].value};
        visit_labelled(metric, world, snapshot->variables[i].name, visit, context);
    }
    snapshot_release(snapshot);
}

void world_metrics_visit(Host *host, MetricVisit *visit, void *context) {
    WorldList worlds = host_list_worlds(host);
    for (size_t counter = 0; counter < COUNT_OF(counters); counter++) {
        for (size_t i = 0; i < worlds.count; i++) {
            WorldStatus status = hosted_world_status(worlds.items[i]);
            Metric metric = {counters[counter].name, counters[counter].help,
                             .value = counters[counter].read(&status)};
            if (!status.recorded) {
                visit_labelled(metric, worlds.items[i], NULL, visit, context);
            }
        }
    }
    for (size_t i = 0; i < worlds.count; i++) {
        visit_variables(worlds.items[i], visit, context);
    }
    world_list_free(&worlds);
}
