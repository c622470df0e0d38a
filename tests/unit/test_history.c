// A history against a plain model of it, and under many threads at once.
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/scratch_folder.h"
#include "replay/history_cursor.h"
#include "replay/packed_recording.h"
#include "replay/recording_file.h"
#include "replay/shared_assets.h"
#include "replay/stored_assets.h"
#include "replay/verify/verify.h"
#include "sim/assets/image.h"
#include "sim/assets/library.h"
#include "sim/math/random.h"
#include "tests/unit/support/random_scene.h"

enum {
    MODEL_RUNS = 14,
    MOST_MODEL_TICKS = 400,
    BUSY_TICKS = 200,
};

static AssetLibrary *library;
static _Thread_local Error error;

// Only the test's own thread may use cmocka's assertions.
#define REQUIRE(condition)                                                                                   \
    ((condition)                                                                                             \
         ? (void)0                                                                                           \
         : (fprintf(stderr, "%s\n", error.message), assertion_failed(#condition, __FILE__, __LINE__)))

static void step(History *history, int run, World *world, bool with_command) {
    if (with_command) {
        char *text = text_format("[{\"op\": \"gravity\", \"gravity\": [0, %d, -9]}]", run);
        const CommandBatch *batch = batch_from_source(text, strlen(text), library, &error);
        REQUIRE(batch && batch_apply(world, batch, &error));
        history_add_batch(history, run, batch);
        batch_release(batch);
        free(text);
    }
    REQUIRE(world_step(world, &error));
    history_add_tick(history, run, world);
}

static World *begin(History *history, uint64_t seed, int *run) {
    const Scene *scene = random_scene(seed, library);
    World *world = world_create(scene, NULL);
    scene_release(scene);
    *run = history_begin_run(history, "main", world, 0);
    return world;
}

static Hash hash_state(const Snapshot *snapshot) {
    Buffer text = {0};
    JsonWriter json = {.out = &text};
    jw_object(&json, NULL);
    document_write_state(&json, snapshot);
    Hash hash = hash_bytes(0, text.data, text.size);
    buffer_free(&text);
    snapshot_release(snapshot);
    return hash;
}

// Each run holds a whole copy of what it shares.
typedef struct ModelRun {
    int64_t last_tick;
    struct {
        Hash hash, state;
        size_t events, commands;
    } ticks[MOST_MODEL_TICKS];
} ModelRun;

static void note_tick(ModelRun *model, const World *world) {
    int64_t tick = model->last_tick = world_tick(world);
    model->ticks[tick].hash = world_hash(world);
    model->ticks[tick].state = hash_state(world_snapshot(world, 0));
    model->ticks[tick].commands = 0;
    world_events(world, &model->ticks[tick].events);
}

static void grow_run(History *history, ModelRun *models, int number, Random *random) {
    ModelRun *model = &models[number];
    World *world = NULL;
    int run = 0;
    if (number == 1) {
        world = begin(history, 1, &run);
        note_tick(model, world);
    } else {
        int parent = number - 1 - (int)random_below(random, MIN(number - 1, 3));
        *model = models[parent];
        int64_t ends[] = {0, model->last_tick, model->last_tick};
        uint32_t choice = random_below(random, 8);
        model->last_tick = choice < 3 ? ends[choice] : random_below(random, (uint32_t)model->last_tick + 1);
        model->ticks[model->last_tick].commands = 0;
        world = history_seek(history, parent, model->last_tick, NULL, NULL, &error);
        run = world ? history_fork_run(history, "fork", world, parent, &error) : 0;
    }
    REQUIRE(run == number);
    for (uint32_t left = number % 5 ? random_below(random, 28) : 0; left > 0; left--) {
        bool with_command = random_below(random, 3) == 0;
        model->ticks[model->last_tick].commands = with_command;
        step(history, run, world, with_command);
        note_tick(model, world);
    }
    history_finish_run(history, run, NULL);
    world_destroy(world);
}

static bool count_event(const Event *event, void *counts) {
    ((size_t *)counts)[event->tick]++;
    return true;
}

static bool count_commands(int64_t tick, const char *json, void *counts) {
    ((size_t *)counts)[tick] += json[0] == '[';
    return true;
}

static void check_run(History *history, int run, const ModelRun *model, Random *random) {
    HashList hashes = {0};
    size_t events[MOST_MODEL_TICKS] = {0}, commands[MOST_MODEL_TICKS] = {0};
    REQUIRE(history_hashes(history, run, 0, INT64_MAX, &hashes, &error));
    REQUIRE(history_events(history, run, 0, INT64_MAX, count_event, events, &error));
    REQUIRE(history_commands(history, run, 0, INT64_MAX, count_commands, commands, &error));
    REQUIRE((int64_t)hashes.count == model->last_tick + 1);
    for (int64_t tick = 0; tick <= model->last_tick; tick++) {
        REQUIRE(hashes.items[tick] == model->ticks[tick].hash);
        REQUIRE(events[tick] == model->ticks[tick].events && commands[tick] == model->ticks[tick].commands);
    }
    for (int i = 0; i < 6; i++) {
        int64_t tick = random_below(random, (uint32_t)model->last_tick + 1);
        const Snapshot *snapshot =
            history_snapshot(history, run, tick, i % 3 ? HISTORY_PREFER_POSES : 0, NULL, &error);
        REQUIRE(snapshot && hash_state(snapshot) == model->ticks[tick].state);
    }
    REQUIRE(!history_snapshot(history, run, model->last_tick + 1, 0, NULL, &error) &&
            error.kind == ERROR_NOT_FOUND);
    ARRAY_FREE(&hashes);
}

static void count_verdict(const RunInfo *run, const Verdict *verdict, void *count) {
    (void)run;
    *(size_t *)count += verdict->status == CHECK_PASSED;
}

static void check_verifies(History *history) {
    RunList runs = {0};
    size_t passed = 0;
    history_runs(history, &runs);
    runs_verify(history, &runs, &(VerifyOptions){0}, count_verdict, &passed);
    REQUIRE(passed == runs.count && passed > 0);
    ARRAY_FREE(&runs);
}

static char *copy_path(void) {
    return text_format("%s/orrery-history-%d.orrery", P_tmpdir, (int)getpid());
}

static History *open_copy(History *history) {
    char *path = copy_path();
    REQUIRE(history_copy(history, path, &error));
    History *copy = history_open(path, &(HistoryOptions){.library = library}, &error);
    REQUIRE(copy);
    free(path);
    return copy;
}

static void a_tree_of_forks_reads_as_its_model(void **state) {
    (void)state;
    for (int pose_every = 1; pose_every <= 4; pose_every += 3) {
        Random random = random_stream((uint64_t)pose_every, "forks");
        HistoryOptions options = {.library = library, .pose_every = pose_every, .checkpoint_every = 9};
        History *history = history_create(&options, &error);
        ModelRun *models = NEW_ARRAY(ModelRun, MODEL_RUNS + 1);
        for (int run = 1; run <= MODEL_RUNS; run++) {
            grow_run(history, models, run, &random);
            check_run(history, run, &models[run], &random);
        }
        History *copy = open_copy(history);
        REQUIRE(history_close(history, &error));
        for (int run = MODEL_RUNS; run >= 1; run--) {
            check_run(copy, run, &models[run], &random);
        }
        check_verifies(copy);
        REQUIRE(history_close(copy, &error));
        free(models);
    }
}

typedef struct Worker {
    History *history;
    World *world;
    int run;
    pthread_t thread;
} Worker;

static void *simulate(void *context) {
    Worker *worker = context;
    for (int tick = 0; tick < BUSY_TICKS; tick++) {
        step(worker->history, worker->run, worker->world, tick % 7 == 0);
        if (tick % 10 == 0) {
            REQUIRE(history_flush(worker->history, &error));
        }
    }
    return NULL;
}

// Whatever tick a run says that it has reached can be read at once.
static void *read_latest(void *context) {
    Worker *worker = context;
    RunInfo info = {0};
    for (unsigned round = 0; info.last_tick < BUSY_TICKS; round++) {
        REQUIRE(history_run(worker->history, worker->run, &info, &error));
        const Snapshot *snapshot = history_snapshot(worker->history, worker->run, info.last_tick,
                                                    round % 4 ? HISTORY_PREFER_POSES : 0, NULL, &error);
        HashList hashes = {0};
        REQUIRE(
            history_hashes(worker->history, worker->run, info.last_tick, info.last_tick, &hashes, &error));
        REQUIRE(snapshot && snapshot->tick == info.last_tick && snapshot->hash == hashes.items[0]);
        snapshot_release(snapshot);
        ARRAY_FREE(&hashes);
        usleep(1000);
    }
    return NULL;
}

static void threads_write_read_copy_and_thin_at_once(void **state) {
    (void)state;
    const int64_t budget = 256 << 10;
    History *history = history_create(&(HistoryOptions){.library = library, .budget_bytes = budget}, &error);
    Worker writers[2], readers[2];
    for (int i = 0; i < 2; i++) {
        writers[i] = (Worker){.history = history};
        writers[i].world = begin(history, 2 + i, &writers[i].run);
        readers[i] = writers[i];
        pthread_create(&writers[i].thread, NULL, simulate, &writers[i]);
        pthread_create(&readers[i].thread, NULL, read_latest, &readers[i]);
    }
    pthread_join(writers[0].thread, NULL);
    History *copy = open_copy(history);
    check_verifies(copy);
    history_close(copy, NULL);
    pthread_join(writers[1].thread, NULL);
    for (int i = 0; i < 2; i++) {
        pthread_join(readers[i].thread, NULL);
        world_destroy(writers[i].world);
    }
    REQUIRE(history_flush(history, &error));
    assert_in_range(history_size(history), budget / 2, budget);
    check_verifies(history);
    REQUIRE(history_close(history, &error));
}

typedef struct BusySource {
    Database *database;
    int commits;
} BusySource;

static void commit_a_tick(void *context) {
    BusySource *source = context;
    source->commits++;
    assert_in_range(source->commits, 1, 20);
    EXECUTE(source->database, "INSERT INTO tick VALUES (1, ?, '')", sql_int(source->commits));
}

static void a_copy_ends_though_every_pause_commits(void **state) {
    (void)state;
    BusySource source = {.database = recording_file_create_temporary(&error)};
    Database *copy = recording_file_create_temporary(&error);
    REQUIRE(source.database && copy);
    EXECUTE(source.database, "INSERT INTO checkpoint VALUES (1, 0, zeroblob(14000000))");
    REQUIRE(recording_file_copy(source.database, copy, commit_a_tick, &source, &error));
    assert_true(source.commits > 0);
    assert_int_equal(QUERY_INT(copy, 0, "SELECT count(*) FROM tick"), source.commits);
    assert_int_equal(QUERY_INT(copy, 0, "SELECT length(data) FROM checkpoint"), 14000000);
    database_close(copy);
    database_close(source.database);
}

static void an_asset_longer_than_a_row_is_stored_whole(void **state) {
    (void)state;
    Database *database = recording_file_create_temporary(&error);
    sqlite3_limit(database->connection, SQLITE_LIMIT_LENGTH, 100000);
    Buffer data = {0}, read = {0};
    for (uint32_t i = 0; i < 70000; i++) {
        buffer_put_u32(&data, i);
    }
    stored_asset_write(database, "long", 0, "long.obj", &data);
    sqlite3_stmt *row = QUERY(database, "SELECT data FROM asset");
    while (database_next(database, row)) {
        column_append(row, 0, &read);
    }
    stored_asset_read_rest(database, "long", &read);
    REQUIRE(database_check(database, &error));
    assert_int_equal(read.size, data.size);
    assert_memory_equal(read.data, data.data, data.size);
    buffer_free(&data);
    buffer_free(&read);
    database_close(database);
}

static int shorten_rows(sqlite3 *connection, char **message, const sqlite3_api_routines *routines) {
    (void)message, (void)routines;
    sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, 100000);
    return SQLITE_OK;
}

// It does not compress, so it takes several short rows.
static const Asset *noisy_image(void) {
    enum {
        SIDE = 250
    };
    Random random = random_stream(1, "noise");
    Buffer pixels = {0};
    while (pixels.size < (size_t)SIDE * SIDE * 4) {
        buffer_put_u64(&pixels, random_u64(&random));
    }
    const Asset *image =
        image_asset_create(library, "noise.png", SIDE, SIDE, (const uint8_t *)pixels.data, &error);
    buffer_free(&pixels);
    REQUIRE(image);
    return image;
}

static void save_baseline_with(const Asset *image, const char *path) {
    char *text =
        text_format("{\"bodies\": [{\"shape\": {\"type\": \"plane\"}, \"texture\": \"noise.png#%s\"}]}",
                    digest_text(image->id).text);
    const Scene *scene = scene_from_source(text, strlen(text), library, &error);
    REQUIRE(scene);
    History *history = history_create(&(HistoryOptions){.library = library}, &error);
    World *world = world_create(scene, NULL);
    history_finish_run(history, history_begin_run(history, "main", world, 0), NULL);
    REQUIRE(history_save_packed(history, path, NULL, &error) && history_close(history, &error));
    world_destroy(world);
    scene_release(scene);
    free(text);
}

static void a_baseline_keeps_an_asset_longer_than_a_row(void **state) {
    (void)state;
    sqlite3_auto_extension((void (*)(void))shorten_rows);
    ScratchFolder scratch;
    REQUIRE(scratch_folder_create(&scratch, "orrery-baseline", &error));
    const char *suite = scratch.path;
    const Asset *image = noisy_image();
    char *paths[] = {text_format("%s/a.baseline/run.orrery", suite), text_format("%s/a.baseline", suite),
                     text_format("%s/" SHARED_ASSETS_FOLDER "/%s", suite, digest_text(image->id).text),
                     text_format("%s/" SHARED_ASSETS_FOLDER, suite)};
    REQUIRE(file_make_folders(paths[1], &error));
    save_baseline_with(image, paths[0]);

    AssetLibrary *empty = asset_library_create(&default_limits);
    History *baseline = history_open(paths[0], &(HistoryOptions){.library = empty}, &error);
    const Scene *scene = baseline ? history_scene(baseline, 1, &error) : NULL;
    REQUIRE(scene);
    assert_int_equal(scene->assets.items[0]->size, image->size);
    assert_memory_equal(scene->assets.items[0]->bytes, image->bytes, image->size);

    scene_release(scene);
    REQUIRE(history_close(baseline, &error));
    asset_library_destroy(empty);
    asset_release(image);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_int_equal(remove(paths[i]), 0);
        free(paths[i]);
    }
    scratch_folder_remove(&scratch);
    sqlite3_reset_auto_extension();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tree_of_forks_reads_as_its_model),
        cmocka_unit_test(threads_write_read_copy_and_thin_at_once),
        cmocka_unit_test(a_copy_ends_though_every_pause_commits),
        cmocka_unit_test(an_asset_longer_than_a_row_is_stored_whole),
        cmocka_unit_test(a_baseline_keeps_an_asset_longer_than_a_row),
    };
    library = asset_library_create(&default_limits);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    char *path = copy_path();
    unlink(path);
    free(path);
    asset_library_destroy(library);
    return failures;
}
