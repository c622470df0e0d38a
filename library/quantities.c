#include "library/quantities.h"

#include "sim/world/readings.h"
#include "sim/world/sensors.h"

typedef struct Quantity {
    size_t (*read)(Subject subject, const struct Quantity *quantity, float *values);
    size_t offset, width; // of the floats in each item's state
} Quantity;

static void copy_item(const Quantity *quantity, const void *state, size_t index, float *values) {
    const float *source = (const float *)((const char *)state + quantity->offset);
    for (size_t i = 0; i < quantity->width; i++) {
        values[index * quantity->width + i] = source[i];
    }
}

static size_t read_bodies(Subject subject, const Quantity *quantity, float *values) {
    const BodyTable *bodies = subject.world ? world_bodies(subject.world) : &subject.snapshot->bodies;
    BodyCursor cursor = {0};
    for (size_t i = 0; values && i < bodies->count; i++) {
        copy_item(quantity, body_table_next(bodies, &cursor), i, values);
    }
    return bodies->count * quantity->width;
}

static size_t read_joints(Subject subject, const Quantity *quantity, float *values) {
    size_t count = subject.world ? 0 : subject.snapshot->joint_count;
    const JointState *joints = subject.world ? world_joints(subject.world, &count) : subject.snapshot->joints;
    for (size_t i = 0; values && i < count; i++) {
        copy_item(quantity, &joints[i], i, values);
    }
    return count * quantity->width;
}

static size_t read_actuators(Subject subject, const Quantity *quantity, float *values) {
    if (subject.world) {
        size_t count = world_read_actuators(subject.world, NULL);
        PhysicsActuatorState *states = values ? NEW_ARRAY(PhysicsActuatorState, count) : NULL;
        world_read_actuators(subject.world, states);
        for (size_t i = 0; values && i < count; i++) {
            copy_item(quantity, &states[i], i, values);
        }
        free(states);
        return count;
    }
    Readings readings = snapshot_readings(subject.snapshot);
    size_t count = readings.actuators.count;
    for (size_t i = 0; values && i < count; i++) {
        copy_item(quantity, &readings.actuators.items[i].state, i, values);
    }
    readings_free(&readings);
    return count;
}

static size_t read_sensors(Subject subject, const Quantity *quantity, float *values) {
    (void)quantity;
    if (subject.world) {
        return world_read_sensors(subject.world, values);
    }
    Readings readings = snapshot_readings(subject.snapshot);
    size_t count = 0;
    for (size_t i = 0; i < readings.sensors.count; i++) {
        size_t width = sensor_size(readings.sensors.items[i].sensor);
        if (values) {
            memcpy(values + count, readings.sensors.items[i].values, width * sizeof(float));
        }
        count += width;
    }
    readings_free(&readings);
    return count;
}

static const Quantity quantities[QUANTITY_COUNT] = {
    [ORRERY_BODY_POSITIONS] = {read_bodies, offsetof(BodyState, pose.position), 3},
    [ORRERY_BODY_ROTATIONS] = {read_bodies, offsetof(BodyState, pose.rotation), 4},
    [ORRERY_BODY_VELOCITIES] = {read_bodies, offsetof(BodyState, velocity), 3},
    [ORRERY_BODY_ANGULAR_VELOCITIES] = {read_bodies, offsetof(BodyState, angular_velocity), 3},
    [ORRERY_JOINT_POSITIONS] = {read_joints, offsetof(JointState, position), 1},
    [ORRERY_JOINT_VELOCITIES] = {read_joints, offsetof(JointState, velocity), 1},
    [ORRERY_JOINT_EFFORTS] = {read_joints, offsetof(JointState, effort), 1},
    [ORRERY_CONTROLS] = {read_actuators, offsetof(PhysicsActuatorState, control), 1},
    [ORRERY_ACTUATOR_FORCES] = {read_actuators, offsetof(PhysicsActuatorState, force), 1},
    [ORRERY_SENSOR_VALUES] = {read_sensors},
};

size_t quantity_read(Subject subject, OrreryQuantity quantity, float *values) {
    return quantities[quantity].read(subject, &quantities[quantity], values);
}
