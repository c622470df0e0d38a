// A snapshot as scene JSON. The caller releases these trees, which share nothing and are pinned.
#pragma once

#include "base/json_tree.h"
#include "sim/world/readings.h"
#include "sim/world/snapshot.h"

// A scene that starts where the snapshot is. It continues as the world would, but not bit for bit: a scene
// holds no contact caches, sleep timers or held forces. A fork does.
json_t *export_scene(const Snapshot *snapshot);
// The same, or NULL if memory runs out. A tree takes about a kilobyte for each body.
json_t *export_scene_if_it_fits(const Snapshot *snapshot, Error *error);

// The same without bodies, robots, joints and commands, so it costs little however large the world.
json_t *export_surroundings(const Snapshot *snapshot);

// Entries of that scene. A robot is named by its base, and may append to `commands`, for the first tick.
json_t *export_body(const Snapshot *snapshot, const BodyState *state);
json_t *export_joint(const JointState *state);
// Neither it nor a joint that it gears is broken. Any other is left out of a scene.
bool joint_still_holds(const Snapshot *snapshot, const JointState *state);
// All that it names is in the scene. Any other is left out too.
bool sensor_still_reads(const Snapshot *snapshot, const SensorReading *reading);
json_t *export_robot(const Snapshot *snapshot, const BodyState *base, json_t *commands);

// A body's shape, look, tags and these properties. Unless `all`, those at their defaults are left out.
// Its contact rules lose the bodies that `snapshot` lacks, unless that is NULL.
json_t *export_body_keys(const Snapshot *snapshot, const Body *body, const BodyProperties *properties,
                         bool all);
// With its motor as it is now.
json_t *export_joint_keys(const JointState *state);
