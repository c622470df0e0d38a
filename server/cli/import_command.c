#include <inttypes.h>

#include "base/file.h"
#include "replay/capture/engine_settings.h"
#include "replay/capture/import.h"
#include "replay/history_read.h"
#include "replay/run_source.h"
#include "server/cli/commands.h"

static bool read_options(const CliArguments *arguments, ImportOptions *options, Error *error) {
    const char *up = cli_text(arguments, "up"), *engine = cli_text(arguments, "engine");
    *options = (ImportOptions){.engine = engine ? engine : "a table",
                               .is_y_up = text_equal(up, "y") || text_equal(up, "Y"),
                               .is_w_first = cli_has(arguments, "w-first"),
                               .holds = cli_has(arguments, "hold"),
                               .cancel = cli_cancel_on_signal()};
    if (up && !options->is_y_up && !text_equal(up, "z") && !text_equal(up, "Z")) {
        return error_set(error, ERROR_INVALID, "--up is y or z, not \"%s\"", up);
    }
    if (!cli_has(arguments, "scene")) {
        return error_set(error, ERROR_INVALID,
                         "name the scene that gives the bodies' shapes, with --scene FILE");
    }
    return cli_has(arguments, "output") ||
           error_set(error, ERROR_INVALID, "name the capture to write, with -o FILE.orrery");
}

static bool check_output(const CliArguments *arguments, Error *error) {
    HistoryOptions output = {.path = cli_text(arguments, "output")};
    if (!history_check_destination(arguments->operands.items[0], &output, error) ||
        !history_check_destination(cli_text(arguments, "scene"), &output, error)) {
        return false;
    }
    return cli_has(arguments, "force") || !file_exists(output.path) ||
           error_set(error, ERROR_CONFLICT, "%s exists: give --force to replace it", output.path);
}

static bool open_scene(const CliArguments *arguments, RunSource *source, Error *error) {
    double rate = 0;
    if (!cli_double(arguments, "rate", 1, 100000, &rate, error) ||
        !run_source_open(source, cli_text(arguments, "scene"), 1, &arguments->limits, error)) {
        return false;
    }
    cli_print_warnings(&source->warnings);
    const Scene *given = source->scene;
    source->scene = scene_with_engine_settings(given, rate, NULL, error);
    scene_release(given);
    return source->scene != NULL;
}

static void print_summary(const CliArguments *arguments, const ImportSummary *summary) {
    Buffer text = {0};
    if (cli_has(arguments, "json")) {
        JsonWriter json = {.out = &text};
        jw_object(&json, NULL);
        jw_int(&json, "rows", (int64_t)summary->rows);
        jw_int(&json, "bodies", (int64_t)summary->bodies);
        jw_int(&json, "first_tick", summary->first_tick);
        jw_int(&json, "ticks", summary->last_tick);
        jw_end(&json);
    } else {
        buffer_printf(&text, "%zu row%s of %zu bod%s, from tick %" PRId64 " to %" PRId64, summary->rows,
                      summary->rows == 1 ? "" : "s", summary->bodies, summary->bodies == 1 ? "y" : "ies",
                      summary->first_tick, summary->last_tick);
    }
    cli_print(&text);
    buffer_free(&text);
}

// The capture is made apart and then put in place, so that a failure leaves what was there.
static bool import_file(const CliArguments *arguments, const ImportOptions *options, const RunSource *source,
                        Error *error) {
    const char *path = arguments->operands.items[0];
    Buffer table = {0};
    TextList warnings = {0};
    ImportSummary summary;
    HistoryOptions temporary = {.library = source->library, .budget_bytes = HISTORY_NO_BUDGET};
    History *history = file_read(text_equal(path, "-") ? "/dev/stdin" : path,
                                 (size_t)arguments->limits.file_bytes, &table, error)
                           ? history_create(&temporary, error)
                           : NULL;
    bool is_imported = history &&
                       (import_table(&table, source->scene, options, history, &summary, &warnings, error) ||
                        error_prefix(error, "%s", path)) &&
                       history_flush(history, error) &&
                       history_copy(history, cli_text(arguments, "output"), error);
    cli_print_warnings(&warnings);
    if (is_imported) {
        print_summary(arguments, &summary);
    }
    history_close(history, NULL);
    text_list_free(&warnings);
    buffer_free(&table);
    return is_imported;
}

static ExitStatus run(const CliArguments *arguments) {
    Error error;
    ImportOptions options;
    RunSource source = {0};
    bool is_imported = read_options(arguments, &options, &error) && check_output(arguments, &error) &&
                       open_scene(arguments, &source, &error) &&
                       import_file(arguments, &options, &source, &error);
    run_source_close(&source);
    return is_imported ? EXIT_FINE : cli_fail(&error);
}

const CliCommand import_command = {
    .name = "import",
    .operands = "TABLE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Make a capture of another engine's run from a table of poses",
    .options =
        (const CliOption[]){
            {.name = "scene", .value_name = "FILE", .help = "Gives the bodies' shapes and looks, by name"},
            {.name = "output", .letter = 'o', .value_name = "FILE", .help = "The capture to write"},
            {.name = "force", .help = "Replace it if it exists"},
            {.name = "up", .value_name = "AXIS", .help = "Which axis is up in the table: y or z (z)"},
            {.name = "w-first", .help = "The four columns of a quaternion hold w, x, y and z, in that order"},
            {.name = "rate", .value_name = "N", .help = "Ticks a second (the scene's)"},
            {.name = "hold", .help = "Keep each body before its first row and after its last"},
            {.name = "engine", .value_name = "NAME", .help = "What simulated the run, for people"},
            {.name = "json", .help = "Print what was imported as JSON"},
            {0},
        },
    .examples =
        (const char *const[]){"orrery import bodies.csv --scene level.json -o run.orrery",
                              "orrery import poses.npy --scene level.json -o run.orrery --up y --w-first",
                              NULL},
    .run = run,
};
