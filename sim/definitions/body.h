// A body as a scene or a command describes it.
#pragma once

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

typedef struct NamedSurface {
    const char *name;
    Surface surface;
} NamedSurface;

// A body is read from several tables. Each of these fills a BodyDefinition, but for the last two.
extern const Schema body_schema;
extern const Schema body_physical_schema; // the shape, tags and properties, which a robot's link has too
extern const Schema body_motion_schema;   // `motion`, the pose and the velocities
extern const Schema surface_schema;

extern const BodyDefinition body_defaults;

// Reads the keys of body_physical_schema and of a look over what `body` holds, and sets its `source`.
// `moves` says that the body is dynamic whatever its keys are.
bool body_read_parts(JsonReader *reader, json_t *object, bool moves, BodyDefinition *body);
// Reads the keys of a look in `object`. The reader's arena keeps the result alive.
const Look *body_read_look(JsonReader *reader, json_t *object);

// The size of what a field of body_physical_schema stores, or 0 if that is not one of the properties.
size_t body_property_size(const Field *field);
// Changes `properties` by the keys that `change` was given. `named` is its surface, if it names one.
void body_properties_update(BodyProperties *properties, const BodyDefinition *change, const Surface *named);

const char *motion_name(Motion motion);
