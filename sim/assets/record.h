// Private to sim/assets: what lies behind an Asset, and how each kind is rebuilt from its stored bytes.
//
// The bytes of a model or of hulls end with the ids of their dependencies and a u32 count of those.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/limits.h"
#include "sim/assets/asset.h"
#include "sim/assets/model.h"

// Arrays of floats and indices are used where they lie in the stored bytes.
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stored assets are little-endian");

typedef struct AssetRecord {
    Asset asset;
    RefCount owners;
    AssetLibrary *library; // that lists it, or NULL
    Arena arena;           // holds all that `asset` points to
    size_t decoded_size;
} AssetRecord;

// Takes over `bytes`. Dependencies come from `at_hand`, else from the library; either may be NULL.
const Asset *asset_build(AssetLibrary *library, AssetKind kind, const char *name, Buffer *bytes,
                         const AssetSet *at_hand, Error *error);
void asset_put_dependencies(Buffer *bytes, const Asset *const *dependencies, size_t count);
// Adds an image to those that a model will depend on, and gives its place, counting from 1. NULL gives 0.
uint32_t asset_number_texture(AssetSet *textures, const Asset *image);
Digest asset_id_of(AssetKind kind, const void *bytes, size_t size);
// Frees memory from malloc along with the asset.
void asset_record_own(AssetRecord *record, const void *memory);
// Returns false, with an error that says so.
bool asset_damaged(Error *error);

// Gives back an asset that was found in memory, or releases it if the library could not have built it. What
// others have loaded under higher limits then changes no result.
const Asset *asset_if_within_limits(const Asset *asset, const AssetLibrary *library, Error *error);

// Each reads the bytes before the dependencies, which are in the record already.
bool model_decode(AssetRecord *record, Cursor *cursor, const WorldLimits *limits, Error *error);
bool image_decode(AssetRecord *record, Cursor *cursor, const WorldLimits *limits, Error *error);
bool hulls_decode(AssetRecord *record, Cursor *cursor, const WorldLimits *limits, Error *error);

// For model_decode: reads what follows TREE_MODEL_VERSION, and fills in all but the bounds and colours.
bool tree_model_decode(AssetRecord *record, Cursor *cursor, const WorldLimits *limits, struct Model *model,
                       Error *error);

// Appends the stored bytes of a model's ASSET_HULL or ASSET_DECOMPOSITION, all but the dependency.
void hulls_compute(AssetKind kind, const struct Model *model, Buffer *bytes);

// Lists a new record and returns it, or releases it and returns its equal that another thread listed first.
const Asset *asset_library_adopt(AssetLibrary *library, AssetRecord *record);
void asset_library_forget(AssetRecord *record);
// Like asset_library_get, but refuses any other kind before it is built, which bounds the depth of
// dependencies.
const Asset *asset_library_get_kind(AssetLibrary *library, Digest id, AssetKind kind, Error *error);
