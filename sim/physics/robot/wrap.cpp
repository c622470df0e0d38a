// A string round a sphere lies in a plane through the centre, and one round a cylinder unrolls to a straight
// line. So both come down to a circle, which lies here in the plane z = 0.
#include "sim/physics/robot/tendon.hpp"

namespace physics {
namespace {

// `turn` is 1 for the tangent that goes on anticlockwise from the point, and -1 for the other.
Vector tangent_point(const Vector &point, double radius, double turn) {
    double distance_squared = length_squared(point);
    double reach = std::sqrt(distance_squared - square(radius));
    return (point * radius + Vector{-point.y, point.x, 0} * (turn * reach)) * (radius / distance_squared);
}

// Whether the string goes round anticlockwise (1) or clockwise (-1), or misses the circle (0).
double choose_turn(const Vector &from, const Vector &to, double radius, const Vector *side) {
    Vector line = to - from;
    if (std::min(length(from), length(to)) <= radius || is_zero(line)) {
        return 0;
    }
    Vector nearest = from + line * std::clamp(-dot(from, line) / length_squared(line), 0.0, 1.0);
    if (length(nearest) >= radius && (!side || dot(*side, nearest) >= 0)) {
        return 0;
    }
    if (!side) {
        return std::copysign(1.0, cross(from, to).z);
    }
    // The middle of the anticlockwise arc; that of the other is opposite.
    Vector bisector = normalize(from) - normalize(to);
    return std::copysign(1.0, dot(*side, {-bisector.y, bisector.x, 0}));
}

bool wrap_circle(const Vector &from, const Vector &to, double radius, const Vector *side, Wrap &wrap) {
    double turn = choose_turn(from, to, radius, side);
    if (turn == 0) {
        return false;
    }
    wrap.meets = tangent_point(from, radius, turn);
    wrap.leaves = tangent_point(to, radius, -turn);
    double angle = exact_atan2(turn * cross(wrap.meets, wrap.leaves).z, dot(wrap.meets, wrap.leaves));
    // Tangents that would cross leave the string clear of the circle.
    bool is_long_way = turn * cross(from, to).z < 0;
    wrap.length = radius * (angle < 0 && is_long_way ? angle + 2 * PI : angle);
    return wrap.length > 0;
}

Vector flatten(const Vector &v) {
    return {v.x, v.y, 0};
}

// The frame of the plane through the centre and both ends. If they are in line, the side decides it.
Matrix plane_through(const Vector &from, const Vector &to, const Vector *side) {
    Vector x = normalize(from);
    Vector y = reject(to, x);
    for (const Vector &other : {side ? reject(*side, x) : y, any_perpendicular(x)}) {
        y = length(y) > 1e-9 * length(to) ? y : other;
    }
    y = normalize(y);
    return {{x, y, cross(x, y)}};
}

} // namespace

bool wrap_round(const TendonStep &obstacle, const Vector &from, const Vector &to, const Vector *side,
                Wrap &wrap) {
    bool is_sphere = obstacle.type == TENDON_SPHERE;
    Matrix plane = is_sphere ? plane_through(from, to, side) : diagonal(uniform(1));
    auto project = [&](const Vector &point) {
        return flatten(transpose_times(plane, point));
    };
    Vector flat_side = side ? project(*side) : Vector{};
    if (!wrap_circle(project(from), project(to), obstacle.radius, side ? &flat_side : nullptr, wrap)) {
        return false;
    }
    if (is_sphere) {
        wrap = {plane * wrap.meets, plane * wrap.leaves, wrap.length};
        return true;
    }
    double before = length(wrap.meets - flatten(from));
    double slope = (to.z - from.z) / (before + wrap.length + length(flatten(to) - wrap.leaves));
    wrap.meets.z = from.z + slope * before;
    wrap.leaves.z = wrap.meets.z + slope * wrap.length;
    wrap.length *= std::sqrt(1 + square(slope));
    return true;
}

} // namespace physics
