// The commands for robots' actuators, tendons and coordinates. They are used as those of commands.h are.
#pragma once

#include "sim/definitions/rig.h"
#include "sim/world/command.h"

extern const CommandType control_type, set_actuator_type, set_tendon_type, set_robot_type, preset_type;

// Controls hold until they are replaced.
typedef struct ControlCommand {
    Command command;
    List
        values; // of float: one for each of `names`, or without names for each actuator of the world in order
    List names; // of const char *
    bool is_by_name;
} ControlCommand;

typedef enum ActuatorKey {
    ACTUATOR_GEAR = 1 << 0,
    ACTUATOR_GAIN = 1 << 1,
    ACTUATOR_BIAS = 1 << 2,
    ACTUATOR_TIME_CONSTANT = 1 << 3,
    ACTUATOR_CONTROL_RANGE = 1 << 4,
    ACTUATOR_FORCE_RANGE = 1 << 5,
    ACTUATOR_ACTIVATION_RANGE = 1 << 6,
    ACTUATOR_KP = 1 << 7,
    ACTUATOR_KV = 1 << 8,
} ActuatorKey;

typedef struct SetActuatorCommand {
    Command command;
    const char *actuator;
    unsigned given; // of ActuatorKey
    PhysicsActuator change;
    float kp, kv; // of a servo
} SetActuatorCommand;

typedef struct SetTendonCommand {
    Command command;
    const char *tendon;
    unsigned given; // of TuningKey, but for the armature
    JointTuning tuning;
} SetTendonCommand;

// Puts a whole robot in a state at once. Each list is of float, and is whole or empty. physics/kinematics.h
// has the order of the first two.
typedef struct SetRobotCommand {
    Command command;
    Reference robot;
    List positions, velocities;
    List controls, activations; // one for each of its actuators
} SetRobotCommand;

// Applies one of the scene's `presets`.
typedef struct PresetCommand {
    Command command;
    const char *name;
} PresetCommand;
