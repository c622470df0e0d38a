// How a robot gives way to impulses: its mass matrix, by the composite rigid body method, and the solver's
// rows that follow from it. All is in the world's axes, about the base's centre of mass.
#include <numeric>

#include "sim/physics/dynamics/joint.hpp"

namespace physics {
namespace {

// A motion, or a momentum.
struct Screw {
    Vector angular, linear;
};

double dot(const Screw &motion, const Screw &momentum) {
    return dot(motion.angular, momentum.angular) + dot(motion.linear, momentum.linear);
}

// Of a link, or of all the links that a joint carries.
struct Inertia {
    double mass;
    Vector moment; // the mass times its centre
    Matrix tensor;

    void add(const Inertia &other) {
        mass += other.mass;
        moment += other.moment;
        for (int axis = 0; axis < 3; axis++) {
            tensor.axis[axis] += other.tensor.axis[axis];
        }
    }

    Screw momentum(const Screw &motion) const {
        return {tensor * motion.angular + cross(moment, motion.linear),
                motion.linear * mass + cross(motion.angular, moment)};
    }
};

Inertia inertia_of(const Link &link, const Vector &origin) {
    const Body &body = *link.body;
    Matrix axes = body.pose.basis * body.inertia_axes;
    Matrix weighted = scale_columns(axes, link.inertia);
    Vector arm = body.center - origin;
    Vector moment = arm * link.mass;
    auto column = [&](const Vector &unit) {
        return weighted * transpose_times(axes, unit) + cross(moment, cross(unit, arm));
    };
    return {link.mass, moment, {{column({1, 0, 0}), column({0, 1, 0}), column({0, 0, 1})}}};
}

Screw motion_of(const Link &link, const Vector &origin) {
    const Transform &pose = link.body->pose;
    Vector axis = pose.basis * link.axis;
    return link.type == LINK_REVOLUTE ? Screw{axis, cross(pose.origin - origin, axis)} : Screw{{}, axis};
}

// Fills in a row's entries for the speeds of a floating base.
void put_base_entries(const Screw &momentum, double *row) {
    for (int axis = 0; axis < 3; axis++) {
        row[axis] = momentum.angular[axis];
        row[3 + axis] = momentum.linear[axis];
    }
}

// Only the lower triangle is meant. A parent comes before its children, in links and in speeds.
void find_mass_matrix(const Robot &robot, std::vector<double> &matrix) {
    thread_local std::vector<Inertia> carried;
    thread_local std::vector<Screw> motions;
    const std::vector<Link> &links = robot.links;
    size_t count = robot.speed_count;
    carried.clear();
    motions.clear();
    for (const Link &link : links) {
        carried.push_back(inertia_of(link, robot.base().center));
        motions.push_back(motion_of(link, robot.base().center));
    }
    matrix.assign(count * count, 0);
    for (size_t i = links.size(); i-- > 1;) {
        carried[links[i].parent].add(carried[i]);
        if (links[i].speed_index < 0) {
            continue;
        }
        Screw momentum = carried[i].momentum(motions[i]);
        double *row = &matrix[links[i].speed_index * count];
        for (size_t above = i; above > 0; above = links[above].parent) {
            if (links[above].speed_index >= 0) {
                row[links[above].speed_index] = dot(motions[above], momentum);
            }
        }
        if (!robot.fixed_base) {
            put_base_entries(momentum, row);
        }
    }
    for (int axis = 0; axis < 3 && !robot.fixed_base; axis++) {
        put_base_entries(carried[0].momentum({unit_axis(axis), {}}), &matrix[axis * count]);
        put_base_entries(carried[0].momentum({{}, unit_axis(axis)}), &matrix[(3 + axis) * count]);
    }
}

// Turns M into the lower triangular K for which M = K' K. Going from the last row to the first, the entries
// between a tree's branches stay zero.
void factor(std::vector<double> &matrix, size_t count) {
    // Rounding may leave nothing of the inertia of a joint that repeats others.
    constexpr double LEAST_SHARE = 1e-12;
    thread_local std::vector<double> least_pivots;
    least_pivots.resize(count);
    for (size_t i = 0; i < count; i++) {
        least_pivots[i] = std::max(LEAST_SHARE * matrix[i * count + i], 1e-100);
    }
    for (size_t i = count; i-- > 0;) {
        double *row = &matrix[i * count];
        row[i] = std::sqrt(std::max(row[i], least_pivots[i]));
        double inverse = 1 / row[i];
        for (size_t j = 0; j < i; j++) {
            row[j] *= inverse;
        }
        for (size_t j = 0; j < i; j++) {
            for (size_t k = 0; k <= j && row[j] != 0; k++) {
                matrix[j * count + k] -= row[j] * row[k];
            }
        }
    }
}

// Of a lower triangular matrix.
void find_inverse(const std::vector<double> &matrix, size_t count, std::vector<double> &inverse) {
    inverse.assign(count * count, 0);
    for (size_t i = 0; i < count; i++) {
        double *row = &inverse[i * count];
        row[i] = 1 / matrix[i * count + i];
        for (size_t j = 0; j < i; j++) {
            double weight = matrix[i * count + j] * row[i];
            for (size_t k = 0; k <= j && weight != 0; k++) {
                row[k] -= weight * inverse[j * count + k];
            }
        }
    }
}

} // namespace

void Robot::factor_inverse_mass() {
    thread_local std::vector<double> matrix;
    precomputed_for.rounds = 0;
    find_mass_matrix(*this, matrix);
    factor(matrix, speed_count);
    find_inverse(matrix, speed_count, inverse_mass_factor);
}

void Robot::add_speed_row(int speed_index, double weight, double *row) const {
    for (int i = 0; i <= speed_index; i++) {
        row[i] += weight * inverse_mass_factor[size_t(speed_index) * speed_count + i];
    }
}

void Robot::add_link_row(int link, const Vector &linear, const Vector &angular, double *row) const {
    const Vector &center = links[link].body->center;
    for (; link > 0; link = links[link].parent) {
        const Link &above = links[link];
        if (above.speed_index >= 0) {
            const Transform &pose = above.body->pose;
            Vector effort =
                above.type == LINK_REVOLUTE ? angular + cross(center - pose.origin, linear) : linear;
            add_speed_row(above.speed_index, dot(pose.basis * above.axis, effort), row);
        }
    }
    if (!fixed_base) {
        Vector torque = angular + cross(center - base().center, linear);
        for (int axis = 0; axis < 3; axis++) {
            add_speed_row(axis, torque[axis], row);
            add_speed_row(3 + axis, linear[axis], row);
        }
    }
}

void Robot::multiply_by_factor(std::vector<double> &change) const {
    for (int i = speed_count; i-- > 0;) {
        change[i] = std::inner_product(&change[0], &change[i] + 1,
                                       &inverse_mass_factor[size_t(i) * speed_count], 0.0);
    }
}

} // namespace physics
