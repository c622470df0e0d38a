#include "sim/physics/solver/demand.hpp"

namespace physics {
namespace {

// An ideal servo closes its error at this rate, a second.
constexpr double SERVO_RATE = 30;
// No motor gives more than this many newtons for each kilogram that it joins, so that one that is blocked
// stays finite.
constexpr double MOST_FORCE_PER_MASS = 1e5;

Demand one_sided(Demand demand, int side) {
    (side > 0 ? demand.low : demand.high) = 0;
    return demand;
}

double clamp_impedance(double impedance) {
    return std::clamp(impedance, 1e-4, 1 - 1e-4);
}

// Two power curves that meet at the midpoint take it from the first value to the second.
double impedance_at(const float (&shape)[5], double offset) {
    double first = clamp_impedance(shape[0]);
    double last = clamp_impedance(shape[1]);
    if (first == last || shape[2] <= 0) {
        return (first + last) / 2;
    }
    if (std::fabs(offset) >= shape[2]) {
        return last;
    }
    if (offset == 0) {
        return first;
    }
    double share = std::fabs(offset) / shape[2];
    double middle = clamp_impedance(shape[3]);
    double power = std::max<double>(shape[4], 1);
    auto curve = [&](double x, double end) {
        return end * (power == 2 ? square(x / end) : exact_pow(x / end, power));
    };
    return first +
           (last - first) * (share <= middle ? curve(share, middle) : 1 - curve(1 - share, 1 - middle));
}

// With impedance d, the acceleration is d of the way from the free one to -damping rate - stiffness d offset.
Demand response_demand(const Softness &softness, const Strain &strain, double seconds) {
    double most = clamp_impedance(softness.impedance[1]);
    double stiffness = -softness.reference[0];
    double damping = -softness.reference[1];
    if (softness.reference[0] > 0) {
        double time_constant = std::max<double>(softness.reference[0], 2 * seconds);
        stiffness = 1 / std::max(square(time_constant * softness.reference[1]), 1e-15);
        damping = 2 / time_constant;
    }
    double impedance = impedance_at(softness.impedance, strain.offset);
    double scale = 1 / most;
    double acceleration = -(damping * strain.rate + stiffness * impedance * strain.offset * scale) * scale;
    Demand demand{strain.rate + acceleration * seconds, strain.inverse_mass * (1 - impedance) / impedance};
    demand.is_response = true;
    return demand;
}

// A spring looks ahead, and a damper takes the end's rate in place of the mean, only as far as keeps them
// stable. So the peak of a blow that the substeps can follow does not depend on their length.
Demand spring_and_damper_demand(double stiffness, double damping, const Strain &strain, double seconds) {
    double lead = seconds * std::clamp(stiffness * square(seconds) * strain.inverse_mass, 1e-6, 1.0);
    double early_share = 1 / std::max(damping * seconds * strain.inverse_mass, 2.0);
    return resisting_demand(-stiffness * strain.offset - damping * early_share * strain.rate,
                            stiffness * lead + damping * (1 - early_share), seconds);
}

double servo_rate(const Motor &motor, double position, const JointLimits &limits, double seconds) {
    double error = clamp_to(motor.target, limits) - position;
    return motor.target_velocity + error * std::min(SERVO_RATE, 1 / seconds);
}

Screw start_velocities(const Body &body) {
    if (body.robot && body.pushable) {
        const Screw &twist = body.robot->twists[body.link];
        return {twist.angular, velocity_at(twist, body.robot->posture.frames[body.link].center)};
    }
    return {body.spin(), body.pushable ? body.velocity() - body.kick : body.velocity()};
}

InverseMass inverse_mass_of(const Body &body) {
    if (body.robot && body.pushable) {
        return body.robot->inverse_mass_of_link(body.link);
    }
    return {square(body.move_scale), length_squared(body.principal_turn_scale) / 3};
}

} // namespace

Demand lock_demand(double offset) {
    return {0, 0, -UNLIMITED, UNLIMITED, RowRole::LOCK, -offset};
}

Demand barrier_demand(double offset, int side, double seconds) {
    bool is_clear = offset * side > 0;
    return one_sided({is_clear ? -offset / seconds : 0, 0, -UNLIMITED, UNLIMITED, RowRole::BARRIER,
                      is_clear ? 0 : -offset},
                     side);
}

Demand friction_demand(double friction, double seconds) {
    return {0, 0, -friction * seconds, friction * seconds};
}

Demand resisting_demand(double force, double resistance, double seconds) {
    return {force / resistance, 1 / (seconds * resistance)};
}

// Looking ahead keeps a stiff spring stable but damps it, so a soft one hardly does.
Demand spring_demand(double offset, double stiffness, double damping, double inverse_mass, double seconds) {
    double lead = seconds * std::clamp(4 * stiffness * square(seconds) * inverse_mass, 1e-6, 1.0);
    return resisting_demand(-stiffness * offset, damping + lead * stiffness, seconds);
}

Demand motor_demand(const Joint &joint, double position, const JointLimits &limits, double seconds) {
    const Motor &motor = joint.state.motor;
    double most = most_effort(joint);
    if (motor.mode == MOTOR_EFFORT) {
        double impulse = std::clamp<double>(motor.target, -most, most) * seconds;
        return {0, 0, impulse, impulse};
    }
    double top_speed = joint.velocity_limit > 0 ? joint.velocity_limit : UNLIMITED;
    Demand demand;
    if (motor.mode == MOTOR_VELOCITY) {
        demand.rate = std::clamp<double>(motor.target, -top_speed, top_speed);
        if (motor.kd > 0) {
            demand = resisting_demand(motor.kd * demand.rate + motor.feed_forward, motor.kd, seconds);
        }
    } else if (motor.kp > 0 || motor.kd > 0) {
        double force = motor.kp * (motor.target - position) + double(motor.kd) * motor.target_velocity;
        demand = resisting_demand(force + motor.feed_forward, motor.kd + motor.kp * seconds, seconds);
    } else {
        demand.rate = std::clamp(servo_rate(motor, position, limits, seconds), -top_speed, top_speed);
    }
    demand.high = std::min(most, MOST_FORCE_PER_MASS * (mass_of(*joint.a) + mass_of(*joint.b))) * seconds;
    demand.low = -demand.high;
    return demand;
}

Demand steering_demand(const Joint &wheel, double angle, double seconds) {
    double most = MOST_FORCE_PER_MASS * (mass_of(*wheel.a) + mass_of(*wheel.b)) * seconds;
    return {(wheel.state.motor.steering - angle) * std::min(SERVO_RATE, 1 / seconds), 0, -most, most};
}

Demand soft_demand(const Softness &softness, const Strain &strain, double seconds) {
    return softness.stiffness > 0
               ? spring_and_damper_demand(softness.stiffness, softness.damping, strain, seconds)
               : response_demand(softness, strain, seconds);
}

Demand soft_friction_demand(double friction, const Softness &response, const Strain &strain, double seconds) {
    Demand demand = response_demand(response, strain, seconds);
    demand.high = friction * seconds;
    demand.low = -demand.high;
    return demand;
}

Demand soft_barrier_demand(const Softness &softness, const Strain &strain, int side, double seconds) {
    return one_sided(strain.offset * side < 0
                         ? soft_demand(softness, strain, seconds)
                         : spring_and_damper_demand(softness.stiffness, 0, strain, seconds),
                     side);
}

double start_rate(const Body &a, const Body &b, const Direction &direction) {
    Screw of_a = start_velocities(a);
    Screw of_b = start_velocities(b);
    return dot(direction.linear, of_b.linear - of_a.linear) + dot(direction.angular_b, of_b.angular) -
           dot(direction.angular_a, of_a.angular);
}

InverseMass inverse_mass_between(const Body &a, const Body &b) {
    InverseMass of_a = inverse_mass_of(a);
    InverseMass of_b = inverse_mass_of(b);
    return {of_a.linear + of_b.linear, of_a.angular + of_b.angular};
}

double mass_of(const Body &body) {
    return body.robot && body.pushable ? body.robot->total_mass : body.definition.mass.mass;
}

} // namespace physics
