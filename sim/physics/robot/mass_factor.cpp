#include "sim/physics/robot/recursions.hpp"

namespace physics {

void MassFactor::factor(const Articulation &tree, const Posture &posture, const Numbers &diagonal) {
    recursions = tree.recursions;
    root_dofs = tree.segments[0].dof_count;
    pivots.resize(tree.dofs.size());
    screws.resize(tree.dofs.size());
    branches.resize(tree.fork_count + 1);
    recursions->factor(tree, posture, diagonal.data(), root_dofs, branches.data(), pivots.data());
    if (root_dofs > 0) {
        const auto &blocks = branches.back().blocks;
        root.factor(matrix_of(blocks[0]), matrix_of(blocks[2]), matrix_of(blocks[3]),
                    tree.dofs[0].least_inertia);
        root_axes = matrix_of(posture.frames[0].axes);
    }
}

void MassFactor::add_wrench(int carrier, const Screw &wrench, double *scaled) const {
    Screw left = wrench;
    recursions->add_wrench(pivots.data(), root_dofs, carrier, left, scaled);
    if (root_dofs > 0) {
        root.add_wrench(left, scaled);
    }
}

void MassFactor::add_effort(int dof, double effort, double *scaled) const {
    Screw left;
    if (dof >= root_dofs) {
        recursions->add_effort(pivots.data(), root_dofs, dof, effort, left, scaled);
    } else if (dof >= 3) {
        left.angular = root_axes.axis[dof - 3] * effort;
    } else {
        left.linear[dof] = effort;
    }
    if (root_dofs > 0) {
        root.add_wrench(left, scaled);
    }
}

void MassFactor::unscale(Numbers &values) const {
    if (root_dofs > 0) {
        Screw twist = root.twist_of(values.data());
        screws[root_dofs - 1] = twist;
        put(values.data(), twist.linear);
        put(values.data() + 3, transpose_times(root_axes, twist.angular));
    }
    recursions->unscale(pivots.data(), root_dofs, int(screws.size()), screws.data(), values.data());
}

void MassFactor::solve(Numbers &values) const {
    recursions->scale(pivots.data(), root_dofs, int(screws.size()), screws.data(), values.data());
    if (root_dofs > 0) {
        Screw own{root_axes * vector_at(values.data() + 3), vector_at(values.data())};
        std::fill_n(values.data(), RootFactor::DOFS, 0.0);
        root.add_wrench(screws[root_dofs - 1] + own, values.data());
    }
    unscale(values);
}

} // namespace physics
