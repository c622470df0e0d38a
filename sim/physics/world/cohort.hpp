// The bodies that are advanced together, split into islands, and those into groups for the solver. An
// island's result does not depend on its group, so neither threads nor distant bodies change its bits.
#pragma once

#include "sim/physics/forest.hpp"
#include "sim/physics/solver/solver.hpp"

namespace physics {

// An island with no more constraints is cheap enough to follow closely.
constexpr uint32_t SMALL_ISLAND = 64;

// What an island has if any of its contacts or joints does.
enum Trait : uint8_t {
    UNEQUAL_MASSES = 1,
    MOVING_SUPPORT = 2, // or a conveyor
    SOFT = 4,           // a contact that does not fit the lanes
    ELASTIC = 8,
    STIRRED = 16, // it holds a body to something that moves and cannot be pushed, so that body is not resting
};

// Bodies that touch or are joined. They sleep together, and are solved apart from all others.
struct Island {
    uint32_t contacts = 0, joints = 0;
    int group = -1; // none for a lone body in flight
    uint8_t traits = 0;
    bool has_joints = false; // a robot counts
    bool has_robot = false;
    LaneUse least_lane_use = LaneUse::ALWAYS; // of its joints
    // It has a few joints and takes a hard blow, which passes in the lanes would not carry from a foot to a
    // chest in time.
    SharedFlag is_struck;
    SharedFlag is_fine, is_restless;

    // Leaves what its ties say.
    void forget_motion() {
        group = -1;
        is_struck = is_fine = is_restless = {};
    }

    bool is_lone() const {
        return contacts == 0 && !has_joints;
    }

    bool has(Trait trait) const {
        return (traits & trait) != 0;
    }

    // See IslandGroup::is_lopsided.
    bool is_lopsided() const;
    bool may_be_struck() const;
    bool takes_into_lanes(LaneUse use) const;
    bool needs_rows() const;
    bool guards_warm_start() const;
};

class Cohort {
public:
    // All can be pushed, or act on what can, and are in order of home.
    std::vector<Body *> bodies;
    std::vector<ContactUse> contacts;
    std::vector<Joint *> joints; // those that hold

    std::vector<Island> islands; // by the node of their root
    std::vector<uint32_t> roots; // the node of each body, for the leader to read

    // islands.cpp. From here on, a body's node is its island's root.
    void find_islands(Team &team, bool has_robots);
    // groups.cpp
    void solve(const PhysicsSettings &settings, const Span &span, Team &team);

    // What the leader needs to know of a contact or a joint.
    struct Tie {
        // In `bodies`, of its two ends. If one cannot be pushed, both are the other's.
        uint32_t places[2];
        uint8_t traits;
        LaneUse lane_use;

        bool operator!=(const Tie &other) const {
            return places[0] != other.places[0] || places[1] != other.places[1] || traits != other.traits ||
                   lane_use != other.lane_use;
        }
    };

private:
    std::vector<Tie> contact_ties, joint_ties;
    Forest forest;
    std::vector<uint32_t> island_roots; // each once, in order
    bool had_robots = false;

    std::vector<IslandGroup> groups;
    size_t group_count = 0;
    std::vector<uint32_t> contact_counts;  // of each group
    std::vector<uint32_t> places_in_group; // of each contact
    std::vector<IslandGroup *> small_groups;
    Solver team_solver;
    std::vector<Solver> member_solvers;

    Island &island_of(const Tie &tie) {
        return islands[roots[tie.places[0]]];
    }

    bool find_ties(Team &team);
    void unite_bodies(bool has_robots);
    void describe_islands(bool has_robots);
    void tell_islands(Team &team);
    int add_group();
    void assign_groups(size_t team_size);
    bool is_one_plain_group() const;
    void list_members();
    void copy_contacts(Team &team, bool keep_places);
};

// Sets `lane_use` in the joints of these bodies, which are all that are awake, in id order.
void choose_lane_joints(const std::vector<Body *> &bodies);

} // namespace physics
