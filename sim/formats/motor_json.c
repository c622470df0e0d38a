#include "sim/formats/joint_json.h"

static bool read_off(JsonReader *reader, const Field *field, json_t *object, void *target) {
    (void)target;
    return json_is_true(json_object_get(object, field->key)) ||
           json_fail(reader, object, field->key, "can only be true");
}

static bool finish_motor(JsonReader *reader, json_t *object, void *target) {
    Motor *motor = target;
    int modes_given = 0;
    for (MotorMode mode = MOTOR_OFF; mode <= MOTOR_EFFORT; mode++) {
        if (json_object_get(object, motor_mode_name(mode))) {
            motor->mode = mode;
            modes_given++;
        }
    }
    return modes_given == 1 ||
           json_fail(reader, object, NULL,
                     "a motor takes exactly one of \"position\", \"velocity\", \"effort\" and \"off\"");
}

static const Field motor_fields[] = {
    {"position", FIELD_FLOAT, offsetof(Motor, target), .range = SCENE_RANGE,
     .help = "Drive to this, in radians or metres"},
    {"velocity", FIELD_FLOAT, offsetof(Motor, target), .range = SCENE_RANGE, .help = "Drive at this speed"},
    {"effort", FIELD_FLOAT, offsetof(Motor, target), .help = "Apply this torque or force"},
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

json_t *motor_to_json(Motor motor) {
    json_t *target = motor.mode == MOTOR_OFF ? json_true() : json_of_float(motor.target);
    json_t *object = json_pack("{sososo}", motor_mode_name(motor.mode), target, "kp", json_of_float(motor.kp),
                               "kd", json_of_float(motor.kd));
    if (isfinite(motor.max_force)) {
        json_object_set_new(object, "max_force", json_of_float(motor.max_force));
    }
    return object;
}
