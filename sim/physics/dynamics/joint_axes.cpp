// Each kind of joint as a few coordinates, some of them locked or limited.
#include "sim/physics/dynamics/joint.hpp"

namespace physics {
namespace {

constexpr JointLimits LOCKED{0, 0};
// Euler angles have no meaning when the middle one reaches a quarter turn.
constexpr float MIDDLE_ANGLE_LIMIT = 1.5F;

// The whole turns that bring an angle nearest to `near` are added to it.
double unwrap(double angle, double near) {
    return angle + 2 * PI * std::round((near - angle) / (2 * PI));
}

double range_of(const JointLimits &limits) {
    return limits.low > limits.high ? UNLIMITED : double(limits.high) - limits.low;
}

class Measurer {
public:
    Axes axes;

    Measurer(const Joint &measured, bool with_locks)
        : joint(measured), measures_locks(with_locks), definition(joint.definition), a(*joint.a), b(*joint.b),
          frame_a(a.pose * joint.frame_a), frame_b(b.pose * joint.frame_b) {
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
        add(about(of_a[0]), unwrap(2 * exact_atan2(relative.v.x, relative.w), joint.state.coordinates[0]),
            definition.limits);
    }

    void add_cone() {
        Vector axis = cross(frame_a.basis.axis[0], frame_b.basis.axis[0]);
        double angle = exact_atan2(length(axis), dot(frame_a.basis.axis[0], frame_b.basis.axis[0]));
        // With the axes in line, there is no direction to limit.
        bool limited = definition.limits.low <= definition.limits.high && angle > 1e-4;
        add(about(normalize(axis)), angle, {-INFINITY, limited ? definition.limits.high : INFINITY});
    }

    // The angle with the least range goes in the middle, so any one axis can turn all the way round.
    void add_euler_angles() {
        const JointLimits *limits = definition.axis_limits + 3;
        int middle = 1;
        for (int i : {0, 2}) {
            middle = range_of(limits[i]) < range_of(limits[middle]) ? i : middle;
        }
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
                axis.limits = {std::clamp(limits[i].low, -MIDDLE_ANGLE_LIMIT, MIDDLE_ANGLE_LIMIT),
                               std::clamp(limits[i].high, -MIDDLE_ANGLE_LIMIT, MIDDLE_ANGLE_LIMIT)};
            }
        }
    }

    void add_six_axes() {
        for (int i = 0; i < 3; i++) {
            add_offset(i, definition.axis_limits[i]);
        }
        add_euler_angles();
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
    const PhysicsJoint &definition;
    const Body &a, &b;
    Transform frame_a, frame_b;

    // The centripetal acceleration of a point.
    static Vector swerve(const Body &body, const Vector &arm) {
        return cross(body.spin(), cross(body.spin(), arm));
    }

    Rotation relative_rotation() const {
        return inverse(a.rotation * widen(definition.frame_a.rotation)) *
               (b.rotation * widen(definition.frame_b.rotation));
    }

    Axis &add(const Direction &direction, double position, const JointLimits &limits) {
        return axes.items[axes.count++] = {direction, position, 0, limits, 0, 0};
    }
};

Axes measure_axes(const Joint &joint, bool with_locks) {
    const PhysicsJoint &definition = joint.definition;
    Measurer measurer(joint, with_locks);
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
        measurer.add_cone();
        break;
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

Axes Joint::measure() const {
    return measure_axes(*this, true);
}

Axes Joint::measure_freedoms() const {
    return measure_axes(*this, false);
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
    if (definition.type != JOINT_HINGE && definition.type != JOINT_6DOF) {
        return;
    }
    Axes axes = measure_freedoms();
    int count = definition.type == JOINT_HINGE ? 1 : 3;
    for (int i = 0; i < count; i++) {
        const Axis &axis = axes.items[axes.count - count + i];
        state.coordinates[i] =
            unwrap(axis.position, state.coordinates[i] + axis.direction.rate(*a, *b) * seconds);
    }
}

} // namespace physics
