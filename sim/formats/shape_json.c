#include "sim/formats/shape_json.h"

#include "sim/formats/model_placement_json.h"

#define RADIUS_FIELD                                                                                         \
    {                                                                                                        \
        "radius", FIELD_FLOAT, offsetof(Shape, radius), .required = true, .range = LENGTH_RANGE,             \
                                                        .help = "Metres"                                     \
    }
static const Field box_fields[] = {
    {"size", FIELD_FLOATS, offsetof(Shape, size), .required = true, .count = 3, .range = LENGTH_RANGE,
     .help = "Full extents"},
    {0},
};

static const Field sphere_fields[] = {RADIUS_FIELD, {0}};

static const Field capsule_fields[] = {
    RADIUS_FIELD,
    {"height", FIELD_FLOAT, offsetof(Shape, height), .required = true,
     .range = BETWEEN(0, SCENE_MAX_MAGNITUDE), .help = "Of the straight part, along Z"},
    {0},
};

static const Field cylinder_fields[] = {
    RADIUS_FIELD,
    {"height", FIELD_FLOAT, offsetof(Shape, height), .required = true, .range = LENGTH_RANGE,
     .help = "Along Z"},
    {0},
};

static const Field hull_fields[] = {
    {"points", FIELD_LATER, .json_schema = NUMBER_ROWS, .help = "A list of [x, y, z]"},
    FILE_FIELD("A mesh file, which collides as its convex hull and draws as it is"),
    MODEL_PLACEMENT_FIELDS(offsetof(Shape, placement)),
    {0},
};

static const Field mesh_fields[] = {
    FILE_FIELD("An OBJ, glTF, GLB, STL, PLY, COLLADA, FBX or 3MF file"),
    MODEL_PLACEMENT_FIELDS(offsetof(Shape, placement)),
    {"decompose", FIELD_BOOL, offsetof(Shape, decompose),
     .help = "Collide as convex pieces; the default for a dynamic body"},
    {0},
};

static const Field child_fields[] = {
    {"shape", FIELD_CUSTOM, offsetof(ShapeChild, shape), .required = true, .read = shape_read_field,
     .schema = &shape_schema, .help = "Its geometry"},
    POSE_FIELDS(offsetof(ShapeChild, pose)),
    {0},
};

static const Schema child_schema = {"compound_child", child_fields, sizeof(ShapeChild),
                                    .defaults = &(ShapeChild){.pose.rotation.w = 1}};

static const Field compound_fields[] = {
    {"children", FIELD_LIST, offsetof(Shape, children), .required = true, .schema = &child_schema,
     .help = "Shapes with poses"},
    {0},
};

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

bool shape_finish(JsonReader *reader, json_t *object, void *target) {
    return shape_build(target, reader->arena, reader->error) || json_blame(reader, object, NULL);
}

static bool finish_hull(JsonReader *reader, json_t *object, void *target) {
    Shape *shape = target;
    if (json_has(object, "points") == json_has(object, "file")) {
        return json_fail(reader, object, NULL, "give either \"points\" or \"file\"");
    }
    if (json_has(object, "points") && json_has(object, "node")) {
        return json_fail(reader, object, "node", "this goes with a \"file\"");
    }
    if (json_has(object, "points")) {
        shape->points.items = shape_read_rows(reader, object, "points", &shape->points.count, &(size_t){3});
    } else {
        shape->asset = scene_read_asset(reader, object, "file", ASSET_HULL);
    }
    return (shape->points.items || shape->asset) && shape_finish(reader, object, shape);
}

static bool finish_mesh(JsonReader *reader, json_t *object, void *target) {
    Shape *shape = target;
    if (!json_has(object, "file")) {
        return json_fail(reader, object, NULL, "\"file\" is missing; a mesh needs it");
    }
    shape->asset =
        scene_read_asset(reader, object, "file", shape->decompose ? ASSET_DECOMPOSITION : ASSET_MODEL);
    return shape->asset && shape_finish(reader, object, shape);
}

static bool finish_compound(JsonReader *reader, json_t *object, void *target) {
    return shape_build(target, reader->arena, reader->error) || json_blame(reader, object, "children");
}

const Schema plane_shape_schema = {
    .tag = "plane", .finish = shape_finish, .help = "The body's z = 0, solid below"};
const Schema box_shape_schema = {.tag = "box", .fields = box_fields, .finish = shape_finish};
const Schema sphere_shape_schema = {.tag = "sphere", .fields = sphere_fields, .finish = shape_finish};
const Schema capsule_shape_schema = {.tag = "capsule", .fields = capsule_fields, .finish = shape_finish};
const Schema cylinder_shape_schema = {.tag = "cylinder", .fields = cylinder_fields, .finish = shape_finish};
const Schema cone_shape_schema = {.tag = "cone", .fields = cylinder_fields, .finish = shape_finish};
const Schema hull_shape_schema = {.tag = "hull", .fields = hull_fields, .finish = finish_hull};
const Schema mesh_shape_schema = {.tag = "mesh", .fields = mesh_fields, .finish = finish_mesh};
const Schema compound_shape_schema = {
    .tag = "compound", .fields = compound_fields, .finish = finish_compound};

#define SHAPE_VARIANT(type, name, build) [type] = &name##_shape_schema,
static const Schema *const variants[] = {SHAPE_TYPES(SHAPE_VARIANT) NULL};

const Schema shape_schema = {"shape",           NULL,
                             sizeof(Shape),     .variants = variants,
                             .tag_key = "type", .tag_offset = offsetof(Shape, type)};

static const Shape *read_new_shape(JsonReader *reader, json_t *object) {
    Shape *shape = NEW(Shape);
    if (!json_read_owned(reader, &shape_schema, object, shape, &shape->arena)) {
        shape_release(shape);
        return NULL;
    }
    shape->source = source_keep(&shape->arena, object);
    shape->stored_text = json_tree_text(object);
    shape->text_hash = hash_string(0, shape->stored_text);
    return shape;
}

static void remember(Map *shapes, Hash key, const Shape *shape) {
    shape_release(map_put(shapes, &key, sizeof key, shape_retain(shape)));
}

const Shape *shape_read(JsonReader *reader, json_t *object) {
    Map *shapes = &scene_reader_of(reader)->shapes;
    Hash key = scene_reader_key(reader, object);
    const Shape *shape = shape_retain(map_get(shapes, &key, sizeof key));
    if (!shape) {
        shape = read_new_shape(reader, object);
        if (!shape) {
            return NULL;
        }
        remember(shapes, key, shape);
        remember(shapes, shape->text_hash, shape);
    } else if (key != shape->text_hash && object != source_json(shape->source)) {
        // This copy still has paths where the shared one has pins.
        json_object_update(object, source_json(shape->source));
    }
    arena_defer(reader->arena, shape_release_any, shape);
    return shape;
}

bool shape_read_field(JsonReader *reader, const Field *field, json_t *object, void *target) {
    json_t *value = json_object_get(object, field->key);
    if (!json_is_object(value)) {
        return json_fail(reader, object, field->key,
                         "expected an object such as {\"type\": \"box\", \"size\": [1, 1, 1]}, not %s",
                         json_type_name(value));
    }
    const Shape *shape = shape_read(reader, value);
    *(const Shape **)target = shape;
    return shape != NULL;
}
