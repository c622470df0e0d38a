// The commands that take back a batch, found by comparing the world on either side of it. So every command
// that changes what a scene can say is covered, with no inverse of its own.
#pragma once

#include "base/json_tree.h"
#include "sim/world/world.h"

// A world on one side of a batch. Empty when zeroed.
typedef struct UndoPoint {
    const Snapshot *snapshot;
    char *rules;
    json_t *robot_settings;
} UndoPoint;

// `rules` is the text in force.
UndoPoint undo_point_take(const World *world, const char *rules);
void undo_point_free(UndoPoint *point);

// A JSON array, pinned, which the caller releases. It puts back the bodies, joints, motors, actuators,
// tendons, characters, animation, variables, gravity, rules and stage that differ, and nothing else. A body
// that comes back has a new id. Held forces, inputs and timers stay, and so does a new variable.
json_t *undo_commands(const UndoPoint *before, const UndoPoint *after);
