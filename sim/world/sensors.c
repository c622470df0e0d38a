#include "sim/world/sensors.h"

#include "sim/math/libm.h"
#include "sim/world/plan.h"
#include "sim/world/readings.h"
#include "sim/world/sensor_readers.h"

static const Rig *rig_at(const World *world, size_t index) {
    return world_body(world, world->rigged.items[index])->body->robot_traits.rig;
}

static bool visit_list(List sensors, SensorVisit *visit, void *context) {
    for (size_t i = 0; i < sensors.count; i++) {
        if (!visit((const SensorDefinition *)sensors.items + i, context)) {
            return false;
        }
    }
    return true;
}

bool world_each_sensor(const World *world, SensorVisit *visit, void *context) {
    bool goes_on = visit_list(world->scene->sensors, visit, context);
    for (size_t i = 0; goes_on && i < world->rigged.count; i++) {
        goes_on = visit_list(rig_at(world, i)->definition.sensors, visit, context);
    }
    return goes_on;
}

const SensorDefinition *world_find_sensor(const World *world, const char *name) {
    const SensorDefinition *found = NULL;
    for (size_t i = 0; !found && i < world->scene->sensors.count; i++) {
        const SensorDefinition *sensor = (const SensorDefinition *)world->scene->sensors.items + i;
        found = text_equal(sensor->name, name) ? sensor : NULL;
    }
    for (size_t i = 0; !found && i < world->rigged.count; i++) {
        found = map_get_text(&rig_at(world, i)->sensors, name);
    }
    return found;
}

// In (0, 1].
static double uniform(Random *random) {
    return (double)((random_u64(random) >> 11) + 1) * 0x1p-53;
}

// Box and Muller's transform of two uniform numbers.
static double standard_normal(Random *random) {
    double radius = sqrt(-2 * exact_log(uniform(random)));
    return radius * exact_cos(2 * PI * uniform(random));
}

static void add_noise(const World *world, const SensorDefinition *sensor, float *values) {
    bool is_range = sensor_kinds[sensor->type].options & SENSOR_TAKES_RANGE;
    Random random = random_stream((uint64_t)world->scene->settings.seed, sensor->name);
    random.state = hash_u64(random.state, (uint64_t)world->tick);
    size_t size = sensor_size(sensor);
    for (size_t i = 0; i < size; i++) {
        float noisy = values[i] + (float)(sensor->noise * standard_normal(&random));
        values[i] = !is_range ? noisy : values[i] < 0 ? values[i] : MAX(noisy, 0);
    }
    if (sensor->type == SENSOR_ROTATION || sensor->type == SENSOR_POSE) {
        float *last = values + size - 4;
        Quat unit = quat_normalize((Quat){last[0], last[1], last[2], last[3]});
        memcpy(last, &unit, sizeof unit);
    }
}

static void fill_with_nan(float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        values[i] = NAN;
    }
}

static void recall_sensor(const Snapshot *stored, const SensorDefinition *sensor, float *values) {
    Readings readings = snapshot_readings(stored);
    const SensorReading *found = readings_find_sensor(&readings, sensor->name);
    fill_with_nan(values, sensor_size(sensor));
    if (found && found->sensor == sensor) {
        memcpy(values, found->values, sensor_size(sensor) * sizeof *values);
    }
    readings_free(&readings);
}

void world_read_sensor(const World *world, const SensorDefinition *sensor, float *values) {
    size_t size = sensor_size(sensor);
    if (world->stored) {
        recall_sensor(world->stored, sensor, values);
        return;
    }
    if (!sensor_measure(world, sensor, values)) {
        fill_with_nan(values, size);
        return;
    }
    if (sensor->noise > 0) {
        add_noise(world, sensor, values);
    }
    bool is_range = sensor_kinds[sensor->type].options & SENSOR_TAKES_RANGE;
    for (size_t i = 0; sensor->cutoff > 0 && i < size; i++) {
        values[i] = CLAMP(values[i], is_range ? -1 : -sensor->cutoff, sensor->cutoff);
    }
}

typedef struct Gathering {
    const World *world;
    float *values;
    size_t count;
} Gathering;

static bool gather(const SensorDefinition *sensor, void *context) {
    Gathering *gathering = context;
    if (gathering->values) {
        world_read_sensor(gathering->world, sensor, gathering->values + gathering->count);
    }
    gathering->count += sensor_size(sensor);
    return true;
}

size_t world_read_sensors(const World *world, float *values) {
    Gathering gathering = {world};
    gathering.values = values;
    world_each_sensor(world, gather, &gathering);
    return gathering.count;
}

static size_t recall_actuators(const Snapshot *stored, PhysicsActuatorState *states) {
    Readings readings = snapshot_readings(stored);
    size_t count = readings.actuators.count;
    for (size_t i = 0; states && i < count; i++) {
        states[i] = readings.actuators.items[i].state;
    }
    readings_free(&readings);
    return count;
}

size_t world_read_actuators(const World *world, PhysicsActuatorState *states) {
    if (world->stored) {
        return recall_actuators(world->stored, states);
    }
    size_t count = 0;
    for (size_t robot = 0; robot < world->rigged.count; robot++) {
        size_t own_count = rig_at(world, robot)->definition.actuators.count;
        for (size_t i = 0; states && i < own_count; i++) {
            states[count + i] = physics_actuator_state(world->physics, world->rigged.items[robot], i);
        }
        count += own_count;
    }
    return count;
}

static bool check_names(const Plan *plan, const SensorDefinition *sensor, Error *error) {
    unsigned options = sensor_kinds[sensor->type].options;
    return (!sensor->frame.body || plan_find_body(plan, sensor->frame.body, error)) &&
           (!sensor->reference.body || plan_find_body(plan, sensor->reference.body, error)) &&
           (!(options & SENSOR_OF_JOINT) || plan_find_joint(plan, sensor->target, error)) &&
           (!(options & SENSOR_OF_TENDON) || plan_find_tendon(plan, sensor->target, error).base) &&
           (!(options & SENSOR_OF_ACTUATOR) || plan_find_actuator(plan, sensor->target, error).base);
}

bool plan_check_sensors(const Plan *plan, List sensors, Error *error) {
    for (size_t i = 0; i < sensors.count; i++) {
        const SensorDefinition *sensor = (const SensorDefinition *)sensors.items + i;
        if (!check_names(plan, sensor, error)) {
            return error_prefix(error, "the sensor \"%s\"", sensor->name);
        }
    }
    return true;
}
