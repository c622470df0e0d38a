// The factorisation M = L' D L of a robot's mass matrix, which follows its tree.
//
// Neither M nor L is formed, since a chain's are full. Featherstone's articulated inertias give D, and L as
// one wrench for each dof, so factoring and solving take time in proportion to the dofs (Rodriguez, Jain and
// Kreutz-Delgado, "A spatial operator algebra for manipulator modeling and control", 1991). From the leaves
// in:
//
//   U = I S,   D = S' U + diagonal,   gain = U / D,   the parent's I += I - gain U'
//
// The solver works in scaled speeds u, for which the speeds are B u and B B' is the inverse of M.
#pragma once

#include "sim/physics/robot/root_factor.hpp"

namespace physics {

class MassFactor {
public:
    struct Pivot {
        Screw motion, gain;
        double scale = 0; // 1 / sqrt(D)
        int parent = -1;
    };

    // A symmetric 6 by 6 matrix, as four blocks of three columns.
    struct ArticulatedInertia {
        Padded blocks[4][3];
    };

    // `diagonal` is added to M's, with the armature.
    void factor(const Articulation &tree, const Posture &posture, const Numbers &diagonal);

    // These add B' times the efforts that they are given to `scaled`, and touch only the dofs from there to
    // the base.
    void add_wrench(int carrier, const Screw &wrench, double *scaled) const;
    void add_effort(int dof, double effort, double *scaled) const;
    // Multiplies by B.
    void unscale(Numbers &values) const;
    // Turns impulses into changes of speed.
    void solve(Numbers &values) const;

private:
    const Recursions *recursions = nullptr;
    int root_dofs = 0; // a floating base's, which take no `diagonal`
    RootFactor root;
    Matrix root_axes{};
    std::vector<Pivot> pivots;
    std::vector<ArticulatedInertia> branches; // by fork, and then the root's
    mutable std::vector<Screw> screws;
};

} // namespace physics
