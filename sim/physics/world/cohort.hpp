// The bodies that are advanced together, split into islands, and those into groups for the solver. An
// island's result does not depend on its group, so neither threads nor distant bodies change its bits.
#pragma once

#include "sim/physics/forest.hpp"
#include "sim/physics/solver/solver.hpp"

namespace physics {

// An island with no more constraints is cheap enough to follow closely.
constexpr uint32_t SMALL_ISLAND = 64;

// Bodies that touch or are joined. They sleep together, and are solved apart from all others.
struct Island {
    uint32_t contacts = 0, joints = 0;
    bool has_joints = false; // a robot counts
    bool has_robot = false, has_unequal_masses = false, has_moving_support = false, is_elastic = false;
    bool is_soft = false; // some contact does not fit the lanes
    // It has a few joints and takes a hard blow, which passes in the lanes would not carry from a foot to a
    // chest in time.
    bool is_struck = false;
    LaneUse least_lane_use = LaneUse::ALWAYS; // of its joints
    bool is_fine = false, restless = false;
    int group = -1; // none for a lone body in flight

    bool is_lone() const {
        return contacts == 0 && !has_joints;
    }

    // See IslandGroup::is_lopsided.
    bool is_lopsided() const;
    bool takes_into_lanes(LaneUse use) const;
    bool needs_rows() const;
    bool guards_warm_start() const;
};

class Cohort {
public:
    // All can be pushed, or act on what can, and are in id order.
    std::vector<Body *> bodies;
    std::vector<ContactUse> contacts;
    std::vector<Joint *> joints; // those that hold

    std::vector<Island> islands; // by the node of their root

    // From here on, a body's node is its island's root.
    void find_islands();
    void solve(const PhysicsSettings &settings, const Span &span, Team &team);

    Island &island_of(const Body &a, const Body &b) {
        return islands[(a.pushable ? a : b).node];
    }

private:
    Forest forest;
    std::vector<IslandGroup> groups;
    size_t group_count = 0;
    std::vector<const IslandGroup *> small_groups;
    std::vector<Solver> solvers; // one for each member of the team

    void unite(Body &a, Body &b);
    int add_group();
    void assign_groups();
    void fill_groups();
};

// Sets `lane_use` in the joints of these bodies, which are all that are awake.
void choose_lane_joints(const std::vector<Body *> &bodies);

} // namespace physics
