// A snapshot as scene JSON. The caller releases these trees, which share nothing and are pinned.
#pragma once

#include "base/json_tree.h"
#include "sim/world/snapshot.h"

// A scene that starts where the snapshot is. It continues as the world would, but not bit for bit: a scene
// holds no contact caches, sleep timers or held forces. A fork does.
json_t *export_scene(const Snapshot *snapshot);

// A body's shape, look, tags and these properties. Unless `all`, those at their defaults are left out.
json_t *export_body_keys(const Body *body, const BodyProperties *properties, bool all);
