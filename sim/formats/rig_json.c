#include "sim/formats/rig_json.h"

typedef enum ActuatorType {
    ACTUATOR_MOTOR,
    ACTUATOR_POSITION,
    ACTUATOR_VELOCITY,
    ACTUATOR_GENERAL
} ActuatorType;

static const char *const actuator_types[] = {"motor", "position", "velocity", "general", NULL};

static bool read_later(JsonReader *reader, Field field, json_t *object, void *target) {
    return !json_has(object, field.key) || json_read_field(reader, &field, object, target);
}

// The types are short ways to write a gain and a bias.
static bool finish_actuator(JsonReader *reader, json_t *object, void *target) {
    ActuatorDefinition *actuator = target;
    bool has_law = json_has(object, "gain") || json_has(object, "bias");
    ActuatorType type = has_law ? ACTUATOR_GENERAL : ACTUATOR_MOTOR;
    if (!read_later(reader, (Field){"type", FIELD_ENUM, .choices = actuator_types}, object, &type)) {
        return false;
    }
    bool is_servo = type == ACTUATOR_POSITION || type == ACTUATOR_VELOCITY;
    if ((has_law && type != ACTUATOR_GENERAL) || (json_has(object, "kp") && type != ACTUATOR_POSITION) ||
        (json_has(object, "kv") && !is_servo)) {
        return json_fail(
            reader, object, NULL,
            "\"kp\" is for the type \"position\", \"kv\" for that and \"velocity\", and \"gain\" and "
            "\"bias\" for \"general\"");
    }
    float kp = type == ACTUATOR_POSITION;
    float kv = type == ACTUATOR_VELOCITY;
    if (!read_later(reader, (Field){"kp", FIELD_FLOAT, .range = BETWEEN(1e-15, LARGEST_STRENGTH)}, object,
                    &kp) ||
        !read_later(reader, (Field)AMOUNT_FIELD("kv", 0, NULL), object, &kv)) {
        return false;
    }
    if (is_servo) {
        actuator_set_servo(&actuator->physics, kp, kv);
    }
    if (json_has(object, "time_constant") && !json_has(object, "dynamics")) {
        actuator->physics.dynamics = DYNAMICS_EXACT_FILTER;
    }
    const char *driven = actuator->joint    ? actuator->joint
                         : actuator->tendon ? actuator->tendon
                                            : actuator->link;
    actuator->name = actuator->name ? actuator->name : driven;
    return true;
}

#define ACTUATOR(member) offsetof(ActuatorDefinition, member)

static const Field actuator_fields[] = {
    NAME_FIELD("name", ACTUATOR(name), false, "By default that of what it drives"),
    {"type", FIELD_LATER, .json_schema = "{\"enum\":[\"motor\",\"position\",\"velocity\",\"general\"]}",
     .help =
         "What its control is: a force (the default), a position, a velocity, or as `gain` and `bias` say"},
    NAME_FIELD("joint", ACTUATOR(joint), false, "What it drives"),
    NAME_FIELD("tendon", ACTUATOR(tendon), false, "Or this"),
    NAME_FIELD("link", ACTUATOR(link), false, "Or this, at its pose, with `gear` as a force and a torque"),
    {"base", FIELD_BOOL, ACTUATOR(on_base), .help = "Or the floating base"},
    POSE_FIELDS(ACTUATOR(physics.site)),
    {"kp", FIELD_LATER, .json_schema = "{\"type\":\"number\"}", .help = "Force for each unit of error (1)"},
    {"kv", FIELD_LATER, .json_schema = "{\"type\":\"number\"}", .help = "Force for each unit of speed"},
    ACTUATOR_LAW_FIELDS(ACTUATOR(physics)),
    {"dynamics", FIELD_ENUM, ACTUATOR(physics.dynamics),
     .choices = (const char *const[]){"none", "integrator", "filter", "exact_filter", NULL},
     .help = "How its input follows its control; with a time_constant, exact_filter"},
    {"control", FIELD_FLOAT, ACTUATOR(control), .help = "At the start (0)"},
    {0},
};

static const Schema actuator_schema = {"actuator", actuator_fields, sizeof(ActuatorDefinition),
                                       .defaults = &actuator_defaults, .finish = finish_actuator};

static bool finish_step(JsonReader *reader, json_t *object, void *target) {
    (void)reader;
    ((TendonStepDefinition *)target)->physics.has_side = json_has(object, "side");
    return true;
}

#define STEP(member) offsetof(TendonStepDefinition, member)

static const Field step_fields[] = {
    NAME_FIELD("joint", STEP(joint), false, "Adds this joint's position to the length"),
    {"factor", FIELD_FLOAT, STEP(physics.factor), .help = "Multiplies that (1)"},
    OPTIONAL_NAME_FIELD("link", STEP(link),
                        "Or passes through a point of this link, or of the world if it is null"),
    POSE_FIELDS(STEP(physics.pose)),
    {"wrap", FIELD_ENUM, STEP(wrap), .choices = (const char *const[]){"none", "sphere", "cylinder", NULL},
     .help = "Goes round this there, if it is in the way"},
    AMOUNT_FIELD("radius", STEP(physics.radius), "Of what it wraps"),
    VEC3_FIELD("side", STEP(physics.side), false, "A point of the link, on the side that it passes"),
    {"pulley", FIELD_FLOAT, STEP(pulley), .range = BETWEEN(1e-6, 1e6),
     .help = "Or starts a branch, whose length is divided by this"},
    {0},
};

static const Schema step_schema = {"tendon_step", step_fields, sizeof(TendonStepDefinition),
                                   .defaults = &tendon_step_defaults, .finish = finish_step};

#define TENDON(member) offsetof(TendonDefinition, member)

static const Field tendon_fields[] = {
    NAME_FIELD("name", TENDON(name), true, "Unique in its robot"),
    {"path", FIELD_LIST, TENDON(path), .required = true, .schema = &step_schema, .help = "Joints, or places"},
    RANGE_FIELD("limits", TENDON(physics.limits), "The least and the most length"),
    AMOUNT_FIELD("limit_margin", TENDON(physics.limit_margin), "A limit acts from this far inside"),
    SOFTNESS_FIELD("limit_softness", TENDON(physics.limit_softness), "Of its limits"),
    AMOUNT_FIELD("stiffness", TENDON(physics.stiffness), "Of its spring"),
    RANGE_FIELD("spring_lengths", TENDON(physics.spring_lengths),
                "Between which that is slack; by default its length at rest"),
    AMOUNT_FIELD("damping", TENDON(physics.damping), "Force against each unit of speed"),
    AMOUNT_FIELD("friction", TENDON(physics.friction), "The force that it resists moving with"),
    SOFTNESS_FIELD("friction_softness", TENDON(physics.friction_softness),
                   "Lets it creep under a smaller force"),
    {0},
};

static const Schema tendon_schema = {"tendon", tendon_fields, sizeof(TendonDefinition),
                                     .defaults = &tendon_defaults};

#define COUPLING(member) offsetof(CouplingDefinition, member)

static const Field coupling_fields[] = {
    NAME_FIELD("joint", COUPLING(joint), false, "The joint that follows"),
    NAME_FIELD("tendon", COUPLING(tendon), false, "Or the tendon"),
    NAME_FIELD("leader", COUPLING(leader), false, "Another of its kind; without one it is held"),
    PADDED_FIELD("coefficients", COUPLING(physics.coefficients), 5,
                 "Of the polynomial that gives its travel from the leader's, the constant first ([0, 1])"),
    SOFTNESS_FIELD("softness", COUPLING(physics.softness), "Of the coupling"),
    {0},
};

static const Schema coupling_schema = {"coupling", coupling_fields, sizeof(CouplingDefinition),
                                       .defaults = &coupling_defaults};

static const Field fluid_fields[] = {
    AMOUNT_FIELD("density", offsetof(Fluid, density), "Kilograms a cubic metre"),
    AMOUNT_FIELD("viscosity", offsetof(Fluid, viscosity), "Pascal seconds"),
    VEC3_FIELD("wind", offsetof(Fluid, wind), false, "Its velocity"),
    {0},
};

static const Schema fluid_schema = {"fluid", fluid_fields, sizeof(Fluid)};

#define RIG(member) offsetof(RigDefinition, member)

static const Field rig_fields[] = {
    {"prefix", FIELD_STRING, RIG(prefix), .help = "Of the names of its parts (\"NAME/\")"},
    {"base_meets_children", FIELD_BOOL, RIG(base_meets_children),
     .help = "With self_collision, a fixed base collides with its children too"},
    {"parents_meet_children", FIELD_BOOL, RIG(parents_meet_children), .help = "And so do all links"},
    {"integrator", FIELD_ENUM, RIG(integrator),
     .choices = (const char *const[]){"conserving", "euler", "implicitfast", "rk4", NULL},
     .help = "The default keeps momentum and is stable at any gain; the others are MuJoCo's"},
    {"fluid", FIELD_OBJECT, RIG(fluid), .schema = &fluid_schema, .help = "That drags its links"},
    {"tendons", FIELD_LIST, RIG(tendons), .schema = &tendon_schema,
     .help = "Lengths that follow from its joints"},
    {"couplings", FIELD_LIST, RIG(couplings), .schema = &coupling_schema,
     .help = "Equalities between joints or tendons"},
    {"actuators", FIELD_LIST, RIG(actuators), .schema = &actuator_schema,
     .help = "What the `control` command drives"},
    {"sensors", FIELD_LIST, RIG(sensors), .schema = &sensor_schema, .help = "On its own links"},
    {0},
};

const Schema rig_schema = {"rig", rig_fields, sizeof(RigDefinition)};

// Two things depend on whether a key is there, and not only on its value.
json_t *rig_to_json(const RigDefinition *rig, const char *prefix) {
    json_t *keys = struct_to_json(&rig_schema, rig, prefix);
    for (size_t i = 0; i < rig->actuators.count; i++) {
        json_t *actuator = json_array_get(json_object_get(keys, "actuators"), i);
        if (json_has(actuator, "time_constant") && !json_has(actuator, "dynamics")) {
            json_object_set_new(actuator, "dynamics", json_string("none"));
        }
    }
    for (size_t i = 0; i < rig->tendons.count; i++) {
        List path = ((const TendonDefinition *)rig->tendons.items)[i].path;
        const json_t *steps = json_object_get(json_array_get(json_object_get(keys, "tendons"), i), "path");
        for (size_t j = 0; j < path.count; j++) {
            const TendonStep *step = &((const TendonStepDefinition *)path.items)[j].physics;
            json_object_del(json_array_get(steps, j), "side");
            if (step->has_side) {
                json_object_set_new(json_array_get(steps, j), "side", json_of_floats(&step->side.x, 3));
            }
        }
    }
    return keys;
}
