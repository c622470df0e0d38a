#include "render_offscreen/camera/fit.h"

#include "base/text.h"
#include "render_offscreen/camera/bounds.h"

enum {
    ORBIT_STEPS = 24
};

static const float margin = 1.1f;

typedef ARRAY(Vec3) PointList;

static Bounds drawn_bounds(const Body *body) {
    if (body->look->has_visuals) {
        return visuals_bounds(body->look->visuals);
    }
    return body->shape ? body->shape->bounds : bounds_empty();
}

// Of each body's own box, which fits more closely than one along the world's axes.
static Bounds list_corners(const Snapshot *snapshot, const char *pattern, PointList *corners) {
    Bounds all = bounds_empty();
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&snapshot->bodies, &cursor));) {
        Bounds own = text_matches(state->body->name, pattern) ? drawn_bounds(state->body) : bounds_empty();
        for (int i = 0; i < 8 && !bounds_is_empty(own); i++) {
            Vec3 corner = pose_apply(state->pose, bounds_corner(own, i));
            ARRAY_PUSH(corners, corner);
            all = bounds_add_point(all, corner);
        }
    }
    return all;
}

// How far aside a point lies, in a unit at which 1 is the margin of the picture for each unit of depth.
static float share_aside(const Camera *camera, Vec3 local) {
    float half_width = MIN(camera->cx + 0.5f, (float)camera->width - 0.5f - camera->cx);
    float half_height = MIN(camera->cy + 0.5f, (float)camera->height - 0.5f - camera->cy);
    return margin * MAX(fabsf(local.x) * camera->fx / MAX(half_width, 0.5f),
                        fabsf(local.y) * camera->fy / MAX(half_height, 0.5f));
}

bool camera_fit(const Snapshot *snapshot, const CameraOverrides *overrides, Camera *camera, LookAt *look_at,
                Error *error) {
    PointList corners = {0};
    Bounds bounds = list_corners(snapshot, overrides->fit, &corners);
    if (bounds_is_empty(bounds) || !(bounds_radius(bounds) > 0 && isfinite(bounds_radius(bounds)))) {
        ARRAY_FREE(&corners);
        return error_set(error, ERROR_NOT_FOUND,
                         "fit: no body that is drawn, and has an end, matches \"%s\" at tick %lld",
                         overrides->fit, (long long)snapshot->tick);
    }
    Vec3 middle = bounds_middle(bounds);
    Vec3 to_eye = vec3_sub(look_at->eye, middle);
    if (!overrides->has_eye || overrides->has_target || vec3_is_zero(to_eye)) {
        to_eye = vec3_sub(look_at->eye, look_at->target);
    }
    to_eye = vec3_normalize(to_eye);
    float distance = margin * bounds_radius(bounds);
    float widest = 0;
    for (int step = 0; step < (overrides->has_orbit ? ORBIT_STEPS : 1); step++) {
        Quat turn = quat_from_axis_angle(vec3_normalize(look_at->up), (float)(2 * PI * step / ORBIT_STEPS));
        Pose to_camera =
            pose_invert(camera_look_at(quat_rotate(turn, to_eye), vec3_make(0, 0, 0), look_at->up));
        for (size_t i = 0; i < corners.count; i++) {
            Vec3 local = quat_rotate(to_camera.rotation, vec3_sub(corners.items[i], middle));
            float aside = share_aside(camera, local);
            widest = MAX(widest, aside);
            distance = camera->orthographic ? distance : MAX(distance, aside - local.z);
        }
    }
    if (camera->orthographic && widest > 0) {
        camera->fx /= widest;
        camera->fy /= widest;
    }
    look_at->target = middle;
    look_at->eye = vec3_add(middle, vec3_scale(to_eye, distance));
    ARRAY_FREE(&corners);
    return true;
}
