// The overlays that show what holds bodies: contacts and joints.
#include "render_offscreen/overlay/sketch.h"

static const Pen joint_pen = {{255, 215, 0, 255}, 2, true};
static const Pen limit_pen = {{255, 130, 40, 255}, 2.5f, true};
static const Pen arm_pen = {{255, 215, 0, 130}, 1, true};
static const Pen gap_pen = {{255, 40, 40, 255}, 2, true};

// The normal's length grows with the root of the impulse, against the largest of the tick.
void sketch_contacts(Sketch *sketch) {
    const Snapshot *snapshot = sketch->request->snapshot;
    float largest = 1e-12f;
    for (size_t i = 0; i < snapshot->contact_count; i++) {
        largest = MAX(largest, snapshot->contacts[i].impulse);
    }
    Pen pen = {{255, 50, 60, 255}, 1.5f, true};
    for (size_t i = 0; i < snapshot->contact_count; i++) {
        const Contact *contact = &snapshot->contacts[i];
        float pixels = 8 + 24 * sqrtf(MAX(contact->impulse, 0) / largest);
        float length = sketch_metres(sketch, contact->point, pixels);
        if (sketch_may_see(sketch, contact->point, length)) {
            sketch_diamond(sketch, pen, contact->point, 2);
            sketch_line(sketch, pen, contact->point,
                        vec3_add(contact->point, vec3_scale(contact->normal, length)));
        }
    }
}

static Vec3 along_axis(Pose frame, float distance) {
    return pose_apply(frame, vec3_make(distance, 0, 0));
}

// Turns a joint's frame about its axis, so that an angle of zero points to where b's centre of mass then
// lies.
static Pose dial_frame(const Sketch *sketch, const Joint *joint, Pose frame) {
    const BodyState *b = body_table_find(&sketch->request->snapshot->bodies, joint->b);
    if (b) {
        Vec3 arm = pose_apply(pose_invert(joint->frame_b), b->body->properties.center_of_mass);
        frame.rotation =
            quat_multiply(frame.rotation, quat_from_axis_angle(vec3_make(1, 0, 0), atan2f(arm.z, arm.y)));
    }
    return frame;
}

// The axis, the range of the limits, and a needle at the joint's position.
static void mark_hinge(Sketch *sketch, const JointState *state, Pose frame, float size) {
    const Joint *joint = state->joint;
    sketch_arrow(sketch, joint_pen, along_axis(frame, -size), along_axis(frame, 1.5f * size));
    sketch_arc(sketch, arm_pen, frame, size, 0, (float)(2 * PI));
    if (joint->has_limits && joint->limits[1] - joint->limits[0] < 2 * PI) {
        sketch_arc(sketch, limit_pen, frame, size, joint->limits[0], joint->limits[1]);
    }
    Vec3 needle = {0, size * cosf(state->position), size * sinf(state->position)};
    sketch_line(sketch, joint_pen, frame.position, pose_apply(frame, needle));
}

static void mark_slider(Sketch *sketch, const JointState *state, Pose frame, float size) {
    const Joint *joint = state->joint;
    if (joint->has_limits) {
        Vec3 low = along_axis(frame, joint->limits[0]);
        Vec3 high = along_axis(frame, joint->limits[1]);
        sketch_line(sketch, limit_pen, low, high);
        sketch_diamond(sketch, limit_pen, low, 2);
        sketch_diamond(sketch, limit_pen, high, 2);
    }
    sketch_arrow(sketch, joint_pen, along_axis(frame, state->position),
                 along_axis(frame, state->position + 1.5f * size));
}

static void mark_spring(Sketch *sketch, Vec3 from, Vec3 to, float size) {
    const int bends = 14;
    Vec3 sight = camera_forward(sketch->request->camera);
    Vec3 side = vec3_scale(vec3_normalize(vec3_cross(vec3_sub(to, from), sight)), size / 3);
    Vec3 previous = from;
    for (int i = 0; i < bends; i++) {
        Vec3 bend = vec3_lerp(from, to, ((float)i + 0.5f) / (float)bends);
        bend = i % 2 ? vec3_add(bend, side) : vec3_sub(bend, side);
        sketch_line(sketch, joint_pen, previous, bend);
        previous = bend;
    }
    sketch_line(sketch, joint_pen, previous, to);
}

// Marks one end of a joint, ties it to its body, and returns its frame in the world.
static Pose mark_end(Sketch *sketch, uint32_t body, Pose frame) {
    const BodyState *state = body_table_find(&sketch->request->snapshot->bodies, body);
    if (state) {
        frame = pose_compose(state->pose, frame);
        sketch_line(sketch, arm_pen, state->pose.position, frame.position);
    }
    sketch_diamond(sketch, joint_pen, frame.position, 3.5f);
    return frame;
}

static void mark_joint(Sketch *sketch, const JointState *state) {
    const Joint *joint = state->joint;
    Pose a = mark_end(sketch, joint->a, joint->frame_a);
    Pose b = mark_end(sketch, joint->b, joint->frame_b);
    float size = sketch_metres(sketch, a.position, 18);
    switch (joint->type) {
    case JOINT_HINGE:
        mark_hinge(sketch, state, dial_frame(sketch, joint, a), size);
        sketch_line(sketch, gap_pen, a.position, b.position);
        break;
    case JOINT_FIXED:
    case JOINT_BALL:
        sketch_line(sketch, gap_pen, a.position, b.position);
        break;
    case JOINT_SLIDER:
        mark_slider(sketch, state, a, size);
        break;
    case JOINT_SPRING:
        mark_spring(sketch, a.position, b.position, size);
        break;
    default:
        sketch_line(sketch, joint_pen, a.position, b.position);
        break;
    }
}

void sketch_joints(Sketch *sketch) {
    const Snapshot *snapshot = sketch->request->snapshot;
    for (size_t i = 0; i < snapshot->joint_count; i++) {
        if (!snapshot->joints[i].broken) {
            mark_joint(sketch, &snapshot->joints[i]);
        }
    }
}
