#include <inttypes.h>

#include "base/crash.h"
#include "base/log.h"
#include "replay/run_source.h"
#include "server/cli/commands.h"
#include "server/cli/replay_options.h"
#include "sim/formats/documents.h"

typedef struct RunRequest {
    int run;
    int64_t ticks; // -1 if it was not given
    int64_t threads;
    int64_t seed;
    HistoryOptions record;
} RunRequest;

static bool read_request(const CliArguments *arguments, RunRequest *request, Error *error) {
    *request = (RunRequest){.ticks = -1};
    return run_option_read(arguments, "run", &request->run, error) &&
           cli_int(arguments, "ticks", 0, (int64_t)1 << 53, &request->ticks, error) &&
           cli_int(arguments, "threads", 1, 1024, &request->threads, error) &&
           cli_int(arguments, "seed", INT64_MIN, INT64_MAX, &request->seed, error) &&
           record_options_read(arguments, &request->record, error) &&
           history_check_destination(arguments->operands.items[0], &request->record, error);
}

static bool choose_ticks(const RunSource *source, int64_t *ticks, Error *error) {
    const json_t *test_ticks = json_object_get(scene_test_json(source->scene), "ticks");
    if (*ticks < 0 && source->history) {
        *ticks = source->run.last_tick;
    } else if (*ticks < 0 && json_is_number(test_ticks)) {
        *ticks = (int64_t)CLAMP(json_number_value(test_ticks), -1, 0x1p53);
    }
    return *ticks >= 0 || error_set(error, ERROR_INVALID, "say how long to run, with --ticks N");
}

static void warn_of_refusals(Playback *playback) {
    size_t count = 0;
    const Event *events = world_events(playback->world, &count);
    for (size_t i = 0; i < count; i++) {
        if (events[i].type == EVENT_REFUSED) {
            log_warning("tick %" PRId64 ": %s was refused: %s", events[i].tick - 1, events[i].a,
                        events[i].detail);
        }
    }
    cli_print_warnings(&playback->skipped);
    text_list_free(&playback->skipped);
}

static bool simulate(Playback *playback, int64_t ticks, Error *error) {
    const Cancel *cancel = cli_cancel_on_signal();
    for (int64_t tick = 1; tick <= ticks; tick++) {
        crash_note_world("main", tick - 1);
        if (!playback_run_to(playback, tick, cancel, error)) {
            return false;
        }
        warn_of_refusals(playback);
        if (tick % 8 == 0) {
            cli_progress("ticks", tick, ticks);
        }
    }
    return true;
}

static void print_result(const World *world, bool as_json) {
    Buffer text = {0};
    if (as_json) {
        const Snapshot *snapshot = world_snapshot(world, 0);
        JsonWriter json = {.out = &text};
        jw_object(&json, NULL);
        jw_int(&json, "run", 1);
        document_write_state(&json, snapshot);
        jw_end(&json);
        snapshot_release(snapshot);
    } else {
        buffer_printf(&text, "tick %" PRId64 " hash %s", world_tick(world),
                      hash_text(world_hash(world)).text);
    }
    cli_print(&text);
    buffer_free(&text);
}

static ExitStatus run_scene(const CliArguments *arguments, const RunRequest *request, const RunSource *source,
                            const Scene *scene) {
    Error error;
    History *record = request->record.path ? history_create(&request->record, &error) : NULL;
    if (request->record.path && !record) {
        return cli_fail(&error);
    }
    TaskPool *pool = task_pool_create((int)request->threads);
    Playback playback = run_source_play(source, scene, pool, record);
    bool ran = simulate(&playback, request->ticks, &error);
    playback_finish(&playback);
    ExitStatus status = EXIT_FINE;
    if (!history_close(record, &error) || (!ran && playback.fault != PLAYBACK_HALTED)) {
        status = cli_fail(&error);
    } else {
        print_result(playback.world, cli_has(arguments, "json"));
        if (!ran) {
            cli_fail(&error);
            status = EXIT_CHECK_FAILED;
        }
    }
    playback_free(&playback);
    task_pool_destroy(pool);
    return status;
}

static ExitStatus run(const CliArguments *arguments) {
    Error error;
    RunRequest request;
    RunSource source = {0};
    const Scene *scene = NULL;
    if (read_request(arguments, &request, &error) &&
        run_source_open(&source, arguments->operands.items[0], request.run, &arguments->limits, &error) &&
        run_check_not_captured(&source.run, "`run`", &error) &&
        choose_ticks(&source, &request.ticks, &error)) {
        scene = cli_has(arguments, "seed") ? scene_with_seed(source.scene, request.seed, &error)
                                           : scene_retain(source.scene);
    }
    cli_print_warnings(&source.warnings);
    request.record.library = source.library;
    ExitStatus status = scene ? run_scene(arguments, &request, &source, scene) : cli_fail(&error);
    scene_release(scene);
    run_source_close(&source);
    return status;
}

const CliCommand run_command = {
    .name = "run",
    .operands = "SCENE|RECORDING",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Simulate as fast as possible; a recording's commands are simulated anew",
    .options =
        (const CliOption[]){
            {.name = "ticks",
             .value_name = "N",
             .help = "How many (a recording's length, or a scene's test's)"},
            {.name = "json", .help = "Print the last state document"},
            {.name = "seed", .value_name = "N", .help = "Replace the scene's seed"},
            {.name = "threads", .value_name = "N", .help = "Threads to step with (one for each CPU)"},
            RUN_CLI_OPTION,
            RECORD_CLI_OPTIONS,
            {0},
        },
    .examples = (const char *const[]){"orrery run scene.json --ticks 600 --json",
                                      "orrery run scene.json --ticks 600 --record before.orrery",
                                      "orrery run old.orrery --record new.orrery", NULL},
    .run = run,
};
