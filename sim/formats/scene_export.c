#include "sim/formats/scene_export.h"

#include "sim/definitions/stage.h"
#include "sim/formats/body_json.h"
#include "sim/formats/joint_json.h"
#include "sim/formats/json_fields.h"
#include "sim/formats/scene_json.h"
#include "sim/formats/scene_keys.h"
#include "sim/formats/shape_json.h"
#include "sim/formats/stage_json.h"
#include "sim/world/command.h"

static void update_with_copy(json_t *object, const json_t *other) {
    json_object_update_new(object, json_deep_copy(other));
}

json_t *export_body_keys(const Body *body, const BodyProperties *properties, bool all) {
    json_t *keys = json_object();
    if (body->shape) {
        json_object_set_new(keys, "shape", shape_to_json(body->shape));
    }
    bool has_mass = properties->mass > 0 || properties->density > 0;
    if (all || (!body->robot && properties->motion != (has_mass ? MOTION_DYNAMIC : MOTION_STATIC))) {
        json_object_set_new(keys, "motion", json_string(motion_name(properties->motion)));
    }
    BodyDefinition definition = {.properties = *properties};
    uint32_t given = body_given_keys(&definition);
    for (const BodyField *field = body_fields; field->key; field++) {
        bool is_property =
            field->key >= BODY_MASS && field->key <= BODY_FIXED_ROTATION && field->key != BODY_SURFACE;
        if (is_property && (all || (given & field->key))) {
            json_object_set_new(keys, field->name, body_field_to_json(&definition, field));
        }
    }
    if (all || body->tag_count > 0) {
        json_object_set_new(keys, "tags", json_of_strings((List){(void *)body->tags, body->tag_count}));
    }
    json_object_update_new(keys, look_to_json(body->look));
    return keys;
}

static void set_motion(json_t *object, const BodyState *state) {
    json_set_floats(object, "position", &state->pose.position.x, 3);
    if (state->pose.rotation.w != 1 ||
        !vec3_is_zero(vec3_make(state->pose.rotation.x, state->pose.rotation.y, state->pose.rotation.z))) {
        json_set_floats(object, "rotation", &state->pose.rotation.x, 4);
    }
    if (!vec3_is_zero(state->velocity)) {
        json_set_floats(object, "velocity", &state->velocity.x, 3);
    }
    if (!vec3_is_zero(state->angular_velocity)) {
        json_set_floats(object, "angular_velocity", &state->angular_velocity.x, 3);
    }
}

static json_t *named_body(const Body *body, const char *name) {
    json_t *object = json_pack("{ss}", "name", name);
    json_object_update_new(object, export_body_keys(body, &body->given, false));
    return object;
}

static json_t *joint_json(const JointState *state) {
    JointDefinition now = state->joint->definition;
    now.motor = state->motor;
    return joint_to_json(&now, state->joint->robot != 0);
}

static const char *link_name(const Body *base, const Body *link) {
    size_t prefix = strlen(base->robot_traits.name) + 1;
    return link->name + MIN(prefix, strlen(link->name));
}

// A scene gives a robot's joints no velocities, so commands at its first tick do.
json_t *export_robot(const Snapshot *snapshot, const BodyState *base, json_t *commands) {
    const RobotTraits *traits = &base->body->robot_traits;
    json_t *robot = json_pack("{sssbsb}", "name", traits->name, "fixed", traits->fixed, "self_collision",
                              traits->self_collision);
    set_motion(robot, base);
    json_t *positions = json_object();
    json_t *links = json_pack("[o]", named_body(base->body, link_name(base->body, base->body)));
    for (size_t i = 0; i < snapshot->joint_count; i++) {
        const JointState *state = &snapshot->joints[i];
        const Joint *joint = state->joint;
        if (joint->robot != base->body->id || !joint->a || !joint->b) {
            continue;
        }
        const Body *child = body_table_find(&snapshot->bodies, joint->b)->body;
        const Body *parent = body_table_find(&snapshot->bodies, joint->a)->body;
        json_t *link = named_body(child, link_name(base->body, child));
        json_object_set_new(link, "parent", json_string(link_name(base->body, parent)));
        json_object_set_new(link, "joint", joint_json(state));
        json_array_append_new(links, link);
        if (joint_can_move(joint)) {
            json_object_set_new(positions, joint->definition.name, json_of_float(state->position));
        }
        if (state->velocity != 0) {
            json_array_append_new(commands,
                                  json_pack("{sissssso}", "tick", 0, "op", "set_joint", "joint", joint->name,
                                            "velocity", json_of_float(state->velocity)));
        }
    }
    json_object_set_new(robot, "joints", positions);
    json_object_set_new(robot, "links", links);
    return robot;
}

static void add_commands_to_come(const Snapshot *snapshot, json_t *commands) {
    const Command *const *scheduled = snapshot->scene->commands.items;
    for (size_t i = 0; i < snapshot->scene->commands.count; i++) {
        if (scheduled[i]->tick >= snapshot->tick) {
            json_t *command = json_deep_copy(source_json(scheduled[i]->source));
            json_object_set_new(command, "tick", json_integer(scheduled[i]->tick - snapshot->tick));
            json_array_append_new(commands, command);
        }
    }
}

// Takes `value`.
static void set_unless_empty(json_t *object, const char *key, json_t *value) {
    if (json_array_size(value) + json_object_size(value) > 0) {
        json_object_set(object, key, value);
    }
    json_decref(value);
}

// The scene's own keys, less those that the snapshot has newer values for and those that made its bodies.
static json_t *lasting_keys(const Scene *scene) {
    static const char *const replaced[] = {"bodies",    "robots", "joints", "commands",
                                           "variables", "place",  "test",   NULL};
    json_t *kept = json_pack("{si}", "orrery", SCENE_FORMAT_VERSION);
    const char *key;
    json_t *value;
    json_object_foreach(source_json(scene->source), key, value) {
        if (!schema_find_field(&stage_schema, key) && !text_is_one_of(key, replaced)) {
            json_object_set_new(kept, key, json_deep_copy(value));
        }
    }
    return kept;
}

json_t *export_body(const BodyState *state) {
    json_t *body = named_body(state->body, state->body->name);
    set_motion(body, state);
    return body;
}

json_t *export_joint(const JointState *state) {
    json_t *joint = json_pack("{ss}", "name", state->joint->name);
    json_object_update_new(joint, joint_json(state));
    return joint;
}

static void add_bodies_and_joints(json_t *scene, const Snapshot *snapshot) {
    json_t *bodies = json_array();
    json_t *robots = json_array();
    json_t *joints = json_array();
    json_t *commands = json_array();
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&snapshot->bodies, &cursor));) {
        if (!state->body->robot) {
            json_array_append_new(bodies, export_body(state));
        } else if (state->body->robot_traits.name) {
            json_array_append_new(robots, export_robot(snapshot, state, commands));
        }
    }
    for (size_t i = 0; i < snapshot->joint_count; i++) {
        const JointState *state = &snapshot->joints[i];
        if (!state->joint->robot && !state->broken) {
            json_array_append_new(joints, export_joint(state));
        }
    }
    add_commands_to_come(snapshot, commands);
    set_unless_empty(scene, "bodies", bodies);
    set_unless_empty(scene, "robots", robots);
    set_unless_empty(scene, "joints", joints);
    set_unless_empty(scene, "commands", commands);
}

static json_t *scene_json(const Snapshot *snapshot, bool has_bodies) {
    json_t *variables = json_object();
    for (size_t i = 0; i < snapshot->variable_count; i++) {
        json_object_set_new(variables, snapshot->variables[i].name, json_real(snapshot->variables[i].value));
    }
    json_t *scene = lasting_keys(snapshot->scene);
    json_set_floats(scene, "gravity", &snapshot->gravity.x, 3);
    set_unless_empty(scene, "variables", variables);
    if (has_bodies) {
        add_bodies_and_joints(scene, snapshot);
    }
    update_with_copy(scene, source_json(snapshot->stage->source));
    scene_keys_apply(snapshot, scene);
    return scene;
}

json_t *export_scene(const Snapshot *snapshot) {
    return scene_json(snapshot, true);
}

json_t *export_surroundings(const Snapshot *snapshot) {
    return scene_json(snapshot, false);
}
