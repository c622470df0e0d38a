#include "render_offscreen/passes/shadow_fit.h"

// One map serves depths whose ratio is at most this.
static const float cascade_ratio = 3.5f;
// Without a stated distance, shadows end at this many times the depth at which they start.
static const float widest_ratio = 2048;
// Where the camera is within the bounds of something, the nearest surface is taken to be this far.
static const float arms_length = 0.7f;

enum {
    GRID_STEPS = 32
};

static const Interval nothing = {INFINITY, -INFINITY};

static Interval widen(Interval interval, float low, float high) {
    return (Interval){MIN(interval.low, low), MAX(interval.high, high)};
}

static float round_up(float value, float steps_an_octave) {
    return exp2f(ceilf(log2f(value) * steps_an_octave) / steps_an_octave);
}

// The least depth that anything in view can have, as a share of its distance.
static float least_depth_share(const Frustum *frustum) {
    float share = 1;
    for (int i = 0; i < 4 && !frustum->camera.orthographic; i++) {
        share = MIN(share, 1 / vec3_length(vec3_sub(frustum_corner(frustum, i, 1), frustum->eye)));
    }
    return frustum->camera.orthographic ? -INFINITY : share;
}

static Interval item_depths(const Frustum *frustum, const RenderScene *scene, const ItemList *in_view,
                            float share) {
    Interval depths = nothing;
    for (size_t i = 0; i < in_view->count; i++) {
        Extent extent = scene->items.items[in_view->items[i]].extent;
        float depth = frustum_depth(frustum, extent.center);
        float reach = extent_reach(extent, frustum->forward);
        float low = depth - reach;
        if (low < depths.low && share > 0) {
            low = MAX(low, extent_distance(extent, frustum->eye) * share);
        }
        depths = widen(depths, low, depth + reach);
    }
    return depths;
}

// Of the part of a plane that is both in view and under the shadow of the box round everything.
static Interval plane_depths(const Frustum *frustum, const Affine *plane, Extent everything, Vec3 direction) {
    Vec3 normal = plane_normal(plane);
    float descent = -vec3_dot(normal, direction);
    Interval shaded = nothing;
    for (int i = 0; i < 8 && descent > 0; i++) {
        Vec3 corner = extent_corner(everything, i);
        float travel = MAX(vec3_dot(vec3_sub(corner, plane->origin), normal), 0) / MAX(descent, 0.05f);
        float depth = frustum_depth(frustum, vec3_add(corner, vec3_scale(direction, travel)));
        shaded = widen(shaded, depth, depth);
    }
    Interval seen = nothing;
    for (int i = 0; i < 4; i++) {
        Vec3 start = frustum_corner(frustum, i, 0);
        float approach = -vec3_dot(vec3_sub(frustum_corner(frustum, i, 1), start), normal);
        float depth = approach > 0 ? vec3_dot(vec3_sub(start, plane->origin), normal) / approach : INFINITY;
        seen = widen(seen, depth, depth);
    }
    Interval both = {MAX(shaded.low, seen.low), MIN(shaded.high, seen.high)};
    // A plane that is seen square on has one depth, which the two may round differently.
    return both.low <= both.high * (1 + 1e-5f) && isfinite(both.low) ? both : nothing;
}

Cascades cascades_choose(const Pass *pass, const Frustum *frustum, const CellTree *cells,
                         const ItemList *in_view, Vec3 sun_direction) {
    const RenderScene *scene = cells->scene;
    if (cells->cells.count == 0) {
        return (Cascades){0};
    }
    Interval depths = item_depths(frustum, scene, in_view, least_depth_share(frustum));
    for (size_t i = 0; i < scene->planes.count; i++) {
        const Affine *plane = &scene->items.items[scene->planes.items[i]].transform;
        Interval on_plane = plane_depths(frustum, plane, cells->cells.items[0].extent, sun_direction);
        depths = widen(depths, on_plane.low, on_plane.high);
    }
    if (depths.high <= frustum->camera.near) {
        return (Cascades){0};
    }
    float far = MIN(round_up(depths.high * 1.001f, 4), frustum->camera.far);
    far = pass->distance > 0 ? MIN(far, pass->distance) : far;
    float near = depths.low > frustum->camera.near ? 1 / round_up(1 / depths.low, 4) : frustum->camera.near;
    if (near >= far) {
        return (Cascades){0};
    }
    float start = near > frustum->camera.near ? near : MAX(near, MIN(arms_length, far / 8));
    far = pass->distance > 0 || frustum->camera.orthographic
              ? far
              : MIN(far, MAX(start, arms_length) * widest_ratio);
    int needed = frustum->camera.orthographic ? 1 : (int)ceilf(logf(far / start) / logf(cascade_ratio));
    Cascades cascades = {pass->cascades ? pass->cascades : CLAMP(needed, 1, SHADOW_MAX_CASCADES), {near}};
    for (int i = 1; i <= cascades.count; i++) {
        cascades.ends[i] =
            i == cascades.count ? far : start * powf(far / start, (float)i / (float)cascades.count);
    }
    return cascades;
}

static void find_casters(const CellTree *cells, const Camera *camera, ItemList *casters) {
    Frustum frustum = frustum_make(camera);
    cell_tree_find_in_view(cells, &frustum, casters);
    size_t kept = 0;
    for (size_t i = 0; i < casters->count; i++) {
        if (render_scene_batch(cells->scene, &cells->scene->items.items[casters->items[i]])
                ->material.casts_shadows) {
            casters->items[kept++] = casters->items[i];
        }
    }
    casters->count = kept;
}

// An orthographic camera that sees `box`, which is given along the axes of `rotation`.
static Camera camera_of_box(Quat rotation, const Interval box[3], int size) {
    Vec3 eye = {(box[0].low + box[0].high) / 2, (box[1].low + box[1].high) / 2, box[2].low};
    return (Camera){.pose = {quat_rotate(rotation, eye), rotation},
                    .orthographic = true,
                    .width = size,
                    .height = size,
                    .fx = (float)size / (box[0].high - box[0].low),
                    .fy = (float)size / (box[1].high - box[1].low),
                    .cx = (float)(size - 1) / 2,
                    .cy = (float)(size - 1) / 2,
                    .far = box[2].high - box[2].low};
}

static float spare_length(Interval interval) {
    return (interval.high - interval.low) / 64 + 1e-4f + 1e-5f * fabsf(interval.low);
}

static float round_length(Interval interval, float least) {
    float needed =
        (interval.high - interval.low + 2 * spare_length(interval)) * GRID_STEPS / (GRID_STEPS - 1);
    return MAX(round_up(needed, 4), least);
}

// Widens it to a round length that starts on a grid of whole texels, with a few texels to spare.
static Interval round_out(Interval interval, float least_length) {
    float length = round_length(interval, least_length);
    float step = length / GRID_STEPS;
    float low = floorf((interval.low - spare_length(interval)) / step) * step;
    return (Interval){low, low + length};
}

static void add_extent(Interval box[3], const Affine *frame, Extent extent) {
    for (int axis = 0; axis < 3; axis++) {
        float middle = vec3_dot(extent.center, frame->axes[axis]);
        float reach = extent_reach(extent, frame->axes[axis]);
        box[axis] = widen(box[axis], middle - reach, middle + reach);
    }
}

SunBox sun_box_fit(const Frustum *frustum, float near, float far, const CellTree *cells, Vec3 direction,
                   ItemList *casters) {
    Pose pose = camera_look_at(vec3_make(0, 0, 0), direction, vec3_make(0, 0, 1));
    Affine frame = affine_from_pose(pose);
    Interval seen[3] = {nothing, nothing, nothing};
    for (int i = 0; i < 8; i++) {
        add_extent(seen, &frame, (Extent){.center = frustum_corner(frustum, i, i & 4 ? far : near)});
    }
    Interval everything[3] = {nothing, nothing, nothing};
    add_extent(everything, &frame, cells->cells.items[0].extent);
    // Nothing more than ten thousand slices toward the sun is looked for: floats could not place it.
    float sunward = MAX(everything[2].low, seen[2].low - 1e4f * (seen[2].high - seen[2].low));
    seen[2].low = MIN(sunward, seen[2].low);
    Camera search = camera_of_box(pose.rotation, seen, 1);
    find_casters(cells, &search, casters);
    Interval filled[3] = {nothing, nothing, nothing};
    for (size_t i = 0; i < casters->count; i++) {
        add_extent(filled, &frame, cells->scene->items.items[casters->items[i]].extent);
    }
    SunBox box = {.rotation = pose.rotation};
    for (int axis = 0; axis < 3; axis++) {
        Interval both = {MAX(filled[axis].low, seen[axis].low), MIN(filled[axis].high, seen[axis].high)};
        box.sides[axis] = both.low <= both.high ? both : seen[axis];
    }
    return box;
}

float sun_box_width(const SunBox *box) {
    return MAX(round_length(box->sides[0], 0), round_length(box->sides[1], 0));
}

Camera sun_box_camera(const SunBox *box, int size, float least_texel) {
    Interval sides[3];
    for (int axis = 0; axis < 3; axis++) {
        sides[axis] = round_out(box->sides[axis], axis < 2 ? least_texel * (float)size : 0);
    }
    return camera_of_box(box->rotation, sides, size);
}

// The faces look along +Z, -Z, +X, -X, +Y and -Y. shadows.glsl turns each into the first.
static Quat cube_face_rotation(int face) {
    Affine unit = affine_identity();
    int axis = (face / 2 + 2) % 3;
    float sign = face % 2 ? -1 : 1;
    Affine turned = {.axes = {vec3_scale(unit.axes[(axis + 1) % 3], sign), unit.axes[(axis + 2) % 3],
                              vec3_scale(unit.axes[axis], sign)}};
    return affine_pose(&turned).rotation;
}

void shadow_fit_lamp(const PlacedLight *lamp, int face, const CellTree *cells, int size, Camera *camera,
                     ItemList *casters) {
    bool is_point = lamp->light->type == LIGHT_POINT;
    float focal_length = camera_focal_length(size, 2 * (is_point ? 45 : lamp->light->angle_deg) + 2);
    Quat rotation = is_point
                        ? cube_face_rotation(face)
                        : camera_look_at(vec3_make(0, 0, 0), lamp->direction, vec3_make(0, 0, 1)).rotation;
    *camera = (Camera){.pose = {lamp->position, rotation},
                       .width = size,
                       .height = size,
                       .fx = focal_length,
                       .fy = focal_length,
                       .cx = (float)(size - 1) / 2,
                       .cy = (float)(size - 1) / 2,
                       .near = MIN(0.05f, lamp->light->range / 100),
                       .far = lamp->light->range};
    find_casters(cells, camera, casters);
}
