#include "sim/definitions/shape.h"

#include "sim/definitions/shape_geometry.h"
#include "sim/features/generate/lsystem.h"
#include "sim/features/terrain/terrain.h"

// Smaller than this, a shape is lost in float32 rounding a few metres from the origin.
#define LENGTH_RANGE BETWEEN(1e-6, SCENE_MAX_MAGNITUDE)
#define RADIUS_FIELD                                                                                         \
    {                                                                                                        \
        "radius", FIELD_FLOAT, offsetof(Shape, radius), .required = true, .range = LENGTH_RANGE,             \
                                                        .help = "Metres"                                     \
    }
#define FILE_FIELD(text)                                                                                     \
    { "file", FIELD_LATER, .json_schema = "{\"type\":\"string\"}", .help = text }
#define NUMBER_ROWS "{\"type\":\"array\",\"items\":{\"type\":\"array\",\"items\":{\"type\":\"number\"}}}"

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
    FILE_FIELD("An OBJ, glTF, GLB, STL, PLY or COLLADA file"),
    MODEL_PLACEMENT_FIELDS(offsetof(Shape, placement)),
    {"decompose", FIELD_BOOL, offsetof(Shape, decompose),
     .help = "Collide as convex pieces; the default for a dynamic body"},
    {0},
};

static const Field heightfield_fields[] = {
    {"heights", FIELD_LATER, .json_schema = NUMBER_ROWS,
     .help = "Rows of metres; row 0 is at -Y, and column 0 at -X"},
    FILE_FIELD("A grey image, seen from above with +Y at its top"),
    {"size", FIELD_FLOATS, offsetof(Shape, heightfield.size), .required = true, .count = 2,
     .range = LENGTH_RANGE, .help = "Extents in X and Y"},
    {"noise", FIELD_LATER, .schema = &noise_layer_schema, .json_schema = NOISE_LAYERS_SCHEMA,
     .help = "Layers that add up to its heights"},
    {"resolution", FIELD_LATER, .json_schema = JSON_SCHEMA_NUMBERS(2),
     .help = "With noise: the columns and rows (129, 129)"},
    {"range", FIELD_LATER, .json_schema = JSON_SCHEMA_NUMBERS(2),
     .help = "The heights of an image's black and white (0 and 1)"},
    {"scale", FIELD_LATER, .json_schema = "{\"type\":\"number\"}", .help = "Multiplies the heights"},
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

static const Schema *const variants[] = {
    [SHAPE_PLANE] =
        &(Schema){.tag = "plane", .finish = shape_finish_primitive, .help = "The body's z = 0, solid below"},
    [SHAPE_BOX] = &(Schema){.tag = "box", .fields = box_fields, .finish = shape_finish_primitive},
    [SHAPE_SPHERE] = &(Schema){.tag = "sphere", .fields = sphere_fields, .finish = shape_finish_primitive},
    [SHAPE_CAPSULE] = &(Schema){.tag = "capsule", .fields = capsule_fields, .finish = shape_finish_primitive},
    [SHAPE_CYLINDER] =
        &(Schema){.tag = "cylinder", .fields = cylinder_fields, .finish = shape_finish_primitive},
    [SHAPE_CONE] = &(Schema){.tag = "cone", .fields = cylinder_fields, .finish = shape_finish_primitive},
    [SHAPE_HULL] = &(Schema){.tag = "hull", .fields = hull_fields, .finish = shape_finish_hull},
    [SHAPE_MESH] = &(Schema){.tag = "mesh", .fields = mesh_fields, .finish = shape_finish_mesh},
    [SHAPE_HEIGHTFIELD] =
        &(Schema){.tag = "heightfield", .fields = heightfield_fields, .finish = shape_finish_heightfield},
    [SHAPE_COMPOUND] =
        &(Schema){.tag = "compound", .fields = compound_fields, .finish = shape_finish_compound},
    [SHAPE_TERRAIN] = &terrain_shape_schema,
    // These turn into one of the types above.
    &lsystem_shape_schema,
    NULL,
};

const Schema shape_schema = {"shape",           NULL,
                             sizeof(Shape),     .variants = variants,
                             .tag_key = "type", .tag_offset = offsetof(Shape, type)};

static const Shape *shape_build(JsonReader *reader, json_t *object) {
    Shape *shape = NEW(Shape);
    if (!json_read_owned(reader, &shape_schema, object, shape, &shape->arena)) {
        shape_release(shape);
        return NULL;
    }
    shape->source = json_keep(&shape->arena, object);
    shape->text = json_tree_text(object);
    shape->text_hash = hash_string(0, shape->text);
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
        shape = shape_build(reader, object);
        if (!shape) {
            return NULL;
        }
        remember(shapes, key, shape);
        remember(shapes, shape->text_hash, shape);
    } else if (key != shape->text_hash && object != shape->source) {
        // This copy still has paths where the shared one has pins.
        json_object_update(object, shape->source);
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

const Shape *shape_retain(const Shape *shape) {
    if (shape) {
        refcount_retain(&shape->references);
    }
    return shape;
}

void shape_release(const Shape *shape) {
    if (shape && refcount_release(&shape->references)) {
        Shape *owned = (Shape *)shape;
        collider_release(owned->collider);
        arena_free(&owned->arena);
        free((char *)owned->text);
        free(owned);
    }
}

void shape_release_any(const void *shape) {
    shape_release(shape);
}

const char *shape_type_name(ShapeType type) {
    return variants[type]->tag;
}
