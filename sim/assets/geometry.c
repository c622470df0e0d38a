#include "sim/assets/geometry.h"

#include <string.h>

#define CREASE_COSINE 0.77f // faces that meet at 40 degrees or more keep a sharp edge
#define EMPTY_SLOT UINT32_MAX

enum {
    // Smoothing costs the square of the faces around a point. So many mean the hub of a flat fan.
    MOST_SMOOTHED_FACES = 128
};

// Finds earlier vertices by their first `key_size` bytes.
typedef struct VertexTable {
    uint32_t *slots;
    size_t mask, key_size;
} VertexTable;

static VertexTable table_create(size_t most_entries, size_t key_size) {
    size_t capacity = 16;
    while (capacity < most_entries + most_entries / 4) {
        capacity *= 2;
    }
    VertexTable table = {memory_resize(NULL, capacity, sizeof(uint32_t)), capacity - 1, key_size};
    memset(table.slots, 0xff, capacity * sizeof(uint32_t));
    return table;
}

// The slot that holds the index of an equal vertex, or the empty one where it belongs.
static uint32_t *table_slot(const VertexTable *table, const ModelVertex *vertices,
                            const ModelVertex *vertex) {
    size_t at = hash_bytes(0, vertex, table->key_size) & table->mask;
    while (table->slots[at] != EMPTY_SLOT &&
           memcmp(&vertices[table->slots[at]], vertex, table->key_size) != 0) {
        at = (at + 1) & table->mask;
    }
    return &table->slots[at];
}

// A number for each vertex, the same where positions are equal: the index of the first such vertex. The
// caller frees the array.
static uint32_t *geometry_position_ids(const Model *model) {
    uint32_t *ids = NEW_ARRAY(uint32_t, model->vertex_count);
    VertexTable table = table_create(model->vertex_count, sizeof(Vec3));
    for (uint32_t i = 0; i < model->vertex_count; i++) {
        uint32_t *slot = table_slot(&table, model->vertices, &model->vertices[i]);
        if (*slot == EMPTY_SLOT) {
            *slot = i;
        }
        ids[i] = *slot;
    }
    free(table.slots);
    return ids;
}

// The faces around each position, for computing normals.
typedef struct Surroundings {
    uint32_t *position_ids;
    uint32_t *starts; // by position id, into `faces`; one more ends the last
    uint32_t *faces;
    Vec3 *normals; // by face, of unit length or zero
    float *areas;
} Surroundings;

static void measure_faces(const Model *model, Surroundings *around) {
    uint32_t face_count = model->index_count / 3;
    around->normals = NEW_ARRAY(Vec3, face_count);
    around->areas = NEW_ARRAY(float, face_count);
    for (size_t face = 0; face < face_count; face++) {
        const uint32_t *corners = model->indices + 3 * face;
        Vec3 origin = model->vertices[corners[0]].position;
        Vec3 cross = vec3_cross(vec3_sub(model->vertices[corners[1]].position, origin),
                                vec3_sub(model->vertices[corners[2]].position, origin));
        around->normals[face] = vec3_normalize(cross);
        around->areas[face] = vec3_length(cross);
    }
}

static Surroundings surroundings_create(const Model *model) {
    Surroundings around = {.position_ids = geometry_position_ids(model),
                           .starts = NEW_ARRAY(uint32_t, (size_t)model->vertex_count + 1),
                           .faces = NEW_ARRAY(uint32_t, model->index_count)};
    for (uint32_t i = 0; i < model->index_count; i++) {
        around.starts[around.position_ids[model->indices[i]]]++;
    }
    for (uint32_t i = 0; i < model->vertex_count; i++) {
        around.starts[i + 1] += around.starts[i];
    }
    // Each entry now marks the end of its run, and filling the run backwards leaves it at the start.
    for (uint32_t i = 0; i < model->index_count; i++) {
        around.faces[--around.starts[around.position_ids[model->indices[i]]]] = i / 3;
    }
    measure_faces(model, &around);
    return around;
}

static void surroundings_free(Surroundings *around) {
    free(around->position_ids);
    free(around->starts);
    free(around->faces);
    free(around->normals);
    free(around->areas);
}

static Vec3 smooth_normal(const Surroundings *around, uint32_t vertex, uint32_t face) {
    const uint32_t *run = around->starts + around->position_ids[vertex];
    Vec3 own = around->normals[face];
    Vec3 sum = {0};
    for (uint32_t i = run[0]; i < run[1] && run[1] - run[0] <= MOST_SMOOTHED_FACES; i++) {
        uint32_t other = around->faces[i];
        if (vec3_dot(own, around->normals[other]) > CREASE_COSINE) {
            sum = vec3_add(sum, vec3_scale(around->normals[other], around->areas[other]));
        }
    }
    Vec3 candidates[] = {vec3_normalize(sum), own};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        if (vec3_is_finite(candidates[i]) && !vec3_is_zero(candidates[i])) {
            return candidates[i];
        }
    }
    return vec3_make(0, 0, 1);
}

void geometry_weld(const Model *model, VertexList *vertices, uint32_t *indices) {
    Surroundings around = {0};
    VertexTable table = table_create(model->index_count, sizeof(ModelVertex));
    for (uint32_t i = 0; i < model->index_count; i++) {
        ModelVertex vertex = model->vertices[model->indices[i]];
        if (vec3_is_zero(vertex.normal)) {
            if (!around.faces) {
                around = surroundings_create(model);
            }
            vertex.normal = smooth_normal(&around, model->indices[i], i / 3);
        }
        uint32_t *slot = table_slot(&table, vertices->items, &vertex);
        if (*slot == EMPTY_SLOT) {
            *slot = (uint32_t)vertices->count;
            ARRAY_PUSH(vertices, vertex);
        }
        indices[i] = *slot;
    }
    free(table.slots);
    surroundings_free(&around);
}

// Where each edge is run once in each direction, the hashes of the edges and of their reverses cancel. A
// surface that is inside out does so too, which its volume tells.
bool geometry_is_closed(const Model *model) {
    if (model->primitive != MODEL_TRIANGLES) {
        return false;
    }
    uint32_t *ids = geometry_position_ids(model);
    Vec3 origin = model->vertices[0].position;
    Hash balance = 0;
    double volume = 0;
    for (const uint32_t *face = model->indices; face < model->indices + model->index_count; face += 3) {
        Vec3 corners[3];
        for (int i = 0; i < 3; i++) {
            uint64_t from = ids[face[i]];
            uint64_t to = ids[face[(i + 1) % 3]];
            balance += hash_u64(0, from << 32 | to) - hash_u64(0, to << 32 | from);
            corners[i] = vec3_sub(model->vertices[from].position, origin);
        }
        volume += vec3_dot(corners[0], vec3_cross(corners[1], corners[2]));
    }
    free(ids);
    return balance == 0 && volume > 0;
}

Hash geometry_shape_hash(const Model *model) {
    enum {
        BATCH = 1024
    };
    Vec3 positions[BATCH];
    Hash hash = hash_u64(0, model->primitive);
    for (size_t first = 0; first < model->index_count; first += BATCH) {
        size_t count = MIN((size_t)BATCH, model->index_count - first);
        for (size_t i = 0; i < count; i++) {
            positions[i] = model->vertices[model->indices[first + i]].position;
        }
        hash = hash_bytes(hash, positions, count * sizeof(Vec3));
    }
    return hash;
}
