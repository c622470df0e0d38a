// What a manifold asks of the solver. contact_kernel.hpp does the same in lanes.
//
// A point is a speculative contact: it may close no further than its gap, so with λ its impulse and v the
// rate at which it opens,
//
//     λ >= 0,    v >= -gap / h,    and one of the two is an equality.
//
// Coulomb friction acts once for the manifold, at the middle of the load, against sliding, twisting and
// rolling. While it holds, it aims not at rest but at undoing the creep that world/contact_drift.cpp has
// measured.
#pragma once

#include "sim/physics/dynamics/joint.hpp"

namespace physics {

struct ContactUse {
    Body *first, *second;
    Manifold *manifold;
    uint32_t island = 0;
    bool is_exact = false;          // solved as rows, and not in the lanes
    bool guards_warm_start = false; // see warm_start.hpp; alike in all of an island
    uint8_t lane_kind = 0;          // see lane_kind_of

    Vector normal() const {
        return widen(manifold->normal);
    }

    ContactMaterial material() const {
        if (first->geoms || second->geoms) {
            return material_between(*first, manifold->geoms[0], *second, manifold->geoms[1]);
        }
        const PhysicsBody &a = first->definition;
        const PhysicsBody &b = second->definition;
        return {std::sqrt(a.friction * b.friction), std::max(a.spinning_friction, b.spinning_friction),
                std::max(a.rolling_friction, b.rolling_friction)};
    }

    // The lanes know nothing of softness or margins.
    bool fits_lanes() const {
        return (!first->geoms || first->geoms->is_plain) && (!second->geoms || second->geoms->is_plain);
    }

    double restitution() const {
        return std::max(first->definition.restitution, second->definition.restitution);
    }

    bool is_conveyed() const {
        return first->is_conveyor || second->is_conveyor;
    }

    // The velocity of the second body against the first at which their surfaces do not slide.
    Vector conveying_velocity() const {
        return first->pose.basis * widen(first->definition.surface_velocity) -
               second->pose.basis * widen(second->definition.surface_velocity);
    }

    // How the bodies part along `unit`, at the end of an arm from the first one's centre.
    Direction direction_at(const Vector &arm, const Vector &unit) const {
        return along(unit, arm, arm + (first->center - second->center));
    }

    double closing_speed(int point) const;
};

// Contacts of one kind share bundles, since a bundle has rows for its largest manifold, and is passed over if
// none of its contacts acts.
inline uint8_t lane_kind_of(const Manifold &manifold) {
    return is_loaded(manifold) ? MANIFOLD_POINTS - manifold.count : MANIFOLD_POINTS + manifold.count - 1;
}

// For a walk over contacts, whose manifolds lie too far apart for the CPU to guess.
inline void fetch_manifold_ahead(const std::vector<ContactUse> &contacts, size_t index) {
    constexpr size_t AHEAD = 8;
    if (index + AHEAD < contacts.size()) {
        prefetch(contacts[index + AHEAD].manifold);
    }
}

// From the first body's centre to where a point acts: halfway across an overlap, or on that body if there is
// a gap.
inline Vector acting_arm(const Manifold &manifold, int point) {
    return widen(manifold.points[point].arm) +
           widen(manifold.normal) * (std::min(manifold.points[point].distance, 0.0F) / 2);
}

// Likewise to where friction acts.
Vector friction_arm(const Manifold &manifold);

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
    Vector mending_velocity, mending_spin; // those that undo the creep, and follow a conveyor
    ContactImpulses start;                 // the last substep's

    ContactModel(const ContactUse &use, double margin, double seconds);

    // The rate that friction aims at, along or about a direction.
    double mending_rate(const Direction &direction) const {
        return is_zero(direction.linear) ? dot(direction.angular_b, mending_spin)
                                         : dot(direction.linear, mending_velocity);
    }
};

// Slower impacts, in m/s, do not bounce.
constexpr double LEAST_BOUNCE_SPEED = 0.1;

struct BounceAim {
    bool has_targets, bounces;
    double targets[MAX_POINTS]; // like a point's `target`
};

// `is_struck` says whether it took an impulse in the span.
BounceAim aim_bounce(const ContactUse &use, const Span &span, bool is_struck);
// Keeps the solved impulses for the next substep, and counts them toward the tick.
void store_impulses(const ContactUse &use, const ContactMaterial &material, const ContactImpulses &impulses);
// Counts the impulses of a bounce in place of those that were stored, as far as its island rebounds.
void store_bounce(const ContactUse &use, const ContactImpulses &impulses, bool bounced);

// Overlap and joint error are removed by split impulses, which move the bodies and give them no speed: this
// share in each pass, and no faster than this in m/s.
constexpr double PUSH_SHARE = 0.5;
constexpr double PUSH_SPEED = 3;
// The share of creep that friction undoes in each span.
constexpr double CREEP_SHARE = 0.5;

} // namespace physics
