// Private to this folder: what the loader shares with the importers, which go through the source's cache.
#pragma once

#include "sim/assets/loading/loader.h"

// From the contents of the mesh file `name`.
const Asset *model_load(AssetLoader *loader, const char *name, const Buffer *contents, Error *error);
// The same without reading the file into memory, which would take most of the time. NULL if it is not in the
// cache.
const Asset *model_load_cached(AssetLoader *loader, const char *name);
// Refuses a file that plainly has too many triangles, without holding it. Passing proves nothing.
bool model_check_file_size(const AssetLoader *loader, const char *name, Error *error);
// `kind` is ASSET_HULL or ASSET_DECOMPOSITION.
const Asset *hulls_derive(AssetLoader *loader, AssetKind kind, const Asset *model, Error *error);

// The key covers the importers' code too, so an entry is never one that this build would not make.
Digest derived_key(const char *job, Digest input);
bool derived_cache_get(const AssetLoader *loader, Digest key, Buffer *contents);
void derived_cache_put(const AssetLoader *loader, Digest key, const Buffer *contents);

// Warns that the texture `name` is lost, for the reason in `cause`, and gives its stand-in.
const Asset *texture_placeholder(AssetLoader *loader, const char *name, const Error *cause);
// A missing file is a fault in the request that names it, not a sign that the resource it was sent to is
// absent.
void asset_blame_reference(Error *error);
