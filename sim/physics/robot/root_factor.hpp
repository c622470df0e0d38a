// The part of a MassFactor for a floating base. Its six dofs come last in the elimination, and taking them as
// two blocks of three is several times as quick as taking them in turn. With the base's articulated inertia
//
//   | A   E |     V V' = C⁻¹,   K = E V,   W W' = (A - K K')⁻¹
//   | E'  C |
//
// a wrench (t, f) gives the scaled speeds u = V' f and r = W' (t - K u), and those give the spin W r and the
// velocity V (u - K' W r).
#pragma once

#include "sim/physics/robot/articulation.hpp"

namespace physics {

class RootFactor {
public:
    static constexpr int DOFS = 6;

    void factor(const Matrix &angular, const Matrix &coupling, const Matrix &linear, double least_inertia) {
        sliding = inverse_root(linear, least_inertia);
        lever = coupling * sliding;
        Matrix rest = angular;
        for (const Vector &column : lever.axis) {
            rest.axis[0] -= column * column.x;
            rest.axis[1] -= column * column.y;
            rest.axis[2] -= column * column.z;
        }
        turning = inverse_root(rest, least_inertia);
    }

    void add_wrench(const Screw &wrench, double *scaled) const {
        Vector slid = transpose_times(sliding, wrench.linear);
        put(scaled, vector_at(scaled) + slid);
        put(scaled + 3, vector_at(scaled + 3) + transpose_times(turning, wrench.angular - lever * slid));
    }

    Screw twist_of(const double *scaled) const {
        Vector spin = turning * vector_at(scaled + 3);
        return {spin, sliding * (vector_at(scaled) - transpose_times(lever, spin))};
    }

private:
    Matrix sliding{}, lever{}, turning{}; // V, K and W

    // From L D L', with no pivot below `least`.
    static Matrix inverse_root(const Matrix &symmetric, double least) {
        const auto &[x, y, z] = symmetric.axis;
        double first = 1 / std::max(x.x, least);
        double y_by_x = x.y * first;
        double z_by_x = x.z * first;
        double second = 1 / std::max(y.y - y_by_x * x.y, least);
        double shared = y.z - z_by_x * x.y;
        double z_by_y = shared * second;
        double third = 1 / std::max(z.z - z_by_x * x.z - z_by_y * shared, least);
        return {{Vector{std::sqrt(first), 0, 0}, Vector{-y_by_x, 1, 0} * std::sqrt(second),
                 Vector{y_by_x * z_by_y - z_by_x, -z_by_y, 1} * std::sqrt(third)}};
    }
};

} // namespace physics
