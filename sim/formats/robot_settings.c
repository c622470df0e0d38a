#include "sim/formats/robot_settings.h"

#include "sim/formats/rig_json.h"
#include "sim/world/world_state.h"

static const Field law_fields[] = {ACTUATOR_LAW_FIELDS(0), {0}};
static const Field tuning_fields[] = {TUNING_FIELDS(0), {0}};

static json_t *all_fields(const Field *fields, const void *values) {
    json_t *keys = json_object();
    for (const Field *field = fields; field->key; field++) {
        json_object_set_new(keys, field->key, field_to_json(field, values, NULL));
    }
    return keys;
}

// Takes `keys`.
static void add_command(json_t *settings, const char *op, const char *name, json_t *keys) {
    char *key = text_format("%s %s", op, name);
    json_t *command = json_pack("{ss}", "op", op);
    json_object_update_new(command, keys);
    json_object_set_new(settings, key, command);
    free(key);
}

static void add_rig(json_t *settings, const World *world, const Body *base) {
    const RigDefinition *rig = &base->robot_traits.rig->definition;
    for (size_t i = 0; i < rig->actuators.count; i++) {
        const ActuatorDefinition *actuator = (const ActuatorDefinition *)rig->actuators.items + i;
        json_t *law = all_fields(law_fields, &actuator->physics);
        json_object_set_new(law, "actuator", json_string(actuator->name));
        add_command(settings, "set_actuator", actuator->name, law);
        float control = physics_actuator_state(world->physics, base->id, i).control;
        add_command(settings, "control", actuator->name,
                    json_pack("{s{so}}", "values", actuator->name, json_of_float(control)));
    }
    for (size_t i = 0; i < rig->tendons.count; i++) {
        const TendonDefinition *tendon = (const TendonDefinition *)rig->tendons.items + i;
        const PhysicsTendon *physics = &tendon->physics;
        json_t *tuning = all_fields(tuning_fields, &(JointTuning){physics->limits, physics->stiffness,
                                                                  physics->damping, physics->friction});
        json_object_set_new(tuning, "tendon", json_string(tendon->name));
        add_command(settings, "set_tendon", tendon->name, tuning);
    }
}

static json_t *rounded_list(const double *values, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, json_of_float((float)values[i]));
    }
    return list;
}

// `set_joint` cannot place a ball or free joint.
static bool has_turning_joint(const World *world, const Body *base) {
    for (size_t i = 0; i < world->joints.count; i++) {
        const Joint *joint = world->joints.items[i].joint;
        if (joint->robot == base->id && link_joint_size(&joint->definition).positions > 1) {
            return true;
        }
    }
    return false;
}

static void add_state(json_t *settings, const World *world, const Body *base) {
    const RobotTraits *traits = &base->robot_traits;
    json_t *activations = json_array();
    for (size_t i = 0; traits->rig && i < traits->rig->definition.actuators.count; i++) {
        json_array_append_new(activations,
                              json_of_float(physics_actuator_state(world->physics, base->id, i).activation));
    }
    json_t *keys = json_pack("{ss so}", "robot", traits->name, "activations", activations);
    if (has_turning_joint(world, base)) {
        RobotCoordinates size = physics_robot_size(world->physics, base->id);
        double *values = NEW_ARRAY(double, size.positions + size.velocities);
        physics_get_configuration(world->physics, base->id, values, values + size.positions);
        json_object_set_new(keys, "positions", rounded_list(values, size.positions));
        json_object_set_new(keys, "velocities", rounded_list(values + size.positions, size.velocities));
        free(values);
    }
    add_command(settings, "set_robot", traits->name, keys);
}

json_t *robot_settings_take(const World *world) {
    json_t *settings = json_object();
    BodyCursor cursor = {0};
    for (const BodyState *state;
         world->robots_by_name.count > 0 && (state = body_table_next(&world->bodies, &cursor));) {
        if (state->body->robot_traits.rig) {
            add_rig(settings, world, state->body);
        }
        if (state->body->robot_traits.name) {
            add_state(settings, world, state->body);
        }
    }
    return settings;
}
