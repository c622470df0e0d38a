#include "sim/fingerprint.h"

#include <pthread.h>
#include <stdio.h>

#include "base/embedded.h"
#include "sim/assets/library.h"
#include "sim/formats/scene_json.h"
#include "sim/physics/revision.h"
#include "sim/world/world.h"

// Raise this with every change outside sim/physics that alters a hash: the probe cannot notice them all.
enum {
    CORE_REVISION = 1
};

enum {
    PROBE_TICKS = 45
};

static char fingerprint[48];

static Hash run_probe(const EmbeddedFile *file, Hash hash) {
    AssetLibrary *library = asset_library_create(&default_limits);
    Error error = {0};
    const Scene *scene = scene_from_source(file->text, file->size, library, &error);
    if (!scene) {
        assertion_failed(error.message, file->path, 1);
    }
    World *world = world_create(scene, NULL);
    while (world_tick(world) < PROBE_TICKS) {
        ASSERT(world_step(world, &error));
        hash = hash_u64(hash, world_hash(world));
    }
    world_destroy(world);
    scene_release(scene);
    asset_library_destroy(library);
    return hash;
}

static void run_probes(void) {
    Hash hash = 0;
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        if (text_starts_with(file->path, "sim/probes/probe")) {
            hash = run_probe(file, hash);
        }
    }
#ifdef BULLET_MAY_FUSE
    // Such a Bullet changes only some collisions of round solids, which the probes miss.
    hash = hash_string(hash, "fused");
#endif
    snprintf(fingerprint, sizeof fingerprint, "r%d-%s", PHYSICS_REVISION + CORE_REVISION,
             hash_text(hash).text);
}

const char *engine_fingerprint(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, run_probes);
    return fingerprint;
}
