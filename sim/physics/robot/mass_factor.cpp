#include "sim/physics/robot/recursions.hpp"

namespace physics {

void MassFactor::factor(const Articulation &tree, const Posture &posture, const Numbers &diagonal) {
    recursions = tree.recursions;
    pivots.resize(tree.dofs.size());
    screws.resize(tree.dofs.size());
    branches.resize(tree.fork_count);
    recursions->factor(tree, posture, diagonal.data(), branches.data(), pivots.data());
}

void MassFactor::add_wrench(int carrier, const Screw &wrench, double *scaled) const {
    recursions->add_wrench(pivots.data(), carrier, wrench, scaled);
}

void MassFactor::add_effort(int dof, double effort, double *scaled) const {
    recursions->add_effort(pivots.data(), dof, effort, scaled);
}

void MassFactor::unscale(Numbers &values) const {
    recursions->unscale(pivots.data(), int(screws.size()), screws.data(), values.data());
}

void MassFactor::solve(Numbers &values) const {
    recursions->scale(pivots.data(), int(screws.size()), screws.data(), values.data());
    unscale(values);
}

} // namespace physics
