// Adds, replaces and removes a world's bodies and joints, keeping the physics, tables and names in step.
#include "sim/physics/robot.h"
#include "sim/world/feature.h"
#include "sim/world/world_state.h"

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

static size_t joint_index(const World *world, uint32_t id) {
    size_t low = 0;
    size_t high = world->joints.count;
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
    return index < world->joints.count && world->joints.items[index].joint->id == id
               ? &world->joints.items[index]
               : NULL;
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
    if (joint->definition.motor.mode != MOTOR_OFF) {
        physics_set_motor(world->physics, joint->id, joint->definition.motor);
    }
}

static void unlist_joint(World *world, size_t index) {
    const Joint *joint = world->joints.items[index].joint;
    map_remove_text(&world->joints_by_name, joint->name);
    world->entity_hash -= joint->hash;
    ARRAY_REMOVE(&world->joints, index);
    joint_release(joint);
}

void world_insert_body(World *world, const Body *body, Pose pose, Vec3 velocity, Vec3 angular_velocity) {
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
    for (size_t i = world->joints.count; i-- > 0;) {
        const Joint *joint = world->joints.items[i].joint;
        if (joint->a == id || joint->b == id) {
            unlist_joint(world, i);
        }
    }
    for (size_t i = world->forces.count; i-- > 0;) {
        if (world->forces.items[i].body == id) {
            ARRAY_REMOVE(&world->forces, i);
        }
    }
    map_put(&world->removed_bodies, &id, sizeof id, body_retain(body));
    map_remove_text(&world->bodies_by_name, body->name);
    if (body->robot_traits.name) {
        map_remove_text(&world->robots_by_name, body->robot_traits.name);
    }
    world->entity_hash -= body->hash;
    body_table_remove(&world->bodies, id);
}

void world_remove_body(World *world, uint32_t id) {
    const Body *body = world_body(world, id)->body;
    if (!body->robot) {
        physics_remove_body(world->physics, id);
        unlist_body(world, body);
        return;
    }
    physics_remove_robot(world->physics, id);
    uint32_t link_id = id;
    for (const BodyState *link; (link = world_body(world, link_id)) && link->body->robot == id; link_id++) {
        unlist_body(world, link->body);
    }
}

void world_insert_joint(World *world, const Joint *joint) {
    PhysicsJoint physics = joint_as_physics(joint);
    physics_add_joint(world->physics, joint->id, &physics);
    list_joint(world, joint);
}

void world_remove_joint(World *world, uint32_t id) {
    physics_remove_joint(world->physics, id);
    unlist_joint(world, joint_index(world, id));
}

// The index of the link whose joint this one follows, or -1.
static int mimicked_link(const Joint *const *joints, size_t link_count, const Joint *joint) {
    const char *name = joint->definition.mimic.joint;
    for (size_t i = 1; name && i < link_count; i++) {
        if (joints[i - 1] != joint && joint_can_move(joints[i - 1]) &&
            text_equal(joints[i - 1]->definition.name, name)) {
            return (int)i;
        }
    }
    return -1;
}

static void describe_link_joint(const Joint *joint, PhysicsLink *link) {
    const JointDefinition *definition = &joint->definition;
    link->parent = (int)(joint->a - joint->robot);
    link->joint_id = joint->id;
    if (joint_can_move(joint)) {
        link->type = joint->type == JOINT_HINGE ? LINK_REVOLUTE : LINK_PRISMATIC;
    }
    link->origin = definition->origin;
    link->axis = vec3_normalize(definition->axis);
    link->limits = (JointLimits){joint->limits[0], joint->limits[1]};
    link->damping = definition->physics.damping;
    link->friction = definition->physics.friction;
    link->effort_limit = definition->max_effort;
    link->velocity_limit = definition->max_velocity;
    link->mimic_multiplier = definition->mimic.multiplier;
    link->mimic_offset = definition->mimic.offset;
}

void world_insert_robot(World *world, const Body *const *links, const Joint *const *joints, size_t link_count,
                        Pose pose) {
    PhysicsLink *physics_links = NEW_ARRAY(PhysicsLink, link_count);
    for (size_t i = 0; i < link_count; i++) {
        physics_links[i] = physics_link_defaults();
        physics_links[i].body_id = links[i]->id;
        physics_links[i].body = body_physics(links[i]);
        if (i > 0) {
            describe_link_joint(joints[i - 1], &physics_links[i]);
            physics_links[i].mimic = mimicked_link(joints, link_count, joints[i - 1]);
        }
    }
    const RobotTraits *traits = &links[0]->robot_traits;
    physics_add_robot(world->physics,
                      &(PhysicsRobot){physics_links, link_count, traits->fixed, traits->self_collision},
                      pose);
    free(physics_links);
    for (size_t i = 0; i < link_count; i++) {
        list_body(world, links[i], pose);
        if (i > 0) {
            list_joint(world, joints[i - 1]);
        }
    }
}
