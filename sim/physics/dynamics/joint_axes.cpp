// Each kind of joint as a few coordinates, some of them locked or limited.
#include "sim/physics/dynamics/swing_twist.hpp"

namespace physics {
namespace {

constexpr JointLimits LOCKED{0, 0}, FREE{1, -1};
// Euler angles have no meaning when the middle one reaches a quarter turn.
constexpr float MIDDLE_ANGLE_LIMIT = 1.5F;

double range_of(const JointLimits &limits) {
    return limits.low > limits.high ? UNLIMITED : double(limits.high) - limits.low;
}

// The Euler angle with the least range goes in the middle, so any one axis can turn all the way round.
int middle_axis(const PhysicsJoint &joint) {
    const JointLimits *limits = joint.axis_limits + 3;
    int middle = 1;
    for (int i : {0, 2}) {
        middle = range_of(limits[i]) < range_of(limits[middle]) ? i : middle;
    }
    return middle;
}

class Measurer {
public:
    Axes axes;

    // A hinge's or a wheel's angle is the one nearest to `near`.
    Measurer(const Joint &measured, bool with_locks, double near)
        : joint(measured), measures_locks(with_locks), last_angle(near), definition(joint.definition),
          a(*joint.a), b(*joint.b), frame_a(a.pose * joint.frame_a), frame_b(b.pose * joint.frame_b) {
    }

    void add_offset(int index, const JointLimits &limits) {
        if (!measures_locks && limits.low == limits.high) {
            add({}, limits.low, limits);
            return;
        }
        const Vector &unit = frame_a.basis.axis[index];
        Vector arm_a = frame_b.origin - a.center;
        Vector arm_b = frame_b.origin - b.center;
        Vector sliding = b.velocity() + cross(b.spin(), arm_b) - a.velocity() - cross(a.spin(), arm_a);
        Vector bending = swerve(b, arm_b) - swerve(a, arm_a) - cross(a.spin(), sliding) * 2;
        add(along(unit, arm_a, arm_b), dot(frame_b.origin - frame_a.origin, unit), limits).curvature =
            dot(bending, unit);
    }

    void add_length() {
        Vector arm_a = frame_a.origin - a.center;
        Vector arm_b = frame_b.origin - b.center;
        Vector line = frame_b.origin - frame_a.origin;
        Vector unit = normalize(line);
        Vector sideways =
            reject(b.velocity() + cross(b.spin(), arm_b) - a.velocity() - cross(a.spin(), arm_a), unit);
        JointLimits limits = definition.limits;
        // A rope that may be as short as it likes has no lower limit.
        if (limits.low < limits.high && limits.low <= -definition.length) {
            limits.low = -INFINITY;
        }
        Axis &axis = add(along(unit, arm_a, arm_b), length(line) - definition.length, limits);
        axis.curvature = dot(swerve(b, arm_b) - swerve(a, arm_a), unit) +
                         length_squared(sideways) / std::max(length(line), 0.01);
    }

    void lock_turning() {
        Vector error = turn_of(relative_rotation());
        for (int i = 0; i < 3; i++) {
            add(about(frame_a.basis.axis[i]), error[i], LOCKED);
        }
    }

    void add_hinge() {
        const Vector *of_a = frame_a.basis.axis;
        Vector error = cross(of_a[0], frame_b.basis.axis[0]);
        add(about(of_a[1]), dot(error, of_a[1]), LOCKED);
        add(about(of_a[2]), dot(error, of_a[2]), LOCKED);
        Rotation relative = relative_rotation();
        add(about(of_a[0]), unwrap(2 * exact_atan2(relative.v.x, relative.w), last_angle), definition.limits);
    }

    // The axle stays level in a's frame. It steers about that frame's Z, which the spin is measured from.
    void add_wheel() {
        add_offset(0, LOCKED);
        add_offset(1, LOCKED);
        add_offset(2, definition.limits);
        axes.items[2].stiffness = definition.stiffness;
        axes.items[2].damping = definition.damping;
        const Vector *of_a = frame_a.basis.axis;
        const Vector *of_b = frame_b.basis.axis;
        const Vector &up = of_a[2];
        const Vector &axle = of_b[0];
        add(about(normalize(cross(axle, up))), dot(axle, up), LOCKED);
        axes.steered = axes.count;
        double steering = exact_atan2(dot(axle, of_a[1]), dot(axle, of_a[0]));
        add(about(up), unwrap(steering, joint.state.motor.steering), FREE);
        axes.driven = axes.count;
        add(about(axle), unwrap(exact_atan2(dot(of_b[1], up), dot(of_b[2], up)), last_angle), FREE);
    }

    void add_ball() {
        if (joint.only_swings()) {
            axes.driven = axes.count;
            axes.drive_count = 0;
            add_cone();
        } else {
            add_ball_axes(joint, rotation_a(), rotation_b(), axes);
        }
    }

    void add_cone() {
        Vector axis = cross(frame_a.basis.axis[0], frame_b.basis.axis[0]);
        double angle = exact_atan2(length(axis), dot(frame_a.basis.axis[0], frame_b.basis.axis[0]));
        // With the axes in line, there is no direction to limit.
        bool limited = definition.limits.low <= definition.limits.high && angle > 1e-4;
        add(about(normalize(axis)), angle, {-INFINITY, limited ? definition.limits.high : INFINITY});
    }

    void add_euler_angles() {
        const JointLimits *limits = definition.axis_limits + 3;
        int middle = middle_axis(definition);
        int first = (middle + 2) % 3;
        int last = (middle + 1) % 3;
        const Vector *of_a = frame_a.basis.axis;
        const Vector *of_b = frame_b.basis.axis;
        Vector nodes = cross(of_b[last], of_a[first]);
        double cosine = std::max(length(nodes), 1e-3);
        nodes = normalize(nodes);
        Vector directions[3];
        Vector angles{};
        directions[first] = cross(nodes, of_b[last]) / cosine;
        directions[middle] = nodes;
        directions[last] = cross(of_a[first], nodes) / cosine;
        angles[first] = exact_atan2(dot(nodes, of_a[last]), dot(nodes, of_a[middle]));
        angles[middle] = exact_atan2(dot(of_b[last], of_a[first]), cosine);
        angles[last] = exact_atan2(dot(nodes, of_b[first]), dot(nodes, of_b[middle]));
        for (int i = 0; i < 3; i++) {
            Axis &axis = add(about(directions[i]), unwrap(angles[i], joint.state.coordinates[i]), limits[i]);
            if (i == middle && range_of(limits[i]) < UNLIMITED) {
                axis.position = angles[i];
                axis.limits = physics_kept_limits(&definition, i);
            }
        }
    }

    void add_six_axes() {
        for (int i = 0; i < 3; i++) {
            add_offset(i, definition.axis_limits[i]);
        }
        if (swings_and_twists(definition)) {
            add_swing_twist_axes(joint, rotation_a(), rotation_b(), axes);
        } else {
            add_euler_angles();
        }
        for (int i = 5; i >= 0; i--) {
            axes.items[i].stiffness = definition.axis_stiffness[i];
            axes.items[i].damping = definition.axis_damping[i];
            axes.driven = range_of(definition.axis_limits[i]) > 0 ? i : axes.driven;
        }
    }

    void lock_offsets(int first) {
        for (int i = first; i < 3; i++) {
            add_offset(i, LOCKED);
        }
    }

    void drive_last_axis() {
        axes.driven = axes.count - 1;
        axes.items[axes.driven].stiffness = definition.stiffness;
        axes.items[axes.driven].damping = definition.damping;
    }

private:
    const Joint &joint;
    bool measures_locks;
    double last_angle;
    const PhysicsJoint &definition;
    const Body &a, &b;
    Transform frame_a, frame_b;

    // The centripetal acceleration of a point.
    static Vector swerve(const Body &body, const Vector &arm) {
        return cross(body.spin(), cross(body.spin(), arm));
    }

    Rotation rotation_a() const {
        return a.rotation * widen(definition.frame_a.rotation);
    }

    Rotation rotation_b() const {
        return b.rotation * widen(definition.frame_b.rotation);
    }

    Rotation relative_rotation() const {
        return inverse(rotation_a()) * rotation_b();
    }

    Axis &add(const Direction &direction, double position, const JointLimits &limits) {
        return axes.items[axes.count++] = {direction, position, 0, limits, 0, 0};
    }
};

Axes measure_axes(const Joint &joint, bool with_locks, double last_angle) {
    const PhysicsJoint &definition = joint.definition;
    Measurer measurer(joint, with_locks, last_angle);
    switch (definition.type) {
    case JOINT_FIXED:
        measurer.lock_turning();
        measurer.lock_offsets(0);
        return measurer.axes;
    case JOINT_6DOF:
        measurer.add_six_axes();
        return measurer.axes;
    case JOINT_BALL:
        measurer.lock_offsets(0);
        measurer.add_ball();
        return measurer.axes;
    case JOINT_WHEEL:
        measurer.add_wheel();
        return measurer.axes;
    case JOINT_GEAR:
        return measurer.axes;
    case JOINT_HINGE:
        measurer.lock_offsets(0);
        measurer.add_hinge();
        break;
    case JOINT_SLIDER:
        measurer.lock_turning();
        measurer.lock_offsets(1);
        measurer.add_offset(0, definition.limits);
        break;
    case JOINT_SPRING:
    case JOINT_DISTANCE:
        measurer.add_length();
        break;
    }
    measurer.drive_last_axis();
    return measurer.axes;
}

} // namespace

bool swings_and_twists(const PhysicsJoint &joint) {
    auto is_bounded = [&](int axis) {
        return range_of(joint.axis_limits[axis]) > 0 && range_of(joint.axis_limits[axis]) < UNLIMITED;
    };
    return range_of(joint.axis_limits[3]) > 0 && is_bounded(4) && is_bounded(5);
}

bool has_oval(const PhysicsJoint &joint) {
    auto holds_zero = [&](int axis) {
        return joint.axis_limits[axis].low <= 0 && joint.axis_limits[axis].high >= 0;
    };
    return swings_and_twists(joint) && holds_zero(4) && holds_zero(5);
}

Axes Joint::measure() const {
    return measure_axes(*this, true, state.coordinates[0]);
}

Axes Joint::measure_freedoms() const {
    return measure_axes(*this, false, state.coordinates[0]);
}

// A gear unwraps the angles itself, since its joints' own are followed on other threads, or not at all.
Axis Joint::measure_geared(int index) const {
    Axes axes = measure_axes(*geared[index], true, state.coordinates[index]);
    return axes.items[axes.driven];
}

// Ball joints come by the thousand, and are all shown after every tick.
Coordinate Joint::measure_driven() const {
    if (definition.type == JOINT_BALL) {
        Vector of_a = a->pose.basis * frame_a.basis.axis[0];
        Vector of_b = b->pose.basis * frame_b.basis.axis[0];
        Vector axis = cross(of_a, of_b);
        return {exact_atan2(length(axis), dot(of_a, of_b)), dot(normalize(axis), b->spin() - a->spin())};
    }
    Axes axes = measure_freedoms();
    if (axes.driven < 0) {
        return {};
    }
    return {axes.items[axes.driven].position, axes.items[axes.driven].direction.rate(*a, *b)};
}

void Joint::derive_frames() {
    frame_a = widen(definition.frame_a);
    frame_b = widen(definition.frame_b);
}

void Joint::follow_angles(double seconds) {
    auto follow = [&](int index, const Axis &axis, const Joint &of) {
        double &angle = state.coordinates[index];
        angle = unwrap(axis.position, angle + axis.direction.rate(*of.a, *of.b) * seconds);
    };
    if (definition.type == JOINT_HINGE || definition.type == JOINT_WHEEL) {
        Axes axes = measure_freedoms();
        follow(0, axes.items[axes.driven], *this);
    } else if (definition.type == JOINT_6DOF) {
        Axes axes = measure_freedoms();
        for (int i = 0; i < 3; i++) {
            follow(i, axes.items[3 + i], *this);
        }
    } else if (definition.type == JOINT_BALL && turns_with_effort()) {
        follow_lean(*this);
    }
    for (int i = 0; i < 2 && definition.type == JOINT_GEAR; i++) {
        if (geared[i]->definition.type != JOINT_SLIDER) {
            follow(i, measure_geared(i), *geared[i]);
        }
    }
}

} // namespace physics

JointLimits physics_kept_limits(const PhysicsJoint *joint, int axis) {
    using namespace physics;
    const JointLimits &limits = joint->axis_limits[3 + axis];
    bool swings = swings_and_twists(*joint);
    if (limits.low > limits.high || (swings ? axis == 0 : axis != middle_axis(*joint))) {
        return limits;
    }
    float most = swings ? MOST_SWING : MIDDLE_ANGLE_LIMIT;
    return {std::clamp(limits.low, -most, most), std::clamp(limits.high, -most, most)};
}
