// How a body's parts touch others, where friction and restitution do not say enough: soft contacts, and
// MuJoCo's rules of what meets what (physics/geom.h).
#pragma once

#include "sim/definitions/common.h"
#include "sim/physics/geom.h"

// In place of a material's friction: that of its body.
#define FRICTION_OF_BODY (-1)

// A body can name those that were added before it and, unless it is a link, any link. A link's name may leave
// out its own robot's prefix.
typedef struct PairDefinition {
    Reference body;
    int part; // the index in that body's `parts`
    ContactMaterial material;
} PairDefinition;

typedef struct ContactDefinition {
    int64_t type, affinity; // 32 bits each
    int priority;
    float weight;
    ContactMaterial material;
    List pairs; // of PairDefinition
} ContactDefinition;

typedef struct ContactRules {
    List parts;    // of ContactDefinition: one for the whole shape, or one for each child of a compound
    List excluded; // of Reference: bodies that it passes through
} ContactRules;

#define CONTACT_MATERIAL_DEFAULTS                                                                            \
    { FRICTION_OF_BODY, FRICTION_OF_BODY, FRICTION_OF_BODY, .dimensions = 6 }

// Rigid, and it meets what a body with no rules does.
#define CONTACT_DEFAULTS                                                                                     \
    { .type = 1, .affinity = 1, .weight = 1, .material = CONTACT_MATERIAL_DEFAULTS }
