#include "sim/world/feature.h"

static const SceneFeature *listed(const World *world, size_t index) {
    return (const SceneFeature *)world->scene->features.items + index;
}

void *feature_state(const World *world, const Feature *feature) {
    for (size_t i = 0; i < world->scene->features.count; i++) {
        if (listed(world, i)->feature == feature) {
            return world->features[i];
        }
    }
    return NULL;
}

void features_create(World *world, bool restoring) {
    world->features = NEW_ARRAY(void *, world->scene->features.count);
    for (size_t i = 0; i < world->scene->features.count; i++) {
        const Feature *feature = listed(world, i)->feature;
        if (feature->create) {
            world->features[i] = feature->create(world, listed(world, i)->definition, restoring);
        }
    }
}

void features_destroy(World *world) {
    for (size_t i = 0; world->features && i < world->scene->features.count; i++) {
        const Feature *feature = listed(world, i)->feature;
        if (world->features[i] && feature->destroy) {
            feature->destroy(world->features[i]);
        }
    }
    free((void *)world->features);
}

void features_before_step(World *world) {
    for (size_t i = 0; i < world->scene->features.count; i++) {
        const Feature *feature = listed(world, i)->feature;
        if (world->features[i] && feature->before_step) {
            world_sync(world);
            feature->before_step(world, world->features[i]);
        }
    }
}

void features_after_step(World *world) {
    for (size_t i = 0; i < world->scene->features.count; i++) {
        const Feature *feature = listed(world, i)->feature;
        if (world->features[i] && feature->after_step) {
            feature->after_step(world, world->features[i]);
        }
    }
}

void features_body_removed(World *world, uint32_t id) {
    for (size_t i = 0; i < world->scene->features.count; i++) {
        const Feature *feature = listed(world, i)->feature;
        if (world->features[i] && feature->body_removed) {
            feature->body_removed(world, world->features[i], id);
        }
    }
}

bool features_raycast(const World *world, Vec3 from, Vec3 to, RayHit *hit) {
    bool found = false;
    for (size_t i = 0; i < world->scene->features.count; i++) {
        const Feature *feature = listed(world, i)->feature;
        if (world->features[i] && feature->raycast) {
            found |= feature->raycast(world, world->features[i], from, to, hit);
        }
    }
    return found;
}

// Each feature that has something to save gives its name and its bytes. An empty name ends the list.
void features_save(const World *world, Buffer *out) {
    Buffer saved = {0};
    for (size_t i = 0; i < world->scene->features.count; i++) {
        const Feature *feature = listed(world, i)->feature;
        if (world->features[i] && feature->save) {
            feature->save(world->features[i], &saved);
        }
        if (saved.size > 0) {
            buffer_put_string(out, feature->name);
            buffer_put_blob(out, saved.data, saved.size);
            buffer_truncate(&saved, 0);
        }
    }
    buffer_put_string(out, "");
    buffer_free(&saved);
}

void features_load(World *world, Cursor *cursor) {
    const char *name = cursor_string(cursor);
    for (size_t i = 0; i < world->scene->features.count && !cursor->failed; i++) {
        const Feature *feature = listed(world, i)->feature;
        if (world->features[i] && feature->load && text_equal(feature->name, name)) {
            Cursor saved = {0};
            saved.data = cursor_blob(cursor, &saved.size);
            feature->load(world, world->features[i], &saved);
            cursor->failed |= saved.failed;
            name = cursor_string(cursor);
        }
    }
    cursor->failed |= name[0] != '\0';
}

void features_publish(const World *world, unsigned flags, Snapshot *snapshot) {
    for (size_t i = 0; i < world->scene->features.count; i++) {
        const Feature *feature = listed(world, i)->feature;
        if (world->features[i] && feature->publish) {
            feature->publish(world, world->features[i], flags, snapshot);
        }
    }
}
