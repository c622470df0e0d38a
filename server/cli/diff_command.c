#include "base/clock.h"
#include "base/file.h"
#include "replay/diff/comparison.h"
#include "replay/run_source.h"
#include "replay/testing/illustration.h"
#include "replay/testing/report.h"
#include "server/cli/commands.h"
#include "server/cli/replay_options.h"
#include "sim/fingerprint.h"

static const char *const labels[] = {"A", "B"};
static const char *const run_options[] = {"run-a", "run-b"};

// One operand: a recorded run, or a scene that is simulated into a temporary history.
typedef struct Operand {
    RunSource source;
    History *simulated;
    RunRef run;
} Operand;

static bool simulate(Operand *operand, int64_t ticks, const Cancel *cancel, Error *error) {
    HistoryOptions options = {.library = operand->source.library, .pose_every = HISTORY_NEVER};
    operand->simulated = history_create(&options, error);
    if (!operand->simulated) {
        return false;
    }
    Playback playback = run_source_play(&operand->source, operand->source.scene, NULL, operand->simulated);
    bool ran = playback_run_to(&playback, ticks, cancel, error) || playback.fault == PLAYBACK_HALTED;
    operand->run = (RunRef){operand->simulated, playback.record_run};
    playback_free(&playback);
    return ran;
}

static bool read_run(const CliArguments *arguments, int side, int *run, Error *error) {
    const char *option = cli_has(arguments, run_options[side]) ? run_options[side] : "run";
    return run_option_read_for(arguments, option, arguments->operands.items[side], run, error);
}

// A scene runs under the limits of the recording that it is compared with.
static bool open_operands(const CliArguments *arguments, Operand operands[2], const Cancel *cancel,
                          Error *error) {
    int64_t ticks = -1;
    int runs[2];
    if (!read_run(arguments, 0, &runs[0], error) || !read_run(arguments, 1, &runs[1], error)) {
        return false;
    }
    for (int side = 0; side < 2; side++) {
        const char *path = arguments->operands.items[side];
        RunSource *source = &operands[side].source;
        Limits limits = arguments->limits;
        if (!history_is_recording(path)) {
            history_adopt_limits(arguments->operands.items[1 - side], runs[1 - side], &limits);
        }
        if (!run_source_open(source, path, runs[side], &limits, error)) {
            return false;
        }
        cli_print_warnings(&source->warnings);
        operands[side].run = (RunRef){source->history, runs[side]};
        ticks = source->history ? source->run.last_tick : ticks;
    }
    if (!cli_int(arguments, "ticks", 0, INT32_MAX, &ticks, error)) {
        return false;
    }
    if (ticks < 0) {
        return error_set(error, ERROR_INVALID, "say how long to run the two scenes, with --ticks N");
    }
    return (operands[0].source.history || simulate(&operands[0], ticks, cancel, error)) &&
           (operands[1].source.history || simulate(&operands[1], ticks, cancel, error));
}

static RunList list_runs(const Operand *operand) {
    RunList runs = {0};
    history_runs(operand->run.history, &runs);
    return runs;
}

// A fork or a reset starts another run, which may be the one that was meant.
static void describe_other_runs(const Operand operands[2], TextList *lines) {
    for (int side = 0; side < 2; side++) {
        RunList runs = list_runs(&operands[side]);
        if (runs.count > 1) {
            text_list_add(lines, "%s is run %d of the %zu in its file; --%s takes a number up to %d, or last",
                          labels[side], operands[side].run.run, runs.count, run_options[side],
                          runs.items[runs.count - 1].run);
        }
        ARRAY_FREE(&runs);
    }
}

static void write_runs(JsonWriter *json, const Operand operands[2]) {
    jw_array(json, "runs");
    for (int side = 0; side < 2; side++) {
        RunList runs = list_runs(&operands[side]);
        jw_object(json, NULL);
        jw_int(json, "run", operands[side].run.run);
        jw_int(json, "of", (int64_t)runs.count);
        jw_end(json);
        ARRAY_FREE(&runs);
    }
    jw_end(json);
}

static void print_comparison(const Operand operands[2], const Comparison *comparison, bool as_json) {
    if (as_json) {
        Buffer text = {0};
        JsonWriter json = {.out = &text};
        jw_object(&json, NULL);
        comparison_write(&json, comparison);
        write_runs(&json, operands);
        jw_end(&json);
        cli_print(&text);
        buffer_free(&text);
    } else {
        TextList lines = {0};
        comparison_describe(comparison, labels, &lines);
        describe_other_runs(operands, &lines);
        cli_print_lines(&lines, "");
        text_list_free(&lines);
    }
}

static bool compare(const CliArguments *arguments, const RunRef runs[2], ExperimentBudget budget,
                    Comparison *comparison, Error *error) {
    int64_t threads = 0;
    if (!cli_int(arguments, "jobs", 1, 1024, &threads, error)) {
        return false;
    }
    budget.pool = task_pool_create((int)threads);
    bool is_done = runs_compare(runs, NULL, budget.cancel, budget.progress, comparison, error) &&
                   comparison_find_causes(comparison, runs, NULL, &budget, error);
    task_pool_destroy(budget.pool);
    return is_done &&
           (!cancel_requested(budget.cancel) || error_set(error, ERROR_CANCELLED, "stopped early"));
}

static json_t *explain(const CliArguments *arguments, const RunRef runs[2], const Comparison *comparison,
                       const TestOptions *options) {
    char *name = text_format("%s (A, the baseline) and %s (B)", arguments->operands.items[0],
                             arguments->operands.items[1]);
    json_t *result = result_create(name);
    free(name);
    TextList lines = {0};
    comparison_describe(comparison, labels, &lines);
    bool is_equal = comparison->divergence == DIVERGENCE_NONE;
    json_t *check = result_add_check(result, "exact", is_equal ? CHECK_PASSED : CHECK_FAILED, &lines);
    if (!is_equal) {
        check_explain(check, runs, comparison, options);
    }
    return result;
}

static bool write_report(const CliArguments *arguments, const RunRef runs[2], const Comparison *comparison,
                         double start, Error *error) {
    TestOptions options = {.wants_pictures = true,
                           .limits = &arguments->limits,
                           .frames = frame_service_create(cli_text(arguments, "gl"), error),
                           .cancel = cli_cancel_on_signal()};
    if (!options.frames) {
        return false;
    }
    json_t *result = explain(arguments, runs, comparison, &options);
    json_object_set_new(result, "seconds", json_real(clock_seconds() - start));
    json_t *results = json_pack("[o]", result);
    Buffer page = {0};
    report_write_html(results, engine_fingerprint(), &page);
    bool written = file_write_atomic(cli_text(arguments, "report"), page.data, page.size, error);
    buffer_free(&page);
    json_decref(results);
    frame_service_destroy(options.frames);
    return written;
}

static ExitStatus run(const CliArguments *arguments) {
    Error error;
    const Cancel *cancel = cli_cancel_on_signal();
    Operand operands[2] = {0};
    Comparison comparison = {0};
    ExitStatus status = EXIT_FINE;
    double start = clock_seconds();
    const char *report_path = cli_text(arguments, "report");
    ExperimentBudget budget;
    bool is_open = experiment_options_read(arguments, &budget, &error) &&
                   report_option_check(arguments, "report", &error) &&
                   open_operands(arguments, operands, cancel, &error);
    RunRef runs[2] = {operands[0].run, operands[1].run};
    if (is_open && compare(arguments, runs, budget, &comparison, &error) &&
        (!report_path || write_report(arguments, runs, &comparison, start, &error))) {
        print_comparison(operands, &comparison, cli_has(arguments, "json"));
        status = comparison.divergence == DIVERGENCE_NONE ? EXIT_FINE : EXIT_CHECK_FAILED;
    } else {
        status = cli_fail(&error);
    }
    comparison_free(&comparison);
    for (int side = 0; side < 2; side++) {
        history_close(operands[side].simulated, NULL);
        run_source_close(&operands[side].source);
    }
    return status;
}

const CliCommand diff_command = {
    .name = "diff",
    .operands = "A B",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Say where two recordings or scenes part, and why",
    .options =
        (const CliOption[]){
            {.name = "json", .help = "Print the result as JSON"},
            {.name = "report", .value_name = "FILE", .help = "Write an HTML report"},
            {.name = "gl", .value_name = "NAME", .help = FRAME_BACKEND_HELP},
            RUN_CLI_OPTION,
            {.name = "run-a", .value_name = "N", .help = "Which run of A"},
            {.name = "run-b", .value_name = "N", .help = "Which run of B"},
            {.name = "ticks",
             .value_name = "N",
             .help = "How long to run a scene (as long as the recording)"},
            EXPERIMENT_CLI_OPTIONS,
            JOBS_CLI_OPTION,
            {0},
        },
    .examples = (const char *const[]){"orrery diff before.orrery after.orrery",
                                      "orrery diff before.orrery scene.json",
                                      "orrery diff forks.orrery forks.orrery --run-b last", NULL},
    .run = run,
};
