// The bodies and joints that a capture has.
#include <inttypes.h>

#include "replay/capture/capture_private.h"
#include "sim/formats/scene_export.h"

static void list_body(Capture *capture, const BodyState *state) {
    map_put_text(&capture->bodies_by_name, state->body->name, state->body);
    capture->next_body_id = MAX(capture->next_body_id, state->body->id + 1);
    body_table_put(&capture->bodies, state);
}

// Takes over the joint.
static void list_joint(Capture *capture, JointState state) {
    state.force = state.torque = vec3_make(NAN, NAN, NAN); // which is never told
    ARRAY_PUSH(&capture->joints, state);
    map_put_text(&capture->joints_by_name, state.joint->name, state.joint);
    capture->next_joint_id = state.joint->id + 1;
}

static void unlist_joint(Capture *capture, size_t index) {
    const Joint *joint = capture->joints.items[index].joint;
    map_remove_text(&capture->joints_by_name, joint->name);
    map_remove(&capture->joints_with_readings, &joint->id, sizeof joint->id);
    ARRAY_REMOVE(&capture->joints, index);
    joint_release(joint);
}

void capture_populate(Capture *capture) {
    World *world = world_create(capture->scene, NULL);
    const Snapshot *start = world_snapshot(world, 0);
    capture->next_body_id = capture->next_joint_id = 1;
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&start->bodies, &cursor));) {
        list_body(capture, state);
    }
    for (size_t i = 0; i < start->joint_count; i++) {
        joint_retain(start->joints[i].joint);
        list_joint(capture, start->joints[i]);
    }
    for (size_t i = 0; i < start->variable_count; i++) {
        values_set(&capture->variables, start->variables[i].name, start->variables[i].value);
    }
    snapshot_release(start);
    world_destroy(world);
}

void capture_free_entities(Capture *capture) {
    while (capture->joints.count > 0) {
        unlist_joint(capture, capture->joints.count - 1);
    }
    ARRAY_FREE(&capture->joints);
    map_free(&capture->joints_by_name);
    map_free(&capture->joints_with_readings);
    body_table_free(&capture->bodies);
    map_free(&capture->bodies_by_name);
    values_free(&capture->variables);
}

const BodyState *capture_body(const Capture *capture, uint32_t id, Error *error) {
    const BodyState *state = body_table_find(&capture->bodies, id);
    if (!state) {
        error_set(error, ERROR_INVALID, "no body has the id %" PRIu32, id);
    }
    return state;
}

static int compare_id_with_joint(const void *id, const void *state) {
    uint32_t wanted = *(const uint32_t *)id, found = ((const JointState *)state)->joint->id;
    return (wanted > found) - (wanted < found);
}

JointState *capture_joint(const Capture *capture, uint32_t id, Error *error) {
    JointState *state = capture->joints.count == 0
                            ? NULL
                            : bsearch(&id, capture->joints.items, capture->joints.count, sizeof(JointState),
                                      compare_id_with_joint);
    if (!state) {
        error_set(error, ERROR_INVALID, "no joint has the id %" PRIu32, id);
    }
    return state;
}

const BodyState *capture_find_body(const Capture *capture, const char *name, Error *error) {
    const Body *body = map_get_text(&capture->bodies_by_name, name);
    if (body) {
        return capture_body(capture, body->id, error);
    }
    Suggestion suggestion = {.word = name};
    BodyCursor cursor = {0};
    for (const BodyState *state; error && (state = body_table_next(&capture->bodies, &cursor));) {
        suggestion_offer(&suggestion, state->body->name);
    }
    suggestion_fail(&suggestion, ERROR_INVALID, "body", error);
    return NULL;
}

const JointState *capture_find_joint(const Capture *capture, const char *name, Error *error) {
    const Joint *joint = map_get_text(&capture->joints_by_name, name);
    if (joint) {
        return capture_joint(capture, joint->id, error);
    }
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; error && i < capture->joints.count; i++) {
        suggestion_offer(&suggestion, capture->joints.items[i].joint->name);
    }
    suggestion_fail(&suggestion, ERROR_INVALID, "joint", error);
    return NULL;
}

// The given name if it is free, or with none the first free STEM_ID. The caller frees it.
static char *claim_name(const Map *taken, const char *given, const char *stem, uint64_t id, Error *error) {
    if (given && map_get_text(taken, given)) {
        error_set(error, ERROR_INVALID, "there is a %s named \"%s\" already", stem, given);
        return NULL;
    }
    char *name = given ? text_copy(given) : NULL;
    while (!name || map_get_text(taken, name)) {
        free(name);
        name = text_format("%s_%" PRIu64, stem, id++);
    }
    return name;
}

// The scene that is stored at tick 0 brings the assets of the bodies before it.
static bool note_assets(Capture *capture, const Body *body, Error *error) {
    if (capture->tick == 0) {
        capture->has_outgrown_scene = true;
        return true;
    }
    json_t *keys = export_body_keys(NULL, body, &body->given, false);
    bool are_found = asset_collect_pins(capture->scene->library, keys, &capture->assets, error);
    json_decref(keys);
    return are_found;
}

uint32_t capture_add_body(Capture *capture, const BodyDefinition *definition, Error *error) {
    char *name = claim_name(&capture->bodies_by_name, definition->name, "body", capture->next_body_id, error);
    if (!name) {
        return 0;
    }
    BodyDefinition named = *definition;
    named.name = name;
    const Body *body =
        captured_body_create(capture->scene, &named, capture->next_body_id, capture->bodies.count, error);
    uint32_t id = body && note_assets(capture, body, error) ? body->id : 0;
    if (id) {
        list_body(capture, &(BodyState){body, named.pose, named.velocity, named.angular_velocity});
    }
    body_release(body);
    free(name);
    return id;
}

void capture_restore_body(Capture *capture, const BodyState *state) {
    ASSERT(!map_get_text(&capture->bodies_by_name, state->body->name));
    list_body(capture, state);
}

void capture_let_move(Capture *capture, uint32_t id) {
    BodyState state = *body_table_find(&capture->bodies, id);
    if (state.body->properties.motion != MOTION_STATIC || state.body->robot) {
        return;
    }
    Body draft = body_draft(state.body);
    draft.given.motion = MOTION_KINEMATIC;
    state.body = body_create(&draft, NULL);
    ASSERT(state.body);
    list_body(capture, &state);
    body_release(state.body);
}

static void drop_contacts_of(Capture *capture, uint32_t id) {
    size_t kept = 0;
    for (size_t i = 0; i < capture->contacts.count; i++) {
        CapturedContact contact = capture->contacts.items[i];
        if (contact.a != id && contact.b != id) {
            capture->contacts.items[kept++] = contact;
        }
    }
    capture->contacts.count = kept;
}

bool capture_remove_body(Capture *capture, uint32_t id, Error *error) {
    const BodyState *state = capture_body(capture, id, error);
    if (!state) {
        return false;
    }
    if (state->body->robot) {
        return error_set(error, ERROR_INVALID, "\"%s\" is a robot's link, which a capture cannot remove",
                         state->body->name);
    }
    for (size_t i = capture->joints.count; i-- > 0;) {
        const Joint *joint = capture->joints.items[i].joint;
        if (joint->a == id || joint->b == id) {
            unlist_joint(capture, i);
        }
    }
    drop_contacts_of(capture, id);
    map_remove_text(&capture->bodies_by_name, state->body->name);
    body_table_remove(&capture->bodies, id);
    return true;
}

// Gives one end of a joint both its body's name and its id, and tells where that body is.
static bool resolve_end(const Capture *capture, Reference *end, Pose *pose, Error *error) {
    *pose = pose_identity();
    if (!reference_is_set(*end)) {
        return true;
    }
    const BodyState *state =
        end->name ? capture_find_body(capture, end->name, error) : capture_body(capture, end->id, error);
    if (!state) {
        return false;
    }
    *end = (Reference){state->body->name, state->body->id};
    *pose = state->pose;
    return require_name("a joint's body", end->name, error);
}

uint32_t capture_add_joint(Capture *capture, const JointDefinition *definition, Error *error) {
    JointDefinition resolved = *definition;
    Pose a, b;
    if ((!definition->source && !joint_definition_check(definition, error)) ||
        !resolve_end(capture, &resolved.a, &a, error) || !resolve_end(capture, &resolved.b, &b, error)) {
        return 0;
    }
    if (resolved.a.id == resolved.b.id) {
        error_set(error, ERROR_INVALID, "a joint needs two different bodies, or a body and the world");
        return 0;
    }
    char *name = claim_name(&capture->joints_by_name, resolved.name, "joint", capture->next_joint_id, error);
    if (!name) {
        return 0;
    }
    Joint draft = {.id = capture->next_joint_id, .name = name, .a = resolved.a.id, .b = resolved.b.id};
    draft.definition = joint_with_frames(&resolved, a, b);
    list_joint(capture, (JointState){.joint = joint_create(&draft)});
    capture->has_outgrown_scene |= capture->tick == 0;
    free(name);
    return draft.id;
}

bool capture_remove_joint(Capture *capture, uint32_t id, Error *error) {
    const JointState *state = capture_joint(capture, id, error);
    if (!state) {
        return false;
    }
    if (state->joint->robot) {
        return error_set(error, ERROR_INVALID, "\"%s\" is a robot's joint, which a capture cannot remove",
                         state->joint->name);
    }
    unlist_joint(capture, (size_t)(state - capture->joints.items));
    return true;
}
