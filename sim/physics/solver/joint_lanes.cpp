// A joint keeps its impulses in the same places as when it is solved exactly, so it may change between the
// two.
#include "sim/physics/solver/joint_lanes.hpp"

namespace physics {
namespace {

// A point's axes of turning follow its three offsets.
constexpr int FIRST_TURNING_AXIS = 3;
constexpr uint32_t LINE_KIND = 5;
// Beyond any position, and still finite as a speed.
constexpr float NO_LIMIT = 1e18F;

bool is_line(const Joint &joint) {
    return joint.definition.type == JOINT_DISTANCE || joint.definition.type == JOINT_SPRING;
}

int turning_count(const Joint &joint) {
    const PhysicsJoint &definition = joint.definition;
    if (definition.type == JOINT_BALL) {
        int plain = definition.limits.low <= definition.limits.high;
        return joint.only_swings() ? plain : joint.turns_with_effort() ? 3 : 2;
    }
    return is_line(joint) ? 0 : 3 + int(definition.type == JOINT_6DOF && has_oval(definition));
}

void put(Floats (&lanes)[3], int lane, const Vector &v) {
    lanes[0][lane] = float(v.x);
    lanes[1][lane] = float(v.y);
    lanes[2][lane] = float(v.z);
}

Vector get(const Floats (&lanes)[3], int lane) {
    return {lanes[0][lane], lanes[1][lane], lanes[2][lane]};
}

void fill_axis(JointBundle &bundle, LaneAxis &lanes, int lane, const Joint &joint, const Axes &axes,
               int index) {
    const Axis &axis = axes.items[index];
    const float *impulses = joint.state.impulses + index * PLACES_PER_AXIS;
    bool is_free = axis.limits.low > axis.limits.high;
    put(lanes.start, lane, axis.direction.angular_b);
    lanes.position[lane] = float(axis.position);
    lanes.low[lane] = is_free ? -NO_LIMIT : std::max(axis.limits.low, -NO_LIMIT);
    lanes.high[lane] = is_free ? NO_LIMIT : std::min(axis.limits.high, NO_LIMIT);
    lanes.limit_impulse[lane] = impulses[LOW_LIMIT] + impulses[HIGH_LIMIT];
    if (axis.limits.low == axis.limits.high) {
        return;
    }
    if (axis.stiffness > 0 || axis.damping > 0) {
        lanes.stiffness[lane] = axis.stiffness;
        lanes.damping[lane] = axis.damping;
        lanes.spring_impulse[lane] = impulses[SPRING];
        bundle.has_springs = true;
    }
    int drive = index - axes.driven;
    if (drive >= 0 && drive < axes.drive_count && joint.definition.friction > 0) {
        lanes.friction[lane] = joint.definition.friction;
        lanes.friction_impulse[lane] = joint.state.impulses[FRICTION_PLACE + drive];
        bundle.has_friction = true;
    }
}

void fill_lane(JointBundle &bundle, JointExtras &extras, int lane, const Joint &joint) {
    const Body &a = *joint.a;
    const Body &b = *joint.b;
    Vector anchor_a = a.pose * widen(joint.definition.frame_a.position);
    Vector anchor_b = b.pose * widen(joint.definition.frame_b.position);
    put(bundle.arm_a, lane, anchor_a - a.center);
    put(bundle.arm_b, lane, anchor_b - b.center);
    put(bundle.gap, lane, anchor_b - anchor_a);
    if (is_line(joint)) {
        extras.length[lane] = joint.definition.length;
        fill_axis(bundle, extras.line, lane, joint, joint.measure_freedoms(), 0);
        return;
    }
    bundle.is_point[lane] = 1;
    put(bundle.impulse, lane, widen(joint.state.pull));
    if (turning_count(joint) > 0) {
        Axes axes = joint.measure_freedoms();
        ASSERT(axes.count == FIRST_TURNING_AXIS + turning_count(joint));
        for (int i = FIRST_TURNING_AXIS; i < axes.count; i++) {
            fill_axis(bundle, extras.turning[i - FIRST_TURNING_AXIS], lane, joint, axes, i);
        }
    }
}

void store_axis(const LaneAxis &lanes, int lane, int index, Joint &joint) {
    JointState &state = joint.state;
    float *impulses = state.impulses + index * PLACES_PER_AXIS;
    float held = saturate(lanes.limit_impulse[lane]);
    impulses[held > 0 || lanes.low[lane] == lanes.high[lane] ? LOW_LIMIT : HIGH_LIMIT] = held;
    impulses[SPRING] = saturate(lanes.spring_impulse[lane]);
    if (lanes.friction[lane] > 0) {
        int drive = joint.definition.type == JOINT_BALL ? index - FIRST_TURNING_AXIS : 0;
        state.impulses[FRICTION_PLACE + drive] = saturate(lanes.friction_impulse[lane]);
    }
}

} // namespace

bool fits_lanes(const Joint &joint) {
    const PhysicsJoint &definition = joint.definition;
    bool is_passive = joint.state.motor.mode == MOTOR_OFF && std::isinf(definition.break_force) &&
                      std::isinf(definition.break_torque);
    auto is_at_zero = [](const JointLimits &limits) {
        return limits.low == 0 && limits.high == 0;
    };
    bool is_point =
        definition.type == JOINT_BALL || definition.type == JOINT_HINGE ||
        (definition.type == JOINT_6DOF &&
         std::all_of(definition.axis_limits, definition.axis_limits + FIRST_TURNING_AXIS, is_at_zero));
    return is_passive && (is_point || is_line(joint)) && !joint.a->robot && !joint.b->robot &&
           !is_soft(definition.softness);
}

uint8_t lane_kind_of(const Joint &joint) {
    return is_line(joint) ? LINE_KIND : turning_count(joint);
}

void fill_joint_bundle(JointBundle &bundle, JointExtras &extras, Joint *const *joints, int count) {
    bundle = {};
    bundle.used = count;
    for (int lane = 0; lane < count; lane++) {
        bundle.turning_count = std::max(bundle.turning_count, turning_count(*joints[lane]));
        (is_line(*joints[lane]) ? bundle.has_lines : bundle.has_points) = true;
    }
    std::fill_n(extras.turning, bundle.turning_count, LaneAxis{});
    if (bundle.has_lines) {
        std::fill_n(extras.length, LANES, 0.0F);
        extras.line = {};
    }
    for (int lane = 0; lane < count; lane++) {
        fill_lane(bundle, extras, lane, *joints[lane]);
    }
}

void store_joint_lane(const JointBundle &bundle, const JointExtras &extras, int lane, Joint &joint,
                      double per_second) {
    JointState &state = joint.state;
    std::fill(std::begin(state.impulses), std::end(state.impulses), 0.0F);
    Vector pull = get(bundle.impulse, lane);
    Vector linear = get(bundle.total_impulse, lane);
    if (is_line(joint)) {
        const LaneAxis &line = extras.line;
        store_axis(line, lane, 0, joint);
        pull = get(extras.unit, lane) *
               (line.limit_impulse[lane] + line.spring_impulse[lane] + line.friction_impulse[lane]);
        linear = get(extras.unit, lane) * line.total_impulse[lane];
    }
    Vector angular{};
    for (int i = 0; i < turning_count(joint); i++) {
        store_axis(extras.turning[i], lane, FIRST_TURNING_AXIS + i, joint);
        angular += get(extras.turning[i].start, lane) * extras.turning[i].total_impulse[lane];
    }
    state.pull = saturate(pull);
    state.force = saturate(widen(state.force) + linear * per_second);
    state.torque = saturate(widen(state.torque) + angular * per_second);
}

} // namespace physics
