// The promise itself: a world restored at any tick, here or in a new process, continues bit for bit.
// It runs seeded random scenes ($ORRERY_SEEDS of them), and every scene in tests/scenes/restore.
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "files/scene_file.h"
#include "sim/assets/library.h"
#include "sim/formats/checkpoint.h"
#include "sim/formats/documents.h"
#include "sim/formats/scene_export.h"
#include "sim/formats/snapshot_codec.h"
#include "sim/world/world.h"
#include "tests/unit/support/random_scene.h"

enum {
    FOLLOWING_TICKS = 200,
    LAST_TICK = RANDOM_SCENE_TICKS + FOLLOWING_TICKS,
    USUAL_SEEDS = 2
};

// A file's scene may be costly, so it is followed all the way from only some ticks, and briefly from the
// rest.
enum {
    BRIEF_TICKS = 10,
    FILE_SCENE_STRIDE = 25
};

static AssetLibrary *library;

// `name` is a seed or a path.
static const Scene *load_scene(const char *name) {
    int64_t seed;
    if (text_to_int(name, &seed)) {
        return random_scene((uint64_t)seed, library);
    }
    Error error;
    const Scene *scene = scene_load_file(&(SceneLoad){.library = library}, name, &error);
    if (!scene) {
        fail_msg("%s", error.message);
    }
    return scene;
}

// Runs the scene without interruption: its hashes, then a checkpoint of each tick that is to be restored.
static void record_run(const Scene *scene, Buffer *run, size_t event_counts[EVENT_TYPE_COUNT]) {
    Error error;
    World *world = world_create(scene, NULL);
    Buffer checkpoints = {0};
    for (int tick = 0; tick <= LAST_TICK; tick++) {
        buffer_put_u64(run, world_hash(world));
        if (tick <= RANDOM_SCENE_TICKS) {
            Buffer checkpoint = {0};
            world_save(world, &checkpoint);
            buffer_put_blob(&checkpoints, checkpoint.data, checkpoint.size);
            buffer_free(&checkpoint);
        }
        if (!world_step(world, &error)) {
            fail_msg("%s", error.message);
        }
        size_t count;
        const Event *events = world_events(world, &count);
        for (size_t i = 0; i < count; i++) {
            event_counts[events[i].type]++;
        }
    }
    buffer_append(run, checkpoints.data, checkpoints.size);
    buffer_free(&checkpoints);
    world_destroy(world);
}

static bool continues_exactly(const Scene *scene, Cursor *checkpoints, const Hash *hashes, int following,
                              Error *error) {
    size_t size;
    const void *checkpoint = cursor_blob(checkpoints, &size);
    World *world = world_restore(scene, checkpoint, size, NULL, error);
    bool is_exact = world != NULL;
    for (int i = 0; is_exact && i < following; i++) {
        is_exact = world_step(world, error) &&
                   (world_hash(world) == hashes[world_tick(world)] ||
                    error_set(error, ERROR_INVALID, "tick %d differs", (int)world_tick(world)));
    }
    world_destroy(world);
    return is_exact;
}

static bool restores_at_every_tick(const char *name, const Scene *scene, const Buffer *run) {
    Cursor cursor = {run->data, run->size};
    Hash hashes[LAST_TICK + 1];
    for (int tick = 0; tick <= LAST_TICK; tick++) {
        hashes[tick] = cursor_u64(&cursor);
    }
    bool is_file = strchr(name, '/') != NULL;
    for (int tick = 0; tick <= RANDOM_SCENE_TICKS; tick++) {
        Error error;
        int following = is_file && tick % FILE_SCENE_STRIDE != 0 ? BRIEF_TICKS : FOLLOWING_TICKS;
        if (!continues_exactly(scene, &cursor, hashes, following, &error)) {
            fprintf(stderr, "scene %s, restored at tick %d: %s\n", name, tick, error.message);
            return false;
        }
    }
    return true;
}

static pid_t start_new_process(const char *name, const Buffer *run) {
    int input = memfd_create("run", MFD_CLOEXEC);
    assert_true(file_write_descriptor(input, run->data, run->size));
    lseek(input, 0, SEEK_SET);
    pid_t child = fork();
    if (child == 0) {
        dup2(input, STDIN_FILENO);
        execl("/proc/self/exe", "test_exact_restore", name, NULL);
        _exit(EXIT_FAILURE);
    }
    close(input);
    return child;
}

static int run_as_new_process(const char *name) {
    Buffer run = {0};
    const Scene *scene = load_scene(name);
    bool is_exact = file_read_descriptor(STDIN_FILENO, "the run", SIZE_MAX, &run, NULL) &&
                    restores_at_every_tick(name, scene, &run);
    scene_release(scene);
    buffer_free(&run);
    return is_exact ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void check_scene(const char *name, size_t event_counts[EVENT_TYPE_COUNT]) {
    const Scene *scene = load_scene(name);
    Buffer run = {0};
    record_run(scene, &run, event_counts);
    pid_t child = start_new_process(name, &run);
    bool is_exact_here = restores_at_every_tick(name, scene, &run);
    int status = -1;
    waitpid(child, &status, 0);
    assert_true(is_exact_here);
    assert_int_equal(status, 0);
    buffer_free(&run);
    scene_release(scene);
}

static void random_scenes_restore_exactly(void **state) {
    (void)state;
    int64_t seeds = USUAL_SEEDS;
    assert_true(!getenv("ORRERY_SEEDS") || text_to_int(getenv("ORRERY_SEEDS"), &seeds));
    size_t event_counts[EVENT_TYPE_COUNT] = {0};
    for (int64_t seed = 1; seed <= seeds; seed++) {
        check_scene(text_from_double((double)seed).text, event_counts);
    }
    for (int type = 0; type <= EVENT_REFUSED; type++) {
        if (event_counts[type] == 0) {
            fail_msg("no scene had a %s event, so that is untested", event_type_name((EventType)type));
        }
    }
    // Only the one command that is meant to be.
    assert_int_equal(event_counts[EVENT_REFUSED], seeds);
}

static void scene_files_restore_exactly(void **state) {
    (void)state;
    glob_t files;
    assert_int_equal(glob("tests/scenes/restore/*.json", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        check_scene(files.gl_pathv[i], (size_t[EVENT_TYPE_COUNT]){0});
    }
    globfree(&files);
}

// With the checksum put right, so that the decoders behind it see the damage.
static void damaged_checkpoints_are_refused_or_harmless(void **state) {
    (void)state;
    const Scene *scene = load_scene("1");
    Error error;
    World *world = world_create(scene, NULL);
    while (world_tick(world) < 60) {
        assert_true(world_step(world, &error));
    }
    Buffer saved = {0};
    world_save(world, &saved);
    size_t body_size = saved.size - sizeof(Hash);
    for (size_t at = 0; at < body_size; at += 97) {
        saved.data[at] ^= 0x41;
        assert_null(world_restore(scene, saved.data, saved.size, NULL, &error));
        Buffer forged = {0};
        buffer_append(&forged, saved.data, body_size);
        buffer_put_u64(&forged, hash_bytes(0, forged.data, body_size));
        World *restored = world_restore(scene, forged.data, forged.size, NULL, &error);
        assert_true(!restored || world_hash(restored) == world_hash(world));
        world_destroy(restored);
        buffer_free(&forged);
        saved.data[at] ^= 0x41;
    }
    buffer_free(&saved);
    world_destroy(world);
    scene_release(scene);
}

static void describe(const Snapshot *snapshot, Buffer *text) {
    json_t *scene = export_scene(snapshot);
    jw_tree(&(JsonWriter){.out = text}, NULL, scene);
    json_decref(scene);
    document_write_state(&(JsonWriter){.out = text}, snapshot);
}

static void the_pose_track_gives_back_every_snapshot(void **state) {
    (void)state;
    const Scene *scene = load_scene("3");
    Error error;
    World *world = world_create(scene, NULL);
    const Snapshot *live = NULL;
    const Snapshot *decoded = NULL;
    while (world_tick(world) < RANDOM_SCENE_TICKS) {
        const Snapshot *next_live = world_snapshot(world, 0);
        Buffer difference = {0};
        snapshot_encode(next_live, live, &difference);
        const Snapshot *next_decoded =
            snapshot_decode(&(Cursor){difference.data, difference.size}, scene, decoded, &error);
        assert_non_null(next_decoded);
        Buffer expected = {0};
        Buffer actual = {0};
        describe(next_live, &expected);
        describe(next_decoded, &actual);
        assert_string_equal(actual.data, expected.data);
        buffer_free(&difference);
        buffer_free(&expected);
        buffer_free(&actual);
        snapshot_release(live);
        snapshot_release(decoded);
        live = next_live;
        decoded = next_decoded;
        assert_true(world_step(world, &error));
    }
    snapshot_release(live);
    snapshot_release(decoded);
    world_destroy(world);
    scene_release(scene);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_scenes_restore_exactly),
        cmocka_unit_test(scene_files_restore_exactly),
        cmocka_unit_test(damaged_checkpoints_are_refused_or_harmless),
        cmocka_unit_test(the_pose_track_gives_back_every_snapshot),
    };
    library = asset_library_create(&default_limits);
    int status = argc > 1 ? run_as_new_process(argv[1]) : cmocka_run_group_tests(tests, NULL, NULL);
    asset_library_destroy(library);
    return status;
}
