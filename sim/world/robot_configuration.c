#include "sim/world/robot_configuration.h"

#include "sim/world/readings.h"
#include "sim/world/world_state.h"

static void add_positions(RobotConfiguration *configuration, const float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ARRAY_PUSH(&configuration->positions, values[i]);
    }
}

// As it is seen in a frame of that rotation.
static void add_velocity(RobotConfiguration *configuration, Vec3 velocity, Quat frame) {
    Vec3 seen = quat_rotate(quat_conjugate(frame), velocity);
    ARRAY_PUSH(&configuration->velocities, seen.x);
    ARRAY_PUSH(&configuration->velocities, seen.y);
    ARRAY_PUSH(&configuration->velocities, seen.z);
}

static Vec3 velocity_at(const BodyState *state, Vec3 point) {
    Vec3 arm = vec3_sub(point, pose_apply(state->pose, state->body->properties.center_of_mass));
    return vec3_add(state->velocity, vec3_cross(state->angular_velocity, arm));
}

// A link's frame as its joints turn it, one after another, from where it rests on its parent.
typedef struct Carried {
    const BodyState *parent, *link;
    Pose pose;
    Vec3 turning;
} Carried;

// A snapshot has only the angle of these joints. They come last among those that turn a link, so the rest of
// its pose is theirs.
static void add_turning_joint(RobotConfiguration *configuration, const Joint *joint, const Carried *carried) {
    const BodyState *link = carried->link;
    Pose travel = pose_compose(pose_invert(carried->pose), link->pose);
    if (joint->definition.link_type == URDF_FLOATING) {
        Vec3 origin = link->pose.position;
        add_positions(configuration, &travel.position.x, 3);
        add_velocity(configuration, vec3_sub(velocity_at(link, origin), velocity_at(carried->parent, origin)),
                     carried->pose.rotation);
    }
    add_positions(configuration, &travel.rotation.x, 4);
    add_velocity(configuration, vec3_sub(link->angular_velocity, carried->turning), link->pose.rotation);
    configuration->turns_freely = true;
}

static void add_plain_joint(RobotConfiguration *configuration, const JointState *state, Carried *carried) {
    const JointDefinition *definition = &state->joint->definition;
    ARRAY_PUSH(&configuration->positions, state->position);
    ARRAY_PUSH(&configuration->velocities, state->velocity);
    if (state->joint->type == JOINT_HINGE) {
        Vec3 axis = vec3_normalize(definition->axis);
        Vec3 turning = vec3_scale(quat_rotate(carried->pose.rotation, axis), state->velocity);
        carried->turning = vec3_add(carried->turning, turning);
        carried->pose.rotation = quat_multiply(
            carried->pose.rotation, quat_from_axis_angle(axis, state->position - definition->reference));
    }
}

RobotConfiguration snapshot_robot_configuration(const Snapshot *snapshot, const Body *base) {
    RobotConfiguration configuration = {0};
    if (!base->robot_traits.fixed) {
        const BodyState *state = body_table_find(&snapshot->bodies, base->id);
        add_positions(&configuration, &state->pose.position.x, 3);
        add_positions(&configuration, &state->pose.rotation.x, 4);
        add_velocity(&configuration, velocity_at(state, state->pose.position), quat_identity());
        add_velocity(&configuration, state->angular_velocity, state->pose.rotation);
    }
    Carried carried = {0};
    for (size_t i = 0; i < snapshot->joint_count; i++) {
        const Joint *joint = snapshot->joints[i].joint;
        if (joint->robot != base->id || !joint->a || !joint->b || joint->definition.part) {
            continue;
        }
        if (!carried.link || carried.link->body->id != joint->b) {
            const BodyState *parent = body_table_find(&snapshot->bodies, joint->a);
            carried =
                (Carried){parent, body_table_find(&snapshot->bodies, joint->b),
                          pose_compose(parent->pose, joint->definition.origin), parent->angular_velocity};
        }
        if (joint_can_move(joint)) {
            add_plain_joint(&configuration, &snapshot->joints[i], &carried);
        } else if (joint->type != JOINT_FIXED) {
            add_turning_joint(&configuration, joint, &carried);
        }
    }
    return configuration;
}

void robot_configuration_free(RobotConfiguration *configuration) {
    ARRAY_FREE(&configuration->positions);
    ARRAY_FREE(&configuration->velocities);
}

static void place_robot(World *world, const Snapshot *snapshot, const Body *base, float pace) {
    RobotConfiguration stored = snapshot_robot_configuration(snapshot, base);
    size_t count = stored.positions.count;
    double *values = NEW_ARRAY(double, count + stored.velocities.count);
    bool is_finite = true;
    for (size_t i = 0; i < count + stored.velocities.count; i++) {
        values[i] = i < count ? stored.positions.items[i] : pace * stored.velocities.items[i - count];
        is_finite &= isfinite(values[i]) != 0;
    }
    if (stored.turns_freely && is_finite) {
        physics_set_configuration(world->physics, base->id, values, values + count);
    }
    free(values);
    robot_configuration_free(&stored);
}

static void restart_actuators(World *world, const Readings *readings, const Body *base) {
    for (size_t i = 0; i < readings->actuators.count; i++) {
        const ActuatorReading *reading = &readings->actuators.items[i];
        int index = rig_find_actuator(base->robot_traits.rig, reading->actuator->name);
        if (index >= 0 && isfinite(reading->state.control) && isfinite(reading->state.activation)) {
            physics_set_controls(world->physics, base->id, (size_t)index, &reading->state.control, 1);
            physics_set_activation(world->physics, base->id, (size_t)index, reading->state.activation);
        }
    }
}

void world_restart_robots(World *world, const Snapshot *snapshot, float pace) {
    Readings readings = snapshot_readings(snapshot);
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&snapshot->bodies, &cursor));) {
        if (state->body->robot_traits.name) {
            place_robot(world, snapshot, state->body, pace);
            restart_actuators(world, &readings, state->body);
        }
    }
    readings_free(&readings);
}
