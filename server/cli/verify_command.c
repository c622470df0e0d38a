#include "base/log.h"
#include "replay/run_source.h"
#include "replay/verify/verify.h"
#include "server/cli/commands.h"
#include "server/cli/replay_options.h"

static bool is_error(const Verdict *verdict) {
    return verdict->status == CHECK_ERROR || verdict->status == CHECK_INTERRUPTED;
}

static void print_verdict(const RunInfo *info, const Verdict *verdict, void *context) {
    (void)context;
    if (is_error(verdict)) {
        cli_fail(&verdict->reason);
        return;
    }
    TextList heading = {0}, details = {0};
    text_list_add(&heading, "run %d: %s", info->run,
                  verdict->status == CHECK_PASSED         ? "ok"
                  : verdict->status == CHECK_CANNOT_JUDGE ? "cannot judge"
                                                          : "FAILED");
    verdict_describe(verdict, info, &details);
    cli_print_lines(&heading, "");
    cli_print_lines(&details, "  ");
    text_list_free(&heading);
    text_list_free(&details);
}

static void write_verdict(const RunInfo *info, const Verdict *verdict, void *json) {
    if (is_error(verdict)) {
        cli_fail(&verdict->reason);
    }
    jw_object(json, NULL);
    jw_int(json, "run", info->run);
    jw_int(json, "ticks", info->last_tick);
    jw_bool(json, "ok", verdict->status == CHECK_PASSED);
    jw_bool(json, "exact", info->exact);
    if (verdict->status != CHECK_PASSED) {
        jw_string(json, "error", verdict->reason.message);
    }
    if (verdict->bad_tick >= 0) {
        jw_int(json, "tick", verdict->bad_tick);
    }
    if (verdict->anew) {
        comparison_write(json, &verdict->comparison);
    }
    jw_end(json);
}

static CheckStatus verify_as_json(History *history, const RunList *runs, const VerifyOptions *options) {
    Buffer text = {0};
    JsonWriter json = {.out = &text};
    jw_object(&json, NULL);
    jw_array(&json, "runs");
    CheckStatus status = runs_verify(history, runs, options, write_verdict, &json);
    jw_end(&json);
    jw_bool(&json, "ok", status == CHECK_PASSED);
    jw_end(&json);
    cli_print(&text);
    buffer_free(&text);
    return status;
}

static bool choose_runs(History *history, int64_t only, RunList *runs, Error *error) {
    if (only) {
        ARRAY_PUSH(runs, (RunInfo){0});
        return history_run(history, (int)only, &runs->items[0], error);
    }
    history_runs(history, runs);
    return true;
}

static ExitStatus run(const CliArguments *arguments) {
    Error error;
    RunSource source = {0};
    RunList runs = {0};
    int only = 0;
    int64_t threads = 0;
    ExitStatus status = EXIT_FINE;
    if ((!cli_has(arguments, "run") || run_option_read(arguments, "run", &only, &error)) &&
        cli_int(arguments, "threads", 1, 1024, &threads, &error) &&
        run_source_open_recording(&source, arguments->operands.items[0], 0, &arguments->limits, &error) &&
        history_check_file(source.history, &error) && choose_runs(source.history, only, &runs, &error)) {
        if (runs.count == 0) {
            log_warning("the recording has no runs: its program was killed as it started");
        }
        TaskPool *pool = task_pool_create((int)threads);
        VerifyOptions options = {pool, cli_cancel_on_signal(), &cli_terminal_progress};
        status = exit_status_of(cli_has(arguments, "json")
                                    ? verify_as_json(source.history, &runs, &options)
                                    : runs_verify(source.history, &runs, &options, print_verdict, NULL));
        task_pool_destroy(pool);
    } else {
        status = cli_fail(&error);
    }
    ARRAY_FREE(&runs);
    run_source_close(&source);
    return status;
}

const CliCommand verify_command = {
    .name = "verify",
    .operands = "RECORDING",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Simulate a recording again, and name the first tick that differs",
    .options =
        (const CliOption[]){
            {.name = "json", .help = "Print the result as JSON"},
            {.name = "run", .value_name = "N", .help = "Only this run (all)"},
            {.name = "threads", .value_name = "N", .help = "Threads to step with (one for each CPU)"},
            {0},
        },
    .examples = (const char *const[]){"orrery verify bug.orrery", NULL},
    .run = run,
};
