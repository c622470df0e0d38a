// The asset files that a watched world uses, and the `reload` commands that bring their new content.
// Not thread-safe.
#pragma once

#include "sim/formats/command_batch.h"

typedef struct WatchedAsset {
    char *name;               // as in its pins
    const FileSource *source; // through which it was named, and so all that it may reach
    const Asset *asset;       // the model, image or text that is in use
    bool is_decomposed, is_rules;
    TextList paths;             // on disk: its own, and those of the files that it names
    const CommandBatch *reload; // the latest that was accepted, or NULL
} WatchedAsset;

// Empty when zeroed but for `library`.
typedef struct WatchedAssets {
    AssetLibrary *library;
    ARRAY(WatchedAsset *) list;
    Map by_name;
} WatchedAssets;

// Adds the asset of each pin in `tree`, unless one of that name is there, and its paths to `paths`.
void watched_assets_add(WatchedAssets *assets, const json_t *tree, const FileSource *source, TextList *paths);
void watched_assets_clear(WatchedAssets *assets);

bool watched_asset_uses(const WatchedAsset *watched, const char *path);

typedef struct AssetChange {
    const Asset *asset;
    const CommandBatch *reload; // NULL if the content is the same
} AssetChange;

// Reads the files again. Whether or not that works, `paths` then has all that it tried.
bool watched_asset_read(WatchedAsset *watched, AssetLibrary *library, AssetChange *change, TextList *warnings,
                        Error *error);
void watched_asset_accept(WatchedAsset *watched, const AssetChange *change);
void asset_change_free(AssetChange *change);

// All the accepted reloads as one batch, or NULL if there are none.
const CommandBatch *watched_assets_reloads(const WatchedAssets *assets);
