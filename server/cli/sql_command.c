#include "replay/run_source.h"
#include "replay/tables/sql_query.h"
#include "server/cli/commands.h"
#include "server/cli/replay_options.h"

static ExitStatus run(const CliArguments *arguments) {
    const char *path = arguments->operands.items[0];
    TableFormat format = cli_has(arguments, "json")  ? TABLE_JSON
                         : cli_has(arguments, "csv") ? TABLE_CSV
                                                     : TABLE_ALIGNED;
    Error error;
    RunSource source = {0};
    int number = 1;
    bool ran = run_option_read(arguments, "run", &number, &error) &&
               run_source_open_recording(&source, path, number, &arguments->limits, &error);
    if (ran) {
        run_source_warn_if_inexact(&source);
        SqlQuery query = {.path = path,
                          .run = {source.history, number},
                          .sql = arguments->operands.items[1],
                          .format = format,
                          .out = stdout,
                          .cancel = cli_cancel_on_signal(),
                          .progress = &cli_terminal_progress};
        ran = sql_query_run(&query, &error);
    }
    run_source_close(&source);
    return ran ? EXIT_FINE : cli_fail(&error);
}

const CliCommand sql_command = {
    .name = "sql",
    .operands = "RECORDING QUERY",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Query a recording's tables, such as body_state, joint_state and event_log",
    .options =
        (const CliOption[]){
            {.name = "json", .help = "Print an array of objects"},
            {.name = "csv", .help = "Print CSV"},
            RUN_CLI_OPTION,
            {0},
        },
    .examples =
        (const char *const[]){
            "orrery sql bug.orrery \"select min(tick) from body_state where name = 'crate' and z < -1\"",
            "orrery sql bug.orrery \"select tick, json from command\"", NULL},
    .run = run,
};
