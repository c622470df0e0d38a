// How a capture's bodies and joints move: what it is told, and what it works out from the poses.
#include <float.h>
#include <inttypes.h>

#include "replay/capture/capture_private.h"
#include "replay/history_private.h"
#include "sim/math/libm.h"

// A quaternion that a table rounded to two digits is well within this of unit length. Euler angles are not.
static const float ROTATION_LENGTH_SLACK = 0.05F;

// False for NaN too.
static bool is_in_range(Vec3 v) {
    const float most = SCENE_MAX_MAGNITUDE;
    return fabsf(v.x) <= most && fabsf(v.y) <= most && fabsf(v.z) <= most;
}

static float squared_length_of(Quat q) {
    return q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w;
}

static bool check_motion(Capture *capture, const BodyMotion *motion, unsigned parts, Error *error) {
    const BodyState *state = capture_body(capture, motion->body, error);
    if (!state) {
        return false;
    }
    // Between two ticks the caller's own work empties the caches. Setting the motion will need these two.
    __builtin_prefetch(&state->body->properties);
    __builtin_prefetch(&state->body->references);
    float length = parts & CAPTURED_ROTATIONS ? sqrtf(squared_length_of(motion->pose.rotation)) : 1;
    if (!is_in_range(motion->pose.position) || !isfinite(length) ||
        ((parts & CAPTURED_VELOCITIES) && !is_in_range(motion->velocity)) ||
        ((parts & CAPTURED_ANGULAR_VELOCITIES) && !is_in_range(motion->angular_velocity))) {
        free(capture->halt_reason);
        capture->halt_reason = text_format("at tick %" PRId64 ", the body \"%s\" reached NaN or infinity, or "
                                           "passed %g in position or speed",
                                           capture->tick, state->body->name, SCENE_MAX_MAGNITUDE);
        return error_set(error, ERROR_INVALID, "%s", capture->halt_reason);
    }
    return fabsf(length - 1) <= ROTATION_LENGTH_SLACK ||
           error_set(error, ERROR_INVALID, "the rotation of \"%s\" is no unit quaternion: its length is %g",
                     state->body->name, length);
}

// How many times a second the step from the previous tick to this one would fit.
static float steps_a_second(const Capture *capture) {
    return (float)capture->scene->settings.rate / (float)(capture->tick - capture->previous->tick);
}

// The axis of the shorter turn from one rotation to the other, as long as its angle.
static Vec3 turn_between(Quat from, Quat to) {
    if (from.x == to.x && from.y == to.y && from.z == to.z && from.w == to.w) {
        return (Vec3){0}; // which rounding would spoil
    }
    Quat turn = quat_multiply(to, quat_conjugate(from));
    Vec3 axis = vec3_scale(vec3_make(turn.x, turn.y, turn.z), turn.w < 0 ? -1 : 1);
    // `axis` is as long as s, the sine of half the angle. For the usual small turn, the series
    // asin(s) / s = 1 + s^2 / 6 + 3 s^4 / 40 + ... is within rounding, and far quicker.
    float s2 = vec3_dot(axis, axis);
    if (s2 < 0.01F) {
        return vec3_scale(axis, 2 * (1 + s2 * (1.F / 6 + s2 * (3.F / 40))));
    }
    return vec3_scale(axis, 2 * (float)exact_atan2(sqrtf(s2), fabsf(turn.w)) / sqrtf(s2));
}

// Backward differences: the mean velocities over the step that led here.
static void derive_velocities(const Capture *capture, const BodyState *before, unsigned parts,
                              BodyState *state) {
    if (!(parts & CAPTURED_VELOCITIES)) {
        Vec3 center = state->body->properties.center_of_mass;
        Vec3 step = vec3_sub(pose_apply(state->pose, center), pose_apply(before->pose, center));
        state->velocity = vec3_scale(step, steps_a_second(capture));
    }
    if (!(parts & CAPTURED_ANGULAR_VELOCITIES)) {
        Vec3 turn = turn_between(before->pose.rotation, state->pose.rotation);
        state->angular_velocity = vec3_scale(turn, steps_a_second(capture));
    }
}

static bool has_moved(const BodyState *before, const BodyState *after) {
    return !vec3_is_zero(vec3_sub(before->pose.position, after->pose.position)) ||
           !vec3_is_zero(turn_between(before->pose.rotation, after->pose.rotation));
}

static void set_motion(Capture *capture, const BodyMotion *motion, unsigned parts) {
    const unsigned both_velocities = CAPTURED_VELOCITIES | CAPTURED_ANGULAR_VELOCITIES;
    const BodyState *before =
        capture->previous ? body_table_find(&capture->previous->bodies, motion->body) : NULL;
    BodyState *state = body_table_edit(&capture->bodies, motion->body);
    state->pose.position = motion->pose.position;
    if (parts & CAPTURED_ROTATIONS) {
        bool is_unit = fabsf(squared_length_of(motion->pose.rotation) - 1) <= 4 * FLT_EPSILON;
        state->pose.rotation = is_unit ? motion->pose.rotation : quat_normalize(motion->pose.rotation);
    }
    if (parts & CAPTURED_VELOCITIES) {
        state->velocity = motion->velocity;
    }
    if (parts & CAPTURED_ANGULAR_VELOCITIES) {
        state->angular_velocity = motion->angular_velocity;
    }
    if ((parts & both_velocities) != both_velocities) {
        ARRAY_PUSH(&capture->with_derived_velocity, motion->body);
        if (before) {
            derive_velocities(capture, before, parts, state);
        }
    }
    if ((parts & CAPTURED_SLEEP) && motion->sleeping != state->sleeping) {
        state->sleeping = motion->sleeping;
        EventType type = state->sleeping ? EVENT_SLEEP : EVENT_WAKE;
        event_log_append(&capture->events, &(Event){.type = type, .a = state->body->name});
    }
    // The renderer and the search for contacts count on a static body to stay where it is.
    if (state->body->properties.motion == MOTION_STATIC && before && has_moved(before, state)) {
        capture_let_move(capture, motion->body);
    }
}

bool capture_set_motions(Capture *capture, const BodyMotion *motions, size_t count, unsigned parts,
                         Error *error) {
    for (size_t i = 0; i < count; i++) {
        if (!check_motion(capture, &motions[i], parts, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        set_motion(capture, &motions[i], parts);
    }
    capture->parts |= parts;
    return true;
}

void capture_forget_derived_velocities(Capture *capture) {
    for (size_t i = 0; i < capture->with_derived_velocity.count; i++) {
        BodyState *state = body_table_edit(&capture->bodies, capture->with_derived_velocity.items[i]);
        if (state) {
            state->velocity = state->angular_velocity = (Vec3){0};
        }
    }
    capture->with_derived_velocity.count = 0;
}

bool capture_set_joints(Capture *capture, const JointReading *readings, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++) {
        const JointState *state = capture_joint(capture, readings[i].joint, error);
        if (!state) {
            return false;
        }
        if (!vec3_is_finite(vec3_make(readings[i].position, readings[i].velocity, readings[i].effort))) {
            return error_set(error, ERROR_INVALID,
                             "at tick %" PRId64 ", the joint \"%s\" reached NaN or infinity", capture->tick,
                             state->joint->name);
        }
    }
    for (size_t i = 0; i < count; i++) {
        JointState *state = capture_joint(capture, readings[i].joint, NULL);
        state->position = readings[i].position;
        state->velocity = readings[i].velocity;
        state->effort = readings[i].effort;
        map_put(&capture->joints_with_readings, &readings[i].joint, sizeof(uint32_t), state->joint);
    }
    capture->parts |= CAPTURED_JOINTS;
    return true;
}

static Pose frame_in_world(const Capture *capture, uint32_t body, Pose frame) {
    return body ? pose_compose(body_table_find(&capture->bodies, body)->pose, frame) : frame;
}

// As docs/scenes.md defines a joint's position. A hinge is taken to have turned the shorter way.
static float read_position(const Capture *capture, const JointState *state) {
    const Joint *joint = state->joint;
    Pose b_in_a = pose_compose(pose_invert(frame_in_world(capture, joint->a, joint->frame_a)),
                               frame_in_world(capture, joint->b, joint->frame_b));
    if (joint->type == JOINT_HINGE) {
        double angle = 2 * exact_atan2(b_in_a.rotation.x, b_in_a.rotation.w);
        return (float)(state->position + remainder(angle - state->position, 2 * PI));
    }
    if (joint->type == JOINT_BALL) {
        Vec3 axis = quat_rotate(b_in_a.rotation, vec3_make(1, 0, 0));
        return (float)exact_atan2(vec3_length(vec3_make(0, axis.y, axis.z)), axis.x);
    }
    if (joint->type == JOINT_SLIDER || joint->definition.along_axis) {
        return b_in_a.position.x;
    }
    bool has_span = joint_kinds[joint->type].options & JOINT_TAKES_SPAN;
    return has_span ? vec3_length(b_in_a.position) - joint->definition.physics.length : 0;
}

void capture_derive_joints(Capture *capture) {
    for (size_t i = 0; i < capture->joints.count; i++) {
        JointState *state = &capture->joints.items[i];
        if (map_get(&capture->joints_with_readings, &state->joint->id, sizeof(uint32_t))) {
            continue;
        }
        const Snapshot *previous = capture->previous;
        bool is_old = previous && previous->joint_count > 0 &&
                      state->joint->id <= previous->joints[previous->joint_count - 1].joint->id;
        float position = read_position(capture, state);
        state->velocity = is_old ? (position - state->position) * steps_a_second(capture) : 0;
        state->position = position;
    }
}
