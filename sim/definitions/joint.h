// A joint as a scene, a command or a robot's link describes it.
#pragma once

#include "sim/formats/scene_reader.h"
#include "sim/physics/joint.h"

typedef struct Mimic {
    const char *joint; // NULL for none
    float multiplier, offset;
} Mimic;

typedef struct JointDefinition {
    const char *name; // NULL: the world names it "joint_ID"
    int kind;         // which of the types that its table lists
    const char *type_name;
    const char *a, *b;    // NULL is the world
    PhysicsJoint physics; // but for its bodies
    Motor motor;
    Vec3 anchor, anchor_b, axis;
    bool rope;

    // Only for a link's joint.
    Pose origin;
    float max_effort, max_velocity;
    Mimic mimic;

    json_t *source; // tells which keys were given
} JointDefinition;

extern const Schema joint_schema, link_joint_schema;
// The keys of a Motor, which the `motor` command has too.
extern const Schema motor_schema;

// A new object that describes the same joint by its frames in its two bodies, which are at these poses.
json_t *joint_source_with_frames(const JointDefinition *joint, Pose a, Pose b);

const char *motor_mode_name(MotorMode mode);
