// Private to this folder: what the parts of the sensors share.
#pragma once

#include "sim/world/sensors.h"
#include "sim/world/world_state.h"

// Without noise or cutoff. Returns false if what it reads is gone.
bool sensor_measure(const World *world, const SensorDefinition *sensor, float *values);

// Of the centre of mass and about it, over the last tick.
LinkAcceleration body_acceleration(const World *world, const Body *body);
float touch_force(const World *world, const SensorDefinition *sensor, uint32_t body, Pose frame);
void measure_ranges(const World *world, const SensorDefinition *sensor, const Body *body, Pose frame,
                    float *values);

// Adds the sensors', actuators' and tendons' values, for snapshot_readings.
void readings_publish(const World *world, Snapshot *snapshot);
