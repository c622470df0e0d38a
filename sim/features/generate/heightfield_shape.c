// A heightfield's heights, from rows of numbers, an image or noise.
#include "sim/assets/image.h"
#include "sim/features/generate/noise.h"
#include "sim/formats/shape_json.h"

typedef struct Heights {
    float *values;
    size_t rows, columns;
} Heights;

// Leaves `target` as it is if the key is absent.
static bool read_optional(JsonReader *reader, Field field, json_t *object, void *target) {
    return !json_object_get(object, field.key) || json_read_field(reader, &field, object, target);
}

static bool allocate_heights(JsonReader *reader, json_t *object, size_t rows, size_t columns,
                             Heights *heights) {
    int64_t most = scene_reader_limits(reader)->triangles;
    if (2 * (int64_t)rows * (int64_t)columns > most) {
        error_set(reader->error, ERROR_LIMIT,
                  "%zu by %zu heights are past the limit of %lld triangles (--max-triangles)", columns, rows,
                  (long long)most);
        return json_blame(reader, object, NULL);
    }
    *heights = (Heights){arena_allocate(reader->arena, rows * columns, sizeof(float)), rows, columns};
    return true;
}

static bool read_listed_heights(JsonReader *reader, json_t *object, const Shape *shape, Heights *heights) {
    (void)shape;
    heights->values = shape_read_rows(reader, object, "heights", &heights->rows, &heights->columns);
    return heights->values != NULL;
}

static bool read_image_heights(JsonReader *reader, json_t *object, const Shape *shape, Heights *heights) {
    (void)shape;
    float range[] = {0, 1};
    if (!read_optional(reader, (Field){"range", FIELD_FLOATS, .count = 2, .range = SCENE_RANGE}, object,
                       range)) {
        return false;
    }
    const Asset *asset = scene_read_asset(reader, object, "file", ASSET_IMAGE);
    if (!asset || !allocate_heights(reader, object, (size_t)asset->image->height, (size_t)asset->image->width,
                                    heights)) {
        return false;
    }
    float *next = heights->values;
    for (int row = asset->image->height - 1; row >= 0; row--) {
        for (int column = 0; column < asset->image->width; column++) {
            *next++ = range[0] + (range[1] - range[0]) * image_level(asset->image, column, row);
        }
    }
    return true;
}

static float grid_coordinate(size_t index, size_t count, float size) {
    return ((float)index / (float)(count - 1) - 0.5F) * size;
}

static bool read_noise_heights(JsonReader *reader, json_t *object, const Shape *shape, Heights *heights) {
    const float *size = shape->heightfield.size;
    if (MAX(size[0], size[1]) > NOISE_MAX_COORDINATE) {
        return json_fail(reader, object, "size", "noise can cover at most %g m", NOISE_MAX_COORDINATE);
    }
    float resolution[] = {129, 129};
    List layers;
    if (!read_optional(reader, (Field){"resolution", FIELD_FLOATS, .count = 2, .range = BETWEEN(2, 1e6)},
                       object, resolution) ||
        !noise_read_layers(reader, &(Field){"noise"}, object, &layers) ||
        !allocate_heights(reader, object, (size_t)resolution[1], (size_t)resolution[0], heights)) {
        return false;
    }
    if (resolution[0] != (float)heights->columns || resolution[1] != (float)heights->rows) {
        scene_warn(reader, object, "resolution", "these are counts, so they are rounded down to [%zu, %zu]",
                   (size_t)heights->columns, (size_t)heights->rows);
    }
    size_t columns = heights->columns;
    float *coordinates = NEW_ARRAY(float, 3 * columns);
    NoisePoints points = {coordinates, coordinates + columns, coordinates + 2 * columns, columns};
    for (size_t row = 0; row < heights->rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            coordinates[column] = grid_coordinate(column, columns, size[0]);
            coordinates[columns + column] = grid_coordinate(row, heights->rows, size[1]);
        }
        for (size_t i = 0; i < layers.count; i++) {
            noise_add((const NoiseLayer *)layers.items + i, points, heights->values + row * columns);
        }
    }
    free(coordinates);
    return true;
}

typedef struct HeightSource {
    const char *key;
    const char *own_key; // one that goes only with it
    bool (*read)(JsonReader *reader, json_t *object, const Shape *shape, Heights *heights);
} HeightSource;

static const HeightSource sources[] = {
    {"heights", "heights", read_listed_heights},
    {"file", "range", read_image_heights},
    {"noise", "resolution", read_noise_heights},
};

static bool read_heights(JsonReader *reader, json_t *object, const Shape *shape, Heights *heights) {
    const HeightSource *chosen = NULL;
    size_t given = 0;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        if (json_object_get(object, sources[i].key)) {
            chosen = &sources[i];
            given++;
        } else if (json_object_get(object, sources[i].own_key)) {
            return json_fail(reader, object, sources[i].own_key, "this goes only with \"%s\"",
                             sources[i].key);
        }
    }
    return given == 1 ? chosen->read(reader, object, shape, heights)
                      : json_fail(reader, object, NULL, "give one of \"heights\", \"file\" and \"noise\"");
}

static bool finish_heightfield(JsonReader *reader, json_t *object, void *target) {
    Shape *shape = target;
    float scale = 1;
    Heights heights = {0};
    if (!read_optional(reader, (Field){"scale", FIELD_FLOAT, .range = SCENE_RANGE}, object, &scale) ||
        !read_heights(reader, object, shape, &heights)) {
        return false;
    }
    size_t count = heights.rows * heights.columns;
    for (size_t i = 0; i < count; i++) {
        heights.values[i] *= scale;
    }
    Heightfield *field = &shape->heightfield;
    field->heights = heights.values;
    field->rows = (int)heights.rows;
    field->columns = (int)heights.columns;
    return shape_finish(reader, object, shape);
}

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

const Schema heightfield_shape_schema = {
    .tag = "heightfield", .fields = heightfield_fields, .finish = finish_heightfield};
