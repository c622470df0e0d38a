// Driving, changing and reading a robot's actuators and tendons.
#include "sim/physics/world/world.hpp"

using namespace physics;

namespace {

void finish_edit(World &world, Robot &robot) {
    if (robot.leader) {
        world.wake(*robot.leader);
    }
    world.note(robot);
}

Actuator &actuator_of(Robot &robot, size_t index) {
    ASSERT(index < robot.actuators.size());
    return robot.actuators[index];
}

Tendon &tendon_of(Robot &robot, size_t index) {
    ASSERT(index < robot.tendons.size());
    return robot.tendons[index];
}

// It is measured afresh, since a step leaves the length that it began with.
const Quantity &length_of(Robot &robot, Tendon &tendon) {
    tendon.measure(robot.tree, robot.positions, robot.posture, tendon.length);
    return tendon.length;
}

// The effort on a dof for each newton of the actuator's force.
double leverage_of(Robot &robot, Actuator &actuator, int dof) {
    const PhysicsActuator &definition = actuator.definition;
    if (definition.transmission == TRANSMISSION_TENDON) {
        length_of(robot, robot.tendons[definition.target]);
    }
    robot.measure_actuator(actuator);
    double leverage = 0;
    for (const Term &term : actuator.length.terms) {
        leverage += term.dof == dof ? term.weight : 0;
    }
    if (definition.transmission == TRANSMISSION_SITE) {
        robot.tree.visit_carriers(definition.target, [&](int carrier) {
            leverage += carrier == dof ? dot(robot.posture.motions[dof], actuator.thrust) : 0;
        });
    }
    return leverage;
}

} // namespace

PhysicsActuator physics_actuator_defaults(void) {
    PhysicsActuator actuator{};
    actuator.site = pose_identity();
    actuator.gear[0] = actuator.gain[0] = actuator.time_constant = 1;
    actuator.control_range = actuator.force_range = actuator.activation_range = {1, -1};
    return actuator;
}

void physics_set_controls(PhysicsWorld *world, uint32_t robot, size_t first, const float *controls,
                          size_t count) {
    Robot &driven = world->robot(robot);
    ASSERT(first + count <= driven.actuators.size());
    bool has_changed = false;
    for (size_t i = 0; i < count; i++) {
        float &held = driven.actuators[first + i].state.control;
        if (held != controls[i]) {
            held = controls[i];
            has_changed = true;
        }
    }
    if (has_changed) {
        finish_edit(*world, driven);
    }
}

void physics_set_activation(PhysicsWorld *world, uint32_t robot, size_t actuator, float activation) {
    Robot &driven = world->robot(robot);
    actuator_of(driven, actuator).state.activation = activation;
    finish_edit(*world, driven);
}

void physics_replace_actuator(PhysicsWorld *world, uint32_t robot, size_t actuator,
                              const PhysicsActuator *definition) {
    Robot &driven = world->robot(robot);
    PhysicsActuator &held = actuator_of(driven, actuator).definition;
    PhysicsActuator replacement = *definition;
    replacement.transmission = held.transmission;
    replacement.target = held.target;
    held = replacement;
    driven.derive_definition_hash();
    finish_edit(*world, driven);
}

PhysicsActuatorState physics_actuator_state(const PhysicsWorld *world, uint32_t robot, size_t actuator) {
    Robot &driven = world->robot(robot);
    Actuator &read = actuator_of(driven, actuator);
    if (read.definition.transmission == TRANSMISSION_TENDON) {
        length_of(driven, driven.tendons[read.definition.target]);
    }
    double velocity = driven.measure_actuator(read);
    return {read.state.control, saturate(read.state.activation), saturate(read.length.position),
            saturate(velocity), read.state.force};
}

float physics_actuator_effort(const PhysicsWorld *world, uint32_t joint) {
    const Joint *found = const_cast<PhysicsWorld *>(world)->joints.find(joint);
    ASSERT(found);
    if (!found->robot || found->robot->tree.segments[found->link].dof_count != 1) {
        return 0;
    }
    Robot &driven = *found->robot;
    double effort = 0;
    for (Actuator &actuator : driven.actuators) {
        effort +=
            actuator.state.force * leverage_of(driven, actuator, driven.tree.segments[found->link].first_dof);
    }
    return saturate(clamp_to(effort, driven.links[found->link].definition.actuator_range));
}

PhysicsTendonState physics_tendon_state(const PhysicsWorld *world, uint32_t robot, size_t tendon) {
    Robot &owner = world->robot(robot);
    const Quantity &length = length_of(owner, tendon_of(owner, tendon));
    return {saturate(length.position), saturate(length.rate(owner.speeds))};
}

void physics_tendon_path(const PhysicsWorld *world, uint32_t robot, size_t tendon, LineVisitor *visit,
                         void *context) {
    Robot &owner = world->robot(robot);
    const Vector &origin = owner.posture.origin;
    tendon_of(owner, tendon).visit_path(owner.posture, [&](const Stretch &stretch) {
        visit(context, narrow(origin + stretch.from.point), narrow(origin + stretch.to.point));
    });
}

void physics_tune_tendon(PhysicsWorld *world, uint32_t robot, size_t tendon, const JointTuning *tuning) {
    Robot &owner = world->robot(robot);
    PhysicsTendon &definition = tendon_of(owner, tendon).definition;
    definition.limits = tuning->limits;
    definition.stiffness = tuning->stiffness;
    definition.damping = tuning->damping;
    definition.friction = tuning->friction;
    owner.derive_definition_hash();
    finish_edit(*world, owner);
}
