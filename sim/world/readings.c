#include "sim/world/readings.h"

#include "sim/world/sensor_readers.h"
#include "sim/world/snapshot_parts.h"

static const FeatureDataType sensor_values = {"sensors", 1, sizeof(float)};
static const FeatureDataType actuator_states = {"actuators", 1, sizeof(PhysicsActuatorState)};
static const FeatureDataType tendon_states = {"tendons", 1, sizeof(PhysicsTendonState)};
static const FeatureDataType tendon_lines = {"tendon lines", 1, sizeof(Vec3)};

typedef ARRAY(Vec3) Points;

static void add_line(void *points, Vec3 from, Vec3 to) {
    ARRAY_PUSH((Points *)points, from);
    ARRAY_PUSH((Points *)points, to);
}

static void publish_tendons(const World *world, Snapshot *snapshot) {
    ARRAY(PhysicsTendonState) states = {0};
    Points lines = {0};
    for (size_t robot = 0; robot < world->rigged.count; robot++) {
        const Body *base = world_body(world, world->rigged.items[robot])->body;
        for (size_t i = 0; i < base->robot_traits.rig->definition.tendons.count; i++) {
            ARRAY_PUSH(&states, physics_tendon_state(world->physics, base->id, i));
            physics_tendon_path(world->physics, base->id, i, add_line, &lines);
        }
    }
    snapshot_publish(snapshot, &tendon_states, states.items, states.count);
    snapshot_publish(snapshot, &tendon_lines, lines.items, lines.count);
    ARRAY_FREE(&states);
    ARRAY_FREE(&lines);
}

void readings_publish(const World *world, Snapshot *snapshot) {
    if (world->scene->sensors.count == 0 && world->rigged.count == 0) {
        return;
    }
    float *values = NEW_ARRAY(float, world_read_sensors(world, NULL));
    snapshot_publish(snapshot, &sensor_values, values, world_read_sensors(world, values));
    free(values);
    PhysicsActuatorState *states = NEW_ARRAY(PhysicsActuatorState, world_read_actuators(world, NULL));
    snapshot_publish(snapshot, &actuator_states, states, world_read_actuators(world, states));
    free(states);
    publish_tendons(world, snapshot);
}

// What is left of each kind's published values.
typedef struct Unread {
    List values, actuators, tendons;
} Unread;

// NULL if too few are left.
static const void *take(List *list, size_t count, size_t item_size) {
    if (count > list->count) {
        list->count = 0;
        return NULL;
    }
    const void *taken = list->items;
    *list = (List){(char *)list->items + count * item_size, list->count - count};
    return taken;
}

static void add_sensors(Readings *readings, List sensors, Unread *unread) {
    for (size_t i = 0; i < sensors.count; i++) {
        const SensorDefinition *sensor = (const SensorDefinition *)sensors.items + i;
        const float *values = take(&unread->values, sensor_size(sensor), sizeof(float));
        if (values) {
            ARRAY_PUSH(&readings->sensors, (SensorReading){sensor, values});
        }
    }
}

static void add_rig(Readings *readings, const RigDefinition *rig, Unread *unread) {
    add_sensors(readings, rig->sensors, unread);
    for (size_t i = 0; i < rig->actuators.count && unread->actuators.count > 0; i++) {
        const PhysicsActuatorState *state = take(&unread->actuators, 1, sizeof *state);
        ARRAY_PUSH(&readings->actuators,
                   (ActuatorReading){(const ActuatorDefinition *)rig->actuators.items + i, *state});
    }
    for (size_t i = 0; i < rig->tendons.count && unread->tendons.count > 0; i++) {
        const PhysicsTendonState *state = take(&unread->tendons, 1, sizeof *state);
        ARRAY_PUSH(&readings->tendons,
                   (TendonReading){(const TendonDefinition *)rig->tendons.items + i, *state});
    }
}

Readings snapshot_readings(const Snapshot *snapshot) {
    Readings readings = {0};
    Unread unread = {snapshot_find_data(snapshot, &sensor_values),
                     snapshot_find_data(snapshot, &actuator_states),
                     snapshot_find_data(snapshot, &tendon_states)};
    add_sensors(&readings, snapshot->scene->sensors, &unread);
    BodyCursor cursor = {0};
    for (const BodyState *state; unread.values.count + unread.actuators.count + unread.tendons.count > 0 &&
                                 (state = body_table_next(&snapshot->bodies, &cursor));) {
        if (state->body->robot_traits.rig) {
            add_rig(&readings, &state->body->robot_traits.rig->definition, &unread);
        }
    }
    return readings;
}

bool snapshot_has_readings(const Snapshot *snapshot) {
    return snapshot_find_data(snapshot, &sensor_values).count > 0 ||
           snapshot_find_data(snapshot, &actuator_states).count > 0 ||
           snapshot_find_data(snapshot, &tendon_states).count > 0;
}

void readings_free(Readings *readings) {
    ARRAY_FREE(&readings->sensors);
    ARRAY_FREE(&readings->actuators);
    ARRAY_FREE(&readings->tendons);
}

const SensorReading *readings_find_sensor(const Readings *readings, const char *name) {
    for (size_t i = 0; i < readings->sensors.count; i++) {
        if (text_equal(readings->sensors.items[i].sensor->name, name)) {
            return &readings->sensors.items[i];
        }
    }
    return NULL;
}

const ActuatorReading *readings_find_actuator(const Readings *readings, const char *name) {
    for (size_t i = 0; i < readings->actuators.count; i++) {
        if (text_equal(readings->actuators.items[i].actuator->name, name)) {
            return &readings->actuators.items[i];
        }
    }
    return NULL;
}

const TendonReading *readings_find_tendon(const Readings *readings, const char *name) {
    for (size_t i = 0; i < readings->tendons.count; i++) {
        if (text_equal(readings->tendons.items[i].tendon->name, name)) {
            return &readings->tendons.items[i];
        }
    }
    return NULL;
}

List snapshot_tendon_lines(const Snapshot *snapshot) {
    return snapshot_find_data(snapshot, &tendon_lines);
}
