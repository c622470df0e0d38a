#include "sim/world/restart.h"

#include "sim/physics/robot.h"
#include "sim/world/feature.h"
#include "sim/world/robot_configuration.h"

static bool is_in_range(Vec3 vector) {
    return vec3_is_finite(vector) && vec3_length(vector) < PHYSICS_RANGE;
}

// The physics trusts its numbers, and these come from a file.
static bool can_be_simulated(const Snapshot *stored) {
    bool is_sound = is_in_range(stored->gravity);
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&stored->bodies, &cursor));) {
        is_sound = is_sound && is_in_range(state->pose.position) && is_in_range(state->velocity) &&
                   is_in_range(state->angular_velocity);
    }
    for (size_t i = 0; i < stored->joint_count; i++) {
        const JointState *state = &stored->joints[i];
        const Motor *motor = &state->motor;
        is_sound = is_sound && is_in_range(vec3_make(state->position, state->velocity, 0)) &&
                   isfinite(motor->target) && isfinite(motor->kp) && isfinite(motor->kd) &&
                   isfinite(motor->target_velocity) && isfinite(motor->feed_forward) && motor->max_force >= 0;
    }
    return is_sound;
}

// `pace` multiplies every velocity.
static void place_bodies(World *world, const Snapshot *stored, float pace) {
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&stored->bodies, &cursor));) {
        const Body *body = state->body;
        if (body->properties.motion != MOTION_STATIC && (!body->robot || body->robot == body->id)) {
            physics_set_pose(world->physics, body->id, state->pose);
            physics_set_velocity(world->physics, body->id, vec3_scale(state->velocity, pace),
                                 vec3_scale(state->angular_velocity, pace));
        }
    }
    for (size_t i = 0; i < stored->joint_count; i++) {
        const JointState *state = &stored->joints[i];
        const Joint *joint = state->joint;
        if (joint->robot && joint_can_move(joint) && !joint->definition.mimic.joint) {
            physics_set_joint(world->physics, joint->id, state->position, state->velocity * pace);
        }
    }
    world_restart_robots(world, stored, pace);
}

static void restart_physics(World *world, const Snapshot *stored) {
    for (size_t i = 0; i < stored->joint_count; i++) {
        const JointState *state = &stored->joints[i];
        if (!world_joint(world, state->joint->id)) {
            continue; // a gear, which has gone with a broken joint
        }
        if (state->broken && !state->joint->robot) {
            world_remove_joint(world, state->joint->id);
        } else {
            physics_set_motor(world->physics, state->joint->id, state->motor);
        }
    }
    // A step from rest, whose events are dropped, finds what already touches and what is inside a sensor.
    // Otherwise the first real step would report all of those anew, and set rules off.
    place_bodies(world, stored, 0);
    physics_step(world->physics);
    place_bodies(world, stored, 1);
    world_sync(world);
}

// With no `memory`, features start idle.
World *world_restart(const Snapshot *stored, Cursor *memory, TaskPool *pool) {
    if (!can_be_simulated(stored)) {
        return NULL;
    }
    World *world = world_create_empty(stored->scene, pool);
    world_load_head(world, stored);
    bool is_sound = world_load_entities(world, stored);
    if (is_sound) {
        restart_physics(world, stored);
        if (memory) {
            world_load_memory(world, memory);
        } else {
            features_create(world, true);
        }
    }
    if (!is_sound || (memory && memory->failed) || physics_halted_body(world->physics)) {
        world_destroy(world);
        return NULL;
    }
    world->hash = world_compute_hash(world);
    return world;
}

// The two may differ in what their rules have spawned and removed.
static void fit_guide(World *guide, const Snapshot *stored) {
    BodyTable bodies = body_table_copy(&guide->bodies);
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&bodies, &cursor));) {
        const Body *body = state->body;
        if (!body_table_find(&stored->bodies, body->id) && (!body->robot || body->robot == body->id)) {
            world_remove_body(guide, body->id);
        }
    }
    body_table_free(&bodies);
    cursor = (BodyCursor){0};
    for (const BodyState *state; (state = body_table_next(&stored->bodies, &cursor));) {
        guide->next_body_id = MAX(guide->next_body_id, state->body->id + 1);
    }
    for (size_t i = 0; i < stored->joint_count; i++) {
        guide->next_joint_id = MAX(guide->next_joint_id, stored->joints[i].joint->id + 1);
    }
}

World *world_restart_guided(const Snapshot *stored, const Event *events, size_t event_count, World *guide,
                            TaskPool *pool, Error *error) {
    fit_guide(guide, stored);
    world_replace_events(guide, events, event_count);
    Buffer memory = {0};
    world_save_memory(guide, &memory);
    World *world = world_restart(stored, &(Cursor){memory.data, memory.size}, pool);
    buffer_free(&memory);
    world = world ? world : world_restart(stored, NULL, pool);
    if (!world) {
        error_set(error, ERROR_INVALID, "the stored state cannot be simulated");
    }
    return world;
}
