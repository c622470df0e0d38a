// The contacts and joints of a group that are solved in the lanes, split among threads. Each section has a
// stretch of both lists, which are in order of home, and keeps it for the whole span. The colours say in what
// order the constraints on a body act, and do not depend on the sections. So neither does any result.
#pragma once

#include "sim/physics/solver/sweeps.hpp"

namespace physics {

class Sections {
public:
    // For so many constraints.
    static size_t count_for(size_t constraints, const Team &team);
    // Begins a span, and gives the moving supports their slots. The team, the lists and the slots must last
    // to its end.
    void color(Team &helpers, const std::vector<ContactUse> &contacts, const std::vector<Joint *> &joints,
               BodySlots &group_slots);
    // Each section's thread calls `prepare` too.
    void deal(Callback<const Run &> prepare);

    // If they `may_wait`, nothing but the sweeps uses the slots until `complete` is called.
    void begin_sweeps(const Span &given, double seconds_of_tick, bool may_wait);
    void sweep(const Sweep &sweep, int passes = 1);
    void complete();

    // These are as for Bundles. The islands are added to the list.
    void aim_bounces(std::vector<uint32_t> &islands);
    void store_bounces(const std::vector<uint32_t> &islands);

    bool are_empty() const {
        return plan.color_count == 0;
    }

private:
    Team *team = nullptr;
    BodySlots *slots = nullptr;
    Span span{};
    double tick_seconds = 0;
    size_t count = 1;
    bool sweeps_wait = false;
    LanePlan plan;
    std::vector<Bundles> bundles; // for each section
    SweepQueue queue;
    IdSorter sorter;
    Coloring coloring, after_joints;

    // With one run for each section.
    template <typename Work> void share(const Work &work) const {
        team->share(count, 1, work);
    }

    template <typename Item> void add_supports(LaneConstraints<Item> &constraints);
    template <typename Item> void choose_colors(LaneConstraints<Item> &constraints);
    void choose_all_colors();
    void sweep_alone(const Sweep &sweep, int passes);
};

} // namespace physics
