// What sensors, actuators and tendons read in a world. Reading changes nothing and costs nothing until it is
// asked for: a value follows from the state, and its noise from the seed, the sensor's name and the tick.
//
// Each kind is in order of definition: the scene's own sensors, and then robot by robot.
#pragma once

#include "sim/world/snapshot.h"

typedef struct World World;
typedef struct Plan Plan;

// NULL if there is none. Valid until the world changes.
const SensorDefinition *world_find_sensor(const World *world, const char *name);
// Gives sensor_size values, which are NaN while what it reads is gone.
void world_read_sensor(const World *world, const SensorDefinition *sensor, float *values);

// Visits each one until `visit` returns false, and returns whether it got to the end.
typedef bool SensorVisit(const SensorDefinition *sensor, void *context);
bool world_each_sensor(const World *world, SensorVisit *visit, void *context);
// These return how many there are. The array may be NULL.
size_t world_read_sensors(const World *world, float *values);
size_t world_read_actuators(const World *world, PhysicsActuatorState *states);

// Whether what these sensors name is in the plan.
bool plan_check_sensors(const Plan *plan, List sensors, Error *error);

// Keeps the velocities that an accelerometer needs on a body that is no link.
extern const struct Feature accelerometers_feature;
