// How a body is drawn. A look is immutable and reference-counted, and never affects a simulation.
#pragma once

#include "sim/assets/model_transform.h"
#include "sim/definitions/material.h"

typedef struct Shape Shape;

// The keys `color`, `texture` and `material`. The first two override the material's own. What a visual
// leaves out comes from its parent.
typedef struct Paint {
    bool has_color;
    Color color;
    TextureSource texture;
    const char *material_name; // an entry of the stage's `materials`, or
    const Material *material;  // one given in place, or neither
} Paint;

// A node of a hierarchy of things to draw. It has a shape, a model or neither.
typedef struct Visual {
    const Shape *shape;
    const Asset *model;
    Pose pose;                // in its parent's frame
    ModelPlacement placement; // its scale applies to its children too
    Paint paint;
    List children; // of Visual
} Visual;

typedef struct Look {
    Paint paint;
    bool has_visuals; // they replace the body's shape; with none, the body is hidden
    List visuals;     // of Visual
    json_t *source;   // pinned
    RefCount references;
    Arena arena;
} Look;

extern const Schema look_schema, visual_schema;

// `object` holds only keys of look_schema, or none, and becomes `source`. The caller releases the result.
const Look *look_read(JsonReader *reader, json_t *object);

// Both accept NULL.
const Look *look_retain(const Look *look);
void look_release(const Look *look);
void look_release_any(const void *look); // for arena_defer
