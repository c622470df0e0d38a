#include "sim/definitions/robot.h"

const RobotDefinition robot_defaults = {.pose.rotation.w = 1};

size_t link_joint_count(const LinkDefinition *link) {
    return 1 + link->further_joints.count;
}

const JointDefinition *link_joint(const LinkDefinition *link, size_t index) {
    return index == 0 ? &link->joint : (const JointDefinition *)link->further_joints.items + index - 1;
}

static bool check_link(const RobotDefinition *robot, size_t index, Error *error) {
    const LinkDefinition *link = (const LinkDefinition *)robot->links.items + index;
    if (!require_name("name", link->body.name, error) || !body_definition_check(&link->body, error)) {
        return false;
    }
    if (body_given_keys(&link->body) &
        (BODY_MOTION | BODY_POSITION | BODY_ROTATION | BODY_VELOCITY | BODY_ANGULAR_VELOCITY)) {
        return error_set(error, ERROR_INVALID, "a link has no pose, velocity or motion of its own");
    }
    if (index == 0) {
        return true;
    }
    if (link->parent < 0 || (size_t)link->parent >= index) {
        return error_set(error, ERROR_INVALID, "its parent must be an earlier link");
    }
    for (size_t i = 0; i < link_joint_count(link); i++) {
        const JointDefinition *joint = link_joint(link, i);
        if (!link_joint_check(joint, error)) {
            return false;
        }
        if (text_equal(joint->mimic.joint, joint->name)) {
            return error_set(error, ERROR_INVALID, "a joint cannot mimic itself");
        }
    }
    return true;
}

bool robot_definition_check(const RobotDefinition *robot, Error *error) {
    if (robot->links.count == 0 || robot->links.count > ROBOT_MAX_LINKS) {
        return error_set(error, ERROR_INVALID, "a robot has from 1 to %d links", ROBOT_MAX_LINKS);
    }
    for (size_t i = 0; i < robot->links.count; i++) {
        if (!check_link(robot, i, error)) {
            return error_prefix(error, "links[%zu]", i);
        }
    }
    return require_name("name", robot->name, error) && require_tags(robot->tags, error) &&
           require_pose("pose", robot->pose, error) &&
           require_finite("velocity", &robot->velocity.x, 3, error) &&
           require_finite("angular_velocity", &robot->angular_velocity.x, 3, error);
}
