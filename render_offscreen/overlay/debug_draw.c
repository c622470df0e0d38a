#include "render_offscreen/overlay/debug_draw.h"

#include "sim/math/bounds.h"

float debug_draw_metres(const DebugDraw *draw, Vec3 point, float pixels) {
    const Camera *camera = draw->request->camera;
    float depth = camera->orthographic ? 1 : MAX(camera_project(camera, point).z, camera->near);
    return pixels * draw->scale * depth / camera->fy;
}

// Whether a sphere reaches between two sides of the picture, which are given as slopes in perspective.
static bool reaches_between(const Camera *camera, float low, float high, float place, float depth,
                            float radius) {
    if (camera->orthographic) {
        return place + radius >= low && place - radius <= high;
    }
    return low * depth - place <= radius * hypotf(1, low) && place - high * depth <= radius * hypotf(1, high);
}

bool debug_draw_may_see(const DebugDraw *draw, Vec3 point, float radius) {
    const Camera *camera = draw->request->camera;
    Vec3 local = quat_rotate(quat_conjugate(camera->pose.rotation), vec3_sub(point, camera->pose.position));
    float left = (-1 - camera->cx) / camera->fx;
    float right = ((float)camera->width - camera->cx) / camera->fx;
    float top = (-1 - camera->cy) / camera->fy;
    float bottom = ((float)camera->height - camera->cy) / camera->fy;
    return local.z + radius > 0 && reaches_between(camera, left, right, local.x, local.z, radius) &&
           reaches_between(camera, top, bottom, local.y, local.z, radius);
}

void debug_draw_line(DebugDraw *draw, Pen pen, Vec3 from, Vec3 to) {
    OverlayList *list = draw->list;
    if (list->lines.count + list->lines_on_top.count >= OVERLAY_MAX_LINES) {
        draw->is_cut_short = true;
        return;
    }
    OverlayLines *lines = pen.on_top ? &list->lines_on_top : &list->lines;
    ARRAY_PUSH(lines, (OverlayLine){from, to, pen.color, pen.width * draw->scale});
}

void debug_draw_arrow(DebugDraw *draw, Pen pen, Vec3 from, Vec3 to) {
    const Camera *camera = draw->request->camera;
    Vec3 shaft = vec3_sub(to, from);
    float head = MIN(debug_draw_metres(draw, to, 8), 0.4f * vec3_length(shaft));
    Vec3 sight = camera->orthographic ? camera_forward(camera) : vec3_sub(to, camera->pose.position);
    Vec3 barb = vec3_scale(vec3_normalize(vec3_cross(shaft, sight)), 0.45f * head);
    Vec3 neck = vec3_sub(to, vec3_scale(vec3_normalize(shaft), head));
    debug_draw_line(draw, pen, from, to);
    debug_draw_line(draw, pen, to, vec3_add(neck, barb));
    debug_draw_line(draw, pen, to, vec3_sub(neck, barb));
}

void debug_draw_diamond(DebugDraw *draw, Pen pen, Vec3 point, float radius) {
    float reach = debug_draw_metres(draw, point, radius);
    Pose facing = {point, draw->request->camera->pose.rotation};
    Vec3 corners[4] = {{reach, 0, 0}, {0, reach, 0}, {-reach, 0, 0}, {0, -reach, 0}};
    for (int i = 0; i < 4; i++) {
        debug_draw_line(draw, pen, pose_apply(facing, corners[i]), pose_apply(facing, corners[(i + 1) % 4]));
    }
}

void debug_draw_arc(DebugDraw *draw, Pen pen, Pose frame, float radius, float from_angle, float to_angle) {
    const int segments = 24;
    Vec3 previous = {0};
    for (int i = 0; i <= segments; i++) {
        float angle = from_angle + (to_angle - from_angle) * (float)i / (float)segments;
        Vec3 point = pose_apply(frame, vec3_make(0, radius * cosf(angle), radius * sinf(angle)));
        if (i > 0) {
            debug_draw_line(draw, pen, previous, point);
        }
        previous = point;
    }
}

void debug_draw_box(DebugDraw *draw, Pen pen, Bounds bounds) {
    for (int corner = 0; corner < 8; corner++) {
        for (int axis = 1; axis < 8; axis *= 2) {
            if (!(corner & axis)) {
                debug_draw_line(draw, pen, bounds_corner(bounds, corner),
                                bounds_corner(bounds, corner | axis));
            }
        }
    }
}

Bounds body_world_bounds(const BodyState *state) {
    const Shape *shape = state->body->shape;
    if (!shape) {
        return (Bounds){state->pose.position, state->pose.position};
    }
    if (shape->type == SHAPE_SPHERE) {
        return bounds_transform(shape->bounds, (Pose){state->pose.position, quat_identity()});
    }
    return bounds_is_empty(shape->bounds) ? shape->bounds : bounds_transform(shape->bounds, state->pose);
}
