// The <asset> section. Files are read only once a geom needs them.
#pragma once

#include "sim/formats/mjcf/model.h"

void mjcf_register_assets(MjcfModel *model);

// The name of the file that an asset's `file` means, or NULL. `folder` is "meshdir" or "texturedir".
const char *mjcf_find_asset_file(MjcfModel *model, const MjcfNode *node, const char *folder, Error *cause);
// Loads it, and gives its pinned name or NULL. The model keeps the asset alive.
const char *mjcf_pin_asset(MjcfModel *model, const MjcfNode *node, AssetKind kind, const Asset **asset,
                           Error *cause);

bool mjcf_load_mesh(MjcfModel *model, MjcfMesh *mesh);
// At a density of 1, in a geom's frame. The mesh must be loaded.
const Solid *mjcf_mesh_solid(const MjcfModel *model, MjcfMesh *mesh);
