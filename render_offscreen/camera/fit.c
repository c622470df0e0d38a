// Along each axis of the picture, two planes through the eye bound the view. With `side` across the picture
// and `forward` into it, a point p is within the first if (side - slope forward) . (p - eye) <= 0. The eye is
// nearest when both planes touch the outline, which gives two equations in its depth and its place aside.
#include "render_offscreen/camera/fit.h"

#include "base/text.h"
#include "render_offscreen/camera/outline.h"
#include "sim/math/affine.h"
#include "sim/math/bounds.h"

enum {
    HALVINGS = 10
};

static const float margin = 1.1f;

typedef struct Subject {
    Outline outline;
    Vec3 middle;
    float radius;
    bool turns; // about the axis through the middle
    Vec3 axis;
} Subject;

// The greatest dot product of `direction` with a point of the subject, measured from its middle.
static float reach_along(const Subject *subject, Vec3 direction) {
    float length = vec3_length(direction);
    float up = vec3_dot(direction, subject->axis);
    float outward = vec3_length(vec3_cross(direction, subject->axis));
    float most = -INFINITY;
    for (size_t i = 0; i < subject->outline.count; i++) {
        const Ball *ball = &subject->outline.items[i];
        Vec3 offset = vec3_sub(ball->center, subject->middle);
        float reach = subject->turns ? up * vec3_dot(offset, subject->axis) +
                                           outward * vec3_length(vec3_cross(offset, subject->axis))
                                     : vec3_dot(direction, offset);
        most = MAX(most, reach + length * ball->radius);
    }
    return most;
}

static bool find_subject(const Snapshot *snapshot, const char *pattern, Subject *subject) {
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&snapshot->bodies, &cursor));) {
        if (text_matches(state->body->name, pattern)) {
            outline_add_body(&subject->outline, state);
        }
    }
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < subject->outline.count; i++) {
        Ball ball = subject->outline.items[i];
        Vec3 half = {ball.radius, ball.radius, ball.radius};
        bounds = bounds_union(bounds, (Bounds){vec3_sub(ball.center, half), vec3_add(ball.center, half)});
    }
    subject->middle = bounds_middle(bounds);
    subject->radius = bounds_radius(bounds);
    return !bounds_is_empty(bounds) && subject->radius > 0 && isfinite(subject->radius);
}

// One axis of the picture. Each pair is for its high end, and then its low one.
typedef struct Span {
    float slopes[2];  // outward, of the margins; in metres from the eye's axis if orthographic
    float reaches[2]; // of the subject, across the planes of those margins
} Span;

// Its margins are `share` of the picture apart.
static Span measure_span(const Subject *subject, const Camera *camera, const Affine *frame, int axis,
                         float share) {
    float size = (float)(axis == 0 ? camera->width : camera->height);
    float focal_length = axis == 0 ? camera->fx : camera->fy;
    float off_center = (size - 1) / 2 - (axis == 0 ? camera->cx : camera->cy);
    Span span;
    for (int end = 0; end < 2; end++) {
        float sign = end == 0 ? 1 : -1;
        float pixels = size / 2 * share + sign * off_center;
        // A turning subject stays on the optical axis, even if that is outside the picture.
        span.slopes[end] = (subject->turns ? MAX(pixels, 0.5f) : pixels) / focal_length;
        Vec3 lean = vec3_scale(frame->axes[2], camera->orthographic ? 0 : span.slopes[end]);
        span.reaches[end] = reach_along(subject, vec3_sub(vec3_scale(frame->axes[axis], sign), lean));
    }
    return span;
}

// The least distance at which the span holds the subject; if orthographic, the least widening.
static float room_needed(const Subject *subject, const Span *span) {
    if (subject->turns) {
        return MAX(span->reaches[0] / span->slopes[0], span->reaches[1] / span->slopes[1]);
    }
    return (span->reaches[0] + span->reaches[1]) / (span->slopes[0] + span->slopes[1]);
}

// The move aside that centres the subject in the picture. Room to spare looks wider at the nearer end, so
// this halves its way to the margins that the subject touches at both.
static float centering_move(const Subject *subject, const Camera *camera, const Affine *frame, int axis,
                            float room) {
    float narrow = 0;
    float wide = 1 / margin;
    Span span = measure_span(subject, camera, frame, axis, wide);
    for (int i = 0; i < HALVINGS && !camera->orthographic && room_needed(subject, &span) < room; i++) {
        float share = (narrow + wide) / 2;
        Span tried = measure_span(subject, camera, frame, axis, share);
        if (room_needed(subject, &tried) <= room) {
            span = tried;
            wide = share;
        } else {
            narrow = share;
        }
    }
    return ((span.reaches[0] - room * span.slopes[0]) - (span.reaches[1] - room * span.slopes[1])) / 2;
}

static void frame_subject(const Subject *subject, Vec3 to_eye, Camera *camera, LookAt *look_at) {
    Affine frame = affine_from_pose(camera_look_at(to_eye, vec3_make(0, 0, 0), look_at->up));
    Span spans[2] = {measure_span(subject, camera, &frame, 0, 1 / margin),
                     measure_span(subject, camera, &frame, 1, 1 / margin)};
    float room = MAX(room_needed(subject, &spans[0]), room_needed(subject, &spans[1]));
    float distance = margin * subject->radius;
    if (!camera->orthographic) {
        distance = room = MAX(room, reach_along(subject, to_eye) + (margin - 1) * subject->radius);
    }
    look_at->target = subject->middle;
    for (int axis = 0; axis < 2 && !subject->turns; axis++) {
        float move = centering_move(subject, camera, &frame, axis, room);
        look_at->target = vec3_add(look_at->target, vec3_scale(frame.axes[axis], move));
    }
    look_at->eye = vec3_add(look_at->target, vec3_scale(to_eye, distance));
    if (camera->orthographic && room > 0) {
        camera->fx /= room;
        camera->fy /= room;
    }
}

bool camera_fit(const Snapshot *snapshot, const CameraOverrides *overrides, Camera *camera, LookAt *look_at,
                Error *error) {
    Subject subject = {.turns = overrides->has_orbit, .axis = vec3_normalize(look_at->up)};
    bool is_found = find_subject(snapshot, overrides->fit, &subject);
    if (is_found) {
        Vec3 to_eye = vec3_sub(look_at->eye, subject.middle);
        if (!overrides->has_eye || overrides->has_target || vec3_is_zero(to_eye)) {
            to_eye = vec3_sub(look_at->eye, look_at->target);
        }
        frame_subject(&subject, vec3_normalize(to_eye), camera, look_at);
    }
    ARRAY_FREE(&subject.outline);
    return is_found || error_set(error, ERROR_NOT_FOUND,
                                 "fit: no body that is drawn, and has an end, matches \"%s\" at tick %lld",
                                 overrides->fit, (long long)snapshot->tick);
}
