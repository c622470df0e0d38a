#include "server/cli/commands.h"

#include "base/log.h"
#include "sim/fingerprint.h"

extern const CliCommand serve_command;
extern const CliCommand run_command;
extern const CliCommand render_command;
extern const CliCommand check_command;
extern const CliCommand verify_command;
extern const CliCommand diff_command;
extern const CliCommand test_command;
extern const CliCommand minimize_command;
extern const CliCommand sweep_command;
extern const CliCommand sql_command;
extern const CliCommand export_command;
extern const CliCommand import_command;
extern const CliCommand console_command;
extern const CliCommand describe_command;

const CliCommand *const cli_commands[] = {
    &serve_command,  &run_command,    &render_command,   &check_command,    &verify_command,
    &diff_command,   &test_command,   &minimize_command, &sweep_command,    &sql_command,
    &export_command, &import_command, &console_command,  &describe_command, NULL,
};

const CliOption cli_common_options[] = {
    {"help", 'h', NULL, "Show this help"},
    {"quiet", 'q', NULL, "Log errors only"},
    {"verbose", 0, NULL, "Log details"},
    {"max-request-bytes", 0, "N", "Limit on an HTTP request's body (16 MiB)"},
    {"max-bodies", 0, "N", "Limit on bodies in a world (200,000)"},
    {"max-worlds", 0, "N", "Limit on worlds in a server (256)"},
    {"max-connections", 0, "N", "Limit on open connections (1,000)"},
    {"max-long-seeks", 0, "N", "Limit on long seeks that a server runs at once (16)"},
    {"max-frame-side", 0, "N", "Limit on a frame's width and height (8,192)"},
    {"max-image-side", 0, "N", "Limit on an image's width and height (16,384)"},
    {"max-triangles", 0, "N", "Limit on triangles in a mesh (20,000,000)"},
    {"max-symbols", 0, "N", "Limit on symbols in an L-system (10,000,000)"},
    {"max-file-bytes", 0, "N", "Limit on a scene or asset file (2 GiB)"},
    {0},
};

bool cli_apply_common_options(CliArguments *arguments, Error *error) {
    if (cli_has(arguments, "quiet")) {
        log_set_level(LOG_LEVEL_ERROR);
    } else if (cli_has(arguments, "verbose")) {
        log_set_level(LOG_LEVEL_DEBUG);
    }
    arguments->limits = default_limits;
    for (const LimitKind *kind = limit_kinds; kind->flag; kind++) {
        int64_t value = limit_get(&default_limits, kind);
        if (!cli_int(arguments, kind->flag, 1, kind->most, &value, error)) {
            return false;
        }
        limit_set(&arguments->limits, kind, value);
    }
    return true;
}
