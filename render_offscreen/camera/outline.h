// What bodies look like from outside, as balls whose convex hull holds them closely.
#pragma once

#include "sim/world/snapshot.h"

typedef struct Ball {
    Vec3 center;
    float radius; // 0 for a corner
} Ball;

typedef ARRAY(Ball) Outline;

// Adds what is drawn of the body and has an end. A model with clips, and ground, count as the box round them.
void outline_add_body(Outline *outline, const BodyState *state);
