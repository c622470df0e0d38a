// The assets that are in use, by id, so that equal content is held once. Thread-safe. It keeps nothing alive:
// an asset leaves when its last owner releases it, and may outlive the library.
//
// It also carries the limits of all that is loaded through it, and so of the scenes and worlds made from
// that.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/limits.h"
#include "sim/assets/asset.h"

// Copies the limits.
AssetLibrary *asset_library_create(const Limits *limits);
// Accepts NULL.
void asset_library_destroy(AssetLibrary *library);

// The defaults if `library` is NULL.
const Limits *asset_library_limits(const AssetLibrary *library);
// The same assets and stores under other world limits, such as a recorded run's. Equal limits give the same
// pointer. It lasts as long as the library that was created, and is not destroyed by itself.
AssetLibrary *asset_library_with_limits(AssetLibrary *library, const WorldLimits *limits);

// What a store keeps of an asset, under its id.
typedef struct StoredAsset {
    AssetKind kind;
    Buffer name, bytes;
} StoredAsset;

// Fills in a zeroed `stored`, or fails with ERROR_NOT_FOUND if it has no such asset. It is called on any
// thread that loads, and must not call the library.
typedef bool AssetFetch(void *context, Digest id, StoredAsset *stored, Error *error);

// Stores, such as recordings, are asked in turn for an id that is not in memory.
void asset_library_add_store(AssetLibrary *library, AssetFetch *fetch, void *context);
// Returns once no fetch with this context is running.
void asset_library_remove_store(AssetLibrary *library, void *context);

// The caller releases the assets that these return.
// Looks in memory alone, and gives NULL if it is not there.
const Asset *asset_library_find(AssetLibrary *library, Digest id);
// Asks the stores too, and checks what they give against the id.
const Asset *asset_library_get(AssetLibrary *library, Digest id, Error *error);
// Rebuilds an asset from its stored bytes, which it copies and does not trust. Its dependencies must be in
// memory or in a store.
const Asset *asset_library_restore(AssetLibrary *library, AssetKind kind, const char *name, const void *bytes,
                                   size_t size, Error *error);

// Adds every asset in memory to `set`, in order of name but for dependencies.
void asset_library_list(AssetLibrary *library, AssetSet *set);
