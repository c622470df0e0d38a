#include "sim/physics/solver/sections.hpp"

#include <mutex>

#include "sim/physics/march.hpp"

namespace physics {
namespace {

// With fewer constraints, a section would spend its time waiting on its borders.
constexpr size_t LEAST_SECTION_WORK = 192;
// The step can be given up only between marches.
constexpr int PASSES_PER_MARCH = 4;
// See March::Steps::end_interior.
constexpr size_t LAST_BUNDLES = 4;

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
    constraints.ends.resize(items.size());
    constraints.leading_ids.resize(items.size());
    constraints.colors.resize(items.size());
}

// Returns whether any is a moving support.
template <typename Item> bool find_ends(LaneConstraints<Item> &constraints, const Run &run) {
    bool has_support = false;
    run.fetch_part(constraints.ends, Access::WRITE);
    run.fetch_part(constraints.leading_ids, Access::WRITE);
    run.visit(constraints.ends, [&](Ends &ends, size_t i) {
        if (!run.is_whole() && i + ENDS_AHEAD < constraints.ends.size()) {
            fetch_bodies(constraints[i + ENDS_AHEAD]);
        }
        auto [a, b] = bodies_of(constraints[i]);
        ends = {BodySlots::slot_for(*a), BodySlots::slot_for(*b)};
        constraints.leading_ids[i] = leading_id(constraints[i]);
        has_support |= std::max(ends.a, ends.b) == BodySlots::SUPPORT;
    });
    return has_support;
}

// A step is a colour of a pass. The last colour goes first.
template <typename Work> class ColorSteps final : public March::Steps {
public:
    ColorSteps(Bundles *of_sections, uint32_t colors, const Slot *changed, const Work &given)
        : bundles(of_sections), color_count(colors), slots(changed), work(given) {
    }

    bool has_border(size_t section, uint32_t step) const override {
        return !bundles[section].border_of(color_of(step)).is_empty();
    }

    void do_border(size_t section, uint32_t step) const override {
        work(bundles[section], bundles[section].border_of(color_of(step)));
    }

    void begin_interior(size_t section, uint32_t step) const override {
        work(bundles[section], bundles[section].interior_of(color_of(step)).split(LAST_BUNDLES).first);
    }

    void end_interior(size_t section, uint32_t step) const override {
        work(bundles[section], bundles[section].interior_of(color_of(step)).split(LAST_BUNDLES).second);
    }

    void fetch_border(size_t section, uint32_t step) const override {
        bundles[section].fetch_border(color_of(step), slots);
    }

private:
    Bundles *bundles;
    uint32_t color_count;
    const Slot *slots;
    Work work;

    uint32_t color_of(uint32_t step) const {
        return color_count - 1 - step % color_count;
    }
};

} // namespace

template <typename Item> void Sections::add_supports(LaneConstraints<Item> &constraints, BodySlots &slots) {
    for (size_t i = 0; i < constraints.ends.size(); i++) {
        Ends &ends = constraints.ends[i];
        if (ends.a == BodySlots::SUPPORT) {
            ends.a = slots.add_support(*bodies_of(constraints[i]).first);
        } else if (ends.b == BodySlots::SUPPORT) {
            ends.b = slots.add_support(*bodies_of(constraints[i]).second);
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

size_t Sections::count_for(size_t constraints, const Team &team) {
    return std::min(team.count_runs(constraints, LEAST_SECTION_WORK), March::MOST_SECTIONS);
}

void Sections::color(Team &helpers, const std::vector<ContactUse> &contacts,
                     const std::vector<Joint *> &joints, BodySlots &slots) {
    team = &helpers;
    count = count_for(contacts.size() + joints.size(), helpers);
    bundles.resize(std::max(bundles.size(), count));
    begin_plan(plan.joints, joints);
    begin_plan(plan.contacts, contacts);
    SharedFlag has_supports;
    share([&](const Run &run) {
        has_supports.raise_if(find_ends(plan.joints, run));
        has_supports.raise_if(find_ends(plan.contacts, run));
        bundles[run.index].note_used_lines(plan, run, count > 1 ? slots.count() : 0);
    });
    if (has_supports) {
        add_supports(plan.joints, slots);
        add_supports(plan.contacts, slots);
    }
    coloring.reset(slots.count());
    // Joints take the first colours, which are solved last: joints are what a user sees come apart.
    choose_colors(plan.joints);
    choose_colors(plan.contacts);
    plan.color_count = coloring.count();
}

void Sections::deal(Callback<const Run &> prepare) {
    share([&](const Run &run) {
        if (count > 1) {
            bundles[run.index].find_shared_lines(
                Slice<const Bundles>{bundles.data(), bundles.data() + count});
        }
        bundles[run.index].deal(plan, run);
        prepare(run);
    });
}

// Calls `work(bundles, stretch)` for every colour of every pass.
template <typename Work> void Sections::march(int passes, const Slot *changed, const Work &work) {
    if (are_empty()) {
        return;
    }
    for (int pass = 0; count == 1 && pass < passes; pass++) {
        attempt_poll();
        for (uint32_t color = plan.color_count; color-- > 0;) {
            work(bundles[0], bundles[0].interior_of(color));
        }
    }
    ColorSteps<Work> steps(bundles.data(), plan.color_count, changed, work);
    for (int left = passes; count > 1 && left > 0; left -= PASSES_PER_MARCH) {
        March::run(*team, count, std::min(left, PASSES_PER_MARCH) * plan.color_count, steps);
    }
}

void Sections::start(Kernel *kernel, const Slots &slots, const LaneSettings &settings) {
    march(1, slots.velocities, [=](Bundles &own, const Bundles::Stretch &stretch) {
        own.start(stretch, kernel, slots, settings);
    });
}

void Sections::run(Kernel *kernel, int passes, const Slots &slots, const Slot *changed,
                   const LaneSettings &settings) {
    march(passes, changed, [=](Bundles &own, const Bundles::Stretch &stretch) {
        kernel(own.run_of(stretch), slots, settings);
    });
}

void Sections::store(Kernel *kernel, const LaneSettings &settings, double tick_seconds) {
    share([&](const Run &run) { bundles[run.index].store(kernel, settings, tick_seconds); });
}

void Sections::aim_bounces(const Span &span, std::vector<uint32_t> &islands) {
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
