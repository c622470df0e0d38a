// Adds, replaces and removes a world's bodies and joints, keeping the physics, tables and names in step.
#include "sim/world/feature.h"
#include "sim/world/removal.h"

static void list_body(World *world, const Body *body, Pose pose) {
    const BodyState *present = world_body(world, body->id);
    BodyState state = present ? *present : (BodyState){.pose = pose};
    world->entity_hash += body->hash - (present ? present->body->hash : 0);
    state.body = body;
    body_table_put(&world->bodies, &state);
    map_put_text(&world->bodies_by_name, body->name, body);
    if (body->robot_traits.name) {
        map_put_text(&world->robots_by_name, body->robot_traits.name, body);
    }
    world->next_body_id = MAX(world->next_body_id, body->id + 1);
}

// Until a joint is removed, its id gives its place.
static bool has_dense_joint_ids(const World *world) {
    size_t count = world->joints.count;
    return count > 0 && world->joints.items[count - 1].joint->id == count;
}

static size_t joint_index(const World *world, uint32_t id) {
    size_t count = world->joints.count;
    if (id >= 1 && id <= count && has_dense_joint_ids(world)) {
        return id - 1;
    }
    size_t low = 0;
    size_t high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (world->joints.items[middle].joint->id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const JointState *world_joint(const World *world, uint32_t id) {
    size_t index = joint_index(world, id);
    bool is_found = index < world->joints.count &&
                    (has_dense_joint_ids(world) || world->joints.items[index].joint->id == id);
    return id > 0 && is_found ? &world->joints.items[index] : NULL;
}

const JointState *world_find_joint(const World *world, const char *name) {
    const Joint *joint = map_get_text(&world->joints_by_name, name);
    return joint ? world_joint(world, joint->id) : NULL;
}

static void list_joint(World *world, const Joint *joint) {
    size_t index = joint_index(world, joint->id);
    ARRAY_INSERT(&world->joints, index, (JointState){.joint = joint_retain(joint)});
    map_put_text(&world->joints_by_name, joint->name, joint);
    world->entity_hash += joint->hash;
    world->next_joint_id = MAX(world->next_joint_id, joint->id + 1);
    if (joint->definition.motor.mode != MOTOR_OFF || joint->definition.motor.steering != 0) {
        physics_set_motor(world->physics, joint->id, joint->definition.motor);
    }
}

void world_insert_body(World *world, const Body *body, Pose pose, Vec3 velocity, Vec3 angular_velocity) {
    attempt_poll();
    PhysicsBody physics = body_physics(body);
    physics_add_body(world->physics, body->id, &physics, pose);
    if (!vec3_is_zero(velocity) || !vec3_is_zero(angular_velocity)) {
        physics_set_velocity(world->physics, body->id, velocity, angular_velocity);
    }
    list_body(world, body, pose);
}

void world_replace_body(World *world, const Body *body) {
    // A change of look must leave the simulation, and so the hash, exactly as it was.
    if (world_body(world, body->id)->body->hash != body->hash) {
        PhysicsBody physics = body_physics(body);
        physics_replace_body(world->physics, body->id, &physics);
    }
    list_body(world, body, pose_identity());
}

static void unlist_body(World *world, const Body *body) {
    uint32_t id = body->id;
    features_body_removed(world, id);
    map_put(&world->removed_bodies, &id, sizeof id, body_retain(body));
    map_remove_text(&world->bodies_by_name, body->name);
    if (body->robot_traits.name) {
        map_remove_text(&world->robots_by_name, body->robot_traits.name);
    }
    world->entity_hash -= body->hash;
    body_table_remove(&world->bodies, id);
}

void world_detach_body(World *world, uint32_t id) {
    const Body *body = world_body(world, id)->body;
    if (!body->robot) {
        physics_remove_body(world->physics, id);
        unlist_body(world, body);
        return;
    }
    physics_remove_robot(world->physics, id);
    for (size_t i = world->rigged.count; i-- > 0;) {
        if (world->rigged.items[i] == id) {
            ARRAY_REMOVE(&world->rigged, i);
        }
    }
    uint32_t link_id = id;
    for (const BodyState *link; (link = world_body(world, link_id)) && link->body->robot == id; link_id++) {
        unlist_body(world, link->body);
    }
}

static PhysicsJoint physics_in_world(const World *world, const Joint *joint) {
    PhysicsJoint physics = joint_as_physics(joint);
    for (int i = 0; i < 2 && joint->type == JOINT_GEAR; i++) {
        physics.geared[i] = world_find_joint(world, joint->definition.geared[i])->joint->id;
    }
    return physics;
}

void world_insert_joint(World *world, const Joint *joint) {
    PhysicsJoint physics = physics_in_world(world, joint);
    physics_add_joint(world->physics, joint->id, &physics);
    list_joint(world, joint);
}

void world_detach_joint(World *world, uint32_t id) {
    physics_remove_joint(world->physics, id);
    // Without its name, it is swept.
    map_remove_text(&world->joints_by_name, world_joint(world, id)->joint->name);
}

static bool is_gone(const World *world, uint32_t body) {
    return body != 0 && !world_body(world, body);
}

// A gear comes after its joints, so those are swept first.
static bool has_lost_a_geared_joint(const World *world, const Joint *joint) {
    const char *const *names = joint->definition.geared;
    return joint->type == JOINT_GEAR && !(map_get_text(&world->joints_by_name, names[0]) &&
                                          map_get_text(&world->joints_by_name, names[1]));
}

void world_sweep_removed(World *world) {
    bool some_are_detached = world->joints_by_name.count < world->joints.count;
    size_t kept = 0;
    for (size_t i = 0; i < world->joints.count; i++) {
        const Joint *joint = world->joints.items[i].joint;
        if (is_gone(world, joint->a) || is_gone(world, joint->b) || has_lost_a_geared_joint(world, joint) ||
            (some_are_detached && !map_get_text(&world->joints_by_name, joint->name))) {
            map_remove_text(&world->joints_by_name, joint->name);
            world->entity_hash -= joint->hash;
            joint_release(joint);
        } else {
            world->joints.items[kept++] = world->joints.items[i];
        }
    }
    world->joints.count = kept;
    kept = 0;
    for (size_t i = 0; i < world->forces.count; i++) {
        if (!is_gone(world, world->forces.items[i].body)) {
            world->forces.items[kept++] = world->forces.items[i];
        }
    }
    world->forces.count = kept;
}

void world_remove_body(World *world, uint32_t id) {
    world_detach_body(world, id);
    world_sweep_removed(world);
}

void world_remove_joint(World *world, uint32_t id) {
    world_detach_joint(world, id);
    world_sweep_removed(world);
}

void world_tune_joint(World *world, const Joint *joint) {
    PhysicsJoint physics = physics_in_world(world, joint);
    if (joint->robot) {
        physics_tune_joint(world->physics, joint->id,
                           &(JointTuning){physics.limits, physics.stiffness, physics.damping,
                                          physics.friction, joint->definition.armature});
    } else {
        physics_replace_joint(world->physics, joint->id, &physics);
    }
    JointState *state = &world->joints.items[joint_index(world, joint->id)];
    joint_release(state->joint);
    state->joint = joint_retain(joint);
    map_put_text(&world->joints_by_name, joint->name, joint);
}

void world_insert_robot(World *world, const RobotParts *parts, Pose pose) {
    physics_add_robot(world->physics, &parts->physics, pose);
    for (size_t i = 0; i < parts->link_count; i++) {
        list_body(world, parts->links[i], pose);
    }
    for (size_t i = 0; i < parts->joint_count; i++) {
        list_joint(world, parts->joints[i]);
    }
    if (parts->links[0]->robot_traits.rig) {
        ARRAY_PUSH(&world->rigged, parts->links[0]->id);
    }
}
