// A snapshot's sensors, actuators and tendons. The pose track stores them, so they outlast the engine.
#pragma once

#include "sim/world/snapshot.h"

typedef struct SensorReading {
    const SensorDefinition *sensor;
    const float *values; // sensor_size of them
} SensorReading;

typedef struct ActuatorReading {
    const ActuatorDefinition *actuator;
    PhysicsActuatorState state;
} ActuatorReading;

typedef struct TendonReading {
    const TendonDefinition *tendon;
    PhysicsTendonState state;
} TendonReading;

// In order of definition. What they point to lasts as long as the snapshot.
typedef struct Readings {
    ARRAY(SensorReading) sensors;
    ARRAY(ActuatorReading) actuators;
    ARRAY(TendonReading) tendons;
} Readings;

// Empty of a kind that the snapshot has no values for, as in a capture.
Readings snapshot_readings(const Snapshot *snapshot);
// Without the cost of listing them.
bool snapshot_has_readings(const Snapshot *snapshot);
void readings_free(Readings *readings);

// NULL if there is none.
const SensorReading *readings_find_sensor(const Readings *readings, const char *name);
const ActuatorReading *readings_find_actuator(const Readings *readings, const char *name);
const TendonReading *readings_find_tendon(const Readings *readings, const char *name);

// Of Vec3: the two ends of each straight stretch of the spatial tendons.
List snapshot_tendon_lines(const Snapshot *snapshot);
