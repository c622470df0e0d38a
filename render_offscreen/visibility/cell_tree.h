// A tree of cells over the scenery, built for each frame, which finds what a camera sees or a lamp reaches.
// Planes have no bounds, and are not in it.
#pragma once

#include "render_offscreen/scenery/scenery.h"
#include "render_offscreen/visibility/lens.h"
#include "render_offscreen/visibility/sort.h"

typedef struct Cell {
    Extent extent;
    uint32_t first, count; // its run of `order`
    uint32_t end;          // the first cell that is not inside it; its first child follows it
} Cell;

// Empty when zeroed.
typedef struct CellTree {
    const Scenery *scenery;
    ARRAY(Cell) cells;
    KeyedList order; // the items, along a Z-order curve
} CellTree;

void cell_tree_build(CellTree *tree, const Scenery *scenery);
void cell_tree_free(CellTree *tree);

// These append items, always in the order of `order`. The first two return the number of cells visited.
size_t cell_tree_find_in_view(const CellTree *tree, const Lens *lens, ItemList *found);
size_t cell_tree_find_near(const CellTree *tree, Vec3 center, float radius, ItemList *found);
void cell_tree_list_all(const CellTree *tree, ItemList *found);
