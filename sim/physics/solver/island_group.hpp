#pragma once

#include "sim/physics/solver/id_order.hpp"

namespace physics {

// What is solved together: one island that needs rows, or any number that do not.
// Its lists are in order of home; see id_order.hpp.
struct IslandGroup {
    std::vector<Body *> bodies;
    std::vector<ContactUse> contacts;
    std::vector<Joint *> exact_joints, lane_joints;
    bool needs_rows = false;
    bool is_elastic = false;        // some contact has restitution
    bool guards_warm_start = false; // some contact does
    // Small, and with a body that touches a far lighter one: iterating would converge too slowly, so its
    // contacts are solved in a block.
    bool is_lopsided = false;

    // Leaves the contacts, which are written over in place.
    void reset() {
        bodies.clear();
        exact_joints.clear();
        lane_joints.clear();
        needs_rows = is_elastic = guards_warm_start = is_lopsided = false;
    }

    size_t lane_work() const {
        return contacts.size() + lane_joints.size();
    }
};

} // namespace physics
