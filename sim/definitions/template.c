#include "sim/definitions/template.h"

const Template *template_find(const Scene *scene, const char *name, Error *error) {
    const Template *templates = scene->templates.items;
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < scene->templates.count; i++) {
        if (text_equal(templates[i].name, name)) {
            return &templates[i];
        }
        suggestion_offer(&suggestion, templates[i].name);
    }
    suggestion_fail(&suggestion, ERROR_INVALID, "template", error);
    return NULL;
}

static const char *part_name(Arena *arena, const char *copy, const char *part) {
    if (!part) {
        return NULL;
    }
    char *name = arena_allocate(arena, strlen(copy) + strlen(part) + 2, 1);
    stpcpy(stpcpy(stpcpy(name, copy), "/"), part);
    return name;
}

static bool has_part(const Template *template, const char *name) {
    const BodyDefinition *bodies = template->bodies.items;
    for (size_t i = 0; i < template->bodies.count; i++) {
        if (text_equal(bodies[i].name, name)) {
            return true;
        }
    }
    const RobotDefinition *robots = template->robots.items;
    for (size_t i = 0; i < template->robots.count; i++) {
        if (text_starts_with(name, robots[i].name) && name[strlen(robots[i].name)] == '/') {
            return true;
        }
    }
    return false;
}

static bool has_joint(const Template *template, const char *name) {
    const JointDefinition *joints = template->joints.items;
    for (size_t i = 0; i < template->joints.count; i++) {
        if (text_equal(joints[i].name, name)) {
            return true;
        }
    }
    return false;
}

static void copy_joint_end(const Template *template, Copy copy, Arena *arena, Reference *body, Pose *frame) {
    if (!reference_is_set(*body)) {
        *frame = pose_compose(copy.pose, *frame);
    } else if (body->name && has_part(template, body->name)) {
        body->name = part_name(arena, copy.name, body->name);
    }
}

static JointDefinition copy_joint(const Template *template, JointDefinition joint, Copy copy, Arena *arena) {
    joint.name = part_name(arena, copy.name, joint.name);
    joint.anchor = pose_apply(copy.pose, joint.anchor);
    joint.anchor_b = pose_apply(copy.pose, joint.anchor_b);
    joint.axis = quat_rotate(copy.pose.rotation, joint.axis);
    joint.up = quat_rotate(copy.pose.rotation, joint.up);
    if (joint.physics.type == JOINT_GEAR) {
        for (int i = 0; i < 2; i++) {
            bool is_own = has_joint(template, joint.geared[i]);
            joint.geared[i] = is_own ? part_name(arena, copy.name, joint.geared[i]) : joint.geared[i];
        }
        return joint;
    }
    copy_joint_end(template, copy, arena, &joint.a, &joint.physics.frame_a);
    copy_joint_end(template, copy, arena, &joint.b, &joint.physics.frame_b);
    return joint;
}

static void move_part(Copy copy, Pose *pose, Vec3 *velocity, Vec3 *angular_velocity) {
    *pose = pose_compose(copy.pose, *pose);
    *velocity = vec3_add(copy.velocity, quat_rotate(copy.pose.rotation, *velocity));
    *angular_velocity = quat_rotate(copy.pose.rotation, *angular_velocity);
}

void template_copy(const Template *template, Copy copy, Arena *arena, Copies *copies) {
    for (size_t i = 0; i < template->bodies.count; i++) {
        BodyDefinition body = ((const BodyDefinition *)template->bodies.items)[i];
        body.name =
            template->is_group ? part_name(arena, copy.name, body.name) : arena_copy_text(arena, copy.name);
        move_part(copy, &body.pose, &body.velocity, &body.angular_velocity);
        ARRAY_PUSH(&copies->bodies, body);
    }
    for (size_t i = 0; i < template->robots.count; i++) {
        RobotDefinition robot = ((const RobotDefinition *)template->robots.items)[i];
        robot.name = part_name(arena, copy.name, robot.name);
        move_part(copy, &robot.pose, &robot.velocity, &robot.angular_velocity);
        ARRAY_PUSH(&copies->robots, robot);
    }
    for (size_t i = 0; i < template->joints.count; i++) {
        ARRAY_PUSH(&copies->joints,
                   copy_joint(template, ((const JointDefinition *)template->joints.items)[i], copy, arena));
    }
}

void copies_free(Copies *copies) {
    ARRAY_FREE(&copies->bodies);
    ARRAY_FREE(&copies->robots);
    ARRAY_FREE(&copies->joints);
}
