#include "sim/world/command_type.h"
#include "sim/world/removal.h"

const Prepared *commands_check_part(Plan *plan, const Command *const *commands, size_t count, Error *error) {
    Prepared *prepared = arena_allocate(&plan->arena, count, sizeof *prepared);
    for (size_t i = 0; i < count; i++) {
        const CommandType *type = commands[i]->type;
        if (type->check && !type->check(plan, commands[i], &prepared[i], error)) {
            if (count > 1) {
                error_prefix(error, "commands[%zu] (%s)", i, type->op);
            }
            return NULL;
        }
    }
    return prepared;
}

const Prepared *commands_check(Plan *plan, const Command *const *commands, size_t count, Error *error) {
    const Prepared *prepared = commands_check_part(plan, commands, count, error);
    return prepared && (!plan->build_stage || plan->build_stage(plan, error)) ? prepared : NULL;
}

static bool removes(const Command *command) {
    return command->type == &remove_type || command->type == &remove_joint_type;
}

void commands_carry_out(World *world, const Command *const *commands, const Prepared *prepared,
                        size_t count) {
    for (size_t i = 0; i < count; i++) {
        commands[i]->type->apply(world, commands[i], &prepared[i]);
        if (removes(commands[i]) && (i + 1 == count || !removes(commands[i + 1]))) {
            world_sweep_removed(world);
        }
        world->is_edited = true;
    }
}

bool commands_apply(World *world, const Command *const *commands, size_t count, Error *error) {
    Plan plan;
    plan_start(&plan, world->scene, world);
    const Prepared *prepared = commands_check(&plan, commands, count, error);
    if (prepared) {
        commands_carry_out(world, commands, prepared, count);
    }
    plan_finish(&plan);
    return prepared != NULL;
}
