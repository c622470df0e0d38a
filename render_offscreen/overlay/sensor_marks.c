// The overlays that show what robots measure and pull with: sensors and tendons.
#include "render_offscreen/overlay/debug_draw.h"
#include "sim/world/readings.h"

static const Pen sensor_pen = {{0, 200, 255, 255}, 2, true};
static const Pen ray_pen = {{0, 200, 255, 150}, 1, false};
static const Pen hit_pen = {{255, 60, 200, 255}, 1.5f, false};
static const Pen tendon_pen = {{255, 120, 200, 255}, 2, true};

// A ray that meets nothing is a stub.
static void mark_rays(DebugDraw *draw, const SensorReading *reading, Pose frame) {
    float stub = debug_draw_metres(draw, frame.position, 16);
    for (size_t i = 0; i < sensor_size(reading->sensor); i++) {
        float distance = reading->values[i];
        Vec3 end =
            pose_apply(frame, vec3_scale(sensor_ray(reading->sensor, i), distance >= 0 ? distance : stub));
        debug_draw_line(draw, ray_pen, frame.position, end);
        if (distance >= 0) {
            debug_draw_diamond(draw, hit_pen, end, 2);
        }
    }
}

// Readings of any size and unit share a picture, so an arrow grows with the logarithm.
static float pixels_for(float size) {
    return MIN(14 * logf(1 + size), 90);
}

static bool reads_vector_in_own_frame(SensorType type) {
    return type == SENSOR_ACCELEROMETER || type == SENSOR_GYRO || type == SENSOR_VELOCIMETER ||
           type == SENSOR_MAGNETOMETER || type == SENSOR_FORCE || type == SENSOR_TORQUE;
}

static void mark_sensor(DebugDraw *draw, const SensorReading *reading, Pose frame) {
    const float *values = reading->values;
    debug_draw_diamond(draw, sensor_pen, frame.position, 3);
    if (sensor_kinds[reading->sensor->type].options & SENSOR_TAKES_RANGE) {
        mark_rays(draw, reading, frame);
    } else if (reading->sensor->type == SENSOR_TOUCH && values[0] > 0) {
        debug_draw_diamond(draw, hit_pen, frame.position, 3 + pixels_for(values[0]) / 5);
    } else if (reads_vector_in_own_frame(reading->sensor->type)) {
        Vec3 vector = {values[0], values[1], values[2]};
        float length = debug_draw_metres(draw, frame.position, pixels_for(vec3_length(vector)));
        debug_draw_arrow(draw, sensor_pen, frame.position,
                         pose_apply(frame, vec3_scale(vec3_normalize(vector), length)));
    }
}

void debug_draw_sensors(DebugDraw *draw) {
    const Snapshot *snapshot = draw->request->snapshot;
    Readings readings = snapshot_readings(snapshot);
    for (size_t i = 0; i < readings.sensors.count; i++) {
        const SensorReading *reading = &readings.sensors.items[i];
        const SensorFrame *frame = &reading->sensor->frame;
        const BodyState *body = frame->body ? snapshot_find_body(snapshot, frame->body) : NULL;
        if ((sensor_kinds[reading->sensor->type].options & SENSOR_ON_FRAME) && isfinite(reading->values[0])) {
            mark_sensor(draw, reading, body ? pose_compose(body->pose, frame->pose) : frame->pose);
        }
    }
    readings_free(&readings);
}

void debug_draw_tendons(DebugDraw *draw) {
    List ends = snapshot_tendon_lines(draw->request->snapshot);
    for (size_t i = 0; i + 1 < ends.count; i += 2) {
        debug_draw_line(draw, tendon_pen, ((const Vec3 *)ends.items)[i], ((const Vec3 *)ends.items)[i + 1]);
    }
}
