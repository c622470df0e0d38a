// Finds what a Reference means in a plan.
#include "sim/world/plan.h"

const Body *plan_body(const Plan *plan, Reference body, Error *error) {
    if (body.name) {
        return plan_find_body(plan, body.name, error);
    }
    const BodyState *present = plan->world ? world_body(plan->world, body.id) : NULL;
    if (present && plan->bodies.count == 0) {
        return present->body;
    }
    const Body *found = present ? plan_find_body(plan, present->body->name, NULL)
                                : map_get(&plan->added_bodies, &body.id, sizeof body.id);
    found = found && !present ? plan_find_body(plan, found->name, NULL) : found;
    if (found && found->id == body.id) {
        return found;
    }
    error_set(error, ERROR_INVALID, "there is no body with the id %u", body.id);
    return NULL;
}

const Body *plan_robot(const Plan *plan, Reference base, Error *error) {
    if (base.name) {
        return plan_find_robot(plan, base.name, error);
    }
    const Body *body = plan_body(plan, base, error);
    if (body && body->robot != body->id) {
        error_set(error, ERROR_INVALID, "\"%s\" is not the base link of a robot", body->name);
        return NULL;
    }
    return body;
}

const Joint *plan_joint(const Plan *plan, Reference joint, Error *error) {
    if (joint.name) {
        return plan_find_joint(plan, joint.name, error);
    }
    const JointState *present = plan->world ? world_joint(plan->world, joint.id) : NULL;
    if (present && plan->joints.count == 0 && plan->removed_ids.count == 0) {
        return present->joint;
    }
    const Joint *found = present ? present->joint : map_get(&plan->added_joints, &joint.id, sizeof joint.id);
    if (found && plan_find_joint(plan, found->name, NULL) == found) {
        return found;
    }
    error_set(error, ERROR_INVALID, "there is no joint with the id %u", joint.id);
    return NULL;
}
