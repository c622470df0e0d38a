#include "sim/definitions/scene.h"

const Scene *scene_retain(const Scene *scene) {
    if (scene) {
        refcount_retain(&scene->references);
    }
    return scene;
}

void scene_release(const Scene *scene) {
    if (scene && refcount_release(&scene->references)) {
        Scene *owned = (Scene *)scene;
        map_free(&owned->shapes);
        map_free(&owned->looks);
        arena_free(&owned->arena);
        asset_set_free(&owned->assets);
        free(owned);
    }
}
