#pragma once

#include "sim/physics/solver/contact_model.hpp"

namespace physics {

// What is solved together: one island that needs rows, or any number that do not. All in id order.
struct IslandGroup {
    std::vector<Body *> bodies;
    std::vector<ContactUse> contacts;
    std::vector<Joint *> exact_joints, lane_joints;
    bool needs_rows = false;
    bool is_elastic = false; // some contact has restitution
    // Small, and with a body that touches a far lighter one: iterating would converge too slowly, so its
    // contacts are solved in a block.
    bool is_lopsided = false;

    void clear() {
        bodies.clear();
        contacts.clear();
        exact_joints.clear();
        lane_joints.clear();
        needs_rows = is_elastic = is_lopsided = false;
    }

    size_t lane_work() const {
        return contacts.size() + lane_joints.size();
    }
};

} // namespace physics
