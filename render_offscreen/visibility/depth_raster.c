// Coverage is by edge functions (Pineda, "A parallel algorithm for polygon rasterization", 1988). The edge
// from a to b has E(p) = (a.x - b.x)(p.y - a.y) - (a.y - b.y)(p.x - a.x), which is positive on its inner
// side. With vertices snapped to 1/256 of a texel it is a whole number, so neighbours share no texel and
// leave none out. Depth is the plane through the vertices as they were before snapping.
#include "render_offscreen/visibility/depth_raster.h"

// On other CPUs llvmpipe rounds differently.
#ifdef __x86_64__
#define KERNEL __attribute__((target("avx2,fma")))
#define HAS_INSTRUCTIONS (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#else
#define KERNEL
#define HAS_INSTRUCTIONS false
#endif

enum {
    LANES = DEPTH_RASTER_LANES,
    SUBTEXEL_BITS = 8,
    SUBTEXELS = 1 << SUBTEXEL_BITS
};

typedef float Floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t Ints __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

// From the centre of the first texel.
typedef struct Subtexel {
    int32_t x, y;
} Subtexel;

typedef struct Corner {
    Vec3 place; // in texels from the map's corner, and the depth
    Subtexel snapped;
} Corner;

// A texel is inside where `value`, carried there from the first texel by the steps, is not negative.
typedef struct Edge {
    int32_t value, across, down;
} Edge;

typedef struct DepthPlane {
    float at_origin, across, down;
} DepthPlane;

bool depth_raster_is_supported(void) {
    return HAS_INSTRUCTIONS;
}

static inline float apply_row(const float row[4], Vec3 point) {
    return row[0] * point.x + row[1] * point.y + row[2] * point.z + row[3];
}

// The comparisons turn what is no number into 0.
KERNEL static inline int32_t snap(float place, float size) {
    float within = place > 0 ? MIN(place, size) : 0;
    return (int32_t)rintf((within - 0.5f) * SUBTEXELS);
}

KERNEL static inline Corner project(const Frustum *frustum, Vec3 point) {
    float width = (float)frustum->camera.width;
    float height = (float)frustum->camera.height;
    float shrink = 1 / apply_row(frustum->to_clip[3], point);
    Vec3 place = {fmaf(apply_row(frustum->to_clip[0], point) * shrink, width / 2, width / 2),
                  fmaf(apply_row(frustum->to_clip[1], point) * shrink, height / 2, height / 2),
                  apply_row(frustum->to_clip[2], point) * shrink};
    return (Corner){place, {snap(place.x, width), snap(place.y, height)}};
}

// The band's texels whose centres lie from `low` up to, but not on, `high`. Its columns start a strip.
static inline PixelRect rect_between(const DepthBand *band, Subtexel low, Subtexel high) {
    return (PixelRect){{(low.x + SUBTEXELS - 1) >> SUBTEXEL_BITS & -LANES, (high.x - 1) >> SUBTEXEL_BITS},
                       {MAX((low.y + SUBTEXELS - 1) >> SUBTEXEL_BITS, band->rows.first),
                        MIN((high.y - 1) >> SUBTEXEL_BITS, band->rows.last)}};
}

static inline Subtexel least(Subtexel a, Subtexel b) {
    return (Subtexel){MIN(a.x, b.x), MIN(a.y, b.y)};
}

static inline Subtexel greatest(Subtexel a, Subtexel b) {
    return (Subtexel){MAX(a.x, b.x), MAX(a.y, b.y)};
}

// A centre that lies on the edge is inside if that is a left or a top one.
static inline Edge make_edge(Subtexel from, Subtexel to, int first_column, int first_row) {
    int32_t across = to.y - from.y;
    int32_t down = from.x - to.x;
    int64_t value = (int64_t)across * (first_column * SUBTEXELS - from.x) +
                    (int64_t)down * (first_row * SUBTEXELS - from.y);
    bool owns_ties = (across > 0) | ((across == 0) & (down > 0));
    return (Edge){(int32_t)((value - !owns_ties) >> SUBTEXEL_BITS), across, down};
}

static inline DepthPlane make_plane(Vec3 a, Vec3 b, Vec3 c) {
    Vec3 first = vec3_sub(a, b);
    Vec3 last = vec3_sub(c, a);
    float per_area = 1 / (first.x * last.y - first.y * last.x);
    float across = first.z * (last.y * per_area) - last.z * (first.y * per_area);
    float down = last.z * (first.x * per_area) - first.z * (last.x * per_area);
    return (DepthPlane){a.z - (across * (a.x - 0.5f) + down * (a.y - 0.5f)), across, down};
}

// sum += factor * by, rounded once. Compilers make one instruction of it.
KERNEL static inline void add_product(Floats *sum, float factor, const Floats *by) {
    Floats result;
    for (int lane = 0; lane < LANES; lane++) {
        result[lane] = fmaf(factor, (*by)[lane], (*sum)[lane]);
    }
    *sum = result;
}

// On the bits of depths, which have their order while they are positive. Those that are held always are.
KERNEL static inline void keep_greater(Ints *held, const Ints *offered) {
    Ints result = *held;
    for (int lane = 0; lane < LANES; lane++) {
        result[lane] = MAX(result[lane], (*offered)[lane]);
    }
    *held = result;
}

// Goes down one strip of columns after another.
KERNEL static inline void fill(const DepthBand *band, PixelRect rect, const Edge edges[3], DepthPlane plane) {
    const Ints lanes = {0, 1, 2, 3, 4, 5, 6, 7};
    const Floats zeros = {0};
    size_t stride = band->stride;
    for (int column = rect.columns.first; column <= rect.columns.last; column += LANES) {
        Ints steps = lanes + (column - rect.columns.first);
        Ints first = edges[0].value + steps * edges[0].across;
        Ints second = edges[1].value + steps * edges[1].across;
        Ints third = edges[2].value + steps * edges[2].across;
        Floats x = __builtin_convertvector(lanes + column, Floats);
        Floats y = zeros + (float)rect.rows.first;
        Floats in_row_0 = zeros + plane.at_origin;
        add_product(&in_row_0, plane.across, &x);
        float *texels = band->depths + (size_t)rect.rows.first * stride + column;
        for (int row = rect.rows.first; row <= rect.rows.last; row++, texels += stride) {
            Floats depths = in_row_0;
            add_product(&depths, plane.down, &y);
            Ints is_outside = (first | second | third) >> 31;
            Ints offered = (Ints)depths | is_outside;
            keep_greater((Ints *)texels, &offered);
            first += edges[0].down;
            second += edges[1].down;
            third += edges[2].down;
            y += 1;
        }
    }
}

KERNEL bool depth_raster_hides(const DepthBand *band, PixelRect rect, float nearest, float farthest) {
    // Snapping lets a steep triangle's plane run a little past its corners.
    float depth = nearest + (nearest - farthest) / 4 + 1e-5f * nearest;
    for (int column = rect.columns.first & -LANES; column <= rect.columns.last; column += LANES) {
        Ints is_open = {0};
        for (int row = rect.rows.first; row <= rect.rows.last; row++) {
            is_open |= *(const Floats *)(band->depths + (size_t)row * band->stride + column) < depth;
        }
        uint64_t words[sizeof is_open / sizeof(uint64_t)];
        memcpy(words, &is_open, sizeof words);
        if (words[0] | words[1] | words[2] | words[3]) {
            return false;
        }
    }
    return true;
}

// Its corners run so that its inside is that of each edge.
KERNEL static inline void draw_triangle(const DepthBand *band, const Corner *a, const Corner *b,
                                        const Corner *c) {
    PixelRect rect = rect_between(band, least(least(a->snapped, b->snapped), c->snapped),
                                  greatest(greatest(a->snapped, b->snapped), c->snapped));
    if (rect.rows.first > rect.rows.last) {
        return;
    }
    Edge edges[3] = {make_edge(a->snapped, b->snapped, rect.columns.first, rect.rows.first),
                     make_edge(b->snapped, c->snapped, rect.columns.first, rect.rows.first),
                     make_edge(c->snapped, a->snapped, rect.columns.first, rect.rows.first)};
    DepthPlane plane = make_plane(a->place, b->place, c->place);
    if (isfinite(plane.at_origin)) {
        fill(band, rect, edges, plane);
    }
}

KERNEL static inline bool is_hidden(const DepthBand *band, const Corner *corners, size_t count) {
    Subtexel low = corners[0].snapped;
    Subtexel high = low;
    float nearest = corners[0].place.z;
    float farthest = nearest;
    for (size_t i = 1; i < count; i++) {
        low = least(low, corners[i].snapped);
        high = greatest(high, corners[i].snapped);
        nearest = MAX(nearest, corners[i].place.z);
        farthest = MIN(farthest, corners[i].place.z);
    }
    return depth_raster_hides(band, rect_between(band, low, high), nearest, farthest);
}

// Twice the area, which is positive if the inside is that of each edge.
static inline int64_t signed_area(Subtexel a, Subtexel b, Subtexel c) {
    return (int64_t)(a.x - b.x) * (c.y - a.y) - (int64_t)(a.y - b.y) * (c.x - a.x);
}

KERNEL void depth_raster_draw(const DepthBand *band, const SmallMesh *mesh, const Affine *transform,
                              const DrawMaterial *material) {
    Corner corners[SMALL_MESH_MAX_VERTICES];
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        corners[i] = project(band->frustum, affine_point(transform, mesh->positions[i]));
    }
    if (mesh->vertex_count == 0 || is_hidden(band, corners, mesh->vertex_count)) {
        return;
    }
    bool is_double_sided = material->variant & VARIANT_DOUBLE_SIDED;
    for (const uint32_t *index = mesh->indices; index < mesh->indices + mesh->index_count; index += 3) {
        const Corner *a = &corners[index[0]];
        const Corner *b = &corners[index[1]];
        const Corner *c = &corners[index[2]];
        int64_t area = signed_area(a->snapped, b->snapped, c->snapped);
        bool is_turned = area < 0;
        if (area != 0 && (is_double_sided || is_turned == material->mirrored)) {
            draw_triangle(band, is_turned ? b : a, is_turned ? a : b, c);
        }
    }
}
