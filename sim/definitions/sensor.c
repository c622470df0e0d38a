#include "sim/definitions/sensor.h"

#include "base/map.h"
#include "sim/math/libm.h"

#define SENSOR_KIND(constant, name, size, options, help) {#name, size, options, help},

const SensorKind sensor_kinds[SENSOR_TYPE_COUNT] = {SENSOR_TYPES(SENSOR_KIND)};

const SensorDefinition sensor_defaults = {
    .frame.pose.rotation.w = 1,
    .reference.pose.rotation.w = 1,
    .direction = {1, 0, 0},
    .range = 1000,
    .rays = 360,
    .rows = 1,
    .fov_deg = 360,
    .vertical_fov_deg = 30,
    .field = {0, -0.5F, 0},
};

size_t sensor_size(const SensorDefinition *sensor) {
    int size = sensor_kinds[sensor->type].size;
    return size > 0 ? (size_t)size : (size_t)sensor->rays * (size_t)sensor->rows;
}

static bool check_subject(const SensorDefinition *sensor, Error *error) {
    unsigned options = sensor_kinds[sensor->type].options;
    bool lacks_body = (options & SENSOR_NEEDS_BODY) && !sensor->frame.body;
    bool lacks_target =
        (options & (SENSOR_OF_JOINT | SENSOR_OF_TENDON | SENSOR_OF_ACTUATOR)) && !sensor->target;
    return (!lacks_body && !lacks_target) ||
           error_set(error, ERROR_INVALID, "the sensor \"%s\" needs %s", sensor->name,
                     lacks_body ? "a body" : "the name of what it reads");
}

bool sensors_check(List sensors, Error *error) {
    Map names = {0};
    size_t total = 0;
    bool is_valid = true;
    for (size_t i = 0; i < sensors.count && is_valid; i++) {
        const SensorDefinition *sensor = (const SensorDefinition *)sensors.items + i;
        total += sensor_size(sensor);
        is_valid = check_subject(sensor, error) &&
                   (!map_put_text(&names, sensor->name, sensor) ||
                    error_set(error, ERROR_INVALID, "there is a sensor named \"%s\" already", sensor->name));
    }
    map_free(&names);
    return is_valid &&
           (total <= MOST_SENSOR_VALUES ||
            error_set(error, ERROR_LIMIT, "past the limit of %d values of sensors", MOST_SENSOR_VALUES));
}

static double fan_angle(float degrees, size_t index, int count) {
    int gaps = degrees == 360 ? count : count - 1;
    return count > 1 ? RADIANS_PER_DEGREE * degrees * ((double)index / gaps - 0.5) : 0;
}

Vec3 sensor_ray(const SensorDefinition *sensor, size_t index) {
    if (sensor->type != SENSOR_LIDAR) {
        return vec3_normalize(sensor->direction);
    }
    double azimuth = fan_angle(sensor->fov_deg, index % (size_t)sensor->rays, sensor->rays);
    double elevation = fan_angle(sensor->vertical_fov_deg, index / (size_t)sensor->rays, sensor->rows);
    double level = exact_cos(elevation);
    return vec3_make((float)(level * exact_cos(azimuth)), (float)(level * exact_sin(azimuth)),
                     (float)exact_sin(elevation));
}
