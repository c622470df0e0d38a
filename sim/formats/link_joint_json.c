// The joints of a robot's links.
#include "sim/formats/joint_json.h"
#include "sim/formats/json_fields.h"
#include "sim/formats/physics_fields.h"

#define AT(member) offsetof(JointDefinition, member)

static const Field mimic_fields[] = {
    NAME_FIELD("joint", offsetof(Mimic, joint), true, "The joint of the same robot that it follows"),
    {"multiplier", FIELD_FLOAT, offsetof(Mimic, multiplier), .range = SCENE_RANGE,
     .help = "Of that joint's position (1)"},
    {"offset", FIELD_FLOAT, offsetof(Mimic, offset), .range = SCENE_RANGE, .help = "Added to it (0)"},
    {0},
};

static const Schema mimic_schema = {"mimic", mimic_fields, sizeof(Mimic),
                                    .defaults = &(Mimic){.multiplier = 1}};

static const Field link_joint_fields[] = {
    NAME_FIELD("name", AT(name), true, "Unique in its robot"),
    {"type", FIELD_ENUM, AT(link_type), .required = true, .choices = link_joint_names,
     .help = "As in URDF and MJCF"},
    POSE_FIELDS(AT(origin)),
    RAW_DIRECTION_FIELD("axis", AT(axis), "In the link's frame; by default X"),
    VEC3_FIELD("anchor", AT(anchor), false,
               "What it turns about, in the link's frame; by default the origin"),
    {"reference", FIELD_FLOAT, AT(reference), .range = SCENE_RANGE,
     .help = "Its position where its pose puts the link (0)"},
    RANGE_FIELD("limits", AT(physics.limits),
                "The least and the most position; for a ball, [0, the most angle]"),
    AMOUNT_FIELD("limit_margin", AT(limit_margin), "A limit acts from this far inside"),
    SOFTNESS_FIELD("limit_softness", AT(limit_softness), "Of its limits"),
    AMOUNT_FIELD("stiffness", AT(physics.stiffness), "Of its spring, in N/m or N m/rad"),
    {"spring_position", FIELD_FLOAT, AT(spring_position), .range = SCENE_RANGE,
     .help = "Where that rests (0)"},
    AMOUNT_FIELD("damping", AT(physics.damping), "Effort against each unit of speed"),
    AMOUNT_FIELD("friction", AT(physics.friction), "The effort that it resists moving with"),
    SOFTNESS_FIELD("friction_softness", AT(friction_softness), "Lets it creep under a smaller effort"),
    AMOUNT_FIELD("armature", AT(armature), "Inertia that it adds, as of a geared rotor"),
    {"max_effort", FIELD_FLOAT, AT(max_effort), .range = AT_LEAST(0), .help = "Of its motor; 0 for no limit"},
    {"max_velocity", FIELD_FLOAT, AT(max_velocity), .range = AT_LEAST(0),
     .help = "Of its motor; 0 for no limit"},
    RANGE_FIELD("actuator_range", AT(actuator_range), "Of the effort of all its actuators together"),
    {"mimic", FIELD_OBJECT, AT(mimic), .schema = &mimic_schema, .help = "Makes it follow another joint"},
    {"part", FIELD_ENUM, AT(part),
     .choices = (const char *const[]){"none", "x", "y", "z", "yaw", "pitch", "roll", NULL},
     .help = "Makes it no joint of its own, but this coordinate of the ball or free joint before it"},
    {"motor", FIELD_CUSTOM, AT(motor), .schema = &motor_schema, .read = motor_read_field,
     .help = "Its motor at the start"},
    {0},
};

static JointDefinition link_defaults;

__attribute__((constructor)) static void derive_defaults(void) {
    link_defaults = link_joint_defaults(URDF_FIXED);
}

static bool finish_link_joint(JsonReader *reader, json_t *object, void *target) {
    JointDefinition *joint = target;
    joint->physics = joint_physics(joint, true);
    joint->source = source_keep(reader->arena, object);
    return true;
}

const Schema link_joint_schema = {"link_joint", link_joint_fields, sizeof(JointDefinition),
                                  .defaults = &link_defaults, .finish = finish_link_joint};

// The pose and the axis are written even where they equal the defaults, which keeps the sign of a zero.
json_t *link_joint_to_json(const JointDefinition *joint) {
    json_t *object = struct_to_json(&link_joint_schema, joint, NULL);
    json_set_pose(object, joint->origin);
    json_set_floats(object, "axis", &joint->axis.x, 3);
    json_set_plain_fields(object, link_joint_fields, joint, &link_defaults);
    if (joint->mimic.joint) {
        json_set_plain_fields(json_object_get(object, "mimic"), mimic_fields, &joint->mimic, NULL);
    }
    return object;
}
