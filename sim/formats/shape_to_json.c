#include "sim/formats/json_fields.h"
#include "sim/formats/shape_json.h"

static json_t *rows_to_json(const float *numbers, size_t rows, size_t columns) {
    json_t *list = json_array();
    for (size_t row = 0; row < rows; row++) {
        json_array_append_new(list, json_of_floats(numbers + row * columns, columns));
    }
    return list;
}

static void set_asset(json_t *object, const Shape *shape) {
    const char *name = shape->asset->name;
    json_object_set_new(object, "file",
                        json_sprintf("%s#%s", text_is_utf8(name, strlen(name)) ? name : "mesh",
                                     digest_text(shape->asset->id).text));
    if (!vec3_is_zero(shape->placement.scale)) {
        json_set_floats(object, "scale", &shape->placement.scale.x, 3);
    }
    if (shape->placement.up != UP_UNSTATED) {
        json_object_set_new(object, "up", json_string(shape->placement.up == UP_Y ? "y" : "z"));
    }
}

static json_t *children_to_json(List list) {
    const ShapeChild *children = list.items;
    json_t *array = json_array();
    for (size_t i = 0; i < list.count; i++) {
        json_t *child = json_pack("{so}", "shape", shape_to_json(children[i].shape));
        json_set_pose(child, children[i].pose);
        json_array_append_new(array, child);
    }
    return array;
}

json_t *shape_to_json(const Shape *shape) {
    if (shape->source) {
        return json_deep_copy(source_json(shape->source));
    }
    json_t *object = json_pack("{ss}", "type", shape_type_name(shape->type));
    json_set_plain_fields(object, shape_schema.variants[shape->type]->fields, shape, NULL);
    const Heightfield *field = &shape->heightfield;
    if (shape->file) {
        set_asset(object, shape);
    } else if (shape->type == SHAPE_HULL) {
        json_object_set_new(object, "points", rows_to_json(shape->points.items, shape->points.count, 3));
    } else if (shape->type == SHAPE_HEIGHTFIELD) {
        json_object_set_new(object, "heights",
                            rows_to_json(field->heights, (size_t)field->rows, (size_t)field->columns));
    } else if (shape->type == SHAPE_COMPOUND) {
        json_object_set_new(object, "children", children_to_json(shape->children));
    }
    return object;
}
