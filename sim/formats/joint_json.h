// Joints and motors in JSON.
#pragma once

#include "sim/definitions/joint.h"
#include "sim/formats/scene_reader.h"

extern const Schema joint_schema, link_joint_schema;
// The keys of a Motor, which the `motor` command has too.
extern const Schema motor_schema;

// A custom field that stores a Motor.
FieldRead motor_read_field;

// New objects that read back to the same. The joint must refer to its bodies by name.
json_t *joint_to_json(const JointDefinition *joint, bool is_link);
json_t *link_joint_to_json(const JointDefinition *joint);
json_t *motor_to_json(Motor motor);
