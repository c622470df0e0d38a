// What follows from a robot's definition, and how its state passes to and from its bodies.
#include "sim/physics/robot/robot.hpp"

#include <numeric>

namespace physics {
namespace {

// What moves on its own needs some mass and inertia, or its acceleration has no value. Where it has none, it
// gets `least` mass, at the distance `reach`.
void weigh_segment(Segment &segment, const MassProperties &mass, double least, double reach) {
    segment.mass = mass.mass > 0 ? mass.mass : least;
    segment.center = widen(mass.center);
    segment.principal_axes = to_matrix(widen(mass.inertia_rotation));
    segment.moments = widen(mass.inertia);
    for (int axis = 0; axis < 3; axis++) {
        segment.moments[axis] = segment.moments[axis] > 0 ? segment.moments[axis] : least * square(reach);
    }
    int lightest = int(segment.moments.y < segment.moments.x);
    lightest = segment.moments.z < segment.moments[lightest] ? 2 : lightest;
    segment.least_moment = segment.moments[lightest];
    for (int i = 0; i < 2; i++) {
        int axis = (lightest + 1 + i) % 3;
        segment.excess_axes[i] =
            segment.principal_axes.axis[axis] * std::sqrt(segment.moments[axis] - segment.least_moment);
    }
    // The recursions pass over what has no mass.
    if (segment.mass == 0 && !is_zero(segment.moments)) {
        segment.mass = std::numeric_limits<float>::min();
    }
}

// The share of the robot's mass that a link without any stands in with.
double stand_in_share(const Robot &robot, size_t index) {
    const Link &link = robot.links[index];
    if (!link.body || !link.body->pushable) {
        return 0;
    }
    if (index > 0) {
        return link.cluster == int(index) ? 1e-6 : 0;
    }
    // A floating base with nothing to it would whirl at the least touch.
    bool has_mass = std::any_of(robot.links.begin(), robot.links.end(), [](const Link &other) {
        return other.cluster == 0 && other.definition.body.mass.mass > 0;
    });
    return has_mass ? 1e-6 : 1e-2;
}

bool is_tethered(const Robot &robot) {
    return std::any_of(robot.tendons.begin(), robot.tendons.end(), [](const Tendon &tendon) {
        return std::any_of(tendon.steps.begin(), tendon.steps.end(), [](const TendonStep &step) {
            return step.type != TENDON_PULLEY && step.link == LINK_WORLD;
        });
    });
}

// Only a response leaves a joint alone until its limit is reached.
MovingJoint describe_moving_joint(const Robot &robot, int index) {
    const Link &link = robot.links[index];
    const Segment &segment = robot.tree.segments[index];
    const PhysicsLink &definition = link.definition;
    const JointLimits &limits = definition.limits;
    MovingJoint joint{index, segment.first_position, UNLIMITED, -UNLIMITED, &link.joint->state};
    bool has_implicit_actuators =
        !link.actuators.empty() && robot.definition.integrator == INTEGRATOR_CONSERVING;
    if (segment.dof_count > 1 || definition.mimic >= 0 || definition.friction > 0 || has_implicit_actuators) {
        return joint;
    }
    if (limits.low > limits.high) {
        std::swap(joint.quiet_low, joint.quiet_high);
    } else if (is_response(definition.limit_softness)) {
        joint.quiet_low = double(limits.low) + definition.limit_margin;
        joint.quiet_high = double(limits.high) - definition.limit_margin;
    }
    return joint;
}

// The robot in some configuration, for asking how it gives way.
struct Probe {
    Posture posture;
    MassFactor factor;
    Numbers scaled;

    Probe(const Articulation &tree, const Numbers &positions) : scaled(tree.dofs.size()) {
        tree.place(positions, posture);
        factor.factor(tree, posture, scaled);
    }

    // Of what was added to `scaled`, which this clears.
    double take_inverse_mass() {
        double sum = std::inner_product(scaled.begin(), scaled.end(), scaled.begin(), 0.0);
        std::fill(scaled.begin(), scaled.end(), 0.0);
        return sum;
    }
};

} // namespace

double most_effort(const Joint &joint) {
    return std::min<double>(joint.state.motor.max_force,
                            joint.effort_limit > 0 ? joint.effort_limit : UNLIMITED);
}

void Robot::weigh() {
    total_mass = 0;
    double reach = 0.1;
    Numbers distances(links.size());
    extent = 1;
    for (size_t i = 0; i < links.size(); i++) {
        total_mass += tree.segments[i].carrier >= 0 ? links[i].definition.body.mass.mass : 0;
        if (i > 0) {
            reach = std::max(reach, length(tree.segments[i].pivot));
            distances[i] = distances[tree.segments[i].parent] + length(tree.segments[i].pivot);
            extent = std::max(extent, distances[i]);
        }
    }
    total_mass = total_mass > 0 ? total_mass : 1;
    for (size_t i = 0; i < links.size(); i++) {
        const MassProperties none{0, {}, {}, quat_identity()};
        weigh_segment(tree.segments[i], tree.segments[i].carrier >= 0 ? links[i].definition.body.mass : none,
                      stand_in_share(*this, i) * total_mass, reach);
    }
    for (Dof &dof : tree.dofs) {
        dof.armature = links[dof.link].definition.armature;
        dof.damping = links[dof.link].definition.damping;
        dof.stiffness = links[dof.link].definition.stiffness;
        dof.least_inertia = 1e-14 * total_mass * square(reach);
    }
    is_adrift = !definition.fixed_base && !is_tethered(*this);
    keeps_momentum = is_adrift && definition.integrator == INTEGRATOR_CONSERVING;
    dof_inverse_masses.clear();
    has_parts = has_actuator_ranges = false;
    moving_joints.clear();
    sprung_links.clear();
    for (int i = 1; i < int(links.size()); i++) {
        const Link &link = links[i];
        if (link.definition.type != LINK_FIXED) {
            moving_joints.push_back(describe_moving_joint(*this, i));
        }
        if (link.definition.type != LINK_FIXED && link.definition.stiffness != 0) {
            sprung_links.push_back(i);
        }
        has_parts |= link.has_parts;
        has_actuator_ranges |= link.definition.actuator_range.low <= link.definition.actuator_range.high;
    }
}

bool Robot::keeps_apart(const Body &a, const Body &b) const {
    auto [upper, lower] = std::minmax(links[a.link], links[b.link], [](const Link &one, const Link &other) {
        return one.cluster < other.cluster;
    });
    if (!definition.self_collision || upper.cluster == lower.cluster) {
        return true;
    }
    bool is_on_fixed_base = upper.cluster == 0 && definition.fixed_base;
    return lower.parent_cluster == upper.cluster && !definition.parents_meet_children &&
           !(is_on_fixed_base && definition.base_meets_children);
}

// They depend on the definition alone, and so not on when they are first asked for.
void Robot::find_inverse_masses() {
    Articulation unturned = tree;
    unturned.segments[0].rest_rotation = {};
    Probe probe(unturned, tree.rest_positions());
    dof_inverse_masses.resize(dof_count());
    for (size_t i = 0; i < links.size(); i++) {
        const Segment &segment = tree.segments[i];
        auto give = [&](const Screw &wrench) {
            probe.factor.add_wrench(segment.carrier, wrench, probe.scaled.data());
            return probe.take_inverse_mass() / 3;
        };
        links[i].inverse_mass = {};
        for (int axis = 0; axis < 3; axis++) {
            links[i].inverse_mass.linear += give(wrench_at(probe.posture.frames[i].center, unit_axis(axis)));
            links[i].inverse_mass.angular += give({unit_axis(axis), {}});
        }
        // A ball's dofs share their mean, and so does each half of a free joint's.
        int run = std::min(segment.dof_count, 3);
        for (int first = segment.first_dof; first < segment.first_dof + segment.dof_count; first += run) {
            double sum = 0;
            for (int dof = first; dof < first + run; dof++) {
                probe.factor.add_effort(dof, 1, probe.scaled.data());
                sum += probe.take_inverse_mass();
            }
            std::fill_n(&dof_inverse_masses[first], run, sum / run);
        }
    }
}

const InverseMass &Robot::inverse_mass_of_link(int link) {
    if (dof_inverse_masses.empty()) {
        find_inverse_masses();
    }
    return links[link].inverse_mass;
}

double Robot::inverse_mass_of_dof(int dof) {
    if (dof_inverse_masses.empty()) {
        find_inverse_masses();
    }
    return dof_inverse_masses[dof];
}

void Robot::measure_tendons_at_rest() {
    if (tendons.empty()) {
        return;
    }
    Numbers rest = tree.rest_positions();
    std::copy_n(positions.begin(), definition.fixed_base ? 0 : 7, rest.begin());
    Numbers sprung = rest;
    for (size_t i = 0; i < links.size(); i++) {
        if (tree.segments[i].dof_count == 1) {
            sprung[tree.segments[i].first_position] = links[i].definition.spring_position;
        }
    }
    Probe probe(tree, rest);
    Posture sprung_posture;
    tree.place(sprung, sprung_posture);
    for (Tendon &tendon : tendons) {
        tendon.measure(tree, sprung, sprung_posture, tendon.length);
        tendon.state.spring_length = tendon.length.position;
        tendon.measure(tree, rest, probe.posture, tendon.length);
        tendon.state.reference_length = tendon.length.position;
        for (const Term &term : tendon.length.terms) {
            probe.factor.add_effort(term.dof, term.weight, probe.scaled.data());
        }
        tendon.state.inverse_mass = saturate(probe.take_inverse_mass());
    }
}

void Robot::take_base_pose() {
    const BodyState &state = base().state;
    if (definition.fixed_base) {
        tree.segments[0].pivot = state.position;
        tree.segments[0].rest_rotation = widen(state.rotation);
    } else {
        put(&positions[0], state.position);
        put(&positions[3], widen(state.rotation));
        take_base_velocity();
    }
}

void Robot::take_base_velocity() {
    if (!definition.fixed_base) {
        Matrix basis = to_matrix(rotation_at(&positions[3]));
        Vector spin = base().spin();
        put(&speeds[0], base().velocity() - cross(spin, basis * tree.segments[0].center));
        put(&speeds[3], transpose_times(basis, spin));
    }
}

void Robot::derive() {
    tree.place(positions, posture);
    tree.find_twists(posture, speeds, twists);
}

void Robot::show_base_pose() const {
    if (!definition.fixed_base) {
        base().state.position = vector_at(&positions[0]);
        base().state.rotation = narrow(rotation_at(&positions[3]));
    }
}

void Robot::show_poses() const {
    for (size_t i = 0; i < links.size(); i++) {
        if (Body *body = links[i].body) {
            const Posture::Frame &frame = posture.frames[i];
            body->rotation = frame.rotation;
            body->pose = {matrix_of(frame.axes), posture.origin + frame.origin};
            body->center = posture.origin + frame.center;
            if (i > 0) {
                body->state.position = body->pose.origin;
                body->state.rotation = narrow(frame.rotation);
            }
        }
    }
}

void Robot::show_velocities(const std::vector<Screw> &shown) const {
    for (size_t i = 0; i < links.size(); i++) {
        if (Body *body = links[i].body; body && body->pushable) {
            body->state.velocity = saturate(velocity_at(shown[i], posture.frames[i].center));
            body->state.spin = saturate(shown[i].angular);
        }
    }
}

void Robot::show_next_velocities() {
    tree.find_twists(posture, next_speeds, scratch);
    show_velocities(scratch);
}

void Robot::apply_impulse(const Body &body, const Vector &linear, const Vector &angular) {
    changes.assign(dof_count(), 0);
    factor.factor(tree, posture, changes);
    factor.add_wrench(tree.segments[body.link].carrier, wrench_on(body, linear, angular), changes.data());
    factor.unscale(changes);
    for (size_t dof = 0; dof < speeds.size(); dof++) {
        speeds[dof] += changes[dof];
    }
    limit_speeds(speeds);
}

} // namespace physics
