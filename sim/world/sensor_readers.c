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

static Vec3 felt_acceleration(const MountedSensor *probe) {
    const MovingFrame *frame = &probe->frame;
    LinkAcceleration change =
        frame->state ? body_acceleration(probe->world, frame->state->body) : (LinkAcceleration){0};
    Vec3 centripetal = vec3_cross(frame->angular_velocity, vec3_cross(frame->angular_velocity, frame->arm));
    Vec3 total = vec3_add(vec3_add(change.linear, vec3_cross(change.angular, frame->arm)), centripetal);
    return vec3_sub(total, physics_gravity_at(probe->world->physics, frame->pose.position));
}

static Vec3 relative_turning(const MountedSensor *probe) {
    return vec3_sub(probe->frame.angular_velocity, probe->reference.angular_velocity);
}

static Vec3 offset_of(const MountedSensor *probe) {
    return vec3_sub(probe->frame.pose.position, probe->reference.pose.position);
}

// As one who moves and turns with the reference sees it.
static Vec3 relative_velocity(const MountedSensor *probe) {
    Vec3 carried =
        vec3_add(probe->reference.velocity, vec3_cross(probe->reference.angular_velocity, offset_of(probe)));
    return vec3_sub(probe->frame.velocity, carried);
}

static Vec3 angular_acceleration(const MountedSensor *probe) {
    return probe->frame.state ? body_acceleration(probe->world, probe->frame.state->body).angular
                              : vec3_make(0, 0, 0);
}

// The first joint that has the sensor's body as its `b`: for a link, the one to its parent.
static const JointState *holding_joint(const MountedSensor *probe) {
    for (size_t i = 0; i < probe->world->joints.count; i++) {
        const JointState *state = &probe->world->joints.items[i];
        const Body *body = probe->frame.state->body;
        if (state->joint->b == body->id && !state->broken) {
            return state;
        }
    }
    return NULL;
}

static Vec3 held_force(const MountedSensor *probe) {
    const JointState *joint = holding_joint(probe);
    return joint ? joint->force : vec3_make(0, 0, 0);
}

static Vec3 held_torque(const MountedSensor *probe) {
    const JointState *joint = holding_joint(probe);
    if (!joint) {
        return vec3_make(0, 0, 0);
    }
    Vec3 arm = vec3_sub(joint->joint->frame_b.position, probe->sensor->frame.pose.position);
    return vec3_add(joint->torque,
                    vec3_cross(quat_rotate(probe->frame.state->pose.rotation, arm), joint->force));
}

// A body with the links beyond it.
typedef struct Subtree {
    Vec3 center, velocity, angular_momentum;
} Subtree;

typedef ARRAY(const BodyState *) Members;

static Members members_of_subtree(const MountedSensor *probe) {
    const Body *root = probe->frame.state->body;
    Members members = {0};
    ARRAY_PUSH(&members, probe->frame.state);
    bool is_member[ROBOT_MAX_LINKS] = {true};
    for (size_t i = 0; root->robot && i < probe->world->joints.count; i++) {
        const Joint *joint = probe->world->joints.items[i].joint;
        if (joint->robot == root->robot && joint->a >= root->id && is_member[joint->a - root->id] &&
            !is_member[joint->b - root->id]) {
            is_member[joint->b - root->id] = true;
            ARRAY_PUSH(&members, world_body(probe->world, joint->b));
        }
    }
    return members;
}

static Vec3 spin_momentum(const BodyState *state) {
    Quat axes = quat_multiply(state->pose.rotation, state->body->properties.inertia_rotation);
    Vec3 principal = quat_rotate(quat_conjugate(axes), state->angular_velocity);
    return quat_rotate(axes, vec3_multiply(state->body->properties.inertia, principal));
}

static Subtree measure_subtree(const MountedSensor *probe) {
    Members members = members_of_subtree(probe);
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

static float joint_effort(const MountedSensor *probe) {
    const Joint *joint = probe->joint->joint;
    bool takes_actuators = joint->robot && joint_can_move(joint) && !joint->definition.part;
    return probe->joint->effort +
           (takes_actuators ? physics_actuator_effort(probe->world->physics, joint->id) : 0);
}

#define VECTOR_READER(name, formula)                                                                         \
    static void read_##name(const MountedSensor *probe, float *values) {                                     \
        put(values, formula);                                                                                \
    }
#define NUMBER_READER(name, formula)                                                                         \
    static void read_##name(const MountedSensor *probe, float *values) {                                     \
        values[0] = formula;                                                                                 \
    }
#define TENDON physics_tendon_state(probe->world->physics, probe->base->id, probe->index)
#define ACTUATOR physics_actuator_state(probe->world->physics, probe->base->id, probe->index)

VECTOR_READER(accelerometer, seen_from(&probe->frame, felt_acceleration(probe)))
VECTOR_READER(gyro, seen_from(&probe->frame, relative_turning(probe)))
VECTOR_READER(velocimeter, seen_from(&probe->frame, probe->frame.velocity))
VECTOR_READER(magnetometer, seen_from(&probe->frame, probe->sensor->field))
VECTOR_READER(position, seen_from(&probe->reference, offset_of(probe)))
VECTOR_READER(axis, seen_from(&probe->reference, quat_rotate(probe->frame.pose.rotation,
                                                             vec3_normalize(probe->sensor->direction))))
VECTOR_READER(velocity, seen_from(&probe->reference, relative_velocity(probe)))
VECTOR_READER(angular_velocity, seen_from(&probe->reference, relative_turning(probe)))
VECTOR_READER(acceleration, felt_acceleration(probe))
VECTOR_READER(angular_acceleration, angular_acceleration(probe))
VECTOR_READER(force, seen_from(&probe->frame, held_force(probe)))
VECTOR_READER(torque, seen_from(&probe->frame, held_torque(probe)))
VECTOR_READER(center_of_mass, measure_subtree(probe).center)
VECTOR_READER(center_of_mass_velocity, measure_subtree(probe).velocity)
VECTOR_READER(angular_momentum, measure_subtree(probe).angular_momentum)
NUMBER_READER(touch,
              touch_force(probe->world, probe->sensor, probe->frame.state->body->id, probe->frame.pose))
NUMBER_READER(joint_position, probe->joint->position)
NUMBER_READER(joint_velocity, probe->joint->velocity)
NUMBER_READER(joint_effort, joint_effort(probe))
NUMBER_READER(tendon_length, TENDON.length)
NUMBER_READER(tendon_velocity, TENDON.velocity)
NUMBER_READER(actuator_length, ACTUATOR.length)
NUMBER_READER(actuator_velocity, ACTUATOR.velocity)
NUMBER_READER(actuator_force, ACTUATOR.force)
NUMBER_READER(clock, (float)((double)probe->world->tick / probe->world->scene->settings.rate))

static void read_rotation(const MountedSensor *probe, float *values) {
    Quat rotation = quat_multiply(quat_conjugate(probe->reference.pose.rotation), probe->frame.pose.rotation);
    memcpy(values, &rotation, sizeof rotation);
}

static void read_pose(const MountedSensor *probe, float *values) {
    read_position(probe, values);
    read_rotation(probe, values + 3);
}

static void read_lidar(const MountedSensor *probe, float *values) {
    const BodyState *state = probe->frame.state;
    measure_ranges(probe->world, probe->sensor, state ? state->body : NULL, probe->frame.pose, values);
}

static void read_rangefinder(const MountedSensor *probe, float *values) {
    read_lidar(probe, values);
}

#define SENSOR_READER(constant, name, ...) read_##name,

static void (*const readers[])(const MountedSensor *probe, float *values) = {SENSOR_TYPES(SENSOR_READER)};

static bool locate_target(MountedSensor *probe) {
    const World *world = probe->world;
    unsigned options = sensor_kinds[probe->sensor->type].options;
    if (options & SENSOR_OF_JOINT) {
        probe->joint = world_find_joint(world, probe->sensor->target);
        return probe->joint != NULL;
    }
    if (!(options & (SENSOR_OF_TENDON | SENSOR_OF_ACTUATOR))) {
        return true;
    }
    for (size_t i = 0; i < world->rigged.count; i++) {
        probe->base = world_body(world, world->rigged.items[i])->body;
        const Rig *rig = probe->base->robot_traits.rig;
        int index =
            (options & SENSOR_OF_TENDON ? rig_find_tendon : rig_find_actuator)(rig, probe->sensor->target);
        if (index >= 0) {
            probe->index = (size_t)index;
            return true;
        }
    }
    return false;
}

bool sensor_measure(const World *world, const SensorDefinition *sensor, float *values) {
    MountedSensor probe = {world, sensor};
    bool is_there = locate_frame(world, &sensor->frame, &probe.frame) &&
                    locate_frame(world, &sensor->reference, &probe.reference) && locate_target(&probe);
    if (is_there) {
        readers[sensor->type](&probe, values);
    }
    return is_there;
}
