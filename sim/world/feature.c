#include "sim/world/feature.h"

static size_t feature_count(void) {
    size_t count = 0;
    while (feature_table[count]) {
        count++;
    }
    return count;
}

static size_t index_of(const Feature *feature) {
    size_t index = 0;
    while (feature_table[index] != feature) {
        ASSERT(feature_table[index]);
        index++;
    }
    return index;
}

void *feature_state(const World *world, const Feature *feature) {
    return world->features[index_of(feature)];
}

bool features_read(JsonReader *reader, json_t *object, Scene *scene) {
    scene->feature_definitions = arena_allocate(reader->arena, feature_count(), sizeof(void *));
    for (size_t i = 0; feature_table[i]; i++) {
        if (feature_table[i]->read &&
            !feature_table[i]->read(reader, object, scene, &scene->feature_definitions[i])) {
            return false;
        }
    }
    return true;
}

void features_create(World *world, bool restoring) {
    world->features = NEW_ARRAY(void *, feature_count());
    for (size_t i = 0; feature_table[i]; i++) {
        if (feature_table[i]->create) {
            world->features[i] =
                feature_table[i]->create(world, world->scene->feature_definitions[i], restoring);
        }
    }
}

void features_destroy(World *world) {
    for (size_t i = 0; world->features && feature_table[i]; i++) {
        if (world->features[i] && feature_table[i]->destroy) {
            feature_table[i]->destroy(world->features[i]);
        }
    }
    free((void *)world->features);
}

void features_before_step(World *world) {
    for (size_t i = 0; feature_table[i]; i++) {
        if (world->features[i] && feature_table[i]->before_step) {
            world_sync(world);
            feature_table[i]->before_step(world, world->features[i]);
        }
    }
}

void features_after_step(World *world) {
    for (size_t i = 0; feature_table[i]; i++) {
        if (world->features[i] && feature_table[i]->after_step) {
            feature_table[i]->after_step(world, world->features[i]);
        }
    }
}

void features_body_removed(World *world, uint32_t id) {
    for (size_t i = 0; feature_table[i]; i++) {
        if (world->features[i] && feature_table[i]->body_removed) {
            feature_table[i]->body_removed(world, world->features[i], id);
        }
    }
}

bool features_raycast(const World *world, Vec3 from, Vec3 to, RayHit *hit) {
    bool found = false;
    for (size_t i = 0; feature_table[i]; i++) {
        if (world->features[i] && feature_table[i]->raycast) {
            found |= feature_table[i]->raycast(world, world->features[i], from, to, hit);
        }
    }
    return found;
}

// Each feature that has something to save gives its name and its bytes. An empty name ends the list.
void features_save(const World *world, Buffer *out) {
    Buffer saved = {0};
    for (size_t i = 0; feature_table[i]; i++) {
        if (world->features[i] && feature_table[i]->save) {
            feature_table[i]->save(world->features[i], &saved);
        }
        if (saved.size > 0) {
            buffer_put_string(out, feature_table[i]->name);
            buffer_put_blob(out, saved.data, saved.size);
            buffer_truncate(&saved, 0);
        }
    }
    buffer_put_string(out, "");
    buffer_free(&saved);
}

void features_load(World *world, Cursor *cursor) {
    const char *name = cursor_string(cursor);
    for (size_t i = 0; feature_table[i] && !cursor->failed; i++) {
        if (world->features[i] && feature_table[i]->load && text_equal(feature_table[i]->name, name)) {
            Cursor saved = {0};
            saved.data = cursor_blob(cursor, &saved.size);
            feature_table[i]->load(world, world->features[i], &saved);
            cursor->failed |= saved.failed;
            name = cursor_string(cursor);
        }
    }
    cursor->failed |= name[0] != '\0';
}

json_t *features_export_keys(const World *world) {
    json_t *keys = json_object();
    for (size_t i = 0; feature_table[i]; i++) {
        if (world->features[i] && feature_table[i]->export_keys) {
            feature_table[i]->export_keys(world, world->features[i], keys);
        }
    }
    return keys;
}
