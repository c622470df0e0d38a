// The contacts and joints of a group that are solved in the lanes, split among threads. Each section has a
// stretch of both lists, which are in order of home, and keeps it for the whole span. The colours say in what
// order the constraints on a body act, and do not depend on the sections. So neither does any result.
#pragma once

#include "sim/physics/solver/bundles.hpp"

namespace physics {

class Sections {
public:
    // For so many constraints.
    static size_t count_for(size_t constraints, const Team &team);
    // Begins a span, and gives the moving supports their slots. The team and the lists must last to its end.
    void color(Team &helpers, const std::vector<ContactUse> &contacts, const std::vector<Joint *> &joints,
               BodySlots &slots);
    // Each section's thread calls `prepare` too.
    void deal(Callback<const Run &> prepare);
    void start(Kernel *kernel, const Slots &slots, const LaneSettings &settings);
    // Makes passes over all colours. `changed` is the list of slots that the kernel acts on.
    void run(Kernel *kernel, int passes, const Slots &slots, const Slot *changed,
             const LaneSettings &settings);
    // These are as for Bundles. The islands are added to the list.
    void store(Kernel *kernel, const LaneSettings &settings, double tick_seconds);
    void aim_bounces(const Span &span, std::vector<uint32_t> &islands);
    void store_bounces(const std::vector<uint32_t> &islands);

    // With one run for each section.
    template <typename Work> void share(const Work &work) const {
        team->share(count, 1, work);
    }

    bool are_empty() const {
        return plan.color_count == 0;
    }

private:
    Team *team = nullptr;
    size_t count = 1;
    LanePlan plan;
    std::vector<Bundles> bundles; // for each section
    IdSorter sorter;
    Coloring coloring;

    template <typename Item> void add_supports(LaneConstraints<Item> &constraints, BodySlots &slots);
    template <typename Item> void choose_colors(LaneConstraints<Item> &constraints);
    template <typename Work> void march(int passes, const Slot *changed, const Work &work);
};

} // namespace physics
