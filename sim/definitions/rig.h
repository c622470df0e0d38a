// A robot's rig: all of it but its links and joints. The parts name those, and each other, without the
// robot's prefix. In each `physics`, the indices and what they are of follow from the names, and need not be
// set.
#pragma once

#include "sim/definitions/sensor.h"
#include "sim/physics/robot.h"

enum {
    MOST_RIG_PARTS = 4096 // of each kind
};

// It acts on exactly one of its four targets.
typedef struct ActuatorDefinition {
    const char *name;
    const char *joint, *tendon;
    const char *link; // at `physics.site`, as a rotor does
    bool on_base;     // a floating one
    PhysicsActuator physics;
    float control; // at the start
} ActuatorDefinition;

typedef enum Wrap {
    WRAP_NONE,
    WRAP_SPHERE,
    WRAP_CYLINDER
} Wrap;

// A joint, a pulley, or else a place on a link or in the world.
typedef struct TendonStepDefinition {
    const char *joint, *link;
    float pulley; // its divisor; 0 if it is none
    Wrap wrap;
    TendonStep physics;
} TendonStepDefinition;

typedef struct TendonDefinition {
    const char *name;
    List path; // of TendonStepDefinition
    PhysicsTendon physics;
} TendonDefinition;

// A joint follows a joint, or a tendon a tendon.
typedef struct CouplingDefinition {
    const char *joint, *tendon;
    const char *leader; // or NULL
    PhysicsCoupling physics;
} CouplingDefinition;

typedef struct RigDefinition {
    const char *prefix; // of the names of all of the robot's parts; NULL is "NAME/"
    bool base_meets_children, parents_meet_children;
    RobotIntegrator integrator;
    Fluid fluid;
    List tendons;   // of TendonDefinition
    List couplings; // of CouplingDefinition
    List actuators; // of ActuatorDefinition
    List sensors;   // of SensorDefinition
} RigDefinition;

extern const ActuatorDefinition actuator_defaults;
extern const TendonStepDefinition tendon_step_defaults;
extern const TendonDefinition tendon_defaults;
extern const CouplingDefinition coupling_defaults;

// Whether it is as if zeroed.
bool rig_is_empty(const RigDefinition *rig);

// Sets the gain and bias of a servo, which holds a position unless `kp` is 0, and else a velocity.
void actuator_set_servo(PhysicsActuator *actuator, float kp, float kv);
