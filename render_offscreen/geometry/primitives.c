#include "render_offscreen/geometry/mesh_data.h"

// Seen from outside, `right` and `up` are those of the texture.
static void add_face(MeshData *data, Vec3 center, Vec3 right, Vec3 up) {
    Vec3 normal = vec3_normalize(vec3_cross(right, up));
    size_t first = data->vertices.count;
    for (int corner = 0; corner < 4; corner++) {
        float u = (float)(corner & 1);
        float v = (float)(corner >> 1);
        Vec3 offset = vec3_add(vec3_scale(right, u - 0.5f), vec3_scale(up, 0.5f - v));
        mesh_data_add_vertex(data, vec3_add(center, offset), normal, u, v);
    }
    mesh_data_add_triangle(data, first, first + 2, first + 3);
    mesh_data_add_triangle(data, first, first + 3, first + 1);
}

void mesh_data_square(MeshData *data) {
    add_face(data, vec3_make(0, 0, 0), vec3_make(2, 0, 0), vec3_make(0, 2, 0));
}

void mesh_data_box(MeshData *data) {
    static const struct {
        Vec3 right, up;
    } faces[] = {
        {{0, 1, 0}, {0, 0, 1}}, {{0, -1, 0}, {0, 0, 1}}, {{-1, 0, 0}, {0, 0, 1}},
        {{1, 0, 0}, {0, 0, 1}}, {{1, 0, 0}, {0, 1, 0}},  {{-1, 0, 0}, {0, 1, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(faces); i++) {
        add_face(data, vec3_scale(vec3_cross(faces[i].right, faces[i].up), 0.5f), faces[i].right,
                 faces[i].up);
    }
}

void mesh_data_box_corner(MeshData *data) {
    static const Vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const Vec3 tip = {0.5f, 0.5f, 0.5f};
    mesh_data_add_vertex(data, tip, axes[2], 0, 0);
    // Vertices 1 to 3 are one edge from the tip, and 4 to 6 are across each face from it.
    for (int axis = 0; axis < 3; axis++) {
        mesh_data_add_vertex(data, vec3_sub(tip, axes[axis]), axes[2], 0, 0);
    }
    for (size_t axis = 0; axis < 3; axis++) {
        mesh_data_add_vertex(data, vec3_sub(axes[axis], tip), axes[axis], 0, 0);
        mesh_data_add_triangle(data, 0, 1 + (axis + 1) % 3, 4 + axis);
        mesh_data_add_triangle(data, 1 + (axis + 2) % 3, 0, 4 + axis);
    }
}

// A point of a profile that is turned about Z.
typedef struct Ring {
    float radius, z;
    float normal_radius, normal_z;
    float v; // negative for an end cap, which shows the texture as a disc
} Ring;

// A multiple of 4, so that the mesh reaches as far as the true shape along X and Y.
static int segments_for(float tolerance) {
    return 4 * (int)ceil(PI / acos(1.0 - tolerance) / 4);
}

// Rings run from the top down. Each is joined to the one before, except the first.
static void add_ring(MeshData *data, int segments, Ring ring, const Ring *above) {
    size_t first = data->vertices.count;
    size_t stride = (size_t)segments + 1;
    for (int i = 0; i <= segments; i++) {
        // A pole has a vertex for each triangle, at the middle of its segment.
        float share = ((float)i + (ring.radius == 0 ? 0.5f : 0)) / (float)segments;
        float angle = 2 * (float)PI * (i == segments ? 0 : share);
        float x = -cosf(angle);
        float y = -sinf(angle);
        Vec3 position = {x * ring.radius, y * ring.radius, ring.z};
        Vec3 normal = {x * ring.normal_radius, y * ring.normal_radius, ring.normal_z};
        bool is_cap = ring.v < 0;
        mesh_data_add_vertex(data, position, normal,
                             is_cap ? 0.5f + 0.5f * position.x * ring.normal_z : share,
                             is_cap ? 0.5f - 0.5f * position.y : ring.v);
    }
    for (size_t low = first; above && low < first + (size_t)segments; low++) {
        if (ring.radius > 0) {
            mesh_data_add_triangle(data, low - stride, low, low + 1);
        }
        if (above->radius > 0) {
            mesh_data_add_triangle(data, low - stride, ring.radius > 0 ? low + 1 : low, low - stride + 1);
        }
    }
}

static void add_band(MeshData *data, int segments, Ring top, Ring bottom) {
    add_ring(data, segments, top, NULL);
    add_ring(data, segments, bottom, &top);
}

static void add_base(MeshData *data, int segments) {
    add_band(data, segments, (Ring){1, -0.5f, 0, -1, -1}, (Ring){0, -0.5f, 0, -1, -1});
}

void mesh_data_cylinder(MeshData *data, float tolerance) {
    int segments = segments_for(tolerance);
    add_band(data, segments, (Ring){0, 0.5f, 0, 1, -1}, (Ring){1, 0.5f, 0, 1, -1});
    add_band(data, segments, (Ring){1, 0.5f, 1, 0, 0}, (Ring){1, -0.5f, 1, 0, 1});
    add_base(data, segments);
}

void mesh_data_cone(MeshData *data, float tolerance) {
    int segments = segments_for(tolerance);
    float slope = sqrtf(0.5f);
    add_band(data, segments, (Ring){0, 0.5f, slope, slope, 0}, (Ring){1, -0.5f, slope, slope, 1});
    add_base(data, segments);
}

void mesh_data_capsule(MeshData *data, float height, float tolerance) {
    // The surface curves both ways, and the two errors add.
    int segments = segments_for(tolerance / 2);
    int steps = segments / 4;
    Ring above = {0};
    for (int half = 0; half < 2; half++) {
        for (int step = half == 1 && height == 0; step <= steps; step++) {
            int index = half * steps + step;
            float angle = (float)PI * (float)index / (float)(2 * steps);
            float radius = index % (2 * steps) == 0 ? 0 : sinf(angle);
            float v = (angle + (float)half * height) / ((float)PI + height);
            Ring ring = {radius, cosf(angle) + height * (0.5f - (float)half), radius, cosf(angle), v};
            add_ring(data, segments, ring, index > 0 ? &above : NULL);
            above = ring;
        }
    }
}
