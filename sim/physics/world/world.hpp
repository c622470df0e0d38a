// The world, and the stages of its step.
//
// A step must be a function of the saved state alone. So whatever order matters is that of the ids,
// and whatever depends on history (the trees, the homes, the pairs with empty state) only ever saves time.
#pragma once

#include <map>
#include <mutex>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "sim/physics/id_map.hpp"
#include "sim/physics/world/broad_phase.hpp"
#include "sim/physics/world/cohort.hpp"

extern "C" {
#include "base/sharing.h"
}

namespace physics {

// The fewest that are worth handing to another thread, in a loop that does little with each.
constexpr size_t BODIES_PER_RUN = 64, JOINTS_PER_RUN = 128;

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
    uint8_t lane_kinds[4] = {}; // of the first few; see lane_kind_of
    bool is_sensing = false;    // one is a sensor, and they were close as the span began
    bool is_idle = false;       // it is apart, and has nothing to hash or report
    uint8_t home = 0;

    void fetch() const {
        prefetch(pair);
        if (manifold_count > 0) {
            prefetch(manifolds);
        }
    }
};

inline bool is_listed_before(const ActivePair &a, const ActivePair &b) {
    return a.home != b.home ? a.home < b.home : a.key < b.key;
}

// The contacts of a body with those of higher ids share a home, so that they stay in order.
inline uint8_t home_of_pair(const Body &a, const Body &b) {
    const Body &lower = a.id < b.id ? a : b;
    const Body &higher = a.id < b.id ? b : a;
    return (lower.pushable ? lower : higher).home;
}

// A moving kinematic body, and its pose as the span began.
struct KinematicPath {
    Body *body;
    Vector position;
    Quat rotation;
};

// What physics_take_changes is to give.
struct Changes {
    std::vector<uint32_t> body_ids, joint_ids; // whose states are yet to be shown
    std::vector<PhysicsBodyChange> bodies;
    std::vector<PhysicsJointChange> joints;
    // The list of bodies is the last step's, and nothing has changed or been taken since.
    bool are_shown = false;
    // During a step; see physics_step_showing.
    PhysicsJointShow *show_joint = nullptr;
    void *show_context = nullptr;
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
    std::vector<std::unique_ptr<Pair>> spare_pairs; // pairs come and go by the hundred in each tick

    OrderedList<Body *> awake;
    OrderedList<ActivePair> active; // those with a body that is awake
    std::vector<Joint *> active_joints;
    bool joints_are_listed = false, joint_sets_are_known = false;
    bool some_pairs_changed = false; // fell asleep, or were edited or destroyed, since the pairs were pruned

    uint64_t tick = 0; // counts this object's steps, and so is not state
    std::vector<Robot *> unhashed_robots;
    Changes changes;
    std::vector<PhysicsEvent> events;

    bool pairs_are_at_home = true;
    uint64_t next_move_tick = 0; // when homes are next chosen; 0 if they never were
    Workload workload;
    Sharing sharing{}; // of steps among threads, which changes no bit

    // During a step.
    Team *team = nullptr;
    std::vector<Body *> awake_scenery; // the awake bodies that cannot be pushed
    // The pairs that the span attends to for now: all that are active, or these places there, chosen from so
    // many.
    bool follows_all_pairs = true;
    OrderedList<uint32_t> followed;
    size_t considered_pairs = 0;
    SharedFlag has_sensed; // some pair has been sensing in this span
    Cohort cohort;
    std::vector<KinematicPath> kinematic_paths;
    int kinematic_substep = 0; // the one that they are posed for

    // For what the team's members add to the world. They have a cache line that nothing else is read from.
    alignas(CACHE_LINE) std::mutex results_lock;
    Hash parts_hash = 0; // the sum of the bodies', pairs' and joints'

    // Scratch space.
    alignas(CACHE_LINE) std::vector<ActivePair> spare_entries;
    Collector<ActivePair> entry_collector;
    Collector<uint32_t> place_collector;
    Collector<Body *> body_collector;
    Collector<ContactUse> contact_collector;
    Collector<Joint *> joint_collector;

    // For what the team's members find in no particular order.
    template <typename Item> void add_results(std::vector<Item> &all, const std::vector<Item> &found) {
        if (!found.empty()) {
            std::lock_guard<std::mutex> guard(results_lock);
            all.insert(all.end(), found.begin(), found.end());
        }
    }

    // The bodies of the list that `is_wanted` accepts, in order. It is called on the whole team.
    template <typename Wanted>
    void select_bodies(const std::vector<Body *> &list, std::vector<Body *> &selected,
                       const Wanted &is_wanted) {
        auto select = [&](const Run &run, std::vector<Body *> &found) {
            for (Body *body : run.of(list)) {
                if (is_wanted(*body)) {
                    found.push_back(body);
                }
            }
        };
        body_collector.collect(*team, list.size(), BODIES_PER_RUN, selected, select);
    }

    // edits.cpp
    Body &body(uint32_t id) const;
    std::vector<Body *> bodies_in_order() const;
    Body &create_body(uint32_t id);
    void destroy_body(Body &body);
    void free_removed_bodies();
    // After a change to its pose or velocity.
    void place(Body &body);
    Vector gravity_at(const Vector &point) const;

    // changes.cpp
    // After any change to its state: updates the hash and lists it as changed.
    void note(Body &body);
    void note(Joint &joint);
    // The same as a step ends, for all that is awake and its joints.
    void note_awake();
    void list_changed(Body &body);
    void list_changed(Joint &joint);
    // Before a change that would outdate the states which a step has shown, if they were not taken.
    void withdraw_shown_changes();

    // joints.cpp
    void destroy_joint(Joint &joint);
    void release_joint(Joint &joint);
    void list_active_joints();
    PhysicsJointState show_joint(const Joint &joint) const;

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
    // Once it is destroyed, and no longer listed.
    void free_pair(Pair &pair);
    // After a change to what it may collide with.
    void review_pairs(Body &body);
    void note(Pair &pair);
    // Notes that a fast body went through a sensor in this substep.
    void note_passage(Body &body, Body &sensor);
    void finish_pairs();

    // active_pairs.cpp
    void list_active(Pair &pair);
    void order_pairs();
    // As a tick begins. It orders them too.
    void prune_pairs();

    // homes.cpp
    void order_awake();
    void order_active_joints();
    // After the pairs have been pruned.
    void review_homes();

    // collide.cpp
    void follow_all_pairs();

    size_t count_followed() const {
        return follows_all_pairs ? active.items.size() : followed.items.size();
    }

    ActivePair &followed_pair(size_t place) {
        return active.items[follows_all_pairs ? place : followed.items[place]];
    }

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
size_t choose_paces(Cohort &cohort, const Span &span, Team &team);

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
