// A robot's free motion in a substep h, before contacts, limits and motors have their say:
//
//   (M + diagonal) (next speeds - speeds) = h (efforts - bias)
//
// Damping d is implicit, but for the Runge-Kutta method: it adds h d to the diagonal.
#include "sim/physics/robot/robot.hpp"

#include <numeric>

namespace physics {
namespace {

// Explicit integration of a tree of links runs away beyond about this, in rad/s or m/s. MuJoCo has no limit,
// so its integrators get one that only keeps a robot finite.
constexpr double SPEED_LIMIT = 100;
constexpr double LOOSE_SPEED_LIMIT = 1e4;

Screw damping_of(const Body &body, const Posture::Frame &frame, const Screw &twist, double seconds) {
    Screw momentum = frame.inertia * twist;
    return {torque_about(momentum, frame.center) * ((body.angular_decay - 1) / seconds),
            velocity_at(twist, frame.center) *
                (body.definition.mass.mass * (body.linear_decay - 1) / seconds)};
}

void apply_to_links(Robot &robot, double seconds) {
    const Fluid &fluid = robot.definition.fluid;
    bool has_fluid = fluid.density > 0 || fluid.viscosity > 0;
    double rate = 1 / seconds;
    robot.has_steady_loads = !has_fluid;
    for (size_t i = 0; i < robot.links.size(); i++) {
        const Body *body = robot.links[i].body;
        Screw &applied = robot.applied[i];
        if (!body || !body->pushable) {
            applied = {};
            continue;
        }
        double mass = body->definition.mass.mass;
        applied = {widen(body->state.torque), widen(body->state.force) + body->kick * (mass * rate)};
        if (body->linear_decay < 1 || body->angular_decay < 1) {
            applied += damping_of(*body, robot.posture.frames[i], robot.twists[i], seconds);
            robot.has_steady_loads = false;
        }
        if (has_fluid && mass > 0) {
            applied += fluid_drag(fluid, robot.tree.segments[i], robot.posture.frames[i], robot.twists[i]);
        }
    }
}

void apply_spring(Robot &robot, const Segment &segment, const PhysicsLink &link) {
    double *efforts = &robot.efforts[segment.first_dof];
    const double *position = &robot.positions[segment.first_position];
    if (segment.dof_count == 1) {
        *efforts -= link.stiffness * (*position - link.spring_position);
        return;
    }
    double stretches[6] = {position[0], position[1], position[2]};
    put(stretches + segment.dof_count - 3, turn_of(rotation_at(position + segment.dof_count - 3)));
    for (int i = 0; i < segment.dof_count; i++) {
        efforts[i] -= link.stiffness * stretches[i];
    }
}

bool has_effort_motor(const Robot &robot, const Joint *joint) {
    return joint && joint->state.motor.mode == MOTOR_EFFORT && robot.is_driven(*joint);
}

void apply_effort_motor(Robot &robot, Link &link, const Joint &joint, double seconds) {
    double most = most_effort(joint);
    double effort = std::clamp<double>(joint.state.motor.target, -most, most);
    robot.measure_joint(joint, robot.measured);
    robot.measured.add_effort(effort, robot.efforts);
    link.motor_impulses[std::max(joint.part, 0)] += effort * seconds * robot.stage_weight;
}

void apply_to_joints(Robot &robot, double seconds) {
    RobotIntegrator integrator = robot.definition.integrator;
    double spring_seconds = integrator == INTEGRATOR_CONSERVING ? seconds * SPRING_INERTIA : 0;
    double implicit_seconds = integrator == INTEGRATOR_RUNGE_KUTTA ? 0 : seconds;
    for (size_t dof = 0, count = robot.dof_count(); dof < count; dof++) {
        const Dof &own = robot.tree.dofs[dof];
        robot.efforts[dof] -= own.damping * robot.speeds[dof];
        robot.diagonal[dof] = (own.damping + own.stiffness * spring_seconds) * implicit_seconds;
    }
    for (int link : robot.sprung_links) {
        apply_spring(robot, robot.tree.segments[link], robot.links[link].definition);
    }
}

void apply_effort_motors(Robot &robot, double seconds) {
    for (Link &link : robot.links) {
        if (has_effort_motor(robot, link.joint)) {
            apply_effort_motor(robot, link, *link.joint, seconds);
        }
        for (int part = 0; part < JOINT_PARTS && link.has_parts; part++) {
            if (has_effort_motor(robot, link.parts[part])) {
                apply_effort_motor(robot, link, *link.parts[part], seconds);
            }
        }
    }
}

void apply_tendon(Robot &robot, Tendon &tendon, double seconds) {
    const PhysicsTendon &definition = tendon.definition;
    tendon.measure(robot.tree, robot.positions, robot.posture, tendon.length);
    const JointLimits &slack = definition.spring_lengths;
    double length = tendon.length.position;
    double stretch =
        length - (slack.low <= slack.high ? clamp_to(length, slack) : tendon.state.spring_length);
    double damping = definition.damping;
    double inertia = 0;
    if (robot.definition.integrator == INTEGRATOR_CONSERVING && slack.low >= slack.high) {
        inertia = definition.stiffness * seconds * SPRING_INERTIA;
    } else if (robot.definition.integrator == INTEGRATOR_CONSERVING && stretch != 0) {
        // A stiff spring that snaps taut within a substep would gain energy, unless it looks ahead.
        double stiffness = definition.stiffness * square(seconds) * tendon.state.inverse_mass;
        damping += definition.stiffness * seconds * std::min(stiffness, 1.0);
    }
    bool is_implicit = robot.definition.integrator == INTEGRATOR_CONSERVING ||
                       robot.definition.integrator == INTEGRATOR_IMPLICIT_FAST;
    tendon.resistance = is_implicit ? damping + inertia : 0;
    double tension = definition.stiffness * stretch + damping * tendon.length.rate(robot.speeds);
    tendon.length.add_effort(-tension, robot.efforts);
}

// Leaves the change in `robot.changes`.
void find_change(Robot &robot, const Numbers &speeds, double seconds) {
    robot.tree.find_bias(robot.posture, speeds, robot.applied, robot.bias);
    robot.tree.find_efforts(robot.posture, robot.bias, robot.changes);
    for (size_t dof = 0; dof < speeds.size(); dof++) {
        robot.changes[dof] = (robot.efforts[dof] - robot.changes[dof]) * seconds;
    }
    robot.factor.solve(robot.changes);
    if (robot.keeps_momentum) {
        robot.late_change = robot.drift_of_base(seconds) * 0.5;
    }
}

int count_midpoint_rounds(const Robot &robot, double seconds) {
    if (robot.definition.integrator != INTEGRATOR_CONSERVING) {
        return 0;
    }
    double fastest = 0;
    for (const Screw &twist : robot.twists) {
        fastest = std::max(fastest, length_squared(twist.angular));
    }
    double turn = std::sqrt(fastest) * seconds;
    return int(turn > 1e-3) + 2 * int(turn > 0.02);
}

// Coriolis and gyroscopic forces are taken at the speeds halfway through the change. At those before it they
// would feed energy to a robot that tumbles.
void find_free_change(Robot &robot, double seconds) {
    find_change(robot, robot.speeds, seconds);
    Numbers &middle = robot.next_speeds;
    for (int round = count_midpoint_rounds(robot, seconds); round > 0; round--) {
        for (size_t dof = 0; dof < middle.size(); dof++) {
            middle[dof] = robot.speeds[dof] + std::clamp(robot.changes[dof] / 2, -SPEED_LIMIT, SPEED_LIMIT);
        }
        if (robot.keeps_momentum) {
            robot.add_base_twist(robot.late_change * -1, middle);
        }
        find_change(robot, middle, seconds);
    }
}

void begin_tick(Robot &robot) {
    robot.is_in_tick = true;
    robot.is_activating = false;
    robot.has_motors = robot.has_parts || std::any_of(robot.moving_joints.begin(), robot.moving_joints.end(),
                                                      [](const MovingJoint &joint) {
                                                          return joint.state->motor.mode != MOTOR_OFF;
                                                      });
    for (size_t i = 0; i < robot.links.size(); i++) {
        robot.links[i].start_velocity = velocity_at(robot.twists[i], robot.posture.frames[i].center);
        robot.links[i].start_spin = robot.twists[i].angular;
    }
}

void begin_substep(Robot &robot) {
    for (Numbers *numbers : {&robot.efforts, &robot.actuator_efforts, &robot.diagonal, &robot.next_speeds}) {
        numbers->resize(robot.dof_count());
    }
    robot.applied.resize(robot.links.size());
    robot.impulses.resize(robot.links.size());
    std::fill(robot.efforts.begin(), robot.efforts.end(), 0.0);
    for (Screw &impulse : robot.impulses) {
        impulse = {};
    }
    robot.stage_weight = robot.definition.integrator == INTEGRATOR_RUNGE_KUTTA ? FIRST_STAGE_WEIGHT : 1;
}

} // namespace

void Robot::accelerate(double seconds) {
    if (!is_in_tick) {
        begin_tick(*this);
    }
    if (is_in_later_stage()) {
        std::copy(held_efforts.begin(), held_efforts.end(), efforts.begin());
    } else {
        begin_substep(*this);
    }
    if (!is_in_later_stage() || !has_steady_loads) {
        apply_to_links(*this, seconds);
    }
    apply_to_joints(*this, seconds);
    if (has_motors) {
        apply_effort_motors(*this, seconds);
    }
    for (Tendon &tendon : tendons) {
        apply_tendon(*this, tendon, seconds);
    }
    if (!actuators.empty()) {
        apply_actuators(seconds);
    }
    factor.factor(tree, posture, diagonal);
    find_free_change(*this, seconds);
    for (size_t dof = 0; dof < next_speeds.size(); dof++) {
        next_speeds[dof] = speeds[dof] + changes[dof];
    }
    if (keeps_momentum) {
        add_base_twist(late_change * -1, next_speeds);
    }
    limit_speeds(next_speeds);
}

void Robot::limit_speeds(Numbers &limited) const {
    double usual = definition.integrator == INTEGRATOR_CONSERVING ? SPEED_LIMIT : LOOSE_SPEED_LIMIT;
    if (std::inner_product(limited.begin(), limited.end(), limited.begin(), 0.0) <= square(usual)) {
        return;
    }
    for (size_t i = 0; i < links.size(); i++) {
        const Segment &segment = tree.segments[i];
        double *speed = limited.data() + segment.first_dof;
        if (segment.has_rotation()) {
            double *spin = speed + segment.dof_count - 3;
            if (length_squared(vector_at(spin)) > square(usual)) {
                put(spin, normalize(vector_at(spin)) * usual);
            }
            std::transform(speed, spin + 3, speed, keep_finite);
        } else if (segment.dof_count == 1 && !(std::fabs(*speed) <= usual)) {
            const Joint &joint = *links[i].joint;
            const Motor &motor = joint.state.motor;
            double asked = motor.mode == MOTOR_VELOCITY ? std::fabs(motor.target) : 0;
            double limit = std::max({usual, double(joint.velocity_limit), asked});
            *speed = keep_finite(std::clamp(*speed, -limit, limit));
        }
    }
}

} // namespace physics
