// The state of a world as bytes. The hash is taken from the same bytes that a checkpoint stores, so neither
// can forget what the other remembers.
#include "sim/definitions/stage.h"
#include "sim/world/feature.h"
#include "sim/world/gears.h"
#include "sim/world/world_state.h"

static void put_optional(Buffer *out, const char *text) {
    buffer_put_string(out, text ? text : "");
}

static const char *get_optional(Cursor *cursor) {
    const char *text = cursor_string(cursor);
    return text[0] ? text : NULL;
}

// In the byte of an event's type.
enum {
    HAS_IMPACT = 0x40
};

// Rules act on the last step's events, so they are state. A refusal is not: it may be about looks.
static void save_events(const World *world, bool for_hash, Buffer *out) {
    for (size_t i = 0; i < world->events.count; i++) {
        const Event *event = &world->events.items[i];
        if (!for_hash || event->type != EVENT_REFUSED) {
            buffer_put_u8(out, (uint8_t)(event->type | (event->has_impact ? HAS_IMPACT : 0)));
            put_optional(out, event->a);
            put_optional(out, event->b);
            put_optional(out, event->detail);
            buffer_put_floats(out, &event->impact.point.x, event->has_impact ? IMPACT_FLOATS : 0);
        }
    }
    buffer_put_u8(out, UINT8_MAX);
}

static void load_events(World *world, Cursor *cursor) {
    for (uint8_t type; (type = cursor_u8(cursor)) != UINT8_MAX && !cursor->failed;) {
        const char *a = cursor_string(cursor);
        const char *b = get_optional(cursor);
        const char *detail = get_optional(cursor);
        Event *event = world_emit(world, (EventType)(type & ~HAS_IMPACT), a, b, detail);
        event->has_impact = type & HAS_IMPACT;
        cursor_floats(cursor, &event->impact.point.x, event->has_impact ? IMPACT_FLOATS : 0);
        cursor->failed |= event->type >= EVENT_TYPE_COUNT;
    }
    world_publish_events(world);
}

// All that is in neither a snapshot nor the physics.
static void save_rest(const World *world, bool for_hash, Buffer *out) {
    buffer_put_u32(out, world->next_body_id);
    buffer_put_u32(out, world->next_joint_id);
    buffer_put_u64(out, world->random.state);
    buffer_put_u32(out, (uint32_t)world->forces.count);
    for (size_t i = 0; i < world->forces.count; i++) {
        const HeldForce *held = &world->forces.items[i];
        buffer_put_u32(out, held->body);
        buffer_put_floats(out, &held->force.x, 3);
        buffer_put_floats(out, &held->torque.x, 3);
        buffer_put_u64(out, (uint64_t)held->ticks_left);
    }
    values_encode(world->inputs.items, world->inputs.count, out);
    save_events(world, for_hash, out);
    features_save(world, out);
}

void world_save_memory(const World *world, Buffer *out) {
    save_rest(world, false, out);
}

void world_load_memory(World *world, Cursor *cursor) {
    uint32_t next_body_id = cursor_u32(cursor);
    uint32_t next_joint_id = cursor_u32(cursor);
    cursor->failed |= next_body_id < world->next_body_id || next_joint_id < world->next_joint_id;
    world->next_body_id = next_body_id;
    world->next_joint_id = next_joint_id;
    world->random.state = cursor_u64(cursor);
    for (uint32_t left = cursor_count(cursor, sizeof(Vec3)); left > 0; left--) {
        HeldForce held = {.body = cursor_u32(cursor)};
        cursor_floats(cursor, &held.force.x, 3);
        cursor_floats(cursor, &held.torque.x, 3);
        held.ticks_left = (int64_t)cursor_u64(cursor);
        cursor->failed |= !world_body(world, held.body) || !vec3_is_finite(held.force) ||
                          !vec3_is_finite(held.torque) || held.ticks_left < 1;
        ARRAY_PUSH(&world->forces, held);
    }
    values_decode(cursor, &world->inputs);
    load_events(world, cursor);
    features_create(world, true);
    features_load(world, cursor);
}

Hash world_compute_hash(const World *world) {
    const Settings *settings = &world->scene->settings;
    Buffer bytes = {0};
    buffer_put_u64(&bytes, (uint64_t)world->tick);
    buffer_put_u32(&bytes, (uint32_t)settings->rate);
    if (settings->timestep > 0) {
        buffer_put_f64(&bytes, settings->timestep);
    }
    buffer_put_u32(&bytes, (uint32_t)settings->substeps);
    buffer_put_u32(&bytes, (uint32_t)settings->iterations);
    buffer_put_u8(&bytes, settings->sleep);
    buffer_put_u64(&bytes, world->entity_hash);
    values_encode(world->variables.items, world->variables.count, &bytes);
    save_rest(world, true, &bytes);
    Hash hash = hash_bytes(physics_hash(world->physics), bytes.data, bytes.size);
    buffer_free(&bytes);
    return hash;
}

void world_save_state(const World *world, Buffer *out) {
    world_save_memory(world, out);
    physics_save(world->physics, out);
}

// The physics takes bodies and joints in order of id, and a robot's links and joints all at once.
typedef struct Rebuild {
    World *world;
    const Snapshot *snapshot;
    size_t next_joint;
} Rebuild;

// Adds the joints that come before the next robot's, and whose bodies are there.
static void add_plain_joints(Rebuild *rebuild) {
    for (; rebuild->next_joint < rebuild->snapshot->joint_count; rebuild->next_joint++) {
        const Joint *joint = rebuild->snapshot->joints[rebuild->next_joint].joint;
        if (joint->robot || MAX(joint->a, joint->b) >= rebuild->world->next_body_id ||
            !world_suits_gear(rebuild->world, joint)) {
            return;
        }
        world_insert_joint(rebuild->world, joint);
    }
}

static bool add_robot(Rebuild *rebuild, const BodyState *base) {
    const Snapshot *snapshot = rebuild->snapshot;
    uint32_t base_id = base->body->id;
    add_plain_joints(rebuild);
    ARRAY(const Body *) links = {0};
    for (const BodyState *link = base; link && link->body->robot == base_id;
         link = body_table_find(&snapshot->bodies, link->body->id + 1)) {
        ARRAY_PUSH(&links, link->body);
    }
    ARRAY(const Joint *) joints = {0};
    while (rebuild->next_joint < snapshot->joint_count &&
           snapshot->joints[rebuild->next_joint].joint->robot == base_id) {
        ARRAY_PUSH(&joints, snapshot->joints[rebuild->next_joint++].joint);
    }
    Arena arena = {0};
    RobotParts parts = {links.items, links.count, joints.items, joints.count};
    bool is_whole = robot_parts_resolve(&parts, &arena, NULL);
    if (is_whole) {
        world_insert_robot(rebuild->world, &parts, base->pose);
    }
    arena_free(&arena);
    ARRAY_FREE(&links);
    ARRAY_FREE(&joints);
    return is_whole;
}

bool world_load_entities(World *world, const Snapshot *snapshot) {
    Rebuild rebuild = {world, snapshot, 0};
    BodyCursor cursor = {0};
    for (const BodyState *state; (state = body_table_next(&snapshot->bodies, &cursor));) {
        const Body *body = state->body;
        if (!body->robot) {
            world_insert_body(world, body, state->pose, vec3_make(0, 0, 0), vec3_make(0, 0, 0));
        } else if (body->robot == body->id ? !add_robot(&rebuild, state) : !world_body(world, body->id)) {
            return false;
        }
    }
    add_plain_joints(&rebuild);
    return rebuild.next_joint == snapshot->joint_count &&
           world->bodies_by_name.count == world->bodies.count &&
           world->joints_by_name.count == world->joints.count;
}

bool checkpoint_fail_damaged(Error *error) {
    return error_set(error, ERROR_INVALID, "the checkpoint is damaged");
}

void world_load_head(World *world, const Snapshot *snapshot) {
    world->tick = snapshot->tick;
    world->start_bounds = snapshot->start_bounds;
    physics_set_gravity(world->physics, snapshot->gravity);
    stage_release(world->stage);
    world->stage = stage_retain(snapshot->stage);
    for (size_t i = 0; i < snapshot->variable_count; i++) {
        values_set(&world->variables, snapshot->variables[i].name, snapshot->variables[i].value);
    }
}

bool world_load_state(World *world, const Snapshot *snapshot, Cursor *cursor, Error *error) {
    world_load_head(world, snapshot);
    if (!world_load_entities(world, snapshot)) {
        return checkpoint_fail_damaged(error);
    }
    world_load_memory(world, cursor);
    if (cursor->failed) {
        return checkpoint_fail_damaged(error);
    }
    if (!physics_load(world->physics, cursor, error)) {
        return false;
    }
    world_sync(world);
    world->hash = world_compute_hash(world);
    return world->hash == snapshot->hash ||
           error_set(error, ERROR_INVALID,
                     "the checkpoint does not restore to its own hash; it is of another scene or engine");
}
