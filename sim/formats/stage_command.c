// set_stage: changes what is seen while a world runs.
#include "sim/assets/image.h"
#include "sim/definitions/stage.h"
#include "sim/formats/command_json.h"
#include "sim/formats/restage.h"
#include "sim/formats/stage_json.h"

// Keys that hold an object of named things take the names that are given, and keep the others.
static bool holds_named_things(const char *key) {
    return text_equal(key, "materials") || text_equal(key, "textures") || text_equal(key, "shaders");
}

static void patch_members(json_t *target, json_t *patch, bool is_top) {
    const char *key;
    json_t *value;
    json_object_foreach(patch, key, value) {
        if (json_is_null(value)) {
            json_object_del(target, key);
        } else if (is_top && holds_named_things(key) && json_is_object(value)) {
            if (!json_is_object(json_object_get(target, key))) {
                json_object_set_new(target, key, json_object());
            }
            patch_members(json_object_get(target, key), value, false);
        } else {
            json_object_set_new(target, key, json_deep_copy(value));
        }
    }
}

// The patch alone is no stage: it may name things that only the whole has. So its files are found by key.
static bool pin_files(JsonReader *reader, json_t *tree, const char *within) {
    for (size_t i = 0; i < json_array_size(tree); i++) {
        if (!pin_files(reader, json_array_get(tree, i), within)) {
            return false;
        }
    }
    const char *key;
    json_t *value;
    json_object_foreach(tree, key, value) {
        const char *text = json_string_value(value);
        bool pinned = true;
        if (!text) {
            pinned = pin_files(reader, value, within ? within : key);
        } else if (asset_pin_parse(text, NULL, NULL)) {
            SceneReader *scene_reader = scene_reader_of(reader);
            pinned = asset_collect_pins(scene_reader->assets->library, value, scene_reader->assets->used,
                                        reader->error) ||
                     json_blame(reader, tree, key);
        } else if (image_has_extension(text) &&
                   !text_is_one_of(key, (const char *[]){"text", "name", "node", "clip", NULL})) {
            pinned = scene_read_texture(reader, tree, key) != NULL;
        } else if (text_equal(key, "file")) {
            pinned = scene_read_asset(reader, tree, key,
                                      text_equal(within, "models") ? ASSET_MODEL : ASSET_TEXT) != NULL;
        }
        if (!pinned) {
            return false;
        }
    }
    return true;
}

typedef struct SetStage {
    Command command;
    json_t *patch;
} SetStage;

static bool finish_set_stage(JsonReader *reader, json_t *object, void *target) {
    SetStage *set = target;
    set->patch = json_adopt(reader->arena, schema_pick(&stage_schema, object));
    return pin_files(reader, set->patch, NULL);
}

static bool restage_by_patch(const Command *command, void *source, AssetLibrary *library, Error *error) {
    (void)library, (void)error;
    patch_members(source, ((const SetStage *)command)->patch, true);
    return true;
}

static bool check_set_stage(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    prepared->other = plan_restage(plan, command, error);
    return prepared->other != NULL;
}

static void apply_set_stage(World *world, const Command *command, const Prepared *prepared) {
    (void)command;
    world_replace_stage(world, prepared->other);
}

static const CommandType set_stage_type = {"set_stage", check_set_stage, apply_set_stage, restage_by_patch};

const CommandFormat set_stage_format = {
    {.tag = "set_stage",
     .size = sizeof(SetStage),
     .finish = finish_set_stage,
     .also = (const Schema *const[]){&stage_schema, NULL},
     .patches = &stage_schema,
     .help = "Replace views, lights or other keys of the stage; materials, textures and shaders go by name, "
             "and null removes"},
    &set_stage_type,
};
