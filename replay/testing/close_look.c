#include "replay/testing/close_look.h"

#include <math.h>

#include "replay/testing/golden_image.h"
#include "replay/testing/snapshot_copy.h"
#include "sim/math/bounds.h"

enum {
    PICTURE_WIDTH = 640,
    TRIAL_WIDTH = 160,
    POINTS_ON_A_LINE_OF_SIGHT = 64,
};

// In sizes of what is looked at, which leaves room to see what is around it.
static const float viewing_distance = 2.2F;
// Fractions of the body that show.
static const double well_seen = 0.8, hidden = 0.3;

// Turns about the view's up from the view's own side, and heights above the horizon, in degrees.
static const float standpoints[][2] = {{0, 45}, {90, 30}, {-90, 30}, {180, 30},
                                       {0, 75}, {45, 15}, {-135, 15}};

static Bounds bounds_of(const BodyState *state) {
    const Shape *shape = state ? state->body->shape : NULL;
    return shape && !bounds_is_empty(shape->bounds) ? bounds_transform(shape->bounds, state->pose)
                                                    : bounds_empty();
}

static size_t count_changed(const CloseLook *look, const FrameContent *a, const FrameContent *b) {
    FrameParameters parameters = look->parameters;
    parameters.camera.width = TRIAL_WIDTH;
    parameters.shadows = false;
    Buffer pixels[2] = {0};
    int width = 0, height = 0;
    Error ignored;
    size_t count = 0;
    if (frame_service_render(look->frames, a, &parameters, &width, &height, &pixels[0], &ignored) &&
        frame_service_render(look->frames, b, &parameters, &width, &height, &pixels[1], &ignored)) {
        count = pictures_count_changed((Picture){width, height, (const uint8_t *)pixels[0].data},
                                       (Picture){width, height, (const uint8_t *)pixels[1].data});
    }
    buffer_free(&pixels[0]);
    buffer_free(&pixels[1]);
    return count;
}

// The pixels that a body takes among these surroundings, which lack it.
static size_t count_pixels_of(const CloseLook *look, const BodyState *state, const Snapshot *surroundings) {
    Snapshot *with = snapshot_copy_for_drawing(surroundings, surroundings->stage);
    body_table_put(&with->bodies, &(BodyState){(look->body ? look->body : state)->body, state->pose});
    size_t count = count_changed(look, &(FrameContent){with}, &(FrameContent){surroundings});
    snapshot_release(with);
    return count;
}

// How much shows of whichever of the two is more hidden.
static double measure_visibility(const CloseLook *look) {
    Snapshot *others = snapshot_copy_for_drawing(look->snapshot, look->snapshot->stage);
    Snapshot *nothing = snapshot_copy_for_drawing(look->snapshot, look->snapshot->stage);
    body_table_free(&nothing->bodies);
    nothing->bodies = (BodyTable){0};
    if (look->body) {
        body_table_remove(&others->bodies, look->body->body->id);
    }
    double least = 1;
    const BodyState *const states[] = {look->body, look->twin};
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        size_t whole = states[i] ? count_pixels_of(look, states[i], nothing) : 0;
        least =
            whole > 0 ? fmin(least, (double)count_pixels_of(look, states[i], others) / (double)whole) : least;
    }
    snapshot_release(others);
    snapshot_release(nothing);
    return least;
}

static Vec3 direction_from(const float standpoint[2], Vec3 view_direction, Vec3 up) {
    float turn = standpoint[0] * (float)M_PI / 180, height = standpoint[1] * (float)M_PI / 180;
    Vec3 side = vec3_sub(view_direction, vec3_scale(up, vec3_dot(view_direction, up)));
    side = quat_rotate(quat_from_axis_angle(up, turn), vec3_normalize(side));
    return vec3_add(vec3_scale(side, cosf(height)), vec3_scale(up, sinf(height)));
}

static bool is_in_the_way(const BodyState *other, Vec3 eye, const BodyState *state) {
    Bounds bounds = bounds_of(other), subject = bounds_of(state);
    if (bounds_is_empty(bounds) || bounds_is_empty(subject) || other->body->properties.sensor) {
        return false;
    }
    Vec3 step = vec3_scale(vec3_sub(vec3_lerp(subject.min, subject.max, 0.5F), eye),
                           1.0F / POINTS_ON_A_LINE_OF_SIGHT);
    for (int i = 0; i < POINTS_ON_A_LINE_OF_SIGHT; i++, eye = vec3_add(eye, step)) {
        if (bounds_overlap(bounds, bounds_add_point((Bounds){eye, eye}, vec3_add(eye, step)))) {
            return true;
        }
    }
    return false;
}

static void clear_the_way(CloseLook *look) {
    Vec3 eye = look->parameters.camera.eye;
    BodyTable all = body_table_copy(&look->snapshot->bodies);
    BodyCursor cursor = {0};
    for (const BodyState *other; (other = body_table_next(&all, &cursor));) {
        bool is_subject = look->body && other->body == look->body->body;
        if (!is_subject && (is_in_the_way(other, eye, look->body) || is_in_the_way(other, eye, look->twin))) {
            text_list_add(&look->left_out, "%s", other->body->name);
            body_table_remove(&look->snapshot->bodies, other->body->id);
        }
    }
    body_table_free(&all);
}

void close_look_find(CloseLook *look) {
    Bounds bounds = bounds_union(bounds_of(look->body), bounds_of(look->twin));
    Camera camera;
    LookAt view;
    Error ignored;
    if (bounds_is_empty(bounds) ||
        !view_camera_and_look_at(look->snapshot, NULL, NULL, &camera, &view, &ignored)) {
        return;
    }
    float distance = viewing_distance * vec3_length(vec3_sub(bounds.max, bounds.min));
    Vec3 target = vec3_lerp(bounds.min, bounds.max, 0.5F),
         direction = vec3_normalize(vec3_sub(view.eye, view.target));
    Vec3 own_eye = vec3_add(target, vec3_scale(direction, distance)), best_eye = own_eye;
    CameraOverrides *overrides = &look->parameters.camera;
    *overrides = (CameraOverrides){.width = PICTURE_WIDTH,
                                   .has_eye = true,
                                   .has_target = true,
                                   .has_up = true,
                                   .eye = own_eye,
                                   .target = target,
                                   .up = view.up};
    double best = measure_visibility(look);
    for (size_t i = 0; best < well_seen && i < COUNT_OF(standpoints); i++) {
        overrides->eye = vec3_add(
            target, vec3_scale(direction_from(standpoints[i], direction, vec3_normalize(view.up)), distance));
        double visibility = measure_visibility(look);
        best_eye = visibility > best ? overrides->eye : best_eye;
        best = fmax(best, visibility);
    }
    overrides->eye = best < hidden ? own_eye : best_eye;
    if (best < hidden) {
        clear_the_way(look);
    }
}
