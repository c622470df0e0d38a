// impulse, force, explode and gravity in JSON.
#include "sim/formats/command_json.h"
#include "sim/formats/json_fields.h"
#include "sim/formats/query_json.h"

static bool finish_impulse(JsonReader *reader, json_t *object, void *target) {
    (void)reader;
    ((ImpulseCommand *)target)->has_point = json_has(object, "at");
    return true;
}

static const Field impulse_fields[] = {
    NAME_FIELD("body", offsetof(ImpulseCommand, body.name), true, "A body's name"),
    VECTOR_FIELD("impulse", offsetof(ImpulseCommand, impulse), true, "Newton seconds, in the world frame"),
    VEC3_FIELD("at", offsetof(ImpulseCommand, point), false,
               "A point in the world; by default the centre of mass"),
    {0},
};

static void write_impulse(const Command *command, const Prepared *prepared, json_t *object) {
    const ImpulseCommand *strike = (const ImpulseCommand *)command;
    json_object_set_new(object, "body", json_string(prepared->body->name));
    json_set_floats(object, "impulse", &strike->impulse.x, 3);
    if (strike->has_point) {
        json_set_floats(object, "at", &strike->point.x, 3);
    }
}

const CommandFormat impulse_format = {
    {.tag = "impulse",
     .fields = impulse_fields,
     .size = sizeof(ImpulseCommand),
     .finish = finish_impulse,
     .help = "Strike a body"},
    &impulse_type,
    write_impulse,
    .is_light = true,
};

static bool finish_force(JsonReader *reader, json_t *object, void *target) {
    (void)target;
    return json_object_get(object, "force") || json_object_get(object, "torque") ||
           json_fail(reader, object, NULL, "give \"force\", \"torque\" or both");
}

static const Field force_fields[] = {
    NAME_FIELD("body", offsetof(ForceCommand, body.name), true, "A body's name"),
    VECTOR_FIELD("force", offsetof(ForceCommand, force), false,
                 "Newtons at the centre of mass, in the world frame"),
    VECTOR_FIELD("torque", offsetof(ForceCommand, torque), false, "Newton metres, in the world frame"),
    {"ticks", FIELD_INT64, offsetof(ForceCommand, ticks), .range = BETWEEN(1, 9e15),
     .help = "How long it is held (1)"},
    {0},
};

static void write_force(const Command *command, const Prepared *prepared, json_t *object) {
    const ForceCommand *push = (const ForceCommand *)command;
    json_object_set_new(object, "body", json_string(prepared->body->name));
    json_set_plain_fields(object, force_fields, push, NULL);
    json_object_set_new(object, "ticks", json_integer(MAX(push->ticks, 1)));
}

const CommandFormat force_format = {
    {.tag = "force",
     .fields = force_fields,
     .size = sizeof(ForceCommand),
     .defaults = &(ForceCommand){.ticks = 1},
     .finish = finish_force,
     .help = "Hold a force or a torque on a body. Forces add up"},
    &force_type,
    write_force,
    .is_light = true,
};

static bool finish_explode(JsonReader *reader, json_t *object, void *target) {
    if (!json_has(object, "impulse") && !json_has(object, "speed")) {
        return json_fail(reader, object, NULL, "give \"impulse\", \"speed\" or both");
    }
    return json_read_part(reader, &body_filter_schema, object, &((ExplodeCommand *)target)->filter);
}

static const Field explode_fields[] = {
    VEC3_FIELD("position", offsetof(ExplodeCommand, position), true, "Its centre"),
    {"radius", FIELD_FLOAT, offsetof(ExplodeCommand, radius), .required = true,
     .range = BETWEEN(SHAPE_MIN_LENGTH, SCENE_MAX_MAGNITUDE), .help = "Where it has fallen off to nothing"},
    {"impulse", FIELD_FLOAT, offsetof(ExplodeCommand, impulse),
     .help = "Newton seconds for each body, at the centre; negative pulls"},
    {"speed", FIELD_FLOAT, offsetof(ExplodeCommand, speed), .help = "Or metres a second, whatever its mass"},
    {0},
};

static void write_explode(const Command *command, const Prepared *prepared, json_t *object) {
    (void)prepared;
    json_set_plain_fields(object, explode_fields, command, NULL);
    body_filter_to_json(&((const ExplodeCommand *)command)->filter, object);
}

const CommandFormat explode_format = {
    {.tag = "explode",
     .fields = explode_fields,
     .size = sizeof(ExplodeCommand),
     .finish = finish_explode,
     .also = (const Schema *const[]){&body_filter_schema, NULL},
     .help = "Push what lies within a radius away from its centre"},
    &explode_type,
    write_explode,
    .is_light = true,
};

static const Field gravity_fields[] = {
    VECTOR_FIELD("gravity", offsetof(GravityCommand, gravity), true, "Metres a second squared"), {0}};

static void write_gravity(const Command *command, const Prepared *prepared, json_t *object) {
    (void)prepared;
    json_set_plain_fields(object, gravity_fields, command, NULL);
}

const CommandFormat gravity_format = {
    {.tag = "gravity",
     .fields = gravity_fields,
     .size = sizeof(GravityCommand),
     .help = "Change gravity, which wakes every body"},
    &gravity_type,
    write_gravity,
    .is_light = true,
};
