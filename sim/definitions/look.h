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
    const char *clip;         // or NULL: a name or pattern of the model's clips, which loop from tick 0
    Pose pose;                // in its parent's frame
    ModelPlacement placement; // its scale applies to its children too
    Paint paint;
    List children; // of Visual
} Visual;

// Round all that is finite in a list of visuals, with models at rest.
Bounds visuals_bounds(List list);

// The parts of a look that can be changed apart. A set of them has bit `1 << part` for each.
typedef enum LookPart {
    LOOK_COLOR,
    LOOK_TEXTURE,
    LOOK_MATERIAL,
    LOOK_VISUAL,
    LOOK_PART_COUNT
} LookPart;

typedef struct Look {
    Paint paint;
    bool has_visuals; // they replace the body's shape; with none, the body is hidden
    List visuals;     // of Visual
    unsigned parts;   // those that it gives

    const Source *source;
    const struct Look *lenders[LOOK_PART_COUNT]; // in a merged look: the unmerged one that each part is from
    char *stored_text;                           // see formats/stored_text.h
    RefCount references;
    Arena arena;
} Look;

// Gives no part, and need not be released.
const Look *look_plain(void);
// The caller releases these. Channels are from 0 to 1. Textures, materials and visuals are read from
// documents.
const Look *look_of_color(Color color);
// `look` with the parts that `change` gives in place of its own, and without the set of parts `cleared`.
const Look *look_merge(const Look *look, const Look *change, unsigned cleared);

// Both accept NULL.
const Look *look_retain(const Look *look);
void look_release(const Look *look);
void look_release_any(const void *look); // for arena_defer
