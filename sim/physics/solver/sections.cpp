#include "sim/physics/solver/sections.hpp"

#include <mutex>

namespace physics {
namespace {

// With fewer constraints, a section would spend its time waiting on its borders.
constexpr size_t LEAST_SECTION_WORK = 192;

std::pair<const Body *, const Body *> bodies_of(const ContactUse &use) {
    return {use.first, use.second};
}

std::pair<const Body *, const Body *> bodies_of(const Joint *joint) {
    return {joint->a, joint->b};
}

void fetch_bodies(const ContactUse &use) {
    fetch_first_lines(use.first, use.second);
}

// A joint's ends are not known without waiting for the joint.
void fetch_bodies(const Joint *joint) {
    __builtin_prefetch(&joint->a);
}

uint32_t leading_id(const Joint *joint) {
    return joint->id;
}

// A stable sort by this puts the contacts of each body in id order, given home_of_pair. Those that only share
// a body which cannot be pushed may come in any order.
uint32_t leading_id(const ContactUse &use) {
    return std::min(use.first->id, use.second->id);
}

template <typename Item> void begin_plan(LaneConstraints<Item> &constraints, const std::vector<Item> &items) {
    constraints.items = &items;
    constraints.have_changed = {};
    constraints.have_changed.raise_if(items.size() != constraints.ends.size());
    constraints.ends.resize(items.size());
    constraints.leading_ids.resize(items.size());
    constraints.colors.resize(items.size());
}

// Returns whether any is a moving support. What has not changed is not written, and stays in both caches.
template <typename Item> bool find_ends(LaneConstraints<Item> &constraints, const Run &run) {
    bool has_support = false;
    bool have_changed = bool(constraints.have_changed);
    if (have_changed) {
        run.fetch_part(constraints.ends, Access::WRITE);
        run.fetch_part(constraints.leading_ids, Access::WRITE);
    }
    run.visit(constraints.ends, [&](Ends &ends, size_t i) {
        if (!run.is_whole() && i + ENDS_AHEAD < constraints.ends.size()) {
            fetch_bodies(constraints[i + ENDS_AHEAD]);
        }
        auto [a, b] = bodies_of(constraints[i]);
        Ends found{BodySlots::slot_for(*a), BodySlots::slot_for(*b)};
        uint32_t id = leading_id(constraints[i]);
        have_changed =
            have_changed || found.a != ends.a || found.b != ends.b || id != constraints.leading_ids[i];
        if (have_changed) {
            ends = found;
            constraints.leading_ids[i] = id;
        }
        has_support |= std::max(found.a, found.b) == BodySlots::SUPPORT;
    });
    constraints.have_changed.raise_if(have_changed);
    return has_support;
}

} // namespace

template <typename Item> void Sections::add_supports(LaneConstraints<Item> &constraints) {
    for (size_t i = 0; i < constraints.ends.size(); i++) {
        Ends &ends = constraints.ends[i];
        if (ends.a == BodySlots::SUPPORT) {
            ends.a = slots->add_support(*bodies_of(constraints[i]).first);
        } else if (ends.b == BodySlots::SUPPORT) {
            ends.b = slots->add_support(*bodies_of(constraints[i]).second);
        }
    }
}

template <typename Item> void Sections::choose_colors(LaneConstraints<Item> &constraints) {
    team->fetch_all(constraints.leading_ids, Access::READ);
    team->fetch_all(constraints.ends, Access::READ);
    team->fetch_all(constraints.colors, Access::WRITE);
    for (uint32_t i : sorter.sort(constraints.leading_ids)) {
        ASSERT(constraints.ends[i].a != constraints.ends[i].b);
        constraints.colors[i] = coloring.take(constraints.ends[i]);
    }
}

// Joints take the first colours, which are solved last: joints are what a user sees come apart. The colours
// follow from the ends and the ids alone, so those of the last span serve while these stay the same.
void Sections::choose_all_colors() {
    if (!plan.joints.have_changed && !plan.contacts.have_changed) {
        return;
    }
    if (plan.joints.ends.empty()) {
        coloring.reset(slots->count());
    } else if (plan.joints.have_changed) {
        coloring.reset(slots->count());
        choose_colors(plan.joints);
        after_joints = coloring;
    } else {
        coloring = after_joints;
        coloring.resize(slots->count());
    }
    choose_colors(plan.contacts);
    plan.color_count = coloring.count();
}

size_t Sections::count_for(size_t constraints, const Team &team) {
    return std::min(team.count_runs(constraints, LEAST_SECTION_WORK), March::MOST_SECTIONS);
}

void Sections::color(Team &helpers, const std::vector<ContactUse> &contacts,
                     const std::vector<Joint *> &joints, BodySlots &group_slots) {
    team = &helpers;
    slots = &group_slots;
    count = count_for(contacts.size() + joints.size(), helpers);
    bundles.resize(std::max(bundles.size(), count));
    begin_plan(plan.joints, joints);
    begin_plan(plan.contacts, contacts);
    plan.has_supports = {};
    share([&](const Run &run) {
        plan.has_supports.raise_if(find_ends(plan.joints, run));
        plan.has_supports.raise_if(find_ends(plan.contacts, run));
        bundles[run.index].note_used_lines(plan, run, count > 1 ? slots->count() : 0);
    });
    if (plan.has_supports) {
        add_supports(plan.joints);
        add_supports(plan.contacts);
    }
    choose_all_colors();
}

void Sections::deal(Callback<const Run &> prepare) {
    share([&](const Run &run) {
        if (count > 1) {
            bundles[run.index].find_shared_lines(slice_of(bundles, 0, count));
        }
        bundles[run.index].deal(plan, run);
        prepare(run);
    });
}

void Sections::begin_sweeps(const Span &given, double seconds_of_tick, bool may_wait) {
    span = given;
    tick_seconds = seconds_of_tick;
    sweeps_wait = may_wait && count > 1;
    ASSERT(!sweeps_wait || slots->have_a_line_each()); // see Bundles::border_slots
    if (count > 1) {
        queue.begin({team, slice_of(bundles, 0, count), &plan, slots, span, tick_seconds});
    }
}

void Sections::sweep(const Sweep &sweep, int passes) {
    if (sweeps_wait) {
        queue.add(sweep, passes);
    } else if (sweep.kind == SweepKind::ADVANCE) {
        share([&](const Run &run) { slots->advance(run, span, sweep.substep); });
    } else if (sweep.kind == SweepKind::STORE) {
        share([&](const Run &run) { bundles[run.index].store(sweep.kernel, sweep.settings, tick_seconds); });
    } else if (count > 1) {
        queue.add(sweep, passes);
        queue.complete();
    } else {
        sweep_alone(sweep, passes);
    }
}

void Sections::sweep_alone(const Sweep &sweep, int passes) {
    for (int pass = 0; pass < passes && !are_empty(); pass++) {
        attempt_poll();
        for (uint32_t color = plan.color_count; color-- > 0;) {
            sweep.apply(bundles[0], bundles[0].interior_of(color));
        }
    }
}

void Sections::complete() {
    queue.complete();
}

void Sections::aim_bounces(std::vector<uint32_t> &islands) {
    std::mutex islands_lock;
    share([&](const Run &run) {
        const std::vector<uint32_t> &found = bundles[run.index].aim_bounces(span);
        std::lock_guard<std::mutex> guard(islands_lock);
        islands.insert(islands.end(), found.begin(), found.end());
    });
}

void Sections::store_bounces(const std::vector<uint32_t> &islands) {
    share([&](const Run &run) { bundles[run.index].store_bounces(islands); });
}

} // namespace physics
