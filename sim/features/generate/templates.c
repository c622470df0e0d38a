#include "sim/features/generate/templates.h"

static const Field group_fields[] = {
    {"bodies", FIELD_LIST, offsetof(Template, bodies), .schema = &body_schema,
     .help = "Placed about the template's origin"},
    {"robots", FIELD_LIST, offsetof(Template, robots), .schema = &robot_schema, .help = "Likewise"},
    {"joints", FIELD_LIST, offsetof(Template, joints), .schema = &joint_schema,
     .help = "Between its own parts, the scene's bodies and the world"},
    {0},
};

const Schema template_group_schema = {"template_group", group_fields, sizeof(Template)};

static bool read_template(JsonReader *reader, json_t *object, const char *name, Template *template) {
    if (json_object_get(object, "bodies") || json_object_get(object, "robots")) {
        if (!json_read(reader, &template_group_schema, object, template)) {
            return false;
        }
        template->is_group = true;
    } else {
        template->bodies = (List){arena_allocate(reader->arena, 1, sizeof(BodyDefinition)), 1};
        if (!json_read(reader, &body_schema, object, template->bodies.items)) {
            return false;
        }
    }
    template->name = arena_copy_text(reader->arena, name);
    template->source = json_keep(reader->arena, object);
    return true;
}

bool templates_read(JsonReader *reader, const Field *field, json_t *object, void *target) {
    if (!scene_expect_named(reader, object, field->key)) {
        return false;
    }
    json_t *named = json_object_get(object, field->key);
    Template *templates = arena_allocate(reader->arena, json_object_size(named), sizeof *templates);
    *(List *)target = (List){templates, json_object_size(named)};
    const char *name;
    json_t *source;
    json_object_foreach(named, name, source) {
        if (!json_is_object(source)) {
            return json_fail(reader, named, name,
                             "expected a body, or an object with \"bodies\" and \"joints\"");
        }
        if (!read_template(reader, source, name, templates++)) {
            return false;
        }
    }
    return true;
}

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

static bool override_body(JsonReader *reader, json_t *overrides, BodyDefinition *body) {
    static const char *const alternatives[][2] = {
        {"mass", "density"}, {"density", "mass"}, {"rotation", "euler_deg"}, {"euler_deg", "rotation"}};
    json_t *merged = json_copy(body->source);
    for (size_t i = 0; i < COUNT_OF(alternatives); i++) {
        if (json_object_get(overrides, alternatives[i][0])) {
            json_object_del(merged, alternatives[i][1]);
        }
    }
    json_object_update(merged, overrides);
    bool was_read = json_read(reader, &body_schema, merged, body);
    // Reading may have put pinned values in place of the overrides' own.
    json_object_update_existing(overrides, merged);
    json_decref(merged);
    return was_read;
}

const Template *template_override(JsonReader *reader, const Template *original, json_t *overrides) {
    if (json_object_size(overrides) == 0) {
        return original;
    }
    Template *template = arena_allocate(reader->arena, 1, sizeof *template);
    *template = *original;
    BodyDefinition *bodies = arena_allocate(reader->arena, original->bodies.count, sizeof *bodies);
    template->bodies.items = bodies;
    for (size_t i = 0; i < original->bodies.count; i++) {
        bodies[i] = ((const BodyDefinition *)original->bodies.items)[i];
        if (!override_body(reader, overrides, &bodies[i])) {
            return NULL;
        }
    }
    return template;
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

// `key` is "a" or "b".
static void copy_joint_end(const Template *template, Copy copy, Arena *arena, JointDefinition *joint,
                           const char *key) {
    const char **body = key[0] == 'a' ? &joint->a : &joint->b;
    Pose *frame = key[0] == 'a' ? &joint->physics.frame_a : &joint->physics.frame_b;
    if (!*body) {
        *frame = pose_compose(copy.pose, *frame);
    } else if (has_part(template, *body)) {
        *body = part_name(arena, copy.name, *body);
        json_object_set_new(joint->source, key, json_string(*body));
    }
}

static JointDefinition copy_joint(const Template *template, JointDefinition joint, Copy copy, Arena *arena) {
    joint.source = json_adopt(arena, json_copy(joint.source));
    joint.name = part_name(arena, copy.name, joint.name);
    joint.anchor = pose_apply(copy.pose, joint.anchor);
    joint.anchor_b = pose_apply(copy.pose, joint.anchor_b);
    joint.axis = quat_rotate(copy.pose.rotation, joint.axis);
    copy_joint_end(template, copy, arena, &joint, "a");
    copy_joint_end(template, copy, arena, &joint, "b");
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
