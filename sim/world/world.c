#include "sim/world/world.h"

#include <inttypes.h>

#include "base/trace.h"
#include "sim/definitions/stage.h"
#include "sim/world/assembly.h"
#include "sim/world/command_type.h"
#include "sim/world/feature.h"
#include "sim/world/posed_world.h"
#include "sim/world/start_bounds.h"

static TraceStage commands_stage = TRACE_STAGE("commands and rules");
static TraceStage physics_stage = TRACE_STAGE("physics");
static TraceStage hash_stage = TRACE_STAGE("hash");

World *world_create_empty(const Scene *scene, TaskPool *pool) {
    const Settings *settings = &scene->settings;
    World *world = NEW(World);
    world->scene = scene_retain(scene);
    world->stage = stage_retain(scene->stage);
    world->pool = pool;
    world->next_body_id = 1;
    world->next_joint_id = 1;
    world->random = random_stream((uint64_t)settings->seed, "world");
    world->physics = physics_create(&(PhysicsSettings){
        .tick_seconds = settings->timestep > 0 ? settings->timestep : 1.0 / settings->rate,
        .substeps = settings->substeps,
        .iterations = settings->iterations,
        .gravity = settings->gravity,
        .sleep = settings->sleep,
        .pool = pool,
    });
    physics_set_gravity_sources(world->physics, scene->gravity_sources.items, scene->gravity_sources.count);
    return world;
}

static void fill_from_scene(void *context) {
    World *world = context;
    const Scene *scene = world->scene;
    world_add_assembly(world, scene->planned);
    const Variable *variables = scene->variables.items;
    for (size_t i = 0; i < scene->variables.count; i++) {
        values_set(&world->variables, variables[i].name, variables[i].value);
    }
    world_sync(world);
    features_create(world, false);
    world_sync(world);
    world->hash = world_compute_hash(world);
}

static void fill_and_measure(void *context) {
    World *world = context;
    fill_from_scene(world);
    world->start_bounds = start_bounds_measure(&world->bodies);
}

World *world_create(const Scene *scene, TaskPool *pool) {
    World *world = world_create_empty(scene, pool);
    fill_and_measure(world);
    return world;
}

static World *try_to_fill(World *world, AttemptWork *fill, Error *error) {
    if (!attempt_run(fill, world, NULL, error)) {
        world_destroy(world);
        return NULL;
    }
    return world;
}

World *world_try_create(const Scene *scene, TaskPool *pool, Error *error) {
    return try_to_fill(world_create_empty(scene, pool), fill_and_measure, error);
}

World *world_try_create_again(const World *earlier, Error *error) {
    World *world = world_create_empty(earlier->scene, earlier->pool);
    world->start_bounds = earlier->start_bounds;
    return try_to_fill(world, earlier->is_abandoned ? fill_and_measure : fill_from_scene, error);
}

static void forget_removed_bodies(World *world) {
    size_t position = 0;
    for (const Body *body; (body = map_next(&world->removed_bodies, &position));) {
        body_release(body);
    }
    map_free(&world->removed_bodies);
}

static void free_contents(World *world) {
    features_destroy(world);
    physics_destroy(world->physics);
    forget_removed_bodies(world);
    body_table_free(&world->bodies);
    for (size_t i = 0; i < world->joints.count; i++) {
        joint_release(world->joints.items[i].joint);
    }
    ARRAY_FREE(&world->joints);
    ARRAY_FREE(&world->rigged);
    ARRAY_FREE(&world->forces);
    ARRAY_FREE(&world->events);
    ARRAY_FREE(&world->next_events);
    values_free(&world->variables);
    values_free(&world->inputs);
    annotations_free(&world->annotations);
    map_free(&world->bodies_by_name);
    map_free(&world->joints_by_name);
    map_free(&world->robots_by_name);
    arena_free(&world->event_text);
    arena_free(&world->next_event_text);
    snapshot_release(world->stored);
    stage_release(world->stage);
    scene_release(world->scene);
    free(world->halt_reason);
}

void world_destroy(World *world) {
    if (world) {
        free_contents(world);
        free(world);
    }
}

// Leaves `joint` unwritten, since other threads read it to find theirs.
static void show_joint(void *world, const PhysicsJointChange *change) {
    JointState *state = (JointState *)world_joint(world, change->id);
    const PhysicsJointState *now = &change->state;
    state->position = now->position;
    state->velocity = now->velocity;
    state->effort = now->effort;
    state->force = now->force;
    state->torque = now->torque;
    state->motor = now->motor;
    state->broken = now->broken;
}

void world_sync(World *world) {
    PhysicsChanges changes = physics_take_changes(world->physics);
    for (size_t i = 0; i < changes.body_count; i++) {
        BodyState *state = body_table_edit(&world->bodies, changes.bodies[i].id);
        PhysicsBodyState now = changes.bodies[i].state;
        *state = (BodyState){state->body, now.pose, now.velocity, now.angular_velocity, now.sleeping};
    }
    for (size_t i = 0; i < changes.joint_count; i++) {
        show_joint(world, &changes.joints[i]);
    }
}

Event *world_emit(World *world, EventType type, const char *a, const char *b, const char *detail) {
    Arena *text = &world->next_event_text;
    ARRAY_PUSH(&world->next_events, (Event){world->tick + 1, type, arena_copy_optional(text, a),
                                            arena_copy_optional(text, b), arena_copy_optional(text, detail)});
    return &world->next_events.items[world->next_events.count - 1];
}

void world_publish_events(World *world) {
    ARRAY_RESERVE(&world->events, world->next_events.count);
    for (size_t i = 0; i < world->next_events.count; i++) {
        world->events.items[i] = world->next_events.items[i];
        world->events.items[i].tick = world->tick;
    }
    world->events.count = world->next_events.count;
    world->next_events.count = 0;
    arena_free(&world->event_text);
    world->event_text = world->next_event_text;
    world->next_event_text = (Arena){0};
}

void world_replace_events(World *world, const Event *events, size_t count) {
    world->next_events.count = 0;
    for (size_t i = 0; i < count; i++) {
        Event *event = world_emit(world, events[i].type, events[i].a, events[i].b, events[i].detail);
        event->has_impact = events[i].has_impact;
        event->impact = events[i].impact;
    }
    world_publish_events(world);
}

static bool check_not_halted(const World *world, Error *error) {
    return !world->halt_reason || error_set(error, ERROR_CONFLICT, "%s", world->halt_reason);
}

// Nothing in it can be trusted, and its memory may be what others are waiting for. Always returns false.
static bool abandon(World *world, const char *when, const Error *cause, Error *error) {
    const Scene *scene = scene_retain(world->scene);
    int64_t tick = world->tick;
    // This comes first, since there may be no memory even for an empty world.
    free_contents(world);
    World *empty = world_create_empty(scene, world->pool);
    *world = *empty;
    free(empty);
    scene_release(scene);
    world->features = NEW_ARRAY(void *, world->scene->features.count);
    world->tick = tick;
    world->is_edited = world->is_abandoned = true;
    world->halt_reason = text_format("%s tick %" PRId64 ": %s", when, world->tick, cause->message);
    return error_set(error, cause->kind, "%s", world->halt_reason);
}

bool world_is_abandoned(const World *world) {
    return world->is_abandoned;
}

typedef struct CheckedBatch {
    World *world;
    const Command *const *commands;
    const Prepared *prepared;
    size_t count;
} CheckedBatch;

static void apply_checked(void *context) {
    const CheckedBatch *batch = context;
    commands_carry_out(batch->world, batch->commands, batch->prepared, batch->count);
    world_sync(batch->world);
}

bool world_apply(World *world, const Command *const *commands, size_t count, Error *error) {
    if (!check_not_halted(world, error)) {
        return false;
    }
    Plan plan;
    plan_start(&plan, world->scene, world);
    CheckedBatch batch = {world, commands, commands_check(&plan, commands, count, error), count};
    Error cause;
    bool is_applied = batch.prepared && (attempt_run(apply_checked, &batch, NULL, &cause) ||
                                         abandon(world, "in commands at", &cause, error));
    plan_finish(&plan);
    return is_applied;
}

// A command that is invalid by now is skipped, with a `refused` event.
static void apply_scene_command(World *world, const Command *command) {
    Error error;
    if (!commands_apply(world, &command, 1, &error)) {
        world_emit(world, EVENT_REFUSED, command->type->op, NULL, error.message);
    }
}

static void apply_scene_commands(World *world) {
    const Command *const *commands = world->scene->commands.items;
    size_t count = world->scene->commands.count;
    size_t first = 0;
    for (size_t end = count; first < end;) {
        size_t middle = (first + end) / 2;
        if (commands[middle]->tick < world->tick) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    for (size_t i = first; i < count && commands[i]->tick == world->tick; i++) {
        apply_scene_command(world, commands[i]);
    }
}

static void apply_held_forces(World *world) {
    size_t kept = 0;
    for (size_t i = 0; i < world->forces.count; i++) {
        HeldForce held = world->forces.items[i];
        physics_apply_force(world->physics, held.body, held.force, held.torque);
        if (--held.ticks_left > 0) {
            world->forces.items[kept++] = held;
        }
    }
    world->forces.count = kept;
}

static const char *body_name(const World *world, uint32_t id) {
    const BodyState *state = world_body(world, id);
    const Body *body = state ? state->body : map_get(&world->removed_bodies, &id, sizeof id);
    return body ? body->name : NULL;
}

static void emit_physics_event(World *world, PhysicsEvent event) {
    static const EventType types[] = {
        [PHYSICS_TOUCH] = EVENT_TOUCH, [PHYSICS_PART] = EVENT_PART,   [PHYSICS_ENTER] = EVENT_ENTER,
        [PHYSICS_EXIT] = EVENT_EXIT,   [PHYSICS_SLEEP] = EVENT_SLEEP, [PHYSICS_WAKE] = EVENT_WAKE,
        [PHYSICS_BREAK] = EVENT_BREAK,
    };
    const char *a =
        event.type == PHYSICS_BREAK ? world_joint(world, event.a)->joint->name : body_name(world, event.a);
    bool has_b = event.type <= PHYSICS_EXIT;
    Event *emitted = world_emit(world, types[event.type], a, has_b ? body_name(world, event.b) : NULL, NULL);
    emitted->has_impact = event.type == PHYSICS_TOUCH;
    emitted->impact = event.impact;
}

static bool ends_by_removal(const World *world, PhysicsEvent event) {
    return world->removed_bodies.count > 0 && (event.type == PHYSICS_PART || event.type == PHYSICS_EXIT) &&
           !(world_body(world, event.a) && world_body(world, event.b));
}

// A removed body leaves first, since a new one may arrive under its name in the same step.
static void emit_physics_events(World *world) {
    PhysicsEvents events = physics_events(world->physics);
    for (size_t i = 0; i < events.count; i++) {
        if (ends_by_removal(world, events.items[i])) {
            emit_physics_event(world, events.items[i]);
        }
    }
    for (size_t i = 0; i < events.count; i++) {
        if (!ends_by_removal(world, events.items[i])) {
            emit_physics_event(world, events.items[i]);
        }
    }
    forget_removed_bodies(world);
}

// Sets `halt_reason` if it fails.
static void take_step(void *context) {
    World *world = context;
    TraceSpan span = trace_begin(&commands_stage);
    apply_scene_commands(world);
    features_before_step(world);
    apply_held_forces(world);
    trace_end(span);

    span = trace_begin(&physics_stage);
    physics_step_showing(world->physics, show_joint, world);
    trace_end(span);
    uint32_t culprit = physics_halted_body(world->physics);
    if (culprit && physics_is_overcrowded(world->physics)) {
        world->halt_reason =
            text_format("the world halted in the step from tick %" PRId64 " to %" PRId64
                        ": the body \"%s\" and others overlap in"
                        " more than %zu pairs, which is the limit on pairs for a world of this many bodies",
                        world->tick, world->tick + 1, body_name(world, culprit),
                        physics_pair_limit(physics_counts(world->physics).bodies));
        return;
    }
    if (culprit) {
        world->halt_reason =
            text_format("the world halted in the step from tick %" PRId64 " to %" PRId64
                        ": the body \"%s\" reached NaN or infinity, or passed %g in position or speed",
                        world->tick, world->tick + 1, body_name(world, culprit), (double)PHYSICS_RANGE);
        return;
    }

    span = trace_begin(&hash_stage);
    world_sync(world);
    emit_physics_events(world);
    features_after_step(world);
    world->tick++;
    world_publish_events(world);
    world->is_edited = false;
    world->hash = world_compute_hash(world);
    trace_end(span);
}

bool world_step_unless(World *world, const Interruption *interruption, Error *error) {
    if (!check_not_halted(world, error)) {
        return false;
    }
    int64_t tick = world->tick;
    Error cause;
    if (!attempt_run(take_step, world, interruption, &cause)) {
        world->tick = tick;
        return abandon(world, "in the step from", &cause, error);
    }
    return check_not_halted(world, error);
}

bool world_step(World *world, Error *error) {
    return world_step_unless(world, NULL, error);
}

const char *world_halt_reason(const World *world) {
    return world->halt_reason;
}

const Scene *world_scene(const World *world) {
    return world->scene;
}

int64_t world_tick(const World *world) {
    return world->tick;
}

Hash world_hash(const World *world) {
    return world->hash;
}

bool world_is_edited(const World *world) {
    return world->is_edited;
}

const Event *world_events(const World *world, size_t *count) {
    *count = world->events.count;
    return world->events.items;
}

Annotations *world_annotations(World *world) {
    return &world->annotations;
}

const BodyTable *world_bodies(const World *world) {
    return &world->bodies;
}

const JointState *world_joints(const World *world, size_t *count) {
    *count = world->joints.count;
    return world->joints.items;
}

const BodyState *world_body(const World *world, uint32_t id) {
    return body_table_find(&world->bodies, id);
}

const BodyState *world_find_body(const World *world, const char *name) {
    const Body *body = map_get_text(&world->bodies_by_name, name);
    return body ? world_body(world, body->id) : NULL;
}

void world_contacts(const World *world, ContactVisitor *visit, void *context) {
    if (world->stored) {
        posed_world_contacts(world, visit, context);
    } else {
        physics_contacts(world->physics, 0, visit, context);
    }
}

bool world_touching(const World *world, const BodyState *a, const BodyState *b) {
    return world->stored ? posed_world_touching(world, a, b)
                         : physics_touching(world->physics, a->body->id, b->body->id);
}

void world_penetrations(const World *world, float depth, ContactVisitor *visit, void *context) {
    physics_penetrations(world->physics, depth, visit, context);
}

PhysicsCounts world_counts(const World *world) {
    return physics_counts(world->physics);
}

bool world_raycast(const World *world, Vec3 from, Vec3 to, RayHit *hit) {
    Hit solid;
    bool found = physics_raycast(world->physics, from, to, NULL, &solid);
    *hit = (RayHit){.fraction = 1};
    if (found) {
        *hit = (RayHit){world_body(world, solid.body)->body, solid.point, solid.normal, solid.fraction};
    }
    return features_raycast(world, from, to, hit) || found;
}
