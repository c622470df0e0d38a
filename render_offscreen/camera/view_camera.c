#include "render_offscreen/camera/view_camera.h"

#include "render_offscreen/camera/fit.h"
#include "sim/definitions/stage.h"
#include "sim/math/bounds.h"

// From what is framed toward the eye: in front, to the right and a little above.
static const Vec3 framing_direction = {0.54f, -0.72f, 0.436f};
static const Bounds unit_bounds = {{-1, -1, 0}, {1, 1, 1}};

static Bounds start_bounds(const Snapshot *snapshot) {
    Bounds bounds = snapshot->start_bounds;
    return bounds_is_empty(bounds) || bounds_radius(bounds) == 0 ? unit_bounds : bounds;
}

// Reaches down to the ground, so that what falls stays in the picture.
static Bounds scene_bounds(const Snapshot *snapshot) {
    Bounds bounds = start_bounds(snapshot);
    const BodyDefinition *bodies = snapshot->scene->bodies.items;
    for (size_t i = 0; i < snapshot->scene->bodies.count; i++) {
        if (bodies[i].shape && bodies[i].shape->type == SHAPE_PLANE) {
            Vec3 under = pose_apply(pose_invert(bodies[i].pose), bounds_middle(bounds));
            under.z = 0;
            return bounds_add_point(bounds, pose_apply(bodies[i].pose, under));
        }
    }
    return bounds;
}

// The nearest eye from which the bounds fit the picture, with a margin.
static Vec3 framing_eye(const Camera *frustum, Bounds bounds, Vec3 target, Vec3 up) {
    const float margin = 1.2f;
    float across = frustum->orthographic ? 1 : margin * 2 * frustum->fx / (float)frustum->width;
    float down = frustum->orthographic ? 1 : margin * 2 * frustum->fy / (float)frustum->height;
    Pose to_camera = pose_invert(camera_look_at(vec3_make(0, 0, 0), vec3_scale(framing_direction, -1), up));
    float distance = 2 * bounds_radius(bounds);
    for (int i = 0; i < 8; i++) {
        Vec3 local = pose_apply(to_camera, vec3_sub(bounds_corner(bounds, i), target));
        distance = MAX(distance, MAX(fabsf(local.x) * across, fabsf(local.y) * down) - local.z);
    }
    return vec3_add(target, vec3_scale(framing_direction, distance));
}

static LookAt aim_fixed(const Snapshot *snapshot, const View *view, const Camera *frustum) {
    LookAt look_at = {view->eye, view->target, view->up, view};
    if (view->has_eye && view->has_target) {
        return look_at;
    }
    Bounds bounds = scene_bounds(snapshot);
    if (!view->has_target) {
        look_at.target = bounds_middle(bounds);
    }
    if (!view->has_eye) {
        look_at.eye = framing_eye(frustum, bounds, look_at.target, look_at.up);
    }
    return look_at;
}

static LookAt aim_following(const BodyState *state, const View *view, const Camera *frustum) {
    Vec3 target = view->has_target ? view->target : vec3_make(0, 0, 0);
    Vec3 eye = view->eye;
    if (!view->has_eye) {
        // A cube round all that the body can turn through, so that the distance stays the same.
        const Shape *shape = state->body->shape;
        Bounds own = shape && !bounds_is_empty(shape->bounds) ? shape->bounds : unit_bounds;
        float reach = 1.5f * (vec3_length(bounds_middle(own)) + bounds_radius(own));
        eye =
            framing_eye(frustum, (Bounds){{-reach, -reach, -reach}, {reach, reach, reach}}, target, view->up);
    }
    Vec3 origin = state->pose.position;
    return (LookAt){vec3_add(origin, eye), vec3_add(origin, target), view->up, view};
}

static LookAt aim_mounted(const BodyState *state, const View *view) {
    Vec3 eye = view->has_eye ? view->eye : vec3_make(0, 0, 0);
    Vec3 target = view->has_target ? view->target : vec3_add(eye, vec3_make(1, 0, 0));
    return (LookAt){pose_apply(state->pose, eye), pose_apply(state->pose, target),
                    quat_rotate(state->pose.rotation, view->up), view};
}

static bool aim_view(const Snapshot *snapshot, const View *view, const Camera *frustum, LookAt *look_at,
                     Error *error) {
    const char *body = view->mount ? view->mount : view->follow;
    if (!body) {
        *look_at = aim_fixed(snapshot, view, frustum);
        return true;
    }
    const BodyState *state = snapshot_find_body(snapshot, body);
    if (!state) {
        return error_set(error, ERROR_NOT_FOUND, "view \"%s\" needs the body \"%s\", which tick %lld lacks",
                         view->name, body, (long long)snapshot->tick);
    }
    *look_at = view->mount ? aim_mounted(state, view) : aim_following(state, view, frustum);
    return true;
}

static bool choose_aim(const Snapshot *snapshot, const View *view, const CameraOverrides *overrides,
                       const Camera *frustum, LookAt *look_at, Error *error) {
    if (overrides->has_eye && overrides->has_target) {
        *look_at = (LookAt){.up = view->mount ? default_view.up : view->up, .view = view};
    } else if (!aim_view(snapshot, view, frustum, look_at, error)) {
        return false;
    }
    look_at->eye = overrides->has_eye ? overrides->eye : look_at->eye;
    look_at->target = overrides->has_target ? overrides->target : look_at->target;
    look_at->up = overrides->has_up ? overrides->up : look_at->up;
    if (vec3_length(vec3_sub(look_at->target, look_at->eye)) == 0) {
        return error_set(error, ERROR_INVALID, "eye and target are the same point");
    }
    if (vec3_length(look_at->up) == 0) {
        return error_set(error, ERROR_INVALID, "up must not be zero");
    }
    return true;
}

static bool choose_size(const View *view, const CameraOverrides *overrides, int64_t most_side, Camera *camera,
                        Error *error) {
    double shape = (double)view->width / view->height;
    double width = overrides->width    ? overrides->width
                   : overrides->height ? MAX(1, round(overrides->height * shape))
                                       : view->width;
    double height = overrides->height ? overrides->height : MAX(1, round(width / shape));
    if (MAX(width, height) > (double)most_side) {
        return error_set(error, ERROR_INVALID,
                         "%s is %.0f, past the limit of %lld pixels a side (--max-frame-side)",
                         width >= height ? "width" : "height", MAX(width, height), (long long)most_side);
    }
    camera->width = (int)width;
    camera->height = (int)height;
    return true;
}

static void use_square_pixels(Camera *camera, float fov_deg, float ortho_height) {
    camera->orthographic = ortho_height > 0;
    camera->fy = camera->orthographic ? (float)camera->height / ortho_height
                                      : camera_focal_length(camera->height, fov_deg);
    camera->fx = camera->fy;
    camera->cx = (float)(camera->width - 1) / 2;
    camera->cy = (float)(camera->height - 1) / 2;
}

static bool choose_frustum(const View *view, const CameraOverrides *overrides, Camera *camera, Error *error) {
    bool has_focal_length = overrides->fx > 0 || overrides->fy > 0;
    if (has_focal_length + (overrides->fov_deg > 0) + (overrides->ortho_height > 0) > 1) {
        return error_set(error, ERROR_INVALID, "give only one of fov_deg, ortho_height, and fx with fy");
    }
    if (overrides->fov_deg > 0 || overrides->ortho_height > 0) {
        use_square_pixels(camera, overrides->fov_deg, overrides->ortho_height);
    } else if (view->has_intrinsics) {
        Camera calibrated = {.width = view->width,
                             .height = view->height,
                             .fx = view->fx,
                             .fy = view->fy,
                             .cx = view->cx,
                             .cy = view->cy};
        *camera = camera_resized(&calibrated, camera->width, camera->height);
    } else {
        use_square_pixels(camera, view->fov_deg, view->ortho_height);
    }
    if (has_focal_length) {
        camera->orthographic = false;
        camera->fx = overrides->fx > 0 ? overrides->fx : overrides->fy;
        camera->fy = overrides->fy > 0 ? overrides->fy : overrides->fx;
    }
    camera->cx = overrides->has_cx ? overrides->cx : camera->cx;
    camera->cy = overrides->has_cy ? overrides->cy : camera->cy;
    return true;
}

// In perspective the depth buffer is precise over any range. An orthographic one spreads its precision
// evenly.
static bool choose_depth_range(const Snapshot *snapshot, const CameraOverrides *overrides,
                               const LookAt *look_at, Camera *camera, Error *error) {
    const View *view = look_at->view;
    Bounds bounds = start_bounds(snapshot);
    float to_target = vec3_length(vec3_sub(look_at->target, look_at->eye));
    float to_far_side = vec3_length(vec3_sub(bounds_middle(bounds), look_at->eye)) + bounds_radius(bounds);
    float near = CLAMP(MIN(to_target, to_far_side) / 100, 1e-6f, 0.01f);
    float far = MAX(camera->orthographic ? 100 : 10000, 4 * MAX(to_far_side, to_target));

    float given_near = overrides->near > 0 ? overrides->near : view->near;
    float given_far = overrides->far > 0 ? overrides->far : view->far;
    camera->far = given_far > 0 ? given_far : MAX(far, 100 * given_near);
    camera->near = given_near > 0 ? given_near : MIN(near, camera->far / 100);
    if (camera->near >= camera->far) {
        return error_set(error, ERROR_INVALID, "near (%g) must be less than far (%g)", camera->near,
                         camera->far);
    }
    return true;
}

bool view_camera_and_look_at(const Snapshot *snapshot, const char *name, const CameraOverrides *overrides,
                             Camera *camera, LookAt *look_at, Error *error) {
    static const CameraOverrides no_overrides = {0};
    overrides = overrides ? overrides : &no_overrides;
    const View *view = name ? stage_find_view(snapshot->stage, name, error) : snapshot->stage->views.items;
    if (!view) {
        if (error) {
            error->kind = ERROR_INVALID;
        }
        return false;
    }
    if (!choose_size(view, overrides, snapshot->scene->limits->frame_side, camera, error) ||
        !choose_frustum(view, overrides, camera, error) ||
        !choose_aim(snapshot, view, overrides, camera, look_at, error)) {
        return false;
    }
    if (overrides->fit[0] && !camera_fit(snapshot, overrides, camera, look_at, error)) {
        return false;
    }
    if (overrides->orbit_deg != 0) {
        Quat turn = quat_from_axis_angle(vec3_normalize(look_at->up),
                                         (float)(overrides->orbit_deg * RADIANS_PER_DEGREE));
        look_at->eye = vec3_add(look_at->target, quat_rotate(turn, vec3_sub(look_at->eye, look_at->target)));
    }
    camera->pose = camera_look_at(look_at->eye, look_at->target, look_at->up);
    return choose_depth_range(snapshot, overrides, look_at, camera, error);
}

bool view_camera(const Snapshot *snapshot, const char *name, const CameraOverrides *overrides, Camera *camera,
                 Error *error) {
    LookAt look_at;
    return view_camera_and_look_at(snapshot, name, overrides, camera, &look_at, error);
}
