// The world, and the stages of its step.
//
// A step must be a function of the saved state alone. So every list whose order matters is kept in id order,
// and whatever depends on history (the trees, the pairs with empty state) only ever saves time.
#pragma once

#include <map>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "sim/physics/id_map.hpp"
#include "sim/physics/world/broad_phase.hpp"
#include "sim/physics/world/cohort.hpp"

extern "C" {
#include "base/sharing.h"
}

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
    Body *ends[2];
    // As it was when it was last looked at.
    Manifold *manifolds = nullptr;
    uint8_t manifold_count = 0;
    bool is_sensing = false; // one is a sensor, and they were close as the span began
    bool is_idle = false;    // it is apart, and has nothing to hash or report
    bool is_far = false;     // its bodies are not even neighbours, so it may be due to go

    void fetch() const {
        prefetch(pair);
        if (manifold_count > 0) {
            prefetch(manifolds);
        }
    }
};

// A moving kinematic body, and its pose as the span began.
struct KinematicPath {
    Body *body;
    Vector position;
    Quat rotation;
};

enum class Look {
    ALL_PAIRS,  // as a span begins
    FINE_PAIRS, // before each of its other substeps
    LATE_PAIRS, // of bodies that have just caught up
};

struct World {
    PhysicsSettings settings;
    double substep;
    Span span; // the longest

    // State, with that of the bodies, pairs and joints.
    std::vector<GravitySource> gravity_sources;
    std::vector<PhysicsEvent> pending_events;
    uint32_t halted_body = 0;
    bool is_overcrowded = false;

    std::unordered_map<uint32_t, std::unique_ptr<Body>> bodies;
    IdMap<Joint> joints;
    std::map<uint32_t, Robot> robots; // by the id of the base
    Body anchor;                      // the world's end of a joint
    std::vector<std::unique_ptr<Body>> removed_bodies;
    mutable BroadPhase broad_phase;
    size_t pair_count = 0;

    OrderedList<Body *> awake;
    OrderedList<ActivePair> active; // those with a body that is awake
    std::vector<Joint *> active_joints;
    bool joints_are_listed = false, joint_sets_are_known = false;
    bool some_pairs_left = false; // fell asleep or were destroyed, since the pairs were pruned

    uint64_t tick = 0;   // counts this object's steps, and so is not state
    Hash parts_hash = 0; // the sum of the bodies', pairs' and joints'
    std::vector<Robot *> unhashed_robots;
    std::vector<uint32_t> changed, changed_joints, taken;
    std::vector<PhysicsEvent> events;

    Sharing sharing{}; // of steps among threads, which changes no bit

    // During a step.
    Team *team = nullptr;
    std::mutex results_lock; // for what the team's members add to the world
    // The places in `active` of the pairs that the span attends to for now, chosen from so many.
    OrderedList<uint32_t> followed;
    size_t considered_pairs = 0;
    Cohort cohort;
    std::vector<KinematicPath> kinematic_paths;
    int kinematic_substep = 0; // the one that they are posed for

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
    // The same during a step, on the whole team.
    template <typename Part> void note_all(const std::vector<Part *> &parts);
    void list_changed(Body &body);
    void list_changed(Joint &joint);
    Vector gravity_at(const Vector &point) const;

    // joints.cpp
    void destroy_joint(Joint &joint);
    void release_joint(Joint &joint);
    void list_active_joints();

    // robots.cpp
    Robot &robot(uint32_t base_id) const;
    // Its hash is left until it is asked for.
    void note(Robot &noted);
    void hash_robots();
    void note_joints(const Robot &noted);
    // After a change to its positions or speeds; or to its definition.
    void place(Robot &placed);
    void redefine(Robot &changed_robot);
    // As a tick ends, before those that fell asleep leave the list.
    void finish_robots();
    void show_robot_joint(const Joint &joint, PhysicsJointState &shown) const;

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
    void prune_pairs();
    void finish_pairs();

    // collide.cpp
    void follow_all_pairs();
    // Those of bodies that are not coarse. It has to be called again when one ceases to be.
    void follow_fine_pairs();
    // Leaves the followed pairs in order.
    void collide(Look look);
    // After the coarse bodies have moved.
    void sense_coarse_paths(int substeps);

    // crowding.cpp
    void find_new_pairs();

    // contact_drift.cpp
    // After it was put somewhere else.
    void outdate_contacts(Body &body);

    // span.cpp
    // Leaves all that is awake in the cohort, if bodies may sleep.
    void run_span(int substeps);

    // motion.cpp
    // These two act on the cohort.
    void accelerate(const Span &stride);
    void move();
    void list_kinematic_paths();
    void pose_kinematic_bodies(int substeps);
    // Halts the world if it is out of range.
    void note_range(const Body &body);

    // fast_bodies.cpp
    void stop_at_impacts();
};

// Those that it touches, is joined to, or shares a robot with, directly or through the robot's leader.
template <typename Visit> void visit_attached(const Body &body, const Visit &visit) {
    for (const Pair *pair : body.pairs) {
        if (!pair->state.manifolds.empty()) {
            visit(pair->other(body));
        }
    }
    for (const Joint *joint : body.joints) {
        if (!joint->state.broken) {
            visit(joint->other(body));
        }
    }
    if (body.robot && body.pushable && &body != body.robot->leader) {
        visit(*body.robot->leader);
    } else if (body.robot && body.pushable) {
        for (const Link &link : body.robot->links) {
            if (link.body) {
                visit(*link.body);
            }
        }
    }
}

// pace.cpp
Span longest_span(const PhysicsSettings &settings);
// Sets the pace of the cohort's bodies, and returns how many are fine.
size_t choose_paces(Cohort &cohort, const Span &span);

// contact_drift.cpp. After its bodies have moved.
void follow_contact(const ContactUse &use);

// pairs.cpp
// Before its first look in a tick.
void begin_tick(Pair &pair, uint64_t tick);
Relation relation_of(const Body &first, const Body &second);
// Whether it goes first in a pair of the two.
bool goes_first(const Body &body, const Body &other);

// manifolds.cpp
// Brings the manifolds, or what a sensor senses, up to date for some substeps of the longest span. Reads the
// bodies and writes only the pair. Returns whether the bodies are close.
bool update_pair(Pair &pair, const Span &span, int substeps);
// Notes if a sensor was entered at any of the substeps that its bodies have just moved through.
void sense_along_path(Pair &pair, int substeps);
// What turns an angle into drift, for a pair's first collider.
double drift_lever(const Collider &collider);
// For a contact, as a tick ends.
void update_touching(Pair &pair);

// impacts.cpp
// After a look at a contact that was not touching as the tick began. `seconds` is how far that looked ahead.
void note_approach(Pair &pair, double seconds);
// As the tick of a touch ends.
TouchImpact measure_impact(const Pair &pair, double substep);

// step.cpp
bool comes_before(const PhysicsEvent &a, const PhysicsEvent &b);

} // namespace physics

struct PhysicsWorld : physics::World {};
