// The world, and the stages of its step.
//
// A step must be a function of the saved state alone. So every list whose order matters is kept in id order,
// and whatever depends on history (the trees, the pairs with empty state) only ever saves time.
#pragma once

#include <map>
#include <unordered_map>

#include "sim/physics/forest.hpp"
#include "sim/physics/parallel.hpp"
#include "sim/physics/solver/solver.hpp"
#include "sim/physics/world/broad_phase.hpp"

namespace physics {

// A list that is appended to freely, and put in order when that matters.
template <typename Item> struct OrderedList {
    std::vector<Item> items;
    size_t ordered = 0;

    template <typename Before> void order(const Before &before) {
        auto middle = items.begin() + ptrdiff_t(ordered);
        std::sort(middle, items.end(), before);
        std::inplace_merge(items.begin(), middle, items.end(), before);
        ordered = items.size();
    }

    template <typename Keep> void filter(const Keep &keep) {
        size_t kept = 0;
        size_t still_ordered = 0;
        for (size_t i = 0; i < items.size(); i++) {
            if (keep(items[i])) {
                items[kept++] = items[i];
                still_ordered += i < ordered;
            }
        }
        items.resize(kept);
        ordered = still_ordered;
    }
};

// Pairs lie scattered in memory, so what most walks over them need is kept here.
struct ActivePair {
    uint64_t key;
    Pair *pair;
    const Body *ends[2];
    // As it was when it was last looked at.
    bool has_manifolds = false;
    bool is_idle = false;  // it is apart, and has nothing to hash or report
    bool is_clear = false; // it is idle, and its bodies are not even close
    bool is_far = false;   // so it may be due to go
};

// Bodies that touch or are joined. They sleep together, and are solved apart from all others.
struct Island {
    uint32_t contacts = 0;
    bool has_joints = false, has_unequal_masses = false;
    bool restless = false;
    int group = -1; // none for a lone body in flight
};

struct World {
    PhysicsSettings settings;
    double substep;

    // State, with that of the bodies, pairs and joints.
    std::vector<GravitySource> gravity_sources;
    std::vector<PhysicsEvent> pending_events;
    uint32_t halted_body = 0;

    std::unordered_map<uint32_t, std::unique_ptr<Body>> bodies;
    std::map<uint32_t, Joint> joints;
    std::map<uint32_t, Robot> robots; // by the id of the base
    Body anchor;                      // the world's end of a joint
    std::vector<std::unique_ptr<Body>> removed_bodies;
    mutable BroadPhase broad_phase;
    size_t pair_count = 0;

    OrderedList<Body *> awake;
    OrderedList<ActivePair> active; // those with a body that is awake
    std::vector<Joint *> active_joints;
    bool joints_are_listed = false;
    bool some_pairs_left = false;     // fell asleep or were destroyed, since the pairs were pruned
    std::vector<ContactUse> contacts; // of this substep, in the order of their pairs

    uint64_t tick = 0;   // counts this object's steps, and so is not state
    Hash parts_hash = 0; // the sum of the bodies', pairs' and joints'
    std::vector<uint32_t> changed, changed_joints, taken;
    std::vector<PhysicsEvent> events;

    Forest island_forest;
    std::vector<Island> islands; // by the node of their root
    std::vector<IslandGroup> groups;
    size_t group_count = 0, solved_points = 0;
    std::vector<Solver> solvers; // one for each worker

    // edits.cpp
    Body &body(uint32_t id) const;
    std::vector<Body *> bodies_in_order() const;
    Body &create_body(uint32_t id);
    void destroy_body(Body &body);
    void free_removed_bodies();
    // After a change to its pose or velocity.
    void place(Body &body);
    // After any change to its state: updates the hash and lists it as changed.
    void note(Body &body);
    void note(Joint &joint);
    void list_changed(Joint &joint);
    Vector gravity_at(const Vector &point) const;

    // joints.cpp
    void destroy_joint(Joint &joint);
    void release_joint(Joint &joint);
    void list_active_joints();

    // robots.cpp
    void place(Robot &robot);

    // sleep.cpp
    void list_awake(Body &body);
    // Wakes it, what it touches, and their islands.
    void wake(Body &body);
    void update_sleep();

    // pairs.cpp
    Pair *find_pair(const Body &a, const Body &b) const;
    Pair *make_pair(Body &a, Body &b);
    void destroy_pair(Pair &pair);
    // After a change to what it may collide with.
    void review_pairs(Body &body);
    void note(Pair &pair);
    void list_active(Pair &pair);
    // Notes that a fast body went through a sensor in this substep.
    void note_passage(Body &body, Body &sensor);
    void find_new_pairs();
    void prune_pairs();
    void collide();
    void finish_pairs();

    // islands.cpp
    void build_islands();
    void solve_groups();

    // motion.cpp
    void precompute_robots();
    void accelerate();
    void move();
    void check_range();

    // fast_bodies.cpp
    void stop_at_impacts();
};

inline bool is_in_range(const Vector &v) {
    return std::fabs(v.x) <= PHYSICS_RANGE && std::fabs(v.y) <= PHYSICS_RANGE &&
           std::fabs(v.z) <= PHYSICS_RANGE;
}

Relation relation_of(const Body &first, const Body &second);
// Whether it goes first in a pair of the two.
bool goes_first(const Body &body, const Body &other);
// Brings the manifolds, or what a sensor senses, up to date. Reads the bodies and writes only the pair.
// Returns whether the bodies are close.
bool update_pair(Pair &pair, double substep);
// For a contact, as a tick ends.
void update_touching(Pair &pair);
bool comes_before(const PhysicsEvent &a, const PhysicsEvent &b);

} // namespace physics

struct PhysicsWorld : physics::World {};
