#include "sim/definitions/body.h"

#include <float.h>

const char *const motion_names[] = {"static", "dynamic", "kinematic", NULL};

const char *motion_name(Motion motion) {
    return motion_names[motion];
}

const BodyDefinition body_defaults = {
    .properties = {.inertia_rotation.w = 1,
                   .surface.friction = 0.5F,
                   .gravity_scale = 1,
                   .groups = 1,
                   .collides_with = UINT32_MAX,
                   .can_sleep = true},
    .pose.rotation.w = 1,
};

#define AT(member) offsetof(BodyDefinition, member), sizeof(body_defaults.member)

const BodyField body_fields[] = {
    {BODY_SHAPE, "shape", AT(shape)},
    {BODY_TAGS, "tags", AT(tags)},
    {BODY_MASS, "mass", AT(properties.mass), 0, 1e30},
    {BODY_DENSITY, "density", AT(properties.density), 0, 1e20},
    {BODY_CENTER_OF_MASS, "center_of_mass", AT(properties.center_of_mass), -SCENE_MAX_MAGNITUDE,
     SCENE_MAX_MAGNITUDE},
    {BODY_INERTIA, "inertia", AT(properties.inertia), 0, 1e30},
    {BODY_INERTIA_ROTATION, "inertia_rotation", AT(properties.inertia_rotation), -2, 2},
    {BODY_SURFACE, "surface", AT(surface_name)},
    {BODY_FRICTION, "friction", AT(properties.surface.friction), 0, 1e3},
    {BODY_RESTITUTION, "restitution", AT(properties.surface.restitution), 0, 1},
    {BODY_ROLLING_FRICTION, "rolling_friction", AT(properties.surface.rolling_friction), 0, 1e3},
    {BODY_SPINNING_FRICTION, "spinning_friction", AT(properties.surface.spinning_friction), 0, 1e3},
    {BODY_SURFACE_VELOCITY, "surface_velocity", AT(properties.surface_velocity), -SCENE_MAX_MAGNITUDE,
     SCENE_MAX_MAGNITUDE},
    {BODY_LINEAR_DAMPING, "linear_damping", AT(properties.linear_damping), 0, 1e6},
    {BODY_ANGULAR_DAMPING, "angular_damping", AT(properties.angular_damping), 0, 1e6},
    {BODY_GRAVITY_SCALE, "gravity_scale", AT(properties.gravity_scale), -1e6, 1e6},
    {BODY_GROUPS, "group", AT(properties.groups)},
    {BODY_COLLIDES_WITH, "collides_with", AT(properties.collides_with)},
    {BODY_CCD, "ccd", AT(properties.ccd)},
    {BODY_SENSOR, "sensor", AT(properties.sensor)},
    {BODY_CAN_SLEEP, "can_sleep", AT(properties.can_sleep)},
    {BODY_FIXED_ROTATION, "fixed_rotation", AT(properties.fixed_rotation)},
    {BODY_MOTION, "motion", AT(properties.motion)},
    {BODY_POSITION, "position", AT(pose.position), -SCENE_MAX_MAGNITUDE, SCENE_MAX_MAGNITUDE},
    {BODY_ROTATION, "rotation", AT(pose.rotation), -2, 2},
    {BODY_VELOCITY, "velocity", AT(velocity), -FLT_MAX, FLT_MAX},
    {BODY_ANGULAR_VELOCITY, "angular_velocity", AT(angular_velocity), -FLT_MAX, FLT_MAX},
    {BODY_CONTACT, "contact", AT(contact.parts)},
    {BODY_EXCLUDE, "exclude", AT(contact.excluded)},
    {0},
};

static const void *value_of(const BodyDefinition *body, const BodyField *field) {
    return (const char *)body + field->offset;
}

uint32_t body_given_keys(const BodyDefinition *body) {
    uint32_t keys = body->given;
    keys |= body->properties.has_center_of_mass ? BODY_CENTER_OF_MASS : 0;
    keys |= body->properties.has_inertia ? BODY_INERTIA : 0;
    for (const BodyField *field = body_fields; field->key; field++) {
        if (memcmp(value_of(body, field), value_of(&body_defaults, field), field->size) != 0) {
            keys |= field->key;
        }
    }
    return keys;
}

bool body_definition_check(const BodyDefinition *body, Error *error) {
    for (const BodyField *field = body_fields; field->key; field++) {
        size_t count = field->low < field->high ? field->size / sizeof(float) : 0;
        if (!require_numbers(field->name, value_of(body, field), count, field->low, field->high, error)) {
            return false;
        }
    }
    uint32_t keys = body_given_keys(body);
    if ((keys & BODY_MASS) && (keys & BODY_DENSITY)) {
        return error_set(error, ERROR_INVALID, "give \"mass\" or \"density\", not both");
    }
    if ((unsigned)body->properties.motion > MOTION_KINEMATIC) {
        return error_set(error, ERROR_INVALID, "motion: expected static, dynamic or kinematic");
    }
    return (!body->name || require_name("name", body->name, error)) && require_tags(body->tags, error) &&
           require_rotation("rotation", body->pose.rotation, error) &&
           require_rotation("inertia_rotation", body->properties.inertia_rotation, error);
}

void body_properties_update(BodyProperties *properties, const BodyDefinition *change, const Surface *named) {
    if (named) {
        properties->surface = *named;
    }
    uint32_t keys = body_given_keys(change);
    size_t start = offsetof(BodyDefinition, properties);
    for (const BodyField *field = body_fields; field->key; field++) {
        if ((keys & field->key) && field->offset >= start && field->offset < start + sizeof *properties) {
            memcpy((char *)properties + (field->offset - start), value_of(change, field), field->size);
        }
    }
    properties->has_center_of_mass |= (keys & BODY_CENTER_OF_MASS) != 0;
    properties->has_inertia |= (keys & BODY_INERTIA) != 0;

    if (keys & (BODY_MASS | BODY_DENSITY)) {
        properties->mass = change->properties.mass;
        properties->density = change->properties.density;
        if (!(keys & BODY_MOTION) && properties->motion != MOTION_KINEMATIC) {
            properties->motion =
                properties->mass > 0 || properties->density > 0 ? MOTION_DYNAMIC : MOTION_STATIC;
        }
    }
}
