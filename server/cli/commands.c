#include "server/cli/commands.h"

#include "base/limits.h"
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
extern const CliCommand console_command;
extern const CliCommand describe_command;

const CliCommand *const cli_commands[] = {
    &serve_command,  &run_command,     &render_command,   &check_command, &verify_command,
    &diff_command,   &test_command,    &minimize_command, &sweep_command, &sql_command,
    &export_command, &console_command, &describe_command, NULL,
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

bool cli_apply_common_options(const CliArguments *arguments, Error *error) {
    if (cli_has(arguments, "quiet")) {
        log_set_level(LOG_LEVEL_ERROR);
    } else if (cli_has(arguments, "verbose")) {
        log_set_level(LOG_LEVEL_DEBUG);
    }
    // The engine's probe scenes must run before a lowered limit can refuse them.
    if (cli_has(arguments, "max-bodies") || cli_has(arguments, "max-triangles") ||
        cli_has(arguments, "max-symbols")) {
        engine_fingerprint();
    }
    return cli_int(arguments, "max-request-bytes", 1, INT32_MAX, &limits.request_bytes, error) &&
           cli_int(arguments, "max-bodies", 1, 100000000, &limits.bodies, error) &&
           cli_int(arguments, "max-worlds", 1, 65536, &limits.worlds, error) &&
           cli_int(arguments, "max-connections", 1, 1000000, &limits.connections, error) &&
           cli_int(arguments, "max-long-seeks", 1, 1024, &limits.long_seeks, error) &&
           cli_int(arguments, "max-frame-side", 1, 16384, &limits.frame_side, error) &&
           cli_int(arguments, "max-image-side", 1, 32768, &limits.image_side, error) &&
           cli_int(arguments, "max-triangles", 1, 500000000, &limits.triangles, error) &&
           cli_int(arguments, "max-symbols", 1, 1000000000, &limits.lsystem_symbols, error) &&
           cli_int(arguments, "max-file-bytes", 1, INT64_C(1) << 40, &limits.file_bytes, error);
}
