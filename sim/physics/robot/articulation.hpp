// A tree of rigid links in joint coordinates, and the recursions over it. It knows nothing of a world.
//
// Positions and speeds lie as kinematics.h says. Each speed is a degree of freedom, a "dof", and the dofs
// make a tree of their own, in which a parent comes before its children.
#pragma once

#include <vector>

#include "sim/physics/robot/spatial.hpp"

namespace physics {

struct Recursions;

using Numbers = std::vector<double>;

inline Vector vector_at(const double *numbers) {
    return {numbers[0], numbers[1], numbers[2]};
}

inline Rotation rotation_at(const double *numbers) {
    return {vector_at(numbers), numbers[3]};
}

inline void put(double *numbers, const Vector &v) {
    numbers[0] = v.x;
    numbers[1] = v.y;
    numbers[2] = v.z;
}

inline void put(double *numbers, const Rotation &q) {
    put(numbers, q.v);
    numbers[3] = q.w;
}

// A link's place in the tree, its joint and its mass.
struct Segment {
    int parent = -1;
    LinkJointType type = LINK_FIXED; // a floating base's is free
    Rotation rest_rotation;          // in the parent's frame; a fixed base's is in the world
    Rotation half_turn;              // that, and then half a turn about the axis
    Vector pivot{};                  // the anchor, likewise
    Vector anchor{}, axis{};
    bool has_anchor = false; // other than its origin
    double reference = 0;
    int first_position = 0, first_dof = 0, dof_count = 0;
    int carrier = -1;      // the last dof that moves it
    int next_carried = -1; // an earlier link with the same carrier

    double mass = 0;
    Vector center{}, moments{};
    Matrix principal_axes{};
    // Its inertia about the centre is the least moment in every direction, plus a a' for each of these.
    double least_moment = 0;
    Vector excess_axes[2] = {};

    bool has_rotation() const {
        return dof_count >= 3;
    }

    // Where a ball's or free joint's quaternion and spin lie.
    int rotation_position() const {
        return first_position + dof_count - 3;
    }

    int rotation_dof() const {
        return first_dof + dof_count - 3;
    }
};

struct Dof {
    int parent, link;
    double armature = 0, damping = 0, stiffness = 0;
    double least_inertia = 0; // where rounding leaves none, as for a joint that repeats others
    int last_carried = -1;    // of the links whose carrier it is
    int fork = -1;            // its number among the dofs that have a child other than the next
};

// Where the links are. Points are from `origin`, which is the base's, so a robot is as exact far from the
// world's origin as near it.
struct Posture {
    struct Frame {
        Rotation rotation;
        Padded axes[3], origin;
        Padded anchor, center; // of its joint, and of its mass
        Inertia inertia;

        Transform pose() const {
            return {matrix_of(axes), origin};
        }
    };

    Vector origin{};
    std::vector<Frame> frames;
    std::vector<Screw> motions; // the twist of each dof at unit speed

    Inertia total_inertia() const;
};

// One entry of a sparse Jacobian.
struct Term {
    int dof;
    double weight;
};

// A number that follows from the positions, such as a tendon's length, with its Jacobian.
struct Quantity {
    double position = 0;
    std::vector<Term> terms;

    double rate(const Numbers &speeds) const {
        double sum = 0;
        for (const Term &term : terms) {
            sum += term.weight * speeds[term.dof];
        }
        return sum;
    }

    void add_effort(double effort, Numbers &efforts) const {
        for (const Term &term : terms) {
            efforts[term.dof] += term.weight * effort;
        }
    }
};

struct Articulation {
    const Recursions *recursions = nullptr;
    std::vector<Segment> segments;
    std::vector<Dof> dofs;
    int position_count = 0, fork_count = 0;

    // Fills in its places among the positions and dofs.
    void add(Segment segment);
    Numbers rest_positions() const;
    // Moves each dof by its `travel`.
    void advance(Numbers &positions, const Numbers &travel) const;

    void place(const Numbers &positions, Posture &posture) const;
    void find_twists(const Posture &posture, const Numbers &speeds, std::vector<Screw> &twists) const;

    // Visits each dof that moves a link, from the link to the base.
    template <typename Visit> void visit_carriers(int link, const Visit &visit) const {
        for (int dof = segments[link].carrier; dof >= 0; dof = dofs[dof].parent) {
            visit(dof);
        }
    }

    // The recursive Newton-Euler method. Gives the wrench through each link's joint that keeps every speed as
    // it is, against the wrenches that are `applied` to the links, each about its centre of mass.
    void find_bias(const Posture &posture, const Numbers &speeds, const std::vector<Screw> &applied,
                   std::vector<Screw> &wrenches) const;
    // Adds each link's wrench to its ancestors'.
    void sum_subtrees(std::vector<Screw> &wrenches) const;
    // What each dof feels of the wrench through its link's joint.
    void find_efforts(const Posture &posture, const std::vector<Screw> &wrenches, Numbers &efforts) const;
    // Replaces each link's twist with its momentum.
    void find_momenta(const Posture &posture, std::vector<Screw> &screws) const;
    // The composite rigid body method. `matrix` is square, and includes armature.
    void find_mass_matrix(const Posture &posture, double *matrix) const;
};

} // namespace physics
