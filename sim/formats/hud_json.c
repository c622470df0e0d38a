#include "sim/formats/stage_json.h"

static const char *const anchor_names[] = {"top_left", "top",         "top_right", "left",         "center",
                                           "right",    "bottom_left", "bottom",    "bottom_right", NULL};

static bool finish_item(JsonReader *reader, json_t *object, void *target) {
    const HudItem *item = target;
    if ((item->text != NULL) == texture_source_is_set(item->sprite)) {
        return json_fail(reader, object, NULL, "give either \"text\" or \"sprite\"");
    }
    return true;
}

#define AT(member) offsetof(HudItem, member)

static const Field item_fields[] = {
    {"text", FIELD_STRING, AT(text), .help = "\"{name}\" shows a variable"},
    TEXTURE_FIELD("sprite", AT(sprite), "An image file, a texture's name or a procedural texture"),
    NAME_FIELD("body", AT(body), false, "A body to centre it on, instead of an anchor"),
    {"anchor", FIELD_ENUM, AT(anchor), .choices = anchor_names, .help = "Where in the picture it sits"},
    {"offset", FIELD_FLOATS, AT(offset), .count = 2, .range = BETWEEN(-1e5, 1e5),
     .help = "Pixels right and down from there"},
    {"size", FIELD_FLOAT, AT(size), .range = BETWEEN(1, 4096), .help = "Its height in pixels"},
    {"color", FIELD_COLOR, AT(color), .help = "Of the text, or to multiply the sprite"},
    {"background", FIELD_COLOR, AT(background), .help = "Behind the text"},
    NAME_FIELD("view", AT(view), false, "The only view that shows it"),
    {0},
};

const Schema hud_item_schema = {"hud_item",
                                item_fields,
                                sizeof(HudItem),
                                .defaults = &(const HudItem){.color = {1, 1, 1, 1}},
                                .finish = finish_item,
                                .help = "Text or a sprite over the picture"};
