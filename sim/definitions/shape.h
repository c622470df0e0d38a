// A body's geometry: immutable, reference-counted, and shared among bodies, worlds and threads.
#pragma once

#include "base/hash.h"
#include "sim/assets/model_transform.h"
#include "sim/formats/scene_reader.h"
#include "sim/physics/collider.h"

typedef enum ShapeType {
    SHAPE_PLANE,
    SHAPE_BOX,
    SHAPE_SPHERE,
    SHAPE_CAPSULE,
    SHAPE_CYLINDER,
    SHAPE_CONE, // centred on half its height, with its tip at +Z
    SHAPE_HULL,
    SHAPE_MESH,
    SHAPE_HEIGHTFIELD,
    SHAPE_COMPOUND,
    SHAPE_TERRAIN,
} ShapeType;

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
    Vec3 size;            // box: full extents
    float radius, height; // along Z; a capsule's height is its straight part
    List points;          // of Vec3: a hull's, in the body's frame
    const Asset *file;    // hull, mesh: the model to draw; NULL for a hull of `points`
    ModelPlacement placement;
    Heightfield heightfield;
    const Terrain *terrain;
    List children; // of ShapeChild

    Bounds bounds;            // in the body's frame; empty for a plane
    Hash hash;                // of all that collides, and nothing that is only drawn
    const Collider *collider; // NULL if it is only drawn
    MassProperties unit_mass; // at a density of 1
    bool decompose;           // mesh: collides as convex pieces, so that it can move
    json_t *source;           // pinned
    const char *text;         // of `source`
    Hash text_hash;

    RefCount references;
    Arena arena;
};

extern const Schema shape_schema;

// The reader's arena keeps the shape alive.
const Shape *shape_read(JsonReader *reader, json_t *object);
// A custom field that stores a `const Shape *`.
FieldRead shape_read_field;

const Shape *shape_retain(const Shape *shape);
void shape_release(const Shape *shape);
// For arena_defer.
void shape_release_any(const void *shape);
// The highest point of the shape on the line through a point, where `up` is a unit vector in its frame.
bool shape_top_along(const Shape *shape, Vec3 through, Vec3 up, Vec3 *top);
const char *shape_type_name(ShapeType type);
