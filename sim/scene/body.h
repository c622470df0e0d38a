// A body as a scene or a command describes it.
#pragma once

#include "sim/scene/shape.h"

typedef struct Look Look;

typedef enum Motion {
    MOTION_STATIC,
    MOTION_DYNAMIC,
    MOTION_KINEMATIC
} Motion;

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
    float linear_damping, angular_damping, gravity_scale;
    uint32_t groups, collides_with; // bit n is group n
    bool ccd, sensor, can_sleep, fixed_rotation;
} BodyProperties;

typedef struct BodyDefinition {
    const char *name;   // NULL: the world names it "body_ID"
    const Shape *shape; // NULL: it collides with nothing
    const Look *look;   // never NULL
    List tags;          // of const char *
    const char *surface_name;
    BodyProperties properties;
    Pose pose;
    Vec3 velocity, angular_velocity;
    json_t *source; // pinned; tells which keys were given
} BodyDefinition;

extern const Schema body_schema;

const char *motion_name(Motion motion);
