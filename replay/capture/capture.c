// A capture's ticks: what belongs to one alone, and how each becomes a snapshot for the history.
#include <inttypes.h>

#include "replay/capture/capture_private.h"
#include "replay/history_private.h"
#include "sim/formats/scene_export.h"
#include "sim/math/bounds.h"
#include "sim/world/snapshot_parts.h"
#include "sim/world/start_bounds.h"

static const float DWARFING = 10;

bool capture_check_engine(const char *engine, Error *error) {
    return require_name("the engine's name", engine, error) &&
           (strlen(engine) <= CAPTURE_LONGEST_ENGINE_NAME ||
            error_set(error, ERROR_INVALID, "the engine's name has at most %d bytes",
                      CAPTURE_LONGEST_ENGINE_NAME));
}

Capture *capture_begin(History *history, const Scene *scene, const char *engine, Error *error) {
    if (!capture_check_engine(engine, error)) {
        return NULL;
    }
    Capture *capture = NEW(Capture);
    *capture = (Capture){.history = history, .scene = scene_retain(scene), .engine = text_copy(engine)};
    capture_populate(capture);
    return capture;
}

void capture_end(Capture *capture) {
    if (!capture) {
        return;
    }
    if (capture->run) {
        history_finish_run(capture->history, capture->run, capture->halt_reason);
    }
    capture_free_entities(capture);
    touches_free(&capture->touches);
    ARRAY_FREE(&capture->contacts);
    annotations_free(&capture->drawings);
    ARRAY_FREE(&capture->with_derived_velocity);
    buffer_free(&capture->events);
    asset_set_free(&capture->assets);
    snapshot_release(capture->previous);
    scene_release(capture->scene);
    free(capture->halt_reason);
    free(capture->engine);
    free(capture);
}

int capture_run(const Capture *capture) {
    return capture->run;
}

int64_t capture_next_tick(const Capture *capture) {
    return capture->tick;
}

const Scene *capture_scene(const Capture *capture) {
    return capture->scene;
}

bool capture_set_variable(Capture *capture, const char *name, double value, Error *error) {
    if (!require_name("a variable's name", name, error)) {
        return false;
    }
    if (!isfinite(value)) {
        return error_set(error, ERROR_INVALID, "the variable \"%s\" must be a finite number", name);
    }
    values_set(&capture->variables, name, value);
    capture->parts |= CAPTURED_VARIABLES;
    return true;
}

static bool check_contact(const Capture *capture, const CapturedContact *contact, Error *error) {
    if (!capture_body(capture, contact->a, error) || !capture_body(capture, contact->b, error)) {
        return false;
    }
    if (contact->a == contact->b) {
        return error_set(error, ERROR_INVALID, "it needs two different bodies");
    }
    return (vec3_is_finite(contact->point) && vec3_is_finite(contact->normal) &&
            isfinite(contact->distance) && isfinite(contact->impulse) &&
            vec3_is_finite(contact->friction_impulse)) ||
           error_set(error, ERROR_INVALID, "its numbers must be finite");
}

static CapturedContact with_lower_id_first(CapturedContact contact) {
    if (contact.a > contact.b) {
        uint32_t higher = contact.a;
        contact.a = contact.b;
        contact.b = higher;
        contact.normal = vec3_sub((Vec3){0}, contact.normal);
        contact.friction_impulse = vec3_sub((Vec3){0}, contact.friction_impulse);
    }
    return contact;
}

bool capture_add_contacts(Capture *capture, const CapturedContact *contacts, size_t count, Error *error) {
    if (count > CAPTURE_MOST_CONTACTS - capture->contacts.count) {
        return error_set(error, ERROR_LIMIT, "past the limit of %d contacts in a tick",
                         CAPTURE_MOST_CONTACTS);
    }
    for (size_t i = 0; i < count; i++) {
        if (!check_contact(capture, &contacts[i], error)) {
            return error_prefix(error, "contact %zu", i);
        }
    }
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(&capture->contacts, with_lower_id_first(contacts[i]));
    }
    capture->parts |= CAPTURED_CONTACTS;
    return true;
}

bool capture_draw_lines(Capture *capture, const DebugLine *lines, size_t count, Error *error) {
    if (count > MOST_DEBUG_LINES - capture->drawings.lines.last_ticks.count) {
        return error_set(error, ERROR_LIMIT, "past the limit of %d lines in a tick", MOST_DEBUG_LINES);
    }
    for (size_t i = 0; i < count; i++) {
        if (!require_coordinates("from", &lines[i].from.x, 3, error) ||
            !require_coordinates("to", &lines[i].to.x, 3, error)) {
            return error_prefix(error, "line %zu", i);
        }
    }
    for (size_t i = 0; i < count; i++) {
        annotations_add_line(&capture->drawings, lines[i], capture->tick, 1, NULL);
    }
    return true;
}

bool capture_draw_text(Capture *capture, const Vec3 *position, const char *text, uint32_t color,
                       Error *error) {
    return annotations_add_text(&capture->drawings, position, text, color, capture->tick, 1, error);
}

bool capture_add_signal(Capture *capture, const char *name, const char *detail, Error *error) {
    if (!require_name("an event's name", name, error)) {
        return false;
    }
    if (detail && !text_is_utf8(detail, strlen(detail))) {
        return error_set(error, ERROR_INVALID, "the detail of the event \"%s\" is not UTF-8", name);
    }
    event_log_append(&capture->events, &(Event){.type = EVENT_SIGNAL, .a = name, .detail = detail});
    return true;
}

// Engines without planes stand their worlds on a vast box, and a view that framed it would show nothing else.
static Bounds bounds_to_frame(const Capture *capture) {
    Bounds all = start_bounds_measure(&capture->bodies);
    if (!capture->has_outgrown_scene) {
        return all;
    }
    BodyTable moving = {0};
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&capture->bodies, &cursor));) {
        if (state->body->properties.motion != MOTION_STATIC) {
            body_table_put(&moving, state);
        }
    }
    Bounds part = start_bounds_measure(&moving);
    body_table_free(&moving);
    bool is_dwarfed = !bounds_is_empty(part) && vec3_length(vec3_sub(all.max, all.min)) >
                                                    DWARFING * vec3_length(vec3_sub(part.max, part.min));
    return is_dwarfed ? part : all;
}

// It only borrows from the capture.
static Snapshot sketch_tick(const Capture *capture) {
    return (Snapshot){
        .tick = capture->tick,
        .has_hash = true,
        .scene = capture->scene,
        .stage = capture->scene->stage,
        .gravity = capture->scene->settings.gravity,
        .start_bounds = capture->previous ? capture->previous->start_bounds : bounds_to_frame(capture),
        .bodies = capture->bodies,
        .joints = capture->joints.items,
        .joint_count = capture->joints.count,
        .variables = capture->variables.items,
        .variable_count = capture->variables.count,
    };
}

// With all of tick 0 in the scene, `diff` can name a changed mass, and readers build each shape only once.
static bool take_entities_into_scene(Capture *capture, Error *error) {
    Snapshot sketch = sketch_tick(capture);
    json_t *tree = export_scene(&sketch);
    if (scene_test_json(capture->scene)) {
        json_object_set(tree, "test", scene_test_json(capture->scene));
    }
    const Scene *scene = scene_from_tree(tree, capture->scene->library, error);
    json_decref(tree);
    if (scene) {
        scene_release(capture->scene);
        capture->scene = scene;
    }
    return scene != NULL;
}

// Of all that `diff` compares, so that ticks with one hash need no further look.
static Hash hash_tick(const Snapshot *snapshot) {
    Hash hash = hash_bytes((Hash)snapshot->tick, &snapshot->gravity, sizeof(Vec3));
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&snapshot->bodies, &cursor));) {
        size_t motion_size = offsetof(BodyState, sleeping) + sizeof(bool) - offsetof(BodyState, pose);
        hash = hash_bytes(hash + state->body->hash, (const char *)state + offsetof(BodyState, pose),
                          motion_size);
    }
    for (size_t i = 0; i < snapshot->joint_count; i++) {
        const JointState *state = &snapshot->joints[i];
        float numbers[] = {state->position, state->velocity, state->effort};
        hash = hash_bytes(hash + state->joint->hash, numbers, sizeof numbers);
    }
    for (size_t i = 0; i < snapshot->variable_count; i++) {
        const Variable *variable = &snapshot->variables[i];
        hash = hash_bytes(hash_string(hash, variable->name), &variable->value, sizeof(double));
    }
    return hash;
}

static const Snapshot *take_snapshot(const Capture *capture) {
    Snapshot sketch = sketch_tick(capture);
    Snapshot *snapshot = snapshot_copy(&sketch);
    snapshot->hash = hash_tick(snapshot);
    uint32_t parts = capture->parts;
    snapshot_publish(snapshot, &captured_parts_type, &parts, 1);
    snapshot_publish(snapshot, &captured_contacts_type, capture->contacts.items, capture->contacts.count);
    annotations_publish(&capture->drawings, snapshot);
    return snapshot;
}

static void start_next_tick(Capture *capture, const Snapshot *added) {
    snapshot_release(capture->previous);
    capture->previous = added;
    capture->contacts.count = 0;
    annotations_clear_drawing(&capture->drawings);
    capture->events = (Buffer){0};
    capture->assets = (AssetSet){0};
    free(capture->halt_reason);
    capture->halt_reason = NULL;
    capture_forget_derived_velocities(capture);
}

static bool prepare_tick(Capture *capture, Error *error) {
    bool needs_scene = capture->tick == 0 && capture->has_outgrown_scene;
    return history_is_sound(capture->history, error) &&
           (!needs_scene || take_entities_into_scene(capture, error));
}

static void hand_over(Capture *capture, const CapturedTick *tick) {
    if (capture->run) {
        history_add_captured_tick(capture->history, capture->run, tick);
    } else {
        capture->run = history_begin_capture(capture->history, capture->scene, capture->engine, tick);
    }
    capture->tick++;
}

bool capture_add_tick(Capture *capture, Error *error) {
    if (!prepare_tick(capture, error)) {
        return false;
    }
    capture_derive_joints(capture);
    touches_update(&capture->touches, capture->contacts.items, capture->contacts.count, &capture->bodies,
                   &capture->events);
    const Snapshot *snapshot = take_snapshot(capture);
    hand_over(capture, &(CapturedTick){snapshot, capture->events, capture->assets});
    start_next_tick(capture, snapshot);
    return true;
}

bool capture_skip_tick(Capture *capture, Error *error) {
    if (!prepare_tick(capture, error)) {
        return false;
    }
    hand_over(capture, &(CapturedTick){0});
    return true;
}
