// What is around a character: its ground, its walls, and the steps that it can climb.
#pragma once

#include "sim/features/characters/character.h"

typedef struct Nearby {
    uint32_t body;
    Vec3 point;
    Vec3 normal; // toward the character
    float distance;
    bool is_gentle; // its normal is no steeper than the character can walk on
} Nearby;

static inline bool nearby_is_loose(const Walker *walker, const Nearby *nearby) {
    return world_body(walker->world, nearby->body)->body->properties.motion == MOTION_DYNAMIC;
}

typedef struct Footing {
    ARRAY(Nearby) nearby;
    const Nearby *ground; // the nearest thing below that it could stand on, or NULL
    float drop;           // how far down that is
} Footing;

// Looks as far as `margin` from the capsule. The caller frees `nearby`.
Footing footing_find(const Walker *walker, float margin);

// How high the walker must be lifted to make a level `stride` onto a step. 0 if there is none that it can
// climb.
float footing_step_height(const Walker *walker, const Footing *footing, Vec3 stride);

// If two things are closing on the walker with no room between, lets one of them through it, with a `crush`
// event, and returns true. The footing is then out of date.
bool footing_give_way(const Walker *walker, const Footing *footing);
