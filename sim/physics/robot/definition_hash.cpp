// The hash of a robot's definition, but for what its bodies and joints hash themselves.
#include "sim/physics/dynamics/archive.hpp"
#include "sim/physics/robot/robot.hpp"

namespace physics {
namespace {

void add_link(Hasher &hasher, const PhysicsLink &link) {
    const MassProperties &mass = link.body.mass;
    hasher(link.body_id, link.joint_id, link.part_ids, link.parent, uint8_t(link.type), mass.mass,
           mass.center);
    hasher(link.origin, link.axis, link.anchor, link.reference, link.limits, link.limit_margin,
           link.limit_softness);
    hasher(link.stiffness, link.spring_position, link.damping, link.friction, link.armature,
           link.actuator_range, link.friction_softness);
    hasher(link.mimic, link.mimic_multiplier, link.mimic_offset);
}

void add_tendon(Hasher &hasher, const Tendon &tendon) {
    const PhysicsTendon &definition = tendon.definition;
    hasher(definition.limits, definition.limit_margin, definition.limit_softness, definition.spring_lengths);
    hasher(definition.stiffness, definition.damping, definition.friction, definition.friction_softness);
    hasher(uint32_t(tendon.steps.size()));
    for (const TendonStep &step : tendon.steps) {
        hasher(uint8_t(step.type), step.link, step.factor, step.pose, step.radius, step.has_side, step.side);
    }
}

void add_actuator(Hasher &hasher, const PhysicsActuator &actuator) {
    hasher(uint8_t(actuator.transmission), actuator.target, actuator.site, actuator.gear, actuator.gain);
    hasher(actuator.bias, uint8_t(actuator.dynamics), actuator.time_constant);
    hasher(actuator.control_range, actuator.force_range, actuator.activation_range);
}

} // namespace

void Robot::derive_definition_hash() {
    Hasher hasher;
    hasher(definition.fixed_base, definition.self_collision, definition.base_meets_children,
           definition.parents_meet_children, uint8_t(definition.integrator), definition.fluid);
    for (const Link &link : links) {
        add_link(hasher, link.definition);
    }
    for (const Tendon &tendon : tendons) {
        add_tendon(hasher, tendon);
    }
    for (const Coupling &coupling : couplings) {
        const PhysicsCoupling &tie = coupling.definition;
        hasher(tie.of_tendons, tie.follower, tie.leader, tie.coefficients, tie.softness);
    }
    for (const Actuator &actuator : actuators) {
        add_actuator(hasher, actuator.definition);
    }
    definition_hash = hasher.finish();
}

} // namespace physics
