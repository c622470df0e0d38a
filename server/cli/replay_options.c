#include "server/cli/replay_options.h"

#include <limits.h>
#include <string.h>

#include "base/log.h"
#include "base/path.h"

static bool read_interval(const CliArguments *arguments, const char *name, int *every, Error *error) {
    int64_t value = -1;
    if (!cli_int(arguments, name, 0, INT_MAX, &value, error)) {
        return false;
    }
    if (value >= 0) {
        *every = value ? (int)value : HISTORY_NEVER;
    }
    return true;
}

bool record_options_read(const CliArguments *arguments, HistoryOptions *options, Error *error) {
    int64_t mebibytes = 0;
    if (!read_interval(arguments, "poses", &options->pose_every, error) ||
        !read_interval(arguments, "checkpoints", &options->checkpoint_every, error) ||
        !cli_int(arguments, "history-budget", 1, INT_MAX, &mebibytes, error)) {
        return false;
    }
    options->path = cli_text(arguments, "record");
    options->force = cli_has(arguments, "force");
    options->budget_bytes = mebibytes << 20;
    return true;
}

// A scene has only run 1, and a recording that cannot be read is reported when it is opened in earnest.
static int last_run_of(const char *path, const Limits *limits) {
    RunSource source = {0};
    RunList runs = {0};
    Error ignored;
    if (path && run_source_open_recording(&source, path, 0, limits, &ignored)) {
        history_runs(source.history, &runs);
    }
    int last = runs.count > 0 ? runs.items[runs.count - 1].run : 1;
    ARRAY_FREE(&runs);
    run_source_close(&source);
    return last;
}

bool run_option_read_for(const CliArguments *arguments, const char *name, const char *path, int *run,
                         Error *error) {
    const char *text = cli_text(arguments, name);
    int64_t value = text_equal(text, "last") ? last_run_of(path, &arguments->limits) : 1;
    if (text && !text_equal(text, "last") && !(text_to_int(text, &value) && value >= 1 && value <= INT_MAX)) {
        return error_set(error, ERROR_INVALID, "--%s takes a whole number from 1, or last, not \"%s\"", name,
                         text);
    }
    *run = (int)value;
    return true;
}

bool run_option_read(const CliArguments *arguments, const char *name, int *run, Error *error) {
    return run_option_read_for(
        arguments, name, arguments->operands.count > 0 ? arguments->operands.items[0] : NULL, run, error);
}

bool experiment_options_read(const CliArguments *arguments, ExperimentBudget *budget, Error *error) {
    int64_t count = DEFAULT_EXPERIMENTS;
    *budget = (ExperimentBudget){.seconds = DEFAULT_EXPERIMENT_SECONDS,
                                 .cancel = cli_cancel_on_signal(),
                                 .progress = &cli_terminal_progress};
    bool is_valid = cli_int(arguments, "experiments", 0, INT_MAX, &count, error) &&
                    cli_double(arguments, "experiment-seconds", 0, 1e9, &budget->seconds, error);
    budget->count = (int)count;
    return is_valid;
}

bool range_option_read(const CliArguments *arguments, const char *name, int64_t *from, int64_t *to,
                       Error *error) {
    const char *text = cli_text(arguments, name);
    if (!text) {
        return true;
    }
    char *first = text_copy(text);
    char *colon = strchr(first, ':');
    if (colon) {
        *colon = '\0';
    }
    const char *last = colon ? colon + 1 : first;
    bool is_valid =
        (!*first || text_to_int(first, from)) && (!*last || text_to_int(last, to)) && *from <= *to;
    free(first);
    return is_valid ||
           error_set(error, ERROR_INVALID, "--%s takes A:B, whole numbers in order, not \"%s\"", name, text);
}

bool test_ticks_read(const CliArguments *arguments, const RunSource *source, TestSpec *spec, int64_t *ticks,
                     Error *error) {
    if (history_is_recording(arguments->operands.items[0])) {
        // A run that halted did so in the step after its last tick.
        *ticks = source->run.last_tick + (source->run.halt[0] != 0);
    } else {
        *ticks = scene_test_json(source->scene) ? spec->ticks : -1;
    }
    if (!cli_int(arguments, "ticks", 0, (int64_t)1 << 53, ticks, error)) {
        return false;
    }
    test_spec_move_end(spec, *ticks);
    return *ticks >= 0 || error_set(error, ERROR_INVALID, "say how long to run, with --ticks N");
}

bool report_option_check(const CliArguments *arguments, const char *option, Error *error) {
    const char *path = cli_text(arguments, option);
    return !path ||
           !(path_has_extension(path, ".json") || path_has_extension(path, ".jsonc") ||
             history_is_ours(path)) ||
           error_set(error, ERROR_INVALID,
                     "--%s takes the name of the file to write, and %s looks like a test", option, path);
}

bool shard_option_read(const CliArguments *arguments, Shard *shard, Error *error) {
    const char *text = cli_has(arguments, "shard") ? cli_text(arguments, "shard") : "1/1";
    char *index_text = text_copy(text);
    char *slash = strchr(index_text, '/');
    int64_t index = 0;
    int64_t count = 0;
    if (slash) {
        *slash = '\0';
    }
    bool valid = slash && text_to_int(index_text, &index) && text_to_int(slash + 1, &count) && index >= 1 &&
                 index <= count && count <= INT32_MAX;
    free(index_text);
    if (!valid) {
        return error_set(error, ERROR_INVALID,
                         "--shard takes I/N with I from 1 to N, such as 2/4, not \"%s\"", text);
    }
    *shard = (Shard){(int)index, (int)count};
    return true;
}

bool shard_plan_read(const CliArguments *arguments, ShardPlan *plan, Error *error) {
    int64_t threads = 0;
    bool is_valid = shard_option_read(arguments, &plan->shard, error) &&
                    cli_int(arguments, "jobs", 1, 1024, &threads, error);
    plan->threads = (int)threads;
    return is_valid;
}

void run_source_warn_if_inexact(const RunSource *source) {
    if (source->history && !source->run.captured && source->run.simulated_from > source->run.last_tick) {
        log_warning("another engine made this run (%s), so only ticks with a stored pose can be read",
                    source->run.engine);
    }
}
