// How a feature takes part in saving a world as a scene. A snapshot that is taken with SNAPSHOT_SCENE_KEYS
// holds the top-level keys that each feature needs changed.
#pragma once

#include "base/json_tree.h"
#include "sim/world/snapshot.h"

// For a feature's `publish`. Takes `value`, of which null removes the key.
void scene_keys_publish(Snapshot *snapshot, const char *key, json_t *value);
void scene_keys_apply(const Snapshot *snapshot, json_t *scene);
