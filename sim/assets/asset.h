// An asset is immutable content, known by the hash of its stored bytes. Those bytes are portable, and the
// asset is rebuilt from them exactly with no importer, so a recording that holds them needs no file.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/hash.h"
#include "base/map.h"
#include "base/memory.h"

typedef struct AssetLibrary AssetLibrary;

// Recordings store these numbers.
typedef enum AssetKind {
    ASSET_MODEL = 1,
    ASSET_IMAGE = 2,
    ASSET_TEXT = 3,
    ASSET_HULL = 4,          // the convex hull of a model
    ASSET_DECOMPOSITION = 5, // convex hulls that together approach a concave model
} AssetKind;

typedef struct Asset {
    Digest id; // of the kind and the bytes
    AssetKind kind;
    const char *name; // the one it was first loaded under; for people, and not part of the id
    const void *bytes;
    size_t size;
    // The assets that its bytes name: a model's textures, or the model that hulls were made from.
    const struct Asset *const *dependencies;
    size_t dependency_count;

    // The one that suits `kind` is set, and the others are NULL.
    const struct Model *model;
    const struct Image *image;
    const struct Hulls *hulls;
    const char *text; // UTF-8 with LF line ends; `size` bytes and a NUL
} Asset;

// Thread-safe. Both accept NULL.
const Asset *asset_retain(const Asset *asset);
void asset_release(const Asset *asset);
void asset_release_any(const void *asset); // for arena_defer
// False if the caller holds the only reference: a cache can then drop its entry.
bool asset_is_shared(const Asset *asset);

// "model", "image" and so on.
const char *asset_kind_name(AssetKind kind);
// What it occupies, without its dependencies.
size_t asset_memory_size(const Asset *asset);

// Retains each asset once. Dependencies come before what needs them. Empty when zeroed; not thread-safe.
typedef struct AssetSet {
    const Asset **items;
    size_t count, capacity;
    Map by_id;
} AssetSet;

// Adds its dependencies too. Does nothing if either argument is NULL.
void asset_set_add(AssetSet *set, const Asset *asset);
void asset_set_add_all(AssetSet *set, const AssetSet *other);
// Borrowed, or NULL.
const Asset *asset_set_find(const AssetSet *set, Digest id);
void asset_set_free(AssetSet *set);
