// control, set_actuator and set_tendon.
#include "sim/world/command_type.h"
#include "sim/world/robot_commands.h"

static bool count_actuators(const Body *base, void *count) {
    *(size_t *)count += base->robot_traits.rig->definition.actuators.count;
    return true;
}

static bool check_control(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const ControlCommand *control = (const ControlCommand *)command;
    size_t expected = control->names.count;
    if (!control->is_by_name) {
        expected = 0;
        plan_each_rigged_robot(plan, count_actuators, &expected);
    }
    if (control->values.count != expected) {
        return error_set(error, ERROR_INVALID, "values: expected %zu, one for each actuator, not %zu",
                         expected, control->values.count);
    }
    RigPart *named = control->is_by_name ? arena_allocate(&plan->arena, expected, sizeof *named) : NULL;
    for (size_t i = 0; named && i < expected; i++) {
        named[i] = plan_find_actuator(plan, ((const char *const *)control->names.items)[i], error);
        if (!named[i].base) {
            return false;
        }
        // An earlier command may replace the world's own.
        arena_defer(&plan->arena, body_release_any, body_retain(named[i].base));
    }
    prepared->other = named;
    return require_numbers("values", control->values.items, expected, -LARGEST_STRENGTH, LARGEST_STRENGTH,
                           error);
}

static void apply_control(World *world, const Command *command, const Prepared *prepared) {
    const ControlCommand *control = (const ControlCommand *)command;
    const float *values = control->values.items;
    const RigPart *named = prepared->other;
    for (size_t i = 0; named && i < control->values.count; i++) {
        physics_set_controls(world->physics, named[i].base->id, named[i].index, &values[i], 1);
    }
    for (size_t i = 0; !named && control->values.count > 0 && i < world->rigged.count; i++) {
        const Body *base = world_body(world, world->rigged.items[i])->body;
        size_t count = base->robot_traits.rig->definition.actuators.count;
        physics_set_controls(world->physics, base->id, 0, values, count);
        values += count;
    }
}

// Plans the same base link with a changed rig.
static bool replace_rig(Plan *plan, RigPart part, const RigDefinition *rig, Prepared *prepared,
                        Error *error) {
    Body draft = body_draft(part.base);
    draft.robot_traits.rig = rig_from_definition(rig, "", error);
    arena_defer(&plan->arena, rig_release_any, draft.robot_traits.rig);
    prepared->body = draft.robot_traits.rig ? plan_replace_body(plan, &draft, error) : NULL;
    prepared->other = memcpy(arena_allocate(&plan->arena, 1, sizeof part), &part, sizeof part);
    return prepared->body != NULL;
}

static void change_actuator(PhysicsActuator *actuator, const SetActuatorCommand *set) {
#define AT(member) offsetof(PhysicsActuator, member), sizeof actuator->member
    // In the order of ActuatorKey.
    const size_t places[][2] = {{AT(gear)},
                                {AT(gain)},
                                {AT(bias)},
                                {AT(time_constant)},
                                {AT(control_range)},
                                {AT(force_range)},
                                {AT(activation_range)}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (set->given >> i & 1) {
            memcpy((char *)actuator + places[i][0], (const char *)&set->change + places[i][0], places[i][1]);
        }
    }
    if (set->given & (ACTUATOR_KP | ACTUATOR_KV)) {
        actuator_set_servo(actuator, set->given & ACTUATOR_KP ? set->kp : -actuator->bias[1],
                           set->given & ACTUATOR_KV ? set->kv : -actuator->bias[2]);
    }
}

static bool is_servo(const PhysicsActuator *actuator) {
    return actuator->gain[0] == -(actuator->bias[1] != 0 ? actuator->bias[1] : actuator->bias[2]);
}

static bool check_set_actuator(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const SetActuatorCommand *set = (const SetActuatorCommand *)command;
    RigPart part = plan_find_actuator(plan, set->actuator, error);
    if (!part.base) {
        return false;
    }
    RigDefinition rig = part.base->robot_traits.rig->definition;
    rig.actuators = list_copy(&plan->arena, rig.actuators, sizeof(ActuatorDefinition));
    ActuatorDefinition *actuators = rig.actuators.items;
    PhysicsActuator *changed = &actuators[part.index].physics;
    if ((set->given & (ACTUATOR_KP | ACTUATOR_KV)) && !is_servo(changed)) {
        return error_set(error, ERROR_INVALID, "\"%s\" is no servo; change its \"gain\" and \"bias\"",
                         set->actuator);
    }
    if (((set->given & ACTUATOR_KP) && (set->kp <= 0 || changed->bias[1] == 0)) || set->kv < 0) {
        return error_set(error, ERROR_INVALID,
                         "kp is positive and only a position servo's, and kv is not negative");
    }
    if ((set->given & ACTUATOR_TIME_CONSTANT) && changed->dynamics < DYNAMICS_FILTER &&
        set->change.time_constant != changed->time_constant) {
        return error_set(error, ERROR_INVALID, "\"%s\" has no filter for a time_constant to change",
                         set->actuator);
    }
    change_actuator(changed, set);
    return replace_rig(plan, part, &rig, prepared, error);
}

static void apply_set_actuator(World *world, const Command *command, const Prepared *prepared) {
    (void)command;
    size_t index = ((const RigPart *)prepared->other)->index;
    const ActuatorDefinition *actuators = prepared->body->robot_traits.rig->definition.actuators.items;
    physics_replace_actuator(world->physics, prepared->body->id, index, &actuators[index].physics);
    world_replace_body(world, prepared->body);
}

static JointTuning tuning_of(const PhysicsTendon *tendon) {
    return (JointTuning){tendon->limits, tendon->stiffness, tendon->damping, tendon->friction};
}

static bool check_set_tendon(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const SetTendonCommand *set = (const SetTendonCommand *)command;
    RigPart part = plan_find_tendon(plan, set->tendon, error);
    if (!part.base) {
        return false;
    }
    RigDefinition rig = part.base->robot_traits.rig->definition;
    rig.tendons = list_copy(&plan->arena, rig.tendons, sizeof(TendonDefinition));
    TendonDefinition *tendons = rig.tendons.items;
    PhysicsTendon *changed = &tendons[part.index].physics;
    JointTuning tuning = tuning_merge(tuning_of(changed), &set->tuning, set->given);
    changed->limits = tuning.limits;
    changed->stiffness = tuning.stiffness;
    changed->damping = tuning.damping;
    changed->friction = tuning.friction;
    return replace_rig(plan, part, &rig, prepared, error);
}

static void apply_set_tendon(World *world, const Command *command, const Prepared *prepared) {
    (void)command;
    size_t index = ((const RigPart *)prepared->other)->index;
    const TendonDefinition *tendons = prepared->body->robot_traits.rig->definition.tendons.items;
    JointTuning tuning = tuning_of(&tendons[index].physics);
    physics_tune_tendon(world->physics, prepared->body->id, index, &tuning);
    world_replace_body(world, prepared->body);
}

const CommandType control_type = {"control", check_control, apply_control};
const CommandType set_actuator_type = {"set_actuator", check_set_actuator, apply_set_actuator};
const CommandType set_tendon_type = {"set_tendon", check_set_tendon, apply_set_tendon};
