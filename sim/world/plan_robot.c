// Plans a robot, and adds it to a world.
#include "sim/physics/kinematics.h"
#include "sim/world/plan.h"
#include "sim/world/sensors.h"

struct PlannedRobot {
    RobotParts parts;
    uint32_t *link_ids; // by the index in its definition, which lacks the part bodies
    const Joint **loops;
};

static void free_text(const void *text) {
    free((void *)text);
}

static const char *part_name(Plan *plan, const RobotTraits *traits, const char *name) {
    char *whole = name ? robot_part_name(traits, name) : NULL;
    arena_defer(&plan->arena, free_text, whole);
    return whole;
}

// Actuators, tendons and sensors each have one space of names in a world.
typedef struct ClashSearch {
    const Rig *rig;
    Error *error;
} ClashSearch;

static bool check_names_are_free(const Map *taken, const Map *wanted, const char *thing, Error *error) {
    size_t position = 0;
    const char *clash = NULL;
    for (const char *const *name; (name = map_next(wanted, &position));) {
        clash = map_get_text(taken, *name) && (!clash || strcmp(*name, clash) < 0) ? *name : clash;
    }
    return !clash || error_set(error, ERROR_INVALID, "there is %s named \"%s\" already", thing, clash);
}

static bool check_against_rig(const Body *base, void *context) {
    const ClashSearch *check = context;
    const Rig *other = base->robot_traits.rig;
    return check_names_are_free(&other->actuators, &check->rig->actuators, "an actuator", check->error) &&
           check_names_are_free(&other->tendons, &check->rig->tendons, "a tendon", check->error) &&
           check_names_are_free(&other->sensors, &check->rig->sensors, "a sensor", check->error);
}

static bool plan_rig(Plan *plan, const RobotDefinition *definition, RobotTraits *traits, Error *error) {
    if (rig_is_empty(&definition->rig)) {
        return true;
    }
    const char *prefix = definition->rig.prefix ? definition->rig.prefix : part_name(plan, traits, "");
    traits->rig = rig_from_definition(&definition->rig, prefix, error);
    arena_defer(&plan->arena, rig_release_any, traits->rig);
    if (!traits->rig) {
        return false;
    }
    for (size_t i = 0; i < plan->scene->sensors.count; i++) {
        const char *name = ((const SensorDefinition *)plan->scene->sensors.items)[i].name;
        if (map_get_text(&traits->rig->sensors, name)) {
            return error_set(error, ERROR_INVALID, "there is a sensor named \"%s\" already", name);
        }
    }
    return plan_each_rigged_robot(plan, check_against_rig, &(ClashSearch){traits->rig, error});
}

static bool plan_robot_body(Plan *plan, const RobotDefinition *definition, const RobotTraits *traits,
                            const BodyDefinition *body, RobotParts *parts, Error *error) {
    size_t index = parts->link_count++;
    Body draft = {.name = part_name(plan, traits, body->name),
                  .robot = plan->next_body_id - (uint32_t)index,
                  .tags = definition->tags.items,
                  .tag_count = definition->tags.count,
                  .robot_traits = index == 0 ? *traits : (RobotTraits){0}};
    parts->links[index] = plan_add_draft(plan, draft, body, error);
    return parts->links[index] != NULL;
}

// Its part bodies come first: see robot_parts.h.
static bool plan_link(Plan *plan, const RobotDefinition *definition, const RobotTraits *traits, size_t index,
                      PlannedRobot *robot, Error *error) {
    const LinkDefinition *link = (const LinkDefinition *)definition->links.items + index;
    RobotParts *parts = &robot->parts;
    bool is_valid = true;
    for (size_t i = 0; index > 0 && i < link_joint_count(link) && is_valid; i++) {
        const JointDefinition *joint = link_joint(link, i);
        if (joint->part && joint->part - 1 != PART_ROLL) {
            BodyDefinition part_body = body_defaults;
            part_body.name = joint->name;
            is_valid = plan_robot_body(plan, definition, traits, &part_body, parts, error);
        }
    }
    robot->link_ids[index] = plan->next_body_id;
    is_valid = is_valid && plan_robot_body(plan, definition, traits, &link->body, parts, error);
    for (size_t i = 0; index > 0 && i < link_joint_count(link) && is_valid; i++) {
        Joint joint = {.name = part_name(plan, traits, link_joint(link, i)->name),
                       .a = robot->link_ids[link->parent],
                       .b = robot->link_ids[index],
                       .robot = robot->link_ids[0],
                       .definition = *link_joint(link, i)};
        joint.definition.origin = link->joint.origin;
        is_valid = (parts->joints[parts->joint_count++] = plan_add_joint_draft(plan, joint, error)) != NULL;
    }
    return is_valid;
}

static bool plan_loops(Plan *plan, List loops, const RobotTraits *traits, PlannedRobot *robot, Error *error) {
    robot->loops = arena_allocate(&plan->arena, loops.count, sizeof(const Joint *));
    for (size_t i = 0; i < loops.count; i++) {
        JointDefinition loop = ((const JointDefinition *)loops.items)[i];
        loop.name = part_name(plan, traits, loop.name);
        loop.a.name = part_name(plan, traits, loop.a.name);
        loop.b.name = part_name(plan, traits, loop.b.name);
        robot->loops[i] = plan_add_joint(plan, &loop, error);
        if (!robot->loops[i]) {
            return error_prefix(error, "loops[%zu]", i);
        }
    }
    return true;
}

const PlannedRobot *plan_add_robot(Plan *plan, const RobotDefinition *definition, Error *error) {
    if (!definition->source && !robot_definition_check(definition, error)) {
        return NULL;
    }
    if (plan_find_robot(plan, definition->name, NULL)) {
        error_set(error, ERROR_INVALID, "there is a robot named \"%s\" already", definition->name);
        return NULL;
    }
    size_t joint_count = 0;
    for (size_t i = 1; i < definition->links.count; i++) {
        joint_count += link_joint_count((const LinkDefinition *)definition->links.items + i);
    }
    PlannedRobot *robot = arena_allocate(&plan->arena, 1, sizeof *robot);
    robot->link_ids = arena_allocate(&plan->arena, definition->links.count, sizeof *robot->link_ids);
    robot->parts.links =
        arena_allocate(&plan->arena, definition->links.count + joint_count, sizeof(const Body *));
    robot->parts.joints = arena_allocate(&plan->arena, joint_count, sizeof(const Joint *));
    RobotTraits traits = {definition->name, definition->fixed, definition->self_collision};
    bool is_valid = plan_rig(plan, definition, &traits, error);
    for (size_t i = 0; i < definition->links.count && is_valid; i++) {
        is_valid = plan_link(plan, definition, &traits, i, robot, error);
    }
    is_valid = is_valid && robot_parts_resolve(&robot->parts, &plan->arena, error) &&
               plan_loops(plan, definition->loops, &traits, robot, error);
    return is_valid ? robot : NULL;
}

bool plan_check_robot_sensors(const Plan *plan, const PlannedRobot *robot, Error *error) {
    const Rig *rig = robot->parts.links[0]->robot_traits.rig;
    return !rig || plan_check_sensors(plan, rig->definition.sensors, error);
}

static void start_joint(World *world, const Joint *joint, size_t link, const JointDefinition *definition) {
    if (joint_can_move(joint)) {
        physics_set_joint(world->physics, joint->id, definition->start[0], 0);
        return;
    }
    double *positions = NEW_ARRAY(double, physics_robot_size(world->physics, joint->robot).positions);
    physics_get_configuration(world->physics, joint->robot, positions, NULL);
    double *own = positions + physics_link_coordinates(world->physics, joint->robot, link).positions;
    for (size_t i = 0; i < link_joint_size(definition).positions; i++) {
        own[i] = definition->start[i];
    }
    physics_set_configuration(world->physics, joint->robot, positions, NULL);
    free(positions);
}

static void start_joints(World *world, const RobotParts *parts, const RobotDefinition *definition) {
    size_t next_joint = 0;
    size_t physics_link = 0;
    for (size_t i = 1; i < definition->links.count; i++) {
        const LinkDefinition *link = (const LinkDefinition *)definition->links.items + i;
        for (size_t j = 0; j < link_joint_count(link); j++, next_joint++) {
            const JointDefinition *joint = link_joint(link, j);
            physics_link += !joint->part;
            bool is_at_rest = link_joint_size(joint).positions <= 1 && joint->start[0] == joint->reference;
            if (joint->has_start && !is_at_rest) {
                start_joint(world, parts->joints[next_joint], physics_link, joint);
            }
        }
    }
}

void world_add_robot(World *world, const PlannedRobot *robot, const RobotDefinition *definition) {
    uint32_t base = robot->parts.links[0]->id;
    world_insert_robot(world, &robot->parts, definition->pose);
    start_joints(world, &robot->parts, definition);
    if (!vec3_is_zero(definition->velocity) || !vec3_is_zero(definition->angular_velocity)) {
        physics_set_velocity(world->physics, base, definition->velocity, definition->angular_velocity);
    }
    for (size_t i = 0; i < definition->rig.actuators.count; i++) {
        const ActuatorDefinition *actuator = (const ActuatorDefinition *)definition->rig.actuators.items + i;
        physics_set_controls(world->physics, base, i, &actuator->control, 1);
    }
    for (size_t i = 0; i < definition->loops.count; i++) {
        world_add_joint(world, robot->loops[i], (const JointDefinition *)definition->loops.items + i);
    }
}
