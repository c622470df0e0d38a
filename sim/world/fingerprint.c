#include "sim/world/fingerprint.h"

#include <pthread.h>
#include <stdio.h>

#include "base/embedded.h"
#include "sim/assets/library.h"
#include "sim/physics/revision.h"
#include "sim/world/world.h"

// Raise this with every change outside sim/physics that alters a hash: the probe cannot notice them all.
enum {
    CORE_REVISION = 0
};

enum {
    PROBE_TICKS = 45
};

static char fingerprint[48];

static void run_probe(void) {
    const EmbeddedFile *file = embedded_find("sim/world/probe.json");
    AssetLibrary *library = asset_library_create();
    Error error = {0};
    const Scene *scene = scene_from_source(file->text, file->size, library, &error);
    World *world = scene ? world_create(scene, NULL, &error) : NULL;
    Hash hash = 0;
    while (world && world_tick(world) < PROBE_TICKS && world_step(world, &error)) {
        hash = hash_u64(hash, world_hash(world));
    }
    if (error.kind != ERROR_NONE) {
        assertion_failed(error.message, __FILE__, __LINE__);
    }
    snprintf(fingerprint, sizeof fingerprint, "r%d-%s", PHYSICS_REVISION + CORE_REVISION,
             hash_text(hash).text);
    world_destroy(world);
    scene_release(scene);
    asset_library_destroy(library);
}

const char *engine_fingerprint(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, run_probe);
    return fingerprint;
}
