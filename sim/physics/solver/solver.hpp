// Takes one group of islands through a span. Each substep solves for the velocities that the bodies move
// with, moves them, and then removes overlap and joint error by split impulses, which give no speed. After an
// impact, a last solve finds the velocities that they rebound with. Short substeps with few passes each
// converge far better than one long step with many (Macklin and others, "Small Steps in Physics Simulation",
// 2019).
#pragma once

#include "sim/physics/solver/mechanism.hpp"
#include "sim/physics/solver/sections.hpp"
#include "sim/physics/solver/warm_start.hpp"

namespace physics {

// Holds only scratch space.
class alignas(CACHE_LINE) Solver {
public:
    // Sets the bodies' velocities, and how far they travel and turn. A group that needs rows takes one
    // substep.
    void solve(IslandGroup &group, const PhysicsSettings &settings, const Span &given, Team &helpers);

private:
    const Kernels *kernels = nullptr;
    Team *team = nullptr;
    Span span{};
    double seconds = 0; // of a substep
    int passes = 0, push_passes = 0;
    bool has_rows = false;
    LaneSettings lane_settings{};

    std::vector<Robot *> robots;
    std::vector<ContactUse> plain_contacts, row_contacts;
    BodySlots slots;
    WarmStartGuard warm_start_guard;
    Sections sections;
    Mechanism mechanism;
    SlotList unsolved, pushed, rebounding;
    std::vector<uint32_t> bouncing_islands;

    template <typename Visit> void for_plain_bodies(const IslandGroup &group, const Visit &visit);
    void configure(const PhysicsSettings &settings, const Span &given);
    void prepare(const IslandGroup &group);
    void start(const IslandGroup &group);
    void iterate(int count, SlotList &velocities);
    void push_lanes(int pass);
    bool read_pushes();
    void push_with_rows();
    void run_substep(const IslandGroup &group, int substep, const PhysicsSettings &settings);
    void bounce(const IslandGroup &group, int iterations);
    void find_motion(Body &body) const;
    void find_velocities(Body &body) const;
    void finish(const IslandGroup &group, const PhysicsSettings &settings);
};

} // namespace physics
