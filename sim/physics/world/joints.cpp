// Adding, driving and removing joints.
#include "sim/physics/dynamics/archive.hpp"
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

void wake_ends(World &world, const Joint &joint) {
    for (Body *body : {joint.a, joint.b}) {
        if (body->pushable) {
            world.wake(*body);
        }
    }
}

Joint &joint_of(World &world, uint32_t id) {
    Joint *found = world.joints.find(id);
    ASSERT(found);
    return *found;
}

// From here on, its joints keep their ratio.
void engage(Joint &gear) {
    gear.state.coordinates[2] =
        gear.measure_geared(1).position - gear.definition.ratio * gear.measure_geared(0).position + 0.0;
}

Joint *find_gear_on(const Joint &joint) {
    for (const Body *body : {joint.a, joint.b}) {
        for (Joint *gear : body->joints) {
            if (gear->geared[0] == &joint || gear->geared[1] == &joint) {
                return gear;
            }
        }
    }
    return nullptr;
}

} // namespace

void Joint::derive_definition_hash() {
    const PhysicsJoint &joint = definition;
    Hasher hasher;
    hasher(uint8_t(joint.type), joint.a, joint.b, joint.frame_a, joint.frame_b, joint.length);
    hasher(joint.limits.low, joint.limits.high, joint.stiffness, joint.damping, joint.friction);
    for (const JointLimits &limits : joint.axis_limits) {
        hasher(limits.low, limits.high);
    }
    hasher(joint.axis_stiffness, joint.axis_damping, joint.break_force, joint.break_torque,
           joint.collide_connected, joint.softness);
    hasher(joint.twist_limits.low, joint.twist_limits.high, joint.geared, joint.ratio);
    hasher(effort_limit, velocity_limit);
    definition_hash = hasher.finish();
}

// Its bodies may have been kept from colliding.
void World::release_joint(Joint &joint) {
    joint_sets_are_known = false;
    if (joint.a != &anchor && joint.b != &anchor) {
        broad_phase.reset(joint.b->pushable ? *joint.b : *joint.a);
    }
}

void World::destroy_joint(Joint &joint) {
    while (Joint *gear = find_gear_on(joint)) {
        destroy_joint(*gear);
    }
    withdraw_shown_changes();
    wake_ends(*this, joint);
    for (Body *body : {joint.a, joint.b}) {
        body->joints.erase(std::remove(body->joints.begin(), body->joints.end(), &joint), body->joints.end());
    }
    release_joint(joint);
    parts_hash -= joint.hash;
    joints_are_listed = false;
    joints.erase(joint.id);
}

void World::list_active_joints() {
    if (!joints_are_listed) {
        joints_are_listed = true;
        active_joints.clear();
        for (const Body *body : awake.items) {
            if (!body->pushable) {
                continue;
            }
            std::copy_if(body->joints.begin(), body->joints.end(), std::back_inserter(active_joints),
                         [&](const Joint *joint) { return joint->b == body || !joint->b->pushable; });
        }
        order_active_joints();
        joint_sets_are_known = false;
    }
    if (!joint_sets_are_known) {
        joint_sets_are_known = true;
        std::vector<Body *> by_id = awake.items;
        put_in_id_order(by_id);
        choose_lane_joints(by_id);
    }
    team->share(active_joints.size(), JOINTS_PER_RUN, [&](const Run &run) {
        for (Joint *joint : run.of(active_joints)) {
            if (std::exchange(joint->tick, tick) != tick) {
                joint->state.effort = 0;
                joint->state.force = joint->state.torque = {};
            }
        }
    });
}

PhysicsJointState World::show_joint(const Joint &joint) const {
    const JointState &state = joint.state;
    PhysicsJointState shown{0, 0, state.effort, state.motor, state.broken, state.force, state.torque};
    if (shown.motor.max_force == std::numeric_limits<float>::max()) {
        shown.motor.max_force = INFINITY;
    }
    if (joint.robot) {
        show_robot_joint(joint, shown);
    } else {
        Coordinate driven = joint.measure_driven();
        shown.position = saturate(driven.position);
        shown.velocity = saturate(driven.velocity);
    }
    return shown;
}

} // namespace physics

using namespace physics;

PhysicsJoint physics_joint_defaults(JointType type) {
    PhysicsJoint joint{};
    joint.type = type;
    joint.frame_a = joint.frame_b = pose_identity();
    joint.limits = type == JOINT_DISTANCE ? JointLimits{0, 0} : JointLimits{1, -1};
    joint.twist_limits = {1, -1};
    joint.ratio = 1;
    joint.break_force = joint.break_torque = INFINITY;
    return joint;
}

void physics_add_joint(PhysicsWorld *world, uint32_t id, const PhysicsJoint *joint) {
    ASSERT(joint->a != joint->b);
    Joint &added = world->joints.add(id);
    added.id = id;
    added.definition = *joint;
    added.a = joint->a ? &world->body(joint->a) : &world->anchor;
    added.b = joint->b ? &world->body(joint->b) : &world->anchor;
    added.derive_frames();
    added.derive_definition_hash();
    if (joint->type == JOINT_GEAR) {
        added.geared[0] = &joint_of(*world, joint->geared[0]);
        added.geared[1] = &joint_of(*world, joint->geared[1]);
    }
    added.follow_angles(0);
    if (joint->type == JOINT_GEAR) {
        engage(added);
    }
    wake_ends(*world, added);
    for (Body *body : {added.a, added.b}) {
        if (body != &world->anchor) {
            body->joints.push_back(&added);
        }
    }
    Pair *pair = world->find_pair(*added.a, *added.b);
    if (pair && relation_of(*pair->first, *pair->second) == Relation::NONE) {
        world->destroy_pair(*pair);
    }
    world->joints_are_listed = false;
    world->note(added);
}

void physics_remove_joint(PhysicsWorld *world, uint32_t id) {
    Joint &joint = joint_of(*world, id);
    ASSERT(!joint.robot);
    world->destroy_joint(joint);
}

void physics_replace_joint(PhysicsWorld *world, uint32_t id, const PhysicsJoint *joint) {
    Joint &changed = joint_of(*world, id);
    ASSERT(!changed.robot && joint->type == changed.definition.type);
    bool shifts = joint->type == JOINT_GEAR && joint->ratio != changed.definition.ratio;
    changed.definition = *joint;
    if (shifts) {
        engage(changed);
    }
    world->joint_sets_are_known = false;
    changed.derive_definition_hash();
    wake_ends(*world, changed);
    world->note(changed);
}

void physics_tune_joint(PhysicsWorld *world, uint32_t id, const JointTuning *tuning) {
    auto tune = [&](auto &definition) {
        definition.limits = tuning->limits;
        definition.stiffness = tuning->stiffness;
        definition.damping = tuning->damping;
        definition.friction = tuning->friction;
    };
    Joint &joint = joint_of(*world, id);
    if (joint.robot) {
        PhysicsLink &link = joint.robot->links[joint.link].definition;
        tune(link);
        link.armature = tuning->armature;
        world->redefine(*joint.robot);
        return;
    }
    PhysicsJoint tuned = joint.definition;
    tune(tuned);
    physics_replace_joint(world, id, &tuned);
}

void physics_set_motor(PhysicsWorld *world, uint32_t joint, Motor motor) {
    Joint &driven = joint_of(*world, joint);
    Motor &held = driven.state.motor;
    motor.max_force = std::min(motor.max_force, std::numeric_limits<float>::max());
    motor.rotation = motor.mode == MOTOR_ROTATION ? motor.rotation : Quat{};
    auto fields = [](const Motor &of) {
        return std::tie(of.mode, of.target, of.max_force, of.kp, of.kd, of.target_velocity, of.feed_forward,
                        of.rotation.x, of.rotation.y, of.rotation.z, of.rotation.w, of.steering);
    };
    if (fields(motor) != fields(held)) {
        world->joint_sets_are_known &= (held.mode == MOTOR_OFF) == (motor.mode == MOTOR_OFF);
        held = motor;
        wake_ends(*world, driven);
        world->note(driven);
    }
}

PhysicsJointState physics_joint_state(const PhysicsWorld *world, uint32_t id) {
    return world->show_joint(joint_of(const_cast<PhysicsWorld &>(*world), id));
}
