// Private to this folder: what the renderer would draw, as glTF meshes.
#pragma once

#include "render_offscreen/export/glb_file.h"
#include "render_offscreen/scene/render_scene.h"

// What a node needs to show something. It has no padding.
typedef struct GlbShown {
    int mesh; // -1 if it has no faces
    NodeTransform transform;
} GlbShown;

// A plane becomes a square that reaches `plane_reach` metres each way.
GlbShown glb_add_item(GlbFile *file, const DrawBatch *batch, const DrawItem *item, float plane_reach);

// A new glTF primitive for one of a tree's meshes as `node` shows it, with its skin and its morph targets.
json_t *glb_tree_primitive(GlbFile *file, const TreeMesh *mesh, const TreeNode *node,
                           const DrawMaterial *material, const float color[4]);
