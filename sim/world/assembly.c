#include "sim/world/assembly.h"

#include "sim/world/sensors.h"

struct PlannedAssembly {
    Assembly assembly;
    const Body **bodies;
    const PlannedRobot **robots;
    const Joint **joints;
};

// One step for the definition at `index` in one of an assembly's lists.
typedef bool PlanStep(Plan *plan, PlannedAssembly *planned, size_t index, const Source **source,
                      Error *error);

static bool add_body(Plan *plan, PlannedAssembly *planned, size_t index, const Source **source,
                     Error *error) {
    BodyDefinition definition = ((const BodyDefinition *)planned->assembly.bodies.items)[index];
    *source = definition.source;
    definition.contact = (ContactRules){0};
    planned->bodies[index] = plan_add_body(plan, &definition, error);
    return planned->bodies[index] != NULL;
}

static bool add_robot(Plan *plan, PlannedAssembly *planned, size_t index, const Source **source,
                      Error *error) {
    const RobotDefinition *definition = (const RobotDefinition *)planned->assembly.robots.items + index;
    *source = definition->source;
    planned->robots[index] = plan_add_robot(plan, definition, error);
    return planned->robots[index] != NULL;
}

static bool add_joint(Plan *plan, PlannedAssembly *planned, size_t index, const Source **source,
                      Error *error) {
    const JointDefinition *definition = (const JointDefinition *)planned->assembly.joints.items + index;
    *source = definition->source;
    planned->joints[index] = plan_add_joint(plan, definition, error);
    return planned->joints[index] != NULL;
}

static bool add_contact_rules(Plan *plan, PlannedAssembly *planned, size_t index, const Source **source,
                              Error *error) {
    const BodyDefinition *definition = (const BodyDefinition *)planned->assembly.bodies.items + index;
    if (contact_rules_are_empty(&definition->contact)) {
        return true;
    }
    *source = definition->source;
    Body draft = body_draft(planned->bodies[index]);
    planned->bodies[index] =
        plan_update_contact(plan, &draft, definition, error) ? plan_replace_body(plan, &draft, error) : NULL;
    return planned->bodies[index] != NULL;
}

static bool check_sensors(Plan *plan, PlannedAssembly *planned, size_t index, const Source **source,
                          Error *error) {
    *source = ((const RobotDefinition *)planned->assembly.robots.items)[index].source;
    return plan_check_robot_sensors(plan, planned->robots[index], error);
}

const PlannedAssembly *plan_add_assembly(Plan *plan, Assembly assembly, const Source **culprit,
                                         Error *error) {
    PlannedAssembly *planned = arena_allocate(&plan->arena, 1, sizeof *planned);
    planned->assembly = assembly;
    planned->bodies = arena_allocate(&plan->arena, assembly.bodies.count, sizeof(void *));
    planned->robots = arena_allocate(&plan->arena, assembly.robots.count, sizeof(void *));
    planned->joints = arena_allocate(&plan->arena, assembly.joints.count, sizeof(void *));

    // Contact rules and sensors wait until all that they may name is there.
    const struct {
        PlanStep *take;
        size_t count;
    } steps[] = {
        {add_body, assembly.bodies.count},          {add_robot, assembly.robots.count},
        {add_contact_rules, assembly.bodies.count}, {add_joint, assembly.joints.count},
        {check_sensors, assembly.robots.count},
    };
    for (size_t step = 0; step < COUNT_OF(steps); step++) {
        for (size_t i = 0; i < steps[step].count; i++) {
            const Source *source = NULL;
            if (!steps[step].take(plan, planned, i, &source, error)) {
                *culprit = source;
                return NULL;
            }
        }
    }
    return planned;
}

void world_add_assembly(World *world, const PlannedAssembly *planned) {
    const Assembly *assembly = &planned->assembly;
    for (size_t i = 0; i < assembly->bodies.count; i++) {
        world_add_body(world, planned->bodies[i], (const BodyDefinition *)assembly->bodies.items + i);
    }
    for (size_t i = 0; i < assembly->robots.count; i++) {
        world_add_robot(world, planned->robots[i], (const RobotDefinition *)assembly->robots.items + i);
    }
    for (size_t i = 0; i < assembly->joints.count; i++) {
        world_add_joint(world, planned->joints[i], (const JointDefinition *)assembly->joints.items + i);
    }
}

static void free_arena(const void *arena) {
    arena_free((Arena *)arena);
}

bool scene_plan(Scene *scene, Arena *arena, const Source **culprit, Error *error) {
    Plan plan;
    plan_start(&plan, scene, NULL);
    scene->planned =
        plan_add_assembly(&plan, (Assembly){scene->bodies, scene->robots, scene->joints}, culprit, error);
    bool is_valid = scene->planned && sensors_check(scene->sensors, error) &&
                    plan_check_sensors(&plan, scene->sensors, error);

    // What was planned outlives the plan.
    Arena *kept = arena_allocate(arena, 1, sizeof *kept);
    *kept = plan.arena;
    plan.arena = (Arena){0};
    arena_defer(arena, free_arena, kept);
    plan_finish(&plan);
    return is_valid;
}
