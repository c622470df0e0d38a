// A body's geometry: immutable, reference-counted, and shared among bodies, worlds and threads.
//
//     const Shape *crate = shape_create(&(Shape){SHAPE_BOX, .size = {1, 1, 1}}, &error);
#pragma once

#include "base/hash.h"
#include "sim/assets/model_transform.h"
#include "sim/definitions/common.h"
#include "sim/physics/collider.h"

// The table of shapes: the type, its name, and the function of shape_geometry.c that gives it its collider.
// One without a function is generated as it is read. Its keys in a document are the Schema NAME_shape_schema.
#define SHAPE_TYPES(X)                                                                                       \
    X(SHAPE_PLANE, plane, build_plane)                                                                       \
    X(SHAPE_BOX, box, build_box)                                                                             \
    X(SHAPE_SPHERE, sphere, build_sphere)                                                                    \
    X(SHAPE_CAPSULE, capsule, build_capsule)                                                                 \
    X(SHAPE_CYLINDER, cylinder, build_cylinder)                                                              \
    X(SHAPE_CONE, cone, build_cone) /* centred on half its height, with its tip at +Z */                     \
    X(SHAPE_HULL, hull, build_hull)                                                                          \
    X(SHAPE_MESH, mesh, build_mesh)                                                                          \
    X(SHAPE_HEIGHTFIELD, heightfield, build_heightfield)                                                     \
    X(SHAPE_COMPOUND, compound, build_compound)                                                              \
    X(SHAPE_TERRAIN, terrain, NULL)                                                                          \
    X(SHAPE_LSYSTEM, lsystem, NULL) /* becomes a mesh */

#define SHAPE_ENUMERATOR(type, name, build) type,
typedef enum ShapeType {
    SHAPE_TYPES(SHAPE_ENUMERATOR)
} ShapeType;

// Smaller than this, a shape is lost in float32 rounding a few metres from the origin.
#define SHAPE_MIN_LENGTH 1e-6

typedef struct Shape Shape;
typedef struct Terrain Terrain;

typedef struct ShapeChild {
    const Shape *shape;
    Pose pose;
} ShapeChild;

typedef struct Heightfield {
    const float *heights; // metres, row by row; row 0 is at -Y and column 0 at -X
    int columns, rows;
    float size[2]; // centred on the body
} Heightfield;

struct Shape {
    ShapeType type;
    Vec3 size;                // box: full extents
    float radius, height;     // along Z; a capsule's height is its straight part
    List points;              // of Vec3: a hull's, in the body's frame
    const Asset *asset;       // a mesh's model or decomposition, or a hull in place of `points`
    ModelPlacement placement; // of that asset
    Heightfield heightfield;
    List children; // of ShapeChild

    // These follow from the above.
    const Asset *file; // hull, mesh: the model to draw; NULL for a hull of `points`
    const Terrain *terrain;
    Bounds bounds;            // in the body's frame; empty for a plane
    Hash hash;                // of all that collides, and nothing that is only drawn
    const Collider *collider; // NULL if it is only drawn
    MassProperties unit_mass; // at a density of 1
    bool decompose;           // mesh: collides as convex pieces, so that it can move

    const Source *source;
    Hash text_hash;    // of its source
    char *stored_text; // see formats/stored_text.h
    RefCount references;
    Arena arena;
};

// Copies what `draft` gives of the first group of fields. The caller releases the result.
const Shape *shape_create(const Shape *draft, Error *error);
// For readers, which fill a shape in place: works out the second group. What that needs goes in `arena`.
bool shape_build(Shape *shape, Arena *arena, Error *error);

const Shape *shape_retain(const Shape *shape);
void shape_release(const Shape *shape);
// For arena_defer.
void shape_release_any(const void *shape);
// Whether it is made of convex solids, as a plane or a mesh of triangles is not. Accepts NULL.
bool shape_is_solid(const Shape *shape);
// The highest point of the shape on the line through a point, where `up` is a unit vector in its frame.
// False if there is none, as for a shape that is only drawn.
bool shape_top_along(const Shape *shape, Vec3 through, Vec3 up, Vec3 *top);
const char *shape_type_name(ShapeType type);
