// The bodies of a group as the solver holds them through a span. lanes.hpp says what a slot is.
#pragma once

#include "sim/physics/solver/island_group.hpp"
#include "sim/physics/solver/lanes.hpp"
#include "sim/physics/team.hpp"

namespace physics {

constexpr size_t SLOT_SIZE = COUNT_OF(Slot{}.values);
constexpr uint32_t SLOTS_PER_LINE = CACHE_LINE / sizeof(Slot);

// It begins a cache line, so it is known which slots share one.
using SlotList = std::vector<Slot, LineAllocator<Slot>>;

inline Vector linear_part(const Slot &slot) {
    return {slot.values[0], slot.values[1], slot.values[2]};
}

inline Vector angular_part(const Slot &slot) {
    return {slot.values[4], slot.values[5], slot.values[6]};
}

// S⁻¹ ω: half its square is the energy of the body's spin.
Vector scaled_spin(const Body &body);

class BodySlots {
public:
    // Stands for a moving support, until add_support has given it a slot.
    static constexpr uint32_t SUPPORT = UINT32_MAX;

    SlotList velocities, displacements;

    // Numbers the bodies' slots. A robot has a run of them, for its speeds. If they `are_shared` among
    // threads, plain bodies get a cache line each.
    void assign(const IslandGroup &group, std::vector<Robot *> &robots, Team &team, bool are_shared);

    // For one end of a constraint in the lanes.
    static uint32_t slot_for(const Body &body) {
        return body.pushable ? body.slot : body.is_moving() ? SUPPORT : STILL_SLOT;
    }

    // A moving support gets a new slot for each constraint, which no impulse changes, so that its constraints
    // need not wait for each other.
    uint32_t add_support(const Body &body);
    // Once all are numbered.
    void allocate(const IslandGroup &group);
    // For each plain body.
    void load(Body &body, const Span &span);
    // Moves some of the slots through a substep, counted from 1, and readies their velocities for the next.
    void advance(const Run &run, const Span &span, int substep);
    void advance(const Slice<const uint32_t> &listed, const Span &span, int substep);
    // The part of its displacement that split impulses gave.
    Slot push_of(size_t slot) const;
    void set_push(size_t slot, const Slot &push);

    size_t count() const {
        return slot_count;
    }

    bool have_a_line_each() const {
        return stride() == SLOTS_PER_LINE;
    }

    Slots view() {
        return {bodies.data(), poses.data(), velocities.data(), displacements.data(), spacing_shift};
    }

private:
    // In each substep, velocity becomes velocity * decay + gain, before constraints act.
    struct Course {
        Slot gain, decay;
        Slot unconstrained; // what that gave in this substep
        Slot carried;       // the displacement that the velocities have made
    };

    size_t slot_count = 0;
    uint32_t spacing_shift = 0;         // see Slots
    std::vector<const Body *> supports; // the last slots
    bool has_poses = false;             // some joint is in the lanes
    // These never shrink.
    std::vector<SlotBody> bodies;
    std::vector<Course, LineAllocator<Course>> courses;
    std::vector<SlotPose, LineAllocator<SlotPose>> poses;

    // From one slot that is used to the next.
    size_t stride() const {
        return size_t(1) << spacing_shift;
    }

    // In the three lists above.
    size_t place_of(size_t slot) const {
        return slot >> spacing_shift;
    }

    void clear(size_t slot);
    void advance(size_t slot, float seconds, bool is_last);
    void find_pose(size_t slot, float elapsed);
};

} // namespace physics
