#include "replay/capture/body_rows.h"

#include <inttypes.h>

#include "replay/tables/table_reader.h"

// Where each column, or the first of a group, is in `columns`.
enum {
    TICK,
    NAME,
    TIME,
    SLEEPING,
    POSITION,
    ROTATION = POSITION + 3,
    VELOCITY = ROTATION + 4,
    ANGULAR_VELOCITY = VELOCITY + 3,
};

// clang-format off
static const WantedColumn columns[] = {
    {"tick", CELL_INTEGER, .is_required = true},
    {"name", CELL_TEXT, .is_required = true},
    {"time", CELL_TEXT}, // it only serves a warning, so anything may stand there
    {"sleeping", CELL_INTEGER},
    {"x", CELL_DOUBLE, "m", true}, {"y", CELL_DOUBLE, "m", true}, {"z", CELL_DOUBLE, "m", true},
    {"qx", CELL_DOUBLE}, {"qy", CELL_DOUBLE}, {"qz", CELL_DOUBLE}, {"qw", CELL_DOUBLE},
    {"vx", CELL_DOUBLE, "m/s"}, {"vy", CELL_DOUBLE, "m/s"}, {"vz", CELL_DOUBLE, "m/s"},
    {"wx", CELL_DOUBLE, "rad/s"}, {"wy", CELL_DOUBLE, "rad/s"}, {"wz", CELL_DOUBLE, "rad/s"},
    {"id", CELL_NULL}, {"mass", CELL_NULL},
};
// clang-format on

typedef struct TimedTick {
    int64_t tick;
    double seconds;
} TimedTick;

typedef struct Reading {
    BodyRows *rows;
    Cast *cast;
    const ImportOptions *options;
    bool has_times;
    TimedTick earliest, latest;
} Reading;

// All of a group's cells are filled, or none. If they are, it adds `part` to the row's.
static bool read_group(const TableCell *cells, size_t first, size_t count, float *values, unsigned part,
                       BodyRow *row, Error *error) {
    for (size_t i = first; i < first + count; i++) {
        if (cells[i].type != cells[first].type) {
            bool is_lacking = cells[i].type == CELL_NULL;
            return error_set(error, ERROR_INVALID, "it has %s, but no %s",
                             columns[is_lacking ? first : i].name, columns[is_lacking ? i : first].name);
        }
        double value = cells[i].type == CELL_NULL ? 0 : cells[i].number;
        if (fabs(value) > SCENE_MAX_MAGNITUDE) {
            return error_set(error, ERROR_INVALID, "%s: expected a number of at most %g in size, not %g",
                             columns[i].name, SCENE_MAX_MAGNITUDE, value);
        }
        values[i - first] = (float)value;
    }
    row->parts |= cells[first].type == CELL_NULL ? 0 : part;
    return true;
}

static bool read_motion(const TableCell *cells, BodyRow *row, Error *error) {
    BodyMotion *motion = &row->motion;
    if (cells[SLEEPING].type != CELL_NULL) {
        motion->sleeping = cells[SLEEPING].integer != 0;
        row->parts |= CAPTURED_SLEEP;
    }
    return read_group(cells, POSITION, 3, &motion->pose.position.x, 0, row, error) &&
           read_group(cells, ROTATION, 4, &motion->pose.rotation.x, CAPTURED_ROTATIONS, row, error) &&
           read_group(cells, VELOCITY, 3, &motion->velocity.x, CAPTURED_VELOCITIES, row, error) &&
           read_group(cells, ANGULAR_VELOCITY, 3, &motion->angular_velocity.x, CAPTURED_ANGULAR_VELOCITIES,
                      row, error);
}

static void note_time(Reading *reading, int64_t tick, TableCell cell) {
    TimedTick moment = {tick};
    if (cell.type == CELL_NULL || !text_to_double(cell.text, &moment.seconds)) {
        return;
    }
    reading->earliest = !reading->has_times || tick < reading->earliest.tick ? moment : reading->earliest;
    reading->latest = !reading->has_times || tick > reading->latest.tick ? moment : reading->latest;
    reading->has_times = true;
}

static bool read_row(TableReader *reader, const TableCell *cells, Error *error) {
    Reading *reading = reader->context;
    if (cancel_requested(reading->options->cancel)) {
        return error_set(error, ERROR_CANCELLED, "interrupted");
    }
    BodyRow row = {.tick = cells[TICK].integer, .place = reader->row};
    if (row.tick < 0) {
        return error_set(error, ERROR_INVALID, "tick: expected 0 or more, not %" PRId64, row.tick);
    }
    row.member = cast_find(reading->cast, cells[NAME].text, error);
    if (!row.member || !read_motion(cells, &row, error)) {
        return false;
    }
    // A header that has qw first says just what the option does.
    if (reading->options->is_w_first && reader->places[ROTATION] < reader->places[ROTATION + 3]) {
        Quat as_headed = row.motion.pose.rotation;
        row.motion.pose.rotation = (Quat){as_headed.y, as_headed.z, as_headed.w, as_headed.x};
    }
    row.motion = reading->options->is_y_up ? motion_from_y_up(row.motion) : row.motion;
    note_time(reading, row.tick, cells[TIME]);
    ARRAY_PUSH(&reading->rows->list, row);
    return true;
}

// New bodies get their ids in the order of the file.
static int compare_rows(const void *first, const void *second) {
    const BodyRow *a = first, *b = second;
    if (a->tick != b->tick) {
        return a->tick < b->tick ? -1 : 1;
    }
    if (a->place != b->place) {
        return a->place < b->place ? -1 : 1;
    }
    return (a->member->index > b->member->index) - (a->member->index < b->member->index);
}

bool body_rows_read(BodyRows *rows, const Buffer *table, Cast *cast, const ImportOptions *options,
                    TextList *warnings, Error *error) {
    *rows = (BodyRows){0};
    Reading reading = {rows, cast, options};
    TableReader reader = {columns, COUNT_OF(columns), read_row, &reading, warnings};
    if (!table_read(&reader, table, error)) {
        return false;
    }
    if (rows->list.count == 0) {
        return error_set(error, ERROR_INVALID, "the table has no rows");
    }
    qsort(rows->list.items, rows->list.count, sizeof(BodyRow), compare_rows);
    rows->place_word = reader.row_word;
    double seconds = reading.latest.seconds - reading.earliest.seconds;
    rows->rate = seconds > 0 ? (double)(reading.latest.tick - reading.earliest.tick) / seconds : 0;
    return true;
}
