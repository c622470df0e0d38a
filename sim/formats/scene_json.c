#include "sim/formats/scene_json.h"

#include <string.h>

#include "sim/definitions/robot.h"
#include "sim/definitions/stage.h"
#include "sim/definitions/template.h"
#include "sim/formats/body_json.h"
#include "sim/formats/command_batch.h"
#include "sim/formats/embedded_assets.h"
#include "sim/formats/include.h"
#include "sim/formats/joint_json.h"
#include "sim/formats/placement_json.h"
#include "sim/formats/registry.h"
#include "sim/formats/rig_json.h"
#include "sim/formats/robot_json.h"
#include "sim/formats/stage_json.h"
#include "sim/formats/template_json.h"
#include "sim/world/assembly.h"
#include "sim/world/command_type.h"

#define SETTING(member) offsetof(Scene, settings.member)

static bool read_version(JsonReader *reader, const Field *field, json_t *object, void *target) {
    (void)target;
    int version;
    if (!json_read_field(reader, &(Field){field->key, FIELD_INT, .range = AT_LEAST(1)}, object, &version)) {
        return false;
    }
    return version <= SCENE_FORMAT_VERSION ||
           json_fail(reader, object, field->key,
                     "this scene is of format %d, and this Orrery reads up to %d; upgrade it", version,
                     SCENE_FORMAT_VERSION);
}

static bool read_rate(JsonReader *reader, const Field *field, json_t *object, void *target) {
    int rate;
    if (!json_read_field(reader, &(Field){field->key, FIELD_INT, .range = BETWEEN(1, 100000)}, object,
                         &rate)) {
        return false;
    }
    *(double *)target = rate;
    return true;
}

static bool read_timestep(JsonReader *reader, const Field *field, json_t *object, void *target) {
    Settings *settings = target;
    settings->timestep = json_number_value(json_object_get(object, field->key));
    if (settings->timestep < 1e-5 || settings->timestep > 1) {
        return json_fail(reader, object, field->key, "expected a number of seconds from 0.00001 to 1");
    }
    // A step such as 0.0001 s is a whole rate, though its reciprocal is rounded.
    double whole = round(1 / settings->timestep);
    settings->rate = 1 / whole == settings->timestep ? whole : 1 / settings->timestep;
    return !json_has(object, "rate") ||
           json_fail(reader, object, field->key, "give \"rate\" or \"timestep\", not both");
}

static bool read_surfaces(JsonReader *reader, const Field *field, json_t *object, void *target) {
    if (!scene_expect_named(reader, object, field->key)) {
        return false;
    }
    json_t *named = json_object_get(object, field->key);
    NamedSurface *surfaces = arena_allocate(reader->arena, json_object_size(named), sizeof *surfaces);
    *(List *)target = (List){surfaces, json_object_size(named)};
    const char *name;
    json_t *surface;
    json_object_foreach(named, name, surface) {
        surfaces->name = arena_copy_text(reader->arena, name);
        if (!json_read_field(reader, &(Field){name, FIELD_OBJECT, .schema = &surface_schema}, named,
                             &surfaces->surface)) {
            return false;
        }
        surfaces++;
    }
    return true;
}

static bool read_variables(JsonReader *reader, const Field *field, json_t *object, void *target) {
    if (!scene_expect_named(reader, object, field->key)) {
        return false;
    }
    json_t *variables = json_object_get(object, field->key);
    Variable *next = arena_allocate(reader->arena, json_object_size(variables), sizeof *next);
    *(List *)target = (List){next, json_object_size(variables)};
    const char *name;
    json_t *value;
    json_object_foreach(variables, name, value) {
        if (!json_is_number(value) && !json_is_boolean(value)) {
            return json_fail(reader, variables, name, "expected a number, true or false, not %s",
                             json_type_name(value));
        }
        *next++ = (Variable){arena_copy_text(reader->arena, name),
                             json_is_true(value) ? 1 : json_number_value(value)};
    }
    return true;
}

static const Field gravity_source_fields[] = {
    VEC3_FIELD("center", offsetof(GravitySource, center), false, "What it pulls toward"),
    {"radius", FIELD_FLOAT, offsetof(GravitySource, radius), .required = true,
     .range = BETWEEN(1e-3, SCENE_MAX_MAGNITUDE),
     .help = "The pull falls by the inverse square outside this, and linearly inside"},
    {"acceleration", FIELD_FLOAT, offsetof(GravitySource, surface_acceleration), .range = SCENE_RANGE,
     .help = "At the radius (9.81)"},
    {0},
};

static const Schema gravity_source_schema = {"gravity_source", gravity_source_fields, sizeof(GravitySource),
                                             .defaults = &(GravitySource){.surface_acceleration = 9.81F}};

static const Field scene_fields[] = {
    {"$schema", FIELD_LATER, .json_schema = "{\"type\":\"string\"}",
     .help = "For editors: where this JSON Schema is"},
    {"orrery", FIELD_LATER, .json_schema = "{\"const\":1}", .help = "The format version"},
    {"title", FIELD_STRING, offsetof(Scene, title), .help = "For people"},
    {"rate", FIELD_CUSTOM, SETTING(rate), .read = read_rate,
     .json_schema = "{\"type\":\"integer\",\"minimum\":1,\"maximum\":100000}", .help = "Ticks a second (60)"},
    {"timestep", FIELD_CUSTOM, offsetof(Scene, settings), .read = read_timestep,
     .json_schema = "{\"type\":\"number\",\"minimum\":0.00001,\"maximum\":1}",
     .help = "In place of a rate: the seconds in a tick"},
    {"substeps", FIELD_INT, SETTING(substeps), .range = BETWEEN(1, 256), .help = "Solver steps a tick (4)"},
    {"iterations", FIELD_INT, SETTING(iterations), .range = BETWEEN(1, 1000),
     .help = "Iterations a solver step (10)"},
    VECTOR_FIELD("gravity", SETTING(gravity), false,
                 "By default [0, 0, -9.81], or none if there are gravity sources"),
    {"gravity_sources", FIELD_LIST, offsetof(Scene, gravity_sources), .schema = &gravity_source_schema,
     .help = "Points that pull, such as planets"},
    {"sleep", FIELD_BOOL, SETTING(sleep), .help = "Resting bodies stop costing time (true)"},
    {"seed", FIELD_INT64, SETTING(seed), .help = "For all that is random (1)"},
    {"surfaces", FIELD_CUSTOM, offsetof(Scene, surfaces), .read = read_surfaces, .schema = &surface_schema,
     .json_schema = "{\"type\":\"object\",\"additionalProperties\":{\"$ref\":\"#/$defs/surface\"}}",
     .help = "Named physical materials"},
    {"variables", FIELD_CUSTOM, offsetof(Scene, variables), .read = read_variables,
     .json_schema = "{\"type\":\"object\",\"additionalProperties\":{\"type\":[\"number\",\"boolean\"]}}",
     .help = "Named numbers, for rules and on-screen text"},
    {"bodies", FIELD_LIST, offsetof(Scene, bodies), .schema = &body_schema,
     .help = "They take ids from 1, in order"},
    {EMBEDDED_ASSETS_KEY, FIELD_LATER, .json_schema = "{\"type\":\"array\"}",
     .help = "The content of the files that it names, as Orrery saved it"},
    {"include", FIELD_LATER, .json_schema = "{\"type\":[\"string\",\"array\"]}",
     .help = "Scene or MJCF files to merge into this one"},
    {"templates", FIELD_CUSTOM, offsetof(Scene, templates), .read = templates_read,
     .schema = &template_group_schema,
     .json_schema = "{\"type\":\"object\",\"additionalProperties\":{\"anyOf\":[{\"$ref\":\"#/$defs/"
                    "body\"},{\"$ref\":\"#/$defs/template_group\"}]}}",
     .help = "Bodies, or groups of them, to make copies of"},
    {"place", FIELD_LATER, .schema = &placement_schema,
     .json_schema = "{\"type\":\"array\",\"items\":{\"$ref\":\"#/$defs/placement\"}}",
     .help = "Copies of templates, whose ids follow the bodies'"},
    {"robots", FIELD_LIST, offsetof(Scene, robots), .schema = &robot_schema,
     .help = "Trees of links, from URDF or MJCF"},
    {"joints", FIELD_LIST, offsetof(Scene, joints), .schema = &joint_schema,
     .help = "Between bodies, links and the world"},
    {"sensors", FIELD_LIST, offsetof(Scene, sensors), .schema = &sensor_schema,
     .help = "What is measured, on any body or in the world"},
    {"presets", FIELD_CUSTOM, offsetof(Scene, presets), .read = command_read_presets,
     .schema = &command_schema,
     .json_schema = "{\"type\":\"object\",\"additionalProperties\":{\"type\":\"array\",\"items\":{\"$ref\":"
                    "\"#/$defs/command\"}}}",
     .help = "Named lists of commands, for the command `preset`"},
    {"commands", FIELD_CUSTOM, offsetof(Scene, commands), .read = command_read_schedule,
     .schema = &command_schema,
     .json_schema = "{\"type\":\"array\",\"items\":{\"$ref\":\"#/$defs/command\"}}",
     .help = "Each applies at its `tick`"},
    {"test", FIELD_LATER, .json_schema = "{\"type\":\"object\"}",
     .help = "Makes the scene a test for `orrery test`"},
    {0},
};

static const Scene scene_defaults = {
    .settings =
        {.rate = 60, .substeps = 4, .iterations = 10, .gravity = {0, 0, -9.81F}, .sleep = true, .seed = 1},
};

const Schema scene_schema = {"scene", scene_fields, sizeof(Scene), .defaults = &scene_defaults,
                             .also = scene_key_tables};

static bool read_stage(JsonReader *reader, json_t *object, Scene *scene) {
    json_t *picked = schema_pick(&stage_schema, object);
    scene->stage = stage_read(reader, picked);
    json_decref(picked);
    if (!scene->stage) {
        return false;
    }
    arena_defer(reader->arena, stage_release_any, scene->stage);
    json_object_update(object, source_json(scene->stage->source));
    return true;
}

static bool read_scene(JsonReader *reader, json_t *object, Scene *scene) {
    // The version comes first, since a newer format explains any other fault.
    if (json_object_get(object, "orrery") && !read_version(reader, &(Field){"orrery"}, object, NULL)) {
        return false;
    }
    object = scene_merge_includes(reader, object);
    if (!object || !embedded_assets_read(reader, object, scene_reader_of(reader)->assets->library) ||
        !json_read(reader, &scene_schema, object, scene) || !read_stage(reader, object, scene) ||
        !placements_expand(reader, object, scene)) {
        return false;
    }
    if (scene->gravity_sources.count > 0 && !json_object_get(object, "gravity")) {
        scene->settings.gravity = vec3_make(0, 0, 0);
    }
    scene->source = source_keep(reader->arena, object);
    scene->library = scene_reader_of(reader)->assets->library;
    scene->limits = asset_library_limits(scene->library);
    const Source *culprit = NULL;
    return (scene_plan(scene, reader->arena, &culprit, reader->error) ||
            json_blame(reader, source_json(culprit), NULL)) &&
           features_read(reader, object, scene);
}

const Scene *scene_read(const JsonDocument *document, json_t *object, AssetLoader *assets, Error *error) {
    Scene *scene = NEW(Scene);
    Arena arena = {0};
    AssetSet used = {0};
    AssetSet *callers_used = assets->used;
    assets->used = &used;
    SceneReader reader;
    scene_reader_start(&reader, assets, &arena, error);
    if (document) {
        ARRAY_PUSH(&reader.json.documents, document);
    }
    bool was_read = read_scene(&reader.json, object, scene);

    scene->arena = arena;
    scene->assets = used;
    // The arena keeps what these maps point to alive.
    scene->shapes = map_copy(&reader.shapes);
    scene->looks = map_copy(&reader.looks);
    scene_reader_finish(&reader);
    assets->used = callers_used;
    if (!was_read) {
        scene_release(scene);
        return NULL;
    }
    asset_set_add_all(callers_used, &scene->assets);
    return scene;
}

const Scene *scene_from_source(const char *text, size_t size, AssetLibrary *library, Error *error) {
    json_t *tree = json_parse_stored(text, size, error);
    AssetLoader loader = {.library = library};
    const Scene *scene = tree ? scene_read(NULL, tree, &loader, error) : NULL;
    asset_loader_finish(&loader);
    json_decref(tree);
    return scene;
}

// By way of text, so that it is read just as a recording of it would be.
const Scene *scene_from_tree(const json_t *tree, AssetLibrary *library, Error *error) {
    char *text = json_tree_text(tree);
    const Scene *scene = scene_from_source(text, strlen(text), library, error);
    free(text);
    return scene;
}

const Scene *scene_with_seed(const Scene *scene, int64_t seed, Error *error) {
    json_t *source = json_copy(source_json(scene->source));
    json_object_set_new(source, "seed", json_integer(seed));
    const Scene *seeded = scene_from_tree(source, scene->library, error);
    json_decref(source);
    return seeded;
}

json_t *scene_test_json(const Scene *scene) {
    return json_object_get(source_json(scene->source), "test");
}
