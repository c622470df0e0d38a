// A vertex's share of a triangle has four corners: the vertex, the middles of its two edges, and the
// centroid. A flattened ball is convex, so it holds that share if it holds the corners. With r the furthest
// that any lies along the surface and h the furthest off it, a ball of radius r / cos a and half thickness h
// / sin a does, for any a.
#include "sim/features/terrain/splat_sizes.h"

// For an a of 25 degrees, since overlap costs more to draw than thickness.
static const float radius_factor = 1.104f;
static const float thickness_factor = 2.367f;

static void reach(ModelVertex *vertex, Vec3 offset) {
    float height = vec3_dot(offset, vertex->normal);
    float distance = vec3_length(vec3_sub(offset, vec3_scale(vertex->normal, height)));
    vertex->uv[0] = MAX(vertex->uv[0], radius_factor * distance);
    vertex->uv[1] = MAX(vertex->uv[1], thickness_factor * fabsf(height));
}

void splats_size_to_cover(ModelVertex *vertices, size_t vertex_count, const uint32_t *indices,
                          size_t index_count) {
    for (size_t i = 0; i < vertex_count; i++) {
        vertices[i].uv[0] = vertices[i].uv[1] = 0;
        vertices[i].normal = vec3_is_zero(vertices[i].normal) ? vec3_make(0, 0, 1) : vertices[i].normal;
    }
    for (size_t i = 0; i < index_count; i++) {
        const uint32_t *triangle = indices + i / 3 * 3;
        ModelVertex *vertex = &vertices[indices[i]];
        Vec3 first_edge = vec3_sub(vertices[triangle[(i + 1) % 3]].position, vertex->position);
        Vec3 second_edge = vec3_sub(vertices[triangle[(i + 2) % 3]].position, vertex->position);
        reach(vertex, vec3_scale(first_edge, 0.5f));
        reach(vertex, vec3_scale(second_edge, 0.5f));
        reach(vertex, vec3_scale(vec3_add(first_edge, second_edge), 1.0f / 3));
    }
}
