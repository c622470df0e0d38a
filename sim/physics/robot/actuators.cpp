// The forces of a robot's actuators. actuator.h has the model.
#include "sim/physics/robot/robot.hpp"

namespace physics {
namespace {

// Activations that change more slowly than this, a second, let a robot sleep.
constexpr double RESTING_ACTIVATION_RATE = 1e-6;

Vector widen_run(const float *values) {
    return {values[0], values[1], values[2]};
}

double next_activation(const PhysicsActuator &actuator, double activation, double control, double seconds) {
    double time_constant = std::max<double>(actuator.time_constant, 1e-15);
    switch (actuator.dynamics) {
    case DYNAMICS_INTEGRATOR:
        return activation + control * seconds;
    case DYNAMICS_FILTER:
        return activation + (control - activation) * seconds / time_constant;
    case DYNAMICS_EXACT_FILTER:
        return control + (activation - control) * exact_exp(-seconds / time_constant);
    case DYNAMICS_NONE:
        break;
    }
    return activation;
}

// Returns the input for this substep.
double activate(Robot &robot, Actuator &actuator, double seconds) {
    const PhysicsActuator &definition = actuator.definition;
    double control = clamp_to(actuator.state.control, definition.control_range);
    actuator.start_activation = actuator.state.activation;
    if (definition.dynamics == DYNAMICS_NONE) {
        return control;
    }
    double input = actuator.state.activation;
    double next = clamp_to(next_activation(definition, input, control, seconds), definition.activation_range);
    actuator.state.activation = keep_finite(next);
    robot.is_activating |= std::fabs(next - input) > RESTING_ACTIVATION_RATE * seconds;
    return input;
}

// Its own range, within what its joint allows.
JointLimits range_of_row(const Robot &robot, const PhysicsActuator &actuator) {
    JointLimits range = actuator.force_range;
    range = range.low <= range.high ? range : JointLimits{-INFINITY, INFINITY};
    if (actuator.transmission == TRANSMISSION_JOINT && actuator.gear[0] != 0) {
        const JointLimits &shared = robot.links[actuator.target].definition.actuator_range;
        if (shared.low <= shared.high) {
            auto [low, high] = std::minmax({shared.low / actuator.gear[0], shared.high / actuator.gear[0]});
            range = {std::clamp(range.low, low, high), std::clamp(range.high, low, high)};
        }
    }
    return range;
}

bool has_thrust(const PhysicsActuator &actuator) {
    return actuator.transmission == TRANSMISSION_SITE ||
           (actuator.transmission == TRANSMISSION_JOINT && actuator.target == 0);
}

Screw find_thrust(const PhysicsActuator &actuator, const Transform &link) {
    bool is_at_site = actuator.transmission == TRANSMISSION_SITE;
    Transform frame = is_at_site ? link * widen(actuator.site) : link;
    Vector force = widen_run(actuator.gear);
    return wrench_at(frame.origin, is_at_site ? frame.basis * force : force,
                     frame.basis * widen_run(actuator.gear + 3));
}

void measure_joint_transmission(const Robot &robot, const PhysicsActuator &actuator, Quantity &length) {
    const Segment &segment = robot.tree.segments[actuator.target];
    const double *position = robot.positions.data() + segment.first_position;
    for (int i = 0; i < segment.dof_count; i++) {
        length.terms.push_back({segment.first_dof + i, actuator.gear[i]});
    }
    if (segment.type == LINK_BALL) {
        length.position = dot(turn_of(rotation_at(position)), widen_run(actuator.gear));
    } else if (segment.dof_count == 1) {
        length.position = *position * actuator.gear[0];
    }
}

// For one on a joint of one dof.
double measure_plain(const Robot &robot, Actuator &actuator) {
    double gear = actuator.definition.gear[0];
    actuator.length.position = robot.positions[actuator.position] * gear;
    actuator.length.terms.resize(1);
    actuator.length.terms[0] = {actuator.dof, gear};
    return robot.speeds[actuator.dof] * gear;
}

// The commonest kind has no state, no dependence on the motion and nothing for the solver.
bool is_plain_motor(const Actuator &actuator) {
    const PhysicsActuator &definition = actuator.definition;
    return actuator.dof >= 0 && definition.dynamics == DYNAMICS_NONE && definition.gain[1] == 0 &&
           definition.gain[2] == 0 && definition.bias[1] == 0 && definition.bias[2] == 0;
}

// MuJoCo leaves out the terms between dofs on separate branches, such as a gripper's two fingers. With more
// than two, that would not be stable.
bool is_damped_on_diagonal(const Articulation &tree, const Quantity &length) {
    if (length.terms.size() != 2) {
        return length.terms.size() == 1;
    }
    auto [upper, lower] = std::minmax({length.terms[0].dof, length.terms[1].dof});
    while (lower > upper) {
        lower = tree.dofs[lower].parent;
    }
    return lower != upper;
}

void apply_actuator(Robot &robot, Actuator &actuator, double seconds) {
    const PhysicsActuator &definition = actuator.definition;
    double velocity = actuator.dof >= 0 ? measure_plain(robot, actuator) : robot.measure_actuator(actuator);
    const Quantity &length = actuator.length;

    // The force is affine in the length and the velocity.
    Vector factors =
        widen_run(definition.gain) * activate(robot, actuator, seconds) + widen_run(definition.bias);
    double force = dot(factors, {1, length.position, velocity});
    double clamped = clamp_to(force, definition.force_range);
    double damping = length.terms.empty() ? 0 : std::max(-factors.z, 0.0);
    double stiffness = length.terms.empty() ? 0 : std::max(-factors.y, 0.0);

    actuator.resistance = actuator.row_force = 0;
    actuator.row_range = {-INFINITY, INFINITY};
    if (robot.definition.integrator == INTEGRATOR_CONSERVING && damping + stiffness > 0) {
        actuator.row_range = range_of_row(robot, definition);
        if (actuator.row_range.low < actuator.row_range.high) {
            actuator.resistance = damping + stiffness * seconds * SPRING_INERTIA;
            actuator.row_force = force;
            return;
        }
    }
    if (robot.definition.integrator == INTEGRATOR_IMPLICIT_FAST && clamped == force) {
        if (is_damped_on_diagonal(robot.tree, length)) {
            for (const Term &term : length.terms) {
                robot.diagonal[term.dof] += seconds * damping * square(term.weight);
            }
        } else {
            actuator.resistance = damping;
        }
    }
    actuator.force = clamped;
    actuator.tick_impulse += clamped * seconds * robot.stage_weight;
    length.add_effort(clamped, robot.actuator_efforts);
    if (has_thrust(definition)) {
        Screw thrust = actuator.thrust * clamped;
        robot.applied[definition.target] +=
            {torque_about(thrust, robot.posture.frames[definition.target].center), thrust.linear};
        robot.has_steady_loads = false;
    }
}

} // namespace

double Robot::measure_actuator(Actuator &actuator) const {
    const PhysicsActuator &drive = actuator.definition;
    Quantity &length = actuator.length;
    length.position = 0;
    length.terms.clear();
    if (has_thrust(drive)) {
        actuator.thrust = find_thrust(drive, posture.frames[drive.target].pose());
        return dot(actuator.thrust, twists[drive.target]);
    }
    if (drive.transmission == TRANSMISSION_JOINT) {
        measure_joint_transmission(*this, drive, length);
    } else {
        const Quantity &pulled = tendons[drive.target].length;
        length.position = pulled.position * drive.gear[0];
        for (const Term &term : pulled.terms) {
            length.terms.push_back({term.dof, term.weight * drive.gear[0]});
        }
    }
    return length.rate(speeds);
}

void Robot::apply_actuators(double seconds) {
    std::fill(actuator_efforts.begin(), actuator_efforts.end(), 0.0);
    for (Actuator &actuator : actuators) {
        if (!is_in_later_stage()) {
            actuator.is_steady = is_plain_motor(actuator);
        }
        if (actuator.is_steady && is_in_later_stage()) {
            actuator.tick_impulse += actuator.force * seconds * stage_weight;
            actuator_efforts[actuator.dof] += actuator.force * actuator.definition.gear[0];
        } else {
            apply_actuator(*this, actuator, seconds);
        }
    }
    for (size_t dof = 0; dof < efforts.size() && has_actuator_ranges; dof++) {
        actuator_efforts[dof] =
            clamp_to(actuator_efforts[dof], links[tree.dofs[dof].link].definition.actuator_range);
    }
    for (size_t dof = 0; dof < efforts.size(); dof++) {
        efforts[dof] += actuator_efforts[dof];
    }
}

} // namespace physics
