// Spatial vectors, as in Featherstone's "Rigid Body Dynamics Algorithms" (2008), chapter 2. A robot's are all
// in the world's axes and about one origin, so they pass from link to link as they are.
#pragma once

#include "sim/physics/geometry.hpp"

namespace physics {

// A twist: a spin, and the velocity at the origin. Or a wrench: a torque about the origin, and a force.
struct Screw {
    Vector angular, linear;
};

inline Screw operator+(const Screw &a, const Screw &b) {
    return {a.angular + b.angular, a.linear + b.linear};
}

inline Screw operator-(const Screw &a, const Screw &b) {
    return {a.angular - b.angular, a.linear - b.linear};
}

inline Screw operator*(const Screw &screw, double factor) {
    return {screw.angular * factor, screw.linear * factor};
}

inline void operator+=(Screw &a, const Screw &b) {
    a = a + b;
}

inline void operator-=(Screw &a, const Screw &b) {
    a = a - b;
}

// The power of a wrench along a twist.
inline double dot(const Screw &a, const Screw &b) {
    return (a.angular.x * b.angular.x + a.angular.z * b.angular.z + a.linear.y * b.linear.y) +
           (a.angular.y * b.angular.y + a.linear.x * b.linear.x + a.linear.z * b.linear.z);
}

// These two give the rate of change of what a body carries along as it moves by `twist`.
inline Screw cross_twist(const Screw &twist, const Screw &carried) {
    return {cross(twist.angular, carried.angular),
            cross(twist.angular, carried.linear) + cross(twist.linear, carried.angular)};
}

inline Screw cross_wrench(const Screw &twist, const Screw &carried) {
    return {cross(twist.angular, carried.angular) + cross(twist.linear, carried.linear),
            cross(twist.angular, carried.linear)};
}

inline Screw turning_about(const Vector &point, const Vector &spin) {
    return {spin, cross(point, spin)};
}

inline Screw wrench_at(const Vector &point, const Vector &force, const Vector &torque = {}) {
    return {torque + cross(point, force), force};
}

inline Vector velocity_at(const Screw &twist, const Vector &point) {
    return twist.linear + cross(twist.angular, point);
}

inline Vector torque_about(const Screw &wrench, const Vector &point) {
    return wrench.angular - cross(point, wrench.linear);
}

// Of a rigid body, or of several as one.
struct Inertia {
    double mass;
    Vector moment; // the mass times its centre
    Matrix tensor; // about the origin

    void operator+=(const Inertia &other) {
        mass += other.mass;
        moment += other.moment;
        tensor.axis[0] += other.tensor.axis[0];
        tensor.axis[1] += other.tensor.axis[1];
        tensor.axis[2] += other.tensor.axis[2];
    }

    // The momentum of a twist.
    Screw operator*(const Screw &twist) const {
        return {tensor * twist.angular + cross(moment, twist.linear),
                twist.linear * mass + cross(twist.angular, moment)};
    }

    Vector center() const {
        return moment / mass;
    }

    // The twist that has this momentum.
    Screw twist_of(const Screw &momentum) const {
        Vector middle = center();
        auto about_middle = [&](int axis) {
            return tensor.axis[axis] - cross(moment, cross(unit_axis(axis), middle));
        };
        Vector x = about_middle(0);
        Vector y = about_middle(1);
        Vector z = about_middle(2);
        Matrix cofactors{{cross(y, z), cross(z, x), cross(x, y)}};
        Vector spin = cofactors * torque_about(momentum, middle) / dot(x, cofactors.axis[0]);
        return {spin, momentum.linear / mass + cross(middle, spin)};
    }
};

// `moments` are the principal ones, about `center` and along `axes`.
inline Inertia inertia_of(double mass, const Vector &center, const Matrix &axes, const Vector &moments) {
    Matrix weighted = scale_columns(axes, moments);
    Vector moment = center * mass;
    Vector x = weighted * Vector{axes.axis[0].x, axes.axis[1].x, axes.axis[2].x} - moment * center.x;
    Vector y = weighted * Vector{axes.axis[0].y, axes.axis[1].y, axes.axis[2].y} - moment * center.y;
    Vector z = weighted * Vector{axes.axis[0].z, axes.axis[1].z, axes.axis[2].z} - moment * center.z;
    double offset = dot(moment, center);
    return {mass, moment, {{{x.x + offset, x.y, x.z}, {x.y, y.y + offset, y.z}, {x.z, y.z, z.z + offset}}}};
}

} // namespace physics
