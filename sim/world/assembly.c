#include "sim/world/assembly.h"

struct PlannedGroup {
    Group group;
    const Body **bodies;
    const PlannedRobot **robots;
    const Joint **joints;
};

const PlannedGroup *plan_add_group(Plan *plan, Group group, const json_t **culprit, Error *error) {
    PlannedGroup *planned = arena_allocate(&plan->arena, 1, sizeof *planned);
    planned->group = group;
    planned->bodies = arena_allocate(&plan->arena, group.bodies.count, sizeof(void *));
    planned->robots = arena_allocate(&plan->arena, group.robots.count, sizeof(void *));
    planned->joints = arena_allocate(&plan->arena, group.joints.count, sizeof(void *));

    const BodyDefinition *bodies = group.bodies.items;
    for (size_t i = 0; i < group.bodies.count; i++) {
        planned->bodies[i] = plan_add_body(plan, &bodies[i], error);
        if (!planned->bodies[i]) {
            *culprit = bodies[i].source;
            return NULL;
        }
    }
    const RobotDefinition *robots = group.robots.items;
    for (size_t i = 0; i < group.robots.count; i++) {
        planned->robots[i] = plan_add_robot(plan, &robots[i], error);
        if (!planned->robots[i]) {
            *culprit = robots[i].source;
            return NULL;
        }
    }
    const JointDefinition *joints = group.joints.items;
    for (size_t i = 0; i < group.joints.count; i++) {
        planned->joints[i] = plan_add_joint(plan, &joints[i], error);
        if (!planned->joints[i]) {
            *culprit = joints[i].source;
            return NULL;
        }
    }
    return planned;
}

void world_add_group(World *world, const PlannedGroup *planned) {
    const Group *group = &planned->group;
    for (size_t i = 0; i < group->bodies.count; i++) {
        world_add_body(world, planned->bodies[i], (const BodyDefinition *)group->bodies.items + i);
    }
    for (size_t i = 0; i < group->robots.count; i++) {
        world_add_robot(world, planned->robots[i], (const RobotDefinition *)group->robots.items + i);
    }
    for (size_t i = 0; i < group->joints.count; i++) {
        world_add_joint(world, planned->joints[i], (const JointDefinition *)group->joints.items + i);
    }
}
