// The rows of one joint: locks, limits, springs, friction and a motor.
#include "sim/physics/solver/mechanism.hpp"

namespace physics {
namespace {

// An ideal servo closes its error at this rate, a second.
constexpr double SERVO_RATE = 30;
// No motor gives more than this many newtons for each kilogram that it joins, so that one that is blocked
// stays finite.
constexpr double MOST_FORCE_PER_MASS = 1e5;

double mass_of(const Body &body) {
    return body.robot && body.pushable ? body.robot->total_mass : body.definition.mass.mass;
}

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

void aim(Row &row, double target_rate, double low, double high) {
    row.target = target_rate - row.rate;
    row.low = low;
    row.high = high;
}

// A force of -stiffness * (offset + lead * rate) - damping * rate, at the rate that results.
void make_springy(Row &row, double offset, double stiffness, double damping, double lead, double seconds) {
    double resistance = damping + lead * stiffness;
    aim(row, -stiffness * offset / resistance, -UNLIMITED, UNLIMITED);
    row.softness = 1 / (seconds * resistance);
}

void make_motor(Row &row, const Joint &joint, const Axis &axis, double seconds) {
    const Motor &motor = joint.state.motor;
    double most = std::min<double>(motor.max_force, joint.effort_limit > 0 ? joint.effort_limit : UNLIMITED);
    if (motor.mode == MOTOR_EFFORT) {
        double impulse = std::clamp<double>(motor.target, -most, most) * seconds;
        aim(row, 0, impulse, impulse);
        return;
    }
    double top_speed = joint.velocity_limit > 0 ? joint.velocity_limit : UNLIMITED;
    if (motor.mode == MOTOR_VELOCITY) {
        row.softness = motor.kd > 0 ? 1 / (seconds * motor.kd) : 0;
        row.target = std::clamp<double>(motor.target, -top_speed, top_speed) - row.rate;
    } else if (motor.kp > 0 || motor.kd > 0) {
        make_springy(row, axis.position - motor.target, motor.kp, motor.kd, seconds, seconds);
    } else {
        const JointLimits &limits = axis.limits;
        double target =
            limits.low <= limits.high ? std::clamp(motor.target, limits.low, limits.high) : motor.target;
        double speed = (target - axis.position) * std::min(SERVO_RATE, 1 / seconds);
        row.target = std::clamp(speed, -top_speed, top_speed) - row.rate;
    }
    row.high = std::min(most, MOST_FORCE_PER_MASS * (mass_of(*joint.a) + mass_of(*joint.b))) * seconds;
    row.low = -row.high;
}

} // namespace

Row &Mechanism::start_row(const Row &plain) {
    return rows.rows.emplace_back(plain);
}

void Mechanism::finish_row(Joint &joint, int place, const Direction &direction) {
    Row &row = rows.rows.back();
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
        Row &lock = start_row(row);
        aim(lock, chord, -UNLIMITED, UNLIMITED);
        lock.role = RowRole::LOCK;
        lock.error = axis.limits.low - axis.position;
        finish_row(joint, places + LOW_LIMIT, axis.direction);
        return;
    }
    if (axis.limits.low < axis.limits.high && std::isfinite(axis.limits.low)) {
        double error = axis.limits.low - axis.position;
        Row &barrier = start_row(row);
        aim(barrier, chord + std::min(error, 0.0) / seconds, 0, UNLIMITED);
        barrier.role = RowRole::BARRIER;
        barrier.error = std::max(error, 0.0);
        finish_row(joint, places + LOW_LIMIT, axis.direction);
    }
    if (axis.limits.low < axis.limits.high && std::isfinite(axis.limits.high)) {
        double error = axis.limits.high - axis.position;
        Row &barrier = start_row(row);
        aim(barrier, chord + std::max(error, 0.0) / seconds, -UNLIMITED, 0);
        barrier.role = RowRole::BARRIER;
        barrier.error = std::min(error, 0.0);
        finish_row(joint, places + HIGH_LIMIT, axis.direction);
    }
    if (axis.stiffness > 0 || axis.damping > 0) {
        // Looking ahead keeps a stiff spring stable but damps it, so a soft one hardly does.
        double lead = seconds * std::clamp(4 * axis.stiffness * square(seconds) * row.diagonal, 1e-6, 1.0);
        make_springy(start_row(row), axis.position, axis.stiffness, axis.damping, lead, seconds);
        finish_row(joint, places + SPRING, axis.direction);
    }
}

void Mechanism::add_drive(Joint &joint, const Axis &axis, const Row &row) {
    if (axis.limits.low == axis.limits.high) {
        return;
    }
    if (joint.definition.friction > 0) {
        double most = joint.definition.friction * seconds;
        aim(start_row(row), 0, -most, most);
        finish_row(joint, FRICTION_PLACE, axis.direction);
    }
    bool mimics = joint.robot && joint.robot->links[joint.b->link].mimic >= 0;
    if (joint.state.motor.mode != MOTOR_OFF && !mimics) {
        make_motor(start_row(row), joint, axis, seconds);
        finish_row(joint, MOTOR_PLACE, axis.direction);
    }
}

void Mechanism::add_joint(Joint &joint, bool closes_loop) {
    size_t first_row = rows.rows.size();
    Axes axes = joint.measure();
    double swing = swing_of(*joint.a, joint.definition.frame_a, joint.definition.length) +
                   swing_of(*joint.b, joint.definition.frame_b, joint.definition.length);
    for (int i = 0; i < axes.count; i++) {
        const Axis &axis = axes.items[i];
        Row row = rows.between(*joint.a, *joint.b, axis.direction);
        row.swing = is_zero(axis.direction.linear) ? 0 : swing;
        add_axis(joint, i, axis, row);
        if (i == axes.driven && joint.definition.type != JOINT_BALL) {
            add_drive(joint, axis, row);
        }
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

void Mechanism::add_link_joint(const Robot &robot, const Link &link) {
    Joint &joint = *link.joint;
    Axis axis{{}, joint.state.coordinates[0], 0, joint.definition.limits, 0, joint.definition.damping};
    if (link.mimic >= 0) {
        const Link &leader = robot.links[link.mimic];
        double lag =
            axis.position - (leader.joint->state.coordinates[0] * link.mimic_multiplier + link.mimic_offset);
        add_axis(joint, 1, {{}, lag, 0, {0, 0}, 0, 0}, rows.on_speed(link, &leader, link.mimic_multiplier));
        // Published robots give such joints limits that their leaders contradict.
        axis.limits = {1, -1};
    }
    Row row = rows.on_speed(link, nullptr, 0);
    add_axis(joint, 0, axis, row);
    add_drive(joint, axis, row);
}

} // namespace physics
