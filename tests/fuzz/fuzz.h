// Fuzz targets: one for each parser of ours. docs/development.md says how to run them.
//
// A target takes any bytes. It must not crash, leak or hang; a refusal must have a message; and whatever it
// accepts must be usable. Its seeds are the files that match `seed_files`, what `make_seeds` gives, and the
// files in inputs/NAME, where the input of each fault that was found is kept.
#pragma once

#include <jansson.h>

#include "sim/assets/loading/loader.h"
#include "sim/world/world.h"

#define FIXTURE_FOLDER "tests/fuzz/fixture"

typedef ARRAY(Buffer) Seeds;

typedef enum InputForm {
    INPUT_BINARY,
    INPUT_TEXT,
    INPUT_JSON
} InputForm;

typedef struct FuzzTarget {
    const char *name;
    void (*run)(const Buffer *input);
    InputForm form;
    const char *seed_files;           // a glob pattern from the top of the source tree, or NULL
    void (*make_seeds)(Seeds *seeds); // or NULL
} FuzzTarget;

// Each ends with a zeroed entry.
extern const FuzzTarget scene_targets[], state_targets[], asset_targets[], http_targets[], table_targets[],
    request_targets[], library_targets[], base_targets[];

// NULL after the last.
const FuzzTarget *fuzz_target_at(size_t index);
// Lowers the limits, so that no input takes long. A request is given up on after so many seconds.
void fuzz_set_up(double patience_seconds);
double fuzz_patience_seconds(void);
void fuzz_run(const FuzzTarget *target, const void *bytes, size_t size);
Seeds fuzz_seeds(const FuzzTarget *target);
void seeds_add(Seeds *seeds, const void *bytes, size_t size);
void seeds_free(Seeds *seeds);

// Gives the files in fixture/, but `contents` for the one called `name`, which may be NULL.
typedef struct FuzzFiles {
    FileSource source;
    const char *name;
    const Buffer *contents;
    AssetLoader loader;
} FuzzFiles;

AssetLoader *fuzz_files_open(FuzzFiles *files, const char *name, const Buffer *contents);
void fuzz_files_close(FuzzFiles *files);

// fixture/scene.json, which has some of everything, and a new world of it at a tick when much is going on.
const Scene *fixture_scene(void);
World *fixture_world(void);

// Returns `accepted`, having checked that a refusal explains itself.
bool expect_verdict(bool accepted, const Error *error);
// Reads a scene, and if it is accepted runs it, reads its stored form back and restores it.
void exercise_scene_json(json_t *object, AssetLoader *loader);
// Steps it a little, and checks that a restored copy keeps step.
void exercise_world(World *world);
void exercise_snapshot(const Snapshot *snapshot);
