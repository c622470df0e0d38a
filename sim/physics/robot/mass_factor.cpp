#include "sim/physics/robot/mass_factor.hpp"

namespace physics {

void MassFactor::ArticulatedInertia::add(const Inertia &rigid) {
    const Vector &moment = rigid.moment;
    columns[0] += {rigid.tensor.axis[0], {0, -moment.z, moment.y}};
    columns[1] += {rigid.tensor.axis[1], {moment.z, 0, -moment.x}};
    columns[2] += {rigid.tensor.axis[2], {-moment.y, moment.x, 0}};
    columns[3] += {{0, moment.z, -moment.y}, {rigid.mass, 0, 0}};
    columns[4] += {{-moment.z, 0, moment.x}, {0, rigid.mass, 0}};
    columns[5] += {{moment.y, -moment.x, 0}, {0, 0, rigid.mass}};
}

inline Screw MassFactor::ArticulatedInertia::operator*(const Screw &twist) const {
    return (columns[0] * twist.angular.x + columns[1] * twist.angular.y + columns[2] * twist.angular.z) +
           (columns[3] * twist.linear.x + columns[4] * twist.linear.y + columns[5] * twist.linear.z);
}

void MassFactor::factor(const Articulation &tree, const Posture &posture, const Numbers &diagonal) {
    pivots.resize(tree.dofs.size());
    inertias.assign(tree.dofs.size(), {});
    screws.resize(tree.dofs.size());
    for (size_t i = 0; i < tree.segments.size(); i++) {
        if (tree.segments[i].carrier >= 0 && tree.segments[i].mass > 0) {
            inertias[tree.segments[i].carrier].add(posture.frames[i].inertia);
        }
    }
    for (size_t i = pivots.size(); i-- > 0;) {
        const Dof &dof = tree.dofs[i];
        const Screw &motion = posture.motions[i];
        const Screw *own = inertias[i].columns;
        Screw momentum = inertias[i] * motion;
        double inverse = 1 / std::max(dot(motion, momentum) + dof.armature + diagonal[i], dof.least_inertia);
        Screw gain = momentum * inverse;
        pivots[i] = {motion, gain, std::sqrt(inverse), dof.parent};
        if (dof.parent >= 0) {
            Screw *above = inertias[dof.parent].columns;
            above[0] += own[0] - gain * momentum.angular.x;
            above[1] += own[1] - gain * momentum.angular.y;
            above[2] += own[2] - gain * momentum.angular.z;
            above[3] += own[3] - gain * momentum.linear.x;
            above[4] += own[4] - gain * momentum.linear.y;
            above[5] += own[5] - gain * momentum.linear.z;
        }
    }
}

void MassFactor::add_wrench(int carrier, Screw wrench, double *scaled) const {
    for (int dof = carrier; dof >= 0; dof = pivots[dof].parent) {
        const Pivot &pivot = pivots[dof];
        double effort = dot(pivot.motion, wrench);
        scaled[dof] += effort * pivot.scale;
        wrench -= pivot.gain * effort;
    }
}

void MassFactor::add_effort(int dof, double effort, double *scaled) const {
    scaled[dof] += effort * pivots[dof].scale;
    add_wrench(pivots[dof].parent, pivots[dof].gain * -effort, scaled);
}

void MassFactor::unscale(Numbers &values) const {
    for (size_t i = 0; i < pivots.size(); i++) {
        const Pivot &pivot = pivots[i];
        Screw carried = pivot.parent >= 0 ? screws[pivot.parent] : Screw{};
        values[i] = values[i] * pivot.scale - dot(pivot.gain, carried);
        screws[i] = carried + pivot.motion * values[i];
    }
}

void MassFactor::solve(Numbers &values) const {
    std::fill(screws.begin(), screws.end(), Screw{});
    for (size_t i = pivots.size(); i-- > 0;) {
        const Pivot &pivot = pivots[i];
        double effort = values[i] + dot(pivot.motion, screws[i]);
        values[i] = effort * pivot.scale;
        if (pivot.parent >= 0) {
            screws[pivot.parent] += screws[i] - pivot.gain * effort;
        }
    }
    unscale(values);
}

} // namespace physics
