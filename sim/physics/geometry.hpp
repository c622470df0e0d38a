// Geometry in double precision, so that small bodies behave alike near the origin and far from it.
#pragma once

#include <LinearMath/btVector3.h>
#include <algorithm>
#include <limits>

#include "sim/physics/api.hpp"

namespace physics {

constexpr double UNLIMITED = std::numeric_limits<double>::infinity();

inline double square(double x) {
    return x * x;
}

struct Vector {
    double x, y, z;

    double &operator[](int axis) {
        static constexpr double Vector::*MEMBERS[] = {&Vector::x, &Vector::y, &Vector::z};
        return this->*MEMBERS[axis];
    }

    double operator[](int axis) const {
        return const_cast<Vector &>(*this)[axis];
    }
};

inline Vector operator+(const Vector &a, const Vector &b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

inline Vector operator-(const Vector &a, const Vector &b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

inline Vector operator-(const Vector &v) {
    return {-v.x, -v.y, -v.z};
}

inline Vector operator*(const Vector &v, double factor) {
    return {v.x * factor, v.y * factor, v.z * factor};
}

inline Vector operator/(const Vector &v, double divisor) {
    return v * (1 / divisor);
}

inline void operator+=(Vector &a, const Vector &b) {
    a = a + b;
}

inline void operator-=(Vector &a, const Vector &b) {
    a = a - b;
}

inline double dot(const Vector &a, const Vector &b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

inline Vector cross(const Vector &a, const Vector &b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline Vector multiply(const Vector &a, const Vector &b) {
    return {a.x * b.x, a.y * b.y, a.z * b.z};
}

inline double length_squared(const Vector &v) {
    return dot(v, v);
}

inline double length(const Vector &v) {
    return std::sqrt(dot(v, v));
}

inline bool is_zero(const Vector &v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

// +Z stands in for a vector that has no direction.
inline Vector normalize(const Vector &v) {
    double size = length(v);
    return size > 1e-150 ? v / size : Vector{0, 0, 1};
}

inline Vector absolute(const Vector &v) {
    return {std::fabs(v.x), std::fabs(v.y), std::fabs(v.z)};
}

inline Vector minimum(const Vector &a, const Vector &b) {
    return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}

inline Vector maximum(const Vector &a, const Vector &b) {
    return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
}

inline Vector uniform(double value) {
    return {value, value, value};
}

inline Vector unit_axis(int axis) {
    Vector result{};
    result[axis] = 1;
    return result;
}

inline int largest_axis(const Vector &v) {
    Vector size = absolute(v);
    if (size.x >= size.y && size.x >= size.z) {
        return 0;
    }
    return size.y >= size.z ? 1 : 2;
}

// The part of `v` at right angles to a unit vector.
inline Vector reject(const Vector &v, const Vector &unit) {
    return v - unit * dot(v, unit);
}

inline Vector any_perpendicular(const Vector &unit) {
    return normalize(std::fabs(unit.z) > 0.7 ? Vector{unit.z, 0, -unit.x} : Vector{-unit.y, unit.x, 0});
}

inline Vector widen(const Vec3 &v) {
    return {v.x, v.y, v.z};
}

inline Vector widen(const btVector3 &v) {
    return {v.x(), v.y(), v.z()};
}

inline Vec3 narrow(const Vector &v) {
    return {float(v.x), float(v.y), float(v.z)};
}

// Keeps what is too large for a float, or NaN, finite and out of range. Adding zero turns -0 into 0, so that
// what is at rest has one state.
inline float saturate(double value) {
    return std::fabs(value) <= 1e30 ? float(value) + 0.0F : value < 0 ? -1e30F : 1e30F;
}

inline Vec3 saturate(const Vector &v) {
    if (__builtin_expect(std::fabs(v.x) + std::fabs(v.y) + std::fabs(v.z) <= 1e30, 1)) {
        return {float(v.x) + 0.0F, float(v.y) + 0.0F, float(v.z) + 0.0F};
    }
    return {saturate(v.x), saturate(v.y), saturate(v.z)};
}

inline btVector3 to_bullet(const Vector &v) {
    return {float(v.x), float(v.y), float(v.z)};
}

// By columns, so those of a rotation are the turned axes.
struct Matrix {
    Vector axis[3];
};

inline Matrix diagonal(const Vector &v) {
    return {{{v.x, 0, 0}, {0, v.y, 0}, {0, 0, v.z}}};
}

inline Vector operator*(const Matrix &m, const Vector &v) {
    return m.axis[0] * v.x + m.axis[1] * v.y + m.axis[2] * v.z;
}

inline Matrix operator*(const Matrix &a, const Matrix &b) {
    return {{a * b.axis[0], a * b.axis[1], a * b.axis[2]}};
}

inline Vector transpose_times(const Matrix &m, const Vector &v) {
    return {dot(m.axis[0], v), dot(m.axis[1], v), dot(m.axis[2], v)};
}

inline Matrix transpose_times(const Matrix &a, const Matrix &b) {
    return {{transpose_times(a, b.axis[0]), transpose_times(a, b.axis[1]), transpose_times(a, b.axis[2])}};
}

inline Matrix absolute(const Matrix &m) {
    return {{absolute(m.axis[0]), absolute(m.axis[1]), absolute(m.axis[2])}};
}

inline Matrix scale_columns(const Matrix &m, const Vector &factors) {
    return {{m.axis[0] * factors.x, m.axis[1] * factors.y, m.axis[2] * factors.z}};
}

// A unit quaternion.
struct Rotation {
    Vector v{};
    double w = 1;
};

inline Rotation operator*(const Rotation &a, const Rotation &b) {
    return {b.v * a.w + a.v * b.w + cross(a.v, b.v), a.w * b.w - dot(a.v, b.v)};
}

inline Rotation inverse(const Rotation &q) {
    return {-q.v, q.w};
}

// How far it moves the end of a vector.
inline Vector sweep(const Rotation &q, const Vector &v) {
    Vector twice = cross(q.v, v) * 2;
    return twice * q.w + cross(q.v, twice);
}

inline Vector rotate(const Rotation &q, const Vector &v) {
    return v + sweep(q, v);
}

inline Rotation normalize(const Rotation &q) {
    double size = std::sqrt(dot(q.v, q.v) + q.w * q.w);
    return size > 0 ? Rotation{q.v / size, q.w / size} : Rotation{};
}

inline Rotation widen(const Quat &q) {
    return normalize(Rotation{{q.x, q.y, q.z}, q.w});
}

inline Quat narrow(const Rotation &q) {
    return {float(q.v.x), float(q.v.y), float(q.v.z), float(q.w)};
}

inline Matrix to_matrix(const Rotation &q) {
    Vector twice = q.v * 2;
    Vector spin = twice * q.w;
    Vector squares = multiply(twice, q.v);
    double xy = twice.x * q.v.y;
    double xz = twice.x * q.v.z;
    double yz = twice.y * q.v.z;
    return {{{1 - squares.y - squares.z, xy + spin.z, xz - spin.y},
             {xy - spin.z, 1 - squares.x - squares.z, yz + spin.x},
             {xz + spin.y, yz - spin.x, 1 - squares.x - squares.y}}};
}

// `turn` is the axis times the angle.
inline Rotation rotation_by(const Vector &turn) {
    double half_squared = length_squared(turn) / 4;
    if (half_squared < 0.01) {
        double sine_ratio = 1 - half_squared / 6 * (1 - half_squared / 20 * (1 - half_squared / 42));
        double cosine = 1 - half_squared / 2 * (1 - half_squared / 12 * (1 - half_squared / 30));
        return {turn * (sine_ratio / 2), cosine};
    }
    double half = std::sqrt(half_squared);
    return {turn * (exact_sin(half) / (2 * half)), exact_cos(half)};
}

// The inverse of rotation_by, along the shorter arc.
inline Vector turn_of(const Rotation &q) {
    return normalize(q.v) * std::copysign(2 * exact_atan2(length(q.v), std::fabs(q.w)), q.w);
}

struct Transform {
    Matrix basis;
    Vector origin;
};

inline Transform identity_transform() {
    return {diagonal(uniform(1)), {}};
}

inline Transform widen(const Pose &pose) {
    return {to_matrix(widen(pose.rotation)), widen(pose.position)};
}

inline Vector operator*(const Transform &t, const Vector &point) {
    return t.basis * point + t.origin;
}

inline Transform operator*(const Transform &a, const Transform &b) {
    return {a.basis * b.basis, a * b.origin};
}

inline Vector to_local(const Transform &t, const Vector &point) {
    return transpose_times(t.basis, point - t.origin);
}

// Empty by default.
struct Box {
    Vector low = uniform(UNLIMITED), high = uniform(-UNLIMITED);

    Vector center() const {
        return (low + high) * 0.5;
    }

    Vector half() const {
        return (high - low) * 0.5;
    }
};

inline Box box_around(const Vector &center, const Vector &half) {
    return {center - half, center + half};
}

inline Box merge(const Box &a, const Box &b) {
    return {minimum(a.low, b.low), maximum(a.high, b.high)};
}

inline Box merge(const Box &box, const Vector &point) {
    return merge(box, Box{point, point});
}

inline Box expand(const Box &box, double margin) {
    return {box.low - uniform(margin), box.high + uniform(margin)};
}

inline Box stretch(const Box &box, const Vector &travel) {
    return {box.low + minimum(travel, {}), box.high + maximum(travel, {})};
}

// With one branch for the caller, since six would mostly be mispredicted.
inline bool overlap(const Box &a, const Box &b) {
    Vector gaps = maximum(a.low - b.high, b.low - a.high);
    return std::max(std::max(gaps.x, gaps.y), gaps.z) <= 0;
}

inline bool contains(const Box &outer, const Box &inner) {
    Vector spill = maximum(outer.low - inner.low, inner.high - outer.high);
    return std::max({spill.x, spill.y, spill.z}) <= 0;
}

inline Box operator*(const Transform &t, const Box &box) {
    return box_around(t * box.center(), absolute(t.basis) * box.half());
}

// The space that a box covers as it travels. A ray is a box of no size.
struct Region {
    Box start;
    Vector travel{};

    bool meets(const Box &box) const {
        double enter = 0;
        double leave = 1;
        for (int axis = 0; axis < 3; axis++) {
            double near = box.low[axis] - start.high[axis];
            double far = box.high[axis] - start.low[axis];
            if (travel[axis] != 0) {
                double first = near / travel[axis];
                double second = far / travel[axis];
                enter = std::max(enter, std::min(first, second));
                leave = std::min(leave, std::max(first, second));
            } else if (near > 0 || far < 0) {
                return false;
            }
        }
        return enter <= leave;
    }
};

inline Region to_local(const Transform &t, const Region &region) {
    Vector half = transpose_times(absolute(t.basis), region.start.half());
    return {box_around(to_local(t, region.start.center()), half), transpose_times(t.basis, region.travel)};
}

} // namespace physics
