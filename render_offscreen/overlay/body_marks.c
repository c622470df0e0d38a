// The overlays that mark each body: colliders, bounds, sleep, velocities, axes and trails.
#include "render_offscreen/overlay/debug_draw.h"
#include "sim/math/bounds.h"
#include "sim/physics/collider.h"

// An arrow is as long as the way that its body would go in this time.
static const float velocity_seconds = 0.25f;

static const Rgba motion_colors[] = {
    [MOTION_STATIC] = {20, 175, 190, 230},
    [MOTION_DYNAMIC] = {70, 255, 120, 255},
    [MOTION_KINEMATIC] = {255, 170, 50, 255},
};
static const Rgba sensor_color = {255, 110, 255, 255};
static const Rgba asleep_color = {90, 150, 255, 255};

typedef struct Wireframe {
    DebugDraw *draw;
    Pen pen;
    Pose pose;
} Wireframe;

static void add_edge(void *context, Vec3 from, Vec3 to) {
    Wireframe *wireframe = context;
    debug_draw_line(wireframe->draw, wireframe->pen, pose_apply(wireframe->pose, from),
                    pose_apply(wireframe->pose, to));
}

static void mark_collider(DebugDraw *draw, const BodyState *state) {
    const BodyProperties *properties = &state->body->properties;
    Rgba color = properties->sensor ? sensor_color : motion_colors[properties->motion];
    if (state->sleeping && (draw->request->kinds & OVERLAY_SLEEP)) {
        color = asleep_color;
    }
    if (state->body->shape && state->body->shape->collider && !draw->is_cut_short) {
        color.a = state->body->shape->type == SHAPE_PLANE ? 80 : color.a; // its grid would swamp the rest
        Wireframe wireframe = {draw, {color, .width = 1.25f}, state->pose};
        collider_wireframe(state->body->shape->collider, add_edge, &wireframe);
    }
}

static Vec3 center_of_mass(const BodyState *state) {
    return pose_apply(state->pose, state->body->properties.center_of_mass);
}

// A Z for a sleeper, and a dot for a body that is awake.
static void mark_sleep(DebugDraw *draw, const BodyState *state) {
    Vec3 center = center_of_mass(state);
    if (!state->sleeping) {
        debug_draw_diamond(draw, (Pen){motion_colors[MOTION_DYNAMIC], 3, true}, center, 1.5f);
        return;
    }
    float reach = debug_draw_metres(draw, center, 4.5f);
    Pose facing = {center, draw->request->camera->pose.rotation};
    Vec3 path[4] = {{-reach, -reach, 0}, {reach, -reach, 0}, {-reach, reach, 0}, {reach, reach, 0}};
    Pen pens[2] = {{{15, 25, 60, 255}, 4, true}, {{170, 205, 255, 255}, 2, true}};
    for (size_t pen = 0; pen < COUNT_OF(pens); pen++) {
        for (int i = 0; i < 3; i++) {
            debug_draw_line(draw, pens[pen], pose_apply(facing, path[i]), pose_apply(facing, path[i + 1]));
        }
    }
}

static void mark_velocity(DebugDraw *draw, const BodyState *state) {
    Vec3 center = center_of_mass(state);
    Vec3 travel = vec3_scale(state->velocity, velocity_seconds);
    if (vec3_length(travel) > debug_draw_metres(draw, center, 2)) {
        debug_draw_arrow(draw, (Pen){{0, 225, 255, 255}, 2, true}, center, vec3_add(center, travel));
    }
    // Spin is an arc about its axis, as long as the turn in the same time.
    float turn = MIN(vec3_length(state->angular_velocity) * velocity_seconds, 5.5f);
    if (turn > 0.15f) {
        Pose frame = {center, quat_between(vec3_make(1, 0, 0), vec3_normalize(state->angular_velocity))};
        Pen pen = {{200, 140, 255, 255}, 1.5f, true};
        float radius = debug_draw_metres(draw, center, 13);
        debug_draw_arc(draw, pen, frame, radius, 0, turn);
        debug_draw_diamond(draw, pen,
                           pose_apply(frame, vec3_make(0, radius * cosf(turn), radius * sinf(turn))), 1.5f);
    }
}

static void mark_axes(DebugDraw *draw, const BodyState *state) {
    static const Rgba colors[3] = {{255, 70, 70, 255}, {70, 225, 70, 255}, {80, 130, 255, 255}};
    float length = debug_draw_metres(draw, state->pose.position, 24);
    Vec3 tips[3] = {{length, 0, 0}, {0, length, 0}, {0, 0, length}};
    for (int axis = 0; axis < 3; axis++) {
        debug_draw_line(draw, (Pen){colors[axis], 2, true}, state->pose.position,
                        pose_apply(state->pose, tips[axis]));
    }
}

// Fades with age, and ends where the body did not yet exist.
static void mark_trail(DebugDraw *draw, const BodyState *state) {
    const OverlayRequest *request = draw->request;
    Vec3 later = center_of_mass(state);
    for (size_t i = request->past_count; i-- > 0;) {
        const BodyState *then = body_table_find(&request->past[i]->bodies, state->body->id);
        if (!then) {
            break;
        }
        Vec3 earlier = center_of_mass(then);
        if (vec3_length(vec3_sub(earlier, later)) > debug_draw_metres(draw, later, 1)) {
            uint8_t alpha = (uint8_t)(50 + 205 * (i + 1) / request->past_count);
            debug_draw_line(draw, (Pen){{255, 120, 40, alpha}, .width = 2}, earlier, later);
            later = earlier;
        }
    }
}

static bool may_see_body(const DebugDraw *draw, const BodyState *state, Bounds bounds) {
    if (bounds_is_empty(bounds)) {
        return true;
    }
    Vec3 middle = bounds_middle(bounds);
    float arrow = vec3_length(state->velocity) * velocity_seconds;
    return debug_draw_may_see(draw, middle,
                              bounds_radius(bounds) + arrow + debug_draw_metres(draw, middle, 24));
}

static void mark_body(DebugDraw *draw, const BodyState *state, unsigned kinds) {
    Motion motion = state->body->properties.motion;
    if ((kinds & OVERLAY_TRAILS) && motion != MOTION_STATIC) {
        mark_trail(draw, state);
    }
    Bounds bounds = body_world_bounds(state);
    if (!may_see_body(draw, state, bounds)) {
        return;
    }
    if (kinds & OVERLAY_COLLIDERS) {
        mark_collider(draw, state);
    }
    if ((kinds & OVERLAY_BOUNDS) && state->body->shape && !bounds_is_empty(bounds)) {
        debug_draw_box(draw, (Pen){{255, 225, 70, 220}, .width = 1}, bounds);
    }
    if (kinds & OVERLAY_AXES) {
        mark_axes(draw, state);
    }
    if (kinds & OVERLAY_VELOCITIES) {
        mark_velocity(draw, state);
    }
    if ((kinds & OVERLAY_SLEEP) && motion == MOTION_DYNAMIC) {
        mark_sleep(draw, state);
    }
}

void debug_draw_bodies(DebugDraw *draw) {
    unsigned kinds = draw->request->kinds & (OVERLAY_COLLIDERS | OVERLAY_BOUNDS | OVERLAY_AXES |
                                             OVERLAY_VELOCITIES | OVERLAY_SLEEP | OVERLAY_TRAILS);
    if (!kinds) {
        return;
    }
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&draw->request->snapshot->bodies, &cursor));) {
        mark_body(draw, state, kinds);
    }
}
