// The routes about the server itself: metrics, the trace, the log, and the descriptions of its API and
// scenes.
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/trace.h"
#include "base/version.h"
#include "http/openapi.h"
#include "http/reply.h"
#include "replay/testing/scene_json_schema.h"
#include "server/api/process_facts.h"
#include "server/api/route_support.h"
#include "server/api/routes.h"
#include "server/api/world_metrics.h"

static void visit_all_metrics(const App *app, void (*visit)(const Metric *, void *), void *context) {
    process_measure(app->started_unix_seconds);
    metrics_visit(visit, context);
    world_metrics_visit(app->host, visit, context);
}

static const char *kind_name(const Metric *metric) {
    return metric->kind == METRIC_GAUGE ? "gauge" : "counter";
}

typedef struct Exposition {
    Buffer text;
    const char *last_name;
} Exposition;

static void write_sample(const Metric *metric, void *context) {
    Exposition *page = context;
    if (!text_equal(page->last_name, metric->name)) {
        buffer_printf(&page->text, "# HELP %s %s\n# TYPE %s %s\n", metric->name, metric->help, metric->name,
                      kind_name(metric));
        page->last_name = metric->name;
    }
    buffer_append_text(&page->text, metric->name);
    if (metric->labels) {
        buffer_printf(&page->text, "{%s}", metric->labels);
    }
    buffer_printf(&page->text, " %s\n", text_from_double(metric_value(metric)).text);
}

static void get_metrics(HttpRequest *request, void *context) {
    Exposition page = {.last_name = ""};
    visit_all_metrics(context, write_sample, &page);
    http_reply(request, 200, "text/plain; version=0.0.4; charset=utf-8", &page.text);
}

static void write_metric(const Metric *metric, void *context) {
    JsonWriter *json = context;
    jw_object(json, NULL);
    jw_string(json, "name", metric->name);
    jw_string(json, "labels", metric->labels ? metric->labels : "");
    jw_string(json, "type", kind_name(metric));
    jw_string(json, "help", metric->help);
    jw_double(json, "value", metric_value(metric));
    jw_end(json);
}

static void write_thread(const ThreadFacts *thread, void *context) {
    JsonWriter *json = context;
    jw_object(json, NULL);
    jw_int(json, "id", thread->id);
    jw_string(json, "name", thread->name);
    jw_double(json, "cpu_seconds", thread->cpu_seconds);
    jw_end(json);
}

static void get_stats(HttpRequest *request, void *context) {
    const App *app = context;
    JsonReply reply;
    JsonWriter *json = json_reply_begin(&reply);
    jw_double(json, "uptime", clock_unix_seconds() - app->started_unix_seconds);
    jw_array(json, "metrics");
    visit_all_metrics(app, write_metric, json);
    jw_end(json);
    jw_array(json, "threads");
    process_visit_threads(write_thread, json);
    jw_end(json);
    json_reply_send(&reply, request, 200);
}

static void begin_trace_event(JsonWriter *json, const char *name, const char *phase, int thread) {
    jw_object(json, NULL);
    jw_string(json, "name", name);
    jw_string(json, "ph", phase);
    jw_int(json, "pid", 1);
    jw_int(json, "tid", thread);
}

static void write_span(const TraceRecord *record, void *context) {
    JsonWriter *json = context;
    begin_trace_event(json, record->name, "X", record->thread);
    jw_double(json, "ts", (double)record->start_nanoseconds / 1000);
    jw_double(json, "dur", (double)record->nanoseconds / 1000);
    jw_end(json);
}

static void write_thread_name(const ThreadFacts *thread, void *context) {
    JsonWriter *json = context;
    begin_trace_event(json, "thread_name", "M", thread->id);
    jw_object(json, "args");
    jw_string(json, "name", thread->name);
    jw_end(json);
    jw_end(json);
}

static void get_trace(HttpRequest *request, void *context) {
    (void)context;
    JsonReply reply;
    JsonWriter *json = json_reply_begin(&reply);
    jw_array(json, "traceEvents");
    process_visit_threads(write_thread_name, json);
    trace_visit(write_span, json);
    jw_end(json);
    http_add_download_name(request, "orrery-trace.json");
    json_reply_send(&reply, request, 200);
}

static void write_log_line(const LogLine *line, void *context) {
    JsonWriter *json = context;
    jw_object(json, NULL);
    jw_int(json, "number", (int64_t)line->number);
    jw_double(json, "time", line->unix_seconds);
    jw_string(json, "level", log_level_name(line->level));
    jw_string(json, "text", line->text);
    jw_end(json);
}

static void get_log(HttpRequest *request, void *context) {
    (void)context;
    Error error;
    int64_t after = 0;
    if (!http_query_int(request, "after", 0, INT64_MAX, &after, &error)) {
        http_reply_error(request, &error);
        return;
    }
    JsonReply reply;
    JsonWriter *json = json_reply_begin(&reply);
    jw_array(json, "lines");
    log_visit((uint64_t)after, write_log_line, json);
    jw_end(json);
    json_reply_send(&reply, request, 200);
}

static void get_openapi(HttpRequest *request, void *context) {
    const App *app = context;
    Buffer body = {0};
    openapi_write(&(JsonWriter){.out = &body, .indented_levels = 4}, &app->router, "Orrery", ORRERY_VERSION);
    http_reply_json(request, &body);
}

static void get_scene_schema(HttpRequest *request, void *context) {
    (void)context;
    Buffer body = {0};
    scene_json_schema_write(&body);
    http_reply_json(request, &body);
}

static const HttpParameter log_parameters[] = {{"after", HTTP_INTEGER, "Only lines after this number"}, {0}};

const HttpRoute monitor_routes[] = {
    {HTTP_GET, "/metrics", get_metrics, "Counters and gauges, for Prometheus", .content_type = "text/plain",
     .blocking = true},
    {HTTP_GET, "/api/stats", get_stats, "The same metrics as JSON, and the threads", .blocking = true},
    {HTTP_GET, "/api/trace", get_trace, "The latest stages of work, as a Chrome trace", .blocking = true},
    {HTTP_GET, "/api/log", get_log, "The latest lines of the log", .parameters = log_parameters},
    {HTTP_GET, "/openapi.json", get_openapi, "This API, as OpenAPI 3.1", .blocking = true},
    {HTTP_GET, "/scene.schema.json", get_scene_schema, "The JSON Schema of scene files", .blocking = true},
    {0},
};
