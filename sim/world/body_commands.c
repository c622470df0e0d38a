// spawn, remove and set.
#include "sim/definitions/look.h"
#include "sim/world/command.h"

static bool expect_body_or_robot(JsonReader *reader, json_t *object, void *target) {
    (void)target;
    bool has_body = json_has(object, "body");
    bool has_robot = json_has(object, "robot");
    return has_body != has_robot || json_fail(reader, object, NULL, "give either \"body\" or \"robot\"");
}

typedef struct Spawn {
    Command command;
    BodyDefinition body;
    RobotDefinition robot;
} Spawn;

static bool check_spawn(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const Spawn *spawn = (const Spawn *)command;
    if (spawn->robot.source) {
        prepared->other = plan_add_robot(plan, &spawn->robot, error);
    } else {
        prepared->body = plan_add_body(plan, &spawn->body, error);
    }
    return prepared->other || prepared->body;
}

static void apply_spawn(World *world, const Command *command, const Prepared *prepared) {
    const Spawn *spawn = (const Spawn *)command;
    if (spawn->robot.source) {
        world_add_robot(world, prepared->other, &spawn->robot);
    } else {
        world_add_body(world, prepared->body, &spawn->body);
    }
}

static const Field spawn_fields[] = {
    {"body", FIELD_OBJECT, offsetof(Spawn, body), .schema = &body_schema, .help = "A body, as in a scene"},
    {"robot", FIELD_OBJECT, offsetof(Spawn, robot), .schema = &robot_schema,
     .help = "A robot, as in a scene"},
    {0},
};

const CommandType spawn_type = {
    {.tag = "spawn",
     .fields = spawn_fields,
     .size = sizeof(Spawn),
     .finish = expect_body_or_robot,
     .help = "Add a body or a robot"},
    check_spawn,
    apply_spawn,
};

typedef struct Remove {
    Command command;
    const char *body, *robot;
} Remove;

static bool check_remove(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const Remove *remove = (const Remove *)command;
    prepared->body = remove->body ? plan_find_body(plan, remove->body, error)
                                  : plan_find_robot(plan, remove->robot, error);
    if (!prepared->body) {
        return false;
    }
    if (remove->body && prepared->body->robot) {
        return error_set(error, ERROR_INVALID, "\"%s\" is a link; remove its whole \"robot\"", remove->body);
    }
    plan_remove_body(plan, prepared->body);
    return true;
}

static void apply_remove(World *world, const Command *command, const Prepared *prepared) {
    (void)command;
    world_remove_body(world, prepared->body->id);
}

static const Field remove_fields[] = {
    NAME_FIELD("body", offsetof(Remove, body), false, "A body's name"),
    NAME_FIELD("robot", offsetof(Remove, robot), false, "A robot's name"),
    {0},
};

const CommandType remove_type = {
    {.tag = "remove",
     .fields = remove_fields,
     .size = sizeof(Remove),
     .finish = expect_body_or_robot,
     .help = "Remove a body or a robot, with its joints"},
    check_remove,
    apply_remove,
    .is_light = true,
};

typedef struct Set {
    Command command;
    const char *body;
    BodyDefinition change;
    bool moves, turns, sets_velocity, sets_angular_velocity;
    json_t *cleared_looks; // the look keys that are null
    bool is_only_looks;
} Set;

// A look cannot be read with nulls in it, but the recording needs them, so they leave only for a while.
static bool read_change(JsonReader *reader, json_t *object, Set *set) {
    set->cleared_looks = json_adopt(reader->arena, json_object());
    for (const Field *field = look_schema.fields; field->key; field++) {
        if (json_is_null(json_object_get(object, field->key))) {
            json_object_set_new(set->cleared_looks, field->key, json_null());
            json_object_del(object, field->key);
        }
    }
    bool was_read = json_read_fields(reader, &body_motion_schema, object, &set->change) &&
                    body_read_parts(reader, object, false, &set->change);
    json_object_update(object, set->cleared_looks);
    return was_read;
}

static bool finish_set(JsonReader *reader, json_t *object, void *target) {
    Set *set = target;
    set->change = body_defaults;
    set->moves = json_has(object, "position");
    set->turns = json_object_get(object, "rotation") || json_object_get(object, "euler_deg");
    set->sets_velocity = json_has(object, "velocity");
    set->sets_angular_velocity = json_has(object, "angular_velocity");
    if (!read_change(reader, object, set)) {
        return false;
    }
    size_t look_keys = json_object_size(set->change.look->source) + json_object_size(set->cleared_looks);
    size_t other_keys = json_object_get(object, "tick") ? 3 : 2;
    set->is_only_looks = look_keys > 0 && json_object_size(object) == look_keys + other_keys;
    return true;
}

// The look with the command's keys in place of its own. The plan keeps it alive.
static const Look *merge_looks(Plan *plan, const Look *look, const Set *set, Error *error) {
    const Look *change = set->change.look;
    if (json_object_size(change->source) + json_object_size(set->cleared_looks) == 0) {
        return look;
    }
    json_t *merged = json_copy(look->source);
    json_object_update(merged, change->source);
    for (const Field *field = look_schema.fields; field->key; field++) {
        if (json_object_get(set->cleared_looks, field->key)) {
            json_object_del(merged, field->key);
        }
    }
    // Reading writes to the tree, which other threads share.
    json_t *own = json_deep_copy(merged);
    PinnedReader reader;
    const Look *result =
        body_read_look(pinned_reader_start(&reader, plan->scene->library, &plan->arena, error), own);
    pinned_reader_finish(&reader);
    json_decref(own);
    json_decref(merged);
    return result;
}

static bool check_placing(const Set *set, const Body *body, Error *error) {
    bool pushes = !vec3_is_zero(set->change.velocity) || !vec3_is_zero(set->change.angular_velocity);
    bool places = set->moves || set->turns || set->sets_velocity || set->sets_angular_velocity;
    if (body->robot && body->robot != body->id && places) {
        return error_set(error, ERROR_INVALID,
                         "\"%s\" is a link, which its joints place; use set_joint, or set the base link",
                         body->name);
    }
    if (body->robot && json_object_get(set->change.source, "motion")) {
        return error_set(error, ERROR_INVALID, "\"%s\" is a link, and takes no \"motion\"", body->name);
    }
    return !pushes || body->properties.motion != MOTION_STATIC ||
           error_set(
               error, ERROR_INVALID,
               "\"%s\" is static, so it takes no velocity; give it a \"mass\", or \"motion\": \"kinematic\"",
               body->name);
}

static bool check_set(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const Set *set = (const Set *)command;
    const Body *body = plan_find_body(plan, set->body, error);
    if (!body) {
        return false;
    }
    Body draft = body_draft(body);
    draft.look = merge_looks(plan, body->look, set, error);
    if (!draft.look || !plan_update_draft(plan, &draft, &set->change, error)) {
        return false;
    }
    if (!draft.shape && !draft.robot && !draft.look->has_visuals) {
        return error_set(error, ERROR_INVALID, "\"%s\" has no shape, so it needs its \"visual\"", body->name);
    }
    prepared->body = plan_replace_body(plan, &draft, error);
    return prepared->body && check_placing(set, prepared->body, error);
}

static void apply_set(World *world, const Command *command, const Prepared *prepared) {
    const Set *set = (const Set *)command;
    const BodyDefinition *change = &set->change;
    uint32_t id = prepared->body->id;
    world_replace_body(world, prepared->body);
    PhysicsBodyState now = physics_body_state(world->physics, id);
    if (set->moves || set->turns) {
        physics_set_pose(world->physics, id,
                         (Pose){set->moves ? change->pose.position : now.pose.position,
                                set->turns ? change->pose.rotation : now.pose.rotation});
    }
    if (set->sets_velocity || set->sets_angular_velocity) {
        physics_set_velocity(world->physics, id, set->sets_velocity ? change->velocity : now.velocity,
                             set->sets_angular_velocity ? change->angular_velocity : now.angular_velocity);
    }
    if (!set->is_only_looks) {
        physics_wake(world->physics, id);
    }
}

static const Field set_fields[] = {NAME_FIELD("body", offsetof(Set, body), true, "A body's name"), {0}};

const CommandType set_type = {
    {.tag = "set",
     .fields = set_fields,
     .size = sizeof(Set),
     .finish = finish_set,
     .also = (const Schema *const[]){&body_physical_schema, &body_motion_schema, &look_schema, NULL},
     .patches = &look_schema,
     .help =
         "Change any keys of a body but its name. Unless they are all looks, it and what it touches wake"},
    check_set,
    apply_set,
    .is_light = true,
    .heavy_keys = (const char *const[]){"shape", "texture", "material", "visual", NULL},
};
