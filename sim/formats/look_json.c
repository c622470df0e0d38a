#include "sim/formats/look_json.h"

#include "sim/assets/model_nodes.h"
#include "sim/definitions/shape.h"
#include "sim/formats/json_fields.h"
#include "sim/formats/model_placement_json.h"
#include "sim/formats/shape_json.h"

static bool read_material(JsonReader *reader, const Field *field, json_t *object, void *target) {
    Paint *paint = target;
    json_t *value = json_object_get(object, field->key);
    if (json_is_string(value)) {
        return scene_read_name(reader, field, object, &paint->material_name);
    }
    if (!json_is_object(value)) {
        return json_fail(reader, object, field->key, "expected a material or its name, not %s",
                         json_type_name(value));
    }
    Material *material = arena_allocate(reader->arena, 1, sizeof *material);
    paint->material = material;
    return json_read(reader, &material_schema, value, material);
}

// clang-format off
#define PAINT_FIELDS(at) \
    {"color", FIELD_COLOR, (at) + offsetof(Paint, color), .help = "Its colour; alpha makes it translucent"}, \
    TEXTURE_FIELD("texture", (at) + offsetof(Paint, texture), \
                  "An image file, a texture's name, a procedural texture or a view"), \
    {"material", FIELD_CUSTOM, at, .help = "A material, or the name of one", .read = read_material, \
     .schema = &material_schema, \
     .json_schema = "{\"anyOf\":[{\"type\":\"string\"},{\"$ref\":\"#/$defs/material\"}]}"}
// clang-format on

static bool read_model(JsonReader *reader, const Field *field, json_t *object, void *target) {
    const Asset **model = target;
    *model = scene_read_asset(reader, object, field->key, ASSET_MODEL);
    return *model != NULL;
}

static bool finish_visual(JsonReader *reader, json_t *object, void *target) {
    Visual *visual = target;
    visual->paint.has_color = json_has(object, "color");
    if (visual->shape && visual->model) {
        return json_fail(reader, object, "file", "give either \"shape\" or \"file\"");
    }
    if (!visual->model && json_object_get(object, "up")) {
        return json_fail(reader, object, "up", "this goes with a \"file\"");
    }
    if (!visual->model && (json_has(object, "node") || visual->clip)) {
        return json_fail(reader, object, visual->clip ? "clip" : "node", "this goes with a \"file\"");
    }
    return !visual->clip || model_check_clips(visual->model->model, visual->clip, reader->error) ||
           json_blame(reader, object, "clip");
}

static const Field visual_fields[] = {
    {"shape", FIELD_CUSTOM, offsetof(Visual, shape), .help = "A shape to draw", .read = shape_read_field,
     .schema = &shape_schema},
    {"file", FIELD_CUSTOM, offsetof(Visual, model), .help = "A mesh file to draw", .read = read_model,
     .json_schema = "{\"type\":\"string\"}"},
    NAME_FIELD("clip", offsetof(Visual, clip), false,
               "A clip of the file that loops from tick 0, or a pattern for several"),
    POSE_FIELDS(offsetof(Visual, pose)),
    MODEL_PLACEMENT_FIELDS(offsetof(Visual, placement)),
    PAINT_FIELDS(offsetof(Visual, paint)),
    {"children", FIELD_LIST, offsetof(Visual, children), .schema = &visual_schema,
     .help = "Visuals that move and scale with this one, and share its looks unless they have their own"},
    {0},
};

static const Visual default_visual = {.pose = {.rotation = {0, 0, 0, 1}}, .placement = {.scale = {1, 1, 1}}};

const Schema visual_schema = {"visual",
                              visual_fields,
                              sizeof(Visual),
                              .defaults = &default_visual,
                              .finish = finish_visual,
                              .help = "Something that is drawn and never collides"};

static bool read_visuals(JsonReader *reader, const Field *field, json_t *object, void *target) {
    Look *look = target;
    json_t *value = json_object_get(object, field->key);
    look->has_visuals = !json_is_true(value);
    if (json_is_boolean(value)) {
        return true;
    }
    if (json_is_object(value)) {
        look->visuals = (List){arena_allocate(reader->arena, 1, sizeof(Visual)), 1};
        return json_read(reader, &visual_schema, value, look->visuals.items);
    }
    if (!json_is_array(value)) {
        return json_fail(reader, object, field->key, "expected a visual, a list of them or false, not %s",
                         json_type_name(value));
    }
    Field list = {field->key, FIELD_LIST, .schema = &visual_schema};
    return json_read_field(reader, &list, object, &look->visuals);
}

// In the order of LookPart.
static const Field look_fields[] = {
    PAINT_FIELDS(offsetof(Look, paint)),
    {"visual", FIELD_CUSTOM, 0, .help = "What is drawn instead of its shape; false hides the body",
     .read = read_visuals, .schema = &visual_schema,
     .json_schema = "{\"anyOf\":[{\"type\":\"boolean\"},{\"$ref\":\"#/$defs/visual\"},"
                    "{\"type\":\"array\",\"items\":{\"$ref\":\"#/$defs/visual\"}}]}"},
    {0},
};

const Schema look_schema = {"look", look_fields, sizeof(Look), .help = "How a body is drawn"};

const Look *look_read(JsonReader *reader, json_t *object) {
    Look *look = NEW(Look);
    if (!json_read_owned(reader, &look_schema, object, look, &look->arena)) {
        look_release(look);
        return NULL;
    }
    look->paint.has_color = json_has(object, "color");
    for (LookPart part = 0; part < LOOK_PART_COUNT; part++) {
        look->parts |= (unsigned)json_has(object, look_fields[part].key) << part;
    }
    look->source = source_keep(&look->arena, object);
    return look;
}

json_t *look_to_json(const Look *look) {
    json_t *object = json_object();
    for (LookPart part = 0; part < LOOK_PART_COUNT; part++) {
        const char *key = look_fields[part].key;
        const Look *lender = look->lenders[part] ? look->lenders[part] : look;
        if (lender->source) {
            json_object_set_new(object, key,
                                json_deep_copy(json_object_get(source_json(lender->source), key)));
        } else if (part == LOOK_COLOR && lender->paint.has_color) {
            json_set_floats(object, key, &lender->paint.color.r, 4);
        }
    }
    return object;
}
