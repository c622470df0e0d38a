// Turns the references in scenes and commands into assets.
//
// A reference is a path, or is pinned: "name#<32 hex digits>". A pinned one is found by its id in the library
// and touches no file. Readers replace each path in their JSON by its pinned form, so the JSON that
// recordings and checkpoints keep means the same for ever. The name in a pin is still a file name
// (file_source.h).
//
//     AssetLoader loader = {.library = library, .files = files, .warnings = &warnings, .used = &used};
//     const Asset *duck = asset_load(&loader, ASSET_MODEL, "duck.obj", error);
//     asset_loader_finish(&loader);
#pragma once

#include <jansson.h>

#include "base/json_reader.h"
#include "sim/assets/asset.h"
#include "sim/assets/loading/file_source.h"

// For one thread. All but `library` may be NULL.
typedef struct AssetLoader {
    AssetLibrary *library;
    const FileSource *files; // without it, only pinned references work
    const char *naming_file; // paths are relative to it; change it while reading a file that another names
    TextList *warnings;
    AssetSet *used;       // receives every asset that is loaded
    TextList *files_read; // receives the disk path of every file that was read or missed, to watch
    Map loaded;           // private: each path is read once, however many bodies name it
} AssetLoader;

// Frees what the loader remembers. It may then be used again, and reads files afresh.
void asset_loader_finish(AssetLoader *loader);

// The caller releases the result. For ASSET_HULL and ASSET_DECOMPOSITION the reference names a mesh file, or
// is the pin of a model or of any hulls made from one; for ASSET_MODEL it may be the pin of hulls too.
const Asset *asset_load(AssetLoader *loader, AssetKind kind, const char *reference, Error *error);

// These load what the string `object[key]` names, and pin that string in place. The reader's arena holds the
// result, and errors have their place. For a model or hulls, `object["node"]` may name a node.
const Asset *asset_read(JsonReader *reader, AssetLoader *loader, AssetKind kind, json_t *object,
                        const char *key);
// Here an image that is missing or cannot be decoded gives a warning and a placeholder.
const Asset *asset_read_texture(JsonReader *reader, AssetLoader *loader, json_t *object, const char *key);

// Reads a file that is not an asset, such as an included scene. `name` is from file_name_resolve.
bool asset_loader_read_file(AssetLoader *loader, const char *name, Buffer *contents, Error *error);

// The pinned form of `reference`, once it has given `asset`. The caller frees it.
char *asset_pin(const AssetLoader *loader, const char *reference, const Asset *asset);
// Whether a reference is pinned. `id` and `name_length` may be NULL.
bool asset_pin_parse(const char *reference, Digest *id, size_t *name_length);
// Takes the pin off every string in a tree, in place, which leaves an editable scene.
void asset_strip_pins(json_t *tree);
// Adds the asset of every pinned string in a tree to `set`.
bool asset_collect_pins(AssetLibrary *library, const json_t *tree, AssetSet *set, Error *error);
