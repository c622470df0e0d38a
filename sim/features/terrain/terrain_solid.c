#include "sim/features/terrain/terrain_solid.h"

#include "sim/features/terrain/net.h"
#include "sim/math/bounds.h"

// A chunk owns the quads round the edges that start in it. Their neighbours, which keep bodies from catching
// on inner edges, are one edge further out, and those quads' cells one further still.
enum {
    EDGE_SIDE = SOLID_CHUNK_CELLS + 2,
    CELL_SIDE = EDGE_SIDE + 1,
    NO_WING = UINT16_MAX
};

// A body that spans more chunks than this builds them as physics asks.
enum {
    MOST_PREPARED_FOR_A_BOX = 512
};

typedef struct SolidTriangle {
    uint16_t corners[3], wings[3];
} SolidTriangle;

typedef struct SolidChunk {
    CachedChunk cached;
    Vec3 *vertices;
    SolidTriangle *triangles;
    size_t triangle_count;
} SolidChunk;

typedef struct Builder {
    Samples samples;
    uint32_t vertex_numbers[CELL_SIDE * CELL_SIDE * CELL_SIDE]; // one more than the index
    ARRAY(Vec3) vertices;
    IndexList own, around;
} Builder;

static uint32_t vertex_of(Builder *builder, GridIndex cell) {
    const int32_t *first = builder->samples.first.at;
    uint32_t *number =
        &builder->vertex_numbers[((cell.at[2] - first[2]) * CELL_SIDE + cell.at[1] - first[1]) * CELL_SIDE +
                                 cell.at[0] - first[0]];
    if (*number == 0) {
        ARRAY_PUSH(&builder->vertices, samples_cell_vertex(&builder->samples, cell));
        *number = (uint32_t)builder->vertices.count;
    }
    return *number - 1;
}

static void add_quads(Builder *builder, GridIndex chunk) {
    for (int number = 0; number < EDGE_SIDE * EDGE_SIDE * EDGE_SIDE; number++) {
        GridIndex offset = grid_unflatten(number, EDGE_SIDE);
        bool is_own = true;
        for (int axis = 0; axis < 3; axis++) {
            offset.at[axis]--;
            is_own &= offset.at[axis] >= 0 && offset.at[axis] < SOLID_CHUNK_CELLS;
        }
        for (int axis = 0; axis < 3; axis++) {
            GridIndex cells[4];
            if (samples_edge_cells(&builder->samples, grid_within(chunk, SOLID_CHUNK_CELLS, offset), axis,
                                   cells)) {
                uint32_t corners[4];
                for (size_t i = 0; i < COUNT_OF(corners); i++) {
                    corners[i] = vertex_of(builder, cells[i]);
                }
                net_add_quad(builder->vertices.items, corners, is_own ? &builder->own : &builder->around);
            }
        }
    }
}

// The sides that start at each vertex, as lists, to find the triangle across an edge.
typedef struct Side {
    uint32_t to, far;
    const struct Side *next;
} Side;

static void list_sides(const IndexList *indices, Side *sides, const Side **by_vertex) {
    for (size_t i = 0; i < indices->count; i++) {
        const uint32_t *corners = indices->items + i - i % 3;
        sides[i] = (Side){corners[(i + 1) % 3], corners[(i + 2) % 3], by_vertex[indices->items[i]]};
        by_vertex[indices->items[i]] = &sides[i];
    }
}

static bool has_area(const Vec3 *vertices, const uint32_t *corners) {
    Vec3 origin = vertices[corners[0]];
    return !vec3_is_zero(
        vec3_cross(vec3_sub(vertices[corners[1]], origin), vec3_sub(vertices[corners[2]], origin)));
}

static void store_triangles(const Builder *builder, SolidChunk *chunk) {
    Side *sides = NEW_ARRAY(Side, builder->own.count + builder->around.count);
    const Side **by_vertex = NEW_ARRAY(const Side *, builder->vertices.count);
    list_sides(&builder->own, sides, by_vertex);
    list_sides(&builder->around, sides + builder->own.count, by_vertex);
    chunk->triangles = NEW_ARRAY(SolidTriangle, builder->own.count / 3);
    for (size_t first = 0; first < builder->own.count; first += 3) {
        const uint32_t *corners = builder->own.items + first;
        if (!has_area(builder->vertices.items, corners)) {
            continue;
        }
        SolidTriangle *triangle = &chunk->triangles[chunk->triangle_count++];
        for (size_t i = 0; i < 3; i++) {
            const Side *back = by_vertex[corners[(i + 1) % 3]];
            while (back && back->to != corners[i]) {
                back = back->next;
            }
            bool has_wing = back && has_area(builder->vertices.items,
                                             (uint32_t[]){corners[i], back->far, corners[(i + 1) % 3]});
            triangle->corners[i] = (uint16_t)corners[i];
            triangle->wings[i] = has_wing ? (uint16_t)back->far : NO_WING;
        }
    }
    free(sides);
    free((void *)by_vertex);
}

static void destroy_chunk(CachedChunk *cached) {
    SolidChunk *chunk = (SolidChunk *)cached;
    free(chunk->vertices);
    free(chunk->triangles);
    free(chunk);
}

static SolidChunk *build_chunk(const DensityField *field, GridIndex index) {
    Builder *builder = NEW(Builder);
    SolidChunk *chunk = NEW(SolidChunk);
    builder->samples = samples_take(
        field, 0, grid_within(index, SOLID_CHUNK_CELLS, (GridIndex){{-2, -2, -2}}), CELL_SIDE + 1);
    if (builder->samples.has_surface) {
        add_quads(builder, index);
        store_triangles(builder, chunk);
    }
    size_t vertex_bytes = chunk->triangle_count > 0 ? builder->vertices.count * sizeof(Vec3) : 0;
    chunk->vertices = memory_copy(builder->vertices.items, vertex_bytes);
    chunk->cached.bytes = sizeof *chunk + vertex_bytes + chunk->triangle_count * sizeof(SolidTriangle);
    chunk->cached.destroy = destroy_chunk;
    samples_free(&builder->samples);
    ARRAY_FREE(&builder->vertices);
    ARRAY_FREE(&builder->own);
    ARRAY_FREE(&builder->around);
    free(builder);
    return chunk;
}

static const SolidChunk *get_chunk(const Terrain *terrain, GridIndex index) {
    const CachedChunk *cached = chunk_cache_find(terrain->solid_chunks, &index, sizeof index);
    if (cached) {
        return (const SolidChunk *)cached;
    }
    SolidChunk *chunk = build_chunk(&terrain->field, index);
    chunk_cache_add(terrain->solid_chunks, &index, sizeof index, &chunk->cached);
    return chunk;
}

typedef ARRAY(GridIndex) ChunkList;

// Adds the chunks that may have a triangle in the box, in a fixed order, unless there are more than `most`.
static void list_chunks(const DensityField *field, Bounds box, double most, ChunkList *chunks) {
    if (!bounds_overlap(box, field->bounds)) {
        return;
    }
    Vec3 corners[] = {bounds_nearest(field->bounds, box.min), bounds_nearest(field->bounds, box.max)};
    int32_t low[3];
    int32_t high[3];
    double count = 1;
    for (int axis = 0; axis < 3; axis++) {
        // A quad reaches a cell to either side of its edge's start.
        low[axis] = (int32_t)floorf(((&corners[0].x)[axis] / field->cell - 1.01F) / SOLID_CHUNK_CELLS);
        high[axis] = (int32_t)floorf(((&corners[1].x)[axis] / field->cell + 1.01F) / SOLID_CHUNK_CELLS);
        count *= high[axis] - low[axis] + 1;
    }
    for (int32_t z = low[2]; count <= most && z <= high[2]; z++) {
        for (int32_t y = low[1]; y <= high[1]; y++) {
            for (int32_t x = low[0]; x <= high[0]; x++) {
                GridIndex chunk = {{x, y, z}};
                if (field_may_have_surface(
                        field, grid_bounds(field, 0, grid_within(chunk, SOLID_CHUNK_CELLS, (GridIndex){{0}}),
                                           SOLID_CHUNK_CELLS))) {
                    ARRAY_PUSH(chunks, chunk);
                }
            }
        }
    }
}

static bool lies_outside(float a, float b, float c, float low, float high) {
    return (a < low && b < low && c < low) || (a > high && b > high && c > high);
}

static void visit_chunk(const SolidChunk *chunk, Bounds box, TriangleVisitor *visit, void *context) {
    for (size_t t = 0; t < chunk->triangle_count; t++) {
        const SolidTriangle *stored = &chunk->triangles[t];
        Vec3 a = chunk->vertices[stored->corners[0]];
        Vec3 b = chunk->vertices[stored->corners[1]];
        Vec3 c = chunk->vertices[stored->corners[2]];
        if (lies_outside(a.x, b.x, c.x, box.min.x, box.max.x) ||
            lies_outside(a.y, b.y, c.y, box.min.y, box.max.y) ||
            lies_outside(a.z, b.z, c.z, box.min.z, box.max.z)) {
            continue;
        }
        SurfaceTriangle triangle = {.corners = {a, b, c}};
        for (size_t i = 0; i < 3; i++) {
            triangle.has_wing[i] = stored->wings[i] != NO_WING;
            triangle.wings[i] = triangle.has_wing[i] ? chunk->vertices[stored->wings[i]] : a;
        }
        visit(context, &triangle);
    }
}

void terrain_visit_triangles(void *source, Bounds box, TriangleVisitor *visit, void *context) {
    const Terrain *terrain = source;
    ChunkList chunks = {0};
    list_chunks(&terrain->field, box, INFINITY, &chunks);
    for (size_t i = 0; i < chunks.count; i++) {
        const SolidChunk *chunk = get_chunk(terrain, chunks.items[i]);
        visit_chunk(chunk, box, visit, context);
        chunk_release(&chunk->cached);
    }
    ARRAY_FREE(&chunks);
}

typedef struct Preparation {
    const Terrain *terrain;
    ChunkList missing;
} Preparation;

static void prepare_chunk(void *context, size_t index, int worker) {
    (void)worker;
    const Preparation *preparation = context;
    chunk_release(&get_chunk(preparation->terrain, preparation->missing.items[index])->cached);
}

void terrain_prepare(const Terrain *terrain, const Bounds *boxes, size_t count, TaskPool *pool) {
    ChunkList wanted = {0};
    for (size_t i = 0; i < count; i++) {
        list_chunks(&terrain->field, boxes[i], MOST_PREPARED_FOR_A_BOX, &wanted);
    }
    Preparation preparation = {terrain};
    Map listed = {0};
    for (size_t i = 0; i < wanted.count; i++) {
        const CachedChunk *cached =
            chunk_cache_find(terrain->solid_chunks, &wanted.items[i], sizeof(GridIndex));
        if (!cached && !map_put(&listed, &wanted.items[i], sizeof(GridIndex), terrain)) {
            ARRAY_PUSH(&preparation.missing, wanted.items[i]);
        }
        chunk_release(cached);
    }
    task_pool_for(pool, preparation.missing.count, prepare_chunk, &preparation);
    chunk_cache_end_round(terrain->solid_chunks);
    map_free(&listed);
    ARRAY_FREE(&wanted);
    ARRAY_FREE(&preparation.missing);
}
