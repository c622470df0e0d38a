// Actuators turn a robot's controls into efforts. They are part of its definition (robot.h), and act beside
// its joints' motors. The model is MuJoCo's:
//
//   input = the control, or the activation if it has dynamics
//   force = (gain[0] + gain[1] length + gain[2] velocity) input + bias[0] + bias[1] length + bias[2] velocity
//
// So a motor has gain {1}; a position servo gain {kp} and bias {0, -kp, -kv}; and a velocity servo gain {kv}
// and bias {0, 0, -kv}.
#pragma once

#include "sim/physics/joint.h"

typedef enum Transmission {
    // The length is gear[0] times the position. A ball takes gear[0..2] as a torque in the link's frame, and
    // its length is along that. A free joint, or a floating base, takes gear[0..2] as a force in the world
    // and gear[3..5] as a torque in the link's frame, and has no length.
    TRANSMISSION_JOINT,
    TRANSMISSION_TENDON, // the length is gear[0] times the tendon's
    TRANSMISSION_SITE,   // `gear` is a force and a torque in the frame `site`, as of a rotor; no length
} Transmission;

typedef enum ActuatorDynamics {
    DYNAMICS_NONE,
    DYNAMICS_INTEGRATOR,   // the activation changes at the rate of the control
    DYNAMICS_FILTER,       // at (control - activation) / time_constant, by Euler's method
    DYNAMICS_EXACT_FILTER, // likewise, integrated exactly
} ActuatorDynamics;

typedef struct PhysicsActuator {
    Transmission transmission;
    int target; // the index of a link, or of a tendon
    Pose site;  // in the link's frame
    float gear[6];
    float gain[3], bias[3];
    ActuatorDynamics dynamics;
    float time_constant;
    JointLimits control_range, force_range, activation_range; // each is free if low > high
} PhysicsActuator;

// A motor on a joint, with a gear of 1 and no ranges.
PhysicsActuator physics_actuator_defaults(void);

// Sets the controls of `count` actuators from `first` on. They start at 0, hold until replaced, and wake the
// robot if they differ from the last. `robot` is the id of its base, here and below.
void physics_set_controls(PhysicsWorld *world, uint32_t robot, size_t first, const float *controls,
                          size_t count);
void physics_set_activation(PhysicsWorld *world, uint32_t robot, size_t actuator, float activation);
// Changes the definition, but for `transmission` and `target`, and wakes the robot.
void physics_replace_actuator(PhysicsWorld *world, uint32_t robot, size_t actuator,
                              const PhysicsActuator *definition);

typedef struct PhysicsActuatorState {
    float control; // as it was set, before its range applies
    float activation;
    float length, velocity;
    float force; // before the gear: the mean over the last tick
} PhysicsActuatorState;

PhysicsActuatorState physics_actuator_state(const PhysicsWorld *world, uint32_t robot, size_t actuator);
