// Spatial vectors, as in Featherstone's "Rigid Body Dynamics Algorithms" (2008), chapter 2. A robot's are all
// in the world's axes and about one origin, so they pass from link to link as they are.
#pragma once

#include "sim/physics/geometry.hpp"

namespace physics {

// A vector that the recursions can load as four doubles.
struct alignas(32) Padded : Vector {
    double zero = 0;

    Padded() : Vector{} {
    }

    // NOLINTNEXTLINE(google-explicit-constructor): it stands wherever a vector does
    Padded(const Vector &vector) : Vector(vector) {
    }
};

inline Matrix matrix_of(const Padded (&columns)[3]) {
    return {{columns[0], columns[1], columns[2]}};
}

// A twist: a spin, and the velocity at the origin. Or a wrench: a torque about the origin, and a force.
struct Screw {
    Padded angular, linear;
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
    double mass = 0;
    Padded moment;    // the mass times its centre
    Padded tensor[3]; // about the origin, by columns

    void operator+=(const Inertia &other) {
        mass += other.mass;
        moment += other.moment;
        tensor[0] += other.tensor[0];
        tensor[1] += other.tensor[1];
        tensor[2] += other.tensor[2];
    }

    // The momentum of a twist.
    Screw operator*(const Screw &twist) const {
        return {matrix_of(tensor) * twist.angular + cross(moment, twist.linear),
                twist.linear * mass + cross(twist.angular, moment)};
    }

    Vector center() const {
        return moment / mass;
    }

    // The twist that has this momentum.
    Screw twist_of(const Screw &momentum) const {
        Vector middle = center();
        auto about_middle = [&](int axis) {
            return tensor[axis] - cross(moment, cross(unit_axis(axis), middle));
        };
        Vector x = about_middle(0);
        Vector y = about_middle(1);
        Vector z = about_middle(2);
        Matrix cofactors{{cross(y, z), cross(z, x), cross(x, y)}};
        Vector spin = cofactors * torque_about(momentum, middle) / dot(x, cofactors.axis[0]);
        return {spin, momentum.linear / mass + cross(middle, spin)};
    }
};

} // namespace physics
