// A robot's rig as a world holds it: immutable and reference-counted, and with the robot's prefix in every
// name.
#pragma once

#include "base/map.h"
#include "sim/definitions/rig.h"

typedef struct Rig {
    RigDefinition definition;
    Map actuators, tendons, sensors; // their definitions, by name
    Hash hash;                       // of the names that commands use; the physics hashes all that acts
    Buffer bytes;                    // as checkpoints and the pose track store it
    RefCount references;
    Arena arena;
} Rig;

// Checks the values, but not what the names mean. `prefix` is put before each name, and may be "".
const Rig *rig_from_definition(const RigDefinition *definition, const char *prefix, Error *error);
const Rig *rig_from_bytes(const void *bytes, size_t size, Error *error);

// These accept NULL.
const Rig *rig_retain(const Rig *rig);
void rig_release(const Rig *rig);
void rig_release_any(const void *rig); // for arena_defer

// The index, or -1 if there is none or `rig` is NULL.
int rig_find_actuator(const Rig *rig, const char *name);
int rig_find_tendon(const Rig *rig, const char *name);
