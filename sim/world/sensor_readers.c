// What each type of sensor measures.
#include "sim/world/sensor_readers.h"

// A frame as it moves through the world.
typedef struct MovingFrame {
    const BodyState *state; // NULL for the world
    Pose pose;
    Vec3 arm; // from the body's centre of mass
    Vec3 velocity, angular_velocity;
} MovingFrame;

typedef struct MountedSensor {
    const World *world;
    const SensorDefinition *sensor;
    MovingFrame frame, reference;
    const JointState *joint;
    const Body *base; // of the robot that has its tendon or actuator
    size_t index;     // of that
} MountedSensor;

static Vec3 center_of(const BodyState *state) {
    return pose_apply(state->pose, state->body->properties.center_of_mass);
}

static bool locate_frame(const World *world, const SensorFrame *frame, MovingFrame *moving) {
    const BodyState *state = frame->body ? world_find_body(world, frame->body) : NULL;
    *moving = (MovingFrame){state, frame->pose};
    if (state) {
        moving->pose = pose_compose(state->pose, frame->pose);
        moving->arm = quat_rotate(state->pose.rotation,
                                  vec3_sub(frame->pose.position, state->body->properties.center_of_mass));
        moving->velocity = vec3_add(state->velocity, vec3_cross(state->angular_velocity, moving->arm));
        moving->angular_velocity = state->angular_velocity;
    }
    return state || !frame->body;
}

static void put(float *values, Vec3 vector) {
    memcpy(values, &vector, sizeof vector);
}

static Vec3 seen_from(const MovingFrame *frame, Vec3 vector) {
    return quat_rotate(quat_conjugate(frame->pose.rotation), vector);
}

static Vec3 felt_acceleration(const MountedSensor *mounted) {
    const MovingFrame *frame = &mounted->frame;
    LinkAcceleration change =
        frame->state ? body_acceleration(mounted->world, frame->state->body) : (LinkAcceleration){0};
    Vec3 centripetal = vec3_cross(frame->angular_velocity, vec3_cross(frame->angular_velocity, frame->arm));
    Vec3 total = vec3_add(vec3_add(change.linear, vec3_cross(change.angular, frame->arm)), centripetal);
    return vec3_sub(total, physics_gravity_at(mounted->world->physics, frame->pose.position));
}

static Vec3 relative_turning(const MountedSensor *mounted) {
    return vec3_sub(mounted->frame.angular_velocity, mounted->reference.angular_velocity);
}

static Vec3 offset_of(const MountedSensor *mounted) {
    return vec3_sub(mounted->frame.pose.position, mounted->reference.pose.position);
}

// As one who moves and turns with the reference sees it.
static Vec3 relative_velocity(const MountedSensor *mounted) {
    Vec3 carried = vec3_add(mounted->reference.velocity,
                            vec3_cross(mounted->reference.angular_velocity, offset_of(mounted)));
    return vec3_sub(mounted->frame.velocity, carried);
}

static Vec3 angular_acceleration(const MountedSensor *mounted) {
    return mounted->frame.state ? body_acceleration(mounted->world, mounted->frame.state->body).angular
                                : vec3_make(0, 0, 0);
}

// The first joint that has the sensor's body as its `b`: for a link, the one to its parent.
static const JointState *holding_joint(const MountedSensor *mounted) {
    for (size_t i = 0; i < mounted->world->joints.count; i++) {
        const JointState *state = &mounted->world->joints.items[i];
        const Body *body = mounted->frame.state->body;
        if (state->joint->b == body->id && !state->broken) {
            return state;
        }
    }
    return NULL;
}

static Vec3 held_force(const MountedSensor *mounted) {
    const JointState *joint = holding_joint(mounted);
    return joint ? joint->force : vec3_make(0, 0, 0);
}

static Vec3 held_torque(const MountedSensor *mounted) {
    const JointState *joint = holding_joint(mounted);
    if (!joint) {
        return vec3_make(0, 0, 0);
    }
    Vec3 arm = vec3_sub(joint->joint->frame_b.position, mounted->sensor->frame.pose.position);
    return vec3_add(joint->torque,
                    vec3_cross(quat_rotate(mounted->frame.state->pose.rotation, arm), joint->force));
}

// A body with the links beyond it.
typedef struct Subtree {
    Vec3 center, velocity, angular_momentum;
} Subtree;

typedef ARRAY(const BodyState *) Members;

static Members members_of_subtree(const MountedSensor *mounted) {
    const Body *root = mounted->frame.state->body;
    Members members = {0};
    ARRAY_PUSH(&members, mounted->frame.state);
    bool is_member[ROBOT_MAX_LINKS] = {true};
    for (size_t i = 0; root->robot && i < mounted->world->joints.count; i++) {
        const Joint *joint = mounted->world->joints.items[i].joint;
        if (joint->robot == root->robot && joint->a >= root->id && is_member[joint->a - root->id] &&
            !is_member[joint->b - root->id]) {
            is_member[joint->b - root->id] = true;
            ARRAY_PUSH(&members, world_body(mounted->world, joint->b));
        }
    }
    return members;
}

static Vec3 spin_momentum(const BodyState *state) {
    Quat axes = quat_multiply(state->pose.rotation, state->body->properties.inertia_rotation);
    Vec3 principal = quat_rotate(quat_conjugate(axes), state->angular_velocity);
    return quat_rotate(axes, vec3_multiply(state->body->properties.inertia, principal));
}

static Subtree measure_subtree(const MountedSensor *mounted) {
    Members members = members_of_subtree(mounted);
    Subtree sum = {center_of(members.items[0]), members.items[0]->velocity, spin_momentum(members.items[0])};
    float mass = members.items[0]->body->properties.mass;
    // Each body joins the rest as one of a pair, whose orbit has the reduced mass.
    for (size_t i = 1; i < members.count; i++) {
        const BodyState *state = members.items[i];
        float added = state->body->properties.mass;
        float share = added > 0 ? added / (mass + added) : 0;
        Vec3 offset = vec3_sub(center_of(state), sum.center);
        Vec3 drift = vec3_sub(state->velocity, sum.velocity);
        Vec3 orbit = vec3_scale(vec3_cross(offset, drift), mass * share);
        sum.angular_momentum = vec3_add(sum.angular_momentum, vec3_add(spin_momentum(state), orbit));
        sum.center = vec3_add(sum.center, vec3_scale(offset, share));
        sum.velocity = vec3_add(sum.velocity, vec3_scale(drift, share));
        mass += added;
    }
    ARRAY_FREE(&members);
    return sum;
}

static float joint_effort(const MountedSensor *mounted) {
    const Joint *joint = mounted->joint->joint;
    bool takes_actuators = joint->robot && joint_can_move(joint) && !joint->definition.part;
    return mounted->joint->effort +
           (takes_actuators ? physics_actuator_effort(mounted->world->physics, joint->id) : 0);
}

#define VECTOR_READER(name, formula)                                                                         \
    static void read_##name(const MountedSensor *mounted, float *values) {                                   \
        put(values, formula);                                                                                \
    }
#define NUMBER_READER(name, formula)                                                                         \
    static void read_##name(const MountedSensor *mounted, float *values) {                                   \
        values[0] = formula;                                                                                 \
    }
#define TENDON physics_tendon_state(mounted->world->physics, mounted->base->id, mounted->index)
#define ACTUATOR physics_actuator_state(mounted->world->physics, mounted->base->id, mounted->index)

VECTOR_READER(accelerometer, seen_from(&mounted->frame, felt_acceleration(mounted)))
VECTOR_READER(gyro, seen_from(&mounted->frame, relative_turning(mounted)))
VECTOR_READER(velocimeter, seen_from(&mounted->frame, mounted->frame.velocity))
VECTOR_READER(magnetometer, seen_from(&mounted->frame, mounted->sensor->field))
VECTOR_READER(position, seen_from(&mounted->reference, offset_of(mounted)))
VECTOR_READER(axis, seen_from(&mounted->reference, quat_rotate(mounted->frame.pose.rotation,
                                                               vec3_normalize(mounted->sensor->direction))))
VECTOR_READER(velocity, seen_from(&mounted->reference, relative_velocity(mounted)))
VECTOR_READER(angular_velocity, seen_from(&mounted->reference, relative_turning(mounted)))
VECTOR_READER(acceleration, felt_acceleration(mounted))
VECTOR_READER(angular_acceleration, angular_acceleration(mounted))
VECTOR_READER(force, seen_from(&mounted->frame, held_force(mounted)))
VECTOR_READER(torque, seen_from(&mounted->frame, held_torque(mounted)))
VECTOR_READER(center_of_mass, measure_subtree(mounted).center)
VECTOR_READER(center_of_mass_velocity, measure_subtree(mounted).velocity)
VECTOR_READER(angular_momentum, measure_subtree(mounted).angular_momentum)
NUMBER_READER(touch, touch_force(mounted->world, mounted->sensor, mounted->frame.state->body->id,
                                 mounted->frame.pose))
NUMBER_READER(joint_position, mounted->joint->position)
NUMBER_READER(joint_velocity, mounted->joint->velocity)
NUMBER_READER(joint_effort, joint_effort(mounted))
NUMBER_READER(tendon_length, TENDON.length)
NUMBER_READER(tendon_velocity, TENDON.velocity)
NUMBER_READER(actuator_length, ACTUATOR.length)
NUMBER_READER(actuator_velocity, ACTUATOR.velocity)
NUMBER_READER(actuator_force, ACTUATOR.force)
NUMBER_READER(clock, (float)((double)mounted->world->tick / mounted->world->scene->settings.rate))

static void read_rotation(const MountedSensor *mounted, float *values) {
    Quat rotation =
        quat_multiply(quat_conjugate(mounted->reference.pose.rotation), mounted->frame.pose.rotation);
    memcpy(values, &rotation, sizeof rotation);
}

static void read_pose(const MountedSensor *mounted, float *values) {
    read_position(mounted, values);
    read_rotation(mounted, values + 3);
}

static void read_lidar(const MountedSensor *mounted, float *values) {
    const BodyState *state = mounted->frame.state;
    measure_ranges(mounted->world, mounted->sensor, state ? state->body : NULL, mounted->frame.pose, values);
}

static void read_rangefinder(const MountedSensor *mounted, float *values) {
    read_lidar(mounted, values);
}

#define SENSOR_READER(constant, name, ...) read_##name,

static void (*const readers[])(const MountedSensor *mounted, float *values) = {SENSOR_TYPES(SENSOR_READER)};

static bool locate_target(MountedSensor *mounted) {
    const World *world = mounted->world;
    unsigned options = sensor_kinds[mounted->sensor->type].options;
    if (options & SENSOR_OF_JOINT) {
        mounted->joint = world_find_joint(world, mounted->sensor->target);
        return mounted->joint != NULL;
    }
    if (!(options & (SENSOR_OF_TENDON | SENSOR_OF_ACTUATOR))) {
        return true;
    }
    for (size_t i = 0; i < world->rigged.count; i++) {
        mounted->base = world_body(world, world->rigged.items[i])->body;
        const Rig *rig = mounted->base->robot_traits.rig;
        int index =
            (options & SENSOR_OF_TENDON ? rig_find_tendon : rig_find_actuator)(rig, mounted->sensor->target);
        if (index >= 0) {
            mounted->index = (size_t)index;
            return true;
        }
    }
    return false;
}

bool sensor_measure(const World *world, const SensorDefinition *sensor, float *values) {
    MountedSensor mounted = {world, sensor};
    bool is_there = locate_frame(world, &sensor->frame, &mounted.frame) &&
                    locate_frame(world, &sensor->reference, &mounted.reference) && locate_target(&mounted);
    if (is_there) {
        readers[sensor->type](&mounted, values);
    }
    return is_there;
}
