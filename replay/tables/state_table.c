#include "replay/tables/state_table.h"

#include "sim/world/readings.h"

// clang-format off
#define TICK_COLUMNS {"tick", CELL_INTEGER}, {"time", CELL_DOUBLE}
#define VECTOR_COLUMNS(prefix) {prefix "x", CELL_FLOAT}, {prefix "y", CELL_FLOAT}, {prefix "z", CELL_FLOAT}

static const Column body_columns[] = {
    TICK_COLUMNS, {"name", CELL_TEXT}, {"id", CELL_INTEGER},
    VECTOR_COLUMNS(""), VECTOR_COLUMNS("q"), {"qw", CELL_FLOAT}, VECTOR_COLUMNS("v"), VECTOR_COLUMNS("w"),
    {"mass", CELL_FLOAT}, {"sleeping", CELL_INTEGER},
};
static const Column joint_columns[] = {
    TICK_COLUMNS, {"name", CELL_TEXT}, {"position", CELL_FLOAT}, {"velocity", CELL_FLOAT}, {"effort", CELL_FLOAT},
    VECTOR_COLUMNS("f"), VECTOR_COLUMNS("t"),
};
static const Column sensor_columns[] = {TICK_COLUMNS, {"name", CELL_TEXT}, {"component", CELL_INTEGER}, {"value", CELL_FLOAT}};
static const Column actuator_columns[] = {
    TICK_COLUMNS, {"name", CELL_TEXT}, {"control", CELL_FLOAT}, {"activation", CELL_FLOAT},
    {"length", CELL_FLOAT}, {"velocity", CELL_FLOAT}, {"force", CELL_FLOAT},
};
static const Column tendon_columns[] = {TICK_COLUMNS, {"name", CELL_TEXT}, {"length", CELL_FLOAT}, {"velocity", CELL_FLOAT}};
static const Column variable_columns[] = {TICK_COLUMNS, {"name", CELL_TEXT}, {"value", CELL_DOUBLE}};
static const Column contact_columns[] = {
    TICK_COLUMNS, {"a", CELL_TEXT}, {"b", CELL_TEXT},
    VECTOR_COLUMNS(""), VECTOR_COLUMNS("n"), {"distance", CELL_FLOAT}, {"impulse", CELL_FLOAT}, VECTOR_COLUMNS("f"),
};
static const Column event_columns[] = {
    TICK_COLUMNS, {"a", CELL_TEXT}, {"b", CELL_TEXT}, {"type", CELL_TEXT}, {"detail", CELL_TEXT},
    // Prefixed, so that a join with another table has no ambiguous names.
    VECTOR_COLUMNS("touch_"), VECTOR_COLUMNS("touch_n"), {"touch_speed", CELL_FLOAT}, {"touch_impulse", CELL_FLOAT},
};
// clang-format on

static void start_row(TableCellList *cells, int64_t tick, double time, const char *name) {
    ARRAY_PUSH(cells, cell_integer(tick));
    ARRAY_PUSH(cells, cell_double(time));
    ARRAY_PUSH(cells, cell_text(name));
}

static void add_vector(TableCellList *cells, Vec3 vector) {
    ARRAY_PUSH(cells, cell_float(vector.x));
    ARRAY_PUSH(cells, cell_float(vector.y));
    ARRAY_PUSH(cells, cell_float(vector.z));
}

static void add_body_rows(const Snapshot *snapshot, const NameFilter *filter, TableCellList *cells) {
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&snapshot->bodies, &cursor));) {
        if (!name_filter_keeps(filter, state->body->name)) {
            continue;
        }
        Quat rotation = state->pose.rotation;
        start_row(cells, snapshot->tick, snapshot_time(snapshot), state->body->name);
        ARRAY_PUSH(cells, cell_integer(state->body->id));
        add_vector(cells, state->pose.position);
        add_vector(cells, vec3_make(rotation.x, rotation.y, rotation.z));
        ARRAY_PUSH(cells, cell_float(rotation.w));
        add_vector(cells, state->velocity);
        add_vector(cells, state->angular_velocity);
        ARRAY_PUSH(cells, cell_float(state->body->properties.mass));
        ARRAY_PUSH(cells, cell_integer(state->sleeping));
    }
}

static void add_joint_rows(const Snapshot *snapshot, const NameFilter *filter, TableCellList *cells) {
    for (size_t i = 0; i < snapshot->joint_count; i++) {
        const JointState *state = &snapshot->joints[i];
        if (name_filter_keeps(filter, state->joint->name)) {
            start_row(cells, snapshot->tick, snapshot_time(snapshot), state->joint->name);
            add_vector(cells, vec3_make(state->position, state->velocity, state->effort));
            add_vector(cells, state->force);
            add_vector(cells, state->torque);
        }
    }
}

static void add_sensor_rows(const Snapshot *snapshot, const NameFilter *filter, TableCellList *cells) {
    Readings readings = snapshot_readings(snapshot);
    for (size_t i = 0; i < readings.sensors.count; i++) {
        const SensorReading *reading = &readings.sensors.items[i];
        size_t count = name_filter_keeps(filter, reading->sensor->name) ? sensor_size(reading->sensor) : 0;
        for (size_t component = 0; component < count; component++) {
            start_row(cells, snapshot->tick, snapshot_time(snapshot), reading->sensor->name);
            ARRAY_PUSH(cells, cell_integer((int64_t)component));
            ARRAY_PUSH(cells, cell_float(reading->values[component]));
        }
    }
    readings_free(&readings);
}

static void add_actuator_rows(const Snapshot *snapshot, const NameFilter *filter, TableCellList *cells) {
    Readings readings = snapshot_readings(snapshot);
    for (size_t i = 0; i < readings.actuators.count; i++) {
        const ActuatorReading *reading = &readings.actuators.items[i];
        if (name_filter_keeps(filter, reading->actuator->name)) {
            start_row(cells, snapshot->tick, snapshot_time(snapshot), reading->actuator->name);
            ARRAY_PUSH(cells, cell_float(reading->state.control));
            ARRAY_PUSH(cells, cell_float(reading->state.activation));
            add_vector(cells,
                       vec3_make(reading->state.length, reading->state.velocity, reading->state.force));
        }
    }
    readings_free(&readings);
}

static void add_tendon_rows(const Snapshot *snapshot, const NameFilter *filter, TableCellList *cells) {
    Readings readings = snapshot_readings(snapshot);
    for (size_t i = 0; i < readings.tendons.count; i++) {
        const TendonReading *reading = &readings.tendons.items[i];
        if (name_filter_keeps(filter, reading->tendon->name)) {
            start_row(cells, snapshot->tick, snapshot_time(snapshot), reading->tendon->name);
            ARRAY_PUSH(cells, cell_float(reading->state.length));
            ARRAY_PUSH(cells, cell_float(reading->state.velocity));
        }
    }
    readings_free(&readings);
}

static void add_variable_rows(const Snapshot *snapshot, const NameFilter *filter, TableCellList *cells) {
    for (size_t i = 0; i < snapshot->variable_count; i++) {
        const Variable *variable = &snapshot->variables[i];
        if (name_filter_keeps(filter, variable->name)) {
            start_row(cells, snapshot->tick, snapshot_time(snapshot), variable->name);
            ARRAY_PUSH(cells, cell_double(variable->value));
        }
    }
}

static void add_contact_rows(const Snapshot *snapshot, const NameFilter *filter, TableCellList *cells) {
    for (size_t i = 0; i < snapshot->contact_count; i++) {
        const Contact *contact = &snapshot->contacts[i];
        const char *a = body_table_name(&snapshot->bodies, contact->a);
        const char *b = body_table_name(&snapshot->bodies, contact->b);
        if (name_filter_keeps(filter, a) || name_filter_keeps(filter, b)) {
            start_row(cells, snapshot->tick, snapshot_time(snapshot), a);
            ARRAY_PUSH(cells, cell_text(b));
            add_vector(cells, contact->point);
            add_vector(cells, contact->normal);
            ARRAY_PUSH(cells, cell_float(contact->distance));
            ARRAY_PUSH(cells, cell_float(contact->impulse));
            add_vector(cells, contact->friction_impulse);
        }
    }
}

const StateTable state_tables[] = {
    {"body_state", "bodies", body_columns, COUNT_OF(body_columns), HISTORY_PREFER_POSES, add_body_rows},
    {"joint_state", "joints", joint_columns, COUNT_OF(joint_columns), HISTORY_PREFER_POSES, add_joint_rows},
    {"sensor_state", "sensors", sensor_columns, COUNT_OF(sensor_columns), HISTORY_PREFER_POSES,
     add_sensor_rows},
    {"actuator_state", "actuators", actuator_columns, COUNT_OF(actuator_columns), HISTORY_PREFER_POSES,
     add_actuator_rows},
    {"tendon_state", "tendons", tendon_columns, COUNT_OF(tendon_columns), HISTORY_PREFER_POSES,
     add_tendon_rows},
    {"variable_state", "variables", variable_columns, COUNT_OF(variable_columns), HISTORY_PREFER_POSES,
     add_variable_rows},
    {"contact_state", "contacts", contact_columns, COUNT_OF(contact_columns), SNAPSHOT_CONTACTS,
     add_contact_rows},
    {"event_log", "events", event_columns, COUNT_OF(event_columns), 0, NULL},
    {0},
};

static bool add_event_row(const Event *event, void *context) {
    StateReader *reader = context;
    if (name_filter_keeps(&reader->filter, event->a) || name_filter_keeps(&reader->filter, event->b)) {
        start_row(&reader->cells, event->tick, (double)event->tick / reader->rate,
                  arena_copy_optional(&reader->texts, event->a));
        ARRAY_PUSH(&reader->cells, cell_text(arena_copy_optional(&reader->texts, event->b)));
        ARRAY_PUSH(&reader->cells, cell_text(event_type_name(event->type)));
        ARRAY_PUSH(&reader->cells, cell_text(arena_copy_optional(&reader->texts, event->detail)));
        for (size_t i = 0; i < IMPACT_FLOATS; i++) {
            ARRAY_PUSH(&reader->cells,
                       event->has_impact ? cell_float((&event->impact.point.x)[i]) : (TableCell){CELL_NULL});
        }
    }
    return true;
}

bool state_reader_read(StateReader *reader, int64_t tick, Error *error) {
    const StateTable *table = reader->table;
    reader->cells.count = 0;
    arena_free(&reader->texts);
    if (cancel_requested(reader->cancel)) {
        return error_set(error, ERROR_CANCELLED, "stopped before the end");
    }
    if (!table->add_rows) {
        return history_events(reader->run.history, reader->run.run, tick, tick, add_event_row, reader, error);
    }
    if (!reader->cursor) {
        reader->cursor = history_cursor_create(reader->run.history, NULL);
    }
    snapshot_release(reader->snapshot);
    reader->snapshot = history_cursor_snapshot(reader->cursor, reader->run.run, tick, table->snapshot_flags,
                                               reader->cancel, error);
    if (!reader->snapshot) {
        return false;
    }
    if (reader->snapshot->tick == tick) {
        table->add_rows(reader->snapshot, &reader->filter, &reader->cells);
    }
    return true;
}

void state_reader_free(StateReader *reader) {
    ARRAY_FREE(&reader->cells);
    history_cursor_destroy(reader->cursor);
    snapshot_release(reader->snapshot);
    arena_free(&reader->texts);
}
