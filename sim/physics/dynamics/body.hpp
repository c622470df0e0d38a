// What a world is made of. In each struct, `state` is saved and hashed, and everything else follows from
// it and the definitions, or lasts no longer than a step.
#pragma once

#include <vector>

#include "sim/physics/cache_line.hpp"
#include "sim/physics/collision/contact.hpp"
#include "sim/physics/dynamics/geoms.hpp"
#include "sim/physics/dynamics/manifold.hpp"

namespace physics {

struct Joint;
struct Pair;
struct Robot;

inline bool is_in_range(const Vector &v) {
    return std::fabs(v.x) <= PHYSICS_RANGE && std::fabs(v.y) <= PHYSICS_RANGE &&
           std::fabs(v.z) <= PHYSICS_RANGE;
}

// Where a kinematic body is with a target.
enum class Drive : uint8_t {
    NONE,
    UNDER_WAY,
    ARRIVED,
};

// Substeps that share one look for contacts.
struct Span {
    double substep; // in seconds
    int substeps;

    double seconds() const {
        return substep * substeps;
    }
};

// How a pushable body goes through a span. See world/span.cpp.
enum class Pace : uint8_t {
    FINE,   // its contacts are found again in each substep
    COARSE, // those of the start serve throughout
    LATE,   // it was coarse, and is catching up with a fine body that has reached it
};

constexpr uint32_t HOME_COUNT = 256;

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

// Walks over pairs and contacts read little more than its first cache line.
struct alignas(CACHE_LINE) Body {
    Box bounds; // with the room that it may need in the next span
    uint32_t id = 0;
    uint32_t node = 0;     // in the forest of islands
    uint32_t slot = 0;     // in its solver; 0 if it cannot be pushed
    bool pushable = false; // dynamic, or a link that its robot can move
    bool listed = false;   // among those that are awake
    bool has_plane = false;
    Pace pace = Pace::FINE;

    Box loose_bounds; // the broad phase's, as are these flags
    bool unplaced = false, outgrown = false, unpaired = false;
    uint8_t tree = 0;
    uint8_t home = 0; // see world/homes.cpp
    bool changed = false, removed = false;
    bool is_conveyor = false; // it has a surface velocity
    Robot *robot = nullptr;

    BodyState state;

    Transform pose = identity_transform();
    Vector center{};       // of mass, in the world
    double spin_reach = 0; // how far turning may take its surface in that time

    // Only edits change these, so every core may keep a copy. Most bodies have no geoms, and `definition` is
    // without its lists.
    alignas(CACHE_LINE) std::unique_ptr<const Geoms> geoms;
    PhysicsBody definition{};
    Vector local_center{};
    Matrix inertia_axes{};
    double move_scale = 0;         // 1 / sqrt(mass)
    Vector principal_turn_scale{}; // 1 / sqrt(inertia)
    double linear_decay = 1, angular_decay = 1;
    Hash definition_hash = 0;
    int link = 0;

    // While it is advanced. The solver says how it is to travel and turn, and moving says how it did.
    alignas(CACHE_LINE) Vector travel{}; // of the centre
    Rotation turn;                       // about it
    Matrix turn_matrix{};
    Rotation rotation; // the state's, in double
    Vector start_center{};
    Rotation start_rotation;
    Vector kick{};             // the velocity that gravity and forces add in a substep
    Matrix turn_scale{};       // S, where S S' is the inverse inertia in the world
    Vector relayed_velocity{}; // see solver/relay.hpp
    double rebound_share = 0;  // see solver/rebound.hpp
    bool is_relaying = false, is_runaway = false;
    Hash hash = 0;

    alignas(CACHE_LINE) std::vector<Pair *> pairs;
    std::vector<uint32_t> partners; // the id at the other end of each
    std::vector<Joint *> joints;    // in id order, without a robot's own

    // The broad phase's.
    btDbvtNode *leaf = nullptr;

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

    // What the narrow phase reads: from the velocities to the collider.
    void fetch_placement() const {
        prefetch(&state.velocity, 2 * sizeof(Vec3));
        prefetch(&pose, sizeof pose + sizeof center + sizeof spin_reach + sizeof geoms + sizeof(Collider *));
    }

    // What is read and written while it is solved for; when it moves; and when it is hashed.
    void fetch_for_solving() const {
        prefetch_between(&state, &state.force, Access::WRITE);
        prefetch_between(&pose, &travel, Access::READ);
        prefetch_between(&travel, &pairs, Access::WRITE);
    }

    void fetch_for_moving() const {
        prefetch_between(this, &geoms, Access::WRITE);
        prefetch_between(&geoms, &inertia_axes, Access::READ);
        prefetch_between(&travel, &kick, Access::WRITE);
        prefetch(&is_runaway);
    }

    void fetch_for_hashing() const {
        prefetch_between(this, &pose, Access::READ);
        prefetch(&definition_hash);
        prefetch_for_writing(&hash);
    }

    // What its contacts read of how it has moved.
    void fetch_motion() const {
        prefetch(&id);
        prefetch(&center);
        prefetch_between(&travel, &rotation, Access::READ);
    }

    // How much further off than others its contacts act.
    double margin() const {
        return geoms ? geoms->margin : 0;
    }

    bool is_responsive() const {
        return geoms && geoms->is_responsive;
    }

    bool is_moving_support() const {
        return !pushable && is_moving();
    }

    // Its contacts may do work on what it touches.
    bool drives_contacts() const {
        return is_conveyor || is_moving_support();
    }

    // Sets `travel` and `turn`. Motion that is out of range is left out, and `is_runaway` says so.
    void plan_motion(const Vector &planned_travel, const Vector &planned_turn);

    // These bring what follows from them up to date.
    void define(const PhysicsBody &body, double substep);
    void derive_pose();
    void derive_bounds(const Span &span);
};

// A light walk over pairs or contacts asks for their bodies this far ahead, since some are in another core's
// cache.
constexpr size_t ENDS_AHEAD = 48;

inline void fetch_first_lines(const Body *a, const Body *b) {
    __builtin_prefetch(a);
    __builtin_prefetch(b);
}

static_assert(MANIFOLD_POINTS == MAX_POINTS);

inline bool is_loaded(const Manifold &manifold) {
    return load_of(manifold.impulses) > 0;
}

enum class Relation : uint8_t {
    NONE,
    CONTACT,
    FIRST_SENSES,
    SECOND_SENSES,
};

using ManifoldList = std::vector<Manifold, LineAllocator<Manifold>>;

struct PairState {
    ManifoldList manifolds;
    // A contact that came and went within the last tick, kept to be reported.
    float past_impulse = 0;
    Vec3 past_point{}, past_normal{}, past_friction{};
    bool touching = false;
    bool passing = false; // see physics_let_pass

    bool is_empty() const {
        return manifolds.empty() && !touching && !passing && past_impulse == 0;
    }
};

// Two bodies that are near each other. Which pairs exist depends on history, so one whose state is empty
// must have no effect.
struct alignas(CACHE_LINE) Pair {
    Body *first, *second;                  // the smaller first; null once the pair is destroyed
    [[no_unique_address]] PairState state; // the flags below fill its padding
    Relation relation = Relation::NONE;
    bool only_listed_geoms = false; // see geoms_meet
    bool listed = false;

    bool was_touching = false, has_touched = false; // in this tick
    float approach_speed = 0, approach_gap = 0;     // likewise, before it first pushed; see world/impacts.cpp
    uint64_t tick = 0;                              // the last that it took part in
    uint32_t places[2] = {};                        // in the bodies' lists
    Hash hash = 0;
    CollisionCache cache;

    // The lower id, then the higher.
    uint64_t key() const {
        return uint64_t(std::min(first->id, second->id)) << 32 | std::max(first->id, second->id);
    }

    Body &other(const Body &body) const {
        return first == &body ? *second : *first;
    }
};

static_assert(sizeof(Pair) == 2 * CACHE_LINE);

// Bodies that have touched part when they are this far apart.
constexpr double PARTING_GAP = 1e-3;

// How far ahead contacts look for a collider, for each substep. Motion beyond that is left to CCD.
inline double longest_reach(const Collider &collider) {
    return std::max(0.1, collider.radius);
}

} // namespace physics
