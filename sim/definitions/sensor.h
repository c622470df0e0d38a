// Sensors measure a world and never change it. (A body that is a `sensor` is something else: a trigger
// volume.)
#pragma once

#include "sim/definitions/common.h"

// What a type of sensor is fixed to or reads, and which further fields it takes.
typedef enum SensorOption {
    SENSOR_ON_FRAME = 1 << 0,
    SENSOR_NEEDS_BODY = 1 << 1, // its frame cannot be the world's
    SENSOR_OF_JOINT = 1 << 2,
    SENSOR_OF_TENDON = 1 << 3,
    SENSOR_OF_ACTUATOR = 1 << 4,
    SENSOR_TAKES_REFERENCE = 1 << 5,
    SENSOR_TAKES_DIRECTION = 1 << 6,
    SENSOR_TAKES_RANGE = 1 << 7,
    SENSOR_TAKES_FAN = 1 << 8,
    SENSOR_TAKES_ZONE = 1 << 9,
    SENSOR_TAKES_FIELD = 1 << 10,
} SensorOption;

#define SENSOR_ON_BODY (SENSOR_ON_FRAME | SENSOR_NEEDS_BODY)
#define SENSOR_IS_RELATIVE (SENSOR_ON_FRAME | SENSOR_TAKES_REFERENCE)

// X(CONSTANT, name, count of values, options, help). Recordings store the order. world/sensor_readers.c has a
// function read_NAME for each.
// clang-format off
#define SENSOR_TYPES(X) \
    X(ACCELEROMETER, accelerometer, 3, SENSOR_ON_FRAME, "Acceleration less gravity, in its own frame") \
    X(GYRO, gyro, 3, SENSOR_IS_RELATIVE, "Angular velocity, in its own frame") \
    X(VELOCIMETER, velocimeter, 3, SENSOR_ON_FRAME, "Velocity, in its own frame") \
    X(MAGNETOMETER, magnetometer, 3, SENSOR_ON_FRAME | SENSOR_TAKES_FIELD, "The field, in its own frame") \
    X(POSITION, position, 3, SENSOR_IS_RELATIVE, "Of its frame") \
    X(ROTATION, rotation, 4, SENSOR_IS_RELATIVE, "Of its frame, as [x, y, z, w]") \
    X(POSE, pose, 7, SENSOR_IS_RELATIVE, "Its position, then its rotation") \
    X(AXIS, axis, 3, SENSOR_IS_RELATIVE | SENSOR_TAKES_DIRECTION, "Where its direction points") \
    X(VELOCITY, velocity, 3, SENSOR_IS_RELATIVE, "Of its frame") \
    X(ANGULAR_VELOCITY, angular_velocity, 3, SENSOR_IS_RELATIVE, "Of its frame") \
    X(ACCELERATION, acceleration, 3, SENSOR_ON_FRAME, "Acceleration less gravity, in the world") \
    X(ANGULAR_ACCELERATION, angular_acceleration, 3, SENSOR_ON_FRAME, "In the world") \
    X(FORCE, force, 3, SENSOR_ON_BODY, "What its body's joint applies to the body, in its own frame") \
    X(TORQUE, torque, 3, SENSOR_ON_BODY, "Likewise, about its origin") \
    X(TOUCH, touch, 1, SENSOR_ON_BODY | SENSOR_TAKES_ZONE, "The normal forces of its body's contacts, summed") \
    X(RANGEFINDER, rangefinder, 1, SENSOR_ON_FRAME | SENSOR_TAKES_DIRECTION | SENSOR_TAKES_RANGE, \
      "The distance along its direction, or -1") \
    X(LIDAR, lidar, 0, SENSOR_ON_FRAME | SENSOR_TAKES_RANGE | SENSOR_TAKES_FAN, \
      "Distances along a fan of rays about its Z, or -1") \
    X(JOINT_POSITION, joint_position, 1, SENSOR_OF_JOINT, "Radians or metres") \
    X(JOINT_VELOCITY, joint_velocity, 1, SENSOR_OF_JOINT, "Likewise, a second") \
    X(JOINT_EFFORT, joint_effort, 1, SENSOR_OF_JOINT, "Of its motor and actuators together") \
    X(TENDON_LENGTH, tendon_length, 1, SENSOR_OF_TENDON, "Metres, or the sum of a fixed tendon") \
    X(TENDON_VELOCITY, tendon_velocity, 1, SENSOR_OF_TENDON, "Likewise, a second") \
    X(ACTUATOR_LENGTH, actuator_length, 1, SENSOR_OF_ACTUATOR, "Its target's position, times the gear") \
    X(ACTUATOR_VELOCITY, actuator_velocity, 1, SENSOR_OF_ACTUATOR, "Likewise, a second") \
    X(ACTUATOR_FORCE, actuator_force, 1, SENSOR_OF_ACTUATOR, "Before the gear") \
    X(CENTER_OF_MASS, center_of_mass, 3, SENSOR_ON_BODY, "Of its body and the links beyond it") \
    X(CENTER_OF_MASS_VELOCITY, center_of_mass_velocity, 3, SENSOR_ON_BODY, "Likewise") \
    X(ANGULAR_MOMENTUM, angular_momentum, 3, SENSOR_ON_BODY, "Likewise, about that centre") \
    X(CLOCK, clock, 1, 0, "Seconds of simulated time")

#define SENSOR_CONSTANT(constant, ...) SENSOR_##constant,
// clang-format on

typedef enum SensorType {
    SENSOR_TYPES(SENSOR_CONSTANT) SENSOR_TYPE_COUNT
} SensorType;

typedef struct SensorKind {
    const char *name;
    int size; // 0 for a value for each ray
    unsigned options;
    const char *help;
} SensorKind;

extern const SensorKind sensor_kinds[SENSOR_TYPE_COUNT];

enum {
    MOST_SENSOR_VALUES = 65536 // of one scene's sensors together, or of one robot's
};

typedef struct SensorFrame {
    const char *body; // NULL is the world
    Pose pose;        // in the body's frame
} SensorFrame;

typedef struct SensorDefinition {
    const char *name;
    SensorType type;
    SensorFrame frame, reference;
    const char *target; // the joint, tendon or actuator
    float noise;        // the standard deviation of what is added to each value
    float cutoff;       // the largest size of a value; 0 for none
    Vec3 direction;     // of any length, in its frame
    float range;
    int rays, rows; // in each row of a lidar, and how many of those
    float fov_deg, vertical_fov_deg;
    float radius; // a touch sensor's zone is a sphere, or else a box of `size`, or else everywhere
    Vec3 size;
    Vec3 field;
} SensorDefinition;

extern const SensorDefinition sensor_defaults;

// How many values it gives.
size_t sensor_size(const SensorDefinition *sensor);
// The names are unique, each has what it reads, and they give few enough values. Of SensorDefinition.
bool sensors_check(List sensors, Error *error);
// The unit direction of a rangefinder's ray, or of one of a lidar's, in its own frame. A lidar's rays go
// anticlockwise about Z and are centred on X, and its rows go upward. A full turn starts at -X.
Vec3 sensor_ray(const SensorDefinition *sensor, size_t index);
