// Joints in lanes. A joint here is either a point, whose two anchors are held together, with up to four axes
// of turning; or a line between its anchors, whose length is its one axis.
//
// A point is solved as one 3 by 3 block (Catto, "Modeling and Solving Constraints", 2009):
//
//     K = (1/ma + 1/mb) 1 - [ra] Ia⁻¹ [ra] - [rb] Ib⁻¹ [rb],    Δλ = K⁻¹ (target - J u)
//
// An axis has one row for both of its limits, which is a lock if they are equal:
//
//     λ' = max(λ + m (low - J u), 0) + min(λ + m (high - J u), 0)
//
// and an implicit spring, as joint_rows.cpp has. The rows are built again from the bodies' poses in each
// substep, since a joint's arms turn too far in a tick to be held still. The axes of turning go round with
// the first body, and their positions follow from the displacements along them.
#pragma once

#include "sim/physics/solver/wide_bodies.hpp"

namespace physics {
namespace {

class JointKernel : LaneWindow {
public:
    JointKernel(JointBundle &lanes, JointExtras &more, int first_lane, const LaneSettings &given)
        : LaneWindow(first_lane), bundle(lanes), extras(more), settings(given) {
    }

    void start(const Slots &slots) {
        build_rows(slots);
        WideEnds ends(bundle.ends, first, slots.velocities);
        apply_impulses(ends, all_of(1));
        ends.store();
    }

    // Points have the last word: they are what a user sees come apart.
    void solve(const Slots &slots) {
        WideEnds ends(bundle.ends, first, slots.velocities);
        for (int i = 0; i < bundle.turning_count; i++) {
            ends.turn(extras.turning[i], solve_axis(extras.turning[i], ends.angular_rate(extras.turning[i])));
        }
        if (bundle.has_lines) {
            pull_line(ends, solve_axis(extras.line, line_rate(ends)));
        }
        if (bundle.has_points) {
            WideVector change = times_mass(at(bundle.target) - point_rate(ends));
            put(bundle.impulse, at(bundle.impulse) + change);
            pull_point(ends, change);
        }
        ends.store();
    }

    void push(const Slots &slots) {
        if (settings.is_first_push) {
            count_impulses();
        }
        WideEnds moved(bundle.ends, first, slots.displacements);
        for (int i = 0; i < bundle.turning_count; i++) {
            LaneAxis &axis = extras.turning[i];
            at(axis.position) += at(axis.opening) * (settings.is_first_push ? settings.seconds : 0) +
                                 (moved.angular_rate(axis) - at(axis.displacement));
        }
        // The next substep's warm start has come along the old rows, and is moved to the new.
        WideEnds velocities(bundle.ends, first, slots.velocities);
        apply_impulses(velocities, all_of(-1));
        WideVector gap = build_rows(slots);
        if (!settings.is_last_substep) {
            apply_impulses(velocities, all_of(1));
            velocities.store();
        }
        push_axes(moved);
        // The poses lack the pushes that other constraints have given since they were found.
        WideEnds unposed = moved;
        subtract_posed(unposed.a, slots, bundle.ends.a + first);
        subtract_posed(unposed.b, slots, bundle.ends.b + first);
        if (bundle.has_lines) {
            pull_line(moved, axis_push(extras.line, at(extras.line.position) + line_rate(unposed)));
        }
        if (bundle.has_points) {
            WideVector error = (gap + point_rate(unposed)) * all_of(-settings.joint_push_share);
            Wide size = larger(root(dot(error, error)), all_of(settings.longest_joint_push));
            pull_point(moved, times_mass(error * (settings.longest_joint_push / size)));
        }
        moved.store();
    }

private:
    JointBundle &bundle;
    JointExtras &extras;
    const LaneSettings &settings;

    // How far a unit quaternion moves the end of a vector.
    static WideVector swept(const WideRow &turn, const WideVector &v) {
        WideVector twice = cross(turn.vector + turn.vector, v);
        return twice * turn.extra + cross(turn.vector, twice);
    }

    static void subtract_posed(WideSlot &slot, const Slots &slots, const uint32_t *indices) {
        WideSlot posed =
            WideSlot::from([&](int i) -> const Slot & { return pose_in(slots, indices[i]).displacement; });
        slot = {slot.linear - posed.linear, slot.angular - posed.angular};
    }

    // Returns the gap from the first anchor to the second.
    WideVector build_rows(const Slots &slots) {
        const uint32_t *of_a = bundle.ends.a + first;
        const uint32_t *of_b = bundle.ends.b + first;
        WideBody a(slots, of_a);
        WideBody b(slots, of_b);
        at(bundle.ends.scale_a) = a.move_scale;
        at(bundle.ends.scale_b) = b.move_scale;
        Wide inverse_mass = a.move_scale * a.move_scale + b.move_scale * b.move_scale;

        WideRow turn_a = gather([&](int i) -> const void * { return &pose_in(slots, of_a[i]).turn; });
        WideRow turn_b = gather([&](int i) -> const void * { return &pose_in(slots, of_b[i]).turn; });
        WideVector shift =
            gather([&](int i) -> const void * { return &pose_in(slots, of_b[i]).shift; }).vector -
            gather([&](int i) -> const void * { return &pose_in(slots, of_a[i]).shift; }).vector;
        WideVector swept_a = swept(turn_a, at(bundle.arm_a));
        WideVector swept_b = swept(turn_b, at(bundle.arm_b));
        WideVector arm_a = at(bundle.arm_a) + swept_a;
        WideVector arm_b = at(bundle.arm_b) + swept_b;
        WideVector gap = at(bundle.gap) + shift + (swept_b - swept_a);
        WideVector opening = b.velocity - a.velocity + cross(b.spin, arm_b) - cross(a.spin, arm_a);

        if (bundle.has_points) {
            build_point(a, b, arm_a, arm_b, inverse_mass);
            put(bundle.target, -opening);
        }
        if (bundle.has_lines) {
            Wide length = root(dot(gap, gap));
            WideVector unit = gap * (inverse_or_zero(length) * (1 - at(bundle.is_point)));
            put(extras.unit, unit);
            at(extras.line.position) = length - at(extras.length);
            at(extras.line.opening) = dot(opening, unit);
            build_axis(extras.line, -a.scaled(cross(arm_a, unit)), b.scaled(cross(arm_b, unit)),
                       inverse_mass * dot(unit, unit));
        }
        for (int i = 0; i < bundle.turning_count; i++) {
            LaneAxis &axis = extras.turning[i];
            WideVector direction = at(axis.start) + swept(turn_a, at(axis.start));
            at(axis.opening) = dot(direction, b.spin - a.spin);
            build_axis(axis, -a.scaled(direction), b.scaled(direction), Wide{});
        }
        return gap;
    }

    void build_point(const WideBody &a, const WideBody &b, const WideVector &arm_a, const WideVector &arm_b,
                     Wide inverse_mass) {
        WideVector diagonal{inverse_mass, inverse_mass, inverse_mass};
        WideVector beside{}; // yz, zx, xy
        auto add = [&](Floats(&column)[3], const WideVector &v) {
            put(column, v);
            diagonal = diagonal + WideVector{v.x * v.x, v.y * v.y, v.z * v.z};
            beside = beside + WideVector{v.y * v.z, v.z * v.x, v.x * v.y};
        };
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            add(bundle.a[i], cross(arm_a, a.turn_scale[i]));
            add(bundle.b[i], cross(b.turn_scale[i], arm_b));
        }
        // By cofactors, at a trace of 1 so that the determinant fits a float, and with a trace of give so
        // that rounding cannot turn its sign.
        Wide scale = inverse_or_zero(diagonal.x + diagonal.y + diagonal.z);
        auto [xx, yy, zz] = diagonal * scale + WideVector{all_of(1e-5F), all_of(1e-5F), all_of(1e-5F)};
        auto [yz, zx, xy] = beside * scale;
        const Wide cofactors[6] = {yy * zz - yz * yz, zz * xx - zx * zx, xx * yy - xy * xy,
                                   zx * xy - xx * yz, xy * yz - yy * zx, yz * zx - zz * xy};
        Wide determinant = xx * cofactors[0] + xy * cofactors[5] + zx * cofactors[4];
        Wide factor = scale * inverse_or_zero(determinant) * at(bundle.is_point);
#pragma GCC unroll 6
        for (int i = 0; i < 6; i++) {
            at(bundle.mass[i]) = cofactors[i] * factor;
        }
    }

    void build_axis(LaneAxis &axis, const WideVector &a, const WideVector &b, Wide linear) {
        float seconds = settings.seconds;
        put(axis.a, a);
        put(axis.b, b);
        Wide diagonal = at(axis.diagonal) = linear + dot(a, a) + dot(b, b);
        at(axis.mass) = inverse_or_zero(diagonal);
        Wide position = at(axis.position);
        Wide rate = at(axis.low) < at(axis.high) ? all_of(1 / seconds) : Wide{};
        at(axis.low_target) = smaller(at(axis.low) - position, Wide{}) * rate - at(axis.opening);
        at(axis.high_target) = larger(at(axis.high) - position, Wide{}) * rate - at(axis.opening);
        if (bundle.has_springs) {
            Wide lead = smaller(at(axis.stiffness) * diagonal * (4 * seconds * seconds), all_of(1)) * seconds;
            Wide resistance = (at(axis.damping) + lead * at(axis.stiffness)) * seconds;
            at(axis.spring_resistance) = resistance;
            at(axis.spring_target) = at(axis.stiffness) * position * -seconds - resistance * at(axis.opening);
            at(axis.spring_mass) = 1 / (1 + resistance * diagonal);
        }
    }

    WideVector times_mass(const WideVector &v) const {
        Floats(&m)[6] = bundle.mass;
        return {dot({at(m[0]), at(m[5]), at(m[4])}, v), dot({at(m[5]), at(m[1]), at(m[3])}, v),
                dot({at(m[4]), at(m[3]), at(m[2])}, v)};
    }

    WideVector times_columns(Floats (&columns)[3][3], const WideVector &v) const {
        return at(columns[0]) * v.x + at(columns[1]) * v.y + at(columns[2]) * v.z;
    }

    WideVector along_columns(Floats (&columns)[3][3], const WideVector &v) const {
        return {dot(at(columns[0]), v), dot(at(columns[1]), v), dot(at(columns[2]), v)};
    }

    WideVector point_rate(const WideEnds &ends) const {
        return ends.linear_rate() + times_columns(bundle.a, ends.a.angular) +
               times_columns(bundle.b, ends.b.angular);
    }

    void pull_point(WideEnds &ends, const WideVector &impulse) const {
        ends.shove(impulse);
        ends.a.angular = ends.a.angular + along_columns(bundle.a, impulse);
        ends.b.angular = ends.b.angular + along_columns(bundle.b, impulse);
    }

    Wide line_rate(const WideEnds &ends) const {
        return dot(at(extras.unit), ends.linear_rate()) + ends.angular_rate(extras.line);
    }

    void pull_line(WideEnds &ends, Wide impulse) const {
        ends.shove(at(extras.unit) * impulse);
        ends.turn(extras.line, impulse);
    }

    Wide impulse_of(LaneAxis &axis) const {
        return at(axis.limit_impulse) + at(axis.spring_impulse) + at(axis.friction_impulse);
    }

    void count_impulses() const {
        for (int i = 0; i < bundle.turning_count; i++) {
            at(extras.turning[i].total_impulse) += impulse_of(extras.turning[i]);
        }
        if (bundle.has_lines) {
            at(extras.line.total_impulse) += impulse_of(extras.line);
        }
        put(bundle.total_impulse, at(bundle.total_impulse) + at(bundle.impulse));
    }

    void apply_impulses(WideEnds &ends, Wide sign) const {
        for (int i = 0; i < bundle.turning_count; i++) {
            ends.turn(extras.turning[i], impulse_of(extras.turning[i]) * sign);
        }
        if (bundle.has_lines) {
            pull_line(ends, impulse_of(extras.line) * sign);
        }
        if (bundle.has_points) {
            pull_point(ends, at(bundle.impulse) * sign);
        }
    }

    // Returns the change in its impulse.
    Wide solve_axis(LaneAxis &axis, Wide rate) const {
        Wide total{};
        auto update = [&](Floats &impulse, Wide next) {
            Wide change = next - at(impulse);
            at(impulse) = next;
            rate += change * at(axis.diagonal);
            total += change;
        };
        if (bundle.has_springs) {
            Wide lacking =
                at(axis.spring_target) - at(axis.spring_resistance) * rate - at(axis.spring_impulse);
            update(axis.spring_impulse, at(axis.spring_impulse) + lacking * at(axis.spring_mass));
        }
        if (bundle.has_friction) {
            Wide next = at(axis.friction_impulse) - (at(axis.opening) + rate) * at(axis.mass);
            update(axis.friction_impulse, within(next, at(axis.friction) * settings.seconds));
        }
        Wide held = at(axis.limit_impulse);
        update(axis.limit_impulse, larger(held + (at(axis.low_target) - rate) * at(axis.mass), Wide{}) +
                                       smaller(held + (at(axis.high_target) - rate) * at(axis.mass), Wide{}));
        return total;
    }

    // The impulse that brings a position toward its limits.
    Wide axis_push(LaneAxis &axis, Wide position) const {
        Wide error = larger(at(axis.low) - position, Wide{}) + smaller(at(axis.high) - position, Wide{});
        return within(error * settings.joint_push_share, all_of(settings.longest_joint_push)) * at(axis.mass);
    }

    void push_axes(WideEnds &moved) const {
        for (int i = 0; i < bundle.turning_count; i++) {
            at(extras.turning[i].displacement) = moved.angular_rate(extras.turning[i]);
        }
        for (int i = 0; i < bundle.turning_count; i++) {
            LaneAxis &axis = extras.turning[i];
            moved.turn(axis, axis_push(axis, at(axis.position) +
                                                 (moved.angular_rate(axis) - at(axis.displacement))));
        }
    }
};

} // namespace
} // namespace physics
