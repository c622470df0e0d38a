#include "sim/world/assembly.h"

#include "sim/world/sensors.h"

struct PlannedAssembly {
    Assembly assembly;
    const Body **bodies;
    const PlannedRobot **robots;
    const Joint **joints;
};

const PlannedAssembly *plan_add_assembly(Plan *plan, Assembly assembly, const Source **culprit,
                                         Error *error) {
    PlannedAssembly *planned = arena_allocate(&plan->arena, 1, sizeof *planned);
    planned->assembly = assembly;
    planned->bodies = arena_allocate(&plan->arena, assembly.bodies.count, sizeof(void *));
    planned->robots = arena_allocate(&plan->arena, assembly.robots.count, sizeof(void *));
    planned->joints = arena_allocate(&plan->arena, assembly.joints.count, sizeof(void *));

    const BodyDefinition *bodies = assembly.bodies.items;
    for (size_t i = 0; i < assembly.bodies.count; i++) {
        planned->bodies[i] = plan_add_body(plan, &bodies[i], error);
        if (!planned->bodies[i]) {
            *culprit = bodies[i].source;
            return NULL;
        }
    }
    const RobotDefinition *robots = assembly.robots.items;
    for (size_t i = 0; i < assembly.robots.count; i++) {
        planned->robots[i] = plan_add_robot(plan, &robots[i], error);
        if (!planned->robots[i]) {
            *culprit = robots[i].source;
            return NULL;
        }
    }
    const JointDefinition *joints = assembly.joints.items;
    for (size_t i = 0; i < assembly.joints.count; i++) {
        planned->joints[i] = plan_add_joint(plan, &joints[i], error);
        if (!planned->joints[i]) {
            *culprit = joints[i].source;
            return NULL;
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
