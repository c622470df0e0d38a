// One quantity of a body, a joint or a variable over a range of ticks, for plots.
#include "replay/history_cursor.h"
#include "server/api/routes.h"
#include "server/api/tick_range.h"

enum {
    DEFAULT_POINTS = 300,
    MOST_POINTS = 100000,
    MOST_PARTS = 4,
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
static const char *const joint_fields[] = {"position", "velocity", "effort", NULL};
static const char *const variable_fields[] = {"value", NULL};

typedef struct Series Series;

// What a subject's field is at one tick.
typedef struct Sample {
    size_t count; // 0 if there is no such thing
    double parts[MOST_PARTS];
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
    uint32_t body_id; // where the name was last found
};

static const BodyState *find_body(const Snapshot *snapshot, Series *series) {
    const BodyState *state = body_table_find(&snapshot->bodies, series->body_id);
    state = state ? state : snapshot_find_body(snapshot, series->name);
    series->body_id = state ? state->body->id : 0;
    return state;
}

static Sample sample_of(const float *parts, size_t count) {
    Sample sample = {.count = MIN(count, MOST_PARTS)};
    for (size_t i = 0; i < sample.count; i++) {
        sample.parts[i] = parts[i];
    }
    return sample;
}

static Sample read_body(const Snapshot *snapshot, Series *series) {
    const BodyState *state = find_body(snapshot, series);
    if (!state) {
        return (Sample){0};
    }
    switch ((BodySeries)series->field) {
    case SERIES_POSITION:
        return sample_of(&state->pose.position.x, 3);
    case SERIES_ROTATION:
        return sample_of(&state->pose.rotation.x, 4);
    case SERIES_VELOCITY:
        return sample_of(&state->velocity.x, 3);
    case SERIES_ANGULAR_VELOCITY:
        return sample_of(&state->angular_velocity.x, 3);
    case SERIES_SPEED:
        return (Sample){1, {vec3_length(state->velocity)}};
    case SERIES_SLEEPING:
        break;
    }
    return (Sample){1, {state->sleeping}, .is_flag = true};
}

static Sample read_joint(const Snapshot *snapshot, Series *series) {
    const JointState *state = snapshot_find_joint(snapshot, series->name);
    return state ? sample_of((float[]){state->position, state->velocity, state->effort} + series->field, 1)
                 : (Sample){0};
}

static Sample read_variable(const Snapshot *snapshot, Series *series) {
    const Variable *variable = snapshot_find_variable(snapshot, series->name);
    return variable ? (Sample){1, {variable->value}, .is_double = true} : (Sample){0};
}

static const SeriesSource subjects[] = {
    {"body", body_series, read_body},
    {"joint", joint_fields, read_joint},
    {"variable", variable_fields, read_variable},
};

static bool read_series(HttpRequest *request, Series *series, Error *error) {
    int named = 0;
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        const char *name = http_query(request, subjects[i].parameter);
        if (name) {
            *series = (Series){&subjects[i], name, .points = DEFAULT_POINTS};
            named++;
        }
    }
    if (named != 1) {
        error_set(error, ERROR_INVALID, "give one of `body`, `joint` and `variable`");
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

static void take_sample(Point *point, Sample sample) {
    Sample *least = &point->samples[COLUMN_LEAST], *greatest = &point->samples[COLUMN_GREATEST];
    point->samples[COLUMN_VALUES] = sample;
    if (least->count == 0) {
        *least = *greatest = sample;
    }
    for (size_t i = 0; i < sample.count; i++) {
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
            take_sample(&point, series->subject->read(snapshot, series));
            snapshot_release(snapshot);
        }
        ARRAY_PUSH(points, point);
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
}

static void get_series(HttpRequest *request, void *app) {
    route_range(request, app, reply_with_series);
}

static const HttpParameter series_parameters[] = {
    {"body", HTTP_STRING, "A body's name", .example = "crate"},
    {"joint", HTTP_STRING, "A joint's name"},
    {"variable", HTTP_STRING, "A variable's name"},
    {"field", HTTP_STRING,
     "Of a body: position (the default), rotation, velocity, angular_velocity, speed or sleeping. "
     "Of a joint: position, velocity or effort"},
    {"points", HTTP_INTEGER, "How many ticks to sample, at most (300)"},
    {"extremes", HTTP_BOOLEAN, "Read every tick, and add the `least` and `greatest` since the point before"},
    RANGE_PARAMETERS,
    {0},
};

const HttpRoute series_routes[] = {
    {HTTP_GET, WORLD_ROUTE("/series"), get_series, "A body, a joint or a variable over time",
     .parameters = series_parameters},
    {0},
};
