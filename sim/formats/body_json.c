#include "sim/formats/body_json.h"

#include <string.h>

#include "sim/definitions/look.h"
#include "sim/formats/contact_json.h"
#include "sim/formats/json_fields.h"
#include "sim/formats/look_json.h"
#include "sim/formats/shape_json.h"

#define PROPERTY(member) offsetof(BodyDefinition, properties.member)
#define UP_TO(high) BETWEEN(0, high)

// clang-format off
#define SURFACE_FIELDS(at) \
    {"friction", FIELD_FLOAT, (at) + offsetof(Surface, friction), .range = UP_TO(1e3), \
     .help = "A contact uses the geometric mean of its two bodies' (0.5)"}, \
    {"restitution", FIELD_FLOAT, (at) + offsetof(Surface, restitution), .range = UP_TO(1), \
     .help = "A contact uses the larger of its two bodies' (0)"}, \
    {"rolling_friction", FIELD_FLOAT, (at) + offsetof(Surface, rolling_friction), .range = UP_TO(1e3), \
     .help = "Metres: the most torque against rolling for each newton of load (0)"}, \
    {"spinning_friction", FIELD_FLOAT, (at) + offsetof(Surface, spinning_friction), .range = UP_TO(1e3), \
     .help = "Likewise, against spinning about the contact's normal (0)"}
// clang-format on

static const Field surface_fields[] = {SURFACE_FIELDS(0), {0}};

const Schema surface_schema = {"surface", surface_fields, sizeof(Surface),
                               .defaults = &body_defaults.properties.surface};

bool body_read_groups(JsonReader *reader, const Field *field, json_t *object, void *target) {
    const json_t *value = json_object_get(object, field->key);
    size_t count = json_is_array(value) ? json_array_size(value) : 1;
    uint32_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_is_array(value) ? json_array_get(value, i) : value;
        double group = json_number_value(item);
        if (!json_is_number(item) || group < 0 || group > 31 || group != floor(group)) {
            return json_fail(reader, object, field->key, "expected a group from 0 to 31, or a list of them");
        }
        bits |= 1U << (int)group;
    }
    *(uint32_t *)target = bits;
    return true;
}

static const Field physical_fields[] = {
    {"shape", FIELD_CUSTOM, offsetof(BodyDefinition, shape), .read = shape_read_field,
     .schema = &shape_schema, .help = "What it collides as, and is drawn as"},
    {"tags", FIELD_STRINGS, offsetof(BodyDefinition, tags), .help = "Words that rules can ask for"},
    {"mass", FIELD_FLOAT, PROPERTY(mass), .range = UP_TO(1e30),
     .help = "Kilograms. With no mass or density, a body is static"},
    {"density", FIELD_FLOAT, PROPERTY(density), .range = UP_TO(1e20), .help = "Kilograms a cubic metre"},
    VEC3_FIELD("center_of_mass", PROPERTY(center_of_mass), false,
               "In the body's frame; by default the shape's"),
    {"inertia", FIELD_FLOATS, PROPERTY(inertia), .count = 3, .range = UP_TO(1e30),
     .help = "Principal moments; by default the shape's"},
    {"inertia_rotation", FIELD_CUSTOM, PROPERTY(inertia_rotation), .read = scene_read_rotation,
     .json_schema = JSON_SCHEMA_NUMBERS(4), .help = "From the axes of `inertia` to the body's frame"},
    NAME_FIELD("surface", offsetof(BodyDefinition, surface_name), false,
               "One of the scene's `surfaces`; the keys below override it"),
    SURFACE_FIELDS(PROPERTY(surface)),
    {"linear_damping", FIELD_FLOAT, PROPERTY(linear_damping), .range = UP_TO(1e6),
     .help = "Speed falls as exp(-damping * seconds) (0)"},
    {"angular_damping", FIELD_FLOAT, PROPERTY(angular_damping), .range = UP_TO(1e6),
     .help = "Likewise, for turning (0)"},
    VEC3_FIELD("surface_velocity", PROPERTY(surface_velocity), false,
               "In its own frame: friction carries things along so, as a conveyor belt does"),
    {"gravity_scale", FIELD_FLOAT, PROPERTY(gravity_scale), .range = BETWEEN(-1e6, 1e6),
     .help = "Multiplies gravity (1)"},
    {"group", FIELD_CUSTOM, PROPERTY(groups), .read = body_read_groups, .json_schema = GROUPS_SCHEMA,
     .help = "The collision groups that it is in, from 0 to 31 (0)"},
    {"collides_with", FIELD_CUSTOM, PROPERTY(collides_with), .read = body_read_groups,
     .json_schema = GROUPS_SCHEMA, .help = "The groups that it meets (all); both bodies must agree"},
    {"ccd", FIELD_BOOL, PROPERTY(ccd), .help = "Never passes through thin things, however fast it moves"},
    {"sensor", FIELD_BOOL, PROPERTY(sensor), .help = "Reports enter and exit, and pushes nothing"},
    {"can_sleep", FIELD_BOOL, PROPERTY(can_sleep), .help = "False keeps it awake (true)"},
    {"fixed_rotation", FIELD_BOOL, PROPERTY(fixed_rotation), .help = "Contacts and joints cannot turn it"},
    {"contact", FIELD_CUSTOM, offsetof(BodyDefinition, contact.parts), .read = contact_read_field,
     .schema = &contact_schema,
     .json_schema = "{\"anyOf\":[{\"$ref\":\"#/$defs/contact\"},{\"type\":\"array\",\"items\":{\"$ref\":\"#/"
                    "$defs/contact\"}}]}",
     .help = "Makes its contacts soft, or gives them MuJoCo's rules; a list has one for each child of a "
             "compound"},
    {"exclude", FIELD_CUSTOM, offsetof(BodyDefinition, contact.excluded), .read = exclude_read_field,
     .json_schema = "{\"type\":\"array\",\"items\":{\"type\":\"string\"}}",
     .help = "Earlier bodies that it passes through"},
    {0},
};

const Schema body_physical_schema = {"body", physical_fields, sizeof(BodyDefinition),
                                     .defaults = &body_defaults};

static const Field motion_fields[] = {
    {"motion", FIELD_ENUM, PROPERTY(motion), .choices = motion_names,
     .help = "By default dynamic if it has a mass or a density, else static"},
    POSE_FIELDS(offsetof(BodyDefinition, pose)),
    VECTOR_FIELD("velocity", offsetof(BodyDefinition, velocity), false,
                 "Of the centre of mass, in the world frame"),
    VECTOR_FIELD("angular_velocity", offsetof(BodyDefinition, angular_velocity), false,
                 "Radians a second, in the world frame"),
    {0},
};

const Schema body_motion_schema = {"body", motion_fields, sizeof(BodyDefinition), .defaults = &body_defaults};

static void remember_look(Map *looks, Hash key, const Look *look) {
    look_release(map_put(looks, &key, sizeof key, look_retain(look)));
}

const Look *body_read_look(JsonReader *reader, json_t *object) {
    Map *looks = &scene_reader_of(reader)->looks;
    json_t *picked = schema_pick(&look_schema, object);
    Hash key = scene_reader_key(reader, picked);
    const Look *look = look_retain(map_get(looks, &key, sizeof key));
    bool needs_pins = !look || scene_reader_key(reader, source_json(look->source)) != key;
    if (!look) {
        look = look_read(reader, picked);
        if (look) {
            remember_look(looks, key, look);
            remember_look(looks, scene_reader_key(reader, source_json(look->source)), look);
        }
    }
    json_decref(picked);
    if (look) {
        arena_defer(reader->arena, look_release_any, look);
    }
    if (look && needs_pins) {
        json_object_update(object, source_json(look->source));
    }
    return look;
}

static bool names_type(const json_t *shape, const char *type) {
    return text_equal(json_string_value(json_object_get(shape, "type")), type);
}

// Returns a copy of the shape in which every mesh that does not say otherwise is decomposed, or NULL if
// there is no such mesh. It is a copy because a static body may share the original.
static json_t *with_meshes_decomposed(json_t *shape) {
    if (names_type(shape, "mesh") && !json_object_get(shape, "decompose")) {
        json_t *copy = json_copy(shape);
        json_object_set_new(copy, "decompose", json_true());
        return copy;
    }
    json_t *children = json_object_get(shape, "children");
    json_t *new_children = NULL;
    for (size_t i = 0; i < json_array_size(children); i++) {
        json_t *child_shape = with_meshes_decomposed(json_object_get(json_array_get(children, i), "shape"));
        if (child_shape) {
            new_children = new_children ? new_children : json_copy(children);
            json_t *child = json_copy(json_array_get(children, i));
            json_object_set_new(child, "shape", child_shape);
            json_array_set_new(new_children, i, child);
        }
    }
    json_t *copy = new_children ? json_copy(shape) : NULL;
    if (copy) {
        json_object_set_new(copy, "children", new_children);
    }
    return copy;
}

static bool asks_to_be_dynamic(const json_t *object) {
    const json_t *motion = json_object_get(object, "motion");
    if (motion) {
        return text_equal(json_string_value(motion), "dynamic");
    }
    return json_number_value(json_object_get(object, "mass")) > 0 ||
           json_number_value(json_object_get(object, "density")) > 0;
}

bool body_read_parts(JsonReader *reader, json_t *object, bool moves, BodyDefinition *body) {
    json_t *decomposed =
        moves || asks_to_be_dynamic(object) ? with_meshes_decomposed(json_object_get(object, "shape")) : NULL;
    if (decomposed) {
        json_object_set_new(object, "shape", decomposed);
    }
    if (!json_read_fields(reader, &body_physical_schema, object, body)) {
        return false;
    }
    if (json_object_get(object, "mass") && json_object_get(object, "density")) {
        return json_fail(reader, object, "density", "give \"mass\" or \"density\", not both");
    }
    body->look = body_read_look(reader, object);
    body->given = json_has(object, "euler_deg") ? BODY_ROTATION : 0;
    for (const BodyField *field = body_fields; field->key; field++) {
        body->given |= json_has(object, field->name) ? field->key : 0;
    }
    body->source = source_keep(reader->arena, object);
    return body->look != NULL;
}

static bool finish_body(JsonReader *reader, json_t *object, void *target) {
    BodyDefinition *body = target;
    if (!json_read_fields(reader, &body_motion_schema, object, body) ||
        !body_read_parts(reader, object, false, body)) {
        return false;
    }
    if (!body->shape && !body->look->has_visuals) {
        return json_fail(reader, object, NULL,
                         "\"shape\" is missing; a body needs it, unless it is only a \"visual\"");
    }
    bool is_static = !asks_to_be_dynamic(object) && body->properties.motion == MOTION_STATIC;
    if (is_static && !(vec3_is_zero(body->velocity) && vec3_is_zero(body->angular_velocity))) {
        scene_warn(reader, object, NULL,
                   "a static body cannot move; give it a \"mass\", or \"motion\": \"kinematic\"");
    }
    return true;
}

static const Field name_fields[] = {
    NAME_FIELD("name", offsetof(BodyDefinition, name), false, "Unique in its world; by default body_ID"),
    {0},
};

const Schema body_schema = {
    "body",
    name_fields,
    sizeof(BodyDefinition),
    .defaults = &body_defaults,
    .finish = finish_body,
    .also = (const Schema *const[]){&body_physical_schema, &body_motion_schema, &look_schema, NULL},
};

void body_keys_update(json_t *keys, json_t *overrides) {
    static const char *const alternatives[][2] = {
        {"mass", "density"}, {"density", "mass"}, {"rotation", "euler_deg"}, {"euler_deg", "rotation"}};
    for (size_t i = 0; i < COUNT_OF(alternatives); i++) {
        if (json_has(overrides, alternatives[i][0])) {
            json_object_del(keys, alternatives[i][1]);
        }
    }
    json_object_update(keys, overrides);
}

json_t *body_groups_to_json(uint32_t bits) {
    json_t *groups = json_array();
    for (int group = 0; group < 32; group++) {
        if (bits >> group & 1) {
            json_array_append_new(groups, json_integer(group));
        }
    }
    return groups;
}

json_t *body_field_to_json(const BodyDefinition *body, const BodyField *field) {
    const void *value = (const char *)body + field->offset;
    switch (field->key) {
    case BODY_SHAPE:
        return body->shape ? shape_to_json(body->shape) : NULL;
    case BODY_TAGS:
        return json_of_strings(body->tags);
    case BODY_CONTACT:
        return contacts_to_json(body->contact.parts, NULL);
    case BODY_EXCLUDE:
        return exclusions_to_json(body->contact.excluded, NULL);
    case BODY_SURFACE:
        return json_string(body->surface_name);
    case BODY_MOTION:
        return json_string(motion_name(body->properties.motion));
    case BODY_GROUPS:
    case BODY_COLLIDES_WITH:
        return body_groups_to_json(*(const uint32_t *)value);
    default:
        break;
    }
    if (field->size == sizeof(bool)) {
        return json_boolean(*(const bool *)value);
    }
    return field->size == sizeof(float) ? json_of_float(*(const float *)value)
                                        : json_of_floats(value, field->size / sizeof(float));
}

json_t *body_to_json(const BodyDefinition *body) {
    json_t *object = json_pack("{ss*}", "name", body->name);
    uint32_t keys = body_given_keys(body);
    for (const BodyField *field = body_fields; field->key; field++) {
        if (keys & field->key) {
            json_object_set_new(object, field->name, body_field_to_json(body, field));
        }
    }
    json_object_update_new(object, look_to_json(body->look ? body->look : look_plain()));
    return object;
}
