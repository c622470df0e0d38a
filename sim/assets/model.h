// Geometry with materials. It is in metres, with the file's node transforms applied, and with neither the
// `scale` nor the `up` of a scene: those are in model_transform.h.
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "sim/assets/asset.h"
#include "sim/assets/physical_material.h"

typedef struct ModelVertex {
    Vec3 position;
    Vec3 normal;      // of unit length, except in lines
    float uv[2];      // (0, 0) is the top left corner of a texture, which repeats
    uint8_t color[4]; // sRGB and alpha, to multiply the material's; 255s if the file has none
} ModelVertex;

// What few models need of a vertex.
typedef struct VertexDetail {
    Vec3 tangent;
    float handedness; // the bitangent is this times normal x tangent; 0 with no tangent
    float second_uv[2];
} VertexDetail;

typedef enum AlphaMode {
    ALPHA_OPAQUE,
    ALPHA_CUTOUT,
    ALPHA_BLEND
} AlphaMode;

typedef struct ModelMaterial {
    const char *name;
    Color color;          // multiplies the texture
    const Asset *texture; // an image or NULL; a placeholder under the missing name if it was not found
    float specular;       // strength, 0..1
    float shininess;      // Blinn-Phong exponent
    Color emissive;
    AlphaMode alpha_mode;
    float alpha_cutoff;
    bool double_sided;
    bool is_default; // the file gave none, so the body's own colour should show

    // From glTF, or else NULL. It takes the place of `specular` and `shininess`.
    const PhysicalMaterial *physical;
    const Asset *maps[MAP_COUNT]; // its pictures, as `texture` is; the first is `texture`
} ModelMaterial;

// Plain white, with `is_default` set.
extern const ModelMaterial model_default_material;

typedef struct ModelPart {
    uint32_t first_index, index_count;
    ModelMaterial material;
    bool is_faceted; // each triangle is lit by its own normal, and the vertices' mean nothing
    bool has_tangents;
} ModelPart;

typedef enum UpAxis {
    UP_UNSTATED,
    UP_Y,
    UP_Z,
    UP_X // the importer has turned the geometry to Y up
} UpAxis;

typedef enum ModelPrimitive {
    MODEL_TRIANGLES, // anticlockwise from outside
    MODEL_LINES,
    // No indices, and one part. Each vertex stands for the surface within a flattened ball round it, whose
    // radius and half thickness are its `uv`.
    MODEL_SPLATS
} ModelPrimitive;

typedef struct Model {
    ModelPrimitive primitive;
    const ModelVertex *vertices; // a position repeats where normals or UVs differ
    uint32_t vertex_count;
    const uint32_t *indices; // into all of `vertices`, whatever the part
    uint32_t index_count;
    const ModelPart *parts; // at least one; in order, and together they cover `indices`
    uint32_t part_count;
    UpAxis up; // what the format states

    // From glTF, or else NULL.
    const struct ModelTree *tree; // the nodes and clips; the arrays above show it at rest
    const VertexDetail *details;  // one for each vertex, if any part needs them

    // These follow from the rest.
    Bounds bounds;
    bool has_vertex_colors;
    bool is_closed; // every edge has a face on each side, so no back face can be seen from outside
    // Of the primitives' positions alone. State hashes use this, since the asset's id covers looks too.
    Hash shape_hash;
} Model;

// Copies generated geometry, and works out the fields that follow from the rest. With no parts it has one, in
// the default material. Zero normals are computed from the faces. `library` may be NULL.
const Asset *model_asset_create(AssetLibrary *library, const char *name, const Model *model, Error *error);
