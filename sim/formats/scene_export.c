#include "sim/formats/scene_export.h"

#include "base/memory_reserve.h"
#include "sim/definitions/stage.h"
#include "sim/formats/body_json.h"
#include "sim/formats/contact_json.h"
#include "sim/formats/joint_json.h"
#include "sim/formats/json_fields.h"
#include "sim/formats/rig_json.h"
#include "sim/formats/robot_export.h"
#include "sim/formats/scene_json.h"
#include "sim/formats/scene_keys.h"
#include "sim/formats/shape_json.h"
#include "sim/formats/stage_json.h"
#include "sim/world/command.h"

static void update_with_copy(json_t *object, const json_t *other) {
    json_object_update_new(object, json_deep_copy(other));
}

// Takes `value`.
static void set_unless_empty(json_t *object, const char *key, json_t *value) {
    if (json_array_size(value) + json_object_size(value) > 0) {
        json_object_set(object, key, value);
    }
    json_decref(value);
}

static bool is_gone(const Snapshot *snapshot, const Reference *body) {
    return snapshot && !body_table_find(&snapshot->bodies, body->id);
}

// Without what they say of bodies that have been removed.
static void set_contact_rules(json_t *keys, const Snapshot *snapshot, const ContactRules *rules) {
    json_t *excluded = exclusions_to_json(rules->excluded, NULL);
    for (size_t i = rules->excluded.count; i-- > 0;) {
        if (is_gone(snapshot, (const Reference *)rules->excluded.items + i)) {
            json_array_remove(excluded, i);
        }
    }
    set_unless_empty(keys, "exclude", excluded);
    json_t *parts = contacts_to_json(rules->parts, NULL);
    for (size_t i = 0; i < rules->parts.count; i++) {
        List pairs = ((const ContactDefinition *)rules->parts.items)[i].pairs;
        for (size_t j = pairs.count; j-- > 0;) {
            if (is_gone(snapshot, &((const PairDefinition *)pairs.items)[j].body)) {
                json_array_remove(
                    json_object_get(json_is_array(parts) ? json_array_get(parts, i) : parts, "pairs"), j);
            }
        }
    }
    if (rules->parts.count > 0) {
        json_object_set(keys, "contact", parts);
    }
    json_decref(parts);
}

json_t *export_body_keys(const Snapshot *snapshot, const Body *body, const BodyProperties *properties,
                         bool all) {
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
            (field->key >= BODY_MASS && field->key <= BODY_FIXED_ROTATION && field->key != BODY_SURFACE) ||
            field->key == BODY_SURFACE_VELOCITY;
        if (is_property && (all || (given & field->key))) {
            json_object_set_new(keys, field->name, body_field_to_json(&definition, field));
        }
    }
    if (all || body->tag_count > 0) {
        json_object_set_new(keys, "tags", json_of_strings((List){(void *)body->tags, body->tag_count}));
    }
    set_contact_rules(keys, snapshot, &body->contact.rules);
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

json_t *export_body(const Snapshot *snapshot, const BodyState *state) {
    json_t *body = json_pack("{ss}", "name", state->body->name);
    json_object_update_new(body, export_body_keys(snapshot, state->body, &state->body->given, false));
    set_motion(body, state);
    return body;
}

json_t *export_joint_keys(const JointState *state) {
    JointDefinition now = state->joint->definition;
    now.motor = state->motor;
    return joint_to_json(&now, state->joint->robot != 0);
}

json_t *export_robot(const Snapshot *snapshot, const BodyState *base, json_t *commands) {
    const RobotTraits *traits = &base->body->robot_traits;
    json_t *robot = json_pack("{sssbsb}", "name", traits->name, "fixed", traits->fixed, "self_collision",
                              traits->self_collision);
    set_motion(robot, base);
    Readings readings = snapshot_readings(snapshot);
    export_robot_parts(snapshot, &readings, base->body, robot, commands);
    readings_free(&readings);
    return robot;
}

bool sensor_still_reads(const Snapshot *snapshot, const SensorReading *reading) {
    const SensorDefinition *sensor = reading->sensor;
    bool is_of_joint = sensor_kinds[sensor->type].options & SENSOR_OF_JOINT;
    const JointState *joint = is_of_joint ? snapshot_find_joint(snapshot, sensor->target) : NULL;
    // One whose body, joint or robot has been removed reads NaN.
    return !isnan(reading->values[0]) &&
           (!joint || joint->joint->robot || joint_still_holds(snapshot, joint));
}

static json_t *lasting_sensors(const Snapshot *snapshot) {
    Readings readings = snapshot_readings(snapshot);
    json_t *sensors = structs_to_json(&sensor_schema, snapshot->scene->sensors, NULL);
    for (size_t i = MIN(snapshot->scene->sensors.count, readings.sensors.count); i-- > 0;) {
        if (!sensor_still_reads(snapshot, &readings.sensors.items[i])) {
            json_array_remove(sensors, i);
        }
    }
    readings_free(&readings);
    return sensors;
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

// The scene's own keys, less those that the snapshot has newer values for and those that made its bodies.
static json_t *lasting_keys(const Scene *scene) {
    static const char *const replaced[] = {"bodies", "robots",  "joints", "commands", "variables",
                                           "place",  "sensors", "test",   NULL};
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

bool joint_still_holds(const Snapshot *snapshot, const JointState *state) {
    for (int i = 0; i < 2 && state->joint->type == JOINT_GEAR; i++) {
        const JointState *geared = snapshot_find_joint(snapshot, state->joint->definition.geared[i]);
        if (!geared || geared->broken) {
            return false;
        }
    }
    return !state->broken;
}

json_t *export_joint(const JointState *state) {
    json_t *joint = json_pack("{ss}", "name", state->joint->name);
    json_object_update_new(joint, export_joint_keys(state));
    return joint;
}

typedef enum Extent {
    SURROUNDINGS,
    WHOLE,
    WHOLE_IF_IT_FITS
} Extent;

// Returns whether all are there.
static bool add_bodies_and_joints(json_t *scene, const Snapshot *snapshot, Extent extent) {
    bool fits = true;
    json_t *bodies = json_array();
    json_t *robots = json_array();
    json_t *joints = json_array();
    json_t *commands = json_array();
    BodyCursor cursor = {0};
    for (const BodyState *state; fits && (state = body_table_next(&snapshot->bodies, &cursor));) {
        if (!state->body->robot) {
            json_array_append_new(bodies, export_body(snapshot, state));
        } else if (state->body->robot_traits.name) {
            json_array_append_new(robots, export_robot(snapshot, state, commands));
        }
        fits = extent == WHOLE || memory_check(NULL);
    }
    for (size_t i = 0; fits && i < snapshot->joint_count; i++) {
        const JointState *state = &snapshot->joints[i];
        if (!state->joint->robot && joint_still_holds(snapshot, state)) {
            json_array_append_new(joints, export_joint(state));
        }
        fits = extent == WHOLE || memory_check(NULL);
    }
    if (fits) {
        add_commands_to_come(snapshot, commands);
    }
    set_unless_empty(scene, "bodies", bodies);
    set_unless_empty(scene, "robots", robots);
    set_unless_empty(scene, "joints", joints);
    set_unless_empty(scene, "sensors", lasting_sensors(snapshot));
    set_unless_empty(scene, "commands", commands);
    return fits;
}

static json_t *scene_json(const Snapshot *snapshot, Extent extent) {
    json_t *variables = json_object();
    for (size_t i = 0; i < snapshot->variable_count; i++) {
        json_object_set_new(variables, snapshot->variables[i].name, json_real(snapshot->variables[i].value));
    }
    json_t *scene = lasting_keys(snapshot->scene);
    json_set_floats(scene, "gravity", &snapshot->gravity.x, 3);
    set_unless_empty(scene, "variables", variables);
    if (extent != SURROUNDINGS && !add_bodies_and_joints(scene, snapshot, extent)) {
        json_decref(scene);
        return NULL;
    }
    update_with_copy(scene, source_json(snapshot->stage->source));
    scene_keys_apply(snapshot, scene);
    return scene;
}

json_t *export_scene(const Snapshot *snapshot) {
    return scene_json(snapshot, WHOLE);
}

json_t *export_scene_if_it_fits(const Snapshot *snapshot, Error *error) {
    json_t *scene = scene_json(snapshot, WHOLE_IF_IT_FITS);
    if (!scene) {
        memory_fail(error);
    }
    return scene;
}

json_t *export_surroundings(const Snapshot *snapshot) {
    return scene_json(snapshot, SURROUNDINGS);
}
