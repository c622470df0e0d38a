// Solves one group of islands for a substep, in up to three passes: the velocities that the bodies move
// with; a push that removes overlap and joint error without giving speed; and, after an impact, the
// velocities that they rebound with.
#pragma once

#include "sim/physics/solver/bundles.hpp"
#include "sim/physics/solver/mechanism.hpp"

namespace physics {

// One island that needs rows, or any number that do not. All in id order.
struct IslandGroup {
    std::vector<Body *> bodies;
    std::vector<ContactUse> contacts;
    std::vector<Joint *> joints;
    // Small, and with a body that touches a far lighter one: iterating would converge too slowly, so its
    // contacts are solved in a block.
    bool is_lopsided = false;

    void clear() {
        bodies.clear();
        contacts.clear();
        joints.clear();
        is_lopsided = false;
    }
};

// Holds only scratch space.
class Solver {
public:
    // Sets the bodies' velocities, and how far they travel and turn.
    void solve(const IslandGroup &group, const PhysicsSettings &settings, double substep);

private:
    const Kernels *kernels = nullptr;
    double seconds = 0;
    std::vector<Robot *> robots;
    std::vector<ContactUse> plain_contacts, row_contacts;
    ContactBundles bundles;
    Mechanism mechanism;
    std::vector<Slot> moving, pushed, rebounding;
    std::vector<uint32_t> bouncing_islands;
    std::vector<double> speed_changes, joint_shifts; // of one robot

    size_t assign_slots(const IslandGroup &group);
    void prepare(const IslandGroup &group, TaskPool *pool);
    void iterate(int iterations, void (*kernel)(const BundleRun &, Slot *), std::vector<Slot> &slots);
    void push(int iterations);
    void bounce(const IslandGroup &group, int iterations);
    const std::vector<Slot> &final_slots(const Body &body) const;
    void finish(Body &body) const;
    void finish(Robot &robot);
};

} // namespace physics
