#include "sim/formats/joint_json.h"

#include "sim/formats/physics_fields.h"

#define PHYSICS(member) offsetof(JointDefinition, physics.member)
#define STRENGTH_RANGE BETWEEN(0, LARGEST_STRENGTH)

// clang-format off
#define LIMITS_FIELD(text) \
    {"limits", FIELD_CUSTOM, PHYSICS(limits), .read = read_limits, .json_schema = JSON_SCHEMA_NUMBERS(2), .help = text}
#define DAMPING_FIELD \
    {"damping", FIELD_FLOAT, PHYSICS(damping), .range = STRENGTH_RANGE, .help = "Effort against each unit of speed"}
#define FRICTION_FIELD \
    {"friction", FIELD_FLOAT, PHYSICS(friction), .range = STRENGTH_RANGE, .help = "The effort that it resists moving with"}
#define MOTOR_FIELD \
    {"motor", FIELD_OBJECT, offsetof(JointDefinition, motor), .schema = &motor_schema, .help = "Its motor at the start"}
// clang-format on

static bool read_limit_pair(JsonReader *reader, json_t *object, const char *key, const json_t *pair,
                            JointLimits *limits) {
    const json_t *low = json_array_get(pair, 0);
    const json_t *high = json_array_get(pair, 1);
    if (json_array_size(pair) != 2 || !json_is_number(low) || !json_is_number(high)) {
        return json_fail(reader, object, key, "expected limits as two numbers, [low, high]");
    }
    limits->low = (float)CLAMP(json_number_value(low), -SCENE_MAX_MAGNITUDE, SCENE_MAX_MAGNITUDE);
    limits->high = (float)CLAMP(json_number_value(high), -SCENE_MAX_MAGNITUDE, SCENE_MAX_MAGNITUDE);
    return limits->low <= limits->high ||
           json_fail(reader, object, key, "the low limit is above the high one");
}

static bool read_limits(JsonReader *reader, const Field *field, json_t *object, void *target) {
    return read_limit_pair(reader, object, field->key, json_object_get(object, field->key), target);
}

static const JointLimits no_limits = {1, -1};

bool axes_limits_read_field(JsonReader *reader, const Field *field, json_t *object, void *target) {
    const json_t *axes = json_object_get(object, field->key);
    if (json_array_size(axes) != 3) {
        return json_fail(reader, object, field->key,
                         "expected three items, each [low, high] or null for a free axis");
    }
    JointLimits *limits = target;
    for (size_t axis = 0; axis < 3; axis++) {
        const json_t *pair = json_array_get(axes, axis);
        limits[axis] = no_limits;
        if (!json_is_null(pair) && !read_limit_pair(reader, object, field->key, pair, &limits[axis])) {
            return false;
        }
    }
    return true;
}

static const Field frame_fields[] = {POSE_FIELDS(0), {0}};
static const Schema frame_schema = {"joint_frame", frame_fields, sizeof(Pose),
                                    .defaults = &(Pose){.rotation.w = 1}};

static const Field joint_fields[] = {
    NAME_FIELD("name", offsetof(JointDefinition, name), false, "Unique among joints; by default joint_ID"),
    OPTIONAL_NAME_FIELD("a", offsetof(JointDefinition, a.name), "A body, or null for the world"),
    OPTIONAL_NAME_FIELD("b", offsetof(JointDefinition, b.name),
                        "The other; the joint's position is b's relative to a"),
    VEC3_FIELD("anchor", offsetof(JointDefinition, anchor), false,
               "In the world at creation; by default b's position, or a's for a spring or a distance joint"),
    DIRECTION_FIELD("axis", offsetof(JointDefinition, axis),
                    "In the world at creation; by default Z, or X for a 6dof and Y for a wheel"),
    {"frame_a", FIELD_OBJECT, PHYSICS(frame_a), .schema = &frame_schema,
     .help = "In place of anchor and axis: the joint's frame in a's, with X as its axis"},
    {"frame_b", FIELD_OBJECT, PHYSICS(frame_b), .schema = &frame_schema, .help = "Likewise in b's"},
    {"break_force", FIELD_FLOAT, PHYSICS(break_force), .range = POSITIVE,
     .help = "It breaks under more newtons than this"},
    {"break_torque", FIELD_FLOAT, PHYSICS(break_torque), .range = POSITIVE,
     .help = "Likewise, in newton metres"},
    {"collide", FIELD_BOOL, PHYSICS(collide_connected),
     .help = "Whether a and b collide; by default only for a spring or a distance joint"},
    SOFTNESS_FIELD("softness", PHYSICS(softness), "Of what it locks"),
    {0},
};

typedef struct OptionalField {
    JointOption option;
    Field field;
} OptionalField;

static const OptionalField optional_fields[] = {
    {JOINT_TAKES_CONE, LIMITS_FIELD("[0, half angle] of the cone that b's axis stays in")},
    {JOINT_TAKES_TRAVEL, LIMITS_FIELD("The least and the most position")},
    {JOINT_TAKES_CONE,
     RANGE_FIELD("twist_limits", PHYSICS(twist_limits), "The least and the most turn about that axis")},
    {JOINT_TAKES_SPRING,
     {"stiffness", FIELD_FLOAT, PHYSICS(stiffness), .range = STRENGTH_RANGE,
      .help = "A spring toward position 0, in N/m or N m/rad"}},
    {JOINT_TAKES_SPRING, DAMPING_FIELD},
    {JOINT_TAKES_SIX_AXES,
     {"limits", FIELD_CUSTOM, PHYSICS(axis_limits[0]), .read = read_limits,
      .json_schema = JSON_SCHEMA_NUMBERS(2), .help = "In place of linear_limits: along `axis` alone"}},
    {JOINT_TAKES_SIX_AXES,
     {"linear_limits", FIELD_CUSTOM, PHYSICS(axis_limits[0]), .read = axes_limits_read_field,
      .json_schema = AXES_LIMITS_SCHEMA,
      .help = "Along the joint's X, Y and Z: each [low, high], or null for free (locked)"}},
    {JOINT_TAKES_SIX_AXES,
     {"angular_limits", FIELD_CUSTOM, PHYSICS(axis_limits[3]), .read = axes_limits_read_field,
      .json_schema = AXES_LIMITS_SCHEMA, .help = "Likewise, about them"}},
    {JOINT_TAKES_SIX_AXES,
     {"linear_stiffness", FIELD_FLOATS, PHYSICS(axis_stiffness[0]), .count = 3, .range = STRENGTH_RANGE,
      .help = "N/m"}},
    {JOINT_TAKES_SIX_AXES,
     {"angular_stiffness", FIELD_FLOATS, PHYSICS(axis_stiffness[3]), .count = 3, .range = STRENGTH_RANGE,
      .help = "N m/rad"}},
    {JOINT_TAKES_SIX_AXES,
     {"linear_damping", FIELD_FLOATS, PHYSICS(axis_damping[0]), .count = 3, .range = STRENGTH_RANGE,
      .help = "N s/m"}},
    {JOINT_TAKES_SIX_AXES,
     {"angular_damping", FIELD_FLOATS, PHYSICS(axis_damping[3]), .count = 3, .range = STRENGTH_RANGE,
      .help = "N m s/rad"}},
    {JOINT_TAKES_MOTOR | JOINT_TAKES_CONE, MOTOR_FIELD},
    {JOINT_TAKES_FRICTION, FRICTION_FIELD},
    {JOINT_TAKES_SPAN, VEC3_FIELD("anchor_b", offsetof(JointDefinition, anchor_b), false,
                                  "The end on b, in the world; by default b's position")},
    {JOINT_TAKES_SPAN,
     {"length", FIELD_FLOAT, PHYSICS(length), .range = BETWEEN(0, SCENE_MAX_MAGNITUDE),
      .help = "At rest; by default as it is at creation"}},
    {JOINT_TAKES_ROPE, {"rope", FIELD_BOOL, offsetof(JointDefinition, rope), .help = "It may go slack"}},
    {JOINT_TAKES_STEERING,
     DIRECTION_FIELD("up", offsetof(JointDefinition, up), "In the world at creation; by default Z")},
    // After the motor, which it is kept in.
    {JOINT_TAKES_STEERING,
     {"steering", FIELD_FLOAT, offsetof(JointDefinition, motor.steering), .range = ANGLE_RANGE,
      .help = "The angle about `up` that it is held at, until it is steered"}},
    {JOINT_TAKES_GEARING,
     NAME_FIELD("joint_a", offsetof(JointDefinition, geared[0]), true, "An earlier hinge, slider or wheel")},
    {JOINT_TAKES_GEARING, NAME_FIELD("joint_b", offsetof(JointDefinition, geared[1]), true, "Another")},
    {JOINT_TAKES_GEARING, RATIO_FIELD(PHYSICS(ratio))},
};

static const Schema *joint_variants[JOINT_TYPE_COUNT + 1];

// Each type's keys and defaults follow from its entry in the table of joints.
__attribute__((constructor)) static void derive_variants(void) {
    static Schema variants[JOINT_TYPE_COUNT];
    static Field fields[JOINT_TYPE_COUNT][COUNT_OF(optional_fields) + 1];
    static JointDefinition defaults[JOINT_TYPE_COUNT];
    for (int type = 0; type < JOINT_TYPE_COUNT; type++) {
        const JointKind *kind = &joint_kinds[type];
        size_t count = 0;
        for (size_t i = 0; i < COUNT_OF(optional_fields); i++) {
            if (kind->options & optional_fields[i].option) {
                fields[type][count++] = optional_fields[i].field;
            }
        }
        defaults[type] = joint_defaults((JointType)type);
        variants[type] = (Schema){
            .tag = kind->name, .fields = fields[type], .defaults = &defaults[type], .help = kind->help};
        joint_variants[type] = &variants[type];
    }
}

static bool check_gear_keys(JsonReader *reader, json_t *object) {
    for (const char *const *key = (const char *[]){"a", "b", "anchor", "axis", "frame_a", "frame_b", NULL};
         *key; key++) {
        if (json_has(object, *key)) {
            return json_fail(reader, object, *key, "a gear takes its bodies and axes from its two joints");
        }
    }
    return true;
}

static bool check_turning_keys(JsonReader *reader, json_t *object, const JointDefinition *joint) {
    const PhysicsJoint *physics = &joint->physics;
    if (joint->motor.mode != MOTOR_OFF &&
        (joint->motor.mode == MOTOR_ROTATION) != (physics->type == JOINT_BALL)) {
        return json_fail(reader, object, "motor",
                         "a ball's motor takes a \"rotation\" or \"euler_deg\", and no other joint's does");
    }
    if (physics->twist_limits.low < -LARGEST_ANGLE || physics->twist_limits.high > LARGEST_ANGLE) {
        return json_fail(reader, object, "twist_limits", "these are radians, within half a turn either way");
    }
    if (joint->has_frames && json_has(object, "up")) {
        return json_fail(reader, object, "up", "with frames, a wheel's up is frame_a's Z");
    }
    return physics->type != JOINT_WHEEL || wheel_has_up(joint) ||
           json_fail(reader, object, NULL,
                     "a wheel's \"axis\" is its axle, and \"up\" (Z) cannot lie along it");
}

static bool check_joint_keys(JsonReader *reader, json_t *object, const JointDefinition *joint) {
    if (joint->physics.type == JOINT_GEAR) {
        return check_gear_keys(reader, object);
    }
    if (text_equal(joint->a.name, joint->b.name)) {
        return json_fail(reader, object, NULL,
                         "\"a\" and \"b\" must be two different bodies, or a body and null");
    }
    if (joint->has_frames &&
        (json_has(object, "anchor") || json_has(object, "anchor_b") || json_has(object, "axis"))) {
        return json_fail(reader, object, NULL,
                         "give \"anchor\" and \"axis\", or \"frame_a\" and \"frame_b\", not both");
    }
    if (joint->physics.type == JOINT_SPRING && !json_has(object, "stiffness")) {
        return json_fail(reader, object, NULL, "\"stiffness\" is missing; a spring needs it, in N/m");
    }
    if (joint->physics.type == JOINT_SPRING && json_has(object, "axis") &&
        (json_has(object, "length") || json_has(object, "anchor_b"))) {
        return json_fail(
            reader, object, "axis",
            "a spring along an axis rests where it is created, and takes no \"length\" or \"anchor_b\"");
    }
    if (json_has(object, "limits") && json_has(object, "linear_limits")) {
        return json_fail(reader, object, "limits", "give \"limits\" or \"linear_limits\", not both");
    }
    JointLimits range = joint->physics.limits;
    if (joint->physics.type == JOINT_BALL && json_has(object, "limits") &&
        (range.low > 0 || range.high < 0)) {
        return json_fail(reader, object, "limits", "a ball's limits are a cone, [0, half angle]");
    }
    return !(joint->rope && json_has(object, "limits")) ||
           json_fail(reader, object, "rope", "give \"rope\" or \"limits\", not both");
}

static bool finish_joint(JsonReader *reader, json_t *object, void *target) {
    JointDefinition *joint = target;
    joint->source = source_keep(reader->arena, object);
    joint->has_frames = json_has(object, "frame_a") || json_has(object, "frame_b");
    joint->has_anchor = json_has(object, "anchor");
    joint->has_anchor_b = json_has(object, "anchor_b");
    joint->has_length = json_has(object, "length");
    joint->along_axis = joint->physics.type == JOINT_SPRING && json_has(object, "axis");
    return check_joint_keys(reader, object, joint) && check_turning_keys(reader, object, joint);
}

const Schema joint_schema = {
    "joint",
    joint_fields,
    sizeof(JointDefinition),
    .finish = finish_joint,
    .variants = joint_variants,
    .tag_key = "type",
    .tag_offset = PHYSICS(type),
};
