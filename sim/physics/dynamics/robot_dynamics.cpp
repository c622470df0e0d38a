// A robot's free motion, by Bullet's btMultiBody. Bullet puts a link's frame at its centre of mass, along
// its principal axes.
#include <cstring>

#include "sim/physics/dynamics/joint.hpp"

namespace physics {
namespace {

// Explicit integration of a tree of links runs away beyond about this, in rad/s or m/s.
constexpr double JOINT_SPEED_LIMIT = 100;

struct Scratch {
    btAlignedObjectArray<btScalar> numbers;
    btAlignedObjectArray<btVector3> vectors;
    btAlignedObjectArray<btMatrix3x3> matrices;
    DynamicsInputs inputs;
};

Scratch &scratch() {
    thread_local Scratch held;
    return held;
}

btQuaternion to_bullet(const Rotation &q) {
    return {float(q.v.x), float(q.v.y), float(q.v.z), float(q.w)};
}

Rotation principal_rotation(const Body &body) {
    return widen(body.definition.mass.inertia_rotation);
}

// What moves on its own needs some mass and inertia, or its acceleration has no value. Where it has none, it
// gets this share of the robot's.
void weigh(const Robot &robot, Link &link, double share, double reach) {
    const MassProperties &mass = link.body->definition.mass;
    double least = share * robot.total_mass;
    link.mass = mass.mass > 0 ? mass.mass : least;
    link.inertia = widen(mass.inertia);
    for (int axis = 0; axis < 3; axis++) {
        link.inertia[axis] = link.inertia[axis] > 0 ? link.inertia[axis] : least * square(reach);
    }
}

std::pair<float, btVector3> scaled_mass(const Robot &robot, const Link &link) {
    return {float(link.mass * robot.mass_scale), physics::to_bullet(link.inertia * robot.mass_scale)};
}

void set_up_link(Robot &robot, int index) {
    const Link &link = robot.links[index];
    const Body &body = *link.body;
    const Body &parent = *robot.links[link.parent].body;
    auto [mass, inertia] = scaled_mass(robot, link);
    btQuaternion from_parent =
        to_bullet(inverse(link.origin_rotation * principal_rotation(body)) * principal_rotation(parent));
    btVector3 axis = physics::to_bullet(transpose_times(body.inertia_axes, link.axis));
    btVector3 pivot =
        physics::to_bullet(transpose_times(parent.inertia_axes, link.origin - parent.local_center));
    btVector3 center = physics::to_bullet(transpose_times(body.inertia_axes, body.local_center));
    if (link.type == LINK_REVOLUTE) {
        robot.dynamics->setupRevolute(index - 1, mass, inertia, link.parent - 1, from_parent, axis, pivot,
                                      center);
    } else if (link.type == LINK_PRISMATIC) {
        robot.dynamics->setupPrismatic(index - 1, mass, inertia, link.parent - 1, from_parent, axis, pivot,
                                       center, false);
    } else {
        robot.dynamics->setupFixed(index - 1, mass, inertia, link.parent - 1, from_parent, pivot, center);
    }
}

void show_speeds(Robot &robot, const std::vector<double> &speeds) {
    if (!robot.fixed_base) {
        robot.dynamics->setBaseOmega(physics::to_bullet({speeds[0], speeds[1], speeds[2]}));
        robot.dynamics->setBaseVel(physics::to_bullet({speeds[3], speeds[4], speeds[5]}));
    }
    for (const Link &link : robot.links) {
        if (link.speed_index >= 0) {
            robot.dynamics->setJointVel(link.body->link - 1, float(speeds[link.speed_index]));
        }
    }
}

void describe_pose(const Robot &robot, std::vector<float> &pose) {
    const Body &base = robot.base();
    Quat to_base = narrow(inverse(widen(base.state.rotation) * principal_rotation(base)));
    pose = {to_base.x, to_base.y, to_base.z, to_base.w};
    for (const Link &link : robot.links) {
        if (link.speed_index >= 0) {
            double position = link.joint->state.coordinates[0];
            pose.push_back(float(link.type == LINK_REVOLUTE ? std::fmod(position, 2 * PI) : position));
        }
    }
}

void show_pose(Robot &robot, const std::vector<float> &pose) {
    robot.dynamics->clearForcesAndTorques();
    robot.dynamics->setWorldToBaseRot({pose[0], pose[1], pose[2], pose[3]});
    const float *position = pose.data() + 4;
    for (const Link &link : robot.links) {
        if (link.speed_index >= 0) {
            robot.dynamics->setJointPos(link.body->link - 1, *position++);
        }
    }
}

void describe_loads(const Robot &robot, double seconds, std::vector<Vec3> &loads) {
    loads.clear();
    for (const Link &link : robot.links) {
        const Body &body = *link.body;
        if (!body.pushable) {
            continue;
        }
        const MassProperties &mass = body.definition.mass;
        Matrix axes = body.pose.basis * body.inertia_axes;
        Vector momentum = axes * multiply(transpose_times(axes, body.spin()), widen(mass.inertia));
        Vector change = body.kick - body.velocity() * (1 - body.linear_decay);
        Vector force = widen(body.state.force) + change * (mass.mass / seconds);
        Vector torque = widen(body.state.torque) - momentum * ((1 - body.angular_decay) / seconds);
        loads.push_back(narrow(force * robot.mass_scale));
        loads.push_back(narrow(torque * robot.mass_scale));
    }
}

void show_loads(Robot &robot, const std::vector<Vec3> &loads) {
    const Vec3 *load = loads.data();
    for (const Link &link : robot.links) {
        const Body &body = *link.body;
        if (!body.pushable) {
            continue;
        }
        btVector3 force = physics::to_bullet(widen(*load++));
        btVector3 torque = physics::to_bullet(widen(*load++));
        if (body.link == 0) {
            robot.dynamics->addBaseForce(force);
            robot.dynamics->addBaseTorque(torque);
        } else {
            robot.dynamics->addLinkForce(body.link - 1, force);
            robot.dynamics->addLinkTorque(body.link - 1, torque);
        }
    }
}

void describe(const Robot &robot, double seconds, DynamicsInputs &inputs) {
    double fastest = 0;
    inputs.link_poses.clear();
    for (const Link &link : robot.links) {
        inputs.link_poses.push_back(link.body->pose);
        fastest = std::max(fastest, length(link.body->spin()) * seconds);
    }
    inputs.seconds = seconds;
    inputs.rounds = 1 + int(fastest > 1e-3) + 2 * int(fastest > 0.02);
    describe_pose(robot, inputs.pose);
    describe_loads(robot, seconds, inputs.loads);
    robot.get_speeds(inputs.speeds);
}

template <typename Item> bool same_bits(const std::vector<Item> &a, const std::vector<Item> &b) {
    return a.size() == b.size() &&
           (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(Item)) == 0);
}

bool same_bits(const DynamicsInputs &a, const DynamicsInputs &b) {
    return a.seconds == b.seconds && a.rounds == b.rounds && same_bits(a.pose, b.pose) &&
           same_bits(a.loads, b.loads) && same_bits(a.speeds, b.speeds) &&
           same_bits(a.link_poses, b.link_poses);
}

void run_dynamics(Robot &robot, double seconds) {
    robot.dynamics->computeAccelerationsArticulatedBodyAlgorithmMultiDof(
        float(seconds), scratch().numbers, scratch().vectors, scratch().matrices, false, false, false);
}

// Bullet's speeds always begin with the base's six.
int skipped_speeds(const Robot &robot) {
    return robot.fixed_base ? 6 : 0;
}

// Coriolis and gyroscopic forces are taken at the speeds of the middle of the substep. At those of its start
// they would feed energy to a robot that tumbles.
void find_free_change(Robot &robot, const DynamicsInputs &inputs) {
    show_pose(robot, inputs.pose);
    show_loads(robot, inputs.loads);
    std::vector<double> middle = inputs.speeds;
    robot.free_change.resize(robot.speed_count);
    for (int round = 0; round < inputs.rounds; round++) {
        show_speeds(robot, middle);
        run_dynamics(robot, inputs.seconds);
        const btScalar *ends = robot.dynamics->getVelocityVector() + skipped_speeds(robot);
        for (int i = 0; i < robot.speed_count; i++) {
            double change = robot.free_change[i] = ends[i] - double(float(middle[i]));
            middle[i] = inputs.speeds[i] + std::clamp(change / 2, -JOINT_SPEED_LIMIT, JOINT_SPEED_LIMIT);
        }
    }
}

} // namespace

void Robot::build_dynamics() {
    precomputed_for = {};
    total_mass = 0;
    double reach = 0.1;
    for (const Link &link : links) {
        total_mass += link.body->definition.mass.mass;
        reach = std::max(reach, length(link.origin));
    }
    total_mass = total_mass > 0 ? total_mass : 1;
    // Bullet locks a joint whose inertia is below a fixed size, so it is shown a heavy robot.
    mass_scale = std::ldexp(1.0, 16 - std::ilogb(total_mass));
    // A floating base with nothing to it would whirl at the least touch.
    bool base_has_mass = std::any_of(links.begin(), links.end(), [](const Link &link) {
        return link.cluster == 0 && link.body->definition.mass.mass > 0;
    });
    weigh(*this, links[0], base_has_mass ? 1e-6 : 1e-2, reach);
    auto [mass, inertia] = scaled_mass(*this, links[0]);
    dynamics = std::make_unique<btMultiBody>(int(links.size()) - 1, mass, inertia, fixed_base, false);
    for (size_t i = 1; i < links.size(); i++) {
        weigh(*this, links[i], links[i].type == LINK_FIXED ? 0 : 1e-6, reach);
        set_up_link(*this, int(i));
    }
    dynamics->finalizeMultiDof();
    dynamics->setLinearDamping(0);
    dynamics->setAngularDamping(0);
    dynamics->setMaxCoordinateVelocity(INFINITY);
}

void Robot::precompute(double seconds) {
    DynamicsInputs &now = scratch().inputs;
    describe(*this, seconds, now);
    if (!same_bits(now, precomputed_for)) {
        factor_inverse_mass();
        std::swap(now, precomputed_for);
        find_free_change(*this, precomputed_for);
    }
}

void Robot::accelerate(double seconds) {
    precompute(seconds);
    add_speeds(free_change);
    derive_link_velocities();
}

void Robot::add_speeds(const std::vector<double> &change) {
    if (!fixed_base) {
        Vector spin = base().spin() + Vector{change[0], change[1], change[2]};
        base().state.spin =
            saturate(length(spin) > JOINT_SPEED_LIMIT ? normalize(spin) * JOINT_SPEED_LIMIT : spin);
        base().state.velocity = saturate(base().velocity() + Vector{change[3], change[4], change[5]});
    }
    for (const Link &link : links) {
        if (link.speed_index >= 0) {
            JointState &state = link.joint->state;
            double asked = state.motor.mode == MOTOR_VELOCITY ? std::fabs(state.motor.target) : 0;
            double limit = std::max({JOINT_SPEED_LIMIT, double(link.joint->velocity_limit), asked});
            state.speed = saturate(std::clamp(state.speed + change[link.speed_index], -limit, limit));
        }
    }
}

void Robot::get_speeds(std::vector<double> &speeds) const {
    speeds.resize(speed_count);
    for (int axis = 0; axis < 3 && !fixed_base; axis++) {
        speeds[axis] = base().spin()[axis];
        speeds[3 + axis] = base().velocity()[axis];
    }
    for (const Link &link : links) {
        if (link.speed_index >= 0) {
            speeds[link.speed_index] = link.joint->state.speed;
        }
    }
}

} // namespace physics
