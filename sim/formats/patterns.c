#include "sim/formats/patterns.h"

#define COUNT_RANGE BETWEEN(0, 1e8)
#define SIZE_RANGE BETWEEN(0, 1e6)

enum {
    TRIES_FOR_EACH_COPY = 200
};

// A number for every axis, or a list of one to three. `values` holds the defaults.
static bool read_per_axis(JsonReader *reader, const Field *field, json_t *object, float values[3]) {
    const json_t *value = json_object_get(object, field->key);
    int count = (int)CLAMP(json_array_size(value), 1, 3);
    Field numbers = {field->key, json_is_array(value) ? FIELD_FLOATS : FIELD_FLOAT, .count = count,
                     .range = field->range};
    return json_read_field(reader, &numbers, object, values);
}

static bool read_counts(JsonReader *reader, const Field *field, json_t *object, void *target) {
    float counts[] = {1, 1, 1};
    if (!read_per_axis(reader, field, object, counts)) {
        return false;
    }
    for (size_t axis = 0; axis < 3; axis++) {
        if (counts[axis] != floorf(counts[axis])) {
            return json_fail(reader, object, field->key, "expected whole numbers");
        }
        ((int *)target)[axis] = (int)counts[axis];
    }
    return true;
}

static bool read_lengths(JsonReader *reader, const Field *field, json_t *object, void *target) {
    float lengths[] = {0, 0, 0};
    if (!read_per_axis(reader, field, object, lengths)) {
        return false;
    }
    bool is_one_for_all = json_is_number(json_object_get(object, field->key));
    *(Vec3 *)target = is_one_for_all ? vec3_make(lengths[0], lengths[0], lengths[0])
                                     : vec3_make(lengths[0], lengths[1], lengths[2]);
    return true;
}

#define PER_AXIS_SCHEMA "{\"type\":[\"number\",\"array\"],\"items\":{\"type\":\"number\"},\"maxItems\":3}"

static const Field grid_fields[] = {
    {"count", FIELD_CUSTOM, offsetof(Grid, counts), .required = true, .read = read_counts,
     .range = BETWEEN(0, 1e6), .json_schema = PER_AXIS_SCHEMA,
     .help = "Along X, Y and Z; those left out are 1"},
    {"spacing", FIELD_CUSTOM, offsetof(Grid, spacing), .required = true, .read = read_lengths,
     .range = BETWEEN(-1e3, 1e3), .json_schema = PER_AXIS_SCHEMA,
     .help = "Between centres: a number, or one for each axis"},
    {0},
};

static bool finish_grid(JsonReader *reader, json_t *object, void *target) {
    const Grid *grid = target;
    float spacings[] = {grid->spacing.x, grid->spacing.y, grid->spacing.z};
    for (size_t axis = 0; axis < COUNT_OF(spacings); axis++) {
        if (grid->counts[axis] > 1 && spacings[axis] == 0) {
            return json_fail(reader, object, "spacing",
                             "there is none along %c, so copies would share a place", "XYZ"[axis]);
        }
    }
    return true;
}

const Schema grid_schema = {"grid", grid_fields, sizeof(Grid), .finish = finish_grid};

static const Field ring_fields[] = {
    {"count", FIELD_INT, offsetof(Ring, count), .required = true, .range = COUNT_RANGE, .help = "Of copies"},
    {"radius", FIELD_FLOAT, offsetof(Ring, radius), .required = true, .range = SIZE_RANGE, .help = "Metres"},
    {"rise", FIELD_FLOAT, offsetof(Ring, rise), .range = BETWEEN(-1e6, 1e6),
     .help = "Over the whole turn, for a spiral (0)"},
    {0},
};

const Schema ring_schema = {"ring", ring_fields, sizeof(Ring)};

static const Field scatter_fields[] = {
    {"count", FIELD_INT, offsetof(Scatter, count), .required = true, .range = COUNT_RANGE,
     .help = "Of copies"},
    {"size", FIELD_CUSTOM, offsetof(Scatter, size), .read = read_lengths, .range = SIZE_RANGE,
     .json_schema = PER_AXIS_SCHEMA, .help = "Of the box: [x, y] or [x, y, z]"},
    {"radius", FIELD_FLOAT, offsetof(Scatter, radius), .range = SIZE_RANGE,
     .help = "In place of a box: the sphere that they stand on"},
    {"spacing", FIELD_FLOAT, offsetof(Scatter, spacing), .range = BETWEEN(1e-3, 1e6),
     .help = "The least distance between two"},
    {0},
};

static bool finish_scatter(JsonReader *reader, json_t *object, void *target) {
    (void)target;
    bool has_size = json_has(object, "size");
    return has_size != (json_has(object, "radius")) ||
           json_fail(reader, object, NULL, "give either \"size\" or \"radius\"");
}

const Schema scatter_schema = {"scatter", scatter_fields, sizeof(Scatter), .finish = finish_scatter};

void grid_poses(const Grid *grid, PoseList *poses) {
    Vec3 middle = {(float)(grid->counts[0] - 1) / 2, (float)(grid->counts[1] - 1) / 2, 0};
    for (int z = 0; grid->counts[0] > 0 && z < grid->counts[2]; z++) {
        for (int y = 0; y < grid->counts[1]; y++) {
            for (int x = 0; x < grid->counts[0]; x++) {
                Vec3 cell = vec3_sub(vec3_make((float)x, (float)y, (float)z), middle);
                ARRAY_PUSH(poses, (Pose){vec3_multiply(cell, grid->spacing), quat_identity()});
            }
        }
    }
}

void ring_poses(const Ring *ring, PoseList *poses) {
    for (int i = 0; i < ring->count; i++) {
        double turns = (double)i / ring->count;
        Quat rotation = quat_from_euler(0, 0, 2 * PI * turns);
        ARRAY_PUSH(
            poses,
            (Pose){quat_rotate(rotation, vec3_make(ring->radius, 0, (float)(ring->rise * turns))), rotation});
    }
}

static Pose random_pose(const Scatter *scatter, Random *random) {
    if (scatter->radius > 0) {
        Quat rotation = random_rotation(random);
        return (Pose){quat_rotate(rotation, vec3_make(0, 0, scatter->radius)), rotation};
    }
    // Separate statements, because the order of a call's arguments is the compiler's choice.
    float x = random_between(random, -0.5F, 0.5F);
    float y = random_between(random, -0.5F, 0.5F);
    float z = random_between(random, 0, 1);
    return (Pose){vec3_multiply(vec3_make(x, y, z), scatter->size), quat_identity()};
}

// The points taken so far, listed by the cube of side `spacing` that each lies in.
typedef struct Taken {
    Vec3 point;
    const struct Taken *next;
} Taken;

typedef struct Cell {
    int32_t x, y, z;
} Cell;

static Cell cell_of(Vec3 point, float spacing) {
    return (Cell){(int32_t)floorf(point.x / spacing), (int32_t)floorf(point.y / spacing),
                  (int32_t)floorf(point.z / spacing)};
}

static bool has_room(const Map *cells, Vec3 point, float spacing) {
    Cell own = cell_of(point, spacing);
    for (int neighbour = 0; neighbour < 27; neighbour++) {
        Cell cell = {own.x + neighbour % 3 - 1, own.y + neighbour / 3 % 3 - 1, own.z + neighbour / 9 - 1};
        for (const Taken *taken = map_get(cells, &cell, sizeof cell); taken; taken = taken->next) {
            if (vec3_length(vec3_sub(taken->point, point)) < spacing) {
                return false;
            }
        }
    }
    return true;
}

bool scatter_poses(const Scatter *scatter, Random *random, PoseList *poses, Error *error) {
    Map cells = {0};
    Taken *taken = NEW_ARRAY(Taken, (size_t)scatter->count);
    int placed = 0;
    for (int failures = 0; placed < scatter->count && failures < TRIES_FOR_EACH_COPY; failures++) {
        Pose pose = random_pose(scatter, random);
        if (scatter->spacing > 0) {
            if (!has_room(&cells, pose.position, scatter->spacing)) {
                continue;
            }
            Cell cell = cell_of(pose.position, scatter->spacing);
            taken[placed].point = pose.position;
            taken[placed].next = map_put(&cells, &cell, sizeof cell, &taken[placed]);
        }
        ARRAY_PUSH(poses, pose);
        placed++;
        failures = 0;
    }
    map_free(&cells);
    free(taken);
    return placed == scatter->count ||
           error_set(error, ERROR_INVALID,
                     "only %d of %d fit %g m apart; give them more room or less spacing", placed,
                     scatter->count, scatter->spacing);
}
