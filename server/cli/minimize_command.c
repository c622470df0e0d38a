#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/path.h"
#include "files/roots.h"
#include "replay/minimize/minimize.h"
#include "replay/minimize/named_files.h"
#include "replay/testing/test_source.h"
#include "replay/testing/test_spec.h"
#include "server/cli/commands.h"
#include "server/cli/replay_options.h"

static void write_breach(const Expectation *expectation, Buffer *text) {
    buffer_printf(text, "%s(%s)", expectation->kind == EXPECT_NEVER ? "" : "not ",
                  expectation->texts[expectation->kind]);
    if (expectation->from > 0) {
        buffer_printf(text, " and tick >= %" PRId64, expectation->from);
    }
    if (!expectation->is_open_ended) {
        buffer_printf(text, " and tick <= %" PRId64, expectation->to);
    }
}

// The condition that was given, or else a breach of any "never" or "always".
static char *choose_condition(const CliArguments *arguments, const TestSpec *spec, Error *error) {
    if (cli_has(arguments, "when")) {
        return text_copy(cli_text(arguments, "when"));
    }
    if (cli_has(arguments, "halts")) {
        return text_copy("tick < 0"); // it never holds, and any test fails if its world halts
    }
    Buffer text = {0};
    const Expectation *expectations = spec->expectations.items;
    for (size_t i = 0; i < spec->expectations.count; i++) {
        if (expectations[i].kind == EXPECT_NEVER || expectations[i].kind == EXPECT_ALWAYS) {
            buffer_append_text(&text, text.size > 0 ? " or " : "");
            write_breach(&expectations[i], &text);
        }
    }
    if (text.size == 0) {
        error_set(error, ERROR_INVALID, "say what goes wrong, as in --when \"crate.z < -1\"");
    }
    return text.data;
}

static Condition *parse_breach(const char *text, Error *error) {
    Condition *condition = condition_parse(text, error);
    if (!condition) {
        error_prefix(error, "--when");
    }
    return condition;
}

typedef struct Unpinning {
    const char *folder; // where relative paths start
    TextList *files;
} Unpinning;

// Turns a pinned reference back into a path.
static bool unpin(json_t *string, void *context) {
    const Unpinning *unpinning = context;
    size_t length = 0;
    if (!asset_pin_parse(json_string_value(string), NULL, &length)) {
        return true;
    }
    char *name = text_format("%.*s", (int)length, json_string_value(string));
    bool is_in_scene_root = text_starts_with(name, SCENE_ROOT ":");
    char *path = path_join(unpinning->folder, name + (is_in_scene_root ? strlen(SCENE_ROOT ":") : 0));
    json_string_set(string, path);
    text_list_add_once(unpinning->files, "%s", path);
    free(path);
    free(name);
    return true;
}

static void point_at_files(json_t *scene, const char *input, const char *output) {
    char *input_folder = path_folder(input), *output_folder = path_folder(output ? output : input);
    char *from = realpath(input_folder, NULL), *to = realpath(output_folder, NULL);
    TextList files = {0};
    bool is_elsewhere = from && to && !text_equal(from, to);
    json_each_string(scene, unpin, &(Unpinning){is_elsewhere ? from : "", &files});
    for (size_t i = 0; i < files.count; i++) {
        char *path = path_join(output_folder, files.items[i]);
        if (!file_exists(path)) {
            log_warning("the small scene needs %s, which is not there", path);
        }
        free(path);
    }
    text_list_free(&files);
    free(input_folder);
    free(output_folder);
    free(from);
    free(to);
}

// A recording keeps its own copies of its assets, and the files may have changed since.
static void warn_unless_it_fails(const char *path, const Minimizer *minimizer) {
    RunSource source = {0};
    Error error;
    if (run_source_open(&source, path, 1, asset_library_limits(minimizer->course.library), &error)) {
        Playback playback = run_source_play(&source, source.scene, NULL, NULL);
        if (playback_run_to(&playback, minimizer->tick, minimizer->cancel, &error) &&
            !condition_holds(minimizer->fault.condition, playback.world)) {
            log_warning("%s does not go wrong as the recording does: its files have changed since", path);
        }
        playback_free(&playback);
    } else {
        log_warning("the small scene does not load: %s", error.message);
    }
    run_source_close(&source);
}

static bool write_scene(const CliArguments *arguments, const Minimizer *minimizer, const char *condition,
                        Error *error) {
    const char *path = cli_text(arguments, "output");
    json_t *shared = parts_assemble(&minimizer->parts), *scene = json_deep_copy(shared);
    point_at_files(scene, arguments->operands.items[0], path);
    json_object_set_new(
        scene, "test",
        json_pack("{s:I, s:[{s:s}]}", "ticks", (json_int_t)minimizer->tick, "expect", "never", condition));
    Buffer text = {0};
    jw_tree(&(JsonWriter){.out = &text, .indented_levels = 2}, NULL, scene);
    bool written = true;
    if (path) {
        buffer_append_char(&text, '\n');
        written = file_write_atomic(path, text.data, text.size, error);
    } else {
        cli_print(&text);
    }
    buffer_free(&text);
    json_decref(scene);
    json_decref(shared);
    return written;
}

static void print_summary(const Minimizer *minimizer, const size_t *counts_before, bool as_json,
                          bool to_output) {
    static const char *const nouns[PART_KIND_COUNT] = {"bodies", "joints", "robots", "commands"};
    Buffer text = {0}, words = {0};
    JsonWriter json = {.out = &text};
    jw_object(&json, NULL);
    for (int kind = 0; kind < PART_KIND_COUNT; kind++) {
        size_t count = parts_count(&minimizer->parts, kind);
        jw_int(&json, nouns[kind], (int64_t)count);
        if (counts_before[kind] > 0) {
            buffer_printf(&words, "%s %zu -> %zu, ", nouns[kind], counts_before[kind], count);
        }
    }
    jw_int(&json, "ticks", minimizer->tick);
    jw_int(&json, "trials", (int64_t)minimizer->trials);
    jw_int(&json, "cut_ticks", minimizer->cut_ticks);
    jw_bool(&json, "thorough", !minimizer->has_skipped);
    jw_end(&json);
    buffer_printf(&words, "ticks %" PRId64 " -> %" PRId64 ", in %zu trials", minimizer->original_tick,
                  minimizer->tick, minimizer->trials);
    if (minimizer->cut_ticks > 0) {
        buffer_printf(&words, "; it starts from the state of about tick %" PRId64, minimizer->cut_ticks);
    }
    if (minimizer->has_skipped) {
        buffer_append_text(&words, "; --thorough would try every part");
    }
    if (to_output) {
        cli_print(as_json ? &text : &words);
    } else {
        log_info("%s", words.data);
    }
    buffer_free(&text);
    buffer_free(&words);
}

static bool read_options(const CliArguments *arguments, Minimizer *minimizer, int64_t *threads,
                         Error *error) {
    const char *pattern = NULL;
    for (size_t i = 0; (pattern = cli_text_at(arguments, "keep", i)); i++) {
        text_list_add(&minimizer->kept, "%s", pattern);
    }
    minimizer->keeps_start = cli_has(arguments, "keep-start");
    minimizer->is_thorough = cli_has(arguments, "thorough");
    if (minimizer->keeps_start && cli_has(arguments, "lead")) {
        return error_set(error, ERROR_INVALID,
                         "--lead cuts the beginning, so it cannot go with --keep-start");
    }
    return cli_int(arguments, "lead", 1, INT32_MAX, &minimizer->lead, error) &&
           cli_int(arguments, "jobs", 1, 1024, threads, error);
}

static bool shrink(const CliArguments *arguments, Minimizer *minimizer, const char *condition, Error *error) {
    int64_t threads = 0;
    if (!read_options(arguments, minimizer, &threads, error)) {
        return false;
    }
    size_t counts_before[PART_KIND_COUNT];
    for (int kind = 0; kind < PART_KIND_COUNT; kind++) {
        counts_before[kind] = parts_count(&minimizer->parts, kind);
    }
    minimizer->pool = task_pool_create((int)threads);
    bool is_done = minimize(minimizer, error);
    task_pool_destroy(minimizer->pool);
    cli_progress_end();
    if (!is_done || !write_scene(arguments, minimizer, condition, error)) {
        return false;
    }
    if (cli_has(arguments, "output") &&
        named_files_may_be_read(&minimizer->parts, arguments->operands.items[0])) {
        warn_unless_it_fails(cli_text(arguments, "output"), minimizer);
    }
    print_summary(minimizer, counts_before, cli_has(arguments, "json"), cli_has(arguments, "output"));
    return !cancel_requested(minimizer->cancel) ||
           error_set(error, ERROR_CANCELLED, "stopped early: this is the smallest case so far");
}

static bool check_output(const CliArguments *arguments, Error *error) {
    const char *path = cli_text(arguments, "output");
    return !path || cli_has(arguments, "force") || !file_exists(path) ||
           error_set(error, ERROR_INVALID, "%s exists: give --force to replace it", path);
}

static ExitStatus run(const CliArguments *arguments) {
    Error error;
    RunSource source = {0};
    TestSpec spec = {0};
    Minimizer minimizer = {.keeps_scenery = !cli_has(arguments, "drop-scenery"),
                           .cancel = cli_cancel_on_signal(),
                           .progress = &cli_terminal_progress};
    int number = 1;
    bool is_open = check_output(arguments, &error) && run_option_read(arguments, "run", &number, &error) &&
                   test_open_to_simulate(&source, &spec, arguments->operands.items[0], number,
                                         &arguments->limits, &error) &&
                   test_ticks_read(arguments, &source, &spec, &minimizer.most_ticks, &error);
    char *text = is_open ? choose_condition(arguments, &spec, &error) : NULL;
    Condition *condition = text ? parse_breach(text, &error) : NULL;
    bool is_done = condition && parts_read(&minimizer.parts, &source, minimizer.most_ticks, &error);
    cli_print_warnings(&source.warnings);
    minimizer.course.library = source.scene ? source.scene->library : NULL;
    minimizer.fault.condition = condition;
    minimizer.fault.counts_halts = cli_has(arguments, "halts");
    is_done = is_done && shrink(arguments, &minimizer, text, &error);
    ExitStatus status = is_done ? EXIT_FINE : cli_fail(&error);
    minimizer_free(&minimizer);
    condition_free(condition);
    free(text);
    test_spec_free(&spec);
    run_source_close(&source);
    return !is_done && error.kind == ERROR_CONFLICT ? EXIT_CHECK_FAILED : status;
}

const CliCommand minimize_command = {
    .name = "minimize",
    .operands = "SCENE|RECORDING",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Shrink a run in which something goes wrong to a small scene that is a test",
    .options =
        (const CliOption[]){
            {.name = "when",
             .value_name = "CONDITION",
             .help = "What goes wrong (a breach of the test's never and always)"},
            {.name = "halts", .help = "What goes wrong is that the world halts, as on NaN"},
            {.name = "output",
             .letter = 'o',
             .value_name = "FILE",
             .help = "Where the scene goes (standard output)"},
            {.name = "force", .help = "Replace that file if it exists"},
            TEST_TICKS_CLI_OPTION,
            {.name = "keep",
             .value_name = "PATTERN",
             .help = "Never drop what has this name",
             .repeats = true},
            {.name = "drop-scenery",
             .help = "Let it drop static, kinematic and driven bodies that the condition's meet"},
            {.name = "keep-start", .help = "Never begin from a later state of the run"},
            {.name = "lead",
             .value_name = "N",
             .help = "Begin from the state about N ticks before it goes wrong"},
            {.name = "thorough", .help = "Try every part, however many in a row turn out to be needed"},
            JOBS_CLI_OPTION,
            {.name = "json", .help = "With --output, print the size of the result as JSON"},
            RUN_CLI_OPTION,
            {0},
        },
    .examples = (const char *const[]){"orrery minimize bug.orrery --when 'crate.z < -1' -o small.json", NULL},
    .run = run,
};
