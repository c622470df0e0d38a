// Adding, placing and removing robots.
#include "sim/physics/dynamics/archive.hpp"
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

Hash hash_link(const Robot &robot, const PhysicsLink &link) {
    Hasher hasher;
    hasher(robot.fixed_base, robot.self_collision, link.axis, link.mimic, link.mimic_multiplier,
           link.mimic_offset);
    return hasher.finish();
}

Joint &add_link_joint(World &world, Robot &robot, const PhysicsLink &link, Body &body) {
    static constexpr JointType TYPES[] = {JOINT_FIXED, JOINT_HINGE, JOINT_SLIDER};
    ASSERT(link.parent >= 0 && size_t(link.parent) < robot.links.size());
    Joint &joint = world.joints.add(link.joint_id);
    joint.id = link.joint_id;
    joint.robot = &robot;
    joint.a = robot.links[link.parent].body;
    joint.b = &body;
    joint.definition = physics_joint_defaults(TYPES[link.type]);
    joint.definition.a = joint.a->id;
    joint.definition.b = body.id;
    joint.definition.frame_a = link.origin;
    joint.definition.limits = link.limits;
    joint.definition.damping = link.damping;
    joint.definition.friction = link.friction;
    joint.effort_limit = link.effort_limit;
    joint.velocity_limit = link.velocity_limit;
    joint.derive_definition_hash();
    joint.definition_hash += hash_link(robot, link);
    return joint;
}

void add_link(World &world, Robot &robot, const PhysicsLink &definition) {
    Body &body = world.create_body(definition.body_id);
    body.robot = &robot;
    body.link = int(robot.links.size());
    Link link{&body, nullptr, -1, LINK_FIXED, {}, {}, {}, -1, -1, 0, 0, 0};
    body.pushable = !robot.fixed_base;
    if (body.link > 0) {
        bool moves = definition.type != LINK_FIXED;
        link = {&body,
                &add_link_joint(world, robot, definition, body),
                definition.parent,
                definition.type,
                widen(definition.origin.rotation),
                widen(definition.origin.position),
                normalize(widen(definition.axis)),
                moves ? robot.speed_count++ : -1,
                definition.mimic,
                definition.mimic_multiplier,
                definition.mimic_offset,
                moves ? body.link : robot.links[definition.parent].cluster};
        body.pushable = moves || robot.links[definition.parent].body->pushable;
    }
    if (body.pushable && !robot.leader) {
        robot.leader = &body;
    }
    body.define(definition.body, world.substep);
    robot.links.push_back(link);
}

// `done` ends a circle of joints that mimic each other.
void follow_mimicked(Robot &robot, int leader, std::vector<bool> &done) {
    done[leader] = true;
    const JointState &state = robot.links[leader].joint->state;
    for (size_t i = 0; i < robot.links.size(); i++) {
        const Link &link = robot.links[i];
        if (link.mimic == leader && !done[i]) {
            link.joint->state.coordinates[0] =
                saturate(state.coordinates[0] * link.mimic_multiplier + link.mimic_offset);
            link.joint->state.speed = saturate(state.speed * link.mimic_multiplier);
            follow_mimicked(robot, int(i), done);
        }
    }
}

} // namespace

void Robot::place_links() {
    thread_local std::vector<Rotation> rotations;
    rotations.resize(links.size());
    rotations[0] = widen(base().state.rotation);
    base().derive_pose();
    for (size_t i = 1; i < links.size(); i++) {
        const Link &link = links[i];
        const Body &parent = *links[link.parent].body;
        Vector motion = link.axis * link.joint->state.coordinates[0];
        Vector offset = link.origin;
        rotations[i] = rotations[link.parent] * link.origin_rotation;
        if (link.type == LINK_REVOLUTE) {
            rotations[i] = rotations[i] * rotation_by(motion);
        } else if (link.type == LINK_PRISMATIC) {
            offset += to_matrix(link.origin_rotation) * motion;
        }
        link.body->state.position = parent.pose * offset;
        link.body->state.rotation = narrow(rotations[i]);
        link.body->derive_pose();
    }
    derive_link_velocities();
}

void Robot::derive_link_velocities() {
    for (size_t i = 1; i < links.size(); i++) {
        const Link &link = links[i];
        const Body &parent = *links[link.parent].body;
        Body &body = *link.body;
        Vector motion = body.pose.basis * link.axis * link.joint->state.speed;
        Vector spin = parent.spin();
        Vector velocity = parent.velocity() + cross(spin, body.center - parent.center);
        if (link.type == LINK_REVOLUTE) {
            spin += motion;
            velocity += cross(motion, body.center - body.pose.origin);
        } else if (link.type == LINK_PRISMATIC) {
            velocity += motion;
        }
        body.state.velocity = saturate(velocity);
        body.state.spin = saturate(spin);
    }
}

void World::place(Robot &robot) {
    robot.place_links();
    for (const Link &link : robot.links) {
        place(*link.body);
        outdate_contacts(*link.body);
        wake(*link.body);
        if (link.joint) {
            note(*link.joint);
        }
    }
}

} // namespace physics

using namespace physics;

PhysicsLink physics_link_defaults(void) {
    PhysicsLink link{};
    link.body = physics_body_defaults();
    link.origin = pose_identity();
    link.axis = {1, 0, 0};
    link.limits = {1, -1};
    link.mimic = -1;
    link.mimic_multiplier = 1;
    return link;
}

void physics_add_robot(PhysicsWorld *world, const PhysicsRobot *robot, Pose pose) {
    ASSERT(robot->link_count > 0 && robot->link_count <= ROBOT_MAX_LINKS);
    Robot &added = world->robots[robot->links[0].body_id];
    added.fixed_base = robot->fixed_base;
    added.self_collision = robot->self_collision;
    added.speed_count = robot->fixed_base ? 0 : 6;
    for (size_t i = 0; i < robot->link_count; i++) {
        add_link(*world, added, robot->links[i]);
    }
    for (Link &link : added.links) {
        bool follows = link.mimic > 0 && size_t(link.mimic) < added.links.size() &&
                       link.mimic != link.body->link && link.speed_index >= 0 &&
                       added.links[link.mimic].speed_index >= 0;
        link.mimic = follows ? link.mimic : -1;
    }
    for (const Link &link : added.links) {
        if (link.speed_index >= 0 && link.mimic < 0) {
            std::vector<bool> done(added.links.size());
            follow_mimicked(added, link.body->link, done);
        }
    }
    added.base().state.position = widen(pose.position);
    added.base().state.rotation = pose.rotation;
    added.build_dynamics();
    world->place(added);
    for (const Link &link : added.links) {
        world->broad_phase.reset(*link.body);
    }
}

void physics_remove_robot(PhysicsWorld *world, uint32_t base_id) {
    auto found = world->robots.find(base_id);
    ASSERT(found != world->robots.end());
    for (const Link &link : found->second.links) {
        world->wake(*link.body);
        while (!link.body->joints.empty()) {
            world->destroy_joint(*link.body->joints.back());
        }
    }
    for (const Link &link : found->second.links) {
        world->destroy_body(*link.body);
        if (link.joint) {
            world->parts_hash -= link.joint->hash;
            world->joints.erase(link.joint->id);
        }
    }
    world->robots.erase(found);
    world->free_removed_bodies();
}

void physics_set_joint(PhysicsWorld *world, uint32_t joint, float position, float velocity) {
    Joint *found = world->joints.find(joint);
    ASSERT(found && found->robot);
    Joint &placed = *found;
    if (placed.definition.type != JOINT_FIXED) {
        placed.state.coordinates[0] = position;
        placed.state.speed = saturate(velocity);
        std::vector<bool> done(placed.robot->links.size());
        follow_mimicked(*placed.robot, placed.b->link, done);
    }
    world->place(*placed.robot);
}
