// Where chunks of different levels meet, a quad joins the vertices of the cells that are really there,
// coarse or fine. Each edge is drawn once, by the finest chunk round it, so the surface has no gap.
#include "sim/features/terrain/terrain_view.h"

#include "sim/features/terrain/net.h"
#include "sim/features/terrain/splat_sizes.h"
#include "sim/features/terrain/terrain.h"
#include "sim/math/bounds.h"

enum {
    CELLS_SHIFT = 4,
    CELLS = 1 << CELLS_SHIFT,
    NEIGHBOURS = 27,
    FINER = -1
};

// All that a chunk's model depends on. It has no padding, so it serves as a key.
typedef struct ChunkKey {
    GridIndex index;
    int8_t level;
    int8_t neighbour_levels[NEIGHBOURS]; // or FINER
    uint32_t is_splats;
} ChunkKey;

typedef struct DrawnChunk {
    CachedChunk cached;
    const Asset *model; // NULL if it is empty
} DrawnChunk;

typedef struct Cell {
    GridIndex index;
    int32_t level;
} Cell;

typedef struct Builder {
    const Terrain *terrain;
    const ChunkKey *node;
    Samples samples;
    Map vertex_numbers; // by Cell; one more than the index
    ARRAY(Vec3) positions;
    ARRAY(float) cell_sizes;
    IndexList indices;
} Builder;

static uint32_t vertex_of(Builder *builder, Cell cell) {
    uintptr_t number = (uintptr_t)map_get(&builder->vertex_numbers, &cell, sizeof cell);
    if (number > 0) {
        return (uint32_t)number - 1;
    }
    const DensityField *field = &builder->terrain->field;
    if (cell.level == builder->node->level) {
        ARRAY_PUSH(&builder->positions, samples_cell_vertex(&builder->samples, cell.index));
    } else {
        Samples coarse = samples_take(field, cell.level, cell.index, 2);
        ARRAY_PUSH(&builder->positions, samples_cell_vertex(&coarse, cell.index));
        samples_free(&coarse);
    }
    ARRAY_PUSH(&builder->cell_sizes, field->cell * (float)(1 << cell.level));
    map_put(&builder->vertex_numbers, &cell, sizeof cell, (const void *)builder->positions.count);
    return (uint32_t)builder->positions.count - 1;
}

static int neighbour_of(const ChunkKey *node, GridIndex cell) {
    GridIndex chunk = grid_coarser(cell, CELLS_SHIFT);
    int neighbour = 0;
    for (int axis = 2; axis >= 0; axis--) {
        neighbour = 3 * neighbour + chunk.at[axis] - node->index.at[axis] + 1;
    }
    return neighbour;
}

// An edge belongs to the finest chunk round it, and among equals to the last in the order of neighbours.
static void add_quad_if_own(Builder *builder, const GridIndex around[4]) {
    const ChunkKey *node = builder->node;
    Cell cells[4];
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        int neighbour = neighbour_of(node, around[i]);
        int8_t level = node->neighbour_levels[neighbour];
        if (level == FINER || (level == node->level && neighbour > NEIGHBOURS / 2)) {
            return;
        }
        cells[i] = (Cell){grid_coarser(around[i], level - node->level), level};
    }
    uint32_t corners[4];
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        corners[i] = vertex_of(builder, cells[i]);
    }
    net_add_quad(builder->positions.items, corners, &builder->indices);
}

static void add_quads(Builder *builder) {
    for (int number = 0; number < (CELLS + 1) * (CELLS + 1) * (CELLS + 1); number++) {
        GridIndex offset = grid_unflatten(number, CELLS + 1);
        GridIndex point = grid_within(builder->node->index, CELLS, offset);
        for (int axis = 0; axis < 3; axis++) {
            GridIndex around[4];
            if (offset.at[axis] < CELLS && samples_edge_cells(&builder->samples, point, axis, around)) {
                add_quad_if_own(builder, around);
            }
        }
    }
}

static Color mix_colors(Color from, Color to, float fraction) {
    fraction = CLAMP(fraction, 0.0F, 1.0F);
    Vec3 mixed = vec3_lerp(vec3_make(from.r, from.g, from.b), vec3_make(to.r, to.g, to.b), fraction);
    return (Color){mixed.x, mixed.y, mixed.z, 1};
}

static Color color_at(const Terrain *terrain, Vec3 position, Vec3 normal) {
    static const Color grass = {0.38F, 0.55F, 0.27F, 1};
    const ColorBand *bands = terrain->bands.items;
    float height = field_height(&terrain->field, position);
    Color color = terrain->bands.count > 0 ? bands[0].color : grass;
    for (size_t i = 1; i < terrain->bands.count; i++) {
        color = mix_colors(color, bands[i].color,
                           (height - bands[i - 1].height) / (bands[i].height - bands[i - 1].height));
    }
    // Rock shows from a slope of about 32 degrees, and is bare by 45.
    float levelness = vec3_dot(normal, field_up(&terrain->field, position));
    return mix_colors(color, terrain->cliff_color, (0.85F - levelness) / 0.15F);
}

static ModelVertex *shade_vertices(const Builder *builder) {
    // The corners of a tetrahedron give a gradient from four samples.
    static const Vec3 probes[] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    size_t count = builder->positions.count;
    Vec3 *points = NEW_ARRAY(Vec3, 4 * count);
    float *densities = NEW_ARRAY(float, 4 * count);
    for (size_t i = 0; i < 4 * count; i++) {
        points[i] = vec3_add(builder->positions.items[i / 4],
                             vec3_scale(probes[i % 4], builder->cell_sizes.items[i / 4] / 3));
    }
    field_sample(&builder->terrain->field, points, 4 * count, densities);
    ModelVertex *vertices = NEW_ARRAY(ModelVertex, count);
    for (size_t i = 0; i < count; i++) {
        Vec3 outward = {0, 0, 0};
        for (size_t probe = 0; probe < 4; probe++) {
            outward = vec3_sub(outward, vec3_scale(probes[probe], densities[4 * i + probe]));
        }
        Vec3 position = builder->positions.items[i];
        Vec3 normal = vec3_normalize(outward);
        Color color = color_at(builder->terrain, position, normal);
        vertices[i] = (ModelVertex){
            position,
            normal,
            {position.x, position.y},
            {(uint8_t)(color.r * 255), (uint8_t)(color.g * 255), (uint8_t)(color.b * 255), 255}};
    }
    free(points);
    free(densities);
    return vertices;
}

static const Asset *make_model(const Builder *builder) {
    ModelVertex *vertices = shade_vertices(builder);
    ModelPart part = {0, (uint32_t)builder->indices.count, model_default_material};
    part.material.is_default = false;
    part.material.specular = 0;
    Model model = {.vertices = vertices,
                   .vertex_count = (uint32_t)builder->positions.count,
                   .indices = builder->indices.items,
                   .index_count = part.index_count,
                   .parts = &part,
                   .part_count = 1};
    if (builder->node->is_splats) {
        splats_size_to_cover(vertices, model.vertex_count, model.indices, model.index_count);
        model.primitive = MODEL_SPLATS;
        model.index_count = part.index_count = 0;
    }
    const Asset *asset = model_asset_create(NULL, "terrain", &model, NULL);
    free(vertices);
    return asset;
}

static void destroy_chunk(CachedChunk *cached) {
    asset_release(((DrawnChunk *)cached)->model);
    free(cached);
}

static DrawnChunk *build_chunk(const Terrain *terrain, const ChunkKey *node) {
    GridIndex first = grid_within(node->index, CELLS, (GridIndex){{-1, -1, -1}});
    Builder builder = {terrain, node, samples_take(&terrain->field, node->level, first, CELLS + 3)};
    if (builder.samples.has_surface) {
        add_quads(&builder);
    }
    DrawnChunk *chunk = NEW(DrawnChunk);
    chunk->model = builder.indices.count > 0 ? make_model(&builder) : NULL;
    chunk->cached.bytes = sizeof *chunk + (chunk->model ? asset_memory_size(chunk->model) : 0);
    chunk->cached.destroy = destroy_chunk;
    samples_free(&builder.samples);
    map_free(&builder.vertex_numbers);
    ARRAY_FREE(&builder.positions);
    ARRAY_FREE(&builder.cell_sizes);
    ARRAY_FREE(&builder.indices);
    return chunk;
}

typedef struct Walk {
    const Terrain *terrain;
    Vec3 eye;
    bool wants_splats;
    int top_level, coarsest_level;
    void (*visit)(void *context, const Asset *model);
    void *context;
} Walk;

static Bounds node_bounds(const Walk *walk, int level, GridIndex index) {
    return grid_bounds(&walk->terrain->field, level, grid_within(index, CELLS, (GridIndex){{0}}), CELLS);
}

// If this holds for a node, it holds for its parent.
static bool is_split(const Walk *walk, int level, GridIndex index) {
    if (level == 0 || level > walk->coarsest_level) {
        return level > 0;
    }
    Bounds box = node_bounds(walk, level, index);
    return vec3_length(vec3_sub(bounds_nearest(box, walk->eye), walk->eye)) <
           walk->terrain->detail * (box.max.x - box.min.x) / 2;
}

// The level of the leaf that holds this node, or FINER if it is split.
static int8_t leaf_level(const Walk *walk, int level, GridIndex index) {
    if (is_split(walk, level, index)) {
        return FINER;
    }
    int leaf = level;
    while (!is_split(walk, leaf + 1, grid_coarser(index, leaf + 1 - level))) {
        leaf++;
    }
    return (int8_t)leaf;
}

static void visit_leaf(const Walk *walk, int level, GridIndex index) {
    ChunkKey node = {index, (int8_t)level, .is_splats = walk->wants_splats};
    for (int i = 0; i < NEIGHBOURS; i++) {
        GridIndex offset = grid_unflatten(i, 3);
        GridIndex neighbour = {
            {index.at[0] + offset.at[0] - 1, index.at[1] + offset.at[1] - 1, index.at[2] + offset.at[2] - 1}};
        node.neighbour_levels[i] = leaf_level(walk, level, neighbour);
    }
    ChunkCache *cache = walk->terrain->drawn_chunks;
    const DrawnChunk *chunk = (const DrawnChunk *)chunk_cache_find(cache, &node, sizeof node);
    if (!chunk) {
        DrawnChunk *built = build_chunk(walk->terrain, &node);
        chunk_cache_add(cache, &node, sizeof node, &built->cached);
        chunk = built;
    }
    if (chunk->model) {
        walk->visit(walk->context, chunk->model);
    }
    chunk_release(&chunk->cached);
}

static void visit_node(const Walk *walk, int level, GridIndex index) {
    if (!field_may_have_surface(&walk->terrain->field, node_bounds(walk, level, index))) {
        return;
    }
    if (!is_split(walk, level, index)) {
        visit_leaf(walk, level, index);
        return;
    }
    for (int child = 0; child < 8; child++) {
        visit_node(walk, level - 1, grid_within(index, 2, grid_unflatten(child, 2)));
    }
}

static void walk_terrain(Walk walk) {
    const DensityField *field = &walk.terrain->field;
    float reach =
        MAX(MAX(field->bounds.max.x, field->bounds.max.y), MAX(field->bounds.max.z, -field->bounds.min.z));
    while (field->cell * CELLS * (float)(1 << walk.top_level) <= reach) {
        walk.top_level++;
    }
    // From however far away, it keeps some 64 cells from its middle to its edge.
    walk.coarsest_level = MAX(walk.top_level - 2, 0);
    for (int octant = 0; octant < 8; octant++) {
        visit_node(&walk, walk.top_level,
                   grid_within((GridIndex){{-1, -1, -1}}, 1, grid_unflatten(octant, 2)));
    }
    chunk_cache_end_round(walk.terrain->drawn_chunks);
}

void terrain_visit_models(const Terrain *terrain, Vec3 eye, void (*visit)(void *context, const Asset *model),
                          void *context) {
    walk_terrain((Walk){terrain, eye, .visit = visit, .context = context});
}

void terrain_visit_splats(const Terrain *terrain, Vec3 eye, void (*visit)(void *context, const Asset *model),
                          void *context) {
    walk_terrain((Walk){terrain, eye, .wants_splats = true, .visit = visit, .context = context});
}
