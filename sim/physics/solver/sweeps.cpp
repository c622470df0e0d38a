#include "sim/physics/solver/sweeps.hpp"

namespace physics {
namespace {

// A step can be given up only between marches, and a thread that has left one is missed until its end. So a
// march takes about this many passes over a constraint, or else one pass over all.
constexpr size_t WORK_PER_MARCH = 100'000;
// See March::Steps::end_interior.
constexpr size_t LAST_BUNDLES = 4, LAST_SLOTS = 32;

bool goes_by_color(SweepKind kind) {
    return kind != SweepKind::ADVANCE && kind != SweepKind::STORE;
}

} // namespace

void SweepQueue::begin(const Subject &given) {
    subject = given;
    const LanePlan &plan = *given.plan;
    size_t passes = WORK_PER_MARCH / (plan.contacts.ends.size() + plan.joints.ends.size());
    most_steps = std::max<size_t>(passes, 1) * plan.color_count;
}

void SweepQueue::add(const Sweep &sweep, int passes) {
    auto index = uint32_t(sweeps.size());
    sweeps.push_back(sweep);
    for (int pass = 0; pass < passes; pass++) {
        for (uint32_t color = goes_by_color(sweep.kind) ? subject.plan->color_count : 1; color-- > 0;) {
            steps.push_back({index, color});
        }
        if (steps.size() >= most_steps) {
            march();
        }
    }
}

void SweepQueue::march() {
    if (!steps.empty()) {
        March::run(*subject.team, subject.sections.size(), uint32_t(steps.size()), *this);
        steps.clear();
    }
}

void SweepQueue::complete() {
    march();
    sweeps.clear();
}

bool SweepQueue::has_border(size_t section, uint32_t step) const {
    const Bundles &own = subject.sections[section];
    SweepKind kind = sweeps[steps[step].sweep].kind;
    if (goes_by_color(kind)) {
        return !own.border_of(steps[step].color).is_empty();
    }
    return kind == SweepKind::ADVANCE && own.border_slots().size() > 0;
}

void SweepQueue::do_border(size_t section, uint32_t step) const {
    Bundles &own = subject.sections[section];
    const Sweep &sweep = sweeps[steps[step].sweep];
    if (goes_by_color(sweep.kind)) {
        sweep.apply(own, own.border_of(steps[step].color));
    } else {
        subject.slots->advance(own.border_slots(), subject.span, sweep.substep);
    }
}

void SweepQueue::begin_interior(size_t section, uint32_t step) const {
    Bundles &own = subject.sections[section];
    const Sweep &sweep = sweeps[steps[step].sweep];
    if (goes_by_color(sweep.kind)) {
        sweep.apply(own, own.interior_of(steps[step].color).split(LAST_BUNDLES).first);
    } else if (sweep.kind == SweepKind::ADVANCE) {
        subject.slots->advance(own.interior_slots().split(LAST_SLOTS).first, subject.span, sweep.substep);
    } else {
        own.store(sweep.kernel, sweep.settings, subject.tick_seconds);
    }
}

void SweepQueue::end_interior(size_t section, uint32_t step) const {
    Bundles &own = subject.sections[section];
    const Sweep &sweep = sweeps[steps[step].sweep];
    if (goes_by_color(sweep.kind)) {
        sweep.apply(own, own.interior_of(steps[step].color).split(LAST_BUNDLES).second);
    } else if (sweep.kind == SweepKind::ADVANCE) {
        subject.slots->advance(own.interior_slots().split(LAST_SLOTS).second, subject.span, sweep.substep);
    }
}

void SweepQueue::fetch_border(size_t section, uint32_t step) const {
    const Bundles &own = subject.sections[section];
    const Sweep &sweep = sweeps[steps[step].sweep];
    bool is_advance = sweep.kind == SweepKind::ADVANCE;
    bool moves = is_advance || sweep.kind == SweepKind::PUSH;
    bool has_joints = !subject.plan->joints.ends.empty();
    for (uint32_t slot : is_advance ? own.border_slots() : own.shared_slots_of(steps[step].color)) {
        if (moves) {
            prefetch_for_writing(sweep.slots.displacements + slot);
        }
        if (sweep.kind != SweepKind::PUSH || has_joints) {
            prefetch_for_writing(sweep.slots.velocities + slot);
        }
        if (moves && has_joints) {
            const SlotPose *pose = sweep.slots.poses + (slot >> sweep.slots.spacing_shift);
            prefetch_between(pose, pose + 1, is_advance ? Access::WRITE : Access::READ);
        }
    }
}

} // namespace physics
