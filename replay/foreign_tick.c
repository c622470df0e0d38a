#include "replay/foreign_tick.h"

#include <inttypes.h>

#include "replay/history_private.h"
#include "replay/playback.h"
#include "sim/formats/checkpoint.h"
#include "sim/world/posed_world.h"
#include "sim/world/restart.h"

typedef struct TickEvents {
    ARRAY(Event) list;
    Arena text;
} TickEvents;

static bool keep_event(const Event *event, void *context) {
    TickEvents *events = context;
    Event kept = *event;
    kept.a = arena_copy_optional(&events->text, event->a);
    kept.b = arena_copy_optional(&events->text, event->b);
    kept.detail = arena_copy_optional(&events->text, event->detail);
    ARRAY_PUSH(&events->list, kept);
    return true;
}

static void free_events(TickEvents *events) {
    ARRAY_FREE(&events->list);
    arena_free(&events->text);
}

World *foreign_tick_pose(History *history, int run, const Snapshot *pose, Error *error) {
    TickEvents events = {0};
    World *world = history_events(history, run, pose->tick, pose->tick, keep_event, &events, error)
                       ? world_posed(pose, events.list.items, events.list.count)
                       : NULL;
    free_events(&events);
    return world;
}

// Simulates up to the pose from the checkpoint before it, or failing that from the scene. The bodies end
// only near their stored places, but timers, inputs and the like are then as they were.
static World *simulate_guide(History *history, int run, const Snapshot *pose, TaskPool *pool,
                             const Cancel *cancel, Error *error) {
    Buffer checkpoint = {0};
    int64_t tick = -1;
    Playback playback = {.script = history, .script_run = run, .skips_refused = true};
    if (history_checkpoint(history, run, 0, pose->tick, &tick, &checkpoint, NULL) && tick >= 0) {
        playback.world = world_restore_roughly(pose->scene, checkpoint.data, checkpoint.size, pool);
    }
    buffer_free(&checkpoint);
    if (!playback.world) {
        playback.world = world_try_create(pose->scene, pool, error);
    }
    if (!playback.world) {
        return NULL;
    }
    World *guide = NULL;
    if (playback_run_to(&playback, pose->tick, cancel, error) || playback.fault == PLAYBACK_HALTED) {
        guide = playback.world;
        playback.world = NULL;
    }
    playback_free(&playback);
    return guide;
}

// A world that has just been put together may hold more than a checkpoint does. The run must start from just
// what its seeks will start from.
static World *pass_through_checkpoint(World *world, TaskPool *pool, Error *error) {
    Buffer checkpoint = {0};
    World *restored = world_try_save(world, &checkpoint, error)
                          ? world_restore(world_scene(world), checkpoint.data, checkpoint.size, pool, error)
                          : NULL;
    buffer_free(&checkpoint);
    world_destroy(world);
    return restored;
}

World *foreign_tick_restart(History *history, int run, const Snapshot *pose, TaskPool *pool,
                            const Cancel *cancel, Error *error) {
    if (pose->tick == 0) {
        return world_try_create(pose->scene, pool, error);
    }
    TickEvents events = {0};
    World *guide = history_events(history, run, pose->tick, pose->tick, keep_event, &events, error)
                       ? simulate_guide(history, run, pose, pool, cancel, error)
                       : NULL;
    World *world =
        guide ? world_restart_guided(pose, events.list.items, events.list.count, guide, pool, error) : NULL;
    world_destroy(guide);
    free_events(&events);
    world = world ? pass_through_checkpoint(world, pool, error) : NULL;
    if (!world) {
        error_prefix(error, "%s: tick %" PRId64 " of run %d", history->name, pose->tick, run);
    }
    return world;
}
