// A tree of cells over the scene, built for each frame, which finds what a camera sees or a lamp reaches.
// Planes have no bounds, and are not in it.
#pragma once

#include "render_offscreen/scene/render_scene.h"
#include "render_offscreen/visibility/frustum.h"
#include "render_offscreen/visibility/sort.h"

typedef struct Cell {
    Extent extent;
    uint32_t first, count; // its run of `order`
    uint32_t end;          // the first cell that is not inside it; its first child follows it
} Cell;

// Empty when zeroed.
typedef struct CellTree {
    const RenderScene *scene;
    ARRAY(Cell) cells;
    SortList order; // the items, along a Z-order curve
} CellTree;

void cell_tree_build(CellTree *tree, const RenderScene *scene);
void cell_tree_free(CellTree *tree);

// These append items, always in the order of `order`. The first two return the number of cells visited.
size_t cell_tree_find_in_view(const CellTree *tree, const Frustum *frustum, ItemList *found);
size_t cell_tree_find_near(const CellTree *tree, Vec3 center, float radius, ItemList *found);
void cell_tree_list_all(const CellTree *tree, ItemList *found);
