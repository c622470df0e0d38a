#include "server/api/joint_facts.h"

#include "sim/world/joint_angles.h"

static void write_motor(JsonWriter *json, const Motor *motor) {
    jw_object(json, "motor");
    jw_string(json, "mode", motor_mode_name(motor->mode));
    if (motor->mode != MOTOR_OFF) {
        jw_float(json, "target", motor->target);
        jw_float(json, "max_force", motor->max_force);
        jw_float(json, "kp", motor->kp);
        jw_float(json, "kd", motor->kd);
    }
    if (motor->target_velocity != 0 || motor->feed_forward != 0) {
        jw_float(json, "target_velocity", motor->target_velocity);
        jw_float(json, "feed_forward", motor->feed_forward);
    }
    if (motor->mode == MOTOR_ROTATION) {
        jw_floats(json, "rotation", &motor->rotation.x, 4);
    }
    jw_end(json);
}

static void write_type_members(JsonWriter *json, const Snapshot *snapshot, const Joint *joint) {
    const JointDefinition *definition = &joint->definition;
    const JointLimits *twist = &definition->physics.twist_limits;
    if (joint->type == JOINT_BALL) {
        jw_float(json, "twist", joint_twist(joint, &snapshot->bodies));
        if (twist->low <= twist->high) {
            jw_floats(json, "twist_limits", &twist->low, 2);
        }
    } else if (joint->type == JOINT_WHEEL) {
        jw_float(json, "travel", joint_travel(joint, &snapshot->bodies));
        jw_float(json, "steering", joint_steering(joint, &snapshot->bodies));
    } else if (joint->type == JOINT_GEAR) {
        jw_string(json, "joint_a", definition->geared[0]);
        jw_string(json, "joint_b", definition->geared[1]);
        jw_float(json, "ratio", definition->physics.ratio);
    }
}

void joint_facts_write(JsonWriter *json, const Snapshot *snapshot, const JointState *state) {
    const Joint *joint = state->joint;
    jw_object(json, NULL);
    jw_string(json, "name", joint->name);
    jw_int(json, "id", joint->id);
    jw_string(json, "type", joint->type_name);
    jw_string(json, "a", body_table_name(&snapshot->bodies, joint->a));
    jw_string(json, "b", body_table_name(&snapshot->bodies, joint->b));
    jw_bool(json, "robot", joint->robot != 0);
    jw_float(json, "position", state->position);
    jw_float(json, "velocity", state->velocity);
    jw_float(json, "effort", state->effort);
    jw_floats(json, "force", &state->force.x, 3);
    jw_floats(json, "torque", &state->torque.x, 3);
    jw_bool(json, "broken", state->broken);
    if (joint->has_limits) {
        jw_floats(json, "limits", joint->limits, 2);
    } else {
        jw_null(json, "limits");
    }
    jw_float(json, "stiffness", joint->definition.physics.stiffness);
    jw_float(json, "damping", joint->definition.physics.damping);
    jw_float(json, "friction", joint->definition.physics.friction);
    jw_float(json, "armature", joint->definition.armature);
    jw_float(json, "break_force", joint->definition.physics.break_force);
    jw_float(json, "break_torque", joint->definition.physics.break_torque);
    write_type_members(json, snapshot, joint);
    write_motor(json, &state->motor);
    jw_end(json);
}
