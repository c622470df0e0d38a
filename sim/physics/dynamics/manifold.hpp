// A contact manifold: up to four points of two bodies that share a normal, with what the solver remembers of
// them. All is in float and in the world's axes, from the first body's centre of mass, so it is as exact far
// from the origin as near it.
//
// This header holds plain data alone, in rows of four floats, because the lanes load and store those rows.
#pragma once

#include <cstdint>

extern "C" {
#include "sim/math/vector.h"
}

namespace physics {

constexpr int MANIFOLD_POINTS = 4;

struct ContactPoint {
    Vec3 arm;       // to the first body's surface
    float distance; // negative when they overlap
};

// Points past `count` are zero.
struct alignas(16) Manifold {
    Vec3 normal; // toward the second body
    float drift; // how far the bodies have moved against each other, or turned, since it was found
    ContactPoint points[MANIFOLD_POINTS];
    float impulses[MANIFOLD_POINTS], tick_impulses[MANIFOLD_POINTS]; // of the last substep; summed

    // The last substep's impulses on the second body.
    Vec3 friction;
    float holds_place; // 1 if friction held, and 0 if it gave way. It lasts from the solve to the move
    Vec3 turning;
    float trusted_load; // the load that the last substep was warm-started with

    // How far the second body has crept along the first, and about the normal, while friction held.
    Vec3 creep;
    float twist_creep;
    Vec3 tick_friction; // summed, like `tick_impulses`
    uint8_t count;
    uint8_t geoms[2]; // of the first body and the second
    bool holds_angle; // like `holds_place`, but only for a contact that is solved exactly
};

// A drift that no pair keeps its points through.
constexpr float STALE_DRIFT = 1e30F;

inline float load_of(const float (&impulses)[MANIFOLD_POINTS]) {
    return (impulses[0] + impulses[1]) + (impulses[2] + impulses[3]);
}

} // namespace physics
