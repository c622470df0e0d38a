#include "sim/definitions/robot.h"

#include "sim/physics/robot.h"

const RobotDefinition robot_defaults = {.pose.rotation.w = 1};

static bool check_mimic(const RobotDefinition *robot, const JointDefinition *joint, Error *error) {
    const LinkDefinition *links = robot->links.items;
    bool is_found = !joint->mimic.joint;
    for (size_t i = 1; i < robot->links.count; i++) {
        const JointDefinition *other = &links[i].joint;
        is_found |=
            other != joint && other->link_type != URDF_FIXED && text_equal(other->name, joint->mimic.joint);
    }
    return is_found || error_set(error, ERROR_INVALID, "there is no other moving joint \"%s\" to mimic",
                                 joint->mimic.joint);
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
    double most = link->joint.link_type == URDF_FIXED ? 0 : SCENE_MAX_MAGNITUDE;
    return link_joint_check(&link->joint, error) && check_mimic(robot, &link->joint, error) &&
           require_numbers("start_position", &link->start_position, 1, -most, most, error);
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
