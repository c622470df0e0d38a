// Gives each type of shape its collider, bounds, mass and hash.
#include "base/attempt.h"
#include "base/memory_reserve.h"
#include "sim/assets/hulls.h"
#include "sim/definitions/shape.h"
#include "sim/math/bounds.h"

typedef struct ShapeBuild {
    Shape *shape;
    Arena *arena;
    Error *error;
} ShapeBuild;

// `geometry` is the hash of what the type's own fields say. A NULL collider has set the error.
static bool adopt_collider(Shape *shape, const Collider *collider, Hash geometry) {
    if (!collider) {
        return false;
    }
    shape->collider = collider;
    shape->unit_mass = collider_mass(collider);
    shape->bounds = shape->type == SHAPE_PLANE ? bounds_empty() : collider_bounds(collider);
    shape->hash = hash_string(geometry, shape_type_name(shape->type));
    return true;
}

static bool check_lengths(ShapeBuild build, const char *what, const float *lengths, size_t count) {
    return require_numbers(what, lengths, count, SHAPE_MIN_LENGTH, SCENE_MAX_MAGNITUDE, build.error);
}

static Hash hash_lengths(Vec3 size, float radius, float height) {
    float lengths[] = {size.x, size.y, size.z, radius, height};
    return hash_bytes(0, lengths, sizeof lengths);
}

static bool build_plane(ShapeBuild build) {
    return adopt_collider(build.shape, collider_plane(), hash_lengths((Vec3){0}, 0, 0));
}

static bool build_box(ShapeBuild build) {
    Vec3 size = build.shape->size;
    return check_lengths(build, "size", &size.x, 3) &&
           adopt_collider(build.shape, collider_box(size), hash_lengths(size, 0, 0));
}

static bool build_sphere(ShapeBuild build) {
    float radius = build.shape->radius;
    return check_lengths(build, "radius", &radius, 1) &&
           adopt_collider(build.shape, collider_sphere(radius), hash_lengths((Vec3){0}, radius, 0));
}

static bool build_round(ShapeBuild build, double least_height,
                        Collider *(*make)(float radius, float height)) {
    Shape *shape = build.shape;
    return check_lengths(build, "radius", &shape->radius, 1) &&
           require_numbers("height", &shape->height, 1, least_height, SCENE_MAX_MAGNITUDE, build.error) &&
           adopt_collider(shape, make(shape->radius, shape->height),
                          hash_lengths((Vec3){0}, shape->radius, shape->height));
}

static bool build_capsule(ShapeBuild build) {
    return build_round(build, 0, collider_capsule);
}

static bool build_cylinder(ShapeBuild build) {
    return build_round(build, SHAPE_MIN_LENGTH, collider_cylinder);
}

static bool build_cone(ShapeBuild build) {
    return build_round(build, SHAPE_MIN_LENGTH, collider_cone);
}

static bool check_placed_size(const Model *model, const ModelTransform *transform, Error *error) {
    Bounds bounds = model_transform_bounds(transform, model->bounds);
    float reach = MAX(vec3_length(bounds.min), vec3_length(bounds.max));
    return reach <= SCENE_MAX_MAGNITUDE ||
           error_set(error, ERROR_INVALID, "at this scale it is larger than %g m", SCENE_MAX_MAGNITUDE);
}

static void place_points(const ModelTransform *transform, const Vec3 *points, size_t count, Vec3 *placed) {
    for (size_t i = 0; i < count; i++) {
        placed[i] = model_transform_point(transform, points[i]);
    }
}

typedef struct MeshBuild {
    const Model *model;
    const Vec3 *vertices;
    const uint32_t *indices;
    Error *error;
    const Collider *collider;
} MeshBuild;

static void build_triangles(void *context) {
    MeshBuild *mesh = context;
    mesh->collider = collider_mesh(mesh->vertices, mesh->model->vertex_count, mesh->indices,
                                   mesh->model->index_count / 3, mesh->error);
}

static const Collider *triangles_collider(const Model *model, const ModelTransform *transform, Error *error) {
    if (model->primitive != MODEL_TRIANGLES) {
        error_set(error, ERROR_INVALID, "this model has lines, not faces, so nothing can collide with it");
        return NULL;
    }
    if (!memory_check_large(model->vertex_count * sizeof(Vec3) + model->index_count * sizeof(uint32_t),
                            error)) {
        return NULL;
    }
    Vec3 *vertices = NEW_ARRAY(Vec3, model->vertex_count);
    for (size_t i = 0; i < model->vertex_count; i++) {
        vertices[i] = model_transform_point(transform, model->vertices[i].position);
    }
    uint32_t *indices = memory_copy(model->indices, model->index_count * sizeof *indices);
    for (size_t i = 0; transform->mirrors && i < model->index_count; i += 3) {
        indices[i] = model->indices[i + 1];
        indices[i + 1] = model->indices[i];
    }
    MeshBuild mesh = {model, vertices, indices, error};
    attempt_run(build_triangles, &mesh, NULL, error);
    free(vertices);
    free(indices);
    return mesh.collider;
}

static const Collider *pieces_collider(const Hulls *hulls, const ModelTransform *transform, Error *error) {
    ColliderChild *pieces = NEW_ARRAY(ColliderChild, hulls->count);
    size_t count = 0;
    for (size_t i = 0; i < hulls->count; i++) {
        Vec3 placed[HULL_MAX_POINTS];
        place_points(transform, hulls->items[i].points, hulls->items[i].point_count, placed);
        // A flat piece has no volume to collide with, and its neighbours cover it.
        pieces[count] =
            (ColliderChild){collider_hull(placed, hulls->items[i].point_count, error), pose_identity()};
        count += pieces[count].collider != NULL;
    }
    const Collider *collider = count > 0 ? collider_compound(pieces, count, error) : NULL;
    for (size_t i = 0; i < count; i++) {
        collider_release(pieces[i].collider);
    }
    free(pieces);
    return collider;
}

// The pieces bulge and overlap, so the mesh's own volume is the truer one if it has one.
static void take_mass_from_mesh(Shape *shape, const ModelTransform *transform) {
    const Model *model = shape->file->model;
    const Collider *mesh = model->is_closed ? triangles_collider(model, transform, NULL) : NULL;
    if (mesh && collider_mass(mesh).mass > 0) {
        shape->unit_mass = collider_mass(mesh);
    }
    collider_release(mesh);
}

static bool build_hull(ShapeBuild build) {
    Shape *shape = build.shape;
    const Vec3 *points = shape->points.items;
    size_t count = shape->points.count;
    const Model *model = &(Model){0};
    if (shape->asset) {
        if (shape->asset->kind != ASSET_HULL) {
            return error_set(build.error, ERROR_INVALID, "a hull's asset must be a hull");
        }
        shape->file = shape->asset->hulls->model;
        model = shape->file->model;
        points = shape->asset->hulls->items[0].points;
        count = shape->asset->hulls->items[0].point_count;
    }
    ModelTransform transform = model_transform(model, shape->placement);
    if (!check_placed_size(model, &transform, build.error)) {
        return false;
    }
    Vec3 *placed = arena_allocate(build.arena, count, sizeof *placed);
    place_points(&transform, points, count, placed);
    shape->points = (List){placed, count};
    return adopt_collider(shape, collider_hull(placed, count, build.error),
                          hash_bytes(0, placed, count * sizeof *placed));
}

static bool build_mesh(ShapeBuild build) {
    Shape *shape = build.shape;
    const Asset *asset = shape->asset;
    if (!asset || (asset->kind != ASSET_MODEL && asset->kind != ASSET_DECOMPOSITION)) {
        return error_set(build.error, ERROR_INVALID, "a mesh needs a model or a decomposition as its asset");
    }
    shape->decompose = asset->kind == ASSET_DECOMPOSITION;
    shape->file = shape->decompose ? asset->hulls->model : asset;
    const Model *model = shape->file->model;
    ModelTransform transform = model_transform(model, shape->placement);
    if (!check_placed_size(model, &transform, build.error)) {
        return false;
    }
    Hash hash =
        hash_bytes(hash_u64(model->shape_hash, transform.y_up), &transform.scale, sizeof transform.scale);
    if (!shape->decompose) {
        return adopt_collider(shape, triangles_collider(model, &transform, build.error), hash);
    }
    const Collider *pieces = pieces_collider(asset->hulls, &transform, build.error);
    if (!adopt_collider(shape, pieces, hash_u64(hash, asset->hulls->shape_hash))) {
        return false;
    }
    take_mass_from_mesh(shape, &transform);
    return true;
}

static bool build_heightfield(ShapeBuild build) {
    const Heightfield *field = &build.shape->heightfield;
    if (field->rows < 2 || field->columns < 2) {
        return error_set(build.error, ERROR_INVALID, "a heightfield needs at least 2 rows of 2 heights");
    }
    if (!check_lengths(build, "size", field->size, 2)) {
        return false;
    }
    size_t rows = (size_t)field->rows;
    size_t columns = (size_t)field->columns;
    Hash hash = hash_bytes(hash_bytes(columns, field->size, sizeof field->size), field->heights,
                           rows * columns * sizeof(float));
    const Collider *collider =
        collider_heightfield(field->heights, rows, columns, field->size[0], field->size[1], build.error);
    return adopt_collider(build.shape, collider, hash);
}

static bool build_compound(ShapeBuild build) {
    const ShapeChild *children = build.shape->children.items;
    size_t count = build.shape->children.count;
    for (size_t i = 0; i < count; i++) {
        if (!children[i].shape->collider) {
            return error_set(build.error, ERROR_INVALID,
                             "child %zu has nothing that collides; make it a \"visual\"", i);
        }
    }
    ColliderChild *parts = NEW_ARRAY(ColliderChild, count);
    Hash hash = 0;
    for (size_t i = 0; i < count; i++) {
        parts[i] = (ColliderChild){children[i].shape->collider, children[i].pose};
        hash = hash_bytes(hash_u64(hash, children[i].shape->hash), &children[i].pose, sizeof(Pose));
    }
    const Collider *collider = collider_compound(parts, count, build.error);
    free(parts);
    return adopt_collider(build.shape, collider, hash);
}

#define SHAPE_ENTRY(type, name, build) [type] = {#name, build},
static const struct {
    const char *name;
    bool (*build)(ShapeBuild build);
} shape_types[] = {SHAPE_TYPES(SHAPE_ENTRY)};

bool shape_build(Shape *shape, Arena *arena, Error *error) {
    if ((size_t)shape->type >= COUNT_OF(shape_types) || !shape_types[shape->type].build) {
        return error_set(error, ERROR_INVALID, "a shape of this type can only be read from a document");
    }
    return shape_types[shape->type].build((ShapeBuild){shape, arena, error});
}

const char *shape_type_name(ShapeType type) {
    return shape_types[type].name;
}
