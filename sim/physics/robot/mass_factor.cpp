#include "sim/physics/robot/mass_factor.hpp"

namespace physics {

inline void MassFactor::ArticulatedInertia::add(const Inertia &rigid) {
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

inline void MassFactor::ArticulatedInertia::add(const ArticulatedInertia &other) {
    for (int i = 0; i < 6; i++) {
        columns[i] += other.columns[i];
    }
}

inline void MassFactor::ArticulatedInertia::remove(const Screw &gain, const Screw &momentum) {
    columns[0] -= gain * momentum.angular.x;
    columns[1] -= gain * momentum.angular.y;
    columns[2] -= gain * momentum.angular.z;
    columns[3] -= gain * momentum.linear.x;
    columns[4] -= gain * momentum.linear.y;
    columns[5] -= gain * momentum.linear.z;
}

// Along a chain, one inertia is carried from dof to dof.
void MassFactor::factor(const Articulation &tree, const Posture &posture, const Numbers &diagonal) {
    pivots.resize(tree.dofs.size());
    screws.resize(tree.dofs.size());
    branches.assign(tree.fork_count, {});
    ArticulatedInertia carried{};
    for (int i = int(pivots.size()); i-- > 0;) {
        const Dof &dof = tree.dofs[i];
        for (int link = dof.last_carried; link >= 0; link = tree.segments[link].next_carried) {
            if (tree.segments[link].mass > 0) {
                carried.add(posture.frames[link].inertia);
            }
        }
        if (dof.fork >= 0) {
            carried.add(branches[dof.fork]);
        }
        const Screw &motion = posture.motions[i];
        Screw momentum = carried * motion;
        double inverse = 1 / std::max(dot(motion, momentum) + dof.armature + diagonal[i], dof.least_inertia);
        pivots[i] = {motion, momentum * inverse, std::sqrt(inverse), dof.parent};
        carried.remove(momentum * inverse, momentum);
        if (dof.parent != i - 1) {
            if (dof.parent >= 0) {
                branches[tree.dofs[dof.parent].fork].add(carried);
            }
            carried = {};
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
