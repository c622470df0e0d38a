// The nodes and clips of a glTF model by name, and one node as a model of its own.
#pragma once

#include "sim/assets/model_transform.h"
#include "sim/assets/model_tree.h"

// These accept a model with no tree. Their errors suggest the nearest name.
bool model_find_node(const Model *model, const char *name, uint32_t *node, Error *error);
const Clip *model_find_clip(const Model *model, const char *name, Error *error);
// Whether some clip has this name or matches it as a pattern.
bool model_check_clips(const Model *model, const char *pattern, Error *error);

bool model_node_has_mesh(const Model *model, uint32_t node);
// For each node, whether its mesh has a triangle with an area at rest. Artists hide a node by a scale of 0.
// The caller frees the array.
bool *model_find_surfaces(const Model *model);
// Where the frame of model_asset_of_node lies in a body that shows the whole model. A scale in `placement`
// must be the same along every axis.
Pose model_node_pose(const Model *model, uint32_t node, ModelPlacement placement);

// A node's mesh, or if it has none the meshes under it, at rest. It has the file's scale and shear applied,
// and the node's own position and rotation left out. Any node of the result is the result itself, so a
// pinned reference can be read again. The caller releases it.
const Asset *model_asset_of_node(AssetLibrary *library, const Asset *model, const char *name, Error *error);
