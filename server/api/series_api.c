// One quantity of a body, a joint, a sensor or the like over a range of ticks, for plots.
#include "replay/history_cursor.h"
#include "server/api/routes.h"
#include "server/api/tick_range.h"
#include "sim/world/readings.h"

enum {
    DEFAULT_POINTS = 300,
    MOST_POINTS = 100000,
    MOST_NUMBERS = 4 * MOST_POINTS,
};

typedef enum BodySeries {
    SERIES_POSITION,
    SERIES_ROTATION,
    SERIES_VELOCITY,
    SERIES_ANGULAR_VELOCITY,
    SERIES_SPEED,
    SERIES_SLEEPING
} BodySeries;

static const char *const body_series[] = {"position", "rotation", "velocity", "angular_velocity",
                                          "speed",    "sleeping", NULL};
static const char *const joint_fields[] = {"position", "velocity", "effort", "force", "torque", NULL};
static const char *const actuator_fields[] = {"control", "activation", "length", "velocity", "force", NULL};
static const char *const tendon_fields[] = {"length", "velocity", NULL};
static const char *const value_fields[] = {"value", NULL};

typedef struct Series Series;

// What a subject's field is at one tick.
typedef struct Sample {
    size_t count; // 0 if there is no such thing
    double *parts;
    bool is_flag, is_double;
} Sample;

typedef struct SeriesSource {
    const char *parameter;
    const char *const *fields;
    Sample (*read)(const Snapshot *snapshot, Series *series);
} SeriesSource;

struct Series {
    const SeriesSource *subject;
    const char *name;
    int field;
    int64_t points;
    bool has_extremes;
    uint32_t body_id;    // where the name was last found
    ARRAY(double) parts; // of the last sample read
    Arena *arena;
};

static const BodyState *find_body(const Snapshot *snapshot, Series *series) {
    const BodyState *state = body_table_find(&snapshot->bodies, series->body_id);
    state = state ? state : snapshot_find_body(snapshot, series->name);
    series->body_id = state ? state->body->id : 0;
    return state;
}

// Valid until the next is read.
static Sample sample_of(Series *series, const float *parts, size_t count) {
    series->parts.count = 0;
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(&series->parts, parts[i]);
    }
    return (Sample){count, series->parts.items};
}

static Sample read_body(const Snapshot *snapshot, Series *series) {
    const BodyState *state = find_body(snapshot, series);
    if (!state) {
        return (Sample){0};
    }
    switch ((BodySeries)series->field) {
    case SERIES_POSITION:
        return sample_of(series, &state->pose.position.x, 3);
    case SERIES_ROTATION:
        return sample_of(series, &state->pose.rotation.x, 4);
    case SERIES_VELOCITY:
        return sample_of(series, &state->velocity.x, 3);
    case SERIES_ANGULAR_VELOCITY:
        return sample_of(series, &state->angular_velocity.x, 3);
    case SERIES_SPEED:
        return sample_of(series, (float[]){vec3_length(state->velocity)}, 1);
    case SERIES_SLEEPING:
        break;
    }
    Sample flag = sample_of(series, (float[]){state->sleeping}, 1);
    flag.is_flag = true;
    return flag;
}

static Sample read_joint(const Snapshot *snapshot, Series *series) {
    const JointState *state = snapshot_find_joint(snapshot, series->name);
    const int first_vector = 3;
    if (!state) {
        return (Sample){0};
    }
    if (series->field >= first_vector) {
        return sample_of(series, series->field == first_vector ? &state->force.x : &state->torque.x, 3);
    }
    return sample_of(series, (float[]){state->position, state->velocity, state->effort} + series->field, 1);
}

static Sample read_sensor(const Snapshot *snapshot, Series *series) {
    Readings readings = snapshot_readings(snapshot);
    const SensorReading *found = readings_find_sensor(&readings, series->name);
    Sample sample = found ? sample_of(series, found->values, sensor_size(found->sensor)) : (Sample){0};
    readings_free(&readings);
    return sample;
}

static Sample read_actuator(const Snapshot *snapshot, Series *series) {
    Readings readings = snapshot_readings(snapshot);
    const ActuatorReading *found = readings_find_actuator(&readings, series->name);
    Sample sample = {0};
    if (found) {
        PhysicsActuatorState state = found->state;
        const float fields[] = {state.control, state.activation, state.length, state.velocity, state.force};
        sample = sample_of(series, &fields[series->field], 1);
    }
    readings_free(&readings);
    return sample;
}

static Sample read_tendon(const Snapshot *snapshot, Series *series) {
    Readings readings = snapshot_readings(snapshot);
    const TendonReading *found = readings_find_tendon(&readings, series->name);
    Sample sample = {0};
    if (found) {
        sample = sample_of(series, series->field == 0 ? &found->state.length : &found->state.velocity, 1);
    }
    readings_free(&readings);
    return sample;
}

static Sample sample_of_double(Series *series, double value) {
    series->parts.count = 0;
    ARRAY_PUSH(&series->parts, value);
    return (Sample){1, series->parts.items, .is_double = true};
}

static Sample read_variable(const Snapshot *snapshot, Series *series) {
    const Variable *variable = snapshot_find_variable(snapshot, series->name);
    return variable ? sample_of_double(series, variable->value) : (Sample){0};
}

static Sample read_watch(const Snapshot *snapshot, Series *series) {
    const Watch *watch = snapshot_find_watch(snapshot, series->name);
    return watch ? sample_of_double(series, watch->value) : (Sample){0};
}

static const SeriesSource subjects[] = {
    {"body", body_series, read_body},       {"joint", joint_fields, read_joint},
    {"sensor", value_fields, read_sensor},  {"actuator", actuator_fields, read_actuator},
    {"tendon", tendon_fields, read_tendon}, {"variable", value_fields, read_variable},
    {"watch", value_fields, read_watch},
};

static bool read_series(HttpRequest *request, Series *series, Error *error) {
    int named = 0;
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        const char *name = http_query(request, subjects[i].parameter);
        if (name) {
            *series = (Series){&subjects[i], name, .points = DEFAULT_POINTS, .arena = http_arena(request)};
            named++;
        }
    }
    if (named != 1) {
        error_set(error, ERROR_INVALID,
                  "give one of `body`, `joint`, `sensor`, `actuator`, `tendon`, `variable` and `watch`");
        return false;
    }
    return http_query_choice(request, "field", series->subject->fields, &series->field, error) &&
           http_query_int(request, "points", 2, MOST_POINTS, &series->points, error) &&
           http_query_bool(request, "extremes", &series->has_extremes, error);
}

typedef enum Column {
    COLUMN_VALUES,
    COLUMN_LEAST,
    COLUMN_GREATEST,
    COLUMN_COUNT
} Column;

typedef struct Point {
    int64_t tick;
    Sample samples[COLUMN_COUNT];
} Point;

typedef ARRAY(Point) Points;

static void copy_sample(Sample *copy, Sample sample, Arena *arena) {
    double *parts =
        copy->count >= sample.count ? copy->parts : arena_allocate(arena, sample.count, sizeof *parts);
    for (size_t i = 0; i < sample.count; i++) {
        parts[i] = sample.parts[i];
    }
    *copy = sample;
    copy->parts = parts;
}

static void take_sample(Point *point, Sample sample, Arena *arena) {
    Sample *least = &point->samples[COLUMN_LEAST], *greatest = &point->samples[COLUMN_GREATEST];
    copy_sample(&point->samples[COLUMN_VALUES], sample, arena);
    if (least->count == 0) {
        copy_sample(least, sample, arena);
        copy_sample(greatest, sample, arena);
    }
    for (size_t i = 0; i < MIN(sample.count, least->count); i++) {
        least->parts[i] = MIN(least->parts[i], sample.parts[i]);
        greatest->parts[i] = MAX(greatest->parts[i], sample.parts[i]);
    }
}

// Ticks are a whole stride apart from the first, and the last is always among them.
static bool read_points(Points *points, Series *series, const TickRange *range, HistoryCursor *cursor,
                        const Cancel *cancel, Error *error) {
    int64_t span = range->to - range->from, gaps = series->points - 1;
    int64_t stride = MAX(1, (span + gaps - 1) / gaps), unread = range->from;
    for (int64_t next = range->from; span >= 0 && next < range->to + stride; next += stride) {
        Point point = {0};
        int64_t last = MIN(next, range->to);
        for (unread = series->has_extremes ? unread : last; unread <= last; unread++) {
            if (cancel_requested(cancel)) {
                return error_set(error, ERROR_CANCELLED, "the request was cancelled");
            }
            const Snapshot *snapshot =
                history_cursor_snapshot(cursor, range->run.run, unread, HISTORY_PREFER_POSES, cancel, error);
            if (!snapshot) {
                return false;
            }
            point.tick = snapshot->tick;
            take_sample(&point, series->subject->read(snapshot, series), series->arena);
            snapshot_release(snapshot);
        }
        ARRAY_PUSH(points, point);
        if (points->count * point.samples[COLUMN_VALUES].count > MOST_NUMBERS) {
            return error_set(error, ERROR_INVALID,
                             "a series holds at most %d numbers: ask for fewer `points`", MOST_NUMBERS);
        }
    }
    return true;
}

static void write_sample(JsonWriter *json, const Sample *sample) {
    if (sample->count == 0) {
        jw_null(json, NULL);
    } else if (sample->is_flag) {
        jw_bool(json, NULL, sample->parts[0] != 0);
    } else if (sample->is_double) {
        jw_double(json, NULL, sample->parts[0]);
    } else if (sample->count == 1) {
        jw_float(json, NULL, (float)sample->parts[0]);
    } else {
        jw_array(json, NULL);
        for (size_t i = 0; i < sample->count; i++) {
            jw_float(json, NULL, (float)sample->parts[i]);
        }
        jw_end(json);
    }
}

static void write_points(JsonWriter *json, const Series *series, const Points *points) {
    static const char *const keys[COLUMN_COUNT] = {"values", "least", "greatest"};
    for (Column column = 0; column < (series->has_extremes ? COLUMN_COUNT : COLUMN_LEAST); column++) {
        jw_array(json, keys[column]);
        for (size_t i = 0; i < points->count; i++) {
            write_sample(json, &points->items[i].samples[column]);
        }
        jw_end(json);
    }
    jw_array(json, "ticks");
    for (size_t i = 0; i < points->count; i++) {
        jw_int(json, NULL, points->items[i].tick);
    }
    jw_end(json);
}

static void reply_with_series(HttpRequest *request, const TickRange *range) {
    Series series;
    Error error;
    if (!read_series(request, &series, &error)) {
        http_reply_error(request, &error);
        return;
    }
    Points points = {0};
    HistoryCursor *cursor = history_borrow_cursor(range->history, range->run.run, range->from);
    bool is_read = read_points(&points, &series, range, cursor, http_cancel(request), &error);
    history_return_cursor(cursor);
    if (is_read || route_fail(request, &error)) {
        JsonReply reply;
        JsonWriter *json = json_reply_begin_range(&reply, range);
        jw_string(json, "field", series.subject->fields[series.field]);
        write_points(json, &series, &points);
        json_reply_send(&reply, request, 200);
    }
    ARRAY_FREE(&points);
    ARRAY_FREE(&series.parts);
}

static void get_series(HttpRequest *request, void *app) {
    route_range(request, app, reply_with_series);
}

static const HttpParameter series_parameters[] = {
    {"body", HTTP_STRING, "A body's name", .example = "crate"},
    {"joint", HTTP_STRING, "A joint's name"},
    {"sensor", HTTP_STRING, "A sensor's name"},
    {"actuator", HTTP_STRING, "An actuator's name"},
    {"tendon", HTTP_STRING, "A tendon's name"},
    {"variable", HTTP_STRING, "A variable's name"},
    {"watch", HTTP_STRING, "The name of a number that the host program watches"},
    {"field", HTTP_STRING,
     "Of a body: position (the default), rotation, velocity, angular_velocity, speed or sleeping. "
     "Of a joint: position, velocity, effort, force or torque. Of an actuator: control, activation, length, "
     "velocity or force. Of a tendon: length or velocity"},
    {"points", HTTP_INTEGER, "How many ticks to sample, at most (300)"},
    {"extremes", HTTP_BOOLEAN, "Read every tick, and add the `least` and `greatest` since the point before"},
    RANGE_PARAMETERS,
    {0},
};

const HttpRoute series_routes[] = {
    {HTTP_GET, WORLD_ROUTE("/series"), get_series, "A body, a joint, a sensor or a variable over time",
     .parameters = series_parameters},
    {0},
};
