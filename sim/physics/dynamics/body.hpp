// What a world is made of. In each struct, `state` is saved and hashed, and everything else follows from
// it and the definitions, or lasts no longer than a step.
#pragma once

#include <vector>

#include "sim/physics/collision/contact.hpp"

namespace physics {

struct Joint;
struct Pair;
struct Robot;

// Asks for an object, or its first bytes, to be brought into the cache. It may be null.
template <typename Object> void prefetch(const Object *object, size_t size = sizeof(Object)) {
    constexpr size_t LINE = 64;
    auto start = reinterpret_cast<uintptr_t>(object);
#pragma GCC unroll 16
    for (size_t offset = 0; offset < size + LINE - 1; offset += LINE) {
        __builtin_prefetch(reinterpret_cast<const void *>(start + std::min(offset, size - 1)));
    }
    // GCC finds that a function which only prefetches has no effect, and drops the calls to it.
    asm volatile("");
}

// Where a kinematic body is with a target.
enum class Drive : uint8_t {
    NONE,
    UNDER_WAY,
    ARRIVED,
};

struct BodyState {
    Vector position{};
    Quat rotation = quat_identity();
    Vec3 velocity{}, spin{};
    Vec3 force{}, torque{};
    float rest_seconds = 0;
    // A body that cannot be pushed is awake while it moves, and for the tick after an edit.
    bool awake = false;
    bool reported_sleeping = false;
    Drive drive = Drive::NONE;
    Pose target = pose_identity();
};

struct Body {
    BodyState state;

    Transform pose = identity_transform();
    Rotation rotation;
    Vector center{};  // of mass, in the world
    Box bounds;       // with the room that it may need in the next substep
    Box loose_bounds; // the broad phase's
    bool has_plane = false;
    double spin_reach = 0; // how far turning may take its surface in that time

    // During a substep.
    Vector kick{};             // the velocity that gravity and forces added
    Vector travel{}, turn{};   // of the centre, and about it
    Matrix turn_scale{};       // S, where S S' is the inverse inertia in the world
    Vector relayed_velocity{}; // see solver/relay.hpp
    bool is_relaying = false;
    uint32_t node = 0; // in the forest of islands
    uint32_t slot = 0; // in its solver; 0 if it cannot be pushed

    uint32_t id = 0;
    bool pushable = false; // dynamic, or a link that its robot can move
    bool listed = false, changed = false, removed = false;
    PhysicsBody definition{};
    Vector local_center{};
    Matrix inertia_axes{};
    double move_scale = 0;         // 1 / sqrt(mass)
    Vector principal_turn_scale{}; // 1 / sqrt(inertia)
    double linear_decay = 1, angular_decay = 1;
    Hash definition_hash = 0, hash = 0;

    Robot *robot = nullptr;
    int link = 0;
    std::vector<Pair *> pairs;
    std::vector<uint32_t> partners; // the id at the other end of each
    std::vector<Joint *> joints;    // in id order, without a robot's own

    // The broad phase's.
    btDbvtNode *leaf = nullptr;
    btDbvt *tree = nullptr;

    bool unplaced = false, unpaired = false;

    Vector velocity() const {
        return widen(state.velocity);
    }

    Vector spin() const {
        return widen(state.spin);
    }

    bool is_moving() const {
        return !vec3_is_zero(state.velocity) || !vec3_is_zero(state.spin);
    }

    bool is_sleeping() const {
        return pushable && !state.awake;
    }

    // Both bring what follows from them up to date.
    void define(const PhysicsBody &body, double substep);
    void derive_pose();
    void derive_bounds(double substep);
};

// For a walk over bodies, which lie too far apart for the CPU to foresee it.
inline void fetch_body_ahead(const std::vector<Body *> &bodies, size_t index) {
    constexpr size_t AHEAD = 4;
    if (index + AHEAD < bodies.size()) {
        prefetch(bodies[index + AHEAD]);
    }
}

struct ContactPoint {
    Vec3 anchor;  // in the first body's frame
    double level; // of the second body's surface along the normal, from that body's origin
    float impulse, tick_impulse;
};

struct Manifold {
    Vec3 normal; // in the second body's frame, toward it
    uint8_t count;
    ContactPoint points[MAX_POINTS];
    Vec3 friction, turning; // the last substep's impulses on the second body, in the world

    bool is_loaded() const {
        return std::any_of(points, points + count,
                           [](const ContactPoint &point) { return point.impulse > 0; });
    }
};

// Where a point is now. `normal` is its manifold's, in the world.
inline PatchPoint locate(const Body &first, const Body &second, const ContactPoint &point,
                         const Vector &normal) {
    Vector position = first.pose * widen(point.anchor);
    return {position, point.level - dot(position - second.pose.origin, normal)};
}

enum class Relation : uint8_t {
    NONE,
    CONTACT,
    FIRST_SENSES,
    SECOND_SENSES,
};

struct PairState {
    std::vector<Manifold> manifolds;
    // The first body's pose in the second's frame, when the manifolds were found.
    Vector found_offset{};
    Quat found_rotation{};
    bool touching = false;
    // A contact that came and went within the last tick, kept to be reported.
    float past_impulse = 0;
    Vec3 past_point{}, past_normal{};

    bool is_empty() const {
        return manifolds.empty() && !touching && past_impulse == 0;
    }
};

// Two bodies that are near each other. Which pairs exist depends on history, so one whose state is empty
// must have no effect.
struct Pair {
    Body *first, *second; // the smaller first; null once the pair is destroyed
    uint64_t key;         // the lower id, then the higher
    PairState state;
    Relation relation = Relation::NONE;
    bool listed = false;

    bool was_touching = false, has_touched = false; // in this tick
    uint64_t tick = 0;                              // the last that it took part in
    uint32_t places[2] = {};                        // in the bodies' lists
    Hash hash = 0;
    CollisionCache cache;

    Body &other(const Body &body) const {
        return first == &body ? *second : *first;
    }

    Vector normal(const Manifold &manifold) const {
        return second->pose.basis * widen(manifold.normal);
    }
};

// Bodies that have touched part when they are this far apart.
constexpr double PARTING_GAP = 1e-3;

// How far ahead contacts look for a collider. Motion beyond it in one substep is left to CCD.
inline double longest_reach(const Collider &collider) {
    return std::max(0.1, collider.radius);
}

} // namespace physics
