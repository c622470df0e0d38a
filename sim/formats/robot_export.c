#include "sim/formats/robot_export.h"

#include "sim/formats/joint_json.h"
#include "sim/formats/rig_json.h"
#include "sim/formats/robot_json.h"
#include "sim/formats/scene_export.h"
#include "sim/world/robot_configuration.h"

typedef struct RobotExport {
    const Snapshot *snapshot;
    const char *prefix;
    json_t *links, *positions, *commands;
    RobotConfiguration configuration;
} RobotExport;

static json_t *link_json(const RobotExport *export, const Body *body) {
    json_t *link = json_pack("{ss}", "name", name_without_prefix(body->name, export->prefix));
    json_object_update_new(link, export_body_keys(export->snapshot, body, &body->given, false));
    json_array_append_new(export->links, link);
    return link;
}

// Of the ball or free joint that `state` is, or is a part of. Its parts follow it.
static bool has_every_part(const Snapshot *snapshot, const JointState *state) {
    while (state->joint->definition.part) {
        state--;
    }
    const JointState *end = snapshot->joints + snapshot->joint_count;
    size_t count = 0;
    for (const JointState *next = state + 1; next < end && next->joint->definition.part; next++) {
        count++;
    }
    return count == link_joint_size(&state->joint->definition).velocities;
}

// `own` is where its positions begin in the configuration. Parts stand for their joint where they can, since
// a rotation would lose the whole turns that their motors count.
static void add_start(RobotExport *export, const JointState *state, size_t own) {
    const Joint *joint = state->joint;
    size_t count = link_joint_size(&joint->definition).positions;
    if (count > 1 && !has_every_part(export->snapshot, state)) {
        json_object_set_new(export->positions, joint->definition.name,
                            json_of_floats(export->configuration.positions.items + own, count));
    } else if (count == 1 && (!joint->definition.part || has_every_part(export->snapshot, state))) {
        json_object_set_new(export->positions, joint->definition.name, json_of_float(state->position));
    }
    if (count == 1 && state->velocity != 0 && !export->configuration.turns_freely) {
        json_array_append_new(export->commands,
                              json_pack("{sissssso}", "tick", 0, "op", "set_joint", "joint", joint->name,
                                        "velocity", json_of_float(state->velocity)));
    }
}

static void add_joints(RobotExport *export, const Body *base) {
    const Snapshot *snapshot = export->snapshot;
    size_t next_position = base->robot_traits.fixed ? 0 : 7;
    uint32_t link_id = 0;
    json_t *link = NULL;
    for (size_t i = 0; i < snapshot->joint_count; i++) {
        const JointState *state = &snapshot->joints[i];
        const Joint *joint = state->joint;
        if (joint->robot != base->id || !joint->a || !joint->b) {
            continue;
        }
        if (joint->b != link_id) {
            const char *parent = body_table_find(&snapshot->bodies, joint->a)->body->name;
            link_id = joint->b;
            link = link_json(export, body_table_find(&snapshot->bodies, link_id)->body);
            json_object_set_new(link, "parent", json_string(name_without_prefix(parent, export->prefix)));
        }
        link_json_add_joint(link, export_joint_keys(state));
        add_start(export, state, next_position);
        next_position += joint->definition.part ? 0 : link_joint_size(&joint->definition).positions;
    }
}

// Sets each actuator's `control`, and gives the activations if one is not zero.
static json_t *put_actuator_states(const Readings *readings, const Rig *rig, json_t *robot) {
    json_t *activations = json_array();
    bool is_active = false;
    for (size_t i = 0; i < readings->actuators.count; i++) {
        const ActuatorReading *reading = &readings->actuators.items[i];
        int index = rig_find_actuator(rig, reading->actuator->name);
        if (index >= 0) {
            json_object_set_new(json_array_get(json_object_get(robot, "actuators"), (size_t)index), "control",
                                json_of_float(reading->state.control));
            json_array_append_new(activations, json_of_float(reading->state.activation));
            is_active |= reading->state.activation != 0;
        }
    }
    if (!is_active) {
        json_decref(activations);
    }
    return is_active ? activations : NULL;
}

static void drop_lost_sensors(const Snapshot *snapshot, const Readings *readings, const Rig *rig,
                              json_t *robot) {
    const SensorDefinition *sensors = rig->definition.sensors.items;
    for (size_t i = rig->definition.sensors.count; i-- > 0;) {
        const SensorReading *reading = readings_find_sensor(readings, sensors[i].name);
        if (reading && !sensor_still_reads(snapshot, reading)) {
            json_array_remove(json_object_get(robot, "sensors"), i);
        }
    }
}

void export_robot_parts(const Snapshot *snapshot, const Readings *readings, const Body *base, json_t *robot,
                        json_t *commands) {
    const RobotTraits *traits = &base->robot_traits;
    char *prefix = robot_part_name(traits, "");
    RobotExport export = {snapshot,      prefix,   json_array(),
                          json_object(), commands, snapshot_robot_configuration(snapshot, base)};
    link_json(&export, base);
    add_joints(&export, base);
    json_object_set_new(robot, "joints", export.positions);
    json_object_set_new(robot, "links", export.links);
    if (traits->rig) {
        json_object_update_new(robot, rig_to_json(&traits->rig->definition, prefix));
        drop_lost_sensors(snapshot, readings, traits->rig, robot);
    }
    json_t *activations = put_actuator_states(readings, traits->rig, robot);
    const RobotConfiguration *configuration = &export.configuration;
    json_t *velocities = configuration->turns_freely ? json_of_floats(configuration->velocities.items,
                                                                      configuration->velocities.count)
                                                     : NULL;
    if (velocities || activations) {
        json_array_append_new(commands,
                              json_pack("{si ss ss so* so*}", "tick", 0, "op", "set_robot", "robot",
                                        traits->name, "velocities", velocities, "activations", activations));
    }
    robot_configuration_free(&export.configuration);
    free(prefix);
}
