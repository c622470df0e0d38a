#include "sim/formats/undo_commands.h"

#include "sim/formats/joint_json.h"
#include "sim/formats/robot_settings.h"
#include "sim/formats/scene_export.h"
#include "sim/formats/stage_json.h"

UndoPoint undo_point_take(const World *world, const char *rules) {
    return (UndoPoint){world_snapshot(world, SNAPSHOT_SCENE_KEYS), text_copy(rules),
                       robot_settings_take(world)};
}

void undo_point_free(UndoPoint *point) {
    snapshot_release(point->snapshot);
    free(point->rules);
    json_decref(point->robot_settings);
    *point = (UndoPoint){0};
}

// The commands go in this order, so that each finds what it names and no name is taken twice.
typedef enum Phase {
    PHASE_REMOVE_JOINTS,
    PHASE_REMOVE_BODIES,
    PHASE_STAGE,
    PHASE_BODIES,
    PHASE_REST,
    PHASE_COUNT
} Phase;

typedef struct Undo {
    const Snapshot *before, *after;
    json_t *phases[PHASE_COUNT];
} Undo;

// Takes `keys`.
static void add(Undo *undo, Phase phase, const char *op, json_t *keys) {
    json_t *command = json_pack("{ss}", "op", op);
    json_object_update_new(command, keys);
    json_array_append_new(undo->phases[phase], command);
}

// The members of `before` that `after` lacks or has otherwise, and null for those that only `after` has.
static json_t *differences(json_t *before, json_t *after) {
    json_t *changes = json_object(), *value;
    const char *key;
    json_object_foreach(before, key, value) {
        if (!json_equal(value, json_object_get(after, key))) {
            json_object_set(changes, key, value);
        }
    }
    json_object_foreach(after, key, value) {
        if (!json_object_get(before, key)) {
            json_object_set_new(changes, key, json_null());
        }
    }
    return changes;
}

// A scene leaves out the keys that have their usual values, but `set` must name those values.
static void name_usual_values(json_t *changes, const Snapshot *snapshot, const Body *body) {
    json_t *usual = export_body_keys(snapshot, body, &body->properties, true), *value;
    json_object_update_new(usual, json_pack("{s[iiii] s[iii] s[iii]}", "rotation", 0, 0, 0, 1, "velocity", 0,
                                            0, 0, "angular_velocity", 0, 0, 0));
    json_object_update_missing_new(usual, json_pack("{s[] s[]}", "contact", "exclude"));
    const char *key;
    json_object_foreach(usual, key, value) {
        if (json_is_null(json_object_get(changes, key))) {
            json_object_set(changes, key, value);
        }
    }
    json_decref(usual);
    if (json_object_get(changes, "mass") && json_object_get(changes, "density")) {
        json_object_del(changes, body->given.density > 0 ? "mass" : "density");
    }
}

// Such a body may have to be brought back before the rules can name it.
static bool names_a_later_body(const Body *body) {
    const ContactRules *rules = &body->contact.rules;
    bool is_found = false;
    for (size_t i = 0; i < rules->excluded.count; i++) {
        is_found |= body->contact.excluded[i] > body->id;
    }
    for (size_t i = 0; i < rules->parts.count; i++) {
        for (size_t j = 0; j < body->contact.geoms[i].pair_count; j++) {
            is_found |= body->contact.geoms[i].pairs[j].body > body->id;
        }
    }
    return is_found;
}

static void restore_keys(Undo *undo, const BodyState *before, const BodyState *after) {
    static const char *const motion_keys[] = {"position", "rotation", "velocity", "angular_velocity"};
    json_t *was = export_body(undo->before, before), *is = export_body(undo->after, after),
           *changes = differences(was, is);
    name_usual_values(changes, undo->before, before->body);
    bool is_placed_by_joints = before->body->robot && before->body->robot != before->body->id;
    for (size_t i = 0; is_placed_by_joints && i < COUNT_OF(motion_keys); i++) {
        json_object_del(changes, motion_keys[i]);
    }
    if (json_object_size(changes) > 0) {
        json_object_set_new(changes, "body", json_string(before->body->name));
        add(undo, names_a_later_body(before->body) ? PHASE_REST : PHASE_BODIES, "set", json_incref(changes));
    }
    json_decref(changes);
    json_decref(is);
    json_decref(was);
}

static void bring_back_body(Undo *undo, const BodyState *state) {
    json_t *body = export_body(undo->before, state);
    if (names_a_later_body(state->body)) {
        add(undo, PHASE_REST, "set",
            json_pack("{ss sO* sO*}", "body", state->body->name, "contact", json_object_get(body, "contact"),
                      "exclude", json_object_get(body, "exclude")));
        json_object_del(body, "contact");
        json_object_del(body, "exclude");
    }
    add(undo, PHASE_BODIES, "spawn", json_pack("{so}", "body", body));
}

static void bring_back_robot(Undo *undo, const BodyState *base) {
    json_t *starts = json_array();
    add(undo, PHASE_BODIES, "spawn", json_pack("{so}", "robot", export_robot(undo->before, base, starts)));
    for (size_t i = 0; i < json_array_size(starts); i++) {
        json_object_del(json_array_get(starts, i), "tick");
    }
    json_array_extend(undo->phases[PHASE_REST], starts);
    json_decref(starts);
}

static void restore_body(const BodyState *before, const BodyState *after, void *context) {
    Undo *undo = context;
    const Body *body = before ? before->body : after->body;
    const char *robot = body->robot_traits.name;
    if (before && after) {
        restore_keys(undo, before, after);
    } else if (body->robot && !robot) {
        return; // a link comes and goes with its base
    } else if (after) {
        add(undo, PHASE_REMOVE_BODIES, "remove",
            json_pack("{ss}", robot ? "robot" : "body", robot ? robot : body->name));
    } else if (robot) {
        bring_back_robot(undo, before);
    } else {
        bring_back_body(undo, before);
    }
}

static void restore_tuning(Undo *undo, const Joint *before, const Joint *after) {
    json_t *was = joint_tuning_to_json(&before->definition), *is = joint_tuning_to_json(&after->definition);
    json_t *changes = differences(was, is);
    if (json_object_size(changes) > 0) {
        json_object_set_new(changes, "joint", json_string(before->name));
        add(undo, PHASE_REST, "set_joint", json_incref(changes));
    }
    json_decref(changes);
    json_decref(is);
    json_decref(was);
}

static void restore_robot_settings(Undo *undo, json_t *before, const json_t *after) {
    const char *key;
    json_t *command;
    json_object_foreach(before, key, command) {
        if (json_has(after, key) && !json_equal(command, json_object_get(after, key))) {
            json_array_append(undo->phases[PHASE_REST], command);
        }
    }
}

static void restore_joint_state(Undo *undo, const JointState *before, const JointState *after) {
    const char *name = before->joint->name;
    json_t *was = motor_to_json(before->motor), *is = motor_to_json(after->motor);
    if (!json_equal(was, is)) {
        json_object_set_new(was, "joint", json_string(name));
        add(undo, PHASE_REST, "motor", json_incref(was));
    }
    json_decref(is);
    json_decref(was);
    if (before->motor.steering != after->motor.steering) {
        add(undo, PHASE_REST, "steer",
            json_pack("{ss so}", "joint", name, "angle", json_of_float(before->motor.steering)));
    }
    if (before->joint != after->joint) {
        restore_tuning(undo, before->joint, after->joint);
    }
    if (before->joint->robot && joint_can_move(before->joint) &&
        (before->position != after->position || before->velocity != after->velocity)) {
        add(undo, PHASE_REST, "set_joint",
            json_pack("{ss so so}", "joint", name, "position", json_of_float(before->position), "velocity",
                      json_of_float(before->velocity)));
    }
}

// Both lists are in order of id, and ids are never used again, so those that are new come last.
static void restore_joints(Undo *undo) {
    const JointState *after = undo->after->joints;
    size_t next = 0, count = undo->after->joint_count;
    for (size_t i = 0; i < undo->before->joint_count; i++) {
        const JointState *before = &undo->before->joints[i];
        if (next < count && after[next].joint->id == before->joint->id) {
            restore_joint_state(undo, before, &after[next++]);
        } else if (!before->joint->robot && joint_still_holds(undo->before, before)) {
            add(undo, PHASE_REST, "add_joint", json_pack("{so}", "joint", export_joint(before)));
        }
    }
    // The last goes first, since a gear would go with its joints.
    while (count-- > next) {
        if (!after[count].joint->robot) {
            add(undo, PHASE_REMOVE_JOINTS, "remove_joint",
                json_pack("{ss}", "joint", after[count].joint->name));
        }
    }
}

// `set_stage` takes named things one by one. Those that were added go last, when no body uses them any more.
static void restore_named(Undo *undo, const char *key, json_t *before, json_t *after) {
    json_t *changes = differences(before, after), *value;
    const char *name;
    json_object_foreach(changes, name, value) {
        add(undo, json_is_null(value) ? PHASE_REST : PHASE_STAGE, "set_stage",
            json_pack("{s{sO}}", key, name, value));
    }
    json_decref(changes);
}

// For a scene key that lists what one command gives to each of some bodies.
static void restore_list(Undo *undo, const char *op, const json_t *before, const json_t *after) {
    for (size_t i = 0; i < json_array_size(before); i++) {
        bool is_kept = false;
        for (size_t j = 0; j < json_array_size(after) && !is_kept; j++) {
            is_kept = json_equal(json_array_get(before, i), json_array_get(after, j));
        }
        if (!is_kept) {
            add(undo, PHASE_REST, op, json_incref(json_array_get(before, i)));
        }
    }
}

// A new list of the entries that name this body.
static json_t *entries_of(const json_t *list, const json_t *body) {
    json_t *entries = json_array();
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (json_equal(json_object_get(json_array_get(list, i), "body"), body)) {
            json_array_append(entries, json_array_get(list, i));
        }
    }
    return entries;
}

// For a key whose entries add up, and whose command takes one away if it names no more than a body and a
// bone.
static void restore_animation(Undo *undo, const char *op, const json_t *before, const json_t *after) {
    json_t *const lists[] = {(json_t *)after, (json_t *)before};
    for (size_t side = 0; side < 2 && !json_equal(before, after); side++) {
        size_t i;
        json_t *entry;
        json_array_foreach(lists[side], i, entry) {
            json_t *body = json_object_get(entry, "body");
            json_t *earlier = entries_of(before, body), *later = entries_of(after, body);
            if (!json_equal(earlier, later) && snapshot_find_body(undo->before, json_string_value(body))) {
                add(undo, PHASE_REST, op,
                    lists[side] == before
                        ? json_copy(entry)
                        : json_pack("{sO sO*}", "body", body, "bone", json_object_get(entry, "bone")));
            }
            json_decref(earlier);
            json_decref(later);
        }
    }
}

static void restore_variables(Undo *undo, json_t *before, json_t *after) {
    json_t *changes = differences(before, after), *value;
    const char *name;
    json_object_foreach(changes, name, value) {
        if (!json_is_null(value)) {
            add(undo, PHASE_REST, "set_variable", json_pack("{ss sO}", "name", name, "value", value));
        }
    }
    json_decref(changes);
}

static void restore_scene_key(Undo *undo, const char *key, json_t *before, json_t *after) {
    if (text_is_one_of(key, (const char *const[]){"materials", "textures", "shaders", NULL})) {
        restore_named(undo, key, before, after);
    } else if (schema_find_field(&stage_schema, key)) {
        add(undo, PHASE_REST, "set_stage", json_pack("{sO}", key, before ? before : json_null()));
    } else if (text_equal(key, "gravity")) {
        add(undo, PHASE_REST, "gravity", json_pack("{sO}", key, before));
    } else if (text_equal(key, "variables")) {
        restore_variables(undo, before, after);
    } else if (text_equal(key, "characters") || text_equal(key, "keyframes")) {
        restore_list(undo, text_equal(key, "characters") ? "character" : "animate", before, after);
    }
}

static void restore_scene_keys(Undo *undo) {
    json_t *before = export_surroundings(undo->before), *after = export_surroundings(undo->after);
    json_t *changes = differences(before, after), *value;
    const char *key;
    json_object_foreach(changes, key, value) {
        restore_scene_key(undo, key, json_object_get(before, key), json_object_get(after, key));
    }
    static const char *const animation[][2] = {{"gaits", "gait"}, {"clips", "play"}, {"bones", "bone"}};
    for (size_t i = 0; i < COUNT_OF(animation); i++) {
        restore_animation(undo, animation[i][1], json_object_get(before, animation[i][0]),
                          json_object_get(after, animation[i][0]));
    }
    json_decref(changes);
    json_decref(after);
    json_decref(before);
}

json_t *undo_commands(const UndoPoint *before, const UndoPoint *after) {
    Undo undo = {before->snapshot, after->snapshot};
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        undo.phases[phase] = json_array();
    }
    body_table_compare(&undo.before->bodies, &undo.after->bodies, restore_body, &undo);
    restore_joints(&undo);
    restore_robot_settings(&undo, before->robot_settings, after->robot_settings);
    if (!text_equal(before->rules, after->rules)) {
        add(&undo, PHASE_REST, "set_rules", json_pack("{ss}", "rules", before->rules));
    }
    restore_scene_keys(&undo);

    json_t *commands = json_array();
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        json_array_extend(commands, undo.phases[phase]);
        json_decref(undo.phases[phase]);
    }
    return commands;
}
