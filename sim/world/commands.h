// The commands of the world itself. Fill one in, and hand it to world_apply:
//
//     ImpulseCommand kick = {{&impulse_type}, .body = {.id = 3}, .impulse = {0, 0, 5}};
//     world_apply(world, (const Command *[]){&kick.command}, 1, &error);
//
// Fields that are left zeroed have their defaults. A command owns nothing, and the world copies what it
// keeps. To record such commands too, see batch_of_commands in formats/command_batch.h. Vectors are in the
// world frame.
#pragma once

#include "sim/definitions/look.h"
#include "sim/definitions/template.h"
#include "sim/world/body_filter.h"

extern const CommandType spawn_type, remove_type, set_type, place_type, impulse_type, force_type,
    explode_type, gravity_type;
extern const CommandType add_joint_type, remove_joint_type, set_joint_type, motor_type, steer_type;
extern const CommandType input_type, set_variable_type;

// The robot if it has links, or else the body. New bodies take the next ids, in order.
typedef struct SpawnCommand {
    Command command;
    BodyDefinition body;
    RobotDefinition robot;
} SpawnCommand;

// One of the two, with its joints. A robot's id is that of its base link.
typedef struct RemoveCommand {
    Command command;
    Reference body, robot;
} RemoveCommand;

// Unless it changes only the look, the body and what it touches wake.
typedef struct SetCommand {
    Command command;
    Reference body;
    BodyDefinition change; // starts as body_defaults; what it gives replaces the body's own, but for its name
    unsigned cleared_looks; // a set of LookPart to take away
} SetCommand;

// A copy of one of the scene's templates. Its pose needs a rotation; without a name it is TEMPLATE_ID.
typedef struct PlaceCommand {
    Command command;
    const char *template;
    Copy copy;
} PlaceCommand;

typedef struct ImpulseCommand {
    Command command;
    Reference body;
    Vec3 impulse;
    bool has_point; // otherwise it is at the centre of mass
    Vec3 point;
} ImpulseCommand;

typedef struct ForceCommand {
    Command command;
    Reference body;
    Vec3 force, torque; // at the centre of mass
    int64_t ticks;      // for which it is held; 0 counts as 1
} ForceCommand;

// Strikes each dynamic body at its nearest point, away from the position. The blow falls off evenly with that
// point's distance, to nothing at the radius.
typedef struct ExplodeCommand {
    Command command;
    Vec3 position;
    float radius;
    float impulse, speed; // at the position: in N s, and in N s for each kilogram of the body. They add up
    BodyFilter filter;
} ExplodeCommand;

typedef struct GravityCommand {
    Command command;
    Vec3 gravity;
} GravityCommand;

typedef struct AddJointCommand {
    Command command;
    JointDefinition joint;
} AddJointCommand;

typedef struct RemoveJointCommand {
    Command command;
    Reference joint;
} RemoveJointCommand;

// Puts a robot's joint somewhere at once, or changes how any joint resists moving.
typedef struct SetJointCommand {
    Command command;
    Reference joint;
    bool has_position, has_velocity;
    float position, velocity;
    unsigned tuned; // of TuningKey
    JointTuning tuning;
    PhysicsJoint change; // for the keys from TUNE_BREAK_FORCE on
} SetJointCommand;

// It holds until the next one.
typedef struct MotorCommand {
    Command command;
    Reference joint;
    Motor motor; // see motor_with_target. A wheel keeps its steering
} MotorCommand;

// Turns a wheel about its `up`, and holds it there.
typedef struct SteerCommand {
    Command command;
    Reference joint;
    float angle;
} SteerCommand;

enum {
    INPUT_MOST_CONTROLS = 256
};

// All of a player's axes and buttons, until the next one.
typedef struct InputCommand {
    Command command;
    const char *player; // NULL is "player"
    List axes, buttons; // of Variable
} InputCommand;

typedef struct SetVariableCommand {
    Command command;
    const char *name;
    double value;
} SetVariableCommand;
