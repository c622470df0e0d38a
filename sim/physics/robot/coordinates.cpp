// The one number that each of a robot's joints shows, and that its motor drives.
#include "sim/physics/robot/robot.hpp"

namespace physics {
namespace {

// The whole periods that bring an angle nearest to `near` are added to it.
double unwrap(double angle, double near, double period) {
    return angle + period * std::round((near - angle) / period);
}

// Yaw, pitch and roll. Of the many that give a rotation, these are the nearest to `last`.
Vector find_angles(const Rotation &rotation, const Vector &last) {
    Matrix basis = to_matrix(rotation);
    const Vector &forward = basis.axis[0];
    bool is_upright = square(forward.x) + square(forward.y) < 1e-16;
    double yaw = is_upright ? last.x : unwrap(exact_atan2(forward.y, forward.x), last.x, PI);
    Vector ahead{exact_cos(yaw), exact_sin(yaw), 0};
    Vector left{-ahead.y, ahead.x, 0};
    double pitch = exact_atan2(-forward.z, dot(forward, ahead));
    double roll = exact_atan2(-dot(basis.axis[2], left), dot(basis.axis[1], left));
    return {yaw, unwrap(pitch, last.y, 2 * PI), unwrap(roll, last.z, 2 * PI)};
}

Rotation rotation_of(const Vector &angles) {
    return rotation_by({0, 0, angles.x}) * rotation_by({0, angles.y, 0}) * rotation_by({angles.z, 0, 0});
}

// The axes that the three angles turn about, in the link's frame.
Matrix angle_axes(const Vector &angles) {
    Vector pitch_axis{0, exact_cos(angles.z), -exact_sin(angles.z)};
    Vector up{0, -pitch_axis.z, pitch_axis.y};
    return {{up * exact_cos(angles.y) - Vector{exact_sin(angles.y), 0, 0}, pitch_axis, {1, 0, 0}}};
}

// The rate of each angle is its column here, dotted with the spin. Yaw and roll have none at a pitch of a
// quarter turn, so they are kept finite.
Matrix angle_gradients(const Vector &angles) {
    constexpr double LEAST_COSINE = 1e-3;
    double cosine = exact_cos(angles.y);
    cosine = std::copysign(std::max(std::fabs(cosine), LEAST_COSINE), cosine);
    Vector pitch{0, exact_cos(angles.z), -exact_sin(angles.z)};
    Vector yaw = Vector{0, -pitch.z, pitch.y} / cosine;
    return {{yaw, pitch, Vector{1, 0, 0} + yaw * exact_sin(angles.y)}};
}

void add_spin_terms(const Segment &segment, const Vector &weights, Quantity &quantity) {
    for (int axis = 0; axis < 3; axis++) {
        quantity.terms.push_back({segment.rotation_dof() + axis, weights[axis]});
    }
}

// `done` ends a circle of joints that mimic each other.
void set_mimics(Robot &robot, int leader, std::vector<bool> &done) {
    done[leader] = true;
    const Segment &led = robot.tree.segments[leader];
    for (size_t i = 0; i < robot.links.size(); i++) {
        const PhysicsLink &link = robot.links[i].definition;
        if (link.mimic == leader && !done[i]) {
            const Segment &segment = robot.tree.segments[i];
            robot.positions[segment.first_position] =
                saturate(robot.positions[led.first_position] * link.mimic_multiplier + link.mimic_offset);
            robot.speeds[segment.first_dof] = saturate(robot.speeds[led.first_dof] * link.mimic_multiplier);
            set_mimics(robot, int(i), done);
        }
    }
}

} // namespace

void Robot::measure_joint(const Joint &joint, Quantity &quantity) const {
    const Segment &segment = tree.segments[joint.link];
    quantity.position = 0;
    quantity.terms.clear();
    if (joint.part >= PART_YAW) {
        const Vector &angles = links[joint.link].state.angles;
        quantity.position = angles[joint.part - PART_YAW];
        add_spin_terms(segment, angle_gradients(angles).axis[joint.part - PART_YAW], quantity);
    } else if (joint.part >= 0 || segment.dof_count == 1) {
        int offset = std::max(joint.part, 0);
        quantity.position = positions[segment.first_position + offset];
        quantity.terms.push_back({segment.first_dof + offset, 1});
    } else if (segment.has_rotation()) {
        Vector turn = turn_of(rotation_at(&positions[segment.rotation_position()]));
        quantity.position = length(turn);
        add_spin_terms(segment, normalize(is_zero(turn) ? vector_at(&speeds[segment.rotation_dof()]) : turn),
                       quantity);
    }
}

void Robot::set_joint(const Joint &joint, double position, double velocity) {
    const Segment &segment = tree.segments[joint.link];
    if (joint.part >= PART_YAW) {
        Vector &angles = links[joint.link].state.angles;
        double *spin = &speeds[segment.rotation_dof()];
        Vector rates = transpose_times(angle_gradients(angles), vector_at(spin));
        angles[joint.part - PART_YAW] = position;
        rates[joint.part - PART_YAW] = velocity;
        put(&positions[segment.rotation_position()], normalize(rotation_of(angles)));
        put(spin, angle_axes(angles) * rates);
    } else if (joint.part >= 0 || segment.dof_count == 1) {
        int offset = std::max(joint.part, 0);
        positions[segment.first_position + offset] = position;
        speeds[segment.first_dof + offset] = velocity;
        follow_mimicked(joint.link);
    }
}

void Robot::follow_mimicked(int leader_link) {
    std::vector<bool> done(links.size());
    set_mimics(*this, leader_link, done);
}

void Robot::follow_angles() {
    for (size_t i = 0; i < links.size() && has_parts; i++) {
        if (links[i].has_parts) {
            Vector &angles = links[i].state.angles;
            angles = find_angles(rotation_at(&positions[tree.segments[i].rotation_position()]), angles);
        }
    }
}

} // namespace physics
