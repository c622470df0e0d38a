#include "sim/definitions/rig.h"

const ActuatorDefinition actuator_defaults = {
    .physics = {.site.rotation.w = 1,
                .gear = {1},
                .gain = {1},
                .time_constant = 1,
                .control_range = {1, -1},
                .force_range = {1, -1},
                .activation_range = {1, -1}},
};

const TendonStepDefinition tendon_step_defaults = {.physics = {.factor = 1, .pose.rotation.w = 1}};
const TendonDefinition tendon_defaults = {.physics = {.limits = {1, -1}, .spring_lengths = {1, -1}}};
const CouplingDefinition coupling_defaults = {.physics.coefficients = {0, 1}};

bool rig_is_empty(const RigDefinition *rig) {
    size_t parts = rig->tendons.count + rig->couplings.count + rig->actuators.count + rig->sensors.count;
    return parts == 0 && !rig->prefix && !rig->base_meets_children && !rig->parents_meet_children &&
           rig->integrator == INTEGRATOR_CONSERVING && rig->fluid.density == 0 && rig->fluid.viscosity == 0;
}

void actuator_set_servo(PhysicsActuator *actuator, float kp, float kv) {
    actuator->gain[0] = kp != 0 ? kp : kv;
    actuator->bias[1] = 0 - kp;
    actuator->bias[2] = 0 - kv;
}
