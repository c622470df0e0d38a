// Let a and b be the frames' X axes, θ the angle between them, n the unit vector along a × b, m = a × n, and
// h the unit vector halfway from a to b. With ω the second frame's spin less the first's, the swing θ, the
// twist φ and the swing's part along a fixed unit vector e of the first frame change as
//
//     θ' = ω · n,    φ' = ω · h / cos(θ/2),    (θ n · e)' = ω · ((n · e) n + (m · e) θ (m cot θ + a)).
#include "sim/physics/dynamics/swing_twist.hpp"

namespace physics {
namespace {

constexpr JointLimits NO_LIMITS{1, -1};
constexpr double LEAST_COSINE = 0.05;

struct Lean {
    Matrix frame; // the first
    Vector axis;  // n
    double angle, twist;
    Vector halfway;
    double cosine; // of half the angle

    // The twist is the one nearest to `near`.
    Lean(const Rotation &frame_a, const Rotation &frame_b, double near) : frame(to_matrix(frame_a)) {
        Rotation relative = inverse(frame_a) * frame_b;
        Vector swing =
            reject(relative.v * relative.w + cross(unit_axis(0), relative.v) * relative.v.x, unit_axis(0));
        double half_sine = std::sqrt(square(relative.v.y) + square(relative.v.z));
        double half_cosine = std::sqrt(square(relative.v.x) + square(relative.w));
        axis = frame * (length_squared(swing) > 1e-14 ? normalize(swing) : unit_axis(1));
        angle = 2 * exact_atan2(half_sine, half_cosine);
        twist = unwrap(2 * exact_atan2(relative.v.x, relative.w), near);
        halfway = frame.axis[0] * half_cosine + cross(axis, frame.axis[0]) * half_sine;
        cosine = std::max(half_cosine, LEAST_COSINE);
        sine = half_sine;
    }

    // Of the swing's part along a unit vector at right angles to the first frame's X.
    Direction gradient(const Vector &unit) const {
        Vector across = cross(frame.axis[0], axis);
        double angle_cot = angle > 1e-6 ? angle * (1 - 2 * square(sine)) / (2 * sine * cosine) : 1;
        return about(axis * dot(axis, unit) +
                     (across * angle_cot + frame.axis[0] * angle) * dot(across, unit));
    }

private:
    double sine;
};

Axis &add(Axes &axes, const Direction &direction, double position, const JointLimits &limits) {
    return axes.items[axes.count++] = {direction, position, 0, limits, 0, 0};
}

bool is_limited(const JointLimits &limits) {
    return limits.low <= limits.high;
}

// The ellipse through the limits of the two swings, in the quarter that it leans into.
void add_oval(const Lean &lean, const JointLimits *limits, Axes &axes) {
    double squared = 0;
    Vector slope{};
    for (int i = 1; i < 3; i++) {
        double part = lean.angle * dot(lean.axis, lean.frame.axis[i]);
        double reach = std::min(part > 0 ? limits[i].high : -limits[i].low, MOST_SWING);
        squared += reach > 0 ? square(part / reach) : 0;
        slope += lean.frame.axis[i] * (reach > 0 ? part / square(reach) : 0);
    }
    if (squared < 1e-6) {
        add(axes, about(lean.axis), 0, NO_LIMITS);
        return;
    }
    double radius = std::sqrt(squared);
    add(axes, lean.gradient(normalize(slope)), (radius - 1) * radius / length(slope), {-INFINITY, 0});
}

} // namespace

// Springs and motors act on the whole turn, as an axis times an angle, so that they take the shortest way.
// The limits are moved to where that leaves them.
void add_ball_axes(const Joint &joint, const Rotation &frame_a, const Rotation &frame_b, Axes &axes) {
    const PhysicsJoint &ball = joint.definition;
    const JointLimits &twist = ball.twist_limits;
    Lean lean(frame_a, frame_b, (double(twist.low) + twist.high) / 2);
    const Vector units[3] = {lean.axis, lean.halfway, cross(lean.halfway, lean.axis)};
    bool is_sprung = ball.stiffness > 0;
    Vector turn = is_sprung ? turn_of(frame_b * inverse(frame_a)) : Vector{};
    axes.driven = axes.count;
    axes.drive_count = joint.turns_with_effort() ? 3 : 0;

    double at = dot(turn, units[0]);
    add(axes, about(units[0]), at,
        is_limited(ball.limits) ? JointLimits{-INFINITY, float(at + ball.limits.high - lean.angle)}
                                : NO_LIMITS);
    at = dot(turn, units[1]);
    auto moved = [&](double limit) {
        return float(at + (limit - lean.twist) * lean.cosine);
    };
    add(axes, about(units[1]), at,
        is_limited(twist) ? JointLimits{moved(twist.low), moved(twist.high)} : NO_LIMITS);
    if (axes.drive_count == 0) {
        return;
    }
    add(axes, about(units[2]), dot(turn, units[2]), NO_LIMITS);

    const Motor &motor = joint.state.motor;
    Vector error{};
    if (motor.mode == MOTOR_ROTATION) {
        const Rotation &body = joint.a->rotation;
        error = turn_of(frame_b * inverse(body * widen(motor.rotation) * inverse(body) * frame_a));
    }
    for (int i = 0; i < 3; i++) {
        axes.items[axes.driven + i].stiffness = ball.stiffness;
        axes.items[axes.driven + i].damping = ball.damping;
        axes.turn_errors[i] = dot(error, units[i]);
    }
}

void add_swing_twist_axes(const Joint &joint, const Rotation &frame_a, const Rotation &frame_b, Axes &axes) {
    const JointLimits *limits = joint.definition.axis_limits + 3;
    Lean lean(frame_a, frame_b, joint.state.coordinates[0]);
    add(axes, about(lean.halfway / lean.cosine), lean.twist, limits[0]);
    for (int i = 1; i < 3; i++) {
        const Vector &unit = lean.frame.axis[i];
        add(axes, lean.gradient(unit), lean.angle * dot(lean.axis, unit),
            physics_kept_limits(&joint.definition, i));
    }
    if (has_oval(joint.definition)) {
        add_oval(lean, limits, axes);
    }
}

void follow_lean(Joint &joint) {
    Lean lean(joint.a->rotation * widen(joint.definition.frame_a.rotation),
              joint.b->rotation * widen(joint.definition.frame_b.rotation), 0);
    JointState &state = joint.state;
    Vector before{0, state.coordinates[1], state.coordinates[2]};
    Vector now = transpose_times(lean.frame, lean.axis);
    double cosine = dot(before, now);
    double sine = cross(before, now).x;
    constexpr int ALONG = 3 * PLACES_PER_AXIS + SPRING;
    constexpr int ACROSS = 5 * PLACES_PER_AXIS + SPRING;
    const int places[][2] = {
        {ALONG, ACROSS}, {MOTOR_PLACE, MOTOR_PLACE + 2}, {FRICTION_PLACE, FRICTION_PLACE + 2}};
    for (auto [along, across] : places) {
        double first = state.impulses[along];
        double second = state.impulses[across];
        state.impulses[along] = saturate(first * cosine + second * sine);
        state.impulses[across] = saturate(second * cosine - first * sine);
    }
    state.coordinates[1] = now.y + 0.0;
    state.coordinates[2] = now.z + 0.0;
}

} // namespace physics
