#include "server/api/monitor_api.h"

#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "base/trace.h"
#include "base/version.h"
#include "http/openapi.h"
#include "http/reply.h"
#include "server/replay/testing/scene_json_schema.h"

#define GAUGE(metric_name, text)                                                                             \
    { .name = (metric_name), .help = (text), .kind = METRIC_GAUGE }

enum {
    PROC_FILE_LIMIT = 4096
};

// Visits the entries of a folder of /proc, and returns their count. `visit` may be NULL.
static int visit_numbered(const char *path, void (*visit)(int number, void *context), void *context) {
    DIR *folder = opendir(path);
    if (!folder) {
        return 0;
    }
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int64_t number;
        if (!text_to_int(entry->d_name, &number)) {
            continue;
        }
        count++;
        if (visit) {
            visit((int)number, context);
        }
    }
    closedir(folder);
    return count;
}

static double resident_bytes(void) {
    Buffer text = {0};
    file_read("/proc/self/statm", PROC_FILE_LIMIT, &text, NULL);
    const char *second = strchr(buffer_text(&text), ' ');
    double pages = second ? strtod(second, NULL) : 0;
    buffer_free(&text);
    return pages * (double)sysconf(_SC_PAGESIZE);
}

static void measure_process(const App *app) {
    static Metric started = GAUGE("process_start_time_seconds", "When the server started, since 1970");
    static Metric resident = GAUGE("process_resident_memory_bytes", "Resident memory");
    static Metric heap = GAUGE("process_heap_bytes", "Memory allocated and not freed");
    static Metric descriptors = GAUGE("process_open_fds", "Open file descriptors");
    static Metric threads = GAUGE("process_threads", "Threads");
    static Metric cpu = {.name = "process_cpu_seconds_total", .help = "CPU time, user and system"};

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    metric_set(&cpu, (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                         (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6);
    struct mallinfo2 allocator = mallinfo2();
    metric_set(&heap, (double)(allocator.uordblks + allocator.hblkhd));
    metric_set(&started, app->started_unix_seconds);
    metric_set(&resident, resident_bytes());
    metric_set(&descriptors, visit_numbered("/proc/self/fd", NULL, NULL));
    metric_set(&threads, visit_numbered("/proc/self/task", NULL, NULL));
}

// Escapes as the Prometheus text format asks.
static void append_label_value(Buffer *out, const char *text) {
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
}

static void visit_variables(HostedWorld *world, void (*visit)(const Metric *, void *), void *context) {
    const Snapshot *snapshot = hosted_world_latest(world, NULL);
    for (size_t i = 0; i < snapshot->variable_count; i++) {
        Buffer labels = {0};
        buffer_append_text(&labels, "world=\"");
        append_label_value(&labels, hosted_world_name(world));
        buffer_append_text(&labels, "\",name=\"");
        append_label_value(&labels, snapshot->variables[i].name);
        buffer_append_char(&labels, '"');
        Metric variable = GAUGE("orrery_variable", "The variables of each world's rules");
        variable.labels = labels.data;
        variable.value = snapshot->variables[i].value;
        visit(&variable, context);
        buffer_free(&labels);
    }
    snapshot_release(snapshot);
}

static void visit_all_metrics(const App *app, void (*visit)(const Metric *, void *), void *context) {
    measure_process(app);

    metrics_visit(visit, context);
    WorldList worlds = host_list_worlds(app->host);
    for (size_t i = 0; i < worlds.count; i++) {
        visit_variables(worlds.items[i], visit, context);
    }
    world_list_free(&worlds);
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

// Appends the first line of a file about one of our threads.
static void read_thread_fact(int thread, const char *file, Buffer *text) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", thread, file);
    file_read(path, PROC_FILE_LIMIT, text, NULL);
    buffer_truncate(text, strcspn(buffer_text(text), "\n"));
}

static void write_thread(int thread, void *context) {
    JsonWriter *json = context;
    Buffer name = {0};
    Buffer schedule = {0};
    read_thread_fact(thread, "comm", &name);
    read_thread_fact(thread, "schedstat", &schedule);
    jw_object(json, NULL);
    jw_int(json, "id", thread);
    jw_string(json, "name", buffer_text(&name));
    jw_double(json, "cpu_seconds", strtod(buffer_text(&schedule), NULL) * 1e-9);
    jw_end(json);
    buffer_free(&name);
    buffer_free(&schedule);
}

static void get_stats(HttpRequest *request, void *context) {
    const App *app = context;
    Buffer body = {0};
    JsonWriter json = {.out = &body};
    jw_object(&json, NULL);
    jw_double(&json, "uptime", clock_unix_seconds() - app->started_unix_seconds);
    jw_array(&json, "metrics");
    visit_all_metrics(app, write_metric, &json);
    jw_end(&json);
    jw_array(&json, "threads");
    visit_numbered("/proc/self/task", write_thread, &json);
    jw_end(&json);
    jw_end(&json);
    http_reply_json(request, &body);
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

static void write_thread_name(int thread, void *context) {
    JsonWriter *json = context;
    Buffer name = {0};
    read_thread_fact(thread, "comm", &name);
    begin_trace_event(json, "thread_name", "M", thread);
    jw_object(json, "args");
    jw_string(json, "name", buffer_text(&name));
    jw_end(json);
    jw_end(json);
    buffer_free(&name);
}

static void get_trace(HttpRequest *request, void *context) {
    (void)context;
    Buffer body = {0};
    JsonWriter json = {.out = &body};
    jw_object(&json, NULL);
    jw_array(&json, "traceEvents");
    visit_numbered("/proc/self/task", write_thread_name, &json);
    trace_visit(write_span, &json);
    jw_end(&json);
    jw_end(&json);
    http_add_download_name(request, "orrery-trace.json");
    http_reply_json(request, &body);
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
    Buffer body = {0};
    JsonWriter json = {.out = &body};
    jw_object(&json, NULL);
    jw_array(&json, "lines");
    log_visit((uint64_t)after, write_log_line, &json);
    jw_end(&json);
    jw_end(&json);
    http_reply_json(request, &body);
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

static const HttpRoute routes[] = {
    {HTTP_GET, "/metrics", get_metrics, "Counters and gauges, for Prometheus", .content_type = "text/plain",
     .blocking = true},
    {HTTP_GET, "/api/stats", get_stats, "The same metrics as JSON, and the threads", .blocking = true},
    {HTTP_GET, "/api/trace", get_trace, "The latest stages of work, as a Chrome trace", .blocking = true},
    {HTTP_GET, "/api/log", get_log, "The latest lines of the log", .parameters = log_parameters},
    {HTTP_GET, "/openapi.json", get_openapi, "This API, as OpenAPI 3.1", .blocking = true},
    {HTTP_GET, "/scene.schema.json", get_scene_schema, "The JSON Schema of scene files", .blocking = true},
    {0},
};

void monitor_api_add_routes(App *app) {
    http_router_add(&app->router, "Server", routes, app);
}
