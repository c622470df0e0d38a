// What every reader of scene JSON shares: assets, warnings, and the fields that several tables use.
//
// Reading changes the JSON in one way: each file path becomes a pinned reference, "name#id". The result
// names its assets by content, so recordings and checkpoints store it as it is and never touch a file.
#pragma once

#include "base/json_reader.h"
#include "base/map.h"
#include "base/text.h"
#include "sim/assets/library.h"
#include "sim/assets/loading/loader.h"
#include "sim/definitions/common.h"

// The Source of what was read from JSON is its pinned tree. Both accept NULL.
static inline const Source *source_of_json(const json_t *tree) {
    return (const Source *)tree;
}

static inline json_t *source_json(const Source *source) {
    return (json_t *)source;
}

// The same, kept alive as long as the arena.
static inline const Source *source_keep(Arena *arena, json_t *tree) {
    return source_of_json(json_keep(arena, tree));
}

typedef struct SceneReader {
    JsonReader json; // its context is this SceneReader
    AssetLoader *assets;
    const char *main_file; // the loader's naming file at the start
    Map shapes, looks;     // by scene_reader_key, so that equal definitions are read once and shared
    Map naming_files;      // for strings from an included file: json_t * to that file's name
} SceneReader;

// What is read stays valid until `arena` is freed.
void scene_reader_start(SceneReader *reader, AssetLoader *assets, Arena *arena, Error *error);
void scene_reader_finish(SceneReader *reader);

// Reads stored definitions, whose assets are all pinned and come from the library.
typedef struct PinnedReader {
    SceneReader scene_reader;
    AssetLoader loader;
} PinnedReader;

JsonReader *pinned_reader_start(PinnedReader *reader, AssetLibrary *library, Arena *arena, Error *error);
void pinned_reader_finish(PinnedReader *reader);

static inline SceneReader *scene_reader_of(JsonReader *reader) {
    return reader->context;
}

static inline const WorldLimits *scene_reader_limits(JsonReader *reader) {
    return &asset_library_limits(scene_reader_of(reader)->assets->library)->world;
}

// The loader, set to find paths from the file that the string `object[key]` was written in.
AssetLoader *scene_reader_loader(JsonReader *reader, const json_t *object, const char *key);
// Equal for definitions that mean the same: the hash of the text, and of the file if its paths depend on it.
Hash scene_reader_key(JsonReader *reader, const json_t *object);

// Loads the asset that the string `object[key]` names, and pins it. The reader's arena keeps it alive.
const Asset *scene_read_asset(JsonReader *reader, json_t *object, const char *key, AssetKind kind);

// Likewise, but an image that is missing or damaged gives a warning and a placeholder.
const Asset *scene_read_texture(JsonReader *reader, json_t *object, const char *key);

// Adds a warning that starts with the place of `node`, or of its member `key`.
void scene_warn(JsonReader *reader, const json_t *node, const char *key, const char *format, ...)
    PRINTF_LIKE(4);

// Custom fields. The first two store a unit Quat, and refuse an object that has both of their keys.
FieldRead scene_read_rotation;
FieldRead scene_read_euler_deg;
// A const char *: not empty, at most 255 bytes, no control characters.
FieldRead scene_read_name;
// A unit Vec3, from any vector that is not zero.
FieldRead scene_read_direction;

// Checks that `object[key]` is an object whose keys are usable names.
bool scene_expect_named(JsonReader *reader, json_t *object, const char *key);

#define JSON_SCHEMA_NUMBERS(count)                                                                           \
    "{\"type\":\"array\",\"items\":{\"type\":\"number\"},\"minItems\":" #count ",\"maxItems\":" #count "}"

#define SCENE_RANGE BETWEEN(-SCENE_MAX_MAGNITUDE, SCENE_MAX_MAGNITUDE)

// clang-format off
#define NAME_FIELD(key, offset, is_required, text) \
    {key, FIELD_CUSTOM, offset, .help = text, .required = is_required, .read = scene_read_name, \
     .json_schema = "{\"type\":\"string\",\"minLength\":1}"}

#define VEC3_FIELD(key, offset, is_required, text) \
    {key, FIELD_FLOATS, offset, .help = text, .required = is_required, .count = 3, .range = SCENE_RANGE}

// For velocities, forces and the like, which may be large enough to halt a world.
#define VECTOR_FIELD(key, offset, is_required, text) \
    {key, FIELD_FLOATS, offset, .help = text, .required = is_required, .count = 3}

#define DIRECTION_FIELD(key, offset, text) \
    {key, FIELD_CUSTOM, offset, .help = text, .read = scene_read_direction, .json_schema = JSON_SCHEMA_NUMBERS(3)}

// `position`, `rotation` and `euler_deg`, for the Pose at `offset`. Its default must be the identity.
#define POSE_FIELDS(offset) \
    VEC3_FIELD("position", (offset) + offsetof(Pose, position), false, "Metres"), \
    {"rotation", FIELD_CUSTOM, (offset) + offsetof(Pose, rotation), .help = "A quaternion, [x, y, z, w]", \
     .read = scene_read_rotation, .json_schema = JSON_SCHEMA_NUMBERS(4)}, \
    {"euler_deg", FIELD_CUSTOM, (offset) + offsetof(Pose, rotation), \
     .help = "Roll, pitch and yaw in degrees, as in URDF", .read = scene_read_euler_deg, \
     .json_schema = JSON_SCHEMA_NUMBERS(3)}
// clang-format on
