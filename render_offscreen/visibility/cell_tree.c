#include "render_offscreen/visibility/cell_tree.h"

#include "sim/math/bounds.h"

enum {
    LEAF_ITEMS = 16,
    GRID_SIDE = 1024
};

static const DrawItem *item_at(const CellTree *tree, uint32_t position) {
    return &tree->scene->items.items[tree->order.items[position].index];
}

static Bounds grow(Bounds bounds, Vec3 low, Vec3 high) {
    return (Bounds){{MIN(bounds.min.x, low.x), MIN(bounds.min.y, low.y), MIN(bounds.min.z, low.z)},
                    {MAX(bounds.max.x, high.x), MAX(bounds.max.y, high.y), MAX(bounds.max.z, high.z)}};
}

// Puts two zeros between each of ten bits.
static uint32_t spread_bits(float coordinate) {
    uint32_t bits = (uint32_t)MIN(coordinate, GRID_SIDE - 1.0f);
    bits = (bits | bits << 16) & 0x030000ffU;
    bits = (bits | bits << 8) & 0x0300f00fU;
    bits = (bits | bits << 4) & 0x030c30c3U;
    return (bits | bits << 2) & 0x09249249U;
}

static void order_items(CellTree *tree) {
    const RenderScene *scene = tree->scene;
    Bounds centers = bounds_empty();
    for (uint32_t i = 0; i < scene->items.count; i++) {
        const DrawItem *item = &scene->items.items[i];
        if (render_scene_batch(scene, item)->mesh->type != SHAPE_PLANE) {
            centers = grow(centers, item->extent.center, item->extent.center);
            ARRAY_PUSH(&tree->order, (SortEntry){0, i});
        }
    }
    Vec3 size = vec3_sub(centers.max, centers.min);
    float scale = GRID_SIDE / MAX(MAX(size.x, size.y), MAX(size.z, 1e-6f));
    for (uint32_t i = 0; i < tree->order.count; i++) {
        Vec3 place = vec3_scale(vec3_sub(item_at(tree, i)->extent.center, centers.min), scale);
        tree->order.items[i].key =
            spread_bits(place.x) | spread_bits(place.y) << 1 | spread_bits(place.z) << 2;
    }
    sort_by_key(&tree->order);
}

// The number of items before the highest bit of the keys changes, or half of them if none does.
static uint32_t find_split(const SortEntry *run, uint32_t count) {
    uint32_t differing = run[0].key ^ run[count - 1].key;
    if (differing == 0) {
        return count / 2;
    }
    uint32_t bit = 0x80000000U >> __builtin_clz(differing);
    uint32_t low = 0;
    uint32_t high = count - 1;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(run[middle].key & bit ? &high : &low) = middle;
    }
    return high;
}

static Bounds add_cell(CellTree *tree, uint32_t first, uint32_t count) {
    size_t index = tree->cells.count;
    ARRAY_PUSH(&tree->cells, (Cell){.first = first, .count = count});
    Bounds bounds = bounds_empty();
    if (count > LEAF_ITEMS) {
        uint32_t split = find_split(tree->order.items + first, count);
        bounds = add_cell(tree, first, split);
        Bounds second = add_cell(tree, first + split, count - split);
        bounds = grow(bounds, second.min, second.max);
    } else {
        for (uint32_t i = first; i < first + count; i++) {
            Extent extent = item_at(tree, i)->extent;
            bounds = grow(bounds, vec3_sub(extent.center, extent.half), vec3_add(extent.center, extent.half));
        }
    }
    tree->cells.items[index].extent = extent_of_bounds(bounds);
    tree->cells.items[index].end = (uint32_t)tree->cells.count;
    return bounds;
}

void cell_tree_build(CellTree *tree, const RenderScene *scene) {
    tree->scene = scene;
    tree->cells.count = tree->order.count = 0;
    order_items(tree);
    if (tree->order.count > 0) {
        add_cell(tree, 0, (uint32_t)tree->order.count);
    }
}

void cell_tree_free(CellTree *tree) {
    ARRAY_FREE(&tree->cells);
    ARRAY_FREE(&tree->order);
}

size_t cell_tree_find_in_view(const CellTree *tree, const Frustum *frustum, ItemList *found) {
    size_t visited = 0;
    for (uint32_t index = 0; index < tree->cells.count; visited++) {
        const Cell *cell = &tree->cells.items[index];
        int sides = frustum_clip(frustum, cell->extent, FRUSTUM_ALL_SIDES);
        if (sides > 0 && cell->count > LEAF_ITEMS) {
            index++;
            continue;
        }
        for (uint32_t i = cell->first; sides != FRUSTUM_OUTSIDE && i < cell->first + cell->count; i++) {
            if (sides == 0 || frustum_clip(frustum, item_at(tree, i)->extent, sides) != FRUSTUM_OUTSIDE) {
                ARRAY_PUSH(found, tree->order.items[i].index);
            }
        }
        index = cell->end;
    }
    return visited;
}

size_t cell_tree_find_near(const CellTree *tree, Vec3 center, float radius, ItemList *found) {
    size_t visited = 0;
    for (uint32_t index = 0; index < tree->cells.count; visited++) {
        const Cell *cell = &tree->cells.items[index];
        bool is_near = extent_distance(cell->extent, center) <= radius;
        for (uint32_t i = 0; is_near && cell->count <= LEAF_ITEMS && i < cell->count; i++) {
            if (extent_distance(item_at(tree, cell->first + i)->extent, center) <= radius) {
                ARRAY_PUSH(found, tree->order.items[cell->first + i].index);
            }
        }
        index = is_near ? index + 1 : cell->end;
    }
    return visited;
}

void cell_tree_list_all(const CellTree *tree, ItemList *found) {
    for (size_t i = 0; i < tree->order.count; i++) {
        ARRAY_PUSH(found, tree->order.items[i].index);
    }
}
