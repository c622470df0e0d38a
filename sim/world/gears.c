#include "sim/world/gears.h"

static bool can_be_geared(const Joint *joint) {
    return !joint->robot &&
           (joint->type == JOINT_HINGE || joint->type == JOINT_SLIDER || joint->type == JOINT_WHEEL);
}

// Its bodies, the one that is likelier to be the gear wheel first. The second may be NULL.
static bool find_ends(const Plan *plan, const char *name, const Body *ends[2], Error *error) {
    const Joint *joint = plan_find_joint(plan, name, error);
    if (!joint) {
        return false;
    }
    const Body *a = joint->a ? plan_body(plan, joint->definition.a, NULL) : NULL;
    const Body *b = joint->b ? plan_body(plan, joint->definition.b, NULL) : NULL;
    if (joint->robot || (a && a->robot) || (b && b->robot)) {
        return error_set(error, ERROR_INVALID,
                         "\"%s\" holds a robot's link; a robot's joints follow each other by \"mimic\"",
                         name);
    }
    if (!can_be_geared(joint)) {
        return error_set(error, ERROR_INVALID,
                         "a gear joins hinges, sliders or wheels, and \"%s\" is a %s joint", name,
                         joint->type_name);
    }
    bool prefers_a =
        !b || (a && a->properties.motion == MOTION_DYNAMIC && b->properties.motion != MOTION_DYNAMIC);
    ends[0] = prefers_a ? a : b;
    ends[1] = prefers_a ? b : a;
    return true;
}

bool plan_resolve_gear(const Plan *plan, JointDefinition *gear, Error *error) {
    const Body *first[2];
    const Body *second[2];
    if (!find_ends(plan, gear->geared[0], first, error) || !find_ends(plan, gear->geared[1], second, error)) {
        return false;
    }
    const Body *a = first[0];
    const Body *b = second[0];
    if (a == b && second[1] && second[1]->properties.motion == MOTION_DYNAMIC) {
        b = second[1];
    } else if (a == b && first[1] && first[1]->properties.motion == MOTION_DYNAMIC) {
        a = first[1];
    }
    if (a == b || text_equal(gear->geared[0], gear->geared[1])) {
        return error_set(error, ERROR_INVALID, "a gear needs two joints that move two different bodies");
    }
    gear->a = (Reference){a->name, a->id};
    gear->b = (Reference){b->name, b->id};
    return true;
}

bool plan_keeps_geared(const Plan *plan, const Joint *gear) {
    for (int i = 0; i < 2 && gear->type == JOINT_GEAR; i++) {
        const Joint *joint = plan_find_joint(plan, gear->definition.geared[i], NULL);
        if (!joint || joint->id > gear->id) {
            return false;
        }
    }
    return true;
}

static bool is_link(const World *world, uint32_t id) {
    return id && world_body(world, id)->body->robot;
}

bool world_suits_gear(const World *world, const Joint *gear) {
    for (int i = 0; i < 2 && gear->type == JOINT_GEAR; i++) {
        const JointState *state = world_find_joint(world, gear->definition.geared[i]);
        const Joint *joint = state ? state->joint : NULL;
        uint32_t own = i == 0 ? gear->a : gear->b;
        if (!joint || !can_be_geared(joint) || !own || (joint->a != own && joint->b != own) ||
            is_link(world, joint->a) || is_link(world, joint->b)) {
            return false;
        }
    }
    return true;
}
