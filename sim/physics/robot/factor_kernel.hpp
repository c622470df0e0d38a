// Articulated inertias, and the solves that they give. See mass_factor.hpp and recursions.hpp.
#pragma once

#include "sim/physics/robot/quad.hpp"
#include "sim/physics/robot/recursions.hpp"

namespace physics {
namespace {

using Pivot = MassFactor::Pivot;

// An articulated inertia, in registers: each block gives one part of a momentum from one part of a twist.
struct Blocks {
    Columns angular_by_spin, linear_by_spin, angular_by_velocity, linear_by_velocity;

    void add(const Inertia &rigid) {
        Columns crossing = skew(load(rigid.moment));
        angular_by_spin = angular_by_spin + load_columns(rigid.tensor);
        linear_by_spin = linear_by_spin - crossing;
        angular_by_velocity = angular_by_velocity + crossing;
        linear_by_velocity = linear_by_velocity + scaled_identity(quad(1, 1, 1, 1) * rigid.mass);
    }

    void add(const MassFactor::ArticulatedInertia &other) {
        angular_by_spin = angular_by_spin + load_columns(other.blocks[0]);
        linear_by_spin = linear_by_spin + load_columns(other.blocks[1]);
        angular_by_velocity = angular_by_velocity + load_columns(other.blocks[2]);
        linear_by_velocity = linear_by_velocity + load_columns(other.blocks[3]);
    }

    void put(MassFactor::ArticulatedInertia &other) const {
        store_columns(other.blocks[0], angular_by_spin);
        store_columns(other.blocks[1], linear_by_spin);
        store_columns(other.blocks[2], angular_by_velocity);
        store_columns(other.blocks[3], linear_by_velocity);
    }

    void remove(const QuadScrew &gain, const QuadScrew &momentum) {
        angular_by_spin = angular_by_spin - outer(gain.angular, momentum.angular);
        linear_by_spin = linear_by_spin - outer(gain.linear, momentum.angular);
        angular_by_velocity = angular_by_velocity - outer(gain.angular, momentum.linear);
        linear_by_velocity = linear_by_velocity - outer(gain.linear, momentum.linear);
    }

    QuadScrew operator*(const Screw &twist) const {
        return {angular_by_spin * twist.angular + angular_by_velocity * twist.linear,
                linear_by_spin * twist.angular + linear_by_velocity * twist.linear};
    }
};

// Along a chain, one inertia is carried from dof to dof.
[[gnu::flatten]] inline void factor(const Articulation &tree, const Posture &posture, const double *diagonal,
                                    int root_dofs, MassFactor::ArticulatedInertia *branches, Pivot *pivots) {
    const Dof *dofs = tree.dofs.data();
    const Segment *segments = tree.segments.data();
    const Posture::Frame *frames = posture.frames.data();
    const Screw *motions = posture.motions.data();
    Blocks carried{};
    for (int fork = 0; fork < tree.fork_count; fork++) {
        carried.put(branches[fork]);
    }
    for (int i = int(tree.dofs.size()); i-- > 0;) {
        const Dof &dof = dofs[i];
        for (int link = dof.last_carried; link >= 0; link = segments[link].next_carried) {
            if (segments[link].mass > 0) {
                carried.add(frames[link].inertia);
            }
        }
        if (dof.fork >= 0) {
            carried.add(branches[dof.fork]);
        }
        if (i < root_dofs) {
            carried.put(branches[tree.fork_count]);
            return;
        }
        QuadScrew momentum = carried * motions[i];
        double inertia = first(dot(load(motions[i]), momentum)) + (dof.armature + diagonal[i]);
        double inverse = 1 / (inertia < dof.least_inertia ? dof.least_inertia : inertia);
        QuadScrew gain = momentum * inverse;
        store(pivots[i].motion, load(motions[i]));
        store(pivots[i].gain, gain);
        pivots[i].scale = __builtin_sqrt(inverse);
        pivots[i].parent = dof.parent;
        carried.remove(gain, momentum);
        if (dof.parent != i - 1) {
            if (dof.parent >= 0) {
                carried.add(branches[dofs[dof.parent].fork]);
                carried.put(branches[dofs[dof.parent].fork]);
            }
            carried = Blocks{};
        }
    }
}

inline QuadScrew pass_inward(const Pivot *pivots, int root_dofs, int carrier, QuadScrew wrench,
                             double *scaled) {
    for (int dof = carrier; dof >= root_dofs; dof = pivots[dof].parent) {
        const Pivot &pivot = pivots[dof];
        Quad effort = dot(load(pivot.motion), wrench);
        scaled[dof] += first(effort) * pivot.scale;
        wrench = wrench - load(pivot.gain) * effort;
    }
    return wrench;
}

[[gnu::flatten]] inline void add_wrench(const Pivot *pivots, int root_dofs, int carrier, Screw &wrench,
                                        double *scaled) {
    QuadScrew given{quad(wrench.angular.x, wrench.angular.y, wrench.angular.z, 0),
                    quad(wrench.linear.x, wrench.linear.y, wrench.linear.z, 0)};
    store(wrench, pass_inward(pivots, root_dofs, carrier, given, scaled));
}

[[gnu::flatten]] inline void add_effort(const Pivot *pivots, int root_dofs, int dof, double effort,
                                        Screw &wrench, double *scaled) {
    scaled[dof] += effort * pivots[dof].scale;
    store(wrench,
          pass_inward(pivots, root_dofs, pivots[dof].parent, load(pivots[dof].gain) * -effort, scaled));
}

// In these two, what passes along a chain stays in registers.
[[gnu::flatten]] inline void scale(const Pivot *pivots, int root_dofs, int count, Screw *screws,
                                   double *values) {
    for (int i = 0; i < count; i++) {
        store(screws[i], QuadScrew{});
    }
    QuadScrew beyond{};
    for (int i = count; i-- > root_dofs;) {
        const Pivot &pivot = pivots[i];
        Quad effort = quad(1, 1, 1, 1) * values[i] + dot(load(pivot.motion), beyond);
        values[i] = first(effort) * pivot.scale;
        if (pivot.parent >= 0) {
            beyond = (load(screws[pivot.parent]) + beyond) - load(pivot.gain) * effort;
            store(screws[pivot.parent], beyond);
        }
        if (pivot.parent != i - 1) {
            beyond = load(screws[i - 1]);
        }
    }
}

[[gnu::flatten]] inline void unscale(const Pivot *pivots, int root_dofs, int count, Screw *screws,
                                     double *values) {
    QuadScrew carried = root_dofs > 0 ? load(screws[root_dofs - 1]) : QuadScrew{};
    for (int i = root_dofs; i < count; i++) {
        const Pivot &pivot = pivots[i];
        if (pivot.parent != i - 1) {
            carried = pivot.parent >= 0 ? load(screws[pivot.parent]) : QuadScrew{};
        }
        Quad speed = quad(1, 1, 1, 1) * (values[i] * pivot.scale) - dot(load(pivot.gain), carried);
        values[i] = first(speed);
        carried = carried + load(pivot.motion) * speed;
        store(screws[i], carried);
    }
}

} // namespace
} // namespace physics
