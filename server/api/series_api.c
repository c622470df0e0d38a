// One quantity of a body, a joint or a variable over a range of ticks, for plots.
#include "replay/history_cursor.h"
#include "server/api/routes.h"
#include "server/api/tick_range.h"

enum {
    DEFAULT_POINTS = 300,
    MOST_POINTS = 100000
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

typedef struct SeriesSource {
    const char *parameter;
    const char *const *fields;
    // Returns false, having written nothing, if the snapshot has no such thing.
    bool (*write)(JsonWriter *json, const Snapshot *snapshot, Series *series);
} SeriesSource;

struct Series {
    const SeriesSource *subject;
    const char *name;
    int field;
    int64_t points;
    uint32_t body_id; // where the name was last found
};

static const BodyState *find_body(const Snapshot *snapshot, Series *series) {
    const BodyState *state = body_table_find(&snapshot->bodies, series->body_id);
    state = state ? state : snapshot_find_body(snapshot, series->name);
    series->body_id = state ? state->body->id : 0;
    return state;
}

static bool write_body_value(JsonWriter *json, const Snapshot *snapshot, Series *series) {
    const BodyState *state = find_body(snapshot, series);
    if (!state) {
        return false;
    }
    switch ((BodySeries)series->field) {
    case SERIES_POSITION:
        jw_floats(json, NULL, &state->pose.position.x, 3);
        break;
    case SERIES_ROTATION:
        jw_floats(json, NULL, &state->pose.rotation.x, 4);
        break;
    case SERIES_VELOCITY:
        jw_floats(json, NULL, &state->velocity.x, 3);
        break;
    case SERIES_ANGULAR_VELOCITY:
        jw_floats(json, NULL, &state->angular_velocity.x, 3);
        break;
    case SERIES_SPEED:
        jw_float(json, NULL, vec3_length(state->velocity));
        break;
    case SERIES_SLEEPING:
        jw_bool(json, NULL, state->sleeping);
        break;
    }
    return true;
}

static bool write_joint_value(JsonWriter *json, const Snapshot *snapshot, Series *series) {
    const JointState *state = snapshot_find_joint(snapshot, series->name);
    if (state) {
        jw_float(json, NULL, (float[]){state->position, state->velocity, state->effort}[series->field]);
    }
    return state != NULL;
}

static bool write_variable_value(JsonWriter *json, const Snapshot *snapshot, Series *series) {
    const Variable *variable = snapshot_find_variable(snapshot, series->name);
    if (variable) {
        jw_double(json, NULL, variable->value);
    }
    return variable != NULL;
}

static const SeriesSource subjects[] = {
    {"body", body_series, write_body_value},
    {"joint", joint_fields, write_joint_value},
    {"variable", variable_fields, write_variable_value},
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
           http_query_int(request, "points", 2, MOST_POINTS, &series->points, error);
}

// Ticks are a whole stride apart from the first, and the last is always among them.
static bool write_points(JsonWriter *json, Series *series, const TickRange *range, HistoryCursor *cursor,
                         const Cancel *cancel, Error *error) {
    int64_t span = range->to - range->from, gaps = series->points - 1;
    int64_t stride = MAX(1, (span + gaps - 1) / gaps);
    Buffer ticks = {0};
    JsonWriter tick_writer = {.out = &ticks};
    jw_array(&tick_writer, NULL);
    jw_array(json, "values");
    for (int64_t next = range->from; span >= 0 && next < range->to + stride; next += stride) {
        const Snapshot *snapshot = history_cursor_snapshot(cursor, range->run.run, MIN(next, range->to),
                                                           HISTORY_PREFER_POSES, cancel, error);
        if (!snapshot) {
            buffer_free(&ticks);
            return false;
        }
        jw_int(&tick_writer, NULL, snapshot->tick);
        if (!series->subject->write(json, snapshot, series)) {
            jw_null(json, NULL);
        }
        snapshot_release(snapshot);
    }
    jw_end(json);
    jw_end(&tick_writer);
    jw_raw(json, "ticks", ticks.data, ticks.size);
    buffer_free(&ticks);
    return true;
}

static void reply_with_series(HttpRequest *request, const TickRange *range) {
    Series series;
    Error error;
    if (!read_series(request, &series, &error)) {
        http_reply_error(request, &error);
        return;
    }
    JsonReply reply;
    JsonWriter *json = json_reply_begin_range(&reply, range);
    jw_string(json, "field", series.subject->fields[series.field]);
    HistoryCursor *cursor = history_borrow_cursor(range->history, range->run.run, range->from);
    bool written = write_points(json, &series, range, cursor, http_cancel(request), &error);
    history_return_cursor(cursor);
    if (written) {
        json_reply_send(&reply, request, 200);
    } else {
        json_reply_fail(&reply, request, &error);
    }
}

static void get_series(HttpRequest *request, void *app) {
    route_range(request, app, reply_with_series);
}

static const HttpParameter series_parameters[] = {
    {"body", HTTP_STRING, "A body's name"},
    {"joint", HTTP_STRING, "A joint's name"},
    {"variable", HTTP_STRING, "A variable's name"},
    {"field", HTTP_STRING,
     "Of a body: position (the default), rotation, velocity, angular_velocity, speed or sleeping. "
     "Of a joint: position, velocity or effort"},
    {"points", HTTP_INTEGER, "How many ticks to sample, at most (300)"},
    RANGE_PARAMETERS,
    {0},
};

const HttpRoute series_routes[] = {
    {HTTP_GET, WORLD_ROUTE("/series"), get_series, "A body, a joint or a variable over time",
     .parameters = series_parameters},
    {0},
};
