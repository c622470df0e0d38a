// reload: gives every use of a file its new content.
#include "sim/assets/library.h"
#include "sim/definitions/stage.h"
#include "sim/formats/body_json.h"
#include "sim/formats/command_json.h"
#include "sim/formats/look_json.h"
#include "sim/formats/restage.h"
#include "sim/formats/shape_json.h"

typedef struct Reload {
    Command command;
    int kind;
    bool decompose;
    const char *pins[ASSET_DECOMPOSITION + 1]; // by the kind of asset that each replaces
} Reload;

static const char *const reload_kinds[] = {"model", "image", "text", NULL};

// Loads `file` again under another key, as something that is made from it.
static bool read_derived(JsonReader *reader, json_t *object, const char *key, AssetKind kind,
                         Reload *reload) {
    if (!json_object_get(object, key)) {
        json_object_set_new(object, key, json_copy(json_object_get(object, "file")));
    }
    bool loaded = scene_read_asset(reader, object, key, kind) != NULL;
    reload->pins[kind] = json_string_value(json_object_get(object, key));
    return loaded;
}

static bool finish_reload(JsonReader *reader, json_t *object, void *target) {
    Reload *reload = target;
    AssetKind kind = (AssetKind)(ASSET_MODEL + reload->kind);
    return read_derived(reader, object, "file", kind, reload) &&
           (kind != ASSET_MODEL || read_derived(reader, object, "hull", ASSET_HULL, reload)) &&
           (kind != ASSET_MODEL || !reload->decompose ||
            read_derived(reader, object, "pieces", ASSET_DECOMPOSITION, reload));
}

typedef struct Repinning {
    const Reload *reload;
    AssetLibrary *library;
    Error *error;
    bool changed, failed;
} Repinning;

static bool repin_string(json_t *string, void *context) {
    Repinning *repinning = context;
    const char *new_pin = repinning->reload->pins[ASSET_MODEL + repinning->reload->kind];
    const char *old_pin = json_string_value(string);
    Digest id;
    size_t old_length;
    size_t new_length;
    if (!asset_pin_parse(old_pin, &id, &old_length) || !asset_pin_parse(new_pin, NULL, &new_length) ||
        old_length != new_length || strncmp(old_pin, new_pin, old_length) != 0) {
        return true;
    }
    const Asset *old = asset_library_get(repinning->library, id, repinning->error);
    const char *replacement = old ? repinning->reload->pins[old->kind] : NULL;
    if (old && !replacement) {
        error_set(repinning->error, ERROR_INVALID,
                  "\"%s\" is in use as a %s, which this reload does not bring%s", old->name,
                  asset_kind_name(old->kind),
                  old->kind == ASSET_DECOMPOSITION ? "; add \"decompose\": true" : "");
    }
    repinning->failed |= !replacement;
    if (replacement && !text_equal(replacement, old_pin)) {
        json_string_set(string, replacement);
        repinning->changed = true;
    }
    asset_release(old);
    return !repinning->failed;
}

// Takes `copy`, and has it name the new content. NULL if it does not name the file or this failed.
static json_t *repinned(Repinning *repinning, json_t *copy) {
    repinning->changed = false;
    json_each_string(copy, repin_string, repinning);
    if (!repinning->changed || repinning->failed) {
        json_decref(copy);
        return NULL;
    }
    return copy;
}

static bool restage_by_reload(const Command *command, void *source, AssetLibrary *library, Error *error) {
    return json_each_string(source, repin_string, &(Repinning){(const Reload *)command, library, error});
}

typedef struct Reloading {
    Repinning repinning;
    Plan *plan;
    JsonReader *reader;
    Map replacements; // of shapes and looks, each by the old one
    ARRAY(const Body *) bodies;
} Reloading;

static const void *reloaded_part(Reloading *reloading, const void *part, bool is_shape) {
    const void *replacement = map_get(&reloading->replacements, (const void *)&part, sizeof part);
    if (replacement) {
        return replacement;
    }
    json_t *copy = repinned(&reloading->repinning, is_shape ? shape_to_json(part) : look_to_json(part));
    replacement = reloading->repinning.failed ? NULL : part;
    if (copy) {
        replacement = is_shape ? (const void *)shape_read(reloading->reader, copy)
                               : (const void *)body_read_look(reloading->reader, copy);
        json_decref(copy);
    }
    if (replacement) {
        map_put(&reloading->replacements, (const void *)&part, sizeof part, replacement);
    }
    return replacement;
}

static bool reload_body(const Body *body, void *context) {
    Reloading *reloading = context;
    Body draft = body_draft(body);
    draft.look = reloaded_part(reloading, body->look, false);
    draft.shape = body->shape && draft.look ? reloaded_part(reloading, body->shape, true) : NULL;
    if (!draft.look || (body->shape && !draft.shape)) {
        return false;
    }
    if (draft.look == body->look && draft.shape == body->shape) {
        return true;
    }
    const Body *replacement = plan_replace_body(reloading->plan, &draft, reloading->repinning.error);
    ARRAY_PUSH(&reloading->bodies, replacement);
    return replacement != NULL;
}

typedef struct PlannedReload {
    const StageDraft *stage;
    size_t body_count;
    const Body *bodies[];
} PlannedReload;

static bool check_reload(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    AssetLibrary *library = plan->scene->library;
    PinnedReader reader;
    Reloading reloading = {
        .repinning = {(const Reload *)command, library, error},
        .plan = plan,
        .reader = pinned_reader_start(&reader, library, &plan->arena, error),
    };
    const StageDraft *stage = plan_restage(plan, command, error);
    bool is_valid = stage && plan_each_body(plan, reload_body, &reloading);
    PlannedReload *planned =
        arena_allocate(&plan->arena, 1, sizeof *planned + reloading.bodies.count * sizeof(const Body *));
    planned->stage = stage;
    for (; planned->body_count < reloading.bodies.count; planned->body_count++) {
        planned->bodies[planned->body_count] = reloading.bodies.items[planned->body_count];
    }
    prepared->other = planned;
    pinned_reader_finish(&reader);
    map_free(&reloading.replacements);
    ARRAY_FREE(&reloading.bodies);
    return is_valid;
}

static void apply_reload(World *world, const Command *command, const Prepared *prepared) {
    (void)command;
    const PlannedReload *planned = prepared->other;
    world_replace_stage(world, planned->stage);
    for (size_t i = 0; i < planned->body_count; i++) {
        world_replace_body(world, planned->bodies[i]);
    }
}

static const Field reload_fields[] = {
    {"file", FIELD_LATER, .required = true, .json_schema = "{\"type\":\"string\"}",
     .help = "Its name, as the scene has it"},
    {"kind", FIELD_ENUM, offsetof(Reload, kind), .required = true, .choices = reload_kinds,
     .help = "What it is"},
    {"decompose", FIELD_BOOL, offsetof(Reload, decompose), .help = "A dynamic body has this model as a mesh"},
    {"hull", FIELD_LATER, .json_schema = "{\"type\":\"string\"}", .help = "Filled in from the file"},
    {"pieces", FIELD_LATER, .json_schema = "{\"type\":\"string\"}", .help = "Filled in from the file"},
    {0},
};

static const CommandType reload_type = {"reload", check_reload, apply_reload, restage_by_reload};

const CommandFormat reload_format = {
    {.tag = "reload",
     .fields = reload_fields,
     .size = sizeof(Reload),
     .finish = finish_reload,
     .help = "Read a file again, for every body and all of the stage that use it"},
    &reload_type,
};
