#include "sim/definitions/joint.h"

#include "sim/math/libm.h"

enum {
    MOVES = JOINT_TAKES_TRAVEL | JOINT_TAKES_SPRING | JOINT_TAKES_MOTOR
};

const JointKind joint_kinds[JOINT_TYPE_COUNT] = {
    [JOINT_FIXED] = {"fixed", 0, {0, 0, 1}},
    [JOINT_BALL] = {"ball", JOINT_TAKES_CONE | JOINT_TAKES_SPRING | JOINT_TAKES_FRICTION, {0, 0, 1}},
    [JOINT_HINGE] = {"hinge", MOVES | JOINT_TAKES_FRICTION, {0, 0, 1}},
    [JOINT_SLIDER] = {"slider", MOVES | JOINT_TAKES_FRICTION, {0, 0, 1}},
    [JOINT_SPRING] = {"spring",
                      MOVES | JOINT_TAKES_SPAN,
                      {0, 0, 1},
                      "Between two points, or along `axis` if that is given"},
    [JOINT_DISTANCE] = {"distance",
                        MOVES | JOINT_TAKES_SPAN | JOINT_TAKES_ROPE,
                        {0, 0, 1},
                        "A rod or a rope"},
    [JOINT_6DOF] = {"6dof", JOINT_TAKES_SIX_AXES | JOINT_TAKES_MOTOR, {1, 0, 0}},
    [JOINT_WHEEL] = {"wheel",
                     MOVES | JOINT_TAKES_FRICTION | JOINT_TAKES_STEERING,
                     {0, 1, 0},
                     "b spins about `axis`, and steers about `up` and rides along it. The limits and the "
                     "spring are its suspension's"},
    [JOINT_GEAR] = {"gear", JOINT_TAKES_GEARING, {0, 0, 1}, "Keeps two hinges, sliders or wheels in a ratio"},
};

const char *const link_joint_names[] = {"fixed", "revolute", "continuous", "prismatic", "ball", "free", NULL};
static const JointType link_joint_types[] = {JOINT_FIXED,  JOINT_HINGE, JOINT_HINGE,
                                             JOINT_SLIDER, JOINT_BALL,  JOINT_6DOF};

static const JointLimits no_limits = {1, -1};

JointDefinition joint_defaults(JointType type) {
    return (JointDefinition){
        .physics = {.type = type,
                    .frame_a.rotation.w = 1,
                    .frame_b.rotation.w = 1,
                    .limits = no_limits,
                    .twist_limits = no_limits,
                    .ratio = 1,
                    .break_force = INFINITY,
                    .break_torque = INFINITY,
                    .collide_connected = joint_kinds[type].options & JOINT_TAKES_SPAN},
        .motor = motor_with_target(MOTOR_OFF, 0),
        .axis = joint_kinds[type].usual_axis,
        .up = {0, 0, 1},
        .origin.rotation.w = 1,
        .actuator_range = no_limits,
    };
}

JointDefinition link_joint_defaults(UrdfJointType type) {
    JointDefinition joint = joint_defaults(link_joint_types[type]);
    joint.link_type = type;
    joint.axis = vec3_make(1, 0, 0);
    return joint;
}

// Two points that are in range can be further apart than a joint can say, and it must read back from a
// checkpoint.
static float within_range(float length) {
    return (float)CLAMP(length, -SCENE_MAX_MAGNITUDE, SCENE_MAX_MAGNITUDE);
}

static Pose storable_frame(Pose frame) {
    Vec3 at = frame.position;
    return (Pose){vec3_make(within_range(at.x), within_range(at.y), within_range(at.z)),
                  quat_normalize(frame.rotation)};
}

// Turns a frame about its X until its Z is as near to `up` as it can be.
static Quat with_z_toward(Quat frame, Vec3 up) {
    Vec3 local = quat_rotate(pose_invert((Pose){.rotation = frame}).rotation, up);
    return quat_multiply(frame,
                         quat_from_axis_angle(vec3_make(1, 0, 0), (float)exact_atan2(-local.y, local.z)));
}

static void place_frames(JointDefinition *joint, bool spans, Pose a, Pose b) {
    bool has_b = reference_is_set(joint->b);
    Vec3 usual_anchor = spans || !has_b ? a.position : b.position;
    Vec3 axis = joint->source ? joint->axis : vec3_normalize(joint->axis); // a reader has done that
    Pose on_a = {joint->has_anchor ? joint->anchor : usual_anchor, quat_between(vec3_make(1, 0, 0), axis)};
    if (joint->physics.type == JOINT_WHEEL) {
        on_a.rotation = with_z_toward(on_a.rotation, joint->up);
    }
    Pose on_b = on_a;
    if (spans && joint->has_anchor_b) {
        on_b.position = joint->anchor_b;
    } else if (spans && has_b) {
        on_b.position = b.position;
    } else if (spans) {
        // With the world as b, the anchor is the world's end.
        on_b.position = joint->has_anchor ? joint->anchor : b.position;
        on_a.position = a.position;
    }
    joint->physics.frame_a = pose_compose(pose_invert(a), on_a);
    joint->physics.frame_b = pose_compose(pose_invert(b), on_b);
}

JointDefinition joint_with_frames(const JointDefinition *joint, Pose a, Pose b) {
    if (joint->physics.type == JOINT_GEAR) {
        return *joint;
    }
    JointDefinition framed = *joint;
    PhysicsJoint *physics = &framed.physics;
    physics->type = joint->along_axis ? JOINT_SLIDER : physics->type;
    bool spans = joint_kinds[physics->type].options & JOINT_TAKES_SPAN;
    if (!joint->has_frames) {
        place_frames(&framed, spans, a, b);
    }
    if (spans && !joint->has_length) {
        Vec3 between =
            vec3_sub(pose_apply(a, physics->frame_a.position), pose_apply(b, physics->frame_b.position));
        physics->length = within_range(vec3_length(between));
    }
    physics->frame_a = storable_frame(physics->frame_a);
    physics->frame_b = storable_frame(physics->frame_b);
    framed.has_frames = true;
    framed.has_length = spans;
    framed.has_anchor = framed.has_anchor_b = framed.along_axis = false;
    return framed;
}

PhysicsJoint joint_physics(const JointDefinition *joint, bool is_link) {
    PhysicsJoint physics = joint->physics;
    if (is_link) {
        physics.type = link_joint_types[joint->link_type];
        bool is_endless = joint->link_type == URDF_CONTINUOUS || joint->link_type == URDF_FLOATING;
        physics.limits = is_endless ? no_limits : physics.limits;
        physics.frame_b =
            (Pose){joint->anchor, quat_between(vec3_make(1, 0, 0), vec3_normalize(joint->axis))};
        physics.frame_a = pose_compose(joint->origin, physics.frame_b);
    } else if ((joint_kinds[physics.type].options & JOINT_TAKES_ROPE) &&
               physics.limits.low > physics.limits.high) {
        physics.limits = (JointLimits){joint->rope ? -physics.length : 0, 0};
    } else if (physics.type == JOINT_WHEEL && physics.stiffness == 0 &&
               physics.limits.low > physics.limits.high) {
        physics.limits = (JointLimits){0, 0};
    }
    return physics;
}

RobotCoordinates link_joint_size(const JointDefinition *joint) {
    static const RobotCoordinates sizes[] = {{0, 0}, {1, 1}, {1, 1}, {1, 1}, {4, 3}, {7, 6}};
    return sizes[joint->link_type];
}

JointTuning tuning_merge(JointTuning tuning, const JointTuning *change, unsigned keys) {
    return (JointTuning){
        keys & TUNE_LIMITS ? change->limits : tuning.limits,
        keys & TUNE_STIFFNESS ? change->stiffness : tuning.stiffness,
        keys & TUNE_DAMPING ? change->damping : tuning.damping,
        keys & TUNE_FRICTION ? change->friction : tuning.friction,
        keys & TUNE_ARMATURE ? change->armature : tuning.armature,
    };
}

JointDefinition joint_tuned(const JointDefinition *joint, const JointTuning *change, unsigned keys) {
    JointDefinition tuned = *joint;
    PhysicsJoint *physics = &tuned.physics;
    JointTuning now = {physics->limits, physics->stiffness, physics->damping, physics->friction,
                       joint->armature};
    now = tuning_merge(now, change, keys);
    physics->limits = now.limits;
    physics->stiffness = now.stiffness;
    physics->damping = now.damping;
    physics->friction = now.friction;
    tuned.armature = now.armature;
    if ((keys & TUNE_LIMITS) && joint->link_type == URDF_CONTINUOUS && now.limits.low <= now.limits.high) {
        tuned.link_type = URDF_REVOLUTE;
    }
    return tuned;
}

void joint_physics_merge(PhysicsJoint *joint, const PhysicsJoint *change, unsigned keys) {
#define PART(member, count)                                                                                  \
    { offsetof(PhysicsJoint, member), (count) * sizeof joint->member }
    static const struct {
        size_t offset, size;
    } parts[] = {PART(break_force, 1),
                 PART(break_torque, 1),
                 PART(twist_limits, 1),
                 PART(length, 1),
                 PART(ratio, 1),
                 PART(axis_limits[0], 3),
                 PART(axis_limits[3], 3),
                 PART(axis_stiffness[0], 3),
                 PART(axis_stiffness[3], 3),
                 PART(axis_damping[0], 3),
                 PART(axis_damping[3], 3)};
#undef PART
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (keys & (TUNE_BREAK_FORCE << i)) {
            memcpy((char *)joint + parts[i].offset, (const char *)change + parts[i].offset, parts[i].size);
        }
    }
}

Motor motor_with_target(MotorMode mode, float target) {
    return (Motor){.mode = mode, .target = target, .max_force = INFINITY};
}

static const char *const mode_names[] = {"off", "position", "velocity", "effort", "rotation"};

const char *motor_mode_name(MotorMode mode) {
    return mode_names[mode];
}
