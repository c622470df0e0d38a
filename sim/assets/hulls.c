// Stored hulls: u32 version and count, then the points and the indices of each, both after a u32 count.
#include "sim/assets/hulls.h"

#include "sim/assets/convex_parts.h"
#include "sim/assets/model.h"
#include "sim/assets/record.h"

enum {
    HULLS_VERSION = 1,
    LEAST_HULL_BYTES = 20
};

static bool decode_hull(Cursor *cursor, Hull *hull) {
    hull->point_count = cursor_count(cursor, sizeof(Vec3));
    hull->points = cursor_bytes(cursor, hull->point_count * sizeof(Vec3));
    hull->index_count = cursor_count(cursor, sizeof(uint32_t));
    hull->indices = cursor_bytes(cursor, hull->index_count * sizeof(uint32_t));
    bool ok = !cursor->failed && hull->point_count > 0 && hull->point_count <= HULL_MAX_POINTS &&
              hull->index_count % 3 == 0;
    for (uint32_t i = 0; i < hull->point_count && ok; i++) {
        ok = vec3_is_finite(hull->points[i]);
    }
    for (uint32_t i = 0; i < hull->index_count && ok; i++) {
        ok = hull->indices[i] < hull->point_count;
    }
    return ok;
}

bool hulls_decode(AssetRecord *record, Cursor *cursor, const WorldLimits *limits, Error *error) {
    (void)limits; // its model has been checked
    Asset *asset = &record->asset;
    Hulls *hulls = arena_allocate(&record->arena, 1, sizeof *hulls);
    bool ok = cursor_u32(cursor) == HULLS_VERSION && asset->dependency_count == 1;
    hulls->count = cursor_count(cursor, LEAST_HULL_BYTES);
    Hull *items = arena_allocate(&record->arena, hulls->count, sizeof *items);
    for (uint32_t i = 0; i < hulls->count && ok; i++) {
        ok = decode_hull(cursor, &items[i]);
        hulls->shape_hash =
            ok ? hash_bytes(hulls->shape_hash, items[i].points, items[i].point_count * sizeof(Vec3)) : 0;
    }
    if (!ok || hulls->count == 0 || (asset->kind == ASSET_HULL && hulls->count != 1)) {
        return asset_damaged(error);
    }
    hulls->model = asset->dependencies[0];
    hulls->items = items;
    asset->hulls = hulls;
    return true;
}

static void encode_hulls(ConvexHullList *hulls, Buffer *bytes) {
    buffer_put_u32(bytes, HULLS_VERSION);
    buffer_put_u32(bytes, (uint32_t)hulls->count);
    for (ConvexHull *hull = hulls->items; hull < hulls->items + hulls->count; hull++) {
        buffer_put_u32(bytes, (uint32_t)hull->points.count);
        buffer_append(bytes, hull->points.items, hull->points.count * sizeof(Vec3));
        buffer_put_u32(bytes, (uint32_t)hull->indices.count);
        for (size_t i = 0; i < hull->indices.count; i++) {
            buffer_put_u32(bytes, hull->indices.items[i]);
        }
    }
}

static ConvexHull hull_of_model(const Model *model) {
    Vec3 *positions = NEW_ARRAY(Vec3, model->vertex_count);
    for (uint32_t i = 0; i < model->vertex_count; i++) {
        positions[i] = model->vertices[i].position;
    }
    ConvexHull hull = convex_hull_create(positions, model->vertex_count, HULL_MAX_POINTS);
    free(positions);
    return hull;
}

void hulls_compute(AssetKind kind, const Model *model, Buffer *bytes) {
    ConvexHullList hulls = {0};
    if (kind == ASSET_DECOMPOSITION && model_convex_parts(model, &hulls) != PARTS_CONVEX) {
        decompose(model, &hulls);
    }
    if (hulls.count == 0) {
        ARRAY_PUSH(&hulls, hull_of_model(model));
    }
    encode_hulls(&hulls, bytes);
    for (size_t i = 0; i < hulls.count; i++) {
        convex_hull_free(&hulls.items[i]);
    }
    ARRAY_FREE(&hulls);
}
