// Four doubles as one value: a padded vector, or a quaternion. It is one register if the file that includes
// this is compiled for AVX2, and else two, with the same bits. Everything here is local to that file, so that
// no AVX2 code is ever shared with the rest of the program.
#pragma once

#include <cstring>

#include "sim/physics/robot/spatial.hpp"

namespace physics {
namespace {

#ifdef __AVX2__
using Quad __attribute__((vector_size(32))) = double;

inline Quad quad(double x, double y, double z, double w) {
    return Quad{x, y, z, w};
}

template <int X, int Y, int Z, int W> Quad pick(Quad from) {
    return __builtin_shufflevector(from, from, X, Y, Z, W);
}

// The compiler would choose an instruction that takes twice as long.
template <> inline Quad pick<2, 3, 0, 1>(Quad from) {
    __asm__("vperm2f128 $1, %0, %0, %0" : "+x"(from));
    return from;
}

inline double first(Quad from) {
    return from[0];
}
#else
using Duo __attribute__((vector_size(16))) = double;

struct Quad {
    Duo low, high;
};

inline Quad quad(double x, double y, double z, double w) {
    return {Duo{x, y}, Duo{z, w}};
}

template <int X, int Y, int Z, int W> Quad pick(Quad from) {
    return {__builtin_shufflevector(from.low, from.high, X, Y),
            __builtin_shufflevector(from.low, from.high, Z, W)};
}

inline double first(Quad from) {
    return from.low[0];
}

inline Quad operator+(Quad a, Quad b) {
    return {a.low + b.low, a.high + b.high};
}

inline Quad operator-(Quad a, Quad b) {
    return {a.low - b.low, a.high - b.high};
}

inline Quad operator*(Quad a, Quad b) {
    return {a.low * b.low, a.high * b.high};
}

inline Quad operator*(Quad a, double factor) {
    return {a.low * factor, a.high * factor};
}
#endif

template <typename Four> Quad load(const Four &from) {
    static_assert(sizeof from == sizeof(Quad));
    Quad loaded;
    std::memcpy(&loaded, &from, sizeof loaded);
    return loaded;
}

template <typename Four> void store(Four &to, Quad stored) {
    static_assert(sizeof to == sizeof(Quad));
#ifdef __AVX2__
    std::memcpy(static_cast<void *>(&to), &stored, sizeof stored);
#else
    // By halves, since for arm64 GCC mistakes a copy of the whole for an overflow of the first member.
    auto *bytes = reinterpret_cast<char *>(&to);
    std::memcpy(bytes, &stored.low, sizeof(Duo));
    std::memcpy(bytes + sizeof(Duo), &stored.high, sizeof(Duo));
#endif
}

// One lane, in all four.
template <int LANE> Quad spread(Quad from) {
    return pick<LANE, LANE, LANE, LANE>(from);
}

// In all four lanes.
inline Quad sum_lanes(Quad added) {
    Quad halves = added + pick<2, 3, 0, 1>(added);
    return halves + pick<1, 0, 3, 2>(halves);
}

// The cross product with its lanes as z, x, y, so that a sum of several is put in order once.
inline Quad twisted_cross(Quad a, Quad b) {
    return a * pick<1, 2, 0, 3>(b) - pick<1, 2, 0, 3>(a) * b;
}

inline Quad untwist(Quad twisted) {
    return pick<1, 2, 0, 3>(twisted);
}

inline Quad cross(Quad a, Quad b) {
    return untwist(twisted_cross(a, b));
}

// A matrix, by columns.
struct Columns {
    Quad x, y, z;

    Quad operator*(const Vector &v) const {
        return x * v.x + y * v.y + z * v.z;
    }
};

inline Columns load_columns(const Padded (&columns)[3]) {
    return {load(columns[0]), load(columns[1]), load(columns[2])};
}

inline void store_columns(Padded (&to)[3], const Columns &columns) {
    store(to[0], columns.x);
    store(to[1], columns.y);
    store(to[2], columns.z);
}

inline Columns operator+(const Columns &a, const Columns &b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

inline Columns operator-(const Columns &a, const Columns &b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

// a b'
inline Columns outer(Quad a, Quad b) {
    return {a * spread<0>(b), a * spread<1>(b), a * spread<2>(b)};
}

inline Columns scaled_identity(Quad scale) {
    return {scale * quad(1, 0, 0, 0), scale * quad(0, 1, 0, 0), scale * quad(0, 0, 1, 0)};
}

// Multiplying by it is crossing `v` with.
inline Columns skew(Quad v) {
    return {pick<3, 2, 1, 0>(v) * quad(0, 1, -1, 0), pick<2, 3, 0, 1>(v) * quad(-1, 0, 1, 0),
            pick<1, 0, 3, 2>(v) * quad(1, -1, 0, 0)};
}

inline Quad multiply_rotations(const Rotation &a, Quad b) {
    return (b * a.w + pick<3, 2, 1, 0>(b) * quad(1, -1, 1, -1) * a.v.x) +
           (pick<2, 3, 0, 1>(b) * quad(1, 1, -1, -1) * a.v.y +
            pick<1, 0, 3, 2>(b) * quad(-1, 1, 1, -1) * a.v.z);
}

inline Columns axes_of(Quad rotation) {
    Quad about_z = pick<1, 0, 3, 2>(rotation) * quad(-2, 2, -2, 0);
    Quad about_y = pick<2, 3, 0, 1>(rotation) * quad(-2, 2, 2, 0);
    Quad about_x = pick<3, 2, 1, 0>(rotation) * quad(-2, -2, 2, 0);
    Quad x = spread<0>(rotation);
    Quad y = spread<1>(rotation);
    Quad z = spread<2>(rotation);
    return {quad(1, 0, 0, 0) + (y * about_z + z * about_y), quad(0, 1, 0, 0) + (z * about_x - x * about_z),
            quad(0, 0, 1, 0) - (x * about_y + y * about_x)};
}

// A Screw, in registers.
struct QuadScrew {
    Quad angular, linear;

    QuadScrew operator+(const QuadScrew &other) const {
        return {angular + other.angular, linear + other.linear};
    }

    QuadScrew operator-(const QuadScrew &other) const {
        return {angular - other.angular, linear - other.linear};
    }

    template <typename Factor> QuadScrew operator*(Factor factor) const {
        return {angular * factor, linear * factor};
    }
};

inline QuadScrew load(const Screw &from) {
    return {load(from.angular), load(from.linear)};
}

inline void store(Screw &to, const QuadScrew &stored) {
    store(to.angular, stored.angular);
    store(to.linear, stored.linear);
}

// The power of a wrench along a twist, in all four lanes.
inline Quad dot(const QuadScrew &a, const QuadScrew &b) {
    return sum_lanes(a.angular * b.angular + a.linear * b.linear);
}

// These two give the rate of change of what a body carries along as it moves by `twist`.
inline QuadScrew cross_twist(const QuadScrew &twist, const QuadScrew &carried) {
    return {cross(twist.angular, carried.angular), untwist(twisted_cross(twist.angular, carried.linear) +
                                                           twisted_cross(twist.linear, carried.angular))};
}

inline QuadScrew cross_wrench(const QuadScrew &twist, const QuadScrew &carried) {
    return {
        untwist(twisted_cross(twist.angular, carried.angular) + twisted_cross(twist.linear, carried.linear)),
        cross(twist.angular, carried.linear)};
}

inline QuadScrew momentum_of(const Inertia &inertia, const Screw &twist) {
    Quad moment = load(inertia.moment);
    return {load_columns(inertia.tensor) * twist.angular + cross(moment, load(twist.linear)),
            load(twist.linear) * inertia.mass + cross(load(twist.angular), moment)};
}

} // namespace
} // namespace physics
