// place in JSON.
#include "sim/formats/command_json.h"
#include "sim/formats/json_fields.h"

static const Field place_fields[] = {
    NAME_FIELD("template", offsetof(PlaceCommand, template), true, "One of the scene's templates"),
    NAME_FIELD("name", offsetof(PlaceCommand, copy.name), false, "By default TEMPLATE_ID"),
    POSE_FIELDS(offsetof(PlaceCommand, copy.pose)),
    VECTOR_FIELD("velocity", offsetof(PlaceCommand, copy.velocity), false,
                 "Added to that of each of its bodies"),
    {0},
};

static void write_place(const Command *command, const Prepared *prepared, json_t *object) {
    (void)prepared;
    const PlaceCommand *place = (const PlaceCommand *)command;
    json_object_update_new(object,
                           json_pack("{ssss*}", "template", place->template, "name", place->copy.name));
    json_set_pose(object, place->copy.pose);
    json_set_floats(object, "velocity", &place->copy.velocity.x, 3);
}

const CommandFormat place_format = {
    {.tag = "place",
     .fields = place_fields,
     .size = sizeof(PlaceCommand),
     .defaults = &(PlaceCommand){.copy.pose.rotation.w = 1},
     .help = "Add a copy of a template"},
    &place_type,
    write_place,
};
