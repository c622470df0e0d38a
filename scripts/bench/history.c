// What recording adds to a tick, what a seek costs, and whether an hour's recording stays quick.
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "replay/history_cursor.h"
#include "replay/history_read.h"
#include "sim/assets/library.h"
#include "sim/formats/checkpoint.h"
#include "sim/math/random.h"

enum {
    MINUTE = 3600,
    BLOCK_TICKS = 60,
    SEEKS = 21,
};

static AssetLibrary *library;
static Error error;
static bool is_quick;

static void require(bool succeeded) {
    if (!succeeded) {
        fprintf(stderr, "history: %s\n", error.message);
        exit(1);
    }
}

static double cpu_seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return values[count / 2];
}

// `piled` boxes that tumble and never sleep, beside `resting` ones that do.
static World *create_world(int piled, int resting) {
    Buffer text = {0};
    Random random = random_stream(1, "boxes");
    buffer_printf(&text, "{\"substeps\": 1, \"bodies\": [{\"shape\": {\"type\": \"plane\"}}");
    for (int i = 0; i < piled + resting; i++) {
        bool is_piled = i < piled;
        int column = i % 10, row = i / 10 % 10, layer = i / 100;
        Quat q = is_piled ? random_rotation(&random) : quat_identity();
        buffer_printf(
            &text,
            ", {\"shape\": {\"type\": \"box\", \"size\": [1, 1, 1]}, \"mass\": 1, \"friction\": 0.25, "
            "\"position\": [%g, %g, %g], \"rotation\": [%g, %g, %g, %g], \"can_sleep\": %s}",
            1.75 * (is_piled ? column : 30 + i % 100), 1.75 * (is_piled ? row : layer),
            is_piled ? 1.75 * (layer + 1) : 0.5, q.x, q.y, q.z, q.w, is_piled ? "false" : "true");
    }
    buffer_append_text(&text, "]}");
    const Scene *scene = scene_from_source(text.data, text.size, library, &error);
    World *world = scene ? world_create(scene, NULL) : NULL;
    require(world);
    scene_release(scene);
    buffer_free(&text);
    return world;
}

static void advance(World *world, History *history, int64_t ticks) {
    for (int64_t i = 0; i < ticks; i++) {
        require(world_step(world, &error));
        if (history) {
            history_add_tick(history, 1, world);
        }
    }
}

static History *start_history(const World *world, const char *path) {
    History *history =
        history_create(&(HistoryOptions){.library = library, .path = path, .force = true}, &error);
    require(history);
    history_begin_run(history, "main", world, 0);
    return history;
}

// A plain world and a recorded one take turns, so that the machine's moods fall on both alike.
static void measure_overhead(const char *name, int piled, int resting, const char *path) {
    World *plain = create_world(piled, resting), *recorded = create_world(piled, resting);
    History *history = start_history(recorded, path);
    int settling = resting > 0 ? 3 * BLOCK_TICKS : 0, ticks = is_quick ? 2 * BLOCK_TICKS : 20 * BLOCK_TICKS;
    advance(plain, NULL, settling);
    advance(recorded, history, settling);
    require(history_flush(history, &error));
    double bare = 0, stepping = 0, size = (double)history_size(history);
    double writing = cpu_seconds(CLOCK_THREAD_CPUTIME_ID) - cpu_seconds(CLOCK_PROCESS_CPUTIME_ID);
    for (int tick = 0; tick < ticks; tick += BLOCK_TICKS) {
        double start = cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
        advance(plain, NULL, BLOCK_TICKS);
        double middle = cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
        advance(recorded, history, BLOCK_TICKS);
        stepping += cpu_seconds(CLOCK_THREAD_CPUTIME_ID) - middle;
        bare += middle - start;
    }
    size = (double)history_size(history) - size;
    require(history_close(history, &error));
    writing += cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
    printf("%-24s %7.3f ms a tick; recording adds %.3f ms (%.0f%%) on its thread, %.3f ms on the writer's, "
           "and %.1f KB\n",
           name, 1e3 * bare / ticks, 1e3 * (stepping - bare) / ticks, 100 * (stepping / bare - 1),
           1e3 * writing / ticks, size / ticks / 1e3);
    world_destroy(plain);
    world_destroy(recorded);
}

// The cost of a seek over that of restoring the checkpoint before it and stepping 60 times.
static double seek_ratio(History *history, int64_t tick) {
    World *world = history_seek(history, 1, tick - tick % BLOCK_TICKS, NULL, NULL, &error);
    require(world);
    Buffer checkpoint = {0};
    world_save(world, &checkpoint);
    double start = cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
    World *restored = world_restore(world_scene(world), checkpoint.data, checkpoint.size, NULL, &error);
    require(restored);
    advance(restored, NULL, BLOCK_TICKS);
    double middle = cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
    World *sought = history_seek(history, 1, tick, NULL, NULL, &error);
    require(sought);
    double ratio = (cpu_seconds(CLOCK_THREAD_CPUTIME_ID) - middle) / (middle - start);
    world_destroy(world);
    world_destroy(restored);
    world_destroy(sought);
    buffer_free(&checkpoint);
    return ratio;
}

static void measure_seeks(int boxes, int64_t ticks) {
    World *world = create_world(boxes, 0);
    History *history = start_history(world, NULL);
    advance(world, history, ticks);
    require(history_flush(history, &error));
    Random random = random_stream(1, "seeks");
    double anywhere[SEEKS], farthest[SEEKS];
    for (int i = 0; i < SEEKS; i++) {
        int64_t tick = random_below(&random, (uint32_t)ticks);
        anywhere[i] = seek_ratio(history, tick);
        farthest[i] = seek_ratio(history, tick - tick % BLOCK_TICKS + BLOCK_TICKS - 1);
    }
    printf("seeks in %g minutes of %d boxes (%.0f MB, default budget), over a restore and 60 steps: "
           "%.2f at random ticks, %.2f just before checkpoints\n",
           (double)ticks / MINUTE, boxes, (double)history_size(history) / 1e6, median(anywhere, SEEKS),
           median(farthest, SEEKS));
    require(history_close(history, &error));
    world_destroy(world);
}

static void measure_length(int minutes, const char *path) {
    World *world = create_world(10, 0);
    History *history = start_history(world, path);
    double start = cpu_seconds(CLOCK_PROCESS_CPUTIME_ID);
    advance(world, history, (int64_t)minutes * MINUTE);
    require(history_close(history, &error));
    double recording = cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - start;
    double readings[SEEKS], size = 0;
    for (int i = 0; i < SEEKS; i++) {
        start = clock_seconds();
        history = history_open(path, &(HistoryOptions){.library = library}, &error);
        require(history);
        const Snapshot *snapshot = history_snapshot(history, 1, world_tick(world) - 1, 0, NULL, &error);
        require(snapshot);
        readings[i] = clock_seconds() - start;
        size = (double)history_size(history);
        snapshot_release(snapshot);
        history_close(history, NULL);
    }
    printf("%2d minutes of 10 boxes: %.1f us a recorded tick, %.1f MB, %.2f ms to open and seek to the end\n",
           minutes, 1e6 * recording / (double)world_tick(world), size / 1e6, 1e3 * median(readings, SEEKS));
    world_destroy(world);
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    const char *quick = getenv("ORRERY_BENCH_QUICK");
    is_quick = quick && *quick && !text_equal(quick, "0");
    char folder[] = "/tmp/orrery-bench-XXXXXX";
    require(mkdtemp(folder) || error_from_errno(&error, "cannot make a temporary folder"));
    char *path = text_format("%s/bench.orrery", folder);
    library = asset_library_create(&default_limits);
    measure_overhead("1,000 piled", 1000, 0, path);
    measure_overhead("100 awake", 100, 0, path);
    measure_overhead("100 awake, 9,900 asleep", 100, 9900, path);
    measure_seeks(is_quick ? 100 : 1000, is_quick ? MINUTE : 10 * MINUTE);
    measure_length(is_quick ? 1 : 6, path);
    measure_length(is_quick ? 10 : 60, path);
    asset_library_destroy(library);
    unlink(path);
    rmdir(folder);
    free(path);
    return 0;
}
