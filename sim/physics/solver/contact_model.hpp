// What a manifold asks of the solver: each point must not close further than its gap, and friction acts at
// the middle of the load, against sliding, twisting and rolling.
#pragma once

#include "sim/physics/dynamics/joint.hpp"

namespace physics {

struct ContactUse {
    Body *first, *second;

    Manifold *manifold;
    uint32_t island;

    Vector normal() const {
        return second->pose.basis * widen(manifold->normal);
    }
};

struct ContactImpulses {
    float points[MAX_POINTS], sliding[2], twisting, rolling[2];
};

struct ContactModel {
    struct Point {
        Direction direction;
        double target;  // the least change in the rate at which it opens
        double overlap; // in metres, or 0
        double radius;  // from the middle of the load
    };

    Point points[MAX_POINTS];
    Direction sliding[2];
    Vector normal;
    double friction, spinning_friction, rolling_friction;
    ContactImpulses start; // the last substep's

    ContactModel(const ContactUse &use, double seconds);
};

// Slower impacts, in m/s, do not bounce.
constexpr double LEAST_BOUNCE_SPEED = 0.1;

struct BounceAim {
    bool has_targets, bounces;
    double targets[MAX_POINTS]; // like a point's `target`
};

BounceAim aim_bounce(const ContactUse &use, double seconds);
// Keeps the solved impulses for the next substep, and counts them toward the tick.
void store_impulses(const ContactUse &use, const ContactImpulses &impulses);
// Counts the impulses of a bounce in place of those that were stored.
void store_bounce(const ContactUse &use, const float (&impulses)[MAX_POINTS], bool bounced);

// Overlap and joint error are removed by moving the bodies, which gives them no speed: this share in each
// substep, and no faster than this in m/s.
constexpr double PUSH_SHARE = 0.5;
constexpr double PUSH_SPEED = 3;

} // namespace physics
