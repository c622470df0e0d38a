#include <pthread.h>

#include "base/file.h"
#include "base/log.h"
#include "replay/testing/discovery.h"
#include "replay/testing/engine_drift.h"
#include "replay/testing/report.h"
#include "replay/testing/runner.h"
#include "replay/testing/shards.h"
#include "replay/testing/unused_assets.h"
#include "server/cli/commands.h"
#include "server/cli/replay_options.h"

typedef struct Suite {
    TextList paths;
    TestOptions options;
    bool prints_results;
} Suite;

static void print_result(const json_t *result) {
    static pthread_mutex_t printing = PTHREAD_MUTEX_INITIALIZER;
    TextList lines = {0};
    result_describe(result, &lines);
    pthread_mutex_lock(&printing);
    cli_print_lines(&lines, "");
    pthread_mutex_unlock(&printing);
    text_list_free(&lines);
}

static json_t *run_one(size_t index, void *context) {
    const Suite *suite = context;
    TextList warnings = {0};
    json_t *result = test_run(suite->paths.items[index], &suite->options, &warnings);
    if (warnings.count > 0) {
        cli_progress_end();
        cli_print_warnings(&warnings);
    }
    text_list_free(&warnings);
    if (suite->prints_results) {
        print_result(result);
    }
    return result;
}

static void remove_unused_assets(const CliArguments *arguments) {
    for (size_t i = 0; i < arguments->operands.count; i++) {
        size_t count = unused_assets_remove(arguments->operands.items[i]);
        if (count > 0) {
            log_info("%s: removed %zu shared assets that no baseline uses", arguments->operands.items[i],
                     count);
        }
    }
}

static json_t *run_suite(const CliArguments *arguments, TextList *gaps, Error *error) {
    bool as_json = cli_has(arguments, "json");
    Suite suite = {.options = {.updates = cli_has(arguments, "update"),
                               .wants_pictures = as_json || cli_has(arguments, "report"),
                               .limits = &arguments->limits,
                               .frames = frame_service_create(cli_text(arguments, "gl"), error),
                               .cancel = cli_cancel_on_signal(),
                               .progress = &cli_terminal_progress,
                               .suites = {(void *)arguments->operands.items, arguments->operands.count}},
                   .prints_results = !as_json};
    ShardPlan plan = {.command = "test",
                      .names = &suite.paths,
                      .cancel = suite.options.cancel,
                      .progress = &cli_terminal_progress,
                      .work = run_one,
                      .context = &suite};
    json_t *document = NULL;
    if (suite.options.frames && shard_plan_read(arguments, &plan, error) &&
        experiment_options_read(arguments, &suite.options.budget, error) &&
        tests_discover(arguments->operands.items, arguments->operands.count, &arguments->limits, &suite.paths,
                       error)) {
        document = shard_run(&plan);
    }
    // Another shard may be about to use what looks unused.
    if (document && suite.options.updates && plan.shard.count == 1) {
        remove_unused_assets(arguments);
    }
    if (suite.paths.count == 0) {
        text_list_add(gaps, "no tests were found: a test is a scene with a \"test\" key, or a recording");
    } else if (cancel_requested(plan.cancel)) {
        text_list_add(gaps, "it was interrupted");
    }
    frame_service_destroy(suite.options.frames);
    text_list_free(&suite.paths);
    return document;
}

static json_t *merge_suite(const CliArguments *arguments, TextList *gaps, Error *error) {
    if (cli_has(arguments, "update") || cli_has(arguments, "shard")) {
        error_set(error, ERROR_INVALID, "--merge runs nothing, so it takes neither --update nor --shard");
        return NULL;
    }
    json_t *document = shards_merge(arguments->operands.items, arguments->operands.count, "test",
                                    &arguments->limits, gaps, error);
    const json_t *results = json_object_get(document, "results");
    for (size_t i = 0; !cli_has(arguments, "json") && i < json_array_size(results); i++) {
        print_result(json_array_get(results, i));
    }
    return document;
}

// What is missing fails like a test, so that every report shows it.
static void add_gaps(json_t *results, TextList *gaps, bool prints) {
    json_t *result = result_create("the suite");
    result_add_check(result, "complete", CHECK_FAILED, gaps);
    if (prints) {
        print_result(result);
    }
    json_array_append_new(results, result);
}

static bool write_reports(const CliArguments *arguments, const json_t *document, Error *error) {
    const json_t *results = json_object_get(document, "results");
    const char *junit_path = cli_text(arguments, "junit"), *report_path = cli_text(arguments, "report");
    Buffer junit = {0}, page = {0};
    if (junit_path) {
        report_write_junit(results, &junit);
    }
    if (report_path) {
        report_write_html(results, json_member_text(document, "engine"), &page);
    }
    bool written = (!junit_path || file_write_atomic(junit_path, junit.data, junit.size, error)) &&
                   (!report_path || file_write_atomic(report_path, page.data, page.size, error));
    buffer_free(&junit);
    buffer_free(&page);
    return written;
}

static ExitStatus conclude(const CliArguments *arguments, json_t *document, TextList *gaps) {
    json_t *results = json_object_get(document, "results");
    bool as_json = cli_has(arguments, "json");
    if (gaps->count > 0) {
        add_gaps(results, gaps, !as_json);
    }
    Tally tally = results_tally(results);
    if (as_json) {
        json_object_set_new(document, "ok", json_boolean(tally.status == CHECK_PASSED));
        cli_print_tree(document);
    } else {
        TextList drift = {0};
        engine_drift_describe(results, &drift);
        cli_print_lines(&drift, "");
        text_list_free(&drift);
        Buffer summary = {0};
        tally_describe(&tally, &summary);
        cli_print(&summary);
        buffer_free(&summary);
    }
    Error error;
    ExitStatus status =
        write_reports(arguments, document, &error) ? exit_status_of(tally.status) : cli_fail(&error);
    return cancel_requested(cli_cancel_on_signal()) ? EXIT_INTERRUPTED : status;
}

static ExitStatus run(const CliArguments *arguments) {
    Error error;
    if (!report_option_check(arguments, "junit", &error) ||
        !report_option_check(arguments, "report", &error)) {
        return cli_fail(&error);
    }
    TextList gaps = {0};
    json_t *document = cli_has(arguments, "merge") ? merge_suite(arguments, &gaps, &error)
                                                   : run_suite(arguments, &gaps, &error);
    ExitStatus status = document ? conclude(arguments, document, &gaps) : cli_fail(&error);
    json_decref(document);
    text_list_free(&gaps);
    return status;
}

const CliCommand test_command = {
    .name = "test",
    .operands = "PATH...",
    .least_operands = 1,
    .most_operands = INT32_MAX,
    .summary = "Run every scene with a \"test\" key, and verify every recording",
    .options =
        (const CliOption[]){
            {.name = "update", .help = "Write baselines instead of comparing with them"},
            {.name = "junit", .value_name = "FILE", .help = "Write JUnit XML"},
            {.name = "report", .value_name = "FILE", .help = "Write an HTML report"},
            {.name = "gl", .value_name = "NAME", .help = FRAME_BACKEND_HELP},
            EXPERIMENT_CLI_OPTIONS,
            SHARD_CLI_OPTIONS,
            {0},
        },
    .examples = (const char *const[]){"orrery test scenes --report report.html",
                                      "orrery test scenes/stack.json --update",
                                      "orrery test scenes --shard 1/4 --json > shard-1.json",
                                      "orrery test --merge shard-*.json --junit junit.xml", NULL},
    .run = run,
};
