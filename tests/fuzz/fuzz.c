#include "tests/fuzz/fuzz.h"

#include <glob.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/log.h"
#include "base/path.h"
#include "sim/assets/library.h"
#include "sim/formats/checkpoint.h"
#include "sim/formats/documents.h"
#include "sim/formats/scene_export.h"
#include "sim/formats/scene_json.h"

enum {
    FIXTURE_TICK = 6,
    EXERCISE_TICKS = 3,
    MOST_SOLVER_PASSES = 200
};

static AssetLibrary *library;
static double patience;

const FuzzTarget *fuzz_target_at(size_t index) {
    const FuzzTarget *const tables[] = {scene_targets, state_targets,   asset_targets,   http_targets,
                                        table_targets, request_targets, library_targets, base_targets};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const FuzzTarget *target = tables[i]; target->name; target++) {
            if (index-- == 0) {
                return target;
            }
        }
    }
    return NULL;
}

void fuzz_set_up(double patience_seconds) {
    patience = patience_seconds;
    Limits limits = default_limits;
    limits.world.bodies = 100;
    limits.world.image_side = 256;
    limits.world.triangles = 5000;
    limits.world.lsystem_symbols = 5000;
    log_set_level(LOG_LEVEL_ERROR);
    library = asset_library_create(&limits);
}

double fuzz_patience_seconds(void) {
    return patience;
}

void fuzz_run(const FuzzTarget *target, const void *bytes, size_t size) {
    // With no spare room, so that a sanitizer sees a read past the NUL.
    Buffer input = {NEW_ARRAY(char, size + 1), size, size + 1};
    memcpy(input.data, bytes, size);
    target->run(&input);
    buffer_free(&input);
}

void seeds_add(Seeds *seeds, const void *bytes, size_t size) {
    Buffer seed = {0};
    buffer_append(&seed, bytes, size);
    ARRAY_PUSH(seeds, seed);
}

static void add_files(Seeds *seeds, const char *pattern) {
    glob_t found = {0};
    glob(pattern, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Buffer contents = {0};
        ASSERT(file_read(found.gl_pathv[i], SIZE_MAX / 2, &contents, NULL));
        ARRAY_PUSH(seeds, contents);
    }
    globfree(&found);
}

Seeds fuzz_seeds(const FuzzTarget *target) {
    Seeds seeds = {0};
    char *kept = text_format("tests/fuzz/inputs/%s/*", target->name);
    add_files(&seeds, kept);
    free(kept);
    if (target->seed_files) {
        add_files(&seeds, target->seed_files);
    }
    if (target->make_seeds) {
        target->make_seeds(&seeds);
    }
    return seeds;
}

void seeds_free(Seeds *seeds) {
    for (size_t i = 0; i < seeds->count; i++) {
        buffer_free(&seeds->items[i]);
    }
    ARRAY_FREE(seeds);
}

// Only the last part of a name counts, so no input reaches another folder.
static bool read_fixture_file(const FileSource *source, const char *name, Buffer *contents, Error *error) {
    const FuzzFiles *files = (const FuzzFiles *)source;
    if (files->name && text_equal(path_file_name(name), files->name)) {
        buffer_append(contents, files->contents->data, files->contents->size);
        return true;
    }
    char *path = text_format(FIXTURE_FOLDER "/%s", path_file_name(name));
    bool found = file_read(path, SIZE_MAX / 2, contents, error);
    free(path);
    return found;
}

static bool list_nothing(const FileSource *source, const char *folder, TextList *entries) {
    (void)source, (void)folder, (void)entries;
    return false;
}

AssetLoader *fuzz_files_open(FuzzFiles *files, const char *name, const Buffer *contents) {
    *files = (FuzzFiles){{read_fixture_file, list_nothing}, name, contents};
    files->loader = (AssetLoader){.library = library, .files = &files->source, .warnings = NEW(TextList)};
    return &files->loader;
}

void fuzz_files_close(FuzzFiles *files) {
    TextList *warnings = files->loader.warnings;
    asset_loader_finish(&files->loader);
    text_list_free(warnings);
    free(warnings);
}

static void require(bool succeeded, const Error *error) {
    if (!succeeded) {
        assertion_failed(error->message, __FILE__, __LINE__);
    }
}

const Scene *fixture_scene(void) {
    static const Scene *scene;
    if (!scene) {
        Error error;
        Buffer text = {0};
        JsonDocument document = {0};
        require(file_read(FIXTURE_FOLDER "/scene.json", SIZE_MAX / 2, &text, &error) &&
                    json_document_parse(&document, "scene.json", text.data, text.size, &error),
                &error);
        FuzzFiles files;
        scene = scene_read(&document, document.root, fuzz_files_open(&files, NULL, NULL), &error);
        require(scene, &error);
        fuzz_files_close(&files);
        json_document_free(&document);
        buffer_free(&text);
    }
    return scene;
}

World *fixture_world(void) {
    static Buffer checkpoint;
    Error error;
    if (checkpoint.size == 0) {
        World *world = world_create(fixture_scene(), NULL);
        while (world_tick(world) < FIXTURE_TICK) {
            require(world_step(world, &error), &error);
        }
        world_save(world, &checkpoint);
        world_destroy(world);
    }
    World *world = world_restore(fixture_scene(), checkpoint.data, checkpoint.size, NULL, &error);
    require(world, &error);
    return world;
}

bool expect_verdict(bool accepted, const Error *error) {
    ASSERT(accepted || (error->kind != ERROR_NONE && error->message[0]));
    return accepted;
}

void exercise_snapshot(const Snapshot *snapshot) {
    Buffer text = {0};
    JsonWriter writer = {.out = &text};
    jw_object(&writer, NULL);
    document_write_state(&writer, snapshot);
    json_t *scene = export_scene(snapshot);
    asset_strip_pins(scene);
    jw_tree(&writer, "scene", scene);
    json_decref(scene);
    jw_end(&writer);
    buffer_free(&text);
}

// A world may halt: huge numbers are allowed, and can overflow.
void exercise_world(World *world) {
    const Scene *scene = world_scene(world);
    Error error = {0};
    bool runs = scene->settings.substeps * scene->settings.iterations <= MOST_SOLVER_PASSES;
    for (int i = 1; runs && i < EXERCISE_TICKS; i++) {
        runs = expect_verdict(world_step(world, &error), &error);
    }
    if (runs) {
        Buffer checkpoint = {0};
        world_save(world, &checkpoint);
        World *copy = world_restore(scene, checkpoint.data, checkpoint.size, NULL, &error);
        require(copy, &error);
        ASSERT(world_step(world, &error) == world_step(copy, &error));
        ASSERT(world_hash(world) == world_hash(copy));
        world_destroy(copy);
        buffer_free(&checkpoint);
    }
    const Snapshot *snapshot = world_snapshot(world, SNAPSHOT_CONTACTS);
    exercise_snapshot(snapshot);
    snapshot_release(snapshot);
}

static Hash first_hash_when_read_back(const Scene *scene) {
    Error error;
    Buffer text = {0};
    jw_tree(&(JsonWriter){.out = &text}, NULL, source_json(scene->source));
    const Scene *again = scene_from_source(text.data, text.size, library, &error);
    World *world = again ? world_create(again, NULL) : NULL;
    require(world, &error);
    Hash hash = world_hash(world);
    world_destroy(world);
    scene_release(again);
    buffer_free(&text);
    return hash;
}

void exercise_scene_json(json_t *object, AssetLoader *loader) {
    Error error = {0};
    const Scene *scene = scene_read(NULL, object, loader, &error);
    if (!expect_verdict(scene, &error)) {
        return;
    }
    World *world = world_create(scene, NULL);
    ASSERT(world_hash(world) == first_hash_when_read_back(scene));
    exercise_world(world);
    world_destroy(world);
    scene_release(scene);
}
