// Works out what a mesh is drawn with, from its body, its paint, its file's own material and the stage.
#pragma once

#include "render_offscreen/geometry/mesh.h"
#include "render_offscreen/gl/program.h"
#include "sim/definitions/stage.h"
#include "sim/world/entity.h"

// All that must be equal for two meshes to share a draw. It has no padding and its pointers are the
// stage's and the assets' own, so equal materials are equal bytes.
typedef struct DrawMaterial {
    const Asset *maps[MAP_COUNT];
    const TextureMapping *mappings[MAP_COUNT]; // for the maps that a glTF file gave, or NULL
    const View *view;                          // shown instead of a colour map
    const NamedShader *shader;
    Variant variant;
    float uv_scale[2];
    float specular, shininess, reflection, cutoff;
    float metallic, roughness, normal_scale, occlusion_strength;
    Vec3 specular_color, emissive; // linear
    float parameters[SHADER_PARAMETER_COUNT];
    bool pixelated, casts_shadows;
    bool is_sensed; // shows in depth, ids and normals
    bool mirrored;
    uint32_t unused;
} DrawMaterial;

#define VARIANT_DETAIL_MAPS                                                                                  \
    (VARIANT_ROUGHNESS_MAP | VARIANT_NORMAL_MAP | VARIANT_OCCLUSION_MAP | VARIANT_EMISSION_MAP)

// Whether a surface is the same all over, so that a box or a sphere can be drawn by its shortcut.
static inline bool variant_is_plain(Variant variant) {
    return !(variant &
             (VARIANT_TEXTURED | VARIANT_DETAIL_MAPS | VARIANT_USER_SURFACE | VARIANT_DOUBLE_SIDED));
}

// Whether a surface is sure to hide what lies behind it.
static inline bool variant_is_solid(Variant variant) {
    return !(variant & (VARIANT_CUTOUT | VARIANT_BLENDED | VARIANT_USER_SURFACE));
}

// `body` is NULL for scenery. `color` receives linear light and alpha.
DrawMaterial draw_material_resolve(const Stage *stage, const Body *body, const Paint *paint, const Mesh *mesh,
                                   float color[4]);
// If the paint is at most an opaque colour, on a primitive that is no plane and a body that is no sensor,
// sets `color` and returns true. The material then depends on the mesh alone.
bool draw_material_is_usual(const Stage *stage, const Body *body, const Paint *paint, const Mesh *mesh,
                            float color[4]);
// For the bodies of another run, drawn over this one.
DrawMaterial draw_material_ghost(const Mesh *mesh, float color[4]);

// `child`, with what it leaves out taken from `parent`.
Paint paint_inherit(const Paint *parent, const Paint *child);
