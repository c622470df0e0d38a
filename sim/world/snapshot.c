#include "sim/world/snapshot.h"

#include "base/attempt.h"
#include "sim/definitions/stage.h"
#include "sim/world/feature.h"
#include "sim/world/posed_world.h"
#include "sim/world/sensor_readers.h"
#include "sim/world/snapshot_parts.h"
#include "sim/world/world_state.h"

Snapshot *snapshot_start(const Scene *scene, const Stage *stage) {
    Snapshot *snapshot = NEW(Snapshot);
    snapshot->scene = scene_retain(scene);
    snapshot->stage = stage_retain(stage);
    return snapshot;
}

static void snapshot_copy_joints(Snapshot *snapshot, const JointState *joints, size_t count) {
    snapshot->joints = arena_allocate(&snapshot->arena, count, sizeof *joints);
    snapshot->joint_count = count;
    for (size_t i = 0; i < count; i++) {
        snapshot->joints[i] = joints[i];
        joint_retain(joints[i].joint);
    }
}

void snapshot_copy_variables(Snapshot *snapshot, const Variable *variables, size_t count) {
    snapshot->variables = arena_allocate(&snapshot->arena, count, sizeof *variables);
    snapshot->variable_count = count;
    for (size_t i = 0; i < count; i++) {
        snapshot->variables[i] =
            (Variable){arena_copy_text(&snapshot->arena, variables[i].name), variables[i].value};
    }
}

void snapshot_publish(Snapshot *snapshot, const FeatureDataType *type, const void *items, size_t count) {
    if (count == 0) {
        return;
    }
    FeatureData data = {*type, {arena_allocate(&snapshot->arena, count, type->item_size), count}};
    data.type.name = arena_copy_text(&snapshot->arena, type->name);
    memcpy(data.items.items, items, count * type->item_size);
    ARRAY_PUSH(&snapshot->published, data);
}

List snapshot_find_data(const Snapshot *snapshot, const FeatureDataType *type) {
    for (size_t i = 0; i < snapshot->published.count; i++) {
        const FeatureData *data = &snapshot->published.items[i];
        if (text_equal(data->type.name, type->name) && data->type.version == type->version &&
            data->type.item_size == type->item_size) {
            return data->items;
        }
    }
    return (List){0};
}

static Snapshot *take_snapshot(const World *world, unsigned flags) {
    Snapshot *snapshot = snapshot_start(world->scene, world->stage);
    snapshot->tick = world->tick;
    snapshot->has_hash = !world->is_edited;
    snapshot->hash = world->hash;
    snapshot->gravity = physics_gravity(world->physics);
    snapshot->start_bounds = world->start_bounds;
    snapshot->bodies = body_table_copy(&world->bodies);
    snapshot_copy_joints(snapshot, world->joints.items, world->joints.count);
    snapshot_copy_variables(snapshot, world->variables.items, world->variables.count);
    readings_publish(world, snapshot);
    features_publish(world, flags, snapshot);
    annotations_publish(&world->annotations, snapshot);
    return snapshot;
}

typedef struct Gathering {
    const World *world;
    uint32_t body;
    Snapshot *snapshot;
    size_t capacity;
} Gathering;

static void gather_contact(void *context, const Contact *contact) {
    Gathering *gathering = context;
    Snapshot *snapshot = gathering->snapshot;
    snapshot->contacts =
        array_grow(snapshot->contacts, &gathering->capacity, snapshot->contact_count + 1, sizeof *contact);
    snapshot->contacts[snapshot->contact_count++] = *contact;
}

static void gather_contacts(void *context) {
    Gathering *gathering = context;
    gathering->snapshot->has_contacts = true;
    physics_contacts(gathering->world->physics, gathering->body, gather_contact, gathering);
}

const Snapshot *world_snapshot(const World *world, unsigned flags) {
    if (world->stored) {
        return posed_world_snapshot(world, flags);
    }
    Snapshot *snapshot = take_snapshot(world, flags);
    if (flags & SNAPSHOT_CONTACTS) {
        gather_contacts(&(Gathering){world, .snapshot = snapshot});
    }
    return snapshot;
}

const Snapshot *world_snapshot_if_it_fits(const World *world, unsigned flags, uint32_t body, Error *error) {
    if (world->stored || !(flags & SNAPSHOT_CONTACTS)) {
        return world_snapshot(world, flags);
    }
    Snapshot *snapshot = take_snapshot(world, flags);
    if (!attempt_run(gather_contacts, &(Gathering){world, body, snapshot}, NULL, error)) {
        snapshot_release(snapshot);
        return NULL;
    }
    return snapshot;
}

const Snapshot *snapshot_retain(const Snapshot *snapshot) {
    if (snapshot) {
        refcount_retain(&snapshot->references);
    }
    return snapshot;
}

void snapshot_release(const Snapshot *snapshot) {
    if (!snapshot || !refcount_release(&snapshot->references)) {
        return;
    }
    Snapshot *owned = (Snapshot *)snapshot;
    for (size_t i = 0; i < owned->joint_count; i++) {
        joint_release(owned->joints[i].joint);
    }
    body_table_free(&owned->bodies);
    free(owned->contacts);
    ARRAY_FREE(&owned->published);
    arena_free(&owned->arena);
    stage_release(owned->stage);
    scene_release(owned->scene);
    free(owned);
}

double snapshot_time(const Snapshot *snapshot) {
    return (double)snapshot->tick / snapshot->scene->settings.rate;
}

const BodyState *snapshot_find_body(const Snapshot *snapshot, const char *name) {
    BodyCursor cursor = {0};
    const BodyState *state = body_table_next(&snapshot->bodies, &cursor);
    while (state && !text_equal(state->body->name, name)) {
        state = body_table_next(&snapshot->bodies, &cursor);
    }
    return state;
}

const JointState *snapshot_find_joint(const Snapshot *snapshot, const char *name) {
    for (size_t i = 0; i < snapshot->joint_count; i++) {
        if (text_equal(snapshot->joints[i].joint->name, name)) {
            return &snapshot->joints[i];
        }
    }
    return NULL;
}

const Variable *snapshot_find_variable(const Snapshot *snapshot, const char *name) {
    return values_find(&(Values){snapshot->variables, snapshot->variable_count, 0}, name);
}

typedef struct Interpolation {
    BodyTable *bodies;
    float fraction;
} Interpolation;

static void blend_body(const BodyState *from, const BodyState *to, void *context) {
    const Interpolation *blend = context;
    if (!from || !to) {
        return;
    }
    BodyState *state = body_table_edit(blend->bodies, from->body->id);
    state->pose.position = vec3_lerp(from->pose.position, to->pose.position, blend->fraction);
    state->pose.rotation = quat_slerp(from->pose.rotation, to->pose.rotation, blend->fraction);
    state->velocity = vec3_lerp(from->velocity, to->velocity, blend->fraction);
    state->angular_velocity = vec3_lerp(from->angular_velocity, to->angular_velocity, blend->fraction);
}

Snapshot *snapshot_copy(const Snapshot *from) {
    Snapshot *snapshot = snapshot_start(from->scene, from->stage);
    snapshot->tick = from->tick;
    snapshot->tick_fraction = from->tick_fraction;
    snapshot->has_hash = from->has_hash;
    snapshot->hash = from->hash;
    snapshot->gravity = from->gravity;
    snapshot->start_bounds = from->start_bounds;
    snapshot->bodies = body_table_copy(&from->bodies);
    snapshot_copy_joints(snapshot, from->joints, from->joint_count);
    snapshot_copy_variables(snapshot, from->variables, from->variable_count);
    for (size_t i = 0; i < from->published.count; i++) {
        const FeatureData *data = &from->published.items[i];
        snapshot_publish(snapshot, &data->type, data->items.items, data->items.count);
    }
    snapshot->has_contacts = from->has_contacts;
    snapshot->contacts = memory_copy(from->contacts, from->contact_count * sizeof(Contact));
    snapshot->contact_count = from->contact_count;
    return snapshot;
}

const Snapshot *snapshot_interpolate(const Snapshot *from, const Snapshot *to, float fraction) {
    Snapshot *snapshot = snapshot_copy(from);
    snapshot->tick_fraction = fraction;
    snapshot->has_hash = false;
    snapshot->hash = 0;
    body_table_compare(&from->bodies, &to->bodies, blend_body, &(Interpolation){&snapshot->bodies, fraction});
    return snapshot;
}
