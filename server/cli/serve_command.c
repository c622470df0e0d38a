#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/memory_reserve.h"
#include "base/trace.h"
#include "http/server.h"
#include "render_offscreen/frames/frame_service.h"
#include "server/cli/cli.h"
#include "server/cli/replay_options.h"
#include "server/cli/token_file.h"
#include "server/lifecycle.h"
#include "server/pages/pages.h"

enum {
    DEFAULT_PORT = 2100
};

static const int64_t DEFAULT_UPLOAD_BYTES = (int64_t)1 << 30;

typedef struct Service {
    AppOptions app;
    HttpOptions http;
    const char *ready_file;
    bool token_is_generated;
    Arena arena;
} Service;

static const char *const *repeated_texts(const CliArguments *arguments, const char *name, Arena *arena,
                                         size_t *count) {
    const char **texts = arena_allocate(arena, arguments->values.count + 1, sizeof(const char *));
    for (*count = 0; (texts[*count] = cli_text_at(arguments, name, *count));) {
        ++*count;
    }
    return texts;
}

static bool read_token(const char *path, Service *service, Error *error) {
    char *token = token_file_read(path, error);
    if (!token) {
        return false;
    }
    service->http.token = arena_copy_text(&service->arena, token);
    free(token);
    return http_token_check(service->http.token, error) || error_prefix(error, "%s", path);
}

static bool read_http_options(const CliArguments *arguments, Service *service, Error *error) {
    HttpOptions *http = &service->http;
    int64_t port = DEFAULT_PORT, idle_seconds = 0;
    if (!cli_int(arguments, "port", 0, UINT16_MAX, &port, error) ||
        !cli_int(arguments, "idle-seconds", 1, 86400, &idle_seconds, error)) {
        return false;
    }
    *http = (HttpOptions){.bind = cli_text(arguments, "bind"),
                          .port = (int)port,
                          .most_request_bytes = arguments->limits.request_bytes,
                          .most_connections = arguments->limits.connections,
                          .read_only = cli_has(arguments, "read-only"),
                          .idle_seconds = (int)idle_seconds,
                          .write_error_page = pages_write_error};
    http->allowed_hosts = repeated_texts(arguments, "allow-host", &service->arena, &http->allowed_host_count);
    if (cli_has(arguments, "token-file")) {
        return read_token(cli_text(arguments, "token-file"), service, error);
    }
    if (http->bind && !http_address_is_loopback(http->bind)) {
        char *token = http_token_generate();
        http->token = arena_copy_text(&service->arena, token);
        service->token_is_generated = true;
        free(token);
    }
    return true;
}

static bool read_app_options(const CliArguments *arguments, Service *service, Error *error) {
    AppOptions *app = &service->app;
    *app = (AppOptions){.file = arguments->operands.count > 0 ? arguments->operands.items[0] : NULL,
                        .limits = arguments->limits,
                        .gl = cli_text(arguments, "gl"),
                        .upload_bytes = DEFAULT_UPLOAD_BYTES,
                        .paused = cli_has(arguments, "paused"),
                        .read_only = cli_has(arguments, "read-only"),
                        .resumes_recording = cli_has(arguments, "continue"),
                        .watch = cli_has(arguments, "watch")};
    app->roots = repeated_texts(arguments, "root", &service->arena, &app->root_count);
    int64_t threads = 0;
    bool is_read = cli_int(arguments, "threads", 1, 256, &threads, error) &&
                   (!cli_has(arguments, "run") || run_option_read(arguments, "run", &app->run, error)) &&
                   cli_int(arguments, "max-upload-bytes", 0, INT64_MAX, &app->upload_bytes, error) &&
                   record_options_read(arguments, &app->history, error);
    app->threads = (int)threads;
    service->http.most_upload_bytes = app->upload_bytes;
    app->history.keeps_no_ticks = cli_has(arguments, "no-history");
    if (is_read && app->history.keeps_no_ticks &&
        (app->history.path || (app->file && history_is_recording(app->file)))) {
        return error_set(error, ERROR_INVALID, "--no-history takes neither --record nor a recording to open");
    }
    return is_read;
}

static sem_t stop_requested;

static void request_stop(int signal_number) {
    (void)signal_number;
    sem_post(&stop_requested);
}

// A second signal of the same kind ends the program at once.
static void catch_stop_signals(void) {
    sem_init(&stop_requested, 0, 0);
    struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART | SA_RESETHAND}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) {
        sigaction(SIGHUP, &action, NULL);
    }
}

static bool write_ready_file(const char *path, const char *url, Error *error) {
    Buffer text = {0};
    JsonWriter json = {.out = &text};
    jw_object(&json, NULL);
    jw_string(&json, "url", url);
    jw_end(&json);
    buffer_append_char(&text, '\n');
    bool is_written = file_write_atomic(path, text.data, text.size, error);
    buffer_free(&text);
    return is_written || error_prefix(error, "--ready-file");
}

// The token goes to standard output alone, never to the log.
static bool announce(const Service *service, const char *url, Error *error) {
    printf("Orrery is at %s\n", url);
    if (service->token_is_generated) {
        printf("Log in at %s/login?token=%s\n", url, service->http.token);
    }
    fflush(stdout);
    return !service->ready_file || write_ready_file(service->ready_file, url, error);
}

static bool serve_until_stopped(const Service *service, App *app, Error *error) {
    HttpServer *server = http_server_start(&service->http, &app->router, error);
    if (!server) {
        return false;
    }
    bool is_serving = app_start(app, error) && announce(service, http_server_url(server), error);
    while (is_serving && sem_wait(&stop_requested) != 0) {
        // The signal that asks to stop also cuts the wait short.
    }
    history_hurry(app->history);
    app_stop_drawing(app);
    http_server_stop(server);
    if (is_serving && service->ready_file) {
        remove(service->ready_file);
    }
    return is_serving;
}

static ExitStatus run_service(const Service *service) {
    Error error;
    memory_keep_reserve();
    trace_enable();
    catch_stop_signals();
    http_raise_descriptor_limit();
    // Finds a port in use before a recording is made, or replaced, for nothing.
    bool is_port_free = http_address_check(service->http.bind, service->http.port, &error);
    App *app = is_port_free ? app_create(&service->app, &error) : NULL;
    if (!app) {
        return cli_fail(&error);
    }
    ExitStatus status = serve_until_stopped(service, app, &error) ? EXIT_FINE : cli_fail(&error);
    return app_destroy(app, &error) ? status : cli_fail(&error);
}

static ExitStatus serve(const CliArguments *arguments) {
    Service service = {.ready_file = cli_text(arguments, "ready-file")};
    Error error;
    bool is_read =
        read_http_options(arguments, &service, &error) && read_app_options(arguments, &service, &error);
    ExitStatus status = is_read ? run_service(&service) : cli_fail(&error);
    arena_free(&service.arena);
    return status;
}

static const CliOption options[] = {
    {"port", .value_name = "N", .help = "The port to listen on (2100); 0 picks a free one"},
    {"bind", .value_name = "ADDRESS",
     .help = "The address to listen on (127.0.0.1); any other needs a token"},
    {"paused", .help = "Start with time stopped"},
    RECORD_CLI_OPTIONS,
    {"no-history", .help = "Record nothing: steps are quicker, but only the present can be read or forked"},
    {"continue", .help = "Go on with the recording's unfinished runs, in the same file"},
    {"run", .value_name = "N", .help = "Which run of a recording to show (1) or to continue"},
    {"watch", .help = "Reload the scene and its files when they are saved"},
    {"root", .value_name = "NAME=DIR", .help = "A folder that requests may read, as NAME:path",
     .repeats = true},
    {"token-file", .value_name = "FILE", .help = "Holds the token that every request must bring"},
    {"allow-host", .value_name = "NAME", .help = "A host name to accept besides localhost", .repeats = true},
    {"read-only", .help = "Refuse every request that would change something"},
    {"max-upload-bytes", .value_name = "N", .help = "The quota of the uploads root (1 GiB)"},
    {"idle-seconds", .value_name = "N", .help = "Drop a client that is silent for this long (60)"},
    {"threads", .value_name = "N",
     .help = "Threads for a world's step (one a CPU); it never changes a result"},
    {"gl", .value_name = "NAME", .help = FRAME_BACKEND_HELP},
    {"ready-file", .value_name = "FILE", .help = "Holds {\"url\": ...} for as long as the server listens"},
    {0},
};

static const char *const examples[] = {
    "orrery serve examples/demo.json",
    "orrery serve scene.json --paused --port 0 --ready-file ready.json --record session.orrery",
    "orrery serve scene.json --watch --root models=/data/models",
    "orrery serve robot.urdf",
    "orrery serve session.orrery --continue",
    NULL,
};

const CliCommand serve_command = {
    .name = "serve",
    .operands = "[SCENE|MODEL|RECORDING]",
    .most_operands = 1,
    .summary = "Host worlds over HTTP, with the inspector",
    .options = options,
    .examples = examples,
    .run = serve,
};
