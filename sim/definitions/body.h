// A body as a scene or a command describes it.
//
//     BodyDefinition crate = body_defaults;
//     crate.shape = shape;
//     crate.properties.mass = 2;
//
// A definition owns nothing: what it points to must last until its command has applied.
#pragma once

#include "sim/definitions/contact.h"
#include "sim/definitions/shape.h"
#include "sim/physics/physics.h"

typedef struct Look Look;

// What a contact feels. A scene names these under `surfaces`.
typedef struct Surface {
    float friction, restitution, rolling_friction, spinning_friction;
} Surface;

typedef struct BodyProperties {
    Motion motion;
    float mass, density; // at most one is not zero
    bool has_center_of_mass, has_inertia;
    Vec3 center_of_mass; // in the body's frame
    Vec3 inertia;        // principal moments
    Quat inertia_rotation;
    Surface surface;
    Vec3 surface_velocity; // in the body's frame
    float linear_damping, angular_damping, gravity_scale;
    uint32_t groups, collides_with; // bit n is group n
    bool ccd, sensor, can_sleep, fixed_rotation;
} BodyProperties;

typedef enum BodyKey {
    BODY_SHAPE = 1 << 0,
    BODY_TAGS = 1 << 1,
    BODY_MASS = 1 << 2,
    BODY_DENSITY = 1 << 3,
    BODY_CENTER_OF_MASS = 1 << 4,
    BODY_INERTIA = 1 << 5,
    BODY_INERTIA_ROTATION = 1 << 6,
    BODY_SURFACE = 1 << 7,
    BODY_FRICTION = 1 << 8,
    BODY_RESTITUTION = 1 << 9,
    BODY_ROLLING_FRICTION = 1 << 10,
    BODY_SPINNING_FRICTION = 1 << 11,
    BODY_LINEAR_DAMPING = 1 << 12,
    BODY_ANGULAR_DAMPING = 1 << 13,
    BODY_GRAVITY_SCALE = 1 << 14,
    BODY_GROUPS = 1 << 15,
    BODY_COLLIDES_WITH = 1 << 16,
    BODY_CCD = 1 << 17,
    BODY_SENSOR = 1 << 18,
    BODY_CAN_SLEEP = 1 << 19,
    BODY_FIXED_ROTATION = 1 << 20,
    BODY_MOTION = 1 << 21,
    BODY_POSITION = 1 << 22,
    BODY_ROTATION = 1 << 23,
    BODY_VELOCITY = 1 << 24,
    BODY_ANGULAR_VELOCITY = 1 << 25,
    BODY_SURFACE_VELOCITY = 1 << 26,
    BODY_CONTACT = 1 << 28,
    BODY_EXCLUDE = 1 << 29,
} BodyKey;

typedef struct BodyDefinition {
    const char *name;   // NULL: the world names it "body_ID"
    const Shape *shape; // NULL: it collides with nothing
    const Look *look;   // NULL: look_plain
    List tags;          // of const char *
    const char *surface_name;
    BodyProperties properties;
    ContactRules contact;
    Pose pose;
    Vec3 velocity, angular_velocity;
    // A field is given if it differs from body_defaults, or if its BodyKey is here. That matters where it
    // overrides something: a `set` to zero velocity, or a named surface's friction.
    uint32_t given;
    const Source *source;
} BodyDefinition;

typedef struct NamedSurface {
    const char *name;
    Surface surface;
} NamedSurface;

extern const BodyDefinition body_defaults;

// The table of a definition's fields but for its name and look. It ends with a zeroed entry.
typedef struct BodyField {
    BodyKey key;
    const char *name;
    size_t offset, size;
    double low, high; // if they differ, it is floats in this range
} BodyField;

extern const BodyField body_fields[];

// The BodyKey of each field that is given.
uint32_t body_given_keys(const BodyDefinition *body);
// Whether every value is usable.
bool body_definition_check(const BodyDefinition *body, Error *error);
// Changes `properties` by the keys that `change` was given. `named` is its surface, if it names one.
void body_properties_update(BodyProperties *properties, const BodyDefinition *change, const Surface *named);

// By Motion. Ends with NULL.
extern const char *const motion_names[];
const char *motion_name(Motion motion);
