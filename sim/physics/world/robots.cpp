// Adding, placing and removing robots.
#include "sim/physics/dynamics/archive.hpp"
#include "sim/physics/robot/part_body.hpp"
#include "sim/physics/robot/recursions.hpp"
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

Segment make_segment(const PhysicsLink &link) {
    Segment segment;
    segment.parent = link.parent;
    segment.type = link.type;
    segment.rest_rotation = widen(link.origin.rotation);
    segment.anchor = link.type == LINK_REVOLUTE || link.type == LINK_BALL ? widen(link.anchor) : Vector{};
    segment.pivot = widen(link.origin) * segment.anchor;
    segment.axis = normalize(widen(link.axis));
    segment.reference = link.reference;
    return segment;
}

// What a base ignores is left out of its definition.
PhysicsLink describe_base(const PhysicsRobot &robot) {
    PhysicsLink base = physics_link_defaults();
    base.body_id = robot.links[0].body_id;
    base.body = robot.links[0].body;
    base.parent = -1;
    base.type = robot.fixed_base ? LINK_FIXED : LINK_FREE;
    return base;
}

void add_link(World &world, Robot &robot, const PhysicsLink &definition) {
    auto index = int(robot.links.size());
    ASSERT(index == 0 || (definition.parent >= 0 && definition.parent < index));
    robot.tree.add(make_segment(definition));
    Link &link = robot.links.emplace_back();
    link.definition = definition;
    link.definition.body = {};
    if (index > 0) {
        const Link &parent = robot.links[definition.parent];
        bool moves = definition.type != LINK_FIXED;
        link.cluster = moves ? index : parent.cluster;
        link.parent_cluster = moves && parent.body ? parent.cluster : parent.parent_cluster;
    }
    if (definition.body_id != 0) {
        Body &body = world.create_body(definition.body_id);
        link.body = &body;
        link.definition.body.mass = definition.body.mass;
        link.definition.body.gravity_scale = definition.body.gravity_scale;
        body.robot = &robot;
        body.link = index;
        body.pushable = robot.tree.segments[index].carrier >= 0;
        body.define(definition.body, world.substep);
        if (body.pushable && (!robot.leader || body.id < robot.leader->id)) {
            robot.leader = &body;
        }
    }
}

// It joins the nearest bodies above and below.
Joint &add_joint(World &world, Robot &robot, int index, uint32_t id, JointType type) {
    const PhysicsLink &link = robot.links[index].definition;
    int above = link.parent;
    while (!robot.links[above].body) {
        above = robot.links[above].definition.parent;
    }
    auto below = std::find_if(robot.links.begin() + index, robot.links.end(),
                              [](const Link &other) { return other.body != nullptr; });
    ASSERT(below != robot.links.end());
    Joint &joint = world.joints.add(id);
    joint.id = id;
    joint.robot = &robot;
    joint.link = index;
    joint.a = robot.links[above].body;
    joint.b = below->body;
    joint.definition = physics_joint_defaults(type);
    joint.definition.a = joint.a->id;
    joint.definition.b = joint.b->id;
    joint.effort_limit = link.effort_limit;
    joint.velocity_limit = link.velocity_limit;
    joint.derive_definition_hash();
    return joint;
}

void add_joints(World &world, Robot &robot, int index) {
    static constexpr JointType TYPES[] = {JOINT_FIXED, JOINT_HINGE, JOINT_SLIDER, JOINT_BALL, JOINT_6DOF};
    Link &link = robot.links[index];
    const PhysicsLink &definition = link.definition;
    if (is_part_body(link)) {
        link.joint = robot.links[definition.parent].joint;
        return;
    }
    link.joint = &add_joint(world, robot, index, definition.joint_id, TYPES[definition.type]);
    for (int part = PART_X; part < JOINT_PARTS; part++) {
        bool exists = definition.type == LINK_FREE || (definition.type == LINK_BALL && part >= PART_YAW);
        if (exists && definition.part_ids[part] != 0) {
            JointType type = part < PART_YAW ? JOINT_SLIDER : JOINT_HINGE;
            link.parts[part] = &add_joint(world, robot, index, definition.part_ids[part], type);
            link.parts[part]->part = part;
            link.has_parts = true;
        }
    }
}

bool is_plain_joint(const Robot &robot, int link) {
    return link > 0 && size_t(link) < robot.links.size() && robot.tree.segments[link].dof_count == 1;
}

void start_mimics(Robot &robot) {
    for (int i = 0; i < int(robot.links.size()); i++) {
        int &mimic = robot.links[i].definition.mimic;
        mimic = mimic != i && is_plain_joint(robot, i) && is_plain_joint(robot, mimic) ? mimic : -1;
    }
    bool has_any = std::any_of(robot.links.begin(), robot.links.end(),
                               [](const Link &link) { return link.definition.mimic >= 0; });
    for (int i = 0; has_any && i < int(robot.links.size()); i++) {
        if (is_plain_joint(robot, i) && robot.links[i].definition.mimic < 0) {
            robot.follow_mimicked(i);
        }
    }
}

void add_tendons(Robot &robot, const PhysicsRobot &definition) {
    for (size_t i = 0; i < definition.tendon_count; i++) {
        Tendon &tendon = robot.tendons.emplace_back();
        tendon.definition = definition.tendons[i];
        tendon.steps.assign(tendon.definition.steps, tendon.definition.steps + tendon.definition.step_count);
        tendon.definition.steps = nullptr;
        for (const TendonStep &step : tendon.steps) {
            ASSERT(step.type == TENDON_PULLEY ||
                   (step.link >= LINK_WORLD && step.link < int(robot.links.size())));
            ASSERT(step.type != TENDON_JOINT || is_plain_joint(robot, step.link));
        }
    }
    for (size_t i = 0; i < definition.coupling_count; i++) {
        const PhysicsCoupling &coupling = definition.couplings[i];
        auto exists = [&](int index) {
            return coupling.of_tendons ? size_t(index) < robot.tendons.size() : is_plain_joint(robot, index);
        };
        ASSERT(exists(coupling.follower) && (coupling.leader < 0 || exists(coupling.leader)));
        robot.couplings.push_back({0, coupling});
    }
}

void add_actuators(Robot &robot, const PhysicsRobot &definition) {
    for (size_t i = 0; i < definition.actuator_count; i++) {
        const PhysicsActuator &actuator = definition.actuators[i];
        bool pulls_tendon = actuator.transmission == TRANSMISSION_TENDON;
        ASSERT(size_t(actuator.target) < (pulls_tendon ? robot.tendons.size() : robot.links.size()));
        robot.actuators.emplace_back().definition = actuator;
        if (actuator.transmission == TRANSMISSION_JOINT && is_plain_joint(robot, actuator.target)) {
            robot.links[actuator.target].actuators.push_back(int(i));
            robot.actuators[i].dof = robot.tree.segments[actuator.target].first_dof;
            robot.actuators[i].position = robot.tree.segments[actuator.target].first_position;
        }
    }
}

// What does not move is never solved, so its weight is added as it is asked for.
Screw still_load(const World &world, const Robot &robot, int first) {
    std::vector<Screw> loads(robot.links.size());
    for (size_t i = first; i < loads.size(); i++) {
        const PhysicsBody &body = robot.links[i].definition.body;
        if (robot.tree.segments[i].carrier < 0) {
            Vector center = robot.posture.frames[i].pose() * widen(body.mass.center);
            Vector gravity = world.gravity_at(robot.posture.origin + center) * body.gravity_scale;
            loads[i] = wrench_at(center, gravity * -body.mass.mass);
        }
    }
    robot.tree.sum_subtrees(loads);
    return {torque_about(loads[first], robot.posture.frames[first].origin), loads[first].linear};
}

} // namespace

Robot &World::robot(uint32_t base_id) const {
    auto found = robots.find(base_id);
    ASSERT(found != robots.end());
    return const_cast<Robot &>(found->second);
}

void World::note(Robot &noted) {
    if (std::exchange(noted.is_hashed, false)) {
        unhashed_robots.push_back(&noted);
    }
}

void World::hash_robots() {
    for (Robot *noted : unhashed_robots) {
        Hasher hasher;
        hasher(noted->base().id, noted->definition_hash);
        transfer_robot(hasher, *noted);
        Hash hash = hasher.finish();
        parts_hash += hash - std::exchange(noted->hash, hash);
        noted->is_hashed = true;
    }
    unhashed_robots.clear();
}

void World::note_joints(const Robot &noted) {
    noted.visit_joints([&](Joint &joint) { note(joint); });
}

void World::place(Robot &placed) {
    placed.derive();
    placed.show_poses();
    placed.show_velocities(placed.twists);
    for (const Link &link : placed.links) {
        if (link.body) {
            place(*link.body);
            outdate_contacts(*link.body);
            wake(*link.body);
        }
    }
    note(placed);
    note_joints(placed);
}

void World::redefine(Robot &changed_robot) {
    changed_robot.weigh();
    changed_robot.derive_definition_hash();
    place(changed_robot);
}

void World::finish_robots() {
    if (robots.empty()) {
        return;
    }
    for (const Body *body : awake.items) {
        if (body->robot && body == body->robot->leader && body->robot->is_in_tick) {
            Robot &moved = *body->robot;
            moved.finish_tick(settings.tick_seconds);
            if (!body->state.awake) {
                moved.stop();
            }
            note(moved);
            moved.visit_joints([&](Joint &joint) { list_changed(joint); });
        }
    }
}

void World::show_robot_joint(const Joint &joint, PhysicsJointState &shown) const {
    Robot &owner = *joint.robot;
    const Segment &segment = owner.tree.segments[joint.link];
    if (segment.dof_count == 1) {
        shown.position = saturate(owner.positions[segment.first_position]);
        shown.velocity = saturate(owner.speeds[segment.first_dof]);
        return;
    }
    owner.measure_joint(joint, owner.measured);
    shown.position = saturate(owner.measured.position);
    shown.velocity = saturate(owner.measured.rate(owner.speeds));
    if (!joint.b->pushable) {
        Screw load = still_load(*this, owner, joint.link);
        shown.force = saturate(widen(shown.force) + load.linear);
        shown.torque = saturate(widen(shown.torque) + load.angular);
    }
}

} // namespace physics

using namespace physics;

PhysicsLink physics_link_defaults(void) {
    PhysicsLink link{};
    link.body = physics_body_defaults();
    link.origin = pose_identity();
    link.axis = {1, 0, 0};
    link.limits = link.actuator_range = {1, -1};
    link.mimic = -1;
    link.mimic_multiplier = 1;
    return link;
}

void physics_add_robot(PhysicsWorld *world, const PhysicsRobot *robot, Pose pose) {
    ASSERT(robot->link_count > 0 && robot->link_count <= ROBOT_MAX_LINKS && robot->links[0].body_id != 0);
    Robot &added = world->robots[robot->links[0].body_id];
    added.definition = *robot;
    added.tree.recursions = &choose_recursions(world->settings.avoid_avx2);
    for (size_t i = 0; i < robot->link_count; i++) {
        add_link(*world, added, i == 0 ? describe_base(*robot) : robot->links[i]);
    }
    for (int i = 1; i < int(robot->link_count); i++) {
        add_joints(*world, added, i);
    }
    add_tendons(added, *robot);
    add_actuators(added, *robot);
    added.definition.links = nullptr;
    added.definition.tendons = nullptr;
    added.definition.couplings = nullptr;
    added.definition.actuators = nullptr;

    added.positions = added.tree.rest_positions();
    added.speeds.resize(added.dof_count());
    start_mimics(added);
    added.base().state.position = widen(pose.position);
    added.base().state.rotation = pose.rotation;
    added.weigh();
    added.take_base_pose();
    added.measure_tendons_at_rest();
    world->redefine(added);
    for (const Link &link : added.links) {
        if (link.body) {
            world->broad_phase.reset(*link.body);
        }
    }
}

void physics_remove_robot(PhysicsWorld *world, uint32_t base_id) {
    Robot &removed = world->robot(base_id);
    world->hash_robots();
    std::vector<Body *> bodies;
    for (const Link &link : removed.links) {
        if (link.body) {
            bodies.push_back(link.body);
        }
    }
    for (Body *body : bodies) {
        world->wake(*body);
        while (!body->joints.empty()) {
            world->destroy_joint(*body->joints.back());
        }
    }
    for (Body *body : bodies) {
        world->destroy_body(*body);
        body->robot = nullptr;
    }
    while (is_part_body(removed.links.back())) {
        removed.links.pop_back();
    }
    removed.visit_joints([&](const Joint &joint) {
        world->parts_hash -= joint.hash;
        world->joints.erase(uint32_t(joint.id));
    });
    world->parts_hash -= removed.hash;
    world->robots.erase(base_id);
    if (world->removed_bodies.size() > world->bodies.size() / 4) {
        world->free_removed_bodies();
    }
}

void physics_set_joint(PhysicsWorld *world, uint32_t joint, float position, float velocity) {
    Joint *found = world->joints.find(joint);
    ASSERT(found && found->robot);
    Robot &robot = *found->robot;
    robot.set_joint(*found, position, velocity);
    world->place(robot);
}

LinkAcceleration physics_link_acceleration(const PhysicsWorld *world, uint32_t body) {
    const Body &link = world->body(body);
    ASSERT(link.robot);
    return link.robot->links[link.link].state.acceleration;
}
