// The bodies at the two ends of WIDTH lanes, in registers. Local to the including file, as wide.hpp is.
#pragma once

#include "sim/physics/solver/lanes.hpp"
#include "sim/physics/wide.hpp"

namespace physics {
namespace {

// Reads and writes WIDTH of a bundle's lanes.
class LaneWindow {
public:
    explicit LaneWindow(int first_lane) : first(first_lane) {
    }

protected:
    const int first;

    Wide &at(Floats &values) const {
        return *reinterpret_cast<Wide *>(values + first);
    }

    WideVector at(Floats (&values)[3]) const {
        return {at(values[0]), at(values[1]), at(values[2])};
    }

    void put(Floats (&values)[3], const WideVector &v) const {
        at(values[0]) = v.x;
        at(values[1]) = v.y;
        at(values[2]) = v.z;
    }
};

inline const SlotBody &body_in(const Slots &slots, uint32_t slot) {
    return slots.bodies[slot >> slots.spacing_shift];
}

inline const SlotPose &pose_in(const Slots &slots, uint32_t slot) {
    return slots.poses[slot >> slots.spacing_shift];
}

// See SlotBody.
struct WideBody {
    WideVector turn_scale[3], velocity, spin;
    Wide move_scale;

    WideBody(const Slots &slots, const uint32_t *indices) {
        WideRow first = gather([&](int i) { return &body_in(slots, indices[i]).turn_scale[0]; });
        turn_scale[0] = first.vector;
        move_scale = first.extra;
        turn_scale[1] = gather([&](int i) { return &body_in(slots, indices[i]).turn_scale[1]; }).vector;
        turn_scale[2] = gather([&](int i) { return &body_in(slots, indices[i]).turn_scale[2]; }).vector;
        velocity = gather([&](int i) { return &body_in(slots, indices[i]).velocity; }).vector;
        spin = gather([&](int i) { return &body_in(slots, indices[i]).spin; }).vector;
    }

    // S' times a torque.
    WideVector scaled(const WideVector &angular) const {
        return {dot(turn_scale[0], angular), dot(turn_scale[1], angular), dot(turn_scale[2], angular)};
    }
};

// See Slot.
struct WideSlot {
    WideVector linear, angular;

    template <typename Find> static WideSlot from(const Find &find) {
        return {gather([&](int i) { return find(i).values; }).vector,
                gather([&](int i) { return find(i).values + 4; }).vector};
    }

    // Threads share the still slot, so what is meant for it goes nowhere.
    void store(Slot *slots, const uint32_t *indices) const {
        Slot nowhere;
        Slot *places[WIDTH];
#pragma GCC unroll 8
        for (int i = 0; i < WIDTH; i++) {
            places[i] = indices[i] == STILL_SLOT ? &nowhere : slots + indices[i];
        }
        scatter([&](int i) { return places[i]->values; }, {linear, Wide{}});
        scatter([&](int i) { return places[i]->values + 4; }, {angular, Wide{}});
    }
};

// The velocities or the displacements at both ends.
class WideEnds : LaneWindow {
public:
    WideSlot a, b;

    WideEnds(LaneEnds &lane_ends, int first_lane, Slot *all)
        : LaneWindow(first_lane),
          a(WideSlot::from([&](int i) -> const Slot & { return all[lane_ends.a[first_lane + i]]; })),
          b(WideSlot::from([&](int i) -> const Slot & { return all[lane_ends.b[first_lane + i]]; })),
          ends(lane_ends), slots(all) {
    }

    void store() const {
        a.store(slots, ends.a + first);
        b.store(slots, ends.b + first);
    }

    // Of the second centre from the first.
    WideVector linear_rate() const {
        return b.linear * at(ends.scale_b) - a.linear * at(ends.scale_a);
    }

    template <typename Row> Wide angular_rate(Row &row) const {
        return dot(at(row.b), b.angular) + dot(at(row.a), a.angular);
    }

    void shove(const WideVector &impulse) {
        a.linear = a.linear - impulse * at(ends.scale_a);
        b.linear = b.linear + impulse * at(ends.scale_b);
    }

    template <typename Row> void turn(Row &row, Wide impulse) {
        a.angular = a.angular + at(row.a) * impulse;
        b.angular = b.angular + at(row.b) * impulse;
    }

private:
    LaneEnds &ends;
    Slot *slots;
};

} // namespace
} // namespace physics
