// impulse, force and gravity.
#include "sim/world/command.h"

typedef struct Push {
    Command command;
    const char *body;
    Vec3 linear, torque, at;
    int64_t ticks;
} Push;

static bool check_push(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const Body *body = plan_find_body(plan, ((const Push *)command)->body, error);
    if (body && body->properties.motion != MOTION_DYNAMIC) {
        return error_set(error, ERROR_INVALID, "\"%s\" is %s, so nothing can push it", body->name,
                         motion_name(body->properties.motion));
    }
    prepared->body = body;
    return body != NULL;
}

static void apply_impulse(World *world, const Command *command, const Prepared *prepared) {
    const Push *push = (const Push *)command;
    physics_apply_impulse(world->physics, prepared->body->id, push->linear,
                          json_object_get(command->source, "at") ? &push->at : NULL);
}

static const Field impulse_fields[] = {
    NAME_FIELD("body", offsetof(Push, body), true, "A body's name"),
    VECTOR_FIELD("impulse", offsetof(Push, linear), true, "Newton seconds, in the world frame"),
    VEC3_FIELD("at", offsetof(Push, at), false, "A point in the world; by default the centre of mass"),
    {0},
};

const CommandType impulse_type = {
    {.tag = "impulse", .fields = impulse_fields, .size = sizeof(Push), .help = "Strike a body"},
    check_push,
    apply_impulse,
    .is_light = true,
};

static bool finish_force(JsonReader *reader, json_t *object, void *target) {
    (void)target;
    return json_object_get(object, "force") || json_object_get(object, "torque") ||
           json_fail(reader, object, NULL, "give \"force\", \"torque\" or both");
}

static void apply_force(World *world, const Command *command, const Prepared *prepared) {
    const Push *push = (const Push *)command;
    ARRAY_PUSH(&world->forces, (HeldForce){prepared->body->id, push->linear, push->torque, push->ticks});
}

static const Field force_fields[] = {
    NAME_FIELD("body", offsetof(Push, body), true, "A body's name"),
    VECTOR_FIELD("force", offsetof(Push, linear), false, "Newtons at the centre of mass, in the world frame"),
    VECTOR_FIELD("torque", offsetof(Push, torque), false, "Newton metres, in the world frame"),
    {"ticks", FIELD_INT64, offsetof(Push, ticks), .range = BETWEEN(1, 9e15),
     .help = "How long it is held (1)"},
    {0},
};

const CommandType force_type = {
    {.tag = "force",
     .fields = force_fields,
     .size = sizeof(Push),
     .defaults = &(Push){.ticks = 1},
     .finish = finish_force,
     .help = "Hold a force or a torque on a body. Forces add up"},
    check_push,
    apply_force,
    .is_light = true,
};

typedef struct SetGravity {
    Command command;
    Vec3 gravity;
} SetGravity;

static void apply_gravity(World *world, const Command *command, const Prepared *prepared) {
    (void)prepared;
    physics_set_gravity(world->physics, ((const SetGravity *)command)->gravity);
}

static const Field gravity_fields[] = {
    VECTOR_FIELD("gravity", offsetof(SetGravity, gravity), true, "Metres a second squared"), {0}};

const CommandType gravity_type = {
    {.tag = "gravity",
     .fields = gravity_fields,
     .size = sizeof(SetGravity),
     .help = "Change gravity, which wakes every body"},
    NULL,
    apply_gravity,
    .is_light = true,
};
