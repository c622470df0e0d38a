#include "sim/formats/stage_json.h"

// Reads an object whose members are entries, each through `value`, whose offset is within the entry.
// An entry starts with its name.
static bool read_entries(JsonReader *reader, json_t *object, const char *key, const char *noun, size_t size,
                         Field value, List *list) {
    json_t *members = json_object_get(object, key);
    if (!json_is_object(members)) {
        return json_fail(reader, object, key, "expected an object of %ss by name, not %s", noun,
                         json_type_name(members));
    }
    *list = (List){arena_allocate(reader->arena, json_object_size(members), size), 0};
    for (void *member = json_object_iter(members); member; member = json_object_iter_next(members, member)) {
        const char **entry = (const char **)((char *)list->items + size * list->count++);
        value.key = *entry = arena_copy_text(reader->arena, json_object_iter_key(member));
        if (!json_read_field(reader, &value, members, (char *)entry + value.offset)) {
            return false;
        }
    }
    return true;
}

static bool read_materials(JsonReader *reader, const Field *field, json_t *object, void *target) {
    Field value = {
        .type = FIELD_OBJECT, .offset = offsetof(NamedMaterial, material), .schema = field->schema};
    return read_entries(reader, object, field->key, "material", sizeof(NamedMaterial), value, target);
}

static bool read_shaders(JsonReader *reader, const Field *field, json_t *object, void *target) {
    Field value = {.type = FIELD_OBJECT, .offset = offsetof(NamedShader, shader), .schema = field->schema};
    return read_entries(reader, object, field->key, "shader", sizeof(NamedShader), value, target);
}

static bool read_named_texture(JsonReader *reader, const Field *field, json_t *object, void *target) {
    if (texture_reference_is_file(field->key)) {
        return json_fail(reader, object, field->key, "a texture's name cannot hold any of . / \\ : #");
    }
    if (!texture_source_read(reader, field, object, target)) {
        return false;
    }
    return !((TextureSource *)target)->name ||
           json_fail(reader, object, field->key, "expected a file, not the name of another texture");
}

static bool read_textures(JsonReader *reader, const Field *field, json_t *object, void *target) {
    Field value = {
        .type = FIELD_CUSTOM, .offset = offsetof(NamedTexture, source), .read = read_named_texture};
    return read_entries(reader, object, field->key, "texture", sizeof(NamedTexture), value, target);
}

static bool check_view(const Stage *stage, const void *item, Error *error) {
    const View *view = item;
    return stage_find_view(stage, view->name, NULL) == view ||
           error_set(error, ERROR_INVALID, "there is a view called \"%s\" already", view->name);
}

static bool check_model(const Stage *stage, const void *item, Error *error) {
    return stage_check_visuals(stage, (List){(void *)item, 1}, error);
}

static bool check_pass(const Stage *stage, const void *item, Error *error) {
    return stage_check_shader(stage, ((const Pass *)item)->shader, SHADER_EFFECT, error);
}

static bool check_hud_item(const Stage *stage, const void *item, Error *error) {
    const HudItem *hud_item = item;
    if (!stage_check_texture(stage, hud_item->sprite, error) ||
        (hud_item->view && !stage_find_view(stage, hud_item->view, error))) {
        return false;
    }
    return !stage_resolve_texture(stage, hud_item->sprite).view ||
           error_set(error, ERROR_INVALID, "a sprite cannot show a view");
}

static bool check_light(const Stage *stage, const void *item, Error *error) {
    const Light *light = item;
    if (light->type != LIGHT_SUN) {
        return true;
    }
    int suns = 0;
    for (const Light *other = stage->lights.items; other <= light; other++) {
        suns += other->type == LIGHT_SUN;
    }
    return suns <= STAGE_MAX_SUNS ||
           error_set(error, ERROR_LIMIT, "a stage has at most %d suns", STAGE_MAX_SUNS);
}

typedef bool ItemCheck(const Stage *stage, const void *item, Error *error);

static bool check_list(JsonReader *reader, const Stage *stage, const json_t *array, List list, size_t size,
                       ItemCheck *check) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (!check(stage, (const char *)list.items + i * size, reader->error)) {
            return json_blame(reader, json_array_get(array, i), NULL);
        }
    }
    return true;
}

static bool check_entries(JsonReader *reader, json_t *object, const Stage *stage) {
    const NamedTexture *textures = stage->textures.items;
    for (size_t i = 0; i < stage->textures.count; i++) {
        if (!stage_check_texture(stage, textures[i].source, reader->error)) {
            return json_blame(reader, json_object_get(object, "textures"), textures[i].name);
        }
    }
    const NamedMaterial *materials = stage->materials.items;
    for (size_t i = 0; i < stage->materials.count; i++) {
        if (!stage_check_material(stage, &materials[i].material, reader->error)) {
            return json_blame(reader, json_object_get(object, "materials"), materials[i].name);
        }
    }
    return true;
}

static bool finish_stage(JsonReader *reader, json_t *object, void *target) {
    Stage *stage = target;
    if (stage->views.count == 0) {
        stage->views = (List){(void *)&default_view, 1};
    }
    if (!json_object_get(object, "lights")) {
        stage->lights = (List){(void *)&default_sun, 1};
    }
    if (!json_object_get(object, "frame")) {
        stage->frame = default_frame;
    }
    if (!json_object_get(object, "sky")) {
        stage->sky = default_sky;
    }
    const struct {
        const char *key;
        List list;
        size_t size;
        ItemCheck *check;
    } lists[] = {
        {"views", stage->views, sizeof(View), check_view},
        {"lights", stage->lights, sizeof(Light), check_light},
        {"models", stage->models, sizeof(Visual), check_model},
        {"frame", stage->frame, sizeof(Pass), check_pass},
        {"hud", stage->hud, sizeof(HudItem), check_hud_item},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const json_t *array = json_object_get(object, lists[i].key);
        if (!check_list(reader, stage, array, lists[i].list, lists[i].size, lists[i].check)) {
            return false;
        }
    }
    return check_entries(reader, object, stage);
}

#define AT(member) offsetof(Stage, member)
#define BY_NAME(schema) "{\"type\":\"object\",\"additionalProperties\":" schema "}"

static const Field stage_fields[] = {
    {"views", FIELD_LIST, AT(views), .schema = &view_schema,
     .help = "Named cameras; with none, one called main frames the scene"},
    {"lights", FIELD_LIST, AT(lights), .schema = &light_schema, .help = "Without this key there is a sun"},
    {"materials", FIELD_CUSTOM, AT(materials), .read = read_materials, .schema = &material_schema,
     .json_schema = BY_NAME("{\"$ref\":\"#/$defs/material\"}"), .help = "Materials by name"},
    {"textures", FIELD_CUSTOM, AT(textures), .read = read_textures,
     .json_schema = BY_NAME("{\"type\":[\"string\",\"object\"]}"),
     .help = "Image files, procedural textures and views, by name"},
    {"shaders", FIELD_CUSTOM, AT(shaders), .read = read_shaders, .schema = &shader_schema,
     .json_schema = BY_NAME("{\"$ref\":\"#/$defs/shader\"}"), .help = "GLSL by name"},
    {"models", FIELD_LIST, AT(models), .schema = &visual_schema, .help = "Scenery that belongs to no body"},
    {"sky", FIELD_CUSTOM, AT(sky), .read = sky_read_field, .schema = &sky_schema,
     .json_schema = "{\"anyOf\":[{\"type\":[\"string\",\"array\"]},{\"$ref\":\"#/$defs/sky\"}]}",
     .help = "A sky, or one colour for the background"},
    {"fog", FIELD_OBJECT, AT(fog), .schema = &fog_schema, .help = "Haze that grows with distance"},
    {"frame", FIELD_CUSTOM, AT(frame), .read = frame_read_field, .schema = &pass_schema,
     .json_schema = "{\"type\":\"array\",\"items\":{\"$ref\":\"#/$defs/pass\"}}",
     .help = "The passes that draw a frame, in order"},
    {"default_colors", FIELD_ENUM, AT(default_colors), .choices = (const char *const[]){"id", "name", NULL},
     .help = "What chooses the colour of a moving body that has none (id)"},
    {"hud", FIELD_LIST, AT(hud), .schema = &hud_item_schema, .help = "Text and sprites over the picture"},
    {0},
};

const Schema stage_schema = {"stage", stage_fields, sizeof(Stage), .finish = finish_stage,
                             .help = "All of a scene that is only seen"};

const Stage *stage_read(JsonReader *reader, json_t *object) {
    Stage *stage = NEW(Stage);
    if (!json_read_owned(reader, &stage_schema, object, stage, &stage->arena)) {
        stage_release(stage);
        return NULL;
    }
    stage->source = source_keep(&stage->arena, object);
    return stage;
}
