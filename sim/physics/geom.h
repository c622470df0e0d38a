// Geoms: parts of one body that differ in what they meet, and in how they touch it. The rules are MuJoCo's.
// The bodies' groups and masks, and the joints between them, have their say first.
#pragma once

#include "sim/physics/collider.h"
#include "sim/physics/softness.h"

#define BODY_MAX_GEOMS 256

typedef struct ContactMaterial {
    float friction, spinning_friction, rolling_friction; // as a body's
    // MuJoCo's condim: 1 has no friction, 3 resists sliding, 4 adds `spinning_friction` and 6 the rest.
    int dimensions;
    float margin; // the contact acts from this far apart
    Softness softness;
} ContactMaterial;

// Two geoms that meet with this material, whatever their types, their bodies' exclusions and their robot
// say. One of the two lists it.
typedef struct GeomPair {
    uint32_t body, geom; // the other's: an id, which need not be in use, and an index
    ContactMaterial material;
} GeomPair;

// Of two geoms, the one of higher priority gives the material. Equals take the larger of each friction and
// of the dimensions; their springs act in series, and their responses are averaged by `weight`. A rigid geom
// leaves the softness to the other. Margins add up. Each point of a contact has the whole softness.
//
// A body without geoms counts as one of type 1, affinity 1 and priority 0, and frictions combine as between
// bodies.
typedef struct PhysicsGeom {
    const Collider *collider; // in the body's frame; the world retains it
    uint32_t type, affinity;  // two meet if either's type has a bit of the other's affinity
    int priority;
    float weight;
    ContactMaterial material;
    const GeomPair *pairs;
    size_t pair_count;
} PhysicsGeom;
