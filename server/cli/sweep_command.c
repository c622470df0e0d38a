#include <string.h>

#include "base/log.h"
#include "replay/sweep/sweep.h"
#include "replay/testing/report.h"
#include "replay/testing/shards.h"
#include "replay/testing/test_source.h"
#include "server/cli/commands.h"
#include "server/cli/replay_options.h"

static bool read_measures(const CliArguments *arguments, Sweep *sweep, Error *error) {
    for (const char *text; (text = cli_text_at(arguments, "measure", sweep->measures.count));) {
        Condition *condition = condition_parse(text, error);
        if (!condition) {
            return error_prefix(error, "--measure");
        }
        ARRAY_PUSH(&sweep->measures, (Measure){text, condition});
    }
    return true;
}

static bool read_seeds(const CliArguments *arguments, VariantOptions *options, Error *error) {
    const char *text = cli_text(arguments, "seeds");
    options->has_seeds = text != NULL;
    options->first_seed = 1;
    if (text && strchr(text, ':')) {
        return range_option_read(arguments, "seeds", &options->first_seed, &options->last_seed, error);
    }
    return cli_int(arguments, "seeds", 1, MOST_VARIANTS, &options->last_seed, error);
}

static bool read_variants(const CliArguments *arguments, Sweep *sweep, Error *error) {
    VariantOptions options = {0};
    for (const char *text; (text = cli_text_at(arguments, "set", options.settings.count));) {
        text_list_add(&options.settings, "%s", text);
    }
    bool is_read = read_seeds(arguments, &options, error) &&
                   cli_int(arguments, "trials", 1, MOST_VARIANTS, &options.trials, error) &&
                   cli_double(arguments, "perturb", 1e-12, 1e3, &options.perturbation, error) &&
                   variants_create(&sweep->variants, &options, sweep->source.scene, error);
    text_list_free(&options.settings);
    return is_read;
}

static bool read_sweep(const CliArguments *arguments, Sweep *sweep, Error *error) {
    int number = 1;
    if (arguments->operands.count > 1) {
        return error_set(error, ERROR_INVALID, "a sweep takes one scene or recording");
    }
    return run_option_read(arguments, "run", &number, error) &&
           test_open_to_simulate(&sweep->source, &sweep->spec, arguments->operands.items[0], number,
                                 &arguments->limits, error) &&
           test_ticks_read(arguments, &sweep->source, &sweep->spec, &sweep->ticks, error) &&
           read_variants(arguments, sweep, error) && read_measures(arguments, sweep, error);
}

// Shards of one sweep agree on all of this.
static void name_variants(const Sweep *sweep, TextList *names) {
    char *scene = json_tree_text(source_json(sweep->source.scene->source));
    Hash setting = hash_u64(hash_string(0, scene), (uint64_t)sweep->ticks);
    setting = hash_bytes(setting, &sweep->variants.perturbation, sizeof(double));
    for (size_t i = 0; i < sweep->measures.count; i++) {
        setting = hash_string(setting, sweep->measures.items[i].text);
    }
    for (size_t i = 0; i < sweep->variants.count; i++) {
        json_t *values = variant_values(&sweep->variants, i);
        char *text = json_tree_text(values);
        text_list_add(names, "%s %s", hash_text(setting).text, text);
        free(text);
        json_decref(values);
    }
    free(scene);
}

static json_t *run_one(size_t index, void *sweep) {
    return sweep_run_variant(sweep, index);
}

static json_t *run_sweep(const CliArguments *arguments, Error *error) {
    Sweep sweep = {.cancel = cli_cancel_on_signal()};
    TextList names = {0};
    ShardPlan plan = {.command = "sweep",
                      .names = &names,
                      .cancel = sweep.cancel,
                      .progress = &cli_terminal_progress,
                      .work = run_one,
                      .context = &sweep};
    json_t *document = NULL;
    if (shard_plan_read(arguments, &plan, error) && read_sweep(arguments, &sweep, error)) {
        cli_print_warnings(&sweep.source.warnings);
        name_variants(&sweep, &names);
        document = shard_run(&plan);
    }
    for (size_t i = 0; i < sweep.measures.count; i++) {
        condition_free(sweep.measures.items[i].condition);
    }
    ARRAY_FREE(&sweep.measures);
    text_list_free(&names);
    variants_free(&sweep.variants);
    test_spec_free(&sweep.spec);
    run_source_close(&sweep.source);
    return document;
}

static bool print_results(const CliArguments *arguments, json_t *document, Error *error) {
    const json_t *results = json_object_get(document, "results");
    json_t *summary = sweep_summarize(results);
    json_object_set_new(document, "summary", summary);
    if (cli_has(arguments, "json")) {
        cli_print_tree(document);
        return true;
    }
    if (cli_has(arguments, "csv")) {
        return sweep_write_table(results, TABLE_CSV, stdout, error);
    }
    TextList lines = {0};
    text_list_add(&lines, "%s", "");
    sweep_summary_describe(summary, &lines);
    bool written = sweep_write_table(results, TABLE_ALIGNED, stdout, error);
    if (lines.count > 1) {
        cli_print_lines(&lines, "");
    }
    text_list_free(&lines);
    return written;
}

static ExitStatus run(const CliArguments *arguments) {
    Error error;
    TextList gaps = {0};
    json_t *document = cli_has(arguments, "merge")
                           ? shards_merge(arguments->operands.items, arguments->operands.count, "sweep",
                                          &arguments->limits, &gaps, &error)
                           : run_sweep(arguments, &error);
    ExitStatus status = exit_status_of(results_tally(json_object_get(document, "results")).status);
    if (!document || !print_results(arguments, document, &error)) {
        status = cli_fail(&error);
    }
    for (size_t i = 0; i < gaps.count; i++) {
        log_error("the sweep is not complete: %s", gaps.items[i]);
        status = exit_status_worst(status, EXIT_CHECK_FAILED);
    }
    json_decref(document);
    text_list_free(&gaps);
    return cancel_requested(cli_cancel_on_signal()) ? EXIT_INTERRUPTED : status;
}

const CliCommand sweep_command = {
    .name = "sweep",
    .operands = "SCENE|RECORDING",
    .least_operands = 1,
    .most_operands = INT32_MAX,
    .summary = "Run a scene over seeds, values or tiny perturbations, and tabulate the outcomes",
    .options =
        (const CliOption[]){
            {.name = "seeds", .value_name = "A:B", .help = "These seeds; N alone is 1:N"},
            {.name = "set",
             .value_name = "PATH=VALUES",
             .help = "These values of a key: 1,2,3 or FROM:TO:COUNT",
             .repeats = true},
            {.name = "perturb",
             .value_name = "METRES",
             .help = "Nudge each body by up to this much (0.00001)"},
            {.name = "trials", .value_name = "N", .help = "Perturbed runs of each combination (16)"},
            {.name = "measure",
             .value_name = "NUMBER",
             .help = "Tabulate this at the last tick, such as crate.z",
             .repeats = true},
            TEST_TICKS_CLI_OPTION,
            {.name = "csv", .help = "Print the table as CSV"},
            RUN_CLI_OPTION,
            SHARD_CLI_OPTIONS,
            {0},
        },
    .examples =
        (const char *const[]){
            "orrery sweep scene.json --seeds 1:100",
            "orrery sweep scene.json --set bodies.crate.friction=0.1:0.9:5 --measure crate.x",
            "orrery sweep scene.json --perturb 1e-5", NULL},
    .run = run,
};
