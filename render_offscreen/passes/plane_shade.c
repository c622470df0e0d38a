#include "render_offscreen/passes/plane_shade.h"

#include "sim/math/bounds.h"

enum {
    LEAST_SUNLIT_PIXELS = 40000,
    // In a coarser map a caster may touch the edge, which is repeated for ever.
    LEAST_MAP_SIZE = 128,
    // Drawing a map and filtering it spread a shadow by less than this.
    SPARE_TEXELS = 4,
    SPARE_PIXELS = 2
};

// The sine of the lowest sun whose shadows are bounded.
static const float least_descent = 0.05f;

static Extent bound_casters(const Shot *shot) {
    const Shadows *shadows = &shot->shadows;
    Extent extent = shot->frame->renderer->cells.cells.items[0].extent;
    float texel = 0;
    for (int i = 0; i < shadows->cascade_count; i++) {
        texel = MAX(texel, shadows->cascade_scales[i].w);
    }
    float rounding = 1e-5f * (vec3_length(extent.center) + vec3_length(extent.half));
    float spare = SPARE_TEXELS * texel + rounding;
    extent.half = vec3_add(extent.half, vec3_make(spare, spare, spare));
    return extent;
}

static PixelSpan span_round(float low, float high, int size) {
    return (PixelSpan){(int)CLAMP(low - SPARE_PIXELS, 0, (float)size),
                       (int)CLAMP(high + SPARE_PIXELS + 1, 0, (float)size) - 1};
}

// The pixels round the shadow of the box that holds everything. False if that reaches behind the camera.
static bool bound_shadow(const Shot *shot, const Affine *plane, PixelRect *rect) {
    const Camera *camera = &shot->frustum.camera;
    Vec3 direction = shot->lights.suns[0].direction;
    Vec3 normal = plane_normal(plane);
    float descent = -vec3_dot(normal, direction);
    if (descent < least_descent) {
        return false;
    }
    Extent casters = bound_casters(shot);
    Bounds seen = bounds_empty();
    for (int i = 0; i < 8; i++) {
        Vec3 corner = extent_corner(casters, i);
        float travel = vec3_dot(vec3_sub(corner, plane->origin), normal) / descent;
        Vec3 pixel = camera_project(camera, vec3_add(corner, vec3_scale(direction, travel)));
        if (!vec3_is_finite(pixel) || (!camera->orthographic && pixel.z < camera->near)) {
            return false;
        }
        seen = bounds_union(seen, (Bounds){pixel, pixel});
    }
    *rect = (PixelRect){span_round(seen.min.x, seen.max.x, camera->width),
                        span_round(seen.min.y, seen.max.y, camera->height)};
    return true;
}

static int64_t area_of(PixelRect rect) {
    return (int64_t)(rect.columns.last + 1 - rect.columns.first) * (rect.rows.last + 1 - rect.rows.first);
}

bool plane_shade_find(const Shot *shot, const DrawItem *plane, PlaneShade *shade) {
    PixelRect shaded;
    if (shot->frame->request->draw_everything || shot->shadows.maps->width < LEAST_MAP_SIZE ||
        !bound_shadow(shot, &plane->transform, &shaded)) {
        return false;
    }
    PixelSpan columns = {0, shot->frustum.camera.width - 1};
    PixelSpan rows = {0, shot->frustum.camera.height - 1};
    PixelRect around[MAX_SUNLIT_RECTS] = {{columns, {0, shaded.rows.first - 1}},
                                          {columns, {shaded.rows.last + 1, rows.last}},
                                          {{0, shaded.columns.first - 1}, shaded.rows},
                                          {{shaded.columns.last + 1, columns.last}, shaded.rows}};
    *shade = (PlaneShade){.shaded = shaded};
    for (size_t i = 0; i < COUNT_OF(around); i++) {
        if (area_of(around[i]) > 0) {
            shade->sunlit[shade->sunlit_count++] = around[i];
        }
    }
    return area_of((PixelRect){columns, rows}) - area_of(shaded) >= LEAST_SUNLIT_PIXELS;
}
