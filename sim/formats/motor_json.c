#include "sim/formats/joint_json.h"

static bool read_off(JsonReader *reader, const Field *field, json_t *object, void *target) {
    (void)target;
    return json_is_true(json_object_get(object, field->key)) ||
           json_fail(reader, object, field->key, "can only be true");
}

// The first that is given of a position, a velocity and an effort is the target, and the others add to it.
static bool finish_motor(JsonReader *reader, json_t *object, void *target) {
    Motor *motor = target;
    bool drives = json_has(object, "position") || json_has(object, "velocity") || json_has(object, "effort");
    bool turns = json_has(object, "rotation") || json_has(object, "euler_deg");
    if (drives + turns + json_has(object, "off") != 1) {
        return json_fail(reader, object, NULL,
                         "a motor takes any of \"position\", \"velocity\" and \"effort\", or else \"off\"; a "
                         "ball's takes a \"rotation\"");
    }
    if (turns) {
        motor->mode = MOTOR_ROTATION;
    } else if (json_has(object, "position")) {
        motor->mode = MOTOR_POSITION;
    } else if (drives) {
        motor->mode = json_has(object, "velocity") ? MOTOR_VELOCITY : MOTOR_EFFORT;
        float *first = motor->mode == MOTOR_VELOCITY ? &motor->target_velocity : &motor->feed_forward;
        motor->target = *first;
        *first = 0;
    }
    return true;
}

static const Field motor_fields[] = {
    {"position", FIELD_FLOAT, offsetof(Motor, target), .range = SCENE_RANGE,
     .help = "Drive to this, in radians or metres"},
    {"velocity", FIELD_FLOAT, offsetof(Motor, target_velocity), .range = SCENE_RANGE,
     .help = "Drive at this speed, or with a position expect it there"},
    {"effort", FIELD_FLOAT, offsetof(Motor, feed_forward),
     .help = "Apply this torque or force, on top of the others"},
    {"rotation", FIELD_CUSTOM, offsetof(Motor, rotation), .read = scene_read_rotation,
     .json_schema = JSON_SCHEMA_NUMBERS(4),
     .help = "For a ball: turn b this far from where it was joined, about a's own axes"},
    {"euler_deg", FIELD_CUSTOM, offsetof(Motor, rotation), .read = scene_read_euler_deg,
     .json_schema = JSON_SCHEMA_NUMBERS(3), .help = "The same as roll, pitch and yaw in degrees"},
    {"off", FIELD_CUSTOM, .read = read_off, .json_schema = "{\"const\":true}", .help = "Let go"},
    {"max_force", FIELD_FLOAT, offsetof(Motor, max_force), .range = AT_LEAST(0),
     .help = "The most torque or force (no limit but a robot's own)"},
    {"kp", FIELD_FLOAT, offsetof(Motor, kp), .range = BETWEEN(0, 1e12),
     .help = "Effort for each unit of error. With no gains, the motor is an ideal servo"},
    {"kd", FIELD_FLOAT, offsetof(Motor, kd), .range = BETWEEN(0, 1e12),
     .help = "Effort for each unit of speed"},
    {0},
};

const Schema motor_schema = {"motor", motor_fields, sizeof(Motor),
                             .defaults = &(Motor){.max_force = INFINITY}, .finish = finish_motor};

bool motor_read_field(JsonReader *reader, const Field *field, json_t *object, void *target) {
    return json_read_field(reader, &(Field){field->key, FIELD_OBJECT, .schema = &motor_schema}, object,
                           target);
}

json_t *motor_to_json(Motor motor) {
    json_t *target = motor.mode == MOTOR_OFF        ? json_true()
                     : motor.mode == MOTOR_ROTATION ? json_of_floats(&motor.rotation.x, 4)
                                                    : json_of_float(motor.target);
    json_t *object = json_pack("{sososo}", motor_mode_name(motor.mode), target, "kp", json_of_float(motor.kp),
                               "kd", json_of_float(motor.kd));
    if (motor.target_velocity != 0) {
        json_object_set_new(object, "velocity", json_of_float(motor.target_velocity));
    }
    if (motor.feed_forward != 0) {
        json_object_set_new(object, "effort", json_of_float(motor.feed_forward));
    }
    if (isfinite(motor.max_force)) {
        json_object_set_new(object, "max_force", json_of_float(motor.max_force));
    }
    return object;
}
