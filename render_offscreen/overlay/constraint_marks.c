// The overlays that show what holds bodies: contacts and joints.
#include "render_offscreen/overlay/debug_draw.h"

static const Pen joint_pen = {{255, 215, 0, 255}, 2, true};
static const Pen limit_pen = {{255, 130, 40, 255}, 2.5f, true};
static const Pen arm_pen = {{255, 215, 0, 130}, 1, true};
static const Pen friction_pen = {{255, 170, 0, 255}, 1.5f, true};
static const Pen gap_pen = {{255, 40, 40, 255}, 2, true};

// To the same scale as its normal.
static void mark_friction(DebugDraw *draw, const Contact *contact, float normal_length) {
    float share =
        contact->impulse > 0 ? MIN(vec3_length(contact->friction_impulse) / contact->impulse, 2) : 0;
    if (share > 0.05f) {
        Vec3 along = vec3_scale(vec3_normalize(contact->friction_impulse), share * normal_length);
        debug_draw_line(draw, friction_pen, contact->point, vec3_add(contact->point, along));
    }
}

// The normal's length grows with the root of the impulse, against the largest of the tick.
void debug_draw_contacts(DebugDraw *draw) {
    const Snapshot *snapshot = draw->request->snapshot;
    float largest = 1e-12f;
    for (size_t i = 0; i < snapshot->contact_count; i++) {
        largest = MAX(largest, snapshot->contacts[i].impulse);
    }
    Pen pen = {{255, 50, 60, 255}, 1.5f, true};
    for (size_t i = 0; i < snapshot->contact_count; i++) {
        const Contact *contact = &snapshot->contacts[i];
        float pixels = 8 + 24 * sqrtf(MAX(contact->impulse, 0) / largest);
        float length = debug_draw_metres(draw, contact->point, pixels);
        if (debug_draw_may_see(draw, contact->point, length)) {
            debug_draw_diamond(draw, pen, contact->point, 2);
            debug_draw_line(draw, pen, contact->point,
                            vec3_add(contact->point, vec3_scale(contact->normal, length)));
            mark_friction(draw, contact, length);
        }
    }
}

static Vec3 along_axis(Pose frame, float distance) {
    return pose_apply(frame, vec3_make(distance, 0, 0));
}

// Turns a joint's frame about its axis, so that an angle of zero points to where b's centre of mass then
// lies.
static Pose dial_frame(const DebugDraw *draw, const Joint *joint, Pose frame) {
    const BodyState *b = body_table_find(&draw->request->snapshot->bodies, joint->b);
    if (b) {
        Vec3 arm = pose_apply(pose_invert(joint->frame_b), b->body->properties.center_of_mass);
        frame.rotation =
            quat_multiply(frame.rotation, quat_from_axis_angle(vec3_make(1, 0, 0), atan2f(arm.z, arm.y)));
    }
    return frame;
}

// The axis, the range of the limits, and a needle at the joint's position.
static void mark_hinge(DebugDraw *draw, const JointState *state, Pose frame, float size) {
    const Joint *joint = state->joint;
    debug_draw_arrow(draw, joint_pen, along_axis(frame, -size), along_axis(frame, 1.5f * size));
    debug_draw_arc(draw, arm_pen, frame, size, 0, (float)(2 * PI));
    if (joint->has_limits && joint->limits[1] - joint->limits[0] < 2 * PI) {
        debug_draw_arc(draw, limit_pen, frame, size, joint->limits[0], joint->limits[1]);
    }
    Vec3 needle = {0, size * cosf(state->position), size * sinf(state->position)};
    debug_draw_line(draw, joint_pen, frame.position, pose_apply(frame, needle));
}

static void mark_slider(DebugDraw *draw, const JointState *state, Pose frame, float size) {
    const Joint *joint = state->joint;
    if (joint->has_limits) {
        Vec3 low = along_axis(frame, joint->limits[0]);
        Vec3 high = along_axis(frame, joint->limits[1]);
        debug_draw_line(draw, limit_pen, low, high);
        debug_draw_diamond(draw, limit_pen, low, 2);
        debug_draw_diamond(draw, limit_pen, high, 2);
    }
    debug_draw_arrow(draw, joint_pen, along_axis(frame, state->position),
                     along_axis(frame, state->position + 1.5f * size));
}

static void mark_spring(DebugDraw *draw, Vec3 from, Vec3 to, float size) {
    const int bends = 14;
    Vec3 sight = camera_forward(draw->request->camera);
    Vec3 side = vec3_scale(vec3_normalize(vec3_cross(vec3_sub(to, from), sight)), size / 3);
    Vec3 previous = from;
    for (int i = 0; i < bends; i++) {
        Vec3 bend = vec3_lerp(from, to, ((float)i + 0.5f) / (float)bends);
        bend = i % 2 ? vec3_add(bend, side) : vec3_sub(bend, side);
        debug_draw_line(draw, joint_pen, previous, bend);
        previous = bend;
    }
    debug_draw_line(draw, joint_pen, previous, to);
}

// Marks one end of a joint, ties it to its body, and returns its frame in the world.
static Pose mark_end(DebugDraw *draw, uint32_t body, Pose frame) {
    const BodyState *state = body_table_find(&draw->request->snapshot->bodies, body);
    if (state) {
        frame = pose_compose(state->pose, frame);
        debug_draw_line(draw, arm_pen, state->pose.position, frame.position);
    }
    debug_draw_diamond(draw, joint_pen, frame.position, 3.5f);
    return frame;
}

static void mark_joint(DebugDraw *draw, const JointState *state) {
    const Joint *joint = state->joint;
    Pose a = mark_end(draw, joint->a, joint->frame_a);
    Pose b = mark_end(draw, joint->b, joint->frame_b);
    // A robot's joints cannot come apart, but others of the same link may have carried this one away.
    if (joint->robot && joint->type != JOINT_SLIDER) {
        a.position = b.position;
    }
    float size = debug_draw_metres(draw, a.position, 18);
    switch (joint->type) {
    case JOINT_HINGE:
        mark_hinge(draw, state, dial_frame(draw, joint, a), size);
        debug_draw_line(draw, gap_pen, a.position, b.position);
        break;
    case JOINT_WHEEL:
        debug_draw_arrow(draw, joint_pen, along_axis(b, -size), along_axis(b, 1.5f * size));
        mark_spring(draw, b.position, pose_apply(a, vec3_make(0, 0, 2 * size)), size);
        break;
    case JOINT_FIXED:
    case JOINT_BALL:
        debug_draw_line(draw, gap_pen, a.position, b.position);
        break;
    case JOINT_SLIDER:
        mark_slider(draw, state, a, size);
        break;
    case JOINT_SPRING:
        mark_spring(draw, a.position, b.position, size);
        break;
    default:
        debug_draw_line(draw, joint_pen, a.position, b.position);
        break;
    }
}

void debug_draw_joints(DebugDraw *draw) {
    const Snapshot *snapshot = draw->request->snapshot;
    for (size_t i = 0; i < snapshot->joint_count; i++) {
        if (!snapshot->joints[i].broken && !snapshot->joints[i].joint->definition.part) {
            mark_joint(draw, &snapshot->joints[i]);
        }
    }
}
