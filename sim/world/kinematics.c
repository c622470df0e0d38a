#include "sim/world/kinematics.h"

#include "sim/world/plan.h"
#include "sim/world/restart.h"

static const Body *only_robot(const World *world, Error *error) {
    size_t position = 0;
    if (world->robots_by_name.count != 1) {
        error_set(error, ERROR_INVALID, "the world has %zu robots; say which \"robot\"",
                  world->robots_by_name.count);
        return NULL;
    }
    return map_next(&world->robots_by_name, &position);
}

static const Body *find_base(const World *world, const char *robot, const char *link, Error *error) {
    if (!robot && (!link || world->robots_by_name.count == 1)) {
        return only_robot(world, error);
    }
    Plan plan;
    plan_start(&plan, world->scene, world);
    const Body *found = robot ? plan_find_robot(&plan, robot, error) : plan_find_body(&plan, link, error);
    plan_finish(&plan);
    if (found && !found->robot) {
        error_set(error, ERROR_INVALID, "the body \"%s\" is no link of a robot", found->name);
    }
    return found && found->robot ? world_body(world, found->robot)->body : NULL;
}

bool robot_layout_find(const World *world, const char *robot, const char *link, RobotLayout *layout,
                       Error *error) {
    *layout = (RobotLayout){0};
    if (world->stored) {
        world = layout->restarted = world_restart(world->stored, NULL, NULL);
        if (!world) {
            return error_set(error, ERROR_INVALID, "the stored state cannot be simulated");
        }
    }
    const Body *base = layout->base = find_base(world, robot, link, error);
    layout->physics = world->physics;
    if (!base) {
        return false;
    }
    layout->size = base->robot_traits.fixed ? (RobotCoordinates){0} : (RobotCoordinates){7, 6};
    ARRAY_PUSH(&layout->segments, (RobotSegment){.body = base, .size = layout->size});
    for (size_t i = 0; i < world->joints.count; i++) {
        const Joint *joint = world->joints.items[i].joint;
        if (joint->robot != base->id || joint->definition.part) {
            continue;
        }
        RobotSegment segment = {joint, world_body(world, joint->b)->body, layout->size,
                                link_joint_size(&joint->definition)};
        RobotSegment *previous = &layout->segments.items[layout->segments.count - 1];
        previous->body = previous->body == segment.body ? NULL : previous->body;
        ARRAY_PUSH(&layout->segments, segment);
        layout->size.positions += segment.size.positions;
        layout->size.velocities += segment.size.velocities;
    }
    return true;
}

void robot_layout_free(RobotLayout *layout) {
    ARRAY_FREE(&layout->segments);
    world_destroy(layout->restarted);
}

// That of its link, or that of its joint if the joint can move. NULL if it has no such part.
static const char *segment_name(const RobotSegment *segment, bool is_link) {
    if (is_link) {
        return segment->body ? segment->body->name : NULL;
    }
    return segment->joint && segment->size.positions > 0 ? segment->joint->name : NULL;
}

static int find_segment(const RobotLayout *layout, bool is_link, const char *name, Error *error) {
    char *whole = robot_part_name(&layout->base->robot_traits, name);
    char *prefix = robot_part_name(&layout->base->robot_traits, "");
    Suggestion suggestion = {.word = text_starts_with(name, prefix) ? name : whole};
    int found = -1;
    for (size_t i = 0; i < layout->segments.count && found < 0; i++) {
        const char *own = segment_name(&layout->segments.items[i], is_link);
        found = text_equal(own, name) || text_equal(own, whole) ? (int)i : -1;
        if (own) {
            suggestion_offer(&suggestion, own);
        }
    }
    if (found < 0) {
        suggestion_fail(&suggestion, ERROR_INVALID,
                        is_link ? "link of this robot" : "moving joint of this robot", error);
    }
    free(prefix);
    free(whole);
    return found;
}

int robot_layout_link(const RobotLayout *layout, const char *name, Error *error) {
    return find_segment(layout, true, name, error);
}

int robot_layout_joint(const RobotLayout *layout, const char *name, Error *error) {
    return find_segment(layout, false, name, error);
}
