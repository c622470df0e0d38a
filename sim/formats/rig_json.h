// A robot's actuators, tendons, couplings and sensors in JSON.
#pragma once

#include "sim/definitions/rig.h"
#include "sim/formats/physics_fields.h"

// The keys that a robot has for its RigDefinition.
extern const Schema rig_schema;
extern const Schema sensor_schema;

// A new object with those keys. Names lose `prefix`, which may be NULL.
json_t *rig_to_json(const RigDefinition *rig, const char *prefix);

// What both an actuator and set_actuator take, in the order of ActuatorKey, for the PhysicsActuator at that
// offset.
// clang-format off
#define ACTUATOR_LAW_FIELDS(at) \
    PADDED_FIELD("gear", (at) + offsetof(PhysicsActuator, gear), 6, \
                 "Multiplies its force; up to six numbers for a ball, a free joint or a link (1)"), \
    PADDED_FIELD("gain", (at) + offsetof(PhysicsActuator, gain), 3, \
                 "Multiplies its input: a constant, then factors of its length and of its velocity (1)"), \
    PADDED_FIELD("bias", (at) + offsetof(PhysicsActuator, bias), 3, "Added to its force, in the same form (0)"), \
    {"time_constant", FIELD_FLOAT, (at) + offsetof(PhysicsActuator, time_constant), .range = BETWEEN(1e-15, 1e15), \
     .help = "Of its filter, in seconds (1)"}, \
    RANGE_FIELD("control_range", (at) + offsetof(PhysicsActuator, control_range), "Its control is kept within this"), \
    RANGE_FIELD("force_range", (at) + offsetof(PhysicsActuator, force_range), "Likewise its force, before the gear"), \
    RANGE_FIELD("activation_range", (at) + offsetof(PhysicsActuator, activation_range), "Likewise its activation")
// clang-format on
