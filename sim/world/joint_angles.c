#include "sim/world/joint_angles.h"

#include "sim/math/libm.h"

static Pose frame_in_world(const BodyTable *bodies, uint32_t id, Pose frame) {
    const BodyState *state = body_table_find(bodies, id);
    return state ? pose_compose(state->pose, frame) : frame;
}

// Of its second frame in its first.
static Pose relative_pose(const Joint *joint, const BodyTable *bodies) {
    return pose_compose(pose_invert(frame_in_world(bodies, joint->a, joint->frame_a)),
                        frame_in_world(bodies, joint->b, joint->frame_b));
}

float joint_twist(const Joint *ball, const BodyTable *bodies) {
    Quat turn = relative_pose(ball, bodies).rotation;
    float sign = turn.w < 0 ? -1 : 1;
    return ball->type == JOINT_BALL ? 2 * (float)exact_atan2(sign * turn.x, sign * turn.w) : NAN;
}

float joint_travel(const Joint *wheel, const BodyTable *bodies) {
    return wheel->type == JOINT_WHEEL ? relative_pose(wheel, bodies).position.z : NAN;
}

float joint_steering(const Joint *wheel, const BodyTable *bodies) {
    Vec3 axle = quat_rotate(relative_pose(wheel, bodies).rotation, vec3_make(1, 0, 0));
    return wheel->type == JOINT_WHEEL ? (float)exact_atan2(axle.y, axle.x) : NAN;
}
