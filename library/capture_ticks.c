// What a capture is told of each tick, turned from the host's conventions into Orrery's.
#include "library/capture_handle.h"

_Static_assert((int)ORRERY_MOST_LINES == MOST_DEBUG_LINES, "the header states the limit");

// Zero if there is no array.
static inline Vec3 vector_at(const OrreryCapture *capture, const float *values, size_t index) {
    Vec3 vector =
        values ? vec3_make(values[3 * index], values[3 * index + 1], values[3 * index + 2]) : (Vec3){0};
    return capture->is_y_up ? vec3_from_y_up(vector) : vector;
}

static Quat rotation_at(const OrreryCapture *capture, const float *values, size_t index) {
    if (!values) {
        return quat_identity();
    }
    const float *q = values + 4 * index;
    Quat rotation = capture->is_w_first ? (Quat){q[1], q[2], q[3], q[0]} : (Quat){q[0], q[1], q[2], q[3]};
    return capture->is_y_up ? quat_from_y_up(rotation) : rotation;
}

// Before anything is allocated for so many.
static bool check_count(size_t count, size_t most, const char *things, Error *error) {
    return count <= most ||
           error_set(error, ERROR_LIMIT, "one call takes at most %zu %s, not %zu", most, things, count);
}

static bool check_entity_count(const OrreryCapture *capture, size_t count, const char *things, Error *error) {
    return check_count(count, 8 * (size_t)capture_scene(capture->core)->limits->world.bodies, things, error);
}

static bool set_bodies(OrreryCapture *capture, const OrreryMotions *given, Error *error) {
    if (given->count == 0) {
        return true;
    }
    if (!REQUIRE(given->bodies, error) || !REQUIRE(given->positions, error) ||
        !check_entity_count(capture, given->count, "bodies", error)) {
        return false;
    }
    ARRAY_RESERVE(&capture->motions, given->count);
    for (size_t i = 0; i < given->count; i++) {
        capture->motions.items[i] = (BodyMotion){
            .body = given->bodies[i],
            .pose = {vector_at(capture, given->positions, i), rotation_at(capture, given->rotations, i)},
            .velocity = vector_at(capture, given->velocities, i),
            .angular_velocity = vector_at(capture, given->angular_velocities, i),
            .sleeping = given->sleeping && given->sleeping[i],
        };
    }
    unsigned parts = (given->rotations ? CAPTURED_ROTATIONS : 0) |
                     (given->velocities ? CAPTURED_VELOCITIES : 0) |
                     (given->angular_velocities ? CAPTURED_ANGULAR_VELOCITIES : 0) |
                     (given->sleeping ? CAPTURED_SLEEP : 0);
    return capture_set_motions(capture->core, capture->motions.items, given->count, parts, error);
}

bool orrery_capture_set_bodies(OrreryCapture *capture, const OrreryMotions *motions, OrreryError *error) {
    CaptureCall call;
    Error *failure = &call.base.error;
    OrreryMotions whole;
    return capture_call_end(&call, capture_call_begin(&call, capture, error) && REQUIRE(motions, failure) &&
                                       options_read(motions, &whole, sizeof whole, failure) &&
                                       set_bodies(capture, &whole, failure));
}

bool orrery_capture_set_joints(OrreryCapture *capture, const uint32_t *joints, const float *positions,
                               const float *velocities, const float *efforts, size_t count,
                               OrreryError *error) {
    CaptureCall call;
    Error *failure = &call.base.error;
    if (!capture_call_begin(&call, capture, error) ||
        !check_entity_count(capture, count, "joints", failure) ||
        (count > 0 && (!REQUIRE(joints, failure) || !REQUIRE(positions, failure)))) {
        return capture_call_end(&call, false);
    }
    JointReading *readings = NEW_ARRAY(JointReading, count);
    for (size_t i = 0; i < count; i++) {
        readings[i] =
            (JointReading){joints[i], positions[i], velocities ? velocities[i] : 0, efforts ? efforts[i] : 0};
    }
    bool are_set = capture_set_joints(capture->core, readings, count, failure);
    free(readings);
    return capture_call_end(&call, are_set);
}

bool orrery_capture_set_variable(OrreryCapture *capture, const char *name, double value, OrreryError *error) {
    CaptureCall call;
    return capture_call_end(&call, capture_call_begin(&call, capture, error) &&
                                       capture_set_variable(capture->core, name, value, &call.base.error));
}

bool orrery_capture_add_contacts(OrreryCapture *capture, const OrreryCapturedContact *contacts, size_t count,
                                 OrreryError *error) {
    CaptureCall call;
    Error *failure = &call.base.error;
    if (!capture_call_begin(&call, capture, error) || (count > 0 && !REQUIRE(contacts, failure)) ||
        !check_count(count, CAPTURE_MOST_CONTACTS, "contacts", failure)) {
        return capture_call_end(&call, false);
    }
    CapturedContact *turned = NEW_ARRAY(CapturedContact, count);
    for (size_t i = 0; i < count; i++) {
        const OrreryCapturedContact *given = &contacts[i];
        turned[i] = (CapturedContact){.a = given->a,
                                      .b = given->b,
                                      .point = vector_at(capture, given->point, 0),
                                      .normal = vector_at(capture, given->normal, 0),
                                      .distance = given->distance,
                                      .impulse = given->impulse,
                                      .friction_impulse = vector_at(capture, given->friction_impulse, 0)};
    }
    bool are_added = capture_add_contacts(capture->core, turned, count, failure);
    free(turned);
    return capture_call_end(&call, are_added);
}

bool orrery_capture_add_event(OrreryCapture *capture, const char *name, const char *detail,
                              OrreryError *error) {
    CaptureCall call;
    return capture_call_end(&call, capture_call_begin(&call, capture, error) &&
                                       capture_add_signal(capture->core, name, detail, &call.base.error));
}

bool orrery_capture_draw_lines(OrreryCapture *capture, const float *ends, const uint32_t *colors,
                               size_t count, OrreryError *error) {
    CaptureCall call;
    Error *failure = &call.base.error;
    if (!capture_call_begin(&call, capture, error) ||
        !check_count(count, MOST_DEBUG_LINES, "lines", failure) ||
        (count > 0 && (!REQUIRE(ends, failure) || !REQUIRE(colors, failure)))) {
        return capture_call_end(&call, false);
    }
    DebugLine *lines = NEW_ARRAY(DebugLine, count);
    for (size_t i = 0; i < count; i++) {
        lines[i] =
            (DebugLine){vector_at(capture, ends, 2 * i), vector_at(capture, ends, 2 * i + 1), colors[i]};
    }
    bool are_drawn = capture_draw_lines(capture->core, lines, count, failure);
    free(lines);
    return capture_call_end(&call, are_drawn);
}

bool orrery_capture_draw_text(OrreryCapture *capture, const float position[3], const char *text,
                              uint32_t color, OrreryError *error) {
    CaptureCall call;
    if (!capture_call_begin(&call, capture, error) || !REQUIRE(text, &call.base.error)) {
        return capture_call_end(&call, false);
    }
    Vec3 place = vector_at(capture, position, 0);
    return capture_call_end(
        &call, capture_draw_text(capture->core, position ? &place : NULL, text, color, &call.base.error));
}

bool orrery_capture_add_tick(OrreryCapture *capture, OrreryError *error) {
    CaptureCall call;
    return capture_call_end(&call, capture_call_begin(&call, capture, error) &&
                                       capture_add_tick(capture->core, &call.base.error));
}
