// spawn, remove and set in JSON.
#include "sim/formats/body_json.h"
#include "sim/formats/command_json.h"
#include "sim/formats/look_json.h"
#include "sim/formats/robot_json.h"

static bool expect_body_or_robot(JsonReader *reader, json_t *object, void *target) {
    (void)target;
    bool has_body = json_has(object, "body");
    bool has_robot = json_has(object, "robot");
    return has_body != has_robot || json_fail(reader, object, NULL, "give either \"body\" or \"robot\"");
}

static const Field spawn_fields[] = {
    {"body", FIELD_OBJECT, offsetof(SpawnCommand, body), .schema = &body_schema,
     .help = "A body, as in a scene"},
    {"robot", FIELD_OBJECT, offsetof(SpawnCommand, robot), .schema = &robot_schema,
     .help = "A robot, as in a scene"},
    {0},
};

static void write_spawn(const Command *command, const Prepared *prepared, json_t *object) {
    (void)prepared;
    const SpawnCommand *spawn = (const SpawnCommand *)command;
    if (spawn->robot.links.count > 0) {
        json_object_set_new(object, "robot", robot_to_json(&spawn->robot));
    } else {
        json_object_set_new(object, "body", body_to_json(&spawn->body));
    }
}

const CommandFormat spawn_format = {
    {.tag = "spawn",
     .fields = spawn_fields,
     .size = sizeof(SpawnCommand),
     .finish = expect_body_or_robot,
     .help = "Add a body or a robot"},
    &spawn_type,
    write_spawn,
};

static const Field remove_fields[] = {
    NAME_FIELD("body", offsetof(RemoveCommand, body.name), false, "A body's name"),
    NAME_FIELD("robot", offsetof(RemoveCommand, robot.name), false, "A robot's name"),
    {0},
};

static void write_remove(const Command *command, const Prepared *prepared, json_t *object) {
    (void)command;
    const char *robot = prepared->body->robot_traits.name;
    json_object_set_new(object, robot ? "robot" : "body", json_string(robot ? robot : prepared->body->name));
}

const CommandFormat remove_format = {
    {.tag = "remove",
     .fields = remove_fields,
     .size = sizeof(RemoveCommand),
     .finish = expect_body_or_robot,
     .help = "Remove a body or a robot, with its joints"},
    &remove_type,
    write_remove,
    .is_light = true,
};

// A look cannot be read with nulls in it, but the recording needs them, so they leave only for a while.
static bool finish_set(JsonReader *reader, json_t *object, void *target) {
    SetCommand *set = target;
    set->change = body_defaults;
    json_t *nulls = json_object();
    for (LookPart part = 0; part < LOOK_PART_COUNT; part++) {
        const char *key = look_schema.fields[part].key;
        if (json_is_null(json_object_get(object, key))) {
            set->cleared_looks |= 1U << part;
            json_object_set_new(nulls, key, json_null());
            json_object_del(object, key);
        }
    }
    bool was_read = json_read_fields(reader, &body_motion_schema, object, &set->change) &&
                    body_read_parts(reader, object, false, &set->change);
    json_object_update_new(object, nulls);
    return was_read;
}

static const Field set_fields[] = {NAME_FIELD("body", offsetof(SetCommand, body.name), true, "A body's name"),
                                   {0}};

static void write_set(const Command *command, const Prepared *prepared, json_t *object) {
    const SetCommand *set = (const SetCommand *)command;
    json_object_set_new(object, "body", json_string(prepared->body->name));
    json_object_update_new(object, body_to_json(&set->change));
    json_object_del(object, "name");
    for (LookPart part = 0; part < LOOK_PART_COUNT; part++) {
        if (set->cleared_looks >> part & 1) {
            json_object_set_new(object, look_schema.fields[part].key, json_null());
        }
    }
}

const CommandFormat set_format = {
    {.tag = "set",
     .fields = set_fields,
     .size = sizeof(SetCommand),
     .finish = finish_set,
     .also = (const Schema *const[]){&body_physical_schema, &body_motion_schema, &look_schema, NULL},
     .patches = &look_schema,
     .help =
         "Change any keys of a body but its name. Unless they are all looks, it and what it touches wake"},
    &set_type,
    write_set,
    .is_light = true,
    .heavy_keys = (const char *const[]){"shape", "texture", "material", "visual", NULL},
};
