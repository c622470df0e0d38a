// The rows of one joint between bodies: locks, limits, springs, friction and a motor.
#include "sim/physics/solver/mechanism.hpp"

namespace physics {
namespace {

// See Row::swing. A body counts as at least a rod out to the joint; `line` is the joint's own length.
double swing_of(const Body &body, const Pose &frame, double line) {
    if (!body.pushable) {
        return 0;
    }
    const Vector *scales = body.turn_scale.axis;
    double least_inertia = body.robot ? 0
                                      : 1 / std::max({length_squared(scales[0]), length_squared(scales[1]),
                                                      length_squared(scales[2]), 1e-30});
    double arm = length(widen(frame.position) - body.local_center);
    double inertia = std::max(least_inertia, mass_of(body) * square(arm) / 3);
    return (arm > 0 ? arm / inertia : 0) + (line > 0 ? 1 / (mass_of(body) * line) : 0);
}

// Aiming along the chord of a curved path keeps a pendulum's energy. The estimate would add energy where
// bodies turn far in a substep, or whip against each other.
double trust_in_curvature(const Joint &joint, double seconds) {
    double spin = std::sqrt(std::max(length_squared(joint.a->spin()), length_squared(joint.b->spin())));
    double whip = joint.a->pushable && joint.b->pushable ? length(joint.a->spin() - joint.b->spin()) : 0;
    return 1 / (1 + square(square((4 * spin + 24 * whip) * seconds)));
}

// Whether it ties two points together by a response, as MuJoCo's connect and weld do.
bool is_soft_tie(const Joint &joint) {
    return is_response(joint.definition.softness) &&
           (joint.definition.type == JOINT_BALL || joint.definition.type == JOINT_FIXED);
}

Vector anchor_of(const Body &body, const Transform &frame) {
    return body.pose * frame.origin;
}

// The acceleration of a point of a body, if every speed stayed as it was when the substep began.
Vector coasting_acceleration(const Body &body, const Vector &point) {
    if (!body.robot || !body.pushable) {
        return cross(body.spin(), cross(body.spin(), point - body.center));
    }
    const Robot &robot = *body.robot;
    Screw acceleration;
    robot.tree.visit_carriers(body.link, [&](int dof) {
        int link = robot.tree.dofs[dof].link;
        Screw added = robot.posture.motions[dof] * robot.speeds[dof];
        // Only what lies before it carries a sliding.
        int carrier = is_zero(added.angular) ? robot.tree.segments[link].parent : link;
        if (carrier >= 0) {
            const Screw &twist = robot.twists[carrier];
            acceleration += {cross(twist.angular, added.angular),
                             cross(twist.angular, added.linear) + cross(twist.linear, added.angular)};
        }
    });
    const Screw &twist = robot.twists[body.link];
    Vector place = point - robot.posture.origin;
    return velocity_at(acceleration, place) + cross(twist.angular, velocity_at(twist, place));
}

// A tie that has stretched pulls on each body at its own anchor.
void measure_tie(const Joint &joint, Axes &axes) {
    Vector on_a = anchor_of(*joint.a, joint.frame_a);
    Vector on_b = anchor_of(*joint.b, joint.frame_b);
    Vector bending = coasting_acceleration(*joint.b, on_b) - coasting_acceleration(*joint.a, on_a);
    for (int i = 0; i < axes.count; i++) {
        Axis &axis = axes.items[i];
        if (Vector unit = axis.direction.linear; !is_zero(unit)) {
            axis.direction = along(unit, on_a - joint.a->center, on_b - joint.b->center);
            axis.curvature = dot(bending, unit);
        }
    }
}

// Its impedance goes by the whole stretch, and not by the part along one axis.
Demand tie_demand(const Joint &joint, const Axis &axis, const Strain &strain, double seconds) {
    double stretch = length(anchor_of(*joint.b, joint.frame_b) - anchor_of(*joint.a, joint.frame_a));
    Demand pull = soft_demand(joint.definition.softness, {stretch, 0, strain.inverse_mass}, seconds);
    Demand drag = soft_demand(joint.definition.softness, {0, strain.rate, strain.inverse_mass}, seconds);
    pull.rate =
        (stretch > 0 ? pull.rate * strain.offset / stretch : 0) + drag.rate - axis.curvature * seconds;
    return pull;
}

Demand hold(const Joint &joint, const Axis &axis, double chord, double seconds) {
    double offset = axis.position - axis.limits.low;
    if (!is_soft(joint.definition.softness)) {
        Demand lock = lock_demand(offset);
        lock.rate += chord;
        return lock;
    }
    InverseMass inverse_mass = inverse_mass_between(*joint.a, *joint.b);
    Strain strain{offset, start_rate(*joint.a, *joint.b, axis.direction),
                  is_zero(axis.direction.linear) ? inverse_mass.angular : inverse_mass.linear};
    if (is_soft_tie(joint) && !is_zero(axis.direction.linear)) {
        return tie_demand(joint, axis, strain, seconds);
    }
    Demand soft = soft_demand(joint.definition.softness, strain, seconds);
    soft.rate -= axis.curvature * seconds * trust_in_curvature(joint, seconds);
    return soft;
}

} // namespace

void Mechanism::add_row(Joint &joint, int place, const Direction &direction, const Row &plain,
                        const Demand &demand) {
    Row &row = rows.rows.emplace_back(plain);
    row.aim(demand);
    // A joint that is about to break lets the rest of the blow through.
    double strength =
        is_zero(direction.linear) ? joint.definition.break_torque : joint.definition.break_force;
    double most = 1.001 * strength * seconds + 1e-12;
    row.low = std::clamp(row.low, -most, most);
    row.high = std::clamp(row.high, -most, most);
    row.impulse = std::clamp<double>(joint.state.impulses[place], row.low, row.high);
    joint_rows.push_back({&joint, uint32_t(rows.rows.size() - 1), place, direction});
}

void Mechanism::add_axis(Joint &joint, int index, const Axis &axis, const Row &row) {
    int places = index * PLACES_PER_AXIS;
    double chord = -axis.curvature * seconds / 2 * trust_in_curvature(joint, seconds);
    if (axis.limits.low == axis.limits.high) {
        add_row(joint, places + LOW_LIMIT, axis.direction, row, hold(joint, axis, chord, seconds));
        return;
    }
    auto add_barrier = [&](int place, double limit, int side) {
        if (axis.limits.low < axis.limits.high && std::isfinite(limit)) {
            Demand barrier = barrier_demand(axis.position - limit, side, seconds);
            barrier.rate += chord;
            add_row(joint, places + place, axis.direction, row, barrier);
        }
    };
    add_barrier(LOW_LIMIT, axis.limits.low, 1);
    add_barrier(HIGH_LIMIT, axis.limits.high, -1);
    if (axis.stiffness > 0 || axis.damping > 0) {
        add_row(joint, places + SPRING, axis.direction, row,
                spring_demand(axis.position, axis.stiffness, axis.damping, row.diagonal, seconds));
    }
}

void Mechanism::add_drive(Joint &joint, const Axes &axes, int index, const Row &row) {
    const Axis &axis = axes.items[index];
    int drive = index - axes.driven;
    if (index == axes.steered) {
        add_row(joint, STEERING_PLACE, axis.direction, row, steering_demand(joint, axis.position, seconds));
    }
    if (drive < 0 || drive >= axes.drive_count || axis.limits.low == axis.limits.high) {
        return;
    }
    if (joint.definition.friction > 0) {
        add_row(joint, FRICTION_PLACE + drive, axis.direction, row,
                friction_demand(joint.definition.friction, seconds));
    }
    MotorMode mode = joint.state.motor.mode;
    bool is_ball = joint.definition.type == JOINT_BALL;
    if (mode != MOTOR_OFF && is_ball == (mode == MOTOR_ROTATION)) {
        Demand demand = is_ball ? motor_demand(joint, axes.turn_errors[drive], {1, -1}, seconds)
                                : motor_demand(joint, axis.position, axis.limits, seconds);
        add_row(joint, MOTOR_PLACE + drive, axis.direction, row, demand);
    }
}

// One row over the bodies of both joints, so that what carries the gears feels their reaction.
void Mechanism::add_gear(Joint &gear) {
    RowPart parts[2];
    double slip = -gear.state.coordinates[2];
    for (int i = 0; i < 2; i++) {
        const Joint &joint = *gear.geared[i];
        const Body &own = i == 0 ? *gear.a : *gear.b;
        // The other body may then be in another island.
        if (joint.state.broken || (!own.pushable && joint.other(own).pushable)) {
            return;
        }
        Axis axis = gear.measure_geared(i);
        parts[i] = {joint.a, joint.b, axis.direction, i == 0 ? -gear.definition.ratio : 1};
        slip += parts[i].weight * axis.position;
    }
    add_row(gear, LOW_LIMIT, parts[1].direction, rows.sum_of(parts), lock_demand(slip));
}

void Mechanism::add_joint(Joint &joint, bool closes_loop) {
    size_t first_row = rows.rows.size();
    Axes axes = joint.measure();
    if (is_soft_tie(joint)) {
        measure_tie(joint, axes);
    }
    double swing = swing_of(*joint.a, joint.definition.frame_a, joint.definition.length) +
                   swing_of(*joint.b, joint.definition.frame_b, joint.definition.length);
    for (int i = 0; i < axes.count; i++) {
        const Axis &axis = axes.items[i];
        Row row = rows.between(*joint.a, *joint.b, axis.direction);
        row.swing = is_zero(axis.direction.linear) ? 0 : swing;
        add_axis(joint, i, axis, row);
        add_drive(joint, axes, i, row);
    }
    if (joint.definition.type == JOINT_GEAR) {
        add_gear(joint);
    }
    // Only a joint that closes a loop can repeat the locks of others. A trace of give then decides how they
    // share the load.
    for (size_t i = first_row; i < rows.rows.size(); i++) {
        Row &row = rows.rows[i];
        if (row.role == RowRole::LOCK) {
            row.softness = closes_loop ? 1e-5 * row.diagonal : 0;
            row.regularization = 1e-11;
        }
    }
}

} // namespace physics
