#include "sim/definitions/shape_geometry.h"

#include "sim/assets/hulls.h"

bool shape_adopt_collider(JsonReader *reader, json_t *object, Shape *shape, const Collider *collider,
                          Hash geometry) {
    if (!collider) {
        return json_blame(reader, object, NULL);
    }
    shape->collider = collider;
    shape->unit_mass = collider_mass(collider);
    shape->bounds = shape->type == SHAPE_PLANE ? bounds_empty() : collider_bounds(collider);
    shape->hash = hash_string(geometry, shape_type_name(shape->type));
    return true;
}

static const Collider *primitive_collider(const Shape *shape) {
    switch (shape->type) {
    case SHAPE_BOX:
        return collider_box(shape->size);
    case SHAPE_SPHERE:
        return collider_sphere(shape->radius);
    case SHAPE_CAPSULE:
        return collider_capsule(shape->radius, shape->height);
    case SHAPE_CYLINDER:
        return collider_cylinder(shape->radius, shape->height);
    case SHAPE_CONE:
        return collider_cone(shape->radius, shape->height);
    default:
        return collider_plane();
    }
}

bool shape_finish_primitive(JsonReader *reader, json_t *object, void *target) {
    Shape *shape = target;
    float lengths[] = {shape->size.x, shape->size.y, shape->size.z, shape->radius, shape->height};
    return shape_adopt_collider(reader, object, shape, primitive_collider(shape),
                                hash_bytes(0, lengths, sizeof lengths));
}

float *shape_read_rows(JsonReader *reader, json_t *object, const char *key, size_t *rows, size_t *columns) {
    const json_t *list = json_object_get(object, key);
    if (!json_is_array(json_array_get(list, 0))) {
        json_fail(reader, object, key, "expected a list of lists of numbers");
        return NULL;
    }
    *rows = json_array_size(list);
    *columns = *columns ? *columns : json_array_size(json_array_get(list, 0));
    for (size_t row = 0; row < *rows; row++) {
        size_t length = json_array_size(json_array_get(list, row));
        if (length != *columns) {
            json_fail(reader, object, key, "expected %zu numbers in each item, but item %zu has %zu",
                      *columns, row, length);
            return NULL;
        }
    }
    float *numbers = arena_allocate(reader->arena, *rows * *columns, sizeof *numbers);
    for (size_t i = 0; i < *rows * *columns; i++) {
        const json_t *row = json_array_get(list, i / *columns);
        const json_t *number = json_array_get(row, i % *columns);
        if (!json_is_number(number) || fabs(json_number_value(number)) > SCENE_MAX_MAGNITUDE) {
            json_fail(reader, row, NULL, "item %zu must be a number of at most %g in size", i % *columns,
                      SCENE_MAX_MAGNITUDE);
            return NULL;
        }
        numbers[i] = (float)json_number_value(number);
    }
    return numbers;
}

static bool check_placed_size(JsonReader *reader, json_t *object, const Model *model,
                              const ModelTransform *transform) {
    Bounds bounds = model_transform_bounds(transform, model->bounds);
    float reach = MAX(vec3_length(bounds.min), vec3_length(bounds.max));
    return reach <= SCENE_MAX_MAGNITUDE ||
           json_fail(reader, object, NULL, "at this scale it is larger than %g m", SCENE_MAX_MAGNITUDE);
}

static void place_points(const ModelTransform *transform, const Vec3 *points, size_t count, Vec3 *placed) {
    for (size_t i = 0; i < count; i++) {
        placed[i] = model_transform_point(transform, points[i]);
    }
}

bool shape_finish_hull(JsonReader *reader, json_t *object, void *target) {
    Shape *shape = target;
    if (!json_object_get(object, "points") == !json_object_get(object, "file")) {
        return json_fail(reader, object, NULL, "give either \"points\" or \"file\"");
    }
    const Vec3 *points;
    size_t count = 0;
    const Model *model = &(Model){0};
    if (json_object_get(object, "points")) {
        points = (const Vec3 *)shape_read_rows(reader, object, "points", &count, &(size_t){3});
    } else {
        const Asset *hull = scene_read_asset(reader, object, "file", ASSET_HULL);
        if (!hull) {
            return false;
        }
        shape->file = hull->hulls->model;
        model = shape->file->model;
        points = hull->hulls->items[0].points;
        count = hull->hulls->items[0].point_count;
    }
    ModelTransform transform = model_transform(model, shape->placement);
    if (!points || !check_placed_size(reader, object, model, &transform)) {
        return false;
    }
    Vec3 *placed = arena_allocate(reader->arena, count, sizeof *placed);
    place_points(&transform, points, count, placed);
    shape->points = (List){placed, count};
    return shape_adopt_collider(reader, object, shape, collider_hull(placed, count, reader->error),
                                hash_bytes(0, placed, count * sizeof *placed));
}

static const Collider *triangles_collider(const Model *model, const ModelTransform *transform, Error *error) {
    if (model->primitive != MODEL_TRIANGLES) {
        error_set(error, ERROR_INVALID, "this model has lines, not faces, so nothing can collide with it");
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
    const Collider *collider =
        collider_mesh(vertices, model->vertex_count, indices, model->index_count / 3, error);
    free(vertices);
    free(indices);
    return collider;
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

bool shape_finish_mesh(JsonReader *reader, json_t *object, void *target) {
    Shape *shape = target;
    if (!json_object_get(object, "file")) {
        return json_fail(reader, object, NULL, "\"file\" is missing; a mesh needs it");
    }
    const Asset *asset =
        scene_read_asset(reader, object, "file", shape->decompose ? ASSET_DECOMPOSITION : ASSET_MODEL);
    if (!asset) {
        return false;
    }
    shape->file = shape->decompose ? asset->hulls->model : asset;
    const Model *model = shape->file->model;
    ModelTransform transform = model_transform(model, shape->placement);
    if (!check_placed_size(reader, object, model, &transform)) {
        return false;
    }
    Hash hash =
        hash_bytes(hash_u64(model->shape_hash, transform.y_up), &transform.scale, sizeof transform.scale);
    if (!shape->decompose) {
        return shape_adopt_collider(reader, object, shape,
                                    triangles_collider(model, &transform, reader->error), hash);
    }
    const Collider *pieces = pieces_collider(asset->hulls, &transform, reader->error);
    if (!shape_adopt_collider(reader, object, shape, pieces, hash_u64(hash, asset->hulls->shape_hash))) {
        return false;
    }
    take_mass_from_mesh(shape, &transform);
    return true;
}

bool shape_finish_compound(JsonReader *reader, json_t *object, void *target) {
    Shape *shape = target;
    const ShapeChild *children = shape->children.items;
    for (size_t i = 0; i < shape->children.count; i++) {
        if (!children[i].shape->collider) {
            return json_fail(reader, object, "children",
                             "child %zu has nothing that collides; make it a \"visual\"", i);
        }
    }
    ColliderChild *parts = NEW_ARRAY(ColliderChild, shape->children.count);
    Hash hash = 0;
    for (size_t i = 0; i < shape->children.count; i++) {
        parts[i] = (ColliderChild){children[i].shape->collider, children[i].pose};
        hash = hash_bytes(hash_u64(hash, children[i].shape->hash), &children[i].pose, sizeof(Pose));
    }
    const Collider *collider = collider_compound(parts, shape->children.count, reader->error);
    free(parts);
    return shape_adopt_collider(reader, object, shape, collider, hash);
}
