// set_robot and preset.
#include "sim/world/robot_commands.h"

#include "sim/world/command_type.h"

static RobotCoordinates planned_size(const Plan *plan, const Body *base) {
    if (plan->world && world_body(plan->world, base->id)) {
        return physics_robot_size(plan->world->physics, base->id);
    }
    RobotCoordinates size = base->robot_traits.fixed ? (RobotCoordinates){0} : (RobotCoordinates){7, 6};
    size_t position = 0;
    for (const Joint *joint; (joint = map_next(&plan->added_joints, &position));) {
        if (joint->robot == base->id && !joint->definition.part) {
            size.positions += link_joint_size(&joint->definition).positions;
            size.velocities += link_joint_size(&joint->definition).velocities;
        }
    }
    return size;
}

static bool check_list(const char *what, List list, size_t count, Error *error) {
    if (list.count != 0 && list.count != count) {
        return error_set(error, ERROR_INVALID, "%s: this robot has %zu, not %zu", what, count, list.count);
    }
    return require_coordinates(what, list.items, list.count, error);
}

static bool check_set_robot(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const SetRobotCommand *set = (const SetRobotCommand *)command;
    const Body *base = plan_robot(plan, set->robot, error);
    if (!base) {
        return false;
    }
    // An earlier command may replace the world's own.
    prepared->body = body_retain(base);
    arena_defer(&plan->arena, body_release_any, base);
    RobotCoordinates size = planned_size(plan, base);
    size_t actuators = base->robot_traits.rig ? base->robot_traits.rig->definition.actuators.count : 0;
    return check_list("positions", set->positions, size.positions, error) &&
           check_list("velocities", set->velocities, size.velocities, error) &&
           check_list("controls", set->controls, actuators, error) &&
           check_list("activations", set->activations, actuators, error);
}

// NULL for none. The caller frees it.
static double *widen(List floats) {
    double *values = floats.count > 0 ? NEW_ARRAY(double, floats.count) : NULL;
    for (size_t i = 0; i < floats.count; i++) {
        values[i] = ((const float *)floats.items)[i];
    }
    return values;
}

static void apply_set_robot(World *world, const Command *command, const Prepared *prepared) {
    const SetRobotCommand *set = (const SetRobotCommand *)command;
    uint32_t base = prepared->body->id;
    double *positions = widen(set->positions);
    double *velocities = widen(set->velocities);
    if (positions || velocities) {
        physics_set_configuration(world->physics, base, positions, velocities);
    }
    free(positions);
    free(velocities);
    physics_set_controls(world->physics, base, 0, set->controls.items, set->controls.count);
    for (size_t i = 0; i < set->activations.count; i++) {
        physics_set_activation(world->physics, base, i, ((const float *)set->activations.items)[i]);
    }
}

static const Preset *find_preset(const Scene *scene, const Command *command, Error *error) {
    const char *name = ((const PresetCommand *)command)->name;
    const Preset *presets = scene->presets.items;
    Suggestion suggestion = {.word = name ? name : ""};
    for (size_t i = 0; i < scene->presets.count; i++) {
        if (text_equal(presets[i].name, name)) {
            return &presets[i];
        }
        suggestion_offer(&suggestion, presets[i].name);
    }
    suggestion_fail(&suggestion, ERROR_INVALID, "preset", error);
    return NULL;
}

static bool check_preset(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const Preset *preset = find_preset(plan->scene, command, error);
    prepared->other =
        preset ? commands_check_part(plan, preset->commands.items, preset->commands.count, error) : NULL;
    return prepared->other != NULL;
}

static void apply_preset(World *world, const Command *command, const Prepared *prepared) {
    List list = find_preset(world->scene, command, NULL)->commands;
    commands_carry_out(world, list.items, prepared->other, list.count);
}

const CommandType set_robot_type = {"set_robot", check_set_robot, apply_set_robot};
const CommandType preset_type = {"preset", check_preset, apply_preset};
