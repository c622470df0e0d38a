#include "replay/record_options.h"

#include <limits.h>
#include <string.h>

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

bool run_option_read(const CliArguments *arguments, const char *name, int *run, Error *error) {
    int64_t value = 1;
    bool is_valid = cli_int(arguments, name, 1, INT_MAX, &value, error);
    *run = (int)value;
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
