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

static void name_own_part(const Template *template, Copy copy, Arena *arena, Reference *body) {
    if (body->name && template->is_group && has_part(template, body->name)) {
        body->name = part_name(arena, copy.name, body->name);
    }
}

// Moves all that is given in the world's frame.
static void move_joint(JointDefinition *joint, Pose pose) {
    joint->anchor = pose_apply(pose, joint->anchor);
    joint->anchor_b = pose_apply(pose, joint->anchor_b);
    joint->axis = quat_rotate(pose.rotation, joint->axis);
    joint->up = quat_rotate(pose.rotation, joint->up);
    if (joint->physics.type == JOINT_GEAR) {
        return;
    }
    if (!reference_is_set(joint->a)) {
        joint->physics.frame_a = pose_compose(pose, joint->physics.frame_a);
    }
    if (!reference_is_set(joint->b)) {
        joint->physics.frame_b = pose_compose(pose, joint->physics.frame_b);
    }
}

static JointDefinition copy_joint(const Template *template, JointDefinition joint, Copy copy, Arena *arena) {
    joint.name = part_name(arena, copy.name, joint.name);
    move_joint(&joint, copy.pose);
    for (int i = 0; i < 2 && joint.physics.type == JOINT_GEAR; i++) {
        bool is_own = has_joint(template, joint.geared[i]);
        joint.geared[i] = is_own ? part_name(arena, copy.name, joint.geared[i]) : joint.geared[i];
    }
    name_own_part(template, copy, arena, &joint.a);
    name_own_part(template, copy, arena, &joint.b);
    return joint;
}

static bool has_link(List links, const char *name) {
    for (size_t i = 0; i < links.count; i++) {
        if (text_equal(((const LinkDefinition *)links.items)[i].body.name, name)) {
            return true;
        }
    }
    return false;
}

// `links` are those of the body's own robot, if it has one. Their names need no prefix, and come first.
static void copy_contact_rules(const Template *template, List links, Copy copy, Arena *arena,
                               ContactRules *rules) {
    if (rules->excluded.count == 0 && rules->parts.count == 0) {
        return;
    }
    rules->excluded = list_copy(arena, rules->excluded, sizeof(Reference));
    for (size_t i = 0; i < rules->excluded.count; i++) {
        Reference *other = (Reference *)rules->excluded.items + i;
        if (!has_link(links, other->name)) {
            name_own_part(template, copy, arena, other);
        }
    }
    rules->parts = list_copy(arena, rules->parts, sizeof(ContactDefinition));
    for (size_t i = 0; i < rules->parts.count; i++) {
        List *pairs = &((ContactDefinition *)rules->parts.items)[i].pairs;
        *pairs = list_copy(arena, *pairs, sizeof(PairDefinition));
        for (size_t j = 0; j < pairs->count; j++) {
            Reference *other = &((PairDefinition *)pairs->items)[j].body;
            if (!has_link(links, other->name)) {
                name_own_part(template, copy, arena, other);
            }
        }
    }
}

static void move_part(Copy copy, Pose *pose, Vec3 *velocity, Vec3 *angular_velocity) {
    *pose = pose_compose(copy.pose, *pose);
    *velocity = vec3_add(copy.velocity, quat_rotate(copy.pose.rotation, *velocity));
    *angular_velocity = quat_rotate(copy.pose.rotation, *angular_velocity);
}

static RobotDefinition copy_robot(const Template *template, RobotDefinition robot, Copy copy, Arena *arena) {
    robot.name = part_name(arena, copy.name, robot.name);
    move_part(copy, &robot.pose, &robot.velocity, &robot.angular_velocity);
    robot.loops = list_copy(arena, robot.loops, sizeof(JointDefinition));
    for (size_t i = 0; i < robot.loops.count; i++) {
        move_joint((JointDefinition *)robot.loops.items + i, copy.pose);
    }
    // A robot that is alone in its template has no other parts to name, so its copies share their links.
    if (template->bodies.count + template->robots.count > 1) {
        robot.links = list_copy(arena, robot.links, sizeof(LinkDefinition));
        LinkDefinition *links = robot.links.items;
        for (size_t i = 0; i < robot.links.count; i++) {
            copy_contact_rules(template, robot.links, copy, arena, &links[i].body.contact);
        }
    }
    return robot;
}

void template_copy(const Template *template, Copy copy, Arena *arena, Copies *copies) {
    for (size_t i = 0; i < template->bodies.count; i++) {
        BodyDefinition body = ((const BodyDefinition *)template->bodies.items)[i];
        body.name =
            template->is_group ? part_name(arena, copy.name, body.name) : arena_copy_text(arena, copy.name);
        move_part(copy, &body.pose, &body.velocity, &body.angular_velocity);
        copy_contact_rules(template, (List){0}, copy, arena, &body.contact);
        ARRAY_PUSH(&copies->bodies, body);
    }
    for (size_t i = 0; i < template->robots.count; i++) {
        ARRAY_PUSH(&copies->robots,
                   copy_robot(template, ((const RobotDefinition *)template->robots.items)[i], copy, arena));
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
