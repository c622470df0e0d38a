// Joints and motors in JSON.
#pragma once

#include "sim/definitions/joint.h"
#include "sim/formats/scene_reader.h"

extern const Schema joint_schema, link_joint_schema;
// The keys of a Motor, which the `motor` command has too.
extern const Schema motor_schema;

// A custom field that stores a Motor. Unlike a FIELD_OBJECT, struct_to_json leaves it to motor_to_json.
FieldRead motor_read_field;

// New objects that read back to the same. The joint must refer to its bodies by name.
json_t *joint_to_json(const JointDefinition *joint, bool is_link);
json_t *link_joint_to_json(const JointDefinition *joint);
json_t *motor_to_json(Motor motor);

// A custom field that stores three JointLimits, and the value that reads back to them.
FieldRead axes_limits_read_field;
json_t *axes_limits_to_json(const JointLimits *axes);
#define AXES_LIMITS_SCHEMA                                                                                   \
    "{\"type\":\"array\",\"minItems\":3,\"maxItems\":3,\"items\":{\"type\":[\"array\",\"null\"]}}"
#define ANGLE_RANGE BETWEEN(-LARGEST_ANGLE, LARGEST_ANGLE)
#define RATIO_FIELD(offset)                                                                                  \
    {                                                                                                        \
        "ratio", FIELD_FLOAT, offset, .range = SCENE_RANGE,                                                  \
                                      .help = "How far a gear's joint_b moves for each unit of joint_a (1)"  \
    }

// A new object with every key of `set_joint` that changes a definition.
json_t *joint_tuning_to_json(const JointDefinition *joint);
