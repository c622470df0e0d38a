#include "render_offscreen/geometry/splats.h"

#include "sim/math/bounds.h"

// As shares of a splat's radius.
static const float radius_margin = 1.02f;
static const float thickness_margin = 0.02f;

static float radius_of(const ModelVertex *splat) {
    return MAX(splat->uv[0], splat->uv[1]) * radius_margin;
}

Bounds splats_bounds(const Model *model) {
    Bounds bounds = bounds_empty();
    for (const ModelVertex *splat = model->vertices; splat < model->vertices + model->vertex_count; splat++) {
        bounds =
            bounds_union(bounds, bounds_grow((Bounds){splat->position, splat->position}, radius_of(splat)));
    }
    return bounds;
}

static long pack_signed(float value, float most) {
    return lrintf(CLAMP(value / 2 + 0.5f, 0, 1) * most);
}

PackedSplat *splats_pack(const Model *model, Extent extent) {
    PackedSplat *packed = NEW_ARRAY(PackedSplat, model->vertex_count);
    for (uint32_t i = 0; i < model->vertex_count; i++) {
        const ModelVertex *splat = &model->vertices[i];
        Vec3 offset = vec3_sub(splat->position, extent.center);
        for (int axis = 0; axis < 3; axis++) {
            packed[i].position[axis] =
                (uint16_t)pack_signed((&offset.x)[axis] / (&extent.half.x)[axis], UINT16_MAX);
            packed[i].normal[axis] = (uint8_t)pack_signed((&splat->normal.x)[axis], UINT8_MAX);
        }
        float radius = radius_of(splat);
        packed[i].radius = (uint16_t)ceilf(radius / vec3_length(extent.half) * UINT16_MAX);
        packed[i].thickness = (uint8_t)ceilf(fminf(splat->uv[1] / radius + thickness_margin, 1) * UINT8_MAX);
        memcpy(packed[i].color, splat->color, sizeof splat->color);
    }
    return packed;
}
